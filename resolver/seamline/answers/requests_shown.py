"""Requests as an editor shows them: the handler's name beside each, and a command that repeats one."""

from __future__ import annotations

from seamline.answers import subjects
from seamline.answers.handler import best_links
from seamline.answers.shapes import Answer
from seamline.answers.site_index import sites_by_file
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE
from seamline.domain.edges import Data
from seamline.rules.analysis import Analysis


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


def curl_at(analysis: Analysis, file: str, offset: int, origin: str | None, only: str | None = None) -> CurlAnswer:
    """For a request, a handler, or `only` one of its routes. It goes straight to the application, past any proxy."""
    from seamline.answers.fields.curl import curl_command

    links = best_links([link for sent in select(analysis, file, offset).requests for link in sent.links])
    commands = []
    for link in (link for link in links if link.route and link.route.protocol == "http"):
        assert link.route
        is_direct = link.address.base == "own" and link.path == link.address.path and "{" not in link.address.host
        own = f"http://{link.address.host}" if is_direct else None
        path = link.path if HOLE not in link.path and "{" not in link.path else None
        commands.append(curl_command(analysis, link.route, link.method or link.route.methods[0], origin or own, path))
    for route in () if links else subjects.routes_around(analysis, file, offset):
        methods = (method for method in route.methods if only in (None, f"{method} {route.pattern}"))
        commands += (curl_command(analysis, route, method, origin) for method in methods if route.protocol == "http")
    return CurlAnswer(tuple(dict.fromkeys(commands)))
