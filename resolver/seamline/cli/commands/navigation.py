"""`handler` and `references`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.inputs import position
from seamline.cli.options import AsJson, At, Roots
from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, Line, aligned, finish, warn, write, write_json
from seamline.cli.session import ask
from seamline.cli.tree import evidence_lines

if TYPE_CHECKING:
    from seamline.answers.references import References
    from seamline.answers.shapes import HandlerAnswer, Target
    from seamline.cli.locations import Locations
    from seamline.workspace import Workspace

app = typer.Typer()


@app.command()
def handler(at: At, roots: Roots = None, as_json: AsJson = False) -> None:
    """Find the handler that serves the request at a position."""
    answer, locations = ask(roots, lambda workspace: workspace.handler(position(workspace, at)))
    if as_json:
        write_json(locations.data(answer))
    else:
        write(_handler_lines(answer, locations))
    finish(answer.caveats, failed=not answer.targets)


def _handler_lines(answer: HandlerAnswer, locations: Locations) -> Iterator[Line]:
    for target in answer.targets:
        yield _target(target, locations)
        yield [(f"  confidence {target.confidence:.2f} ({target.evidence_class})", "")]
        yield from evidence_lines(target.evidence, locations, "  ")
    if not answer.targets:
        request = " ".join(filter(None, (answer.method, answer.url)))
        yield [(f"{request}: " if request else "", ROUTE), (answer.status, "yellow"), (f": {answer.reason}", "")]
    for candidate in answer.candidates:
        yield [("  near miss: ", QUIET), *_target(candidate, locations)]


def _target(target: Target, locations: Locations) -> Line:
    place = locations.text(target.location)
    return [(f"{target.method} {target.route} → ", ROUTE), (target.name, NAME), (f"  {place}", PLACE)]


@app.command()
def references(
    at: At,
    declaration: Annotated[bool, typer.Option("--declaration", help="List the declaration too.")] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Find the references to the name at a position, approximately."""

    def search(workspace: Workspace) -> tuple[References, list[str]]:
        from seamline.answers.usages import find_usages

        located = workspace.locate(position(workspace, at))
        found = find_usages(*located, include_declaration=declaration, in_language=True).finished()
        return found, [workspace.line(one.location.file, one.location.line) for one in found.references]

    (answer, sources), locations = ask(roots, search)
    warn("references are approximate: some may be missing or wrong, so do not rename by this list", "warning")
    if as_json:
        write_json(locations.data(answer))
    else:
        rows = [
            [
                (locations.text(one.location), PLACE),
                (one.kind, ""),
                (f"{one.confidence:.2f}", QUIET),
                (source.strip().expandtabs(1)[:100], ""),
            ]
            for one, source in zip(answer.references, sources, strict=True)
        ]
        write(aligned(rows))
    finish(answer.caveats, failed=not answer.references, why="No references found.")
