"""`field` and `openapi`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.inputs import InputError, position
from seamline.cli.options import AsJson, Roots, WithEvidence
from seamline.cli.output import NAME, PLACE, QUIET, aligned, finish, write, write_json
from seamline.cli.session import ask
from seamline.cli.tree import evidence_lines

if TYPE_CHECKING:
    from seamline.answers.fields.lineage import LineageAnswer
    from seamline.workspace import Position, Workspace

app = typer.Typer()


def lineage_of(workspace: Workspace, subject: str | Position) -> LineageAnswer:
    from seamline.answers.fields import lineage

    if isinstance(subject, str) and ":" not in subject:
        if "." not in subject:
            raise InputError(f"{subject} is not a field: write table.column, Model.field or FILE:LINE:COL")
        return lineage.lineage_of_name(workspace.analysis, subject)
    return lineage.lineage_at(*workspace.locate(position(workspace, subject) if isinstance(subject, str) else subject))


@app.command()
def field(
    subject: Annotated[str, typer.Argument(metavar="FROM", help="table.column, Model.field or FILE:LINE:COL.")],
    with_evidence: WithEvidence = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List every place of a field, from its column to the client's uses."""
    answer, locations = ask(roots, lambda workspace: lineage_of(workspace, subject))
    if as_json:
        write_json(locations.data(answer))
    else:
        rows = [
            [
                (place.role, ""),
                (place.name, NAME),
                (locations.text(place.location), PLACE),
                (f"{place.confidence:.2f}", QUIET),
            ]
            for place in answer.places
        ]
        for place, line in zip(answer.places, aligned(rows), strict=True):
            write([line, *(evidence_lines(place.evidence, locations, "  ") if with_evidence else ())])
    finish(
        answer.caveats,
        failed=not answer.places,
        why=f"No field of a request, a response or a table is known at {subject}.",
    )


@app.command()
def openapi(roots: Roots = None) -> None:
    """Write an OpenAPI 3.1 document for the routes, as JSON."""
    from seamline.answers.fields.openapi import openapi as document_of

    answer, _ = ask(roots, lambda workspace: document_of(workspace.analysis))
    write_json(answer.document)
    finish(answer.caveats, failed=not answer.document["paths"], why="No routes found.")
