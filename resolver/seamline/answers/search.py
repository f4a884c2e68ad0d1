"""Finding routes and tables by words, or by a pasted URL."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from seamline.answers.gaps.caveats import route_caveats
from seamline.answers.handler_names import full_name
from seamline.answers.listings import links_for_url, models_answer, route_rows
from seamline.answers.shapes import Answer, RouteRow
from seamline.base.anchors import Place
from seamline.boundaries.http import matching
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.edges import Data
from seamline.domain.facts import ANY_METHOD
from seamline.rules.analysis import Analysis

# A URL that is pasted with no method was most likely in the address bar.
_METHODS = ("GET", ANY_METHOD, "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "WEBSOCKET")
_PLACEHOLDER = re.compile(r"<.*>|\{.*\}|:\w+")


class Match(Data, frozen=True):
    """`name` is a method and path, or a table; `owner` its handler or model. `by_url`: it serves the pasted URL."""

    kind: Literal["route", "table"]
    name: str
    owner: str
    location: Place
    by_url: bool = False


class FoundRoutesAnswer(Answer, frozen=True):
    """Best first. The first `serving` of them serve the URL in the query. `reason` says why none does, or is found."""

    routes: tuple[RouteRow, ...] = ()
    serving: int = 0
    reason: str | None = None


def find_routes(analysis: Analysis, query: str) -> FoundRoutesAnswer:
    """By a URL with or without its method, or by words, each of which must occur in the route or its handler's name."""
    words, every = query.split(), route_rows(analysis, route_table(analysis).routes)
    urls = [word for word in words if "/" in word]
    methods = [word.upper() for word in words if word.upper() in _METHODS]
    is_url = len(urls) == 1 and len(methods) == len(words) - 1 <= 1
    serving, reason = _serving(analysis, urls[0], methods) if is_url else ([], "")
    by_words = [
        row
        for row in every
        if row not in serving and _has_words(f"{row.method} {row.path} {full_name(row.name, row.container)}", words)
    ]
    if words:  # a method's name may also be part of a handler's
        by_words.sort(key=lambda row: (row.method not in methods, not _has_words(f"{row.method} {row.path}", words)))
    if not every:
        reason = "no routes were found in this workspace"
    elif not serving and not by_words:
        reason = reason or "no route has all these words"
    routes = (*serving, *by_words)
    return FoundRoutesAnswer(routes, len(serving), reason or None, caveats=route_caveats(analysis))


def search(analysis: Analysis, query: str) -> list[Match]:
    """Routes, and then tables."""
    found = find_routes(analysis, query)
    routes = [
        Match("route", f"{row.method} {row.path}", row.name, row.location, index < found.serving)
        for index, row in enumerate(found.routes)
    ]
    tables = (Match("table", row.table, row.name, row.location) for row in models_answer(analysis).models if row.table)
    return routes + [table for table in tables if _has_words(f"{table.name} {table.owner}", query.split())]


def _has_words(text: str, words: Iterable[str]) -> bool:
    return all(word.lower() in text.lower() for word in words)


def _serving(analysis: Analysis, url: str, methods: list[str]) -> tuple[list[RouteRow], str]:
    """The routes that serve a URL, or that end as it does; and if there are none, why."""
    links = links_for_url(analysis, " ".join([*methods, url]))
    rows = {
        row
        for link in links
        if link.route
        for row in route_rows(analysis, [link.route])
        if row.method in (link.method, ANY_METHOD)
    }
    if not rows and links[0].cause != "wrong-method":
        ending = (route for route in route_table(analysis).routes if _ends_as(route, links[0].address.path))
        rows = {row for row in route_rows(analysis, ending) if not methods or row.method in (*methods, ANY_METHOD)}
    ranked = sorted(rows, key=lambda row: ((*_METHODS, row.method).index(row.method), len(row.path), row.path))
    return ranked, "" if ranked else links[0].reason


def _ends_as(route: Route, path: str) -> bool:
    """For a URL that was copied without its start."""
    segments = [segment for segment in matching.split(path)[0] if segment.strip(".…")]
    wanted = route.outline.segments[-len(segments) :]
    if len(wanted) != len(segments) or route.outline.statics.isdisjoint(segments):
        return False
    given = (matching.HOLE if _PLACEHOLDER.fullmatch(segment) else segment for segment in segments)
    return all(map(matching.accepts, wanted, given))
