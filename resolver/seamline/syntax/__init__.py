"""From a file's text to units of one IR for all languages. Only this layer knows tree-sitter.

Start at `ir.py`, then `lowering.py`, which each language extends. A unit is one top-level statement, definition or
method. Units are packed apart and hold no positions, so an edit leaves the file's other units equal, and all that
was worked out from them stands.
"""

__all__: list[str] = []
