"""Requests as an editor shows them: the handler's name beside each, and a command that repeats one."""

from __future__ import annotations

import shlex

from seamline.answers import subjects
from seamline.answers.handler import best_links
from seamline.answers.shapes import Answer
from seamline.answers.site_index import sites_by_file
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE
from seamline.domain.edges import Data
from seamline.domain.facts import ANY_METHOD, WEBSOCKET
from seamline.rules.analysis import Analysis

_DEFAULT_ORIGIN = "http://localhost:8000"


class Reached(Data, frozen=True):
    """A request site, and the name and place of each handler that serves it."""

    location: Place
    handlers: tuple[tuple[str, Place], ...]


class CurlAnswer(Answer, frozen=True):
    commands: tuple[str, ...] = ()


def reached_from(analysis: Analysis, file: str) -> list[Reached]:
    links: dict[Anchor, list[Link]] = {}
    for site in sites_by_file(analysis).get(file, ()):
        links.setdefault(site.at, []).extend(site.linked.links)
    found = []
    for at, some in links.items():
        handlers = [link.route.handler for link in best_links(some) if link.route and link.route.handler]
        if handlers:
            found.append(Reached(analysis.place(at), tuple((one.name, analysis.place(one.at)) for one in handlers)))
    return found


def curl_at(analysis: Analysis, file: str, offset: int, origin: str | None) -> CurlAnswer:
    """For a request or a handler. The command goes straight to the application, past any proxy."""
    links = best_links([link for sent in select(analysis, file, offset).requests for link in sent.links])
    commands = []
    for link in links:
        assert link.route
        is_direct = link.address.base == "own" and link.path == link.address.path and "{" not in link.address.host
        own = f"http://{link.address.host}" if is_direct else None
        is_whole = HOLE not in link.path
        commands.append(
            _curl(
                link.method or link.route.methods[0], origin or own, link.path if is_whole else str(link.route.pattern)
            )
        )
    for route in () if links else subjects.routes_around(analysis, file, offset):
        commands += (_curl(method, origin, str(route.pattern)) for method in route.methods)
    return CurlAnswer(tuple(dict.fromkeys(commands)))


def _curl(method: str, origin: str | None, path: str) -> str:
    verb = {"HEAD": ["--head"], "GET": [], ANY_METHOD: [], WEBSOCKET: []}.get(method, ["-X", method])
    body = ["--json", "{}"] if method in ("POST", "PUT", "PATCH") else []
    return shlex.join(["curl", *verb, *body, (origin or _DEFAULT_ORIGIN).rstrip("/") + path])
