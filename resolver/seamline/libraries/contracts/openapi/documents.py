"""Reading an OpenAPI document, with its references to other files. For Connexion it is also a Jinja template."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import pyjson5
from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.rules.context import Project
from seamline.source.formats import table
from seamline.source.paths import folder_of, joined

UNREAD = "\ufffd"  # stands in the document's text for what the template fills in with an unknown value
_VERBS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_PLACEHOLDER = re.compile(r"\{\{([^{}\n]*)\}\}")
MAX_REFERENCES = 10


class Operation(Struct, frozen=True):
    """`types` are those of the path's parameters. A `secured` operation refuses a request with no credential."""

    verb: str
    path: str
    types: dict[str, str]
    identifier: str
    controller: str
    is_secured: bool
    tags: tuple[str, ...]


class Document(Struct, frozen=True):
    """`places` tell where each path is written. The `unread` paths have operations that could not be read."""

    base: str
    base_at: Anchor
    operations: tuple[Operation, ...]
    places: dict[str, Anchor]
    unread: tuple[str, ...]


@query
def read_document(project: Project, file: str, arguments: tuple[tuple[str, str], ...]) -> Document | None:
    """None if it is no OpenAPI document, or its template has statements. `arguments` are the known ones."""
    source, given = (project.files.text(file) or b"").decode(), dict(arguments)
    data = parsed_document(_PLACEHOLDER.sub(lambda match: given.get(match[1].strip(), UNREAD), source))
    if "{%" in source or not ("openapi" in data or "swagger" in data):
        return None
    references = _References(project, {file: data})
    holder, paths = references.followed(file, data.get("paths"))
    if paths is None:
        return None
    operations: list[Operation] = []
    unread: list[str] = []
    for path in (key for key in map(str, paths) if not key.startswith("x-")):
        found = list(_operations(references, holder, data, path, paths.get(path)))
        operations += filter(None, found)
        unread += [path] if None in found else []
    lines = _key_lines((project.files.text(holder) or b"").decode())
    places = {path: Anchor.in_text(holder, lines.get(path, 0)) for path in map(str, paths)}
    base_line = _key_lines(source).get("servers" if "openapi" in data else "basePath", 0)
    return Document(_base_path(data), Anchor.in_text(file, base_line), tuple(operations), places, tuple(unread))


def parsed_document(source: str) -> dict[str, Any]:
    import yaml

    try:
        is_json = source.lstrip().startswith("{")  # which may be indented by tabs, as YAML may not
        return table(
            pyjson5.loads(source) if is_json else yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        )
    except (yaml.YAMLError, pyjson5.Json5Exception, RecursionError, ValueError):
        return {}


def _key_lines(source: str) -> dict[str, int]:
    """The first line on which each key is written."""
    keys = (re.match(r"""[ \t]*+["']?([^\s"']+?)["']?:(?:\s|$)""", line) for line in source.split("\n"))
    return dict(reversed([(key[1], number) for number, key in enumerate(keys) if key]))


def referred_to(file: str, reference: str) -> tuple[str, tuple[str, ...]]:
    """The file and the keys that a `$ref` in this file names."""
    name, _, pointer = reference.partition("#")
    keys = tuple(unquote(key).replace("~1", "/").replace("~0", "~") for key in pointer.split("/") if key)
    return joined(folder_of(file), name) if name else file, keys


class _References(Struct):
    project: Project
    files: dict[str, dict[str, Any]]

    def followed(self, file: str, node: Any) -> tuple[str, dict[str, Any] | None]:
        """The mapping that a node is or refers to, and the file that holds it. None if that cannot be read."""
        for _ in range(MAX_REFERENCES):
            reference = table(node).get("$ref")
            if not isinstance(reference, str):
                return file, node if isinstance(node, dict) else None
            file, keys = referred_to(file, reference)
            if file not in self.files:
                source = self.project.files.text(file) if self.project.files.exists(file) else None
                self.files[file] = parsed_document((source or b"").decode())
            node = table(self.files[file], *keys) or None
        return file, None


def _listed(holder: dict[str, Any], key: str) -> list[Any]:
    return found if isinstance(found := holder.get(key), list) else []


def _base_path(data: dict[str, Any]) -> str:
    if "openapi" not in data:
        return str(data.get("basePath") or "")
    server = table(next(iter(_listed(data, "servers")), None))
    url = re.sub(
        r"\{(\w+)\}",
        lambda match: str(table(server, "variables", match[1]).get("default", UNREAD)),
        str(server.get("url") or ""),
    )
    return re.sub(r"^[^/]*//[^/]*", "", url)


def _operations(
    references: _References, file: str, data: dict[str, Any], path: str, written: Any
) -> Iterator[Operation | None]:
    """None for each part that could not be read."""
    file, item = references.followed(file, written)
    if item is None:
        yield None
        return
    dialect = "openapi" if "openapi" in data else "swagger"
    for verb in (key for key in item if key in _VERBS):
        own_file, operation = references.followed(file, item[verb])
        if operation is None:
            yield None
            continue
        demands = _listed(operation if "security" in operation else data, "security")
        yield Operation(
            verb,
            path,
            dict([*_path_types(references, file, item), *_path_types(references, own_file, operation)]),
            str(operation.get("operationId") or ""),
            str(operation.get(f"x-{dialect}-router-controller") or ""),
            bool(demands) and all(demands),  # an empty alternative lets anyone in
            tuple(map(str, _listed(operation, "tags"))),
        )


def _path_types(references: _References, file: str, holder: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for written in _listed(holder, "parameters"):
        own_file, parameter = references.followed(file, written)
        if parameter and parameter.get("in") == "path":
            schema = references.followed(own_file, parameter.get("schema"))[1] or parameter
            spans_slashes = (schema.get("type"), schema.get("format")) == ("string", "path")
            yield str(parameter.get("name")), "path" if spans_slashes else str(schema.get("type"))
