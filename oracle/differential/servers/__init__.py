"""Servers: the handler that a framework really dispatches a request to.

Every handler of a fixture calls `hit("its name")`, which the runners provide. They send each of the case's `requests`
to the application that its `main` file exports as `app`, follow redirects, and note the last name that was hit.
Seamline is asked at a `fetch` of the same URL, and must lead to the code that holds that call, or to nothing.
The option `runtime` is a package's program that runs the scripts in place of Node.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from oracle.differential.suites import Case
from oracle.differential.tools import Tools
from seamline.workspace import Position, Workspace

RUNNERS = Path(__file__).parent / "runners"
_HIT = re.compile(r"""\bhit\(["'](\w+)["']""")


def observe(case: Case, project: Path, tools: Tools) -> object:
    requests = case.options["requests"]
    if "main.py" in case.files:
        return tools.python(RUNNERS / "dispatch.py", *requests, cwd=project)
    main = next((name for name in case.files if name.startswith("main.")), "")
    return tools.node(RUNNERS / "dispatch.cjs", main, *requests, cwd=project, runtime=case.options.get("runtime", ""))


def disagreements(case: Case, observed: dict[str, str | None], workspace: Workspace, project: Path) -> Iterator[str]:
    page = (project / "page.js").as_posix()
    workspace.set_buffer(page, "\n".join(map(_fetch, observed)))
    for line, (request, name) in enumerate(observed.items()):
        answer = workspace.handler(Position(page, line, 7))
        reached = [_name_hit(target.location.file, target.location.line) for target in answer.targets]
        if reached != ([name] if name else []):
            yield f"{request} reached {name}, and Seamline has {reached or answer.reason}"


def _fetch(request: str) -> str:
    """A request is written `METHOD /path`, followed by any headers as `Name:value`."""
    method, path, *headers = request.split()
    fields = ", ".join('"{}": "{}"'.format(*header.split(":", 1)) for header in headers)
    return f'fetch("{path}", {{ method: "{method}", headers: {{ {fields} }} }})'


def _name_hit(file: str, line: int) -> str:
    """The first at or after a handler's line."""
    match = _HIT.search("\n".join(Path(file).read_text(encoding="utf-8").split("\n")[line:]))
    return match[1] if match else f"{file}:{line + 1}"
