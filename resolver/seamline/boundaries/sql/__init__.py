"""From a function to the tables that it reaches.

`tables.py` walks call summaries breadth first. A summary lists one function's own uses and calls, so all handlers
share the work on the code beneath them.
"""
