"""Web frameworks. Private."""

__all__: list[str] = []
