"""The interface that library models are written against, and the kits that they share.

A model fills a `Library` (`library.py`) with rules. Each rule is given a `Call` (`call.py`), and through it a
`Context` (`context.py`): one run, without its stack, budget or undo journal. The kits `routers.py`, `clients.py` and
`queries.py` handle subclasses, wrappers, conditions and unknowns once, and record a loss for what they cannot
follow, so that a model states only what is particular to its library.
"""
