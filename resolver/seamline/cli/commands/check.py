"""`check`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from glob import escape
from typing import TYPE_CHECKING, Annotated

import typer

from seamline.cli.commands.doctor import gap_lines
from seamline.cli.inputs import InputError, one_format
from seamline.cli.options import AsJson, Roots
from seamline.cli.output import NAME, PLACE, QUIET, Line, finish, write, write_json
from seamline.cli.sarif import sarif_log
from seamline.cli.session import ask
from seamline.cli.tree import evidence_lines

if TYPE_CHECKING:
    from seamline.answers.finding_shapes import Finding, FindingsAnswer
    from seamline.cli.locations import Locations
    from seamline.workspace import Workspace

app = typer.Typer()

_WORTH_GROUPING = 3


@app.command()
def check(
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Only the findings that this git revision did not have.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail on what could not be read.")] = False,
    as_sarif: Annotated[bool, typer.Option("--sarif", help="Write a SARIF 2.1.0 log.")] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Report broken requests and unreachable routes."""
    one_format(json=as_json, sarif=as_sarif)
    answer, locations = ask(roots, lambda workspace: checked(workspace, since, strict=strict), index=True)
    if as_json:
        write_json(locations.data(answer))
    elif as_sarif:
        write_json(sarif_log(answer))
    else:
        write(finding_lines(answer, locations))
    counts = {"new finding" if since else "finding": len(answer.findings), "gap": len(answer.gaps)}
    why = " and ".join(f"{count} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items() if count)
    finish(() if strict else answer.caveats, failed=bool(why), why=f"{why}.")


def checked(workspace: Workspace, since: str | None = None, *, strict: bool = False) -> FindingsAnswer:
    from msgspec.structs import replace

    from seamline.answers.findings import findings, findings_since
    from seamline.answers.gaps.report import doctor
    from seamline.source.history import HistoryError

    analysis = workspace.analysis
    try:
        answer = findings(analysis, with_history=True) if since is None else findings_since(analysis, since)
    except HistoryError as error:
        raise InputError(str(error)) from error
    return replace(answer, gaps=doctor(analysis).gaps) if strict else answer


def finding_lines(answer: FindingsAnswer, locations: Locations) -> Iterator[Line]:
    """Findings that share a cause come last, under one heading, each on a line of the usual form."""
    sizes = Counter(finding.prefix for finding in answer.findings if finding.prefix)
    groups: dict[str, list[Finding]] = {}
    for finding in answer.findings:
        if finding.prefix and sizes[finding.prefix] >= _WORTH_GROUPING:
            groups.setdefault(finding.prefix, []).append(finding)
        else:
            yield _line(finding, locations)
            yield from evidence_lines(finding.related, locations, "  ")
    for prefix, group in groups.items():
        yield [(f"No route lies under `{prefix}`, and {len(group)} requests go there:", NAME)]
        yield from (_line(finding, locations) for finding in group)
        glob = json.dumps(escape(prefix).replace("{…}", "*") + "/*", ensure_ascii=False)
        yield [(f"  If another server answers them, add to seamline.toml: ignoreFindings = [{glob}]", QUIET)]
    yield from gap_lines(answer.gaps, locations)


def _line(finding: Finding, locations: Locations) -> Line:
    place = f"{locations.text(finding.location)}: "
    return [(place, PLACE), (finding.code, "bold yellow"), (f": {finding.message}", "")]
