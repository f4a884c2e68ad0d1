"""Libraries that send requests, and the UI libraries around them. Private."""

__all__: list[str] = []
