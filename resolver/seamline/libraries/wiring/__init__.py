"""Containers, events and configuration. Private."""

__all__: list[str] = []
