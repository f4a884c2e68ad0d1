"""`impact`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.commands.graphs import subject_kind
from seamline.cli.impact_summary import markdown
from seamline.cli.impact_text import impact_lines
from seamline.cli.inputs import InputError, one_format, position
from seamline.cli.options import AsJson, Roots
from seamline.cli.output import finish, write, write_json
from seamline.cli.session import ask

if TYPE_CHECKING:
    from seamline.answers.impact.shapes import ImpactAnswer
    from seamline.workspace import Position, Workspace

app = typer.Typer()


def impact_of(
    workspace: Workspace, subject: str | Position | None, since: str | None, *, writes_only: bool
) -> ImpactAnswer:
    from seamline.answers.impact import report
    from seamline.source.history import HistoryError

    if (subject is None) == (since is None):
        raise InputError("name a symbol, a route or a table, or else a revision to compare with (--since)")
    if subject is None:
        try:
            return report.impact_since(workspace.analysis, since or "", writes_only=writes_only)
        except HistoryError as error:
            raise InputError(str(error)) from error
    if isinstance(subject, str) and (kind := subject_kind(subject)) != "position":
        question = report.impact_of_url if kind == "url" else report.impact_of_name
        return question(workspace.analysis, subject, writes_only=writes_only)
    at = position(workspace, subject) if isinstance(subject, str) else subject
    return report.impact_at(*workspace.locate(at), writes_only=writes_only)


@app.command()
def impact(
    subject: Annotated[
        str | None,
        typer.Argument(
            metavar="[OF]", help='FILE:LINE:COL, FILE:NAME, a name, a URL such as "GET /api/books/42", or a table.'
        ),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Of all that differs from this git revision.")
    ] = None,
    writes_only: Annotated[bool, typer.Option("--writes", help="Keep only what writes to a table.")] = False,
    as_markdown: Annotated[bool, typer.Option("--markdown", help="Write a pull request comment.")] = False,
    in_full: Annotated[bool, typer.Option("--full", help="Let the comment grow past 5 KB, up to 60.")] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List the routes, requests, components and tables that a change affects."""
    one_format(json=as_json, markdown=as_markdown)
    answer, locations = ask(roots, lambda workspace: impact_of(workspace, subject, since, writes_only=writes_only))
    if as_json:
        write_json(locations.data(answer))
    elif as_markdown:
        sys.stdout.buffer.write(markdown(answer, locations, in_full=in_full).encode())
    else:
        write(impact_lines(answer, locations))
    if answer.broken:
        finish(answer.caveats, failed=True, why="A client still calls a route that is gone.")
    finish(answer.caveats, failed=answer.reason is not None, why=answer.reason or "")
