"""Libraries that map or query tables: each lists its models, and records what its calls read and write.

Start at `rules/queries.py`, which they all record through, and then at `kysely.py`, a short one built on
`builders.py`. Raw SQL goes to `sql.py`. They read a query where it is built, since running it is often only an `await`.
"""

__all__: list[str] = []
