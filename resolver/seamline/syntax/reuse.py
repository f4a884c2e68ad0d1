"""The definitions of a file that is being typed in, kept from one keystroke to the next."""

from __future__ import annotations

from array import array
from dataclasses import dataclass, field

from seamline.syntax.units import Header, Imported


@dataclass(frozen=True, slots=True)
class Lowered:
    """All that lowering one definition added to its file: its own unit, then those of its members."""

    start: int
    headers: list[Header]
    units: dict[str, bytes]
    spans: dict[str, bytes]
    imports: list[Imported]

    def spans_from(self, start: int) -> dict[str, bytes]:
        if start == self.start:
            return self.spans
        moved = (start - self.start).__add__
        return {key: array("I", map(moved, array("I", table))).tobytes() for key, table in self.spans.items()}


@dataclass
class Reusable:
    """By unit key and text. `before` is from the last keystroke, and `now` is for the next."""

    before: dict[tuple[str, bytes], Lowered] = field(default_factory=dict)
    now: dict[tuple[str, bytes], Lowered] = field(default_factory=dict)
