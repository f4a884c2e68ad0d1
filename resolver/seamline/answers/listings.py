"""All routes and all models; and the routes that a pasted URL names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import asdict

from seamline.answers.gaps.caveats import library_caveats, route_caveats
from seamline.answers.graph import caveat
from seamline.answers.handler_names import view_class
from seamline.answers.shapes import GuardedRouteRow, GuardRow, ModelRow, ModelsAnswer, RouteRow, RoutesAnswer
from seamline.boundaries.guards.routes import Judged, guards_on
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.proxies import all_rewrites
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.sql.tables import models
from seamline.domain.facts import Variant
from seamline.domain.guards import Guarded
from seamline.domain.values import Piece
from seamline.rules.analysis import Analysis

_STRENGTH = ("no", "unknown", "yes")


def route_rows(analysis: Analysis, routes: Iterable[Route]) -> tuple[RouteRow, ...]:
    """One for each method and path, though two applications may serve it."""
    rows: dict[object, RouteRow] = {}
    for route in sorted(routes, key=lambda route: bool(route.condition)):
        for method in route.methods if route.handler and not route.alias else ():
            assert route.handler
            path, place = str(route.pattern), analysis.place(route.handler.at)
            rows.setdefault(
                (method, path, place),
                RouteRow(
                    method,
                    path,
                    route.handler.name,
                    place,
                    route.condition or None,
                    protocol=route.protocol,
                    container=view_class(analysis, route.handler),
                ),
            )
    return tuple(sorted(rows.values(), key=lambda row: (row.path, row.method, row.location)))


def guarded_rows(analysis: Analysis, routes: Sequence[Route]) -> tuple[GuardedRouteRow, ...]:
    """Where a row is served more than once, the way with the weakest guards counts."""
    ways: dict[object, list[tuple[list[Judged], Guarded]]] = {}
    for route in routes:
        for row in route_rows(analysis, [route]):
            ways.setdefault((row.method, row.path, row.location), []).append(guards_on(analysis, route, row.method))

    def guarded(row: RouteRow) -> GuardedRouteRow:
        judged, verdict = min(ways[row.method, row.path, row.location], key=lambda way: _STRENGTH.index(way[1]))
        guards = tuple(GuardRow(one.name, analysis.place(one.at)) for one in judged)
        return GuardedRouteRow(**asdict(row), guards=guards, guarded=verdict)

    return tuple(map(guarded, route_rows(analysis, routes)))


def routes_answer(analysis: Analysis, *, with_guards: bool = False) -> RoutesAnswer:
    rows = (guarded_rows if with_guards else route_rows)(analysis, route_table(analysis).routes)
    return RoutesAnswer(rows, caveats=route_caveats(analysis))


def models_answer(analysis: Analysis) -> ModelsAnswer:
    known = models(analysis)
    rows = (ModelRow(model.name, model.table, analysis.place(model.at)) for model in known.by_key.values())
    caveats = tuple(caveat(analysis, failure.message, failure.at) for failure in known.failures)
    caveats += library_caveats(analysis, "orm")
    return ModelsAnswer(tuple(sorted(rows, key=lambda row: row.location)), caveats=caveats)


def links_for_url(analysis: Analysis, pasted: str) -> list[Link]:
    """For `[METHOD] URL`, as a browser's network panel shows it. Whatever its host, it is taken for ours.

    Without a scheme, only a port tells a host from a path's first segment.
    """
    *words, url = pasted.split() or [""]
    address = url.partition("?")[0].partition("#")[0]
    path = "/" + re.sub(r"^([^/]*://[^/]*/?|[\w.-]+:\d+(/|$)|/+)", "", address)
    methods = [word.upper() for word in words[:1]] or sorted(
        {one for route in route_table(analysis).routes for one in route.methods}
    )
    homes = dict.fromkeys(["", *(rule.home for rule in all_rewrites(analysis))])
    found = [
        link(analysis, Variant(method, (Piece(path),), frozenset()), home + "/", False)
        for method in methods or ["GET"]
        for home in homes
    ]
    return [one for one in found if one.route] or found[:1]
