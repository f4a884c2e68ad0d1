"""Where something is, before and after positions are looked up."""

from __future__ import annotations

from msgspec import Struct

TEXT_UNIT = "<text>"


class Anchor(Struct, frozen=True, gc=False, order=True):
    """A node of one unit of one file. It survives edits elsewhere in the file."""

    file: str
    unit: str
    node: int

    @staticmethod
    def in_text(file: str, line: int = 0) -> Anchor:
        """A 0-based line of a file that has no IR, such as a proxy's configuration."""
        return Anchor(file, TEXT_UNIT, line)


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
