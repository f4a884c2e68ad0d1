"""Requests joined to routes, and handlers to tables. Private."""

__all__: list[str] = []
