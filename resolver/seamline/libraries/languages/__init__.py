"""What each language has built in. Private."""

__all__: list[str] = []
