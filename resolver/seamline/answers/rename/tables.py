"""Comparing the route table before an edit with the one after it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

from seamline.boundaries.http import matching
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import Variant
from seamline.rules.analysis import Analysis

Destination = tuple[str, frozenset[Hashable]]
"""Why a request has no route, if it has none; and the keys of its route, or of those that it may mean."""


class Routes:
    """The routes at one moment, under keys that an edit of their paths does not change."""

    def __init__(self, analysis: Analysis) -> None:
        self._table = route_table(analysis)
        self.by_key: dict[Hashable, Route] = {}
        counts: Counter[Hashable] = Counter()
        for route in self._table.routes:
            registration = _registration(route)
            counts[registration] += 1
            self.by_key[registration, counts[registration]] = route
        self._keys = {(_registration(route), route.pattern): key for key, route in self.by_key.items()}

    def destination(self, link: Link) -> Destination:
        routes = (link.route,) if link.route else link.candidates
        if link.cause == "library-route":  # such a link names no route, having no handler to go to
            routes = tuple(fit.route for fit in matching.fits_in(self._table, link.path) if not fit.route.handler)
        return link.cause, frozenset(self._keys.get((_registration(route), route.pattern)) for route in routes)

    def moved_in(self, after: Routes) -> dict[Hashable, tuple[Route, Route]]:
        """Each route whose path differs there, with what it has become."""
        pairs = ((key, route, after.by_key.get(key)) for key, route in self.by_key.items())
        return {key: (old, new) for key, old, new in pairs if new and new.pattern != old.pattern}

    def rivals(self, route: Route) -> Iterator[Route]:
        """The other handlers' routes that the framework may choose for a request to this route's own path."""
        if route.outline.has_gap:
            return
        path = "".join(token if isinstance(token, str) else matching.HOLE for token in route.pattern.tokens)
        fits = [
            fit
            for fit in matching.fits_in(self._table, "/" + path.removeprefix("/"))
            if fit.route.application.router == route.application.router
        ]
        for method in route.methods:
            chosen = (fit.route for fit in matching.choose(fits, Variant(method, (), frozenset())).chosen)
            yield from (rival for rival in chosen if _registration(rival) != _registration(route))


def _registration(route: Route) -> Hashable:
    return route.application.router, route.endpoint.at, route.methods, route.handler and route.handler.at


def describe(route: Route) -> str:
    return f"`{' '.join(route.methods)} {route.pattern}`"
