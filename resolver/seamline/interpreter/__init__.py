"""The abstract interpreter. It runs one entry point with unknown parameters, and records what that does.

Start at `engine.py`, which ties the parts together and memoises what runs share, and then `state.py`. Each other
module is a set of functions over that state, for one part of the languages: expressions, branches, loops, calls,
members, decorators, prototypes. A call that cannot be followed always ends in `entering.give_up`.

No module runs from top to bottom, and a run changes only the objects that it made. So each result depends on little,
can be stored, and is the same whichever question needed it first. The interpreter knows no library: it asks `rules`.
"""
