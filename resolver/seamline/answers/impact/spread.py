"""From a change to the routes, requests, components and tables that it bears on."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from seamline.answers.gaps.caveats import library_caveats, request_caveats, route_caveats
from seamline.answers.gaps.requests import unresolved_sites
from seamline.answers.gaps.shapes import counted
from seamline.answers.graph import GraphBuilder
from seamline.answers.impact.changes import Change
from seamline.answers.impact.dependents import Trail, dependents, described, is_component, unit_described
from seamline.answers.impact.shapes import Affected, ImpactAnswer
from seamline.answers.tables import route_steps, touches
from seamline.answers.upward import requests_to
from seamline.base.anchors import Anchor
from seamline.boundaries.http.clients import Site, all_sites
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.senders import senders_above
from seamline.boundaries.http.sites import site_of
from seamline.boundaries.sql.tables import Step, models, reach
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model, Use
from seamline.domain.values import Function
from seamline.rules.callers import EntryPoint
from seamline.rules.definitions import definition_at
from seamline.source.paths import language_of

_SECTIONS = ("changed", "routes", "requests", "components", "tables", "tests")
_INDIRECT = 0.5  # what a dependency or an event on the way leaves of a score


def _root(at: Anchor) -> EntryPoint:
    return EntryPoint(at.file, at.unit)


class Spread:
    """Give it the subjects, then take the `answer`."""

    def __init__(self, graph: GraphBuilder, *, writes_only: bool = False) -> None:
        self._graph, self._analysis, self._writes_only = graph, graph.analysis, writes_only
        self._found: dict[str, dict[str, Affected]] = {section: {} for section in _SECTIONS}
        self._handlers: dict[Anchor, Trail] = {}
        self.routes: list[Route] = []

    # Subjects

    def from_routes(self, routes: Iterable[Route]) -> None:
        for route in (one for one in routes if one.handler):
            handler = self._handler(route)
            self._note("changed", handler, trail := Trail().to(handler, "", 1))
            self._route(route, trail)
            self._tables_below(route_steps(route), trail)

    def from_table(self, name: str, model: Model | None, trail: Trail | None = None) -> None:
        for route in (one for one in route_table(self._analysis).routes if one.handler):
            for touch in touches(self._analysis, route_steps(route)):
                uses = [one for access, one in touch.uses.items() if not self._writes_only or "write" in access]
                # Every signed-in request reads the users' table: listing those would hide the rest.
                uses = [one for one in uses if not (one[0].injected and one[1].access == "read")]
                if touch.name.lower() == name.lower() and uses:
                    step, use = min(uses, key=lambda one: (one[0].injected or one[0].deferred, one[1].access == "read"))
                    start = self._table(touch.name, model.at if model else use.clue.at, trail)
                    self._route(route, self._upward(start, step, "model-use", self._weight(step, use)))
        if model:
            self._table(name, model.at, trail)

    def from_statement(self, route: Route, step: Step, use: Use) -> None:
        """SQL that is written outside the source counts as a change of the function that runs it."""
        function = self._function(step)
        self._note("changed", function, trail := Trail().to(function, "", 1))
        self._route(route, self._upward(trail, step, "uses", self._weight(step, use)))
        for model in models(self._analysis).of(use) if "write" in use.access or not self._writes_only else ():
            name, at = (model, use.clue.at) if isinstance(model, str) else (model.table or model.name, model.at)
            table = described(self._graph, self._graph.table(name, at))
            self._note("tables", table, trail.to(table, "model-use", use.evidence.confidence), use.access)

    def from_changes(self, changes: list[Change]) -> None:
        analysis, graph = self._analysis, self._graph
        using, changed = dependents(graph, changes), {one.entry for one in changes if not one.handler}
        served = [route for route in route_table(analysis).routes if route.handler]
        narrowed = {one.handler for one in changes}
        self.from_routes(route for route in served if route.handler and route.handler.at in narrowed)
        for root, trail in using.items():
            if root in changed:
                self._note("changed", unit_described(graph, root), trail)
                self._below(root, trail, [one for one in served if one.handler and _root(one.handler.at) == root])
            if is_component(graph, root):
                self._sender(root, trail)
        languages = {language_of(root.file) for root in using}
        for route in served:
            assert route.handler
            if language_of(route.handler.at.file) in languages and (
                trail_here := self._reaching(route, using, changed)
            ):
                self._route(route, trail_here)
        if "typescript" in languages:
            self._changed_requests(using, changed)

    def from_field(
        self,
        declared: Anchor,
        owners: list[Model],
        routes: list[tuple[Route, float]],
        readers: list[EntryPoint],
        caveats: list[str],
    ) -> None:
        """A column or a schema's field, with the routes that carry it and the client code that reads it."""
        holder = described(self._graph, self._graph.holder(declared))
        self._note("changed", holder, trail := Trail().to(holder, "", 1))
        for model in (model for model in owners if model.table):
            self._table(model.table or "", model.at, trail)
        for route, confidence in routes:
            self._route(route, trail.to(self._handler(route), "uses", confidence))
        for reader in readers:
            self._sender(reader, trail)
        self._graph.caveats.update(dict.fromkeys(caveats))

    def from_changed_request(self, site: Site) -> None:
        holder = described(self._graph, self._graph.holder(site.at))
        self._note("changed", holder, trail := Trail().to(holder, "", 1))
        self._request(site, trail, "uses", 1)

    def from_broken_request(self, site: Site, route: str) -> None:
        self._request(site, Trail(), "http", 1, route)

    # The server

    def _below(self, root: EntryPoint, trail: Trail, routes: list[Route]) -> None:
        """The tables of a changed handler or function; for a changed model, its table and all that use it."""
        definition = definition_at(self._analysis, root.file, root.unit)
        model = models(self._analysis).by_key.get(Anchor(root.file, root.unit, 0))
        if model and model.table:
            self.from_table(model.table, model, trail)
        for route in routes:
            self._tables_below(route_steps(route), trail)
        if not routes and type(definition) is Function and not self._analysis.files.is_test(root.file):
            self._tables_below([Step(self._analysis.inspector(definition.at).invocation(definition))], trail)

    def _reaching(self, route: Route, using: dict[EntryPoint, Trail], changed: set[EntryPoint]) -> Trail | None:
        assert route.handler
        found = [using[root] for root in (_root(route.handler.at),) if root in using]
        written = (route.endpoint.at, *(clue.at for clue in route.clues))
        found += [using[_root(at)] for at in written if _root(at) in changed]
        trails = [trail.to(self._handler(route), "uses", 1) for trail in found]
        for step in reach(self._analysis, route_steps(route)) if _root(route.handler.at) not in changed else ():
            if trail := using.get(_root(step.invocation.callee.at)):
                trails.append(
                    self._upward(trail, step, "uses", self._weight(step)).to(self._handler(route), "inject", 1)
                )
        return max(trails, key=lambda trail: trail.score, default=None)

    def _weight(self, step: Step, use: Use | None = None) -> float:
        return (_INDIRECT if step.injected or step.deferred else 1) * (use.evidence.confidence if use else 1)

    def _upward(self, trail: Trail, last: Step, via: str, confidence: float) -> Trail:
        trail = Trail(trail.score * confidence, trail.path).to(self._function(last), via, 1)
        for inner, outer in pairwise(reversed(last.path())):
            assert inner.hop
            trail = trail.to(self._function(outer), inner.hop.kind, inner.hop.evidence.confidence)
        return trail

    def _tables_below(self, steps: Iterable[Step], start: Trail) -> None:
        for touch in touches(self._analysis, tuple(steps), self._graph.caveats):
            (last, use), trail = touch.first, start
            if last.injected or (self._writes_only and "write" not in touch.access):
                continue
            for step in (one for one in last.path() if one.hop):
                assert step.hop
                trail = trail.to(self._function(step), step.hop.kind, step.hop.evidence.confidence)
            at = use.clue.at if isinstance(touch.model, str) else touch.model.at
            table = described(self._graph, self._graph.table(touch.name, at))
            self._note("tables", table, trail.to(table, "model-use", self._weight(last, use)), touch.access)

    def _table(self, name: str, at: Anchor, before: Trail | None) -> Trail:
        table = described(self._graph, self._graph.table(name, at))
        trail = (before or Trail()).to(table, "maps-to", 1)
        for section in ("tables",) if before else ("tables", "changed"):
            self._note(section, table, trail)
        return trail

    def _route(self, route: Route, trail: Trail) -> None:
        assert route.handler
        handler = self._handler(route)
        trail = trail.to(handler, "call", 1)
        self._note("routes", handler, trail, *(f"{method} {route.pattern}" for method in route.methods))
        self.routes.append(route)
        known = self._handlers.get(route.handler.at, trail)
        self._handlers[route.handler.at] = max(known, trail, key=lambda one: one.score)

    # The client

    def _changed_requests(self, using: dict[EntryPoint, Trail], changed: set[EntryPoint]) -> None:
        for site in all_sites(self._analysis):
            passed = (*site.linked.request.stack, *(at for link in site.linked.links for at in link.variant.provenance))
            roots = [site.linked.entry, *(root for root in map(_root, sorted(passed)) if root in changed)]
            if trails := [using[root] for root in roots if root in using]:
                self._request(site, max(trails, key=lambda one: one.score), "uses", 1)

    def _request(self, site: Site, trail: Trail, via: str, confidence: float, *gone: str) -> None:
        graph, sent = self._graph, site.linked
        holder = described(graph, graph.holder(site.at))
        trail = trail.to(holder, via, confidence)
        labels = [f"{one.method or one.route.methods[0]} {one.route.pattern}" for one in sent.links if one.route]
        self._note("tests" if self._analysis.files.is_test(site.at.file) else "requests", holder, trail, *gone, *labels)
        if is_component(graph, sent.entry):
            self._sender(sent.entry, trail)
        for root, request in senders_above(self._analysis, sent):
            above = trail
            for at in reversed(request.stack[: -len(sent.request.stack)]):
                above = above.to(described(graph, graph.holder(at)), "call", EvidenceClass.BOUND.confidence)
            self._sender(root, above)

    def _sender(self, root: EntryPoint, trail: Trail) -> None:
        node, is_test = unit_described(self._graph, root), self._analysis.files.is_test(root.file)
        if root.file.endswith((".vue", ".svelte")):  # the file is the component
            node = described(self._graph, self._graph.definition(Anchor.in_text(root.file)))
        node = replace(node, screen=self._graph.nodes[self._graph.holder(Anchor(root.file, root.unit, 0))].screen)
        section = "tests" if is_test else "components" if is_component(self._graph, root) else "requests"
        self._note(section, node, trail.to(node, "uses", 1))

    # The answer

    def answer(self) -> ImpactAnswer:
        analysis = self._analysis
        for sent in requests_to(analysis, self.routes):
            for link in sent.links:
                if link.route and link.route.handler and (trail := self._handlers.get(link.route.handler.at)):
                    site = Site(site_of(analysis, sent), replace(sent, links=(link,)))
                    self._request(site, trail, "http", link.evidence.confidence)
        ranked = (sorted(found.values(), key=lambda one: (-one.score, one.location)) for found in self._found.values())
        changed, routes, requests, components, tables, tests = map(tuple, ranked)
        return ImpactAnswer(changed, routes, requests, components, tables, tests, caveats=self._caveats())

    def _caveats(self) -> tuple[str, ...]:
        """Whatever keeps "nothing else is affected" from being known. Missing routes and requests matter most."""
        analysis, caveats = self._analysis, list(route_caveats(self._analysis))
        if self.routes:
            caveats += request_caveats(analysis)
            if count := len(unresolved_sites(analysis)):
                caveats.append(f"{counted(count, 'request')} could not be resolved, and may be affected too")
        return (*caveats, *self._graph.caveats, *library_caveats(analysis, "orm"))

    def _note(self, section: str, node: Affected, trail: Trail, *labels: str) -> None:
        new = replace(node, score=round(trail.score, 3), path=trail.path)
        known = self._found[section].get(node.id, new)
        best = max(known, new, key=lambda one: one.score)
        self._found[section][node.id] = replace(best, labels=tuple(dict.fromkeys((*known.labels, *labels))))

    def _handler(self, route: Route) -> Affected:
        assert route.handler
        return described(self._graph, self._graph.definition(route.handler.at))

    def _function(self, step: Step) -> Affected:
        return described(self._graph, self._graph.definition(step.invocation.callee.at))
