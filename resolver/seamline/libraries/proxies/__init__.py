"""What rewrites a path between client and server. Private."""

__all__: list[str] = []
