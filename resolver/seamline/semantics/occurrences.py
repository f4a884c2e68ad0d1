"""What a search for references finds, in any language."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

OccurrenceKind = Literal["declaration", "import", "call", "read", "write", "type", "inherit", "override", "doc"]
Basis = Literal["scope", "declared-type", "inferred-type", "unresolved"]


class Occurrence(Struct, frozen=True, order=True):
    """A name's byte range. It holds positions, so it is never memoised.

    `basis` says what bound it. An `unresolved` one has the right spelling and a receiver of unknown type:
    it is no reference unless something else confirms it.
    """

    file: str
    start: int
    end: int
    kind: OccurrenceKind
    basis: Basis
