"""The types that handlers declare for path parameters, in the frameworks that enforce them after routing.

Such a framework matches `/users/pasword` to `/users/{id}`, and then refuses it. Each module here reads one framework's
declarations, and `boundaries/http/parameter_types.py` uses them to treat that request as having no route.
"""
