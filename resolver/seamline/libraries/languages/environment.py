"""Environment variables: from the settings, then `.env` files, then the default in code."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_LENGTH
from seamline.base.memo import query
from seamline.domain.texts import as_setting
from seamline.domain.values import Piece, Text, Unknown, Value, is_nothing
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.semantics.script_modules import dependencies
from seamline.source.formats import read_env, read_node_env
from seamline.source.paths import folder_of, language_of

# What a developer's own run reads, strongest first. Examples hold placeholders, so they are not read.
_FILES = (".env.development.local", ".env.local", ".env.development", ".env")
_VITE_FILES = (".env.development.local", ".env.development", ".env.local", ".env")
# A reference to another variable: for python-dotenv, and for dotenv-expand, which the bundlers use.
_BRACED = r"\$\{(?P<name>\w+)(?:(?P<operator>:?[-+])(?P<default>(?:[^{}]|\{[^{}]*\})*))?\}"
_REFERENCE, _NODE_REFERENCE = re.compile(_BRACED), re.compile(rf"\\\$|{_BRACED}|\$(?P<bare>[A-Za-z_]\w*)")
_MAX_DEPTH = 8


def variable(call: Call, name: str, default: Value | None = None) -> Value:
    found = configured(call.run.project, call.at.file, name)
    if found is not None:
        return found
    if default is None or is_nothing(default):
        return Unknown(f"the environment variable `{name}`", env=name)
    return as_setting(default, name)


def configured(project: Project, file: str, name: str) -> Text | None:
    if (value := project.files.settings.env.get(name)) is not None:
        return Text((Piece(value, None, name, secret=True),))
    piece = _variables(project, folder_of(file), _is_for_node(file)).get(name)
    expanded = _expanded(project, file, piece, (name,)) if piece else None
    # Outside Node, whether `$NAME` is a reference depends on what loads the file.
    if piece is None or expanded is None or ("$" in expanded and not _is_for_node(file)):
        return None
    return Text((replace(piece, text=expanded),))


def _is_for_node(file: str) -> bool:
    return language_of(file) not in ("python", "java")


def _expanded(project: Project, file: str, piece: Piece, within: tuple[str, ...]) -> str | None:
    """With its references filled in; None if one is to a variable that only the developer's shell could set."""
    variables, result, end = _variables(project, folder_of(file), _is_for_node(file)), "", 0
    for reference in (_NODE_REFERENCE if _is_for_node(file) else _REFERENCE).finditer(piece.text):
        name = reference["name"] or reference.groupdict().get("bare") or ""
        value = project.files.settings.env.get(name) if name else "$"
        if value is None and name in variables and name not in within and len(within) < _MAX_DEPTH:
            value = _expanded(project, file, variables[name], (*within, name))
        if operator := reference["operator"]:
            is_set = bool(value) if operator.startswith(":") else value is not None
            if is_set == operator.endswith("+"):
                value = _expanded(project, file, replace(piece, text=reference["default"]), within)
            value = value or ("" if operator.endswith("+") else value)
        if value is None or len(result) > MAX_LENGTH:
            return None
        result, end = result + piece.text[end : reference.start()] + value, reference.end()
    return result + piece.text[end:]


@query
def _variables(project: Project, folder: str, is_for_node: bool) -> dict[str, Piece]:
    """The nearest file wins."""
    is_top = folder in project.files.roots or project.files.root_of(folder) is None
    variables = {} if is_top else dict(_variables(project, folder_of(folder), is_for_node))
    read = read_node_env if is_for_node else read_env
    entries = {name: read(project.files, f"{folder}/{name}") for name in _FILES}
    is_order_moot = not (entries[".env.local"] and entries[".env.development"])
    for file_name in reversed(_FILES if is_order_moot or "vite" not in dependencies(project, folder) else _VITE_FILES):
        for name, (value, line) in entries[file_name].items():
            variables[name] = Piece(value, Anchor.in_text(f"{folder}/{file_name}", line), name, secret=True)
    return variables
