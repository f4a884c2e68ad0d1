"""One module per question; plain data out. Private."""

__all__: list[str] = []
