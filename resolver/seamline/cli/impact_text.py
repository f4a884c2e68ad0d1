"""An impact as lines for a terminal, and as Markdown for a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, TABLE, Line, printable

if TYPE_CHECKING:
    from seamline.answers.impact.shapes import Affected, BrokenRoute, ImpactAnswer, Unmapped
    from seamline.cli.locations import Locations

_HEURISTIC = "Approximate, from static analysis. The ranking is heuristic."
_BROKEN, _UNMAPPED = "Routes removed or changed that a client still calls", "Changed lines that map to nothing"
# Eight sections of this size stay within the 65,536 characters of a comment on GitHub.
_SECTION_CHARACTERS = 7_000
_MAX_SPAN = 300
_MAX_LISTED = 5  # labels, callers or caveats in one line


def _sections(answer: ImpactAnswer) -> Iterator[tuple[str, Sequence[Affected]]]:
    every = {
        "Changed": answer.changed,
        "Routes": answer.routes,
        "Client requests": answer.requests,
        "Components": answer.components,
        "Tables": answer.tables,
        "Tests that send these requests": answer.tests,
    }
    return ((title, rows) for title, rows in every.items() if rows)


def _name(one: Affected) -> str:
    return f"{one.container}.{one.name}" if one.container else one.name


def _path(one: Affected) -> str:
    return " → ".join(step.name for step in one.path) if len(one.path) > 1 else ""


def _fate(route: BrokenRoute) -> str:
    return f"now {', '.join(route.now)}" if route.now else "removed"


def _extent(one: Unmapped) -> str:
    return f"{one.lines} line{'s' * (one.lines != 1)}"


def impact_lines(answer: ImpactAnswer, locations: Locations) -> Iterator[Line]:
    yield from [[(f"{_BROKEN} ({len(answer.broken)})", "bold red")]] if answer.broken else ()
    for route in answer.broken:
        yield [(f"  {route.method} {route.path}", ROUTE), (f"  {route.name}: {_fate(route)}", "")]
        yield from ([(f"    {one.name}  ", ""), (locations.text(one.location), PLACE)] for one in route.callers)
    for title, rows in _sections(answer):
        yield [(f"{title} ({len(rows)})", NAME)]
        for one in rows:
            yield [
                ("  " if title == "Changed" else f"  {one.score:.2f}  ", QUIET),
                (f"{_name(one)}  ", TABLE if one.kind == "table" else ""),
                (f"{', '.join(one.labels)}  " if one.labels else "", ROUTE),
                (locations.text(one.location), PLACE),
            ]
            yield from [[(f"        {_path(one)}", QUIET)]] if _path(one) else ()
    yield from [[(f"{_UNMAPPED} ({len(answer.unmapped)})", NAME)]] if answer.unmapped else ()
    for lines in answer.unmapped:
        yield [(f"  {locations.text(lines.location)}", PLACE), (f"  {_extent(lines)}: {lines.reason}", "")]
    yield from [[(_HEURISTIC, QUIET)]] if answer.changed else ()


def _code(text: str) -> str:
    """Inside a code span nothing becomes a link, a tag or a mention."""
    text = printable(text if len(text) <= _MAX_SPAN else text[:_MAX_SPAN] + "…")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def markdown(answer: ImpactAnswer, locations: Locations) -> str:
    def affected(one: Affected) -> str:
        parts = [*map(_code, one.labels[:_MAX_LISTED]), f"at {_code(locations.text(one.location))}"]
        parts += [f"({one.score:.2f}) by {_code(_path(one))}"] if _path(one) else []
        return f"**{_code(_name(one))}** {' '.join(parts)}"

    def broken(route: BrokenRoute) -> str:
        callers = [_code(f"{one.name} at {locations.text(one.location)}") for one in route.callers[:_MAX_LISTED]]
        callers += [f"{len(route.callers) - _MAX_LISTED} more"] if len(route.callers) > _MAX_LISTED else []
        return f"**{_code(f'{route.method} {route.path}')}** ({_code(_fate(route))}) is called by {', '.join(callers)}"

    unmapped = [
        f"{_code(locations.text(one.location))}, {_extent(one)}: {_code(one.reason)}" for one in answer.unmapped
    ]
    sections = {
        _BROKEN: list(map(broken, answer.broken)),
        **{title: list(map(affected, rows)) for title, rows in _sections(answer)},
        _UNMAPPED: unmapped,
    }
    blocks = [_block(title, rows) for title, rows in sections.items() if rows] or ["Nothing is affected."]
    notes = " ".join([_HEURISTIC, *map(_code, answer.caveats[:_MAX_LISTED])])
    return "\n\n".join(["## Impact", *blocks, notes]) + "\n"


def _block(title: str, rows: list[str]) -> str:
    lines, room = [f"### {title} ({len(rows)})", ""], _SECTION_CHARACTERS
    for number, row in enumerate(rows):
        if (room := room - len(row) - 3) < 0:
            lines.append(f"- and {len(rows) - number} more")
            break
        lines.append(f"- {row}")
    return "\n".join(lines)
