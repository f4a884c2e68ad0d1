"""The path from a component to its tables, in either direction; and the whole graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from seamline.answers import subjects
from seamline.answers.graph import GraphBuilder
from seamline.answers.handler import best_links
from seamline.answers.listings import links_for_url
from seamline.answers.shapes import GraphAnswer
from seamline.answers.tables import Start, draw_touches, request_starts, route_starts, route_steps, starts_at, touches
from seamline.base.anchors import Anchor
from seamline.boundaries.http.clients import Site, all_sites, sites_reaching
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.senders import senders_above
from seamline.boundaries.http.sites import Linked, site_of
from seamline.boundaries.sql.tables import models, reach
from seamline.domain.facts import Model
from seamline.rules.analysis import Analysis

Direction = Literal["down", "up"]


def trace_at(analysis: Analysis, file: str, offset: int, direction: Direction) -> GraphAnswer:
    graph = GraphBuilder(analysis)
    model = subjects.model_at(analysis, file, offset, inside=True)
    if model and direction == "down":
        graph.mapping(model)
    elif direction == "down":
        draw_down(graph, starts_at(graph, file, offset))
    elif model and model.table:
        _draw_up_from_table(graph, model.table, model)
    elif named := subjects.sql_table_at(analysis, file, offset):
        _draw_up_from_table(graph, *named)
    elif requests := select(analysis, file, offset).requests:
        for sent in requests:
            _draw_senders(graph, sent)
    elif routes := subjects.routes_around(analysis, file, offset):
        draw_callers(graph, routes)
    elif function := subjects.function_around(analysis, file, offset):
        _draw_up_from_function(graph, function.callee.at)
    return graph.answer()


def trace_url(analysis: Analysis, pasted: str) -> GraphAnswer:
    """Both ways from the route that serves a URL."""
    graph, links = GraphBuilder(analysis), links_for_url(analysis, pasted)
    routes = [link.route for link in best_links(links) if link.route]
    graph.caveats.update((link.reason, None) for link in links if not link.route)
    draw_callers(graph, routes)
    draw_down(graph, route_starts(graph, routes))
    return graph.answer()


def trace_table(analysis: Analysis, name: str) -> GraphAnswer:
    """By the table's name, or its model's."""
    graph, known = GraphBuilder(analysis), models(analysis)
    model = known.by_table.get(name.lower()) or next((one for one in known.by_key.values() if one.name == name), None)
    _draw_up_from_table(graph, model.table if model and model.table else name, model)
    return graph.answer()


def export(analysis: Analysis) -> GraphAnswer:
    """The cross-stack edges and the calls on their paths, in a stable order."""
    graph = GraphBuilder(analysis)
    draw_cross_stack(graph)
    return in_stable_order(graph)


def draw_cross_stack(graph: GraphBuilder) -> None:
    analysis = graph.analysis
    for site in all_sites(analysis):
        _draw_senders(graph, site.linked)
    draw_down(graph, route_starts(graph, route_table(analysis).routes))
    for model in models(analysis).by_key.values():
        graph.mapping(model)


def in_stable_order(graph: GraphBuilder) -> GraphAnswer:
    nodes, edges = (graph.nodes[key] for key in sorted(graph.nodes)), (graph.edges[key] for key in sorted(graph.edges))
    return GraphAnswer(tuple(nodes), tuple(edges), caveats=tuple(sorted(graph.caveats)))


def draw_down(graph: GraphBuilder, starts: Iterable[Start]) -> None:
    for start in {start.steps: start for start in starts}.values():
        draw_touches(graph, start)


def draw_callers(graph: GraphBuilder, routes: list[Route]) -> list[Site]:
    wanted = {route.handler.at for route in routes if route.handler}
    for at in wanted:
        graph.definition(at)
    sites = sites_reaching(graph.analysis, routes) if routes else []
    for site in sites:
        _draw_senders(graph, site.linked, wanted)
    return sites


def _draw_senders(graph: GraphBuilder, sent: Linked, handlers: set[Anchor] | None = None) -> None:
    links = [
        one
        for one in sent.links
        if one.route and one.route.handler and (not handlers or one.route.handler.at in handlers)
    ]
    if links:
        request_starts(graph, [Linked(sent.entry, sent.request, tuple(links))])
        sender = graph.holder(site_of(graph.analysis, sent))
        for _, request in senders_above(graph.analysis, sent):
            graph.calls_down(request.stack, sender)


def routes_touching(analysis: Analysis, table: str) -> Iterator[Route]:
    """Leaves out those that reach it only through a dependency: for the users' table that would be every route."""
    for route in route_table(analysis).routes:
        found = touches(analysis, route_steps(route)) if route.handler else ()
        if any(touch.name.lower() == table.lower() and not touch.first[0].injected for touch in found):
            yield route


def _draw_up_from_table(graph: GraphBuilder, table: str, model: Model | None) -> None:
    if model:
        graph.mapping(model)
    routes = list(routes_touching(graph.analysis, table))
    for start in route_starts(graph, routes):
        draw_touches(graph, start, table)
    draw_callers(graph, routes)


def _draw_up_from_function(graph: GraphBuilder, function: Anchor) -> None:
    graph.definition(function)
    routes = []
    for route in route_table(graph.analysis).routes:
        steps = reach(graph.analysis, route_steps(route)) if route.handler else ()
        if route.handler and (step := next((one for one in steps if one.invocation.callee.at == function), None)):
            graph.steps(step, graph.definition(route.handler.at))
            routes.append(route)
    draw_callers(graph, routes)
