"""What users may tell Seamline, where source cannot."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct

CLIENT = "the editor's settings"
FILE_NAMES = ("pyproject.toml", "seamline.toml")
_GLOB_TOKEN = r"(?s)\\.|\[[!^]?+(.[^\]]*)\]|."  # an escape, a class with its members, or one character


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
    aliases: dict[str, str] = {}

    def lists_host(self, host: str) -> bool:
        """Whether `hosts` has it, with its port or without."""
        names = {host.lower(), re.sub(r":[^:\]]*$", "", host.lower())}
        return any(name == listed or fnmatchcase(name, listed) for listed in self.hosts for name in names)


class Problem(Struct, frozen=True):
    """A setting that was left out, and why. `origin` is a file, or the client."""

    origin: str
    message: str
    stops_commands: bool = True  # not if an earlier release ran with it

    def __str__(self) -> str:
        return f"{self.origin}: {self.message}"


def _host(written: str) -> str:
    """A host is often pasted as a URL."""
    return written.strip().lower().rpartition("://")[2].partition("/")[0]


def _pattern(written: str) -> str:
    """To the ignore rules, `./a` matches nothing and an empty pattern matches everything."""
    pattern = written.strip()
    return pattern.removeprefix(".") if pattern.startswith("./") else pattern


def _entry_point(written: str) -> str:
    return written.strip().removeprefix("./")


def _rewrite(written: RewriteSetting) -> RewriteSetting:
    """Proxies write a prefix as `^/api` or `/api/*`, and a gateway's is often pasted as a URL."""
    prefixes = (
        re.sub(r"^\^|^\w+://[^/]*|(?<=/)\*{1,2}$", "", side.strip()) for side in (written.prefix, written.replacement)
    )
    return RewriteSetting(*prefixes)


def _host_fault(host: str) -> str | None:
    return f"`{host}` is not one host: give each as an item of its own" if re.search(r"[\s,;|]", host) else None


def _rewrite_fault(rewrite: RewriteSetting) -> str | None:
    patterns = (side for side in (rewrite.prefix, rewrite.replacement) if re.search(r"[*(){}\\?]|\$\d|/:\w", side))
    return next((f"`{side}` is a pattern, and only a plain path prefix can be rewritten" for side in patterns), None)


def _exclude_fault(pattern: str) -> str | None:
    if fault := _glob_fault(pattern):
        return f"`{pattern}` is not a valid glob: it has {fault}"
    if pattern.startswith("!"):
        return f"`{pattern}` has no effect: a leading `!` takes nothing back"
    if re.match(r"\.\./|[A-Za-z]:[/\\]|~/", pattern):
        return f"`{pattern}` matches nothing: a pattern is relative to the root, and lies inside it"
    if re.search(r"(?<!\\)\\\w|\w\\\*", pattern):
        return f"`{pattern}` matches nothing: folders are separated by `/`"
    return None


def _glob_fault(pattern: str) -> str | None:
    """Why the walker cannot read this pattern. It drops such a one without a word."""
    depth = 0
    for token in re.finditer(_GLOB_TOKEN, pattern):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth < 0:
            return "a `}` that closes nothing"
        if token[0] == "[":
            return "a `[` that is not closed"
        if token[0] == "\\":
            return "a `\\` that escapes nothing"
        for first, last in re.findall("(.)-(.)", token[1] or ""):
            if first > last:
                return f"the range `{first}-{last}`, which runs backwards"
    return "a `{` that is not closed" if depth else None


_PLAIN_FORMS: dict[str, Callable[[Any], Any]] = {
    "hosts": _host,
    "exclude": _pattern,
    "entry_points": _entry_point,
    "rewrites": _rewrite,
    "ignore_findings": str.strip,
}
_FAULTS: dict[str, Callable[[Any], str | None]] = {
    "hosts": _host_fault,
    "exclude": _exclude_fault,
    "rewrites": _rewrite_fault,
}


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
                value = msgspec.convert(_with_dotted_keys(raw) if key == "aliases" else raw, fields[key].type)
            except msgspec.ValidationError as error:
                problems.append(Problem(origin, f"`{key}`: {error}{_choices(fields[key].type)}"))
                continue
            name = fields[key].name
            if name in _PLAIN_FORMS:
                value = tuple(filter(None, map(_PLAIN_FORMS[name], value)))
            if name in _FAULTS:
                faults = [_FAULTS[name](item) for item in value]
                problems += (Problem(origin, f"`{key}`: {fault}", stops_commands=False) for fault in faults if fault)
                value = tuple(item for item, fault in zip(value, faults, strict=True) if not fault)
            if name in values and isinstance(value, tuple | dict):
                value = values[name] + value if isinstance(value, tuple) else values[name] | value
            values[name] = value
    return Settings(**values), tuple(problems)


def _choices(declared: Any) -> str:
    return f" (known: {', '.join(get_args(declared))})" if get_origin(declared) is Literal else ""


def _with_dotted_keys(raw: Any) -> Any:
    """TOML reads an import path without quotes as nested tables."""
    if not isinstance(raw, dict):
        return raw
    flat: dict[str, Any] = {}
    for key, value in raw.items():
        inner = _with_dotted_keys(value)
        flat |= {f"{key}.{name}": item for name, item in inner.items()} if isinstance(inner, dict) else {key: inner}
    return flat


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
