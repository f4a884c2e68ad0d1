"""Where a proxy sends a request: to which host, under which path."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.values import Piece, Unknown
from seamline.rules.context import Project

REST = "seamlineforwardedrest"  # stands for any rest of a path, while the code that forwards it is evaluated
_URL = re.compile(r"(?:[^/]*//)?([^/]*)(.*)", re.DOTALL)
_PUBLIC_HOST = re.compile(r"[\w.-]+\.(?!(local|localhost|localdomain|internal|test|svc|lan|sock)$)[a-z]{2,}")
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P?<(?P<name>\w+)>|\((?!\?)")


class Upstream(Struct, frozen=True):
    """`host` is empty for a bare path. What is not known of either is a NUL."""

    host: str
    path: str
    is_foreign: bool
    at: Anchor | None


def upstream_of(project: Project, url: Sequence[Piece | Unknown]) -> Upstream:
    host, path = split_url("".join(part.text if type(part) is Piece else "\0" for part in url))
    at = next((part.at for part in reversed(url) if type(part) is Piece and not part.secret), None)
    return Upstream(host, path, is_foreign(project, host), at)


def split_url(url: str) -> tuple[str, str]:
    """Its host and its path, without credentials or query. A bare path has no host."""
    parts = _URL.fullmatch(url.partition("?")[0])
    assert parts
    return parts[1].rpartition("@")[2], parts[2]


def is_foreign(project: Project, host: str) -> bool:
    """Only a public name is: service names, addresses and variables stand for the workspace's own servers."""
    name = host.lower().partition(":")[0]
    return bool(_PUBLIC_HOST.fullmatch(name)) and not project.files.settings.lists_host(host)


def without_groups(regex: str) -> str:
    """The same expression, capturing nothing, so that it can guard another without renumbering it."""
    return _TOKEN.sub(lambda token: "(?:" if token[0].startswith("(") else token[0], regex)


def group_names(regex: str) -> list[str]:
    """One for each capturing group; empty where it has no name."""
    return [token["name"] or "" for token in _TOKEN.finditer(regex) if token[0].startswith("(")]


def searching(regex: str) -> str:
    """An expression that matches a whole path wherever this one is found in it."""
    return f".*?(?:{regex}).*"
