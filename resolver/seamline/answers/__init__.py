"""One module or package for each question, giving plain data with positions.

`handler.py` is the smallest place to start, and `shapes.py` has the results' types. The server and the command line
only format these. An answer carries the losses that bear on it as caveats, so that an empty one means "nothing".
"""

__all__: list[str] = []
