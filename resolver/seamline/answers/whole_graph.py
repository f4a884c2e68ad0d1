"""Every edge of the workspace: the cross-stack ones, and all calls, overrides, injections and events."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from seamline.answers.export import draw_cross_stack, in_stable_order
from seamline.answers.graph import GraphBuilder, evidence
from seamline.answers.shapes import GraphAnswer
from seamline.answers.tables import route_steps
from seamline.base.anchors import Anchor, Clue, Place
from seamline.base.memo import Cancelled
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.sql.tables import Hop, Step, hops, reach
from seamline.domain.classes import is_abstract, is_setter
from seamline.domain.confidence import EvidenceClass
from seamline.domain.dialects import dialect_of
from seamline.domain.edges import Data, Evidence
from seamline.domain.values import Function
from seamline.index.containers import injections
from seamline.index.overriding import overridden_in
from seamline.index.static_calls import StaticCalls
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import classes_in, real_files
from seamline.rules.definitions import definition_at
from seamline.semantics.program import headers
from seamline.semantics.references.shapes import Instance
from seamline.semantics.users import mentions
from seamline.source.paths import language_of
from seamline.syntax import ir


class Tie(Data, frozen=True):
    """A call that fits several definitions. It has no edge."""

    source: str
    targets: tuple[str, ...]
    location: Place


class WholeGraph(GraphAnswer, frozen=True):
    candidates: tuple[Tie, ...] = ()


def whole_graph(analysis: Analysis) -> WholeGraph:
    drawing = _Drawing(analysis)
    draw_cross_stack(drawing.graph)
    drawing.draw_framework_edges()
    for file in analysis.files.sources():
        if analysis.memo.cancelled():
            raise Cancelled
        drawing.draw_file(file)
    drawing.draw_dispatch()
    graph, ties = in_stable_order(drawing.graph), tuple(sorted(drawing.ties, key=lambda tie: tie.location))
    return WholeGraph(graph.nodes, graph.edges, graph.routes, ties, caveats=graph.caveats)


class _Drawing:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.graph, self.calls = analysis, GraphBuilder(analysis), StaticCalls(analysis)
        self.ties: list[Tie] = []
        self._overrides: defaultdict[Anchor, defaultdict[Anchor, set[Anchor]]] = defaultdict(lambda: defaultdict(set))
        self._injected: set[tuple[str, str]] = set()

    def draw_file(self, file: str) -> None:
        units = [key for key, header in headers(self.analysis, file).items() if header.kind != "imports"]
        try:
            for unit in units:
                self._draw_calls(file, unit)
            is_java = language_of(file) == "java"
            found = overridden_in(self.calls.java, file, units) if is_java else self._overridden(file, units)
            for declared, body, cls in found:
                self._overrides[declared][body].add(cls)
        except RecursionError:
            self.graph.caveats[f"{self.analysis.files.relative(file)} is nested too deeply to follow its calls"] = None
        if not self.analysis.files.is_test(file):
            self._draw_injections(file)

    def _draw_calls(self, file: str, unit: str) -> None:
        graph, top = self.graph, self.analysis.unit(file, unit)
        # A method of a local or anonymous class is a node of its own, as dispatch leads to it.
        inner = (one for node in ir.walk(top) if type(node) is ir.ClassDef and node is not top for one in node.members)
        holders = {node.n: method.n for method in inner if type(method) is ir.Func for node in ir.walk(method)}
        for at, targets in self.calls.within(file, unit):
            source = graph.definition(Anchor(file, unit, holders[at.node])) if at.node in holders else graph.holder(at)
            # Any other local function is part of its holder.
            outside = [
                one
                for one in targets
                if (one.file, one.unit) != (file, unit) or one.node in holders or self._is_itself(one, source)
            ]
            nodes = tuple(dict.fromkeys(map(graph.definition, outside)))
            if len(nodes) > 1:
                self.ties.append(Tie(source, nodes, self.analysis.place(at)))
            elif nodes and len(outside) == len(targets):
                graph.edge("call", source, nodes[0], EvidenceClass.BOUND, self._evidence("calls it here", at))

    def _is_itself(self, target: Anchor, source: str) -> bool:
        """Or a sibling, as in an object of functions. Asking leaves no node behind."""
        scratch = GraphBuilder(self.analysis)
        return scratch.definition(target) in (source, scratch.holder(target))

    def _overridden(self, file: str, units: list[str]) -> Iterator[tuple[Anchor, Anchor, Anchor]]:
        typer, constructors = self.calls.typer(file), (dialect_of(file).constructor, "__new__", "__init_subclass__")
        classes = (
            Anchor(file, unit, node.n)
            for unit in units
            for node in ir.walk(self.analysis.unit(file, unit))
            if type(node) is ir.ClassDef and (node.bases or node.interfaces)
        )
        for cls in classes:
            site, bodies = typer.units.site(cls), dict[str, Anchor]()
            owners = [one.site for one in typer.lineage(Instance(site))] if site else []
            methods = [one for owner in owners for one in self._methods(owner.anchor) if one[0] not in constructors]
            for name, at, has_body in methods:
                if has_body:
                    bodies.setdefault(name, at)
            yield from ((at, bodies[name], cls) for name, at, _ in methods if bodies.get(name, at) != at)

    def _methods(self, cls: Anchor) -> list[tuple[str, Anchor, bool]]:
        node = self.analysis.node(cls) if self.analysis.files.exists(cls.file) else None
        found: dict[str, tuple[str, Anchor, bool]] = {}
        for member in node.members if type(node) is ir.ClassDef else ():
            at = (
                Anchor(cls.file, member.unit, 0)
                if type(member) is ir.Deferred
                else Anchor(cls.file, cls.unit, member.n)
            )
            method = self.analysis.node(at)
            if type(method) is ir.Func and method.name and not is_setter(method) and "static" not in method.modifiers:
                is_private = method.name.id.startswith(("__", "#")) and not method.name.id.endswith("__")
                found |= {} if is_private else {method.name.id: (method.name.id, at, not is_abstract(method))}
        return list(found.values())

    def _draw_injections(self, file: str) -> None:
        graph = self.graph
        for one in (one for cls in classes_in(self.analysis, file) for one in injections(self.analysis, cls)):
            source, target = graph.definition(one.consumer), graph.definition(one.provider)
            graph.edge("inject", source, target, EvidenceClass.CONVENTION, evidence(self.analysis, one.clues))
            self._injected.update([(one.made.at.file, one.made.at.unit)] if one.made and one.field else ())

    def draw_dispatch(self) -> None:
        """The only implementation, or the only one that a container hands out, outranks one of several."""
        graph, is_test = self.graph, self.analysis.files.is_test
        for declared, bodies in self._overrides.items():
            nodes = (self.analysis.node(declared), self.analysis.unit(declared.file, declared.unit))
            has_no_body = any(map(is_abstract, [node for node in nodes if type(node) is ir.Func][:1]))
            real = [body for body in bodies if has_no_body and not is_test(body.file)]
            chosen = [body for body in real if any((one.file, one.unit) in self._injected for one in bodies[body])]
            for body in bodies:
                grade = EvidenceClass.SOLE_IMPLEMENTATION if [body] in (real, chosen) else EvidenceClass.ONE_OF_SEVERAL
                source, target = graph.definition(declared), graph.definition(body)
                graph.edge("dispatch", source, target, grade, self._evidence(grade.meaning, body))

    def draw_framework_edges(self) -> None:
        """Dependencies and events, also where they lead to no table."""
        analysis, graph = self.analysis, self.graph
        starts = [Step(analysis.inspector(one.at).invocation(one)) for one in self._senders()]
        steps = {step.invocation for step in starts}
        for route in route_table(analysis).routes:
            for step in route_steps(route) if route.handler else ():
                if step.hop and route.handler:
                    self._draw_hop(graph.definition(route.handler.at), step.hop)
            steps.update(step.invocation for step in (reach(analysis, route_steps(route)) if route.handler else ()))
        found = [
            (one.callee.at, hop) for one in steps for hop in hops(analysis, one) if hop.kind in ("inject", "event")
        ]
        for at, hop in sorted(found, key=lambda pair: (pair[0], pair[1].clue.at, pair[1].target.callee.at)):
            self._draw_hop(graph.definition(at), hop)

    def _draw_hop(self, source: str, hop: Hop) -> None:
        if source != (target := self.graph.definition(hop.target.callee.at)):
            self.graph.edge(hop.kind, source, target, hop.evidence, evidence(self.analysis, [hop.clue]))

    def _senders(self) -> Iterator[Function]:
        analysis = self.analysis
        senders = ((one.language, *sender) for one in analysis.rules.libraries for sender in one.event_senders)
        for language, signs, words in senders:
            for word in words if real_files(analysis, language, *signs) else ():
                found = (one for file in real_files(analysis, language, word) for one in mentions(analysis, file, word))
                definitions = (definition_at(analysis, one.file, one.unit) for one in found)
                yield from (one for one in definitions if type(one) is Function)

    def _evidence(self, text: str, at: Anchor) -> tuple[Evidence, ...]:
        return evidence(self.analysis, [Clue(text, at)])
