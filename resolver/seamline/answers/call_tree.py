"""Who calls a function and what it calls, with requests counted as calls of their handlers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from seamline.answers import subjects
from seamline.answers.graph import GraphBuilder
from seamline.answers.handler import best_links, callers_of
from seamline.answers.site_index import sites_by_file
from seamline.answers.upward import draw_callers, requests_to, routes_listed_as
from seamline.answers.usages import bound_references
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.http.senders import is_shared
from seamline.domain.edges import Data, Node
from seamline.index.static_calls import StaticCalls
from seamline.rules.analysis import Analysis
from seamline.semantics.references.typers import typer_for
from seamline.source.paths import language_of
from seamline.syntax import ir


class Member(Data, frozen=True):
    """A function of the tree. `routes` are those that it serves; its callers must lead to those of `context`."""

    node: Node
    routes: tuple[str, ...] = ()
    context: tuple[str, ...] = ()


class Calls(Data, frozen=True):
    """The other end, and the places in the caller where the calls are written."""

    member: Member
    places: tuple[Place, ...]


def members_at(analysis: Analysis, file: str, offset: int) -> list[Member]:
    """The function that is named here; on a URL or a route's path, the handlers."""
    unit, path = analysis.path_to(file, offset)
    if not path:
        return []
    at = Anchor(file, unit, path[-1].n)
    found = [route.handler.at for route in subjects.routes_named_at(analysis, file, offset) if route.handler]
    found = found or ([at] if _function_named(analysis, at) else list(_functions_behind(analysis, at)))
    if not found:
        links = [link for sent in select(analysis, file, offset).requests for link in sent.links]
        found = [link.route.handler.at for link in best_links(links) if link.route and link.route.handler]
    return [_member(analysis, one) for one in dict.fromkeys(found)]


def incoming(analysis: Analysis, file: str, offset: int, context: tuple[str, ...] = ()) -> list[Calls]:
    """`offset` is where a member's location starts, and `context` is that member's."""
    if context and (kept := _incoming_for(analysis, file, offset, context)) is not None:
        return kept
    routes = subjects.routes_named_at(analysis, file, offset)
    shared = routes if any(is_shared(analysis, one) for one in requests_to(analysis, routes)) else []
    ids = tuple(dict.fromkeys(row.id for route in shared for row in GraphBuilder(analysis).route(route)))
    found = [(Member(one.node, (), ids), one.location) for one in (callers_of(analysis, routes) if routes else ())]
    graph = GraphBuilder(analysis)
    for one in bound_references(analysis, file, offset, include_declaration=False).bound:
        place = one.location
        start = analysis.files.lines(place.file).offset(place.line, place.column)
        unit, path = analysis.path_to(place.file, start) if one.kind == "call" else ("", [])
        if path:
            found.append((Member(graph.nodes[graph.holder(Anchor(place.file, unit, path[-1].n))]), place))
    return _grouped(found)


def _incoming_for(analysis: Analysis, file: str, offset: int, context: tuple[str, ...]) -> list[Calls] | None:
    """Only the calls that lead to these routes. None from a component on: the way to the routes ends there."""
    graph, start = GraphBuilder(analysis), analysis.place_between(file, offset, offset)
    draw_callers(graph, [route for one in context for route in routes_listed_as(analysis, one)])
    placed = (one for one in graph.nodes.values() if one.location.file == file)
    node = next((one for one in placed if (one.location.line, one.location.column) == (start.line, start.column)), None)
    calls = [edge for edge in graph.edges.values() if node and edge.kind == "call" and edge.target == node.id]
    if node is None or (node.screen and not calls):
        return None
    return _grouped((Member(graph.nodes[one.source], (), context), at.location) for one in calls for at in one.evidence)


def outgoing(analysis: Analysis, file: str, offset: int) -> list[Calls]:
    unit, path = analysis.path_to(file, offset)
    function = _function_named(analysis, Anchor(file, unit, path[-1].n)) if path else None
    inside = {node.n: node for node in ir.walk(function)} if function else {}
    found = [
        (_member(analysis, link.route.handler.at), analysis.place(site.at))
        for site in (sites_by_file(analysis).get(file, ()) if inside else ())
        if site.at.unit == unit and site.at.node in inside
        for link in site.linked.links
        if link.route and link.route.handler
    ]
    calls = _calls_among(analysis, file, unit, inside) if inside else ()
    found += ((_member(analysis, target), analysis.place(called)) for called, target in calls)
    return _grouped(sorted(found, key=lambda pair: pair[1]))


def _calls_among(
    analysis: Analysis, file: str, unit: str, nodes: Mapping[int, ir.Node]
) -> Iterator[tuple[Anchor, Anchor]]:
    """Each called name, with a function that it stands for. Java's overloads that tie give none."""
    if language_of(file) == "java":
        calls = (call for call in StaticCalls(analysis).within(file, unit) if call.at.node in nodes)
        yield from ((call.at, call.targets[0]) for call in calls if len(call.targets) == 1)
        return
    for node in nodes.values():
        if isinstance(node, ir.Call | ir.Jsx):
            called = Anchor(file, unit, (node.callee if isinstance(node, ir.Call) else node.tag).n)
            yield from ((called, target) for target in _functions_behind(analysis, called))


def _grouped(found: Iterable[tuple[Member, Place]]) -> list[Calls]:
    places: dict[Member, dict[Place, None]] = {}
    for member, place in found:
        places.setdefault(member, {})[place] = None
    return [Calls(member, tuple(written)) for member, written in places.items()]


def _member(analysis: Analysis, at: Anchor) -> Member:
    graph, routes = GraphBuilder(analysis), route_table(analysis).by_handler.get(at, ())
    served = dict.fromkeys(f"{method} {route.pattern}" for route in routes for method in route.methods)
    return Member(graph.nodes[graph.definition(at)], tuple(served))


def _functions_behind(analysis: Analysis, at: Anchor) -> Iterator[Anchor]:
    if language_of(at.file) == "java":
        yield from (
            one for call in StaticCalls(analysis).within(at.file, at.unit) if call.at == at for one in call.targets
        )
    elif isinstance(analysis.node(at), ir.Name | ir.Member):
        declared = typer_for(analysis, at.file).declarations(at)
        yield from (one for one in declared if analysis.files.exists(one.file) and _function_named(analysis, one))


def _function_named(analysis: Analysis, at: Anchor) -> ir.Func | None:
    """The function that is at an anchor, or whose name is."""
    for node in ir.walk(analysis.unit(at.file, at.unit)):
        match node:
            case ir.Func(name=name) if at.node in (node.n, name and name.n):
                return node
            case ir.Assign(target=name, value=ir.Func() as held) | ir.Entry(key=name, value=ir.Func() as held):
                if name.n == at.node:
                    return held
    return None
