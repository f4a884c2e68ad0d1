"""`trace` and `export`."""

from __future__ import annotations

import re
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from seamline.cli.inputs import one_format, position
from seamline.cli.mermaid import flowchart
from seamline.cli.options import AsJson, Roots, WithEvidence
from seamline.cli.output import finish, write, write_json
from seamline.cli.session import ask
from seamline.cli.tree import Tree
from seamline.source.paths import takes_cursor

if TYPE_CHECKING:
    from seamline.answers.shapes import GraphAnswer
    from seamline.workspace import Workspace

EXPORT_VERSION = 1

AsMermaid = Annotated[bool, typer.Option("--mermaid", help="Write a Mermaid flowchart.")]

app = typer.Typer()


class Direction(StrEnum):
    DOWN = "down"
    UP = "up"


def subject_kind(typed: str) -> Literal["position", "url", "table"]:
    # A file without its line or column is a bad position, and should be told as one.
    if re.fullmatch(r"[A-Za-z]+ +\S+|https?://.*", typed) and not takes_cursor(typed.partition(":")[0]):
        return "url"
    if re.search(r":\d+:\d+$", typed) or takes_cursor(re.sub(r":(\d+:.*|[^/\\]*)$", "", typed)):
        return "url" if typed.startswith("/") and typed.count(":") == 0 else "position"
    return "url" if "/" in typed else "table"


def trace_of(workspace: Workspace, subject: str, *, upward: bool) -> GraphAnswer:
    match subject_kind(subject):
        case "position":
            return workspace.trace(position(workspace, subject), "up" if upward else "down")
        case "url":
            return workspace.trace_url(subject)
        case "table":
            return workspace.trace_table(subject)


@app.command()
def trace(
    subject: Annotated[
        str, typer.Argument(metavar="FROM", help='FILE:LINE:COL, a URL such as "GET /api/books/42", or a table.')
    ],
    direction: Annotated[
        Direction | None, typer.Option(help="Down to the tables, or up to the clients. [default: down; up for a table]")
    ] = None,
    with_evidence: WithEvidence = False,
    as_mermaid: AsMermaid = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Draw the paths between components, handlers and tables."""
    one_format(json=as_json, mermaid=as_mermaid)
    kind = subject_kind(subject)
    upward = direction is Direction.UP if direction else kind == "table"
    graph, locations = ask(roots, lambda workspace: trace_of(workspace, subject, upward=upward))
    if as_json:
        write_json(locations.data(graph))
    elif as_mermaid:
        write([(line, "")] for line in flowchart(graph))
    else:
        write(Tree(graph, locations, upward=upward, with_evidence=with_evidence).lines())
    why = f"No table or model is named {subject}." if kind == "table" else f"Nothing to trace from {subject}."
    finish(graph.caveats, failed=not graph.nodes, why=why)


@app.command()
def export(
    every_edge: Annotated[bool, typer.Option("--all", help="Add every call, override, injection and event.")] = False,
    as_mermaid: AsMermaid = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Write the whole graph, in a stable order."""
    one_format(json=as_json, mermaid=as_mermaid)
    from seamline.answers.whole_graph import whole_graph

    graph, locations = ask(roots, lambda one: whole_graph(one.analysis) if every_edge else one.export(), index=True)
    if as_json:
        write_json({"version": EXPORT_VERSION, **locations.data(graph)})
    elif as_mermaid:
        write([(line, "")] for line in flowchart(graph))
    else:
        write(Tree(graph, locations, upward=False, with_evidence=False).lines())
    finish(graph.caveats, failed=not graph.nodes, why="No requests, routes or models found.")
