"""Calls with no URL: the functions that a tRPC call, a GraphQL operation or an element of a template really runs.

A handler calls `ran("label")` on the line of its name. A line with the comment `probe NAME at WORD` is a call, and
Seamline is asked at the first WORD on it. Each suite's `tests/run` file makes the calls with the real library, in
its own process and with no connection. It prints the labels that each probe ran, and where the library can list
them, its operations. Seamline's handlers for a probe, with the resolvers beneath them, must be exactly those.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oracle.differential.suites import Case
from oracle.differential.tools import Tools
from seamline.boundaries.http import cursor
from seamline.workspace import Position, Workspace

_PROBE = re.compile(r"probe (\w+) at ([^\s]+)")
_LABEL = re.compile(r"""ran\(["']([^"']+)["']""")


def observe(case: Case, project: Path, tools: Tools) -> object:
    if "tests/run.py" in case.files:
        return tools.python("tests/run.py", cwd=project)
    bundled = ("--bundle", "--platform=node", "--packages=external", "--format=esm", "--outfile=run.mjs")
    tools.run("esbuild", "tests/run.ts", *bundled, cwd=project)
    return tools.node("run.mjs", cwd=project)


def disagreements(case: Case, observed: dict[str, Any], workspace: Workspace, project: Path) -> Iterator[str]:
    if "operations" in observed:
        listed = {f"{row.method} {row.path}" for row in workspace.routes().routes if row.protocol != "http"}
        if differing := listed ^ set(observed["operations"]):
            yield f"only one side has the operations {sorted(differing)}"
    probes = dict(_probes(case, project))
    for name in sorted({*probes, *observed["probes"]}):
        labels = _labels_at(workspace, probes[name]) if name in probes else None
        if labels is None or labels != sorted(set(observed["probes"].get(name, [None]))):
            yield f"{name} ran {observed['probes'].get(name)}, and Seamline has {labels}"


def _probes(case: Case, project: Path) -> Iterator[tuple[str, Position]]:
    for file, text in case.files.items():
        for number, line in enumerate(text.split("\n")):
            if probe := _PROBE.search(line):
                yield probe[1], Position((project / file).as_posix(), number, line.index(probe[2]))


def _labels_at(workspace: Workspace, at: Position) -> list[str]:
    links = [link for sent in cursor.select(*workspace.locate(at)).requests for link in sent.links]
    routes = (route for link in links for route in (link.route, *(below for below, _ in link.selects)))
    places = (workspace.analysis.place(route.handler.at) for route in routes if route and route.handler)
    lines = (workspace.line(place.file, place.line) for place in places)
    return sorted({label[1] if (label := _LABEL.search(line)) else line for line in lines})
