"""Writing to the terminal. Whatever comes from a workspace stays text: no markup, no control characters."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NoReturn

import msgspec
import typer

if TYPE_CHECKING:
    from rich.console import Console

Span = tuple[str, str]
"""Text and its style."""
Line = Sequence[Span]

NAME, TABLE, ROUTE, PLACE, QUIET = "bold", "bold magenta", "cyan", "blue", "dim"


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(one if one.isprintable() else repr(one)[1:-1] for one in text)


@cache
def _console(stderr: bool) -> Console:
    from rich.console import Console

    console = Console(stderr=stderr, soft_wrap=True)
    console.file.reconfigure(errors="replace")  # type: ignore[attr-defined]
    return console


def write(lines: Iterable[Line], *, stderr: bool = False) -> None:
    """Lines are never wrapped or cut, so that they can be searched and their places clicked."""
    from rich.text import Text

    for line in lines:
        _console(stderr).print(Text.assemble(*((printable(text), style) for text, style in line)))


def aligned(rows: Sequence[Line]) -> list[Line]:
    from rich.cells import cell_len

    widths = [max(cell_len(printable(text)) for text, _ in column) for column in zip(*rows, strict=True)]
    lines: list[Line] = []
    for row in rows:
        spans: list[Span] = []
        for (text, style), width in zip(row, widths, strict=True):
            spans += [(text, style), (" " * (width - cell_len(printable(text)) + 2), "")] if width else []
        while spans and not spans[-1][0].strip():
            spans.pop()
        lines.append(spans)
    return lines


def write_json(data: object) -> None:
    # Python's own encoder indents in pure Python, which takes long on a whole graph.
    sys.stdout.write(msgspec.json.format(json.dumps(data), indent=2) + "\n")


def warn(message: str, label: str = "note") -> None:
    write([[(f"{label}: ", "bold red" if label == "error" else "yellow"), (message, "")]], stderr=True)


def finish(caveats: Iterable[str], *, failed: bool = False, why: str = "") -> NoReturn:
    """Exit with 1 for findings, or when nothing was found."""
    for caveat in caveats:
        warn(caveat)
    if failed and why:
        write([[(why, "")]], stderr=True)
    raise typer.Exit(int(failed))
