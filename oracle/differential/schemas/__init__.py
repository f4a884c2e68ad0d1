"""Schemas: the OpenAPI document that a framework generates for itself, against `seamline openapi`.

Both are reduced to one line for each query parameter, body field and response field, at any depth, such as
`POST /books body author.name required`. Whether a field is required is compared for inputs only.

Option: `runner` names the script in `runners/` that prints the framework's document.
"""

import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from oracle.differential.suites import Case
from oracle.differential.tools import Tools
from seamline.answers.fields.openapi import openapi
from seamline.workspace import Workspace

RUNNERS = Path(__file__).parent / "runners"
Json = dict[str, Any]


def observe(case: Case, project: Path, tools: Tools) -> object:
    runner = RUNNERS / case.options["runner"]
    return field_lines((tools.python if runner.suffix == ".py" else tools.node)(runner, cwd=project))


def disagreements(case: Case, observed: list[str], workspace: Workspace, project: Path) -> Iterator[str]:
    ours = field_lines(openapi(workspace.analysis).document)
    yield from (f"only the framework has: {line}" for line in observed if line not in ours)
    yield from (f"only Seamline has: {line}" for line in ours if line not in observed)


def field_lines(document: Json) -> list[str]:
    lines = set()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            title = f"{method.upper()} {re.sub('{[^}]*}', '{}', path)}"
            for parameter in (one for one in operation.get("parameters", ()) if one["in"] == "query"):
                lines.add(f"{title} query {parameter['name']}" + " required" * parameter.get("required", False))
            for name, is_required in _content_fields(document, operation.get("requestBody", {}), "readOnly"):
                lines.add(f"{title} body {name}" + " required" * is_required)
            for response in (one for status, one in operation["responses"].items() if status.startswith("2")):
                lines.update(f"{title} response {name}" for name, _ in _content_fields(document, response, "writeOnly"))
    return sorted(lines)


def _content_fields(document: Json, holder: Json, skipped: str) -> Iterator[tuple[str, bool]]:
    """`skipped` marks the fields that belong only to the other direction."""
    for media in holder.get("content", {}).values():
        yield from _fields(document, media.get("schema", {}), (), skipped)


def _fields(document: Json, schema: Json, entered: tuple[str, ...], skipped: str) -> Iterator[tuple[str, bool]]:
    if reference := schema.get("$ref"):
        if reference not in entered:
            target = reduce(dict.__getitem__, reference.split("/")[1:], document)
            yield from _fields(document, target, (*entered, reference), skipped)
        return
    for part in (*schema.get("allOf", ()), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _fields(document, part, entered, skipped)
    if schema.get("items"):
        yield from ((f"[].{name}", required) for name, required in _fields(document, schema["items"], entered, skipped))
    for name, inner in schema.get("properties", {}).items():
        if inner.get(skipped):
            continue
        yield name, name in schema.get("required", ())
        yield from ((f"{name}.{below}", required) for below, required in _fields(document, inner, entered, skipped))
