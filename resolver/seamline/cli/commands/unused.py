"""`unused`."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.options import AsJson, Roots
from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, TABLE, Line, aligned, finish, write, write_json
from seamline.cli.session import ask

if TYPE_CHECKING:
    from seamline.answers.unused.report import UnusedAnswer
    from seamline.answers.unused.routes import UncalledRoute
    from seamline.cli.locations import Locations

app = typer.Typer()


class Only(StrEnum):
    ROUTES = "routes"
    TABLES = "tables"
    DECLARATIONS = "declarations"


@app.command()
def unused(
    only: Annotated[list[Only] | None, typer.Option(help="Look for this kind only. May be repeated.")] = None,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List routes that no client calls, tables that no code touches, and unreferenced declarations."""
    from seamline.answers.unused import report

    kinds = [kind for kind in report.KINDS if not only or kind in only]
    answer, locations = ask(roots, lambda workspace: report.unused(workspace.analysis, kinds), index="routes" in kinds)
    if as_json:
        write_json(locations.data(answer))
    else:
        write(unused_lines(answer, locations))
    count = len(answer.routes) + len(answer.tables) + len(answer.declarations)
    finish(answer.caveats, failed=count > 0, why=f"{count} seemingly unused. Check each before you delete it.")


def _doubts(route: UncalledRoute, locations: Locations) -> Iterator[str]:
    if route.called_by_tests:
        yield "tests call it"
    if route.spelled_at:
        yield f"it may be spelled at {locations.text(route.spelled_at)}"


def _route_line(row: UncalledRoute, locations: Locations) -> Line:
    doubts = "; ".join(_doubts(row, locations))
    return [(f"{row.method} {row.path}", ROUTE), (row.name, ""), (locations.text(row.location), PLACE), (doubts, QUIET)]


def unused_lines(answer: UnusedAnswer, locations: Locations) -> Iterator[Line]:
    sections: dict[str, list[Line]] = {
        "Routes that no client in the workspace calls": [_route_line(row, locations) for row in answer.routes],
        "Tables that no code touches": [
            [(row.table or "", TABLE), (row.name, ""), (locations.text(row.location), PLACE)] for row in answer.tables
        ],
        "Declarations that nothing refers to": [
            [
                (f"{row.container}.{row.name}" if row.container else row.name, ""),
                (row.kind, QUIET),
                (locations.text(row.location), PLACE),
            ]
            for row in answer.declarations
        ],
        "Routes with no known caller, that are probably in use": [
            _route_line(row, locations) for row in answer.doubtful_routes
        ],
    }
    for title, rows in sections.items():
        yield from [[(f"{title} ({len(rows)})", NAME)]] if rows else ()
        yield from ([("  ", ""), *line] for line in aligned(rows))
