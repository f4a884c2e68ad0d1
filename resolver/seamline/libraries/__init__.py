"""One module for each library that Seamline models. `catalogue.py` finds them.

A model is found by import path, never by a name that the user chose, and sees only the interface in `rules`.
Wrappers in the user's own code need no model, as the interpreter runs them. `docs/adding-a-library.md` walks through
an example.
"""

__all__: list[str] = []
