"""The whole cross-stack graph. It is drawn file by file, so that the next export redraws only what was edited."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from seamline.answers.graph import GraphBuilder, GraphPart
from seamline.answers.shapes import GraphAnswer, TracedRoute, TracedTable
from seamline.answers.tables import Start, add_caveats, draw_touches, route_starts
from seamline.answers.upward import draw_request, draw_senders_with_doubts, note_doubts
from seamline.base.anchors import Clue
from seamline.base.memo import query
from seamline.boundaries.http.clients import sites_from
from seamline.boundaries.http.hyperlinks import hyperlink_files, hyperlinks_in
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.http.senders import Sender, senders_of
from seamline.boundaries.http.sites import Linked
from seamline.boundaries.named.sites import all_named_sites, with_selected_resolvers
from seamline.boundaries.sql.tables import models
from seamline.domain.edges import Edge
from seamline.index.client_entry_points import client_files
from seamline.rules.analysis import Analysis
from seamline.source.stored_results import stored


class _Upward(Struct, frozen=True):
    part: GraphPart
    doubts: list[Clue]


class _Senders(Struct, frozen=True):
    """`found` has the position of a request among a file's, that of its link, and who sends it."""

    found: list[tuple[int, int, list[Sender]]]
    doubts: list[Clue]


class _Downward(Struct, frozen=True):
    """`reached` has, for each start, the edges on its paths and its tables."""

    part: GraphPart
    reached: list[tuple[list[Edge], list[TracedTable]]]
    caveats: list[str]


def export(analysis: Analysis) -> GraphAnswer:
    """The cross-stack edges and the calls on their paths, in a stable order."""
    graph = GraphBuilder(analysis)
    draw_cross_stack(graph)
    return in_stable_order(graph)


def draw_cross_stack(graph: GraphBuilder) -> None:
    analysis = graph.analysis
    doubts = _merged(graph, (_requests_from(analysis, file) for file in client_files(analysis)))
    named = map(with_selected_resolvers, all_named_sites(analysis))
    doubts += draw_senders_with_doubts(graph, (site.linked for site in named), "http")
    note_doubts(graph, doubts)
    note_doubts(graph, _merged(graph, (_hyperlinks_from(analysis, file) for file in hyperlink_files(analysis))))
    _draw_tables(graph)
    for model in models(analysis).by_key.values():
        graph.mapping(model)


def in_stable_order(graph: GraphBuilder) -> GraphAnswer:
    drawn = graph.answer()
    return GraphAnswer(
        tuple(sorted(drawn.nodes, key=lambda node: node.id)),
        tuple(sorted(drawn.edges, key=lambda edge: (edge.kind, edge.source, edge.target, edge.route or ""))),
        tuple(sorted(drawn.routes, key=lambda route: (route.path, route.method, route.handler))),
        caveats=tuple(sorted(drawn.caveats)),
    )


def _merged(graph: GraphBuilder, drawings: Iterable[_Upward]) -> list[Clue]:
    """Returns their doubts."""
    doubts = []
    for drawing in drawings:
        graph.merge(drawing.part)
        doubts += drawing.doubts
    return doubts


@query
@stored
def _requests_from(analysis: Analysis, file: str) -> _Upward:
    graph, requests, searched = GraphBuilder(analysis), _accepted(analysis, file), _senders_from(analysis, file)
    for request, link, senders in searched.found:
        draw_request(graph, requests[request], requests[request].links[link], senders, "http")
    return _Upward(graph.part(), searched.doubts)


@query
@stored
def _senders_from(analysis: Analysis, file: str) -> _Senders:
    """Apart from the drawing, whose positions change with any edit of a handler's file."""
    requests, doubts = _accepted(analysis, file), list[Clue]()
    positions = {id(request): position for position, request in enumerate(requests)}
    searched = senders_of(analysis, requests, doubts)
    return _Senders([(positions[id(sent)], sent.links.index(link), found) for sent, link, found in searched], doubts)


def _accepted(analysis: Analysis, file: str) -> list[Linked]:
    return [site.linked for site in sites_from(analysis, file) if site.linked.is_accepted]


@query
@stored
def _hyperlinks_from(analysis: Analysis, file: str) -> _Upward:
    graph = GraphBuilder(analysis)
    doubts = draw_senders_with_doubts(graph, hyperlinks_in(analysis, file), "link")
    return _Upward(graph.part(), doubts)


def _draw_tables(graph: GraphBuilder) -> None:
    """Routes that run the same code share one walk. It does not know their paths, which may change without it."""
    by_file: dict[str, dict[Start, list[TracedRoute]]] = {}
    for start in route_starts(graph, route_table(graph.analysis).routes):
        assert start.node
        starts = by_file.setdefault(graph.nodes[start.node].location.file, {})
        starts.setdefault(Start((), start.node, start.steps), []).extend(start.routes)
    for starts in by_file.values():
        drawing = _tables_from(graph.analysis, tuple(starts))
        graph.merge(drawing.part)
        add_caveats(graph.caveats, drawing.caveats)
        for routes, (edges, tables) in zip(starts.values(), drawing.reached, strict=True):
            graph.serve(edges, routes)
            graph.add_tables(routes, tables)


@query
@stored
def _tables_from(analysis: Analysis, starts: tuple[Start, ...]) -> _Downward:
    graph, reached = GraphBuilder(analysis), []
    for start in starts:
        drawn = draw_touches(graph, start)
        edges = {id(edge): edge for one in drawn for edge in one.edges}
        reached.append((list(edges.values()), [one.table for one in drawn]))
    return _Downward(graph.part(), reached, list(graph.caveats))
