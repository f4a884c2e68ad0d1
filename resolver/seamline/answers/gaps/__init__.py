"""What could not be read, so that an empty answer is never mistaken for a complete one.

A gap is one cause of missing answers: a library with no model, a router whose mount was not found, a skipped file.
Start at `report.py`, which gathers them for `seamline doctor`. `caveats.py` picks those that bear on another answer.

Nothing here evaluates code. The lower layers record their losses as data, and this package only groups, counts and
words them. The gaps of libraries, routes and files need no search for requests, so any answer can afford them.
"""
