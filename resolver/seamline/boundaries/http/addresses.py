"""A request's URL, taken apart: whose host it names, and what path it asks for."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from seamline.boundaries.http.matching import HOLE
from seamline.domain.facts import Variant
from seamline.domain.values import Piece, Unknown
from seamline.rules.clients import PAGE_HOST
from seamline.source.settings import Settings

_ORIGIN = re.compile(r"(?:[a-zA-Z][a-zA-Z\d+.-]*:|\0:?)?//([^/]*)")
_OTHER_SCHEME = re.compile(r"(data|blob|file|mailto|about|javascript):")
_PLACEHOLDER = re.compile(r"\{\{?\s*[\w.-]+\*?\s*\}?\}|(?<=/):[A-Za-z_]\w*")
# A base that a bundler, a template or a container's start-up script replaces.
_FILLED_IN_BY_BUILD = re.compile(r"^/?(?:__[A-Z][A-Z_]*__|%[A-Z][A-Z_]{2,}%|\$\{[A-Z_]+\}|<%.{1,80}?%>)")
_PRIVATE_NETWORK = re.compile(r"(10(\.\d+)|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}")
THIS_MACHINE = r"localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal"
_OWN_HOST = re.compile(rf"{THIS_MACHINE}|[\w-]+|.*\.(localhost|local|test)")
_PORT = re.compile(r":[\d\0]*$")


class Address(Struct, frozen=True):
    """`base` is what comes before the path: the page's own origin, one of our hosts, a foreign one, or an unknown.

    A `named` call has no URL: its `path` is the name of an operation or of a route.
    """

    base: Literal["page", "relative", "own", "foreign", "unknown", "named"]
    path: str
    host: str = ""
    unknown: Unknown | None = None


def address_of(variant: Variant, settings: Settings) -> Address:
    flat = "".join(part.text.replace(HOLE, "") if isinstance(part, Piece) else HOLE for part in variant.url)
    flat = _FILLED_IN_BY_BUILD.sub(HOLE, re.sub("[\t\n]", "", flat.strip()))
    flat = re.sub("\0+", HOLE, _PLACEHOLDER.sub(HOLE, flat))
    first_hole = next((part for part in variant.url if isinstance(part, Unknown)), None)
    if _OTHER_SCHEME.match(flat):
        return Address("foreign", "", flat.partition(":")[0] + ":")
    if origin := _ORIGIN.match(flat):
        host, path = _PORT.sub("", origin[1]).lower(), _normal(flat[origin.end() :])
        if re.search(r"(\d|localhost)\0$", origin[1]):  # what follows a whole host is the start of the path
            return Address("unknown", path, "", first_hole)
        if host == PAGE_HOST:
            return Address("page", path)
        if HOLE in host and not re.search(r"\.[a-z]{2,}\0?$", host):
            return Address("unknown", path, "", first_hole)
        is_own = _OWN_HOST.fullmatch(host.replace(HOLE, "x")) or settings.lists_host(origin[1].replace(HOLE, "0"))
        if not is_own and _PRIVATE_NETWORK.fullmatch(host):  # a developer's own machine, or some device
            return Address("unknown", path, "", Unknown(f"`{host}`, on a private network"))
        return Address("own" if is_own else "foreign", path, shown(origin[1]))
    if flat.startswith(HOLE):
        return Address("unknown", _normal(flat[1:]), "", first_hole)
    return Address("page" if flat.startswith("/") else "relative", _normal(flat))


def has_loose_end(path: str) -> bool:
    """An unknown glued to the last segment may be a query, more of the segment, or further segments."""
    return path.endswith(HOLE) and not path.endswith("/" + HOLE)


def without_loose_end(path: str) -> str:
    return path[:-1] if has_loose_end(path) else path


def _normal(path: str) -> str:
    segments: list[str] = []
    for segment in path.removeprefix("/").split("/"):
        if segment == "..":
            del segments[-1:]
        elif segment != ".":
            segments.append(segment)
    return "/" + "/".join(segments).lstrip("/")


def shown(path: str) -> str:
    return path.replace(HOLE, "{…}")


def shown_url(address: Address) -> str:
    before = {"unknown": "{…}", "own": "//" + address.host, "foreign": "//" + address.host}.get(address.base, "")
    return before + shown(address.path if address.path != "/" or not before else "")
