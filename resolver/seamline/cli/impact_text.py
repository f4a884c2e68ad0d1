"""An impact in full, as lines for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seamline.cli.impact_summary import BROKEN, HEURISTIC, UNMAPPED, extent, fate, name_of, sections
from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, TABLE, Line

if TYPE_CHECKING:
    from seamline.answers.impact.shapes import Affected, ImpactAnswer
    from seamline.cli.locations import Locations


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


def _path(one: Affected) -> str:
    return " → ".join(step.name for step in one.path) if len(one.path) > 1 else ""


def impact_lines(answer: ImpactAnswer, locations: Locations) -> Iterator[Line]:
    yield from [[(f"{BROKEN} ({len(answer.broken)})", "bold red")]] if answer.broken else ()
    for route in answer.broken:
        yield [(f"  {route.method} {route.path}", ROUTE), (f"  {route.name}: {fate(route)}", "")]
        yield from ([(f"    {one.name}  ", ""), (locations.text(one.location), PLACE)] for one in route.callers)
    for part in sections(answer, locations):
        if part.key in ("added", "removed", "contracts", "columns"):
            yield [(f"{part.title} ({len(part.rows)})", NAME)]
            yield from (
                [(f"  {row.subject}  ", ROUTE), (f"{row.detail}  ", ""), (row.place, PLACE)] for row in part.rows
            )
    for title, rows in _sections(answer):
        yield [(f"{title} ({len(rows)})", NAME)]
        for one in rows:
            yield [
                ("  " if title == "Changed" else f"  {one.score:.2f}  ", QUIET),
                (f"{name_of(one)}  ", TABLE if one.kind == "table" else ""),
                (f"{', '.join(one.labels)}  " if one.labels else "", ROUTE),
                (locations.text(one.location), PLACE),
            ]
            yield from [[(f"        {_path(one)}", QUIET)]] if _path(one) else ()
    yield from [[(f"{UNMAPPED} ({len(answer.unmapped)})", NAME)]] if answer.unmapped else ()
    for lines in answer.unmapped:
        yield [(f"  {locations.text(lines.location)}", PLACE), (f"  {extent(lines)}: {lines.reason}", "")]
    yield from [[(HEURISTIC, QUIET)]] if answer.changed else ()
