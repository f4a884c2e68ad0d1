"""The commands and their rendering. Private."""

__all__: list[str] = []
