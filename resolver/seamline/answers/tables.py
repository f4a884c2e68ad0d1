"""Which tables a request, a handler or a function touches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.answers import subjects
from seamline.answers.graph import GraphBuilder, caveat
from seamline.answers.shapes import Table, TablesAnswer
from seamline.base.anchors import Clue
from seamline.boundaries.http.clients import owning_site
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.sites import Linked
from seamline.boundaries.sql.tables import Hop, Step, doubts, has_findings, models, reach, uses
from seamline.domain.edges import Access, Edge, combined
from seamline.domain.facts import Model, Use
from seamline.rules.analysis import Analysis

_MAX_CAVEATS = 8


class Touch(Struct):
    """A table, with the first use that was found of each kind of access."""

    name: str
    model: Model | str
    access: Access
    uses: dict[Access, tuple[Step, Use]]

    @property
    def first(self) -> tuple[Step, Use]:
        """A write tells more than a read, unless only a dependency makes it."""
        return min(self.uses.values(), key=lambda one: (one[0].injected, one[0].deferred, one[1].access == "read"))


class Start(Struct, frozen=True):
    """Where a walk begins: the edges that led there, the node, and what runs."""

    edges: tuple[Edge, ...]
    node: str | None
    steps: tuple[Step, ...]


def route_steps(route: Route) -> tuple[Step, ...]:
    assert route.handler
    own = (Step(invocation) for invocation in route.handler.runs)
    clue = Clue("its router depends on it", route.endpoint.at)
    return (*own, *(Step(one, Hop("inject", one, clue), injected=True) for one in route.injects))


def route_starts(graph: GraphBuilder, routes: Iterable[Route]) -> list[Start]:
    return [Start((), graph.definition(route.handler.at), route_steps(route)) for route in routes if route.handler]


def request_starts(graph: GraphBuilder, requests: Iterable[Linked]) -> list[Start]:
    starts = []
    for sent in requests:
        site = owning_site(graph.analysis, sent)
        for link in sent.links:
            if link.route and link.route.handler:
                edges = graph.request(sent, site, link)
                starts.append(Start(tuple(edges), edges[-1].target, route_steps(link.route)))
    return starts


def starts_at(graph: GraphBuilder, file: str, offset: int) -> list[Start]:
    analysis = graph.analysis
    if requests := select(analysis, file, offset).requests:
        graph.caveats.update(
            (f"`{one.links[0].url}`: {one.links[0].reason}", None) for one in requests if not one.is_accepted
        )
        return request_starts(graph, requests)
    if routes := subjects.routes_around(analysis, file, offset):
        return route_starts(graph, routes)
    function = subjects.function_around(analysis, file, offset)
    return [Start((), graph.definition(function.callee.at), (Step(function),))] if function else []


def touches(analysis: Analysis, steps: Sequence[Step], caveats: dict[str, None] | None = None) -> list[Touch]:
    known, found = models(analysis), dict[str, Touch]()
    for step in reach(analysis, steps):
        if not has_findings(analysis, step.invocation):
            continue
        for use in uses(analysis, step):
            for model in known.of(use):
                name = model if isinstance(model, str) else model.table
                if name is None:
                    continue
                touch = found.get(name) or found.setdefault(name, Touch(name, model, use.access, {}))
                if use.access not in touch.uses:
                    touch.access, touch.uses[use.access] = combined(touch.access, use.access), (step, use)
        for message, at in doubts(analysis, step) if caveats is not None and len(caveats) < _MAX_CAVEATS else ():
            if caveats is not None and len(caveats) < _MAX_CAVEATS:
                caveats[caveat(analysis, message, at)] = None
    return list(found.values())


def draw_touches(graph: GraphBuilder, start: Start, only: str = "") -> list[tuple[Touch, tuple[Edge, ...]]]:
    """Add to the graph the paths from a start to its tables, or to the one named. Returns each table's best."""
    drawn = []
    for touch in touches(graph.analysis, start.steps, graph.caveats):
        if only and touch.name.lower() != only.lower():
            continue
        paths = {}
        for found, use in touch.uses.values():
            edges, source = graph.steps(found, start.node)
            paths[use.access] = (*start.edges, *edges, *graph.use(source, use, touch.model))
        drawn.append((touch, paths[touch.first[1].access]))
    return drawn


def _table(analysis: Analysis, touch: Touch, path: tuple[Edge, ...]) -> Table:
    (step, use), model = touch.first, touch.model
    name, at = (None, use.clue.at) if isinstance(model, str) else (model.name, model.at)
    confidence = min(edge.confidence for edge in path)
    return Table(touch.name, touch.access, name, analysis.place(at), confidence, step.injected, step.deferred, path)


def tables_from(graph: GraphBuilder, starts: Iterable[Start]) -> TablesAnswer:
    found: dict[str, Table] = {}
    for start in {start.steps: start for start in reversed(list(starts))}.values():
        for touch, path in draw_touches(graph, start):
            table = _table(graph.analysis, touch, path)
            known = found.get(table.name, table)
            best = min(known, table, key=lambda one: (one.injected, one.deferred, -one.confidence))
            found[table.name] = replace(best, access=combined(known.access, table.access))
    graph.caveats.update((caveat(graph.analysis, one.message, one.at), None) for one in models(graph.analysis).failures)
    ranked = sorted(found.values(), key=lambda one: (one.injected, one.deferred, one.access == "read", len(one.path)))
    return TablesAnswer(tuple(ranked), caveats=tuple(graph.caveats))


def tables_at(analysis: Analysis, file: str, offset: int) -> TablesAnswer:
    graph = GraphBuilder(analysis)
    model = subjects.model_at(analysis, file, offset, inside=True)
    if model is None or model.table is None:
        return tables_from(graph, starts_at(graph, file, offset))
    path, place = tuple(graph.mapping(model)), analysis.place(model.at)
    return TablesAnswer((Table(model.table, "unknown", model.name, place, path[0].confidence, False, False, path),))
