"""Joining a path to a base, in the two ways that clients do it."""

from __future__ import annotations

import re
from collections.abc import Callable

from seamline.domain.texts import Flat, as_text, compatible, is_hole
from seamline.domain.values import Text, Value, join, present

_ABSOLUTE = re.compile(r"([a-z][a-z\d+.-]*:)?//", re.IGNORECASE)
_QUERY = re.compile(r"[?#].*", re.DOTALL)
_ORIGIN = re.compile(r"[^/]*//[^/]*")


def appended(base: Value, path: Value) -> Value:
    """As axios and most clients do: one slash between them, and an absolute URL ignores the base."""

    def combine(head: str, tail: str) -> str:
        return f"{head.rstrip('/')}/{tail.lstrip('/')}" if tail and not is_hole(tail[0]) else head + tail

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
