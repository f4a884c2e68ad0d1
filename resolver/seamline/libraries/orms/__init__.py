"""Libraries that map or query tables. Private."""

__all__: list[str] = []
