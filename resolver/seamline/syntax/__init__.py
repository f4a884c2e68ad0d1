"""tree-sitter trees lowered to one small IR. Private."""

__all__: list[str] = []
