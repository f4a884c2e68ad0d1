"""The language server: the only code that knows LSP. Private."""

__all__: list[str] = []
