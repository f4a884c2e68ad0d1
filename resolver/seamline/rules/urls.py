"""Joining a path to a base, in the two ways that clients do it, and taking a URL apart."""

from __future__ import annotations

import re
from collections.abc import Callable

from seamline.domain.texts import Flat, as_text, compatible, is_hole
from seamline.domain.values import Text, Value, join, present

_ABSOLUTE = re.compile(r"([a-z][a-z\d+.-]*:)?//", re.IGNORECASE)
_QUERY = re.compile(r"[?#].*", re.DOTALL)
_ORIGIN = re.compile(r"[^/]*//[^/]*")
_HOST = r"(?P<host>(?P<hostname>\[[^]]*\]|[^/?:]*)(?::(?P<port>[^/?]*))?)"
_PARTS = re.compile(rf"(?P<origin>(?P<protocol>[^/]*)//{_HOST})?(?P<pathname>[^?#]*)")


def appended(base: Value, path: Value, *, is_folder: bool = False) -> Value:
    """As axios and most clients do: one slash between them, and an absolute URL ignores the base.

    A base that `is_folder` ends in a slash even where the path is empty.
    """

    def combine(head: str, tail: str) -> str:
        needs_slash = not is_hole(tail[0]) if tail else is_folder
        return f"{head.rstrip('/')}/{tail.lstrip('/')}" if needs_slash else head + tail

    return _combined(base, path, combine)


def resolved(base: Value, path: Value) -> Value:
    """As a browser does: a leading slash starts again from the origin, and the base's last segment goes."""

    def combine(head: str, tail: str) -> str:
        head = _QUERY.sub("", head) or "/"
        origin = found[0] if (found := _ORIGIN.match(head)) else head[0] if is_hole(head[0]) else ""
        if tail[:1] in "?#":
            return head + tail
        if tail.startswith("/") or is_hole(tail[0]):
            return origin + tail
        return origin + (head[len(origin) :].rpartition("/")[0] + "/") + tail

    return _combined(base, path, combine)


def _combined(base: Value, path: Value, combine: Callable[[str, str], str]) -> Value:
    found: list[Value] = []
    for tail in map(as_text, present(path)):
        for head in [as_text(one) for one in present(base)] or [Text(())]:
            flat = Flat(Text(tail.parts, tail.provenance, tail.when | head.when))
            if _ABSOLUTE.match(flat.string) or head.literal == "":
                found.append(tail)
            elif compatible(head, tail):
                found.append(flat.restore(combine(flat.add(head), flat.string)))
    return join(found)


def names_host(url: Value) -> bool:
    return any(type(text) is Text and _ABSOLUTE.match(Flat(text).string) for text in present(url))


def parts_of(url: Value) -> list[tuple[Flat, dict[str, str]]]:
    """For each alternative, its `origin`, `protocol`, `host`, `hostname`, `port` and `pathname`, as flat text."""
    split = []
    for flat in (Flat(as_text(alternative)) for alternative in present(url)):
        match = _PARTS.match(flat.string)
        assert match
        parts = match.groupdict("")
        path = parts["pathname"]
        if not parts["origin"] and is_hole(path[:1] or "/") and path[1:2] in ("/", ""):
            parts.update(dict.fromkeys(parts, path[0]), pathname=path[1:] or path[0])
        split.append((flat, parts))
    return split


def with_part(url: Value, name: str, value: Value) -> Value:
    """The URL with its `protocol`, `host`, `hostname`, `port` or `pathname` replaced."""
    changed: list[Value] = []
    for flat, parts in parts_of(url):
        if name == "pathname":
            changed.append(appended(flat.restore(parts["origin"]), value))
        elif "//" not in parts["origin"]:  # the rest of the origin is unknown
            changed.append(flat.restore(flat.string))
        else:
            for alternative in present(value):
                new = parts | {name: flat.add(alternative)}
                if name == "host":
                    new["hostname"], _, port = new["host"].partition(":")
                    new["port"] = port or new["port"]
                host = f"{new['hostname']}:{new['port']}".removesuffix(":")
                changed.append(flat.restore(f"{new['protocol'].removesuffix(':')}://{host}{new['pathname']}"))
    return join(changed or [url])
