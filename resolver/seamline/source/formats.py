"""Configuration files as data. A file that does not parse is empty, and is listed as skipped."""

from __future__ import annotations

import io
import re
import tomllib
from collections.abc import Callable
from functools import cache
from typing import Any

import pyjson5
from dotenv.parser import parse_stream

from seamline.source.files import Files

_NODE_ENV_ENTRY = re.compile(
    r"(?m)^[ \t]*(?:export[ \t]+)?(?P<name>[\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*"
    r"""(?:(?P<quoted>(?P<quote>["'`])(?:\\.|(?!(?P=quote))[\s\S])*+(?P=quote))[ \t]*(?=#|$)|(?P<bare>[^#\n]*))"""
)


def read_json(files: Files, path: str) -> dict[str, Any]:
    """Comments and trailing commas are allowed."""
    return _read(files, path, pyjson5.loads, pyjson5.Json5Exception)


def read_toml(files: Files, path: str) -> dict[str, Any]:
    return _read(files, path, tomllib.loads, tomllib.TOMLDecodeError)


def read_json_value(files: Files, path: str) -> Any:
    """As `read_json`, for a file that may hold a list."""
    return _read(files, path, lambda text: {"": pyjson5.loads(text)}, pyjson5.Json5Exception).get("", {})


def read_yaml(files: Files, path: str) -> dict[str, Any]:
    """The first document."""
    import yaml

    return _read(files, path, lambda text: next(yaml.load_all(text, _yaml_loader()), {}), yaml.YAMLError)


def read_yaml_documents(files: Files, path: str) -> list[Any]:
    import yaml

    def parse(text: str) -> dict[str, Any]:
        # Maven fills `@name@` before anything reads the file, and no YAML value may start with `@`.
        quoted = re.sub(
            r"(?m)^( *(?:- +)?(?:[\w.-]+: +)?)(@[\w.-]+@(?:[^\s]|[ \t]++(?![#\n]|\Z))*+)", _single_quoted, text
        )
        quoted = re.sub(
            r"""(?m)^[ \w.-]+: +\[[^\]'"\n]*\]""", lambda row: re.sub(r"@[\w.-]+@", r'"\g<0>"', row[0]), quoted
        )
        return {"documents": list(yaml.load_all(quoted, _yaml_loader()))}

    found: list[Any] = _read(files, path, parse, yaml.YAMLError).get("documents", [])
    return found


def yaml_key_lines(source: str) -> dict[tuple[str, ...], int]:
    """The line of each key, by the keys and positions down to it. JSON is read as YAML too."""
    import yaml

    try:
        top = yaml.compose(source.replace("\t", " "), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):
        return {}
    lines: dict[tuple[str, ...], int] = {}
    pending: list[tuple[tuple[str, ...], yaml.Node | None]] = [((), top)]
    seen: set[int] = set()  # an alias repeats its node, perhaps inside itself
    for keys, node in pending:  # the list grows
        if isinstance(node, yaml.CollectionNode) and id(node) not in seen:
            seen.add(id(node))
            for position, part in enumerate(node.value):
                key, value = part if isinstance(node, yaml.MappingNode) else (None, part)
                below = (*keys, str(key.value if key else position))
                lines[below] = (key or value).start_mark.line
                pending.append((below, value))
    return lines


def _single_quoted(value: re.Match[str]) -> str:
    return value[1] + "'" + value[2].replace("'", "''") + "'"


@cache
def _yaml_loader() -> Any:
    """Dates and a lone `=` stay text: PyYAML would give up the whole file over `0000-00-00`, or over that sign."""
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for kind in ("timestamp", "value"):
        loader.add_constructor(f"tag:yaml.org,2002:{kind}", loader.construct_yaml_str)
    return loader


def read_properties(files: Files, path: str) -> dict[str, tuple[str, int]]:
    """Each value of a Java properties file, and its 0-based line."""
    text = (files.text(path) or b"").decode()
    found, line, end = {}, 0, 0
    for entry in re.finditer(r"(?m)^[ \t]*([^\s#!=:][^\s=:]*)[ \t]*[=:]?[ \t]*((?:\\[\s\S]|.)*)", text):
        line, end = line + text.count("\n", end, entry.start()), entry.start()
        found[entry[1]] = (re.sub(r"\\\n[ \t]*|((?:\\u[0-9a-fA-F]{4})+)|\\(.)", _unescaped, entry[2]).strip(), line)
    return found


def _unescaped(escape: re.Match[str]) -> str:
    """A continued line, a run of UTF-16 units, or one character."""
    units, character = escape.groups("")
    if units:
        return bytes.fromhex(units.replace("\\u", "")).decode("utf-16-be", errors="replace")
    return {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}.get(character, character)


def read_env(files: Files, path: str) -> dict[str, tuple[str, int]]:
    """As python-dotenv reads it: each variable's value and 0-based line. References stay as written."""
    text = (files.text(path) or b"").decode()
    found = {}
    for entry in parse_stream(io.StringIO(text)) if text else ():
        if entry.key and entry.value is not None:
            written = entry.original.string
            blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
            found[entry.key] = (entry.value, entry.original.line - 1 + blank_lines)
    return found


def read_node_env(files: Files, path: str) -> dict[str, tuple[str, int]]:
    """As Node's dotenv reads it: a `#` needs no space before it, a colon may stand for `=`, and backticks quote."""
    text = (files.text(path) or b"").decode()
    variables = {}
    for entry in _NODE_ENV_ENTRY.finditer(text):
        value = entry["quoted"][1:-1] if entry["quoted"] else entry["bare"].strip()
        if (entry["quoted"] or "").startswith('"'):
            value = value.replace("\\n", "\n")
        variables[entry["name"]] = (value, text.count("\n", 0, entry.start()))
    return variables


def table(data: Any, *keys: str) -> dict[str, Any]:
    """The mapping under these keys; empty where the file holds anything else."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _read(files: Files, path: str, parse: Callable[[str], Any], failure: type[Exception]) -> dict[str, Any]:
    text = files.text(path)
    files.skipped.pop(path, None)
    try:
        return table(parse(text.decode())) if text else {}
    except (failure, RecursionError, ValueError) as error:  # PyYAML lets `int` raise on a number such as `0x_`
        cause = " ".join(str(getattr(error, "message", error)).split())
        files.skipped[path] = f"not readable as configuration: {cause}"
        return {}
