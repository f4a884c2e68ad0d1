"""Sails: a table of routes that names actions, and the files that it loads by their place. Start at `routes.py`."""
