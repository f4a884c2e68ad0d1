"""Discovery, text, positions, limits, settings and the disk cache: all file I/O. Private."""

__all__: list[str] = []
