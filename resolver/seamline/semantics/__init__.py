"""Modules, imports and the users of a name. Private."""

__all__: list[str] = []
