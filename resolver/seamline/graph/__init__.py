"""The vocabulary that every layer shares. Private."""

__all__: list[str] = []
