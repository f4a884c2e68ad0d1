"""Where something is, before and after positions are looked up."""

from __future__ import annotations

from msgspec import Struct

TEXT_UNIT = "<text>"
_SPAN_UNIT = "<span>"


class Anchor(Struct, frozen=True, gc=False, order=True, cache_hash=True):
    """A node of one unit of one file. It survives edits elsewhere in the file."""

    file: str
    unit: str
    node: int

    @staticmethod
    def in_text(file: str, line: int = 0) -> Anchor:
        """A 0-based line of a file that has no IR, such as a proxy's configuration."""
        return Anchor(file, TEXT_UNIT, line)

    @staticmethod
    def of_span(file: str, start: int, end: int) -> Anchor:
        """Bytes that are no node: a name in a template or in a GraphQL document. It lasts until the file changes."""
        return Anchor(file, f"{_SPAN_UNIT}{end - start}", start)

    @property
    def span(self) -> tuple[int, int] | None:
        """The bytes of one that `of_span` made."""
        return (self.node, self.node + int(self.unit[len(_SPAN_UNIT) :])) if self.unit.startswith(_SPAN_UNIT) else None


class Place(Struct, frozen=True, gc=False, order=True):
    """A range of a file: 0-based, with columns in code points."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Clue(Struct, frozen=True, gc=False):
    """One step of a derivation. It becomes `Evidence` when the answer is written."""

    text: str
    at: Anchor
