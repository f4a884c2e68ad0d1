"""One small module per modelled library. Private."""

__all__: list[str] = []
