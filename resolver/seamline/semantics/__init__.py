"""What names mean: modules, imports, scopes and declared types. Nothing is evaluated here.

`program.py` gives a file's units, and `names.py` resolves a top-level name through imports and re-exports; the
interpreter builds on both. `users.py` goes the other way. `references/` and `java/` type expressions from their
declarations, to answer requests for references: these need every use of a name, where the interpreter follows one
path.
"""

__all__: list[str] = []
