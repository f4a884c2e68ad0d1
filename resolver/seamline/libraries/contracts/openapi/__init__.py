"""OpenAPI documents, and the clients that are generated from one when a project is built.

Such a client is seldom committed, so its source cannot be evaluated. `absent_modules.py` finds the imports that lead to
one, `names.py` says what generators call an operation, and `calls.py` turns each use of such a name into a request.
"""
