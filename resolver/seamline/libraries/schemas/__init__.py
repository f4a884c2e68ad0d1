"""What libraries say about fields: the schemas of requests and responses, and the columns of models.

Each module has a `SchemaLibrary` (see `rules/schemas/library.py`); `fastapi.py` is a good first one to read. They are
imported only when someone asks about fields.
"""
