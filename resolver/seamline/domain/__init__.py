"""The data that the layers above exchange: abstract values, and the facts that a run records.

Start at `values.py`. What is not known is an `Unknown` with a typed cause, never an empty default, and text
remembers where each piece of it is written. `facts.py` has what libraries record, and the `Loss` that stands for
whatever could not be followed. Nothing here runs code or reads a file.
"""
