"""`extension-points`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seamline.cli.options import AsJson, Roots, WithEvidence
from seamline.cli.output import NAME, PLACE, QUIET, Line, aligned, finish, write, write_json
from seamline.cli.session import ask
from seamline.cli.tree import evidence_lines

if TYPE_CHECKING:
    from seamline.answers.extension_points.ranking import Point
    from seamline.cli.locations import Locations

_SHOWN = 20

app = typer.Typer()


@app.command("extension-points")
def extension_points(
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help=f"How many to list. [default: {_SHOWN}; all with --json]")
    ] = None,
    with_evidence: WithEvidence = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Rank what a package's users subclass, implement or register with."""
    from seamline.answers.extension_points import ranking

    answer, locations = ask(roots, lambda workspace: ranking.extension_points(workspace.analysis))
    points = answer.points[: limit or (None if as_json else _SHOWN)]
    caveats = list(answer.caveats)
    if as_json:
        write_json({"points": [_flat(point, locations) for point in points], "approximate": True, "caveats": caveats})
    else:
        write(_lines(points, locations, with_evidence))
        if more := len(answer.points) - len(points):
            caveats.append(f"{more} more rank lower; see --limit")
    finish(caveats, failed=not points, why="No extension points found.")


def _flat(point: Point, locations: Locations) -> dict[str, Any]:
    data: dict[str, Any] = locations.data(point)
    return {"name": data.pop("name"), **data.pop("location"), **data}


def _lines(points: Sequence[Point], locations: Locations, with_evidence: bool) -> Iterator[Line]:
    rows = [
        [
            (f"{point.score:.2f}", QUIET),
            (point.name, NAME),
            (locations.text(point.location), PLACE),
            ("" if with_evidence else point.evidence[0].text, QUIET),
        ]
        for point in points
    ]
    for point, line in zip(points, aligned(rows), strict=True):
        yield line
        yield from evidence_lines(point.evidence if with_evidence else (), locations, "  ")
