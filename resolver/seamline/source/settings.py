"""What users may tell Seamline, where source cannot."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

CLIENT = "the editor's settings"
FILE_NAMES = ("pyproject.toml", "seamline.toml")


class RewriteSetting(Struct, frozen=True, forbid_unknown_fields=True):
    """A gateway that replaces one path prefix by another."""

    prefix: str = msgspec.field(name="from")
    replacement: str = msgspec.field(name="to")


class Settings(Struct, frozen=True, rename="camel"):
    rewrites: tuple[RewriteSetting, ...] = ()
    hosts: tuple[str, ...] = ()
    env: dict[str, str] = {}
    entry_points: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    references: Literal["all", "crossLanguage", "off"] = "all"
    ignore_findings: tuple[str, ...] = ()
    inlay_hints: bool = False
    code_lens: bool = True


class Problem(Struct, frozen=True):
    """A setting that was left out, and why. `origin` is a file, or the client."""

    origin: str
    message: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.message}"


def _host(written: str) -> str:
    """A host is often pasted as a URL."""
    return written.strip().lower().rpartition("://")[2].partition("/")[0]


def _pattern(written: str) -> str:
    """To the ignore rules, `./a` matches nothing and an empty pattern matches everything."""
    return written.removeprefix(".") if written.startswith("./") else written.strip()


_PLAIN_FORMS = {"hosts": _host, "exclude": _pattern}


def read_settings(files: Mapping[str, str], client: Mapping[str, Any]) -> tuple[Settings, tuple[Problem, ...]]:
    """Later files win over earlier ones and the client over all; lists and tables add up."""
    fields = {field.encode_name: field for field in msgspec.structs.fields(Settings)}
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    for origin, table in [*_tables(files, problems), (CLIENT, client)]:
        for key, raw in table.items():
            if key not in fields:
                problems.append(Problem(origin, f"unknown key `{key}` (known: {', '.join(fields)})"))
                continue
            try:
                value = msgspec.convert(raw, fields[key].type)
            except msgspec.ValidationError as error:
                problems.append(Problem(origin, f"`{key}`: {error}"))
                continue
            name = fields[key].name
            if name in _PLAIN_FORMS:
                value = tuple(filter(None, map(_PLAIN_FORMS[name], value)))
            if name in values and isinstance(value, tuple | dict):
                value = values[name] + value if isinstance(value, tuple) else values[name] | value
            values[name] = value
    return Settings(**values), tuple(problems)


def _tables(files: Mapping[str, str], problems: list[Problem]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for path, text in files.items():
        shared = path.endswith("pyproject.toml")
        if shared and "seamline" not in text:
            continue
        try:
            table: Any = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            problems.append(Problem(path, f"not valid TOML: {error}"))
            continue
        for key in ("tool", "seamline") if shared else ():
            table = table.get(key, {}) if isinstance(table, dict) else table
        if isinstance(table, dict):
            yield path, table
        else:
            problems.append(Problem(path, "`tool.seamline` must be a table"))
