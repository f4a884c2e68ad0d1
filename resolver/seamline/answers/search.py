"""Finding routes and tables by words, or by a pasted URL."""

from __future__ import annotations

from typing import Literal

from seamline.answers.handler import best_links
from seamline.answers.listings import links_for_url, models_answer, route_rows, routes_answer
from seamline.base.anchors import Place
from seamline.domain.edges import Data
from seamline.domain.facts import ANY_METHOD
from seamline.rules.analysis import Analysis


class Match(Data, frozen=True):
    """`name` is a method and path, or a table; `owner` its handler or model. `by_url`: it serves the pasted URL."""

    kind: Literal["route", "table"]
    name: str
    owner: str
    location: Place
    by_url: bool = False


def search(analysis: Analysis, query: str) -> list[Match]:
    """Each word must occur in the name or the owner, in any case. What serves a URL comes first."""
    words = query.lower().split()
    everything = [
        *(Match("route", f"{row.method} {row.path}", row.name, row.location) for row in routes_answer(analysis).routes),
        *(Match("table", row.table, row.name, row.location) for row in models_answer(analysis).models if row.table),
    ]
    by_words = [one for one in everything if all(word in f"{one.name} {one.owner}".lower() for word in words)]
    by_url = _serving(analysis, query) if len(words) in (1, 2) and "/" in words[-1] else []
    serving = {(one.name, one.location) for one in by_url}
    return by_url + [one for one in by_words if (one.name, one.location) not in serving]


def _serving(analysis: Analysis, pasted: str) -> list[Match]:
    links = links_for_url(analysis, pasted)
    methods = {ANY_METHOD, *(link.method for link in links)}
    rows = route_rows(analysis, (link.route for link in best_links(links) if link.route))
    return [
        Match("route", f"{row.method} {row.path}", row.name, row.location, True)
        for row in rows
        if row.method in methods
    ]
