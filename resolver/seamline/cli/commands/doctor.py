"""`doctor` and `requests`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.options import AsJson, Roots
from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, Line, finish, write, write_json
from seamline.cli.session import ask

if TYPE_CHECKING:
    from seamline.answers.gaps.shapes import Coverage, Gap, RequestRow
    from seamline.cli.locations import Locations

app = typer.Typer()


@app.command()
def doctor(roots: Roots = None, as_json: AsJson = False) -> None:
    """Say how much of the workspace was understood, and what was not."""
    from seamline.answers.gaps import report

    answer, locations = ask(roots, lambda workspace: report.doctor(workspace.analysis), index=True)
    if as_json:
        write_json(locations.data(answer))
    else:
        write(_coverage_lines(answer.coverage))
        write([[], *gap_lines(answer.gaps, locations)] if answer.gaps else [[("No gaps.", NAME)]])
    finish(answer.caveats)


@app.command()
def requests(
    only_unresolved: Annotated[
        bool, typer.Option("--unresolved", help="Only those that may be for this workspace, and reach no handler.")
    ] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List every request with its route, or with the reason why it has none."""
    from seamline.answers.gaps.requests import requests_answer

    answer, locations = ask(
        roots, lambda workspace: requests_answer(workspace.analysis, only_unresolved=only_unresolved), index=True
    )
    if as_json:
        write_json(locations.data(answer))
    else:
        write(_request_line(row, locations) for row in answer.requests)
    finish(answer.caveats, failed=not answer.requests and not only_unresolved, why="No requests found.")


def _coverage_lines(coverage: Coverage) -> Iterator[Line]:
    yield [(f"Files: {coverage.files}. Routes: {coverage.routes}. Models: {coverage.models}.", "")]
    outcomes = f"{coverage.resolved} resolved, {coverage.external} external, {coverage.unresolved} unresolved"
    yield [(f"Requests outside tests: {coverage.requests} ({outcomes}).", "")]


def gap_lines(gaps: Iterable[Gap], locations: Locations) -> Iterator[Line]:
    for gap in gaps:
        place = f"{locations.text(gap.location)}: " if gap.location else ""
        yield [(place, PLACE), (gap.code, "bold yellow"), (f": {gap.message}", "")]


def _request_line(row: RequestRow, locations: Locations) -> Line:
    outcome = (f" → {row.route}", "") if row.route else (f"  {row.reason}", QUIET)
    return [(f"{locations.text(row.location)}: ", PLACE), (f"{row.method or '?'} ", NAME), (row.url, ROUTE), outcome]
