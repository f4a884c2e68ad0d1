"""Abstract values, the bounded evaluator, and the interface that libraries implement. Private."""

__all__: list[str] = []
