"""HTTP clients: the method and URL that really get sent.

Each function that a case's `main` file exports is one probe. The runners call them in turn, with every connection
diverted to a recording server of their own. Seamline is asked at a call of each function, and must give the same
requests, no more and no fewer. Queries are left out.

Options: `platform = "node"` bundles a script for Node instead of a browser; `dom = true` provides a document;
`unsure` lists the probes whose answer must have an unknown part, and must still admit what was sent.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from oracle.differential.suites import Case
from oracle.differential.tools import Tools
from seamline.boundaries.http import cursor
from seamline.workspace import Position, Workspace

RUNNERS = Path(__file__).parent / "runners"
_UNKNOWN = "{…}"


def observe(case: Case, project: Path, tools: Tools) -> object:
    if "main.py" in case.files:
        return tools.python(RUNNERS / "record.py", cwd=project)
    main = next(name for name in case.files if name.startswith("main."))
    flags = ["--dom"] if case.options.get("dom") else []
    return tools.node(RUNNERS / "record.cjs", main, case.options.get("platform", "browser"), *flags, cwd=project)


def disagreements(case: Case, observed: dict[str, list[str]], workspace: Workspace, project: Path) -> Iterator[str]:
    names = ", ".join(observed)
    is_python = "main.py" in case.files
    probes = (project / ("probes.py" if is_python else "probes.ts")).as_posix()
    header = f"from main import {names}" if is_python else f'import {{ {names} }} from "./main"'
    workspace.set_buffer(probes, "\n".join([header, *(f"{name}()" for name in observed)]))
    for line, (name, sent) in enumerate(observed.items(), 1):
        selection = cursor.select(*workspace.locate(Position(probes, line, 0)))
        evaluated = {f"{link.method or _UNKNOWN} {link.url}" for sent in selection.requests for link in sent.links}
        if not _agree(evaluated, set(sent), is_unsure=name in case.options.get("unsure", ())):
            yield f"{name} sent {sent}, and Seamline has {sorted(evaluated)}"


def _agree(evaluated: set[str], sent: set[str], *, is_unsure: bool) -> bool:
    if not is_unsure:
        return evaluated == sent
    patterns = [".*".join(map(re.escape, request.split(_UNKNOWN))) for request in evaluated]
    admits_all = all(any(re.fullmatch(pattern, request) for pattern in patterns) for request in sent)
    return admits_all and any(_UNKNOWN in request for request in evaluated)
