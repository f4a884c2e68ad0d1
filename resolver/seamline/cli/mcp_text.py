"""Results as an agent reads them: plain lines, a page at a time. Warnings come first, where no cut reaches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from seamline.cli.output import Line, printable

WARNING = "Approximate (static analysis): results may be missing or wrong."
MAX_CHARACTERS = 4_800
_MAX_LINE = 400
_MAX_CAVEATS = 4
_FOOTER_ROOM = 100


class Result(NamedTuple):
    rows: Sequence[str]
    caveats: Sequence[str] = ()
    if_empty: str = "Nothing found."

    def page(self, offset: int = 0) -> str:
        lines = [WARNING, *(_clipped(f"Note: {caveat}") for caveat in self.caveats[:_MAX_CAVEATS])]
        if len(self.caveats) > _MAX_CAVEATS:
            lines.append(f"Note: {len(self.caveats) - _MAX_CAVEATS} more notes are left out.")
        if offset >= len(self.rows):
            lines.append(f"There are only {len(self.rows)} lines." if self.rows else _clipped(self.if_empty))
        room = MAX_CHARACTERS - _FOOTER_ROOM - sum(len(line) + 1 for line in lines)
        for number, row in enumerate(map(_clipped, self.rows[offset:]), offset):
            room -= len(row) + 1
            if room < 0:
                lines.append(f"[{len(self.rows) - number} more lines: call again with offset={number}]")
                break
            lines.append(row)
        return "\n".join(lines)


def plain(lines: Iterable[Line]) -> list[str]:
    """The command line's rendering, less its styles and the padding of its columns."""
    return ["".join(text if text.strip() or not text else " " for text, _ in line) for line in lines]


def _clipped(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _MAX_LINE else text[: _MAX_LINE - 1] + "…"
