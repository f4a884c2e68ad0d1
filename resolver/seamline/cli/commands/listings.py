"""`routes` and `tables`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, cast

import typer
from msgspec.structs import replace

from seamline.cli.inputs import position
from seamline.cli.options import AsJson, Roots, WithEvidence
from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, TABLE, Line, aligned, finish, write, write_json
from seamline.cli.session import ask
from seamline.cli.tree import evidence_lines

if TYPE_CHECKING:
    from seamline.answers.shapes import GuardedRouteRow, Table
    from seamline.cli.locations import Locations

app = typer.Typer()


@app.command()
def routes(
    unguarded: Annotated[
        bool, typer.Option("--unguarded", help="Only the routes that are not known to refuse anonymous requests.")
    ] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List every route with its handler and its guards."""
    answer, locations = ask(roots, lambda workspace: workspace.routes(with_guards=True))
    every = cast("tuple[GuardedRouteRow, ...]", answer.routes)
    shown = tuple(row for row in every if not unguarded or row.guarded != "yes")
    if as_json:
        write_json(locations.data(replace(answer, routes=shown)))
    else:
        rows = [
            [
                (row.method, NAME),
                (row.path, ROUTE),
                (row.name, ""),
                (locations.text(row.location), PLACE),
                (_guarding(row), QUIET),
                (f"if {row.condition}" if row.condition else "", QUIET),
            ]
            for row in shown
        ]
        write(aligned(rows))
    finish(answer.caveats, failed=not every, why="No routes found.")


def _guarding(row: GuardedRouteRow) -> str:
    verdict = {"yes": "guarded", "no": "unguarded"}.get(row.guarded, "cannot tell")
    return f"{verdict}: {', '.join(guard.name for guard in row.guards)}" if row.guards else verdict


@app.command()
def tables(
    at: Annotated[
        str | None, typer.Argument(metavar="[FILE:LINE:COL]", help="A request, a handler or a function.")
    ] = None,
    with_evidence: WithEvidence = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List all tables, or those that some code touches."""
    if at is None:
        return _all_models(roots, as_json)
    answer, locations = ask(roots, lambda workspace: workspace.tables(position(workspace, at)))
    if as_json:
        write_json(locations.data(answer))
    else:
        for table, line in zip(answer.tables, aligned([_row(one, locations) for one in answer.tables]), strict=True):
            write([line])
            if with_evidence:
                write(evidence_lines((one for edge in table.path for one in edge.evidence), locations, "  "))
    finish(answer.caveats, failed=not answer.tables, why="No table is reached from here.")


def _all_models(roots: list[str] | None, as_json: bool) -> None:
    answer, locations = ask(roots, lambda workspace: workspace.models())
    if as_json:
        write_json(locations.data(answer))
    else:
        rows = [
            [(row.table, TABLE) if row.table else ("?", QUIET), (row.name, ""), (locations.text(row.location), PLACE)]
            for row in sorted(answer.models, key=lambda row: (row.table is None, row.table or ""))
        ]
        write(aligned(rows))
    finish(answer.caveats, failed=not answer.models, why="No models found.")


def _row(table: Table, locations: Locations) -> Line:
    return [
        (table.name, TABLE),
        (table.access, ""),
        (table.model or "SQL", ""),
        (locations.text(table.location), PLACE),
        (f"{table.confidence:.2f}", QUIET),
        (table.remark, QUIET),
    ]
