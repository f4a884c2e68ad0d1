"""The path from a component to its tables, in either direction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from seamline.answers import subjects
from seamline.answers.graph import GraphBuilder
from seamline.answers.listings import links_for_url
from seamline.answers.shapes import GraphAnswer
from seamline.answers.tables import Start, draw_touches, route_starts, route_steps, starts_at, touches
from seamline.answers.upward import draw_callers, draw_senders, routes_listed_as
from seamline.base.anchors import Anchor
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.routes import Route, route_table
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
        draw_senders(graph, requests)
    elif routes := subjects.routes_around(analysis, file, offset):
        draw_callers(graph, routes)
    elif requests := tuple(subjects.requests_of_function_at(analysis, file, offset)):
        draw_senders(graph, requests)
    elif function := subjects.function_around(analysis, file, offset):
        _draw_up_from_function(graph, function.callee.at)
    return graph.answer()


def trace_url(analysis: Analysis, pasted: str) -> GraphAnswer:
    """Both ways from the route that serves a URL, or that is listed as "METHOD /path"."""
    graph, routes = GraphBuilder(analysis), routes_listed_as(analysis, pasted)
    if not routes:
        links = links_for_url(analysis, pasted)
        routes = [link.route for link in links if link.route and link.route.handler]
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


def draw_down(graph: GraphBuilder, starts: Iterable[Start], only: str = "") -> None:
    """Routes that run the same code share one walk."""
    merged: dict[object, Start] = {}
    for start in starts:
        known = merged.get((start.node, start.steps))
        merged[start.node, start.steps] = replace(known, routes=known.routes + start.routes) if known else start
    for start in merged.values():
        draw_touches(graph, start, only)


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
    draw_down(graph, route_starts(graph, routes), table)
    draw_callers(graph, routes)


def _draw_up_from_function(graph: GraphBuilder, function: Anchor) -> None:
    graph.definition(function)
    routes = []
    for route in route_table(graph.analysis).routes:
        steps = reach(graph.analysis, route_steps(route)) if route.handler else ()
        if route.handler and (step := next((one for one in steps if one.invocation.callee.at == function), None)):
            graph.serve(graph.steps(step, graph.definition(route.handler.at))[0], graph.route(route))
            routes.append(route)
    draw_callers(graph, routes)
