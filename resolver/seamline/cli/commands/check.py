"""`check`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.inputs import one_format
from seamline.cli.options import AsJson, Roots
from seamline.cli.output import PLACE, Line, finish, write, write_json
from seamline.cli.sarif import sarif_log
from seamline.cli.session import ask
from seamline.cli.tree import evidence_lines

if TYPE_CHECKING:
    from seamline.answers.findings import FindingsAnswer
    from seamline.cli.locations import Locations
    from seamline.workspace import Workspace

app = typer.Typer()


@app.command()
def check(
    as_sarif: Annotated[bool, typer.Option("--sarif", help="Write a SARIF 2.1.0 log.")] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Report broken requests and unreachable routes."""
    one_format(json=as_json, sarif=as_sarif)
    answer, locations = ask(roots, _findings, index=True)
    if as_json:
        write_json(locations.data(answer))
    elif as_sarif:
        write_json(sarif_log(answer))
    else:
        write(_lines(answer, locations))
    count = len(answer.findings)
    finish(answer.caveats, failed=count > 0, why=f"{count} finding{'' if count == 1 else 's'}.")


def _findings(workspace: Workspace) -> FindingsAnswer:
    from seamline.answers.findings import findings

    return findings(workspace.analysis)


def _lines(answer: FindingsAnswer, locations: Locations) -> Iterator[Line]:
    for one in answer.findings:
        yield [(f"{locations.text(one.location)}: ", PLACE), (one.code, "bold yellow"), (f": {one.message}", "")]
        yield from evidence_lines(one.related, locations, "  ")
