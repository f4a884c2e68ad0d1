"""Which tables a request, a handler or a function touches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from seamline.answers import subjects
from seamline.answers.gaps.caveats import library_caveats
from seamline.answers.gaps.handed_paths import handed_path_at
from seamline.answers.graph import GraphBuilder, caveat
from seamline.answers.shapes import IndirectWay, Table, TablesAnswer, TracedRoute, TracedTable
from seamline.base.anchors import Clue
from seamline.boundaries.http.clients import owning_site
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.sites import Linked
from seamline.boundaries.sql.blind_spots import blind_spots
from seamline.boundaries.sql.tables import Cuts, Hop, Step, losses, models, reach, uses
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access, Edge, combined
from seamline.domain.facts import Loss, Model, Use
from seamline.domain.values import Cause
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import real_files

_MAX_CAVEATS = 8
_MAX_BLIND_SPOTS = 2


class Touch(Struct):
    """A table, with the first use that was found of each kind of access; a direct one, if there is any."""

    name: str
    model: Model | str
    access: Access
    uses: dict[Access, tuple[Step, Use]]

    @property
    def first(self) -> tuple[Step, Use]:
        """A write tells more than a read, unless only a dependency or the ORM makes it."""
        return min(self.uses.values(), key=lambda one: (*_remoteness(*one), one[1].access == "read"))

    @property
    def indirect_write(self) -> IndirectWay | None:
        """How a table that is read directly is written, if not directly too."""
        writes = (_remoteness(*one)[:3] for access, one in self.uses.items() if "write" in access)
        injected, deferred, implicit = min(writes, default=(False, False, False))
        if any(_remoteness(*self.first)[:3]):
            return None
        return "injected" if injected else "deferred" if deferred else "implicit" if implicit else None


def _remoteness(step: Step, use: Use) -> tuple[bool, ...]:
    return step.injected, step.deferred, use.implicit, use.evidence is EvidenceClass.UNKNOWN_RECEIVER


def _rank(table: Table) -> tuple[bool, ...]:
    return table.injected, table.deferred, table.implicit


class Start(Struct, frozen=True):
    """Where a walk begins: the edges that led there, the node, and what runs."""

    edges: tuple[Edge, ...]
    node: str | None
    steps: tuple[Step, ...]
    routes: tuple[TracedRoute, ...] = ()


def route_steps(route: Route) -> tuple[Step, ...]:
    assert route.handler
    own = (Step(invocation) for invocation in route.handler.runs)
    clue = Clue("its router depends on it", route.endpoint.at)
    return (*own, *(Step(one, Hop("inject", one, clue), injected=True) for one in route.injects))


def route_starts(graph: GraphBuilder, routes: Iterable[Route]) -> list[Start]:
    served = ((route, tuple(graph.route(route))) for route in routes if route.handler)
    return [Start((), rows[0].handler, route_steps(route), rows) for route, rows in served]


def request_starts(graph: GraphBuilder, requests: Iterable[Linked]) -> list[Start]:
    starts = []
    for sent in requests:
        site = owning_site(graph.analysis, sent)
        for link in sent.links:
            if link.route and link.route.handler:
                edges = graph.request(sent, site, link)
                rows = tuple(graph.route(link.route, link.method)[:1])
                starts.append(
                    Start(tuple(edges), edges[-1].target, (*route_steps(link.route), *_selected_steps(link)), rows)
                )
    return starts


def _selected_steps(link: Link) -> Iterator[Step]:
    for resolver, clue in link.selects:
        for invocation in resolver.handler.runs if resolver.handler else ():
            yield Step(invocation, Hop("call", invocation, clue, EvidenceClass.CONVENTION))


def starts_at(graph: GraphBuilder, file: str, offset: int) -> list[Start]:
    analysis = graph.analysis
    if requests := select(analysis, file, offset).requests:
        graph.caveats.update(
            (f"`{one.links[0].url}`: {one.links[0].reason}", None) for one in requests if not one.is_accepted
        )
        return request_starts(graph, requests)
    if handed := handed_path_at(analysis, file, offset):
        graph.caveats[handed.reason] = None
    if routes := subjects.routes_around(analysis, file, offset):
        return route_starts(graph, routes)
    if sent := subjects.requests_of_function_at(analysis, file, offset):
        return request_starts(graph, sent)
    function = subjects.function_around(analysis, file, offset)
    return [Start((), graph.definition(function.callee.at), (Step(function),))] if function else []


def touches(analysis: Analysis, steps: Sequence[Step], caveats: dict[str, None] | None = None) -> list[Touch]:
    """The tables that these steps lead to. `caveats` is told what may be missing."""
    known, by_table = models(analysis), dict[str, Touch]()
    cuts, unnamed = Cuts(), list[Loss]()
    walked = list(reach(analysis, steps, cuts))
    for step in walked:
        for use in uses(analysis, step.invocation):
            for model in known.of(use):
                name = model if isinstance(model, str) else model.table
                if name is None:
                    assert isinstance(model, Model)
                    message = f"the name of the table of `{model.name}` could not be evaluated"
                    unnamed.append(Loss("tables", Cause.UNMODELLED_CALL, message, model.at))
                    continue
                touch = by_table.get(name) or by_table.setdefault(name, Touch(name, model, use.access, {}))
                if use.access not in touch.uses or _remoteness(step, use) < _remoteness(*touch.uses[use.access]):
                    touch.access, touch.uses[use.access] = combined(touch.access, use.access), (step, use)
    if caveats is not None:
        is_empty = all(touch.first[0].injected for touch in by_table.values())
        _note(
            analysis, caveats, [*cuts.losses(has_tables=bool(by_table)), *unnamed, *_lost(analysis, walked, is_empty)]
        )
        files = (
            dict.fromkeys(step.invocation.callee.at.file for step in walked) if library_caveats(analysis, "orm") else ()
        )
        caveats.update((line, None) for file in files for line in library_caveats(analysis, "orm", file))
    return list(by_table.values())


def _lost(analysis: Analysis, walked: list[Step], is_empty: bool) -> list[Loss]:
    """What a dependency loses is lost for every route, so it is news only where no table was found."""
    own = [step.invocation for step in walked if not step.injected]
    lost = [loss for invocation in own for loss in losses(analysis, invocation)]
    if is_empty and not lost and _has_database(analysis):
        lost += islice((loss for invocation in own for loss in blind_spots(analysis, invocation)), _MAX_BLIND_SPOTS)
    injected = (step.invocation for step in walked if step.injected and is_empty)
    return lost + [loss for invocation in injected for loss in losses(analysis, invocation)]


def _has_database(analysis: Analysis) -> bool:
    """Query builders declare no models, so an import of one counts too."""
    builders = ((library.language, word) for library in analysis.rules.libraries for word in library.database_words)
    return bool(models(analysis).by_key) or any(real_files(analysis, *builder) for builder in builders)


def _note(analysis: Analysis, caveats: dict[str, None], lost: list[Loss]) -> None:
    add_caveats(caveats, (caveat(analysis, loss.message, loss.at) for loss in {one.at: one for one in lost}.values()))


def add_caveats(caveats: dict[str, None], lines: Iterable[str]) -> None:
    """Past the first few, one line stands for the rest."""
    for line in lines:
        if len(caveats) >= _MAX_CAVEATS:
            caveats["more calls that may use tables could not be followed"] = None
            return
        caveats[line] = None


class Drawn(Struct, frozen=True):
    """One table of a start. `edges` are those of all its uses, and `path` those of its best."""

    touch: Touch
    table: TracedTable
    edges: tuple[Edge, ...]
    path: tuple[Edge, ...]


def draw_touches(graph: GraphBuilder, start: Start, only: str = "") -> list[Drawn]:
    """Add to the graph the paths from a start to its tables, or to the one named."""
    drawn = []
    for touch in touches(graph.analysis, start.steps, graph.caveats):
        if only and touch.name.lower() != only.lower():
            continue
        paths = {}
        for found, use in touch.uses.values():
            edges, source = graph.steps(found, start.node)
            paths[use.access] = (*edges, *graph.use(source, use, touch.model))
        step, use = touch.first
        best, remote = paths[use.access], (step.injected, step.deferred, use.implicit)
        depth = len(step.path()) - 1
        table = TracedTable(best[-1].target, touch.name, touch.access, *remote, depth, touch.indirect_write)
        drawn.append(Drawn(touch, table, tuple(chain(*paths.values())), (*start.edges, *best)))
    graph.serve((edge for one in drawn for edge in one.edges), start.routes)
    graph.add_tables(start.routes, [one.table for one in drawn])
    return drawn


def _table(analysis: Analysis, touch: Touch, path: tuple[Edge, ...]) -> Table:
    (step, use), model = touch.first, touch.model
    name, at = (None, use.clue.at) if isinstance(model, str) else (model.name, model.at)
    confidence = min(edge.confidence for edge in path)
    place = analysis.place(at)
    return Table(touch.name, touch.access, name, place, confidence, step.injected, step.deferred, path, use.implicit)


def tables_from(graph: GraphBuilder, starts: Iterable[Start]) -> TablesAnswer:
    found: dict[str, Table] = {}
    for start in {start.steps: start for start in reversed(list(starts))}.values():
        for drawn in draw_touches(graph, start):
            table = _table(graph.analysis, drawn.touch, drawn.path)
            known = found.get(table.name, table)
            best = min(known, table, key=lambda one: (*_rank(one), -one.confidence))
            found[table.name] = replace(best, access=combined(known.access, table.access))
    graph.caveats.update((caveat(graph.analysis, one.message, one.at), None) for one in models(graph.analysis).failures)
    # A table with no model is most often a join table, and so not what a handler is about.
    ranked = sorted(found.values(), key=lambda one: (*_rank(one), one.access == "read", not one.model, len(one.path)))
    return TablesAnswer(tuple(ranked), caveats=tuple(graph.caveats))


def tables_at(analysis: Analysis, file: str, offset: int) -> TablesAnswer:
    graph = GraphBuilder(analysis)
    model = subjects.model_at(analysis, file, offset, inside=True)
    if model is None or model.table is None:
        return tables_from(graph, starts_at(graph, file, offset))
    path, place = tuple(graph.mapping(model)), analysis.place(model.at)
    return TablesAnswer((Table(model.table, "unknown", model.name, place, path[0].confidence, False, False, path),))
