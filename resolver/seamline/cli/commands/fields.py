"""`openapi`."""

from __future__ import annotations

import typer

from seamline.cli.options import Roots
from seamline.cli.output import finish, write_json
from seamline.cli.session import ask

app = typer.Typer()


@app.command()
def openapi(roots: Roots = None) -> None:
    """Write an OpenAPI 3.1 document for the routes, as JSON."""
    from seamline.answers.fields.openapi import openapi as document_of

    answer, _ = ask(roots, lambda workspace: document_of(workspace.analysis))
    write_json(answer.document)
    finish(answer.caveats, failed=not answer.document["paths"], why="No routes found.")
