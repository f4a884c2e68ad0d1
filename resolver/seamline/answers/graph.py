"""Turning anchors and facts into the nodes, edges and evidence that answers show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from seamline.answers.handler_names import full_name, view_class
from seamline.answers.shapes import GraphAnswer, TracedRoute, TracedTable
from seamline.base.anchors import TEXT_UNIT, Anchor, Clue
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked, site_of
from seamline.boundaries.sql.tables import Hop, Step
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Edge, EdgeKind, Evidence, Node, NodeKind, Screen
from seamline.domain.facts import Model, Use
from seamline.domain.values import Piece
from seamline.index.components import Component, component_of, is_page_loader
from seamline.index.pages import page_of
from seamline.rules.analysis import Analysis
from seamline.rules.handlers import function_given_to
from seamline.semantics.program import headers
from seamline.source.paths import name_of, root_name
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT

_ACCESS_VERBS = {"read": "reads", "write": "writes", "read-write": "reads and writes", "unknown": "uses"}
_MOST_EVIDENCE = 16
_VUE_BODIES = ("setup", "data", "render")  # these options are the component itself, and no function of it

EdgeKey = tuple[str, str, str, str]


def evidence(analysis: Analysis, clues: Iterable[Clue]) -> tuple[Evidence, ...]:
    return tuple(Evidence(clue.text, analysis.place(clue.at)) for clue in dict.fromkeys(clues))


def link_evidence(analysis: Analysis, link: Link) -> tuple[Evidence, ...]:
    """The derivation: the URL's pieces, what happened on the way, and the route's pieces."""
    assert link.route
    pieces = (part for part in link.variant.url if isinstance(part, Piece) and part.at and part.text.strip("/"))
    sent = [
        Clue(f"`{piece.text}`" + (f" (`{piece.setting}`)" if piece.setting else ""), piece.at)
        for piece in pieces
        if piece.at
    ]
    registered = Clue(f"registered as {' '.join(link.route.methods)} `{link.route.pattern}`", link.route.endpoint.at)
    return evidence(analysis, (*sent, *link.clues, *link.route.clues, registered))


def caveat(analysis: Analysis, message: str, at: Anchor) -> str:
    return f"{message} ({analysis.files.relative(at.file)}:{analysis.place(at).line + 1})"


class GraphPart(Struct, frozen=True):
    """What one builder has drawn, but for its caveats, as a value that can be stored and merged into another."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    routes: tuple[TracedRoute, ...]
    served: tuple[tuple[EdgeKey, tuple[str, ...]], ...]
    components: tuple[tuple[str, Component], ...]


class GraphBuilder:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.nodes: dict[str, Node] = {}
        self.edges: dict[EdgeKey, Edge] = {}
        self.caveats: dict[str, None] = {}
        self.routes: dict[tuple[str, str], TracedRoute] = {}  # by id and handler
        self._components: dict[str, Component] = {}  # by node
        self._served: defaultdict[EdgeKey, set[str]] = defaultdict(set)
        self._ids: dict[tuple[Anchor, bool], str] = {}
        self._drawn: dict[tuple[object, ...], list[Edge]] = {}  # many routes share their last steps

    def answer(self) -> GraphAnswer:
        nodes = {key: self.with_page(node) for key, node in self.nodes.items()}
        edges = [replace(edge, routes=tuple(sorted(self._served.get(key, ())))) for key, edge in self.edges.items()]
        senders: defaultdict[str, dict[object, Node]] = defaultdict(dict)
        for edge in edges:
            source = nodes[edge.source]
            for route in edge.routes if source.screen or source.test else ():
                senders[route].setdefault(self._components.get(source.id, source.id), source)
        routes = [_with_senders(route, senders[route.id].values()) for route in self.routes.values()]
        return GraphAnswer(tuple(nodes.values()), tuple(edges), tuple(routes), caveats=tuple(self.caveats))

    def with_page(self, node: Node) -> Node:
        """Finding a component's page reads the routers and its parents, so only a finished answer pays for it."""
        component = self._components.get(node.id)
        return replace(node, screen=Screen(component.name, page_of(self.analysis, component))) if component else node

    # Routes

    def route(self, route: Route, method: str | None = None) -> list[TracedRoute]:
        """Its row for each of its methods, or for the one given. An alias has the rows of the route it stands for."""
        route = listed_route(self.analysis, route)
        assert route.handler
        handler, path = self.definition(route.handler.at), str(route.pattern)
        name = full_name(route.handler.name, view_class(self.analysis, route.handler))
        methods = [method] if method and method in route.methods else route.methods
        rows = (TracedRoute(f"{one} {path}", one, path, name, handler) for one in methods)
        return [self.routes.setdefault((row.id, handler), row) for row in rows]

    def serve(self, edges: Iterable[Edge], routes: Iterable[TracedRoute]) -> None:
        """Note that these edges lie on the paths of these routes."""
        if ids := [route.id for route in routes]:
            for edge in edges:
                self._served[_key(edge)].update(ids)

    def add_tables(self, routes: Iterable[TracedRoute], found: Sequence[TracedTable]) -> None:
        for key in ((route.id, route.handler) for route in routes if found):
            tables = {one.name: one for one in (*found, *self.routes[key].tables)}
            self.routes[key] = replace(self.routes[key], tables=tuple(sorted(tables.values(), key=_main_first)))

    # Parts

    def part(self) -> GraphPart:
        served = tuple((key, tuple(ids)) for key, ids in self._served.items())
        nodes, edges, routes = tuple(self.nodes.values()), tuple(self.edges.values()), tuple(self.routes.values())
        return GraphPart(nodes, edges, routes, served, tuple(self._components.items()))

    def merge(self, part: GraphPart) -> None:
        for node in part.nodes:
            self.nodes.setdefault(node.id, node)
        for edge in part.edges:
            self.add(edge)
        for route in part.routes:
            self.routes.setdefault((route.id, route.handler), route)
        for key, ids in part.served:
            self._served[key].update(ids)
        for node_id, component in part.components:
            self._components.setdefault(node_id, component)

    # Nodes

    def definition(self, at: Anchor) -> str:
        """The function or class that is at this anchor, or is named there."""
        return self._node(at, exact=True)

    def holder(self, at: Anchor) -> str:
        """The outermost named function around an anchor; failing that, its class or module."""
        return self._node(self.analysis.enclosing(at), exact=False)

    def _node(self, at: Anchor, *, exact: bool) -> str:
        if (at, exact) not in self._ids:
            node = self._describe(at, exact)
            self._ids[at, exact] = self.nodes.setdefault(node.id, node).id
        return self._ids[at, exact]

    def _describe(self, at: Anchor, exact: bool) -> Node:
        analysis = self.analysis
        component = component_of(analysis, at.file, at.unit)
        is_apart = component and (at.file, at.unit.partition(".")[0]) != (component.file, component.unit)
        if component and component.unit and is_apart and not is_page_loader(analysis, at.file, at.unit):
            # An Angular template, and the call that wraps a component, count as the component itself.
            at = Anchor(component.file, component.unit, 0)
        node = replace(self._named(at, exact, component), test=analysis.files.is_test(at.file))
        if component is None or node.test:
            return node
        self._components.setdefault(node.id, component)
        is_whole = node.kind == "module" or node.id.endswith("#" + component.unit)
        container = None if is_whole else node.container or component.name
        name = component.name if is_whole else node.name
        return replace(node, name=name, container=container, screen=Screen(component.name))

    def _named(self, at: Anchor, exact: bool, component: Component | None) -> Node:
        analysis = self.analysis
        header = headers(analysis, at.file).get(at.unit)
        unnamed = _VUE_BODIES if component and not exact and not (header and header.owner) else ()
        named = _named_around(analysis, at, exact, unnamed) if header else None
        prefix = self._file_id(at.file)
        if header is None or named is None:
            return Node(prefix, "module", name_of(at.file), analysis.place(Anchor.in_text(at.file)))
        name, written, definition = named
        container = header.owner.rpartition(".")[2].partition("#")[0] or None
        kind: NodeKind = "class" if type(definition) is ir.ClassDef else "method" if container else "function"
        is_unit = definition.n == 0 or name == header.name
        key = at.unit if is_unit else f"{at.unit}/{name}@{definition.n}"
        name = container if name == "<init>" and container else name
        return Node(f"{prefix}#{key}", kind, name, analysis.place(Anchor(at.file, at.unit, written)), container)

    def _file_id(self, file: str) -> str:
        files = self.analysis.files
        root = files.root_of(file)
        folder = f"{root_name(root, files.roots)}/" if root and len(files.roots) > 1 else ""
        return folder + files.relative(file)

    def model(self, model: Model) -> str:
        key = model.name if model.key.unit == TEXT_UNIT or model.key.node else model.key.unit
        node = Node(f"{self._file_id(model.key.file)}#{key}", "model", model.name, self.analysis.place(model.at))
        self.nodes[node.id] = node
        return node.id

    def table(self, name: str, at: Anchor) -> str:
        node = Node(f"table:{name}", "table", name, self.analysis.place(at))
        return self.nodes.setdefault(node.id, node).id

    # Edges

    def edge(
        self, kind: EdgeKind, source: str, target: str, grade: EvidenceClass, found: tuple[Evidence, ...], *labels: str
    ) -> Edge:
        return self.add(Edge(kind, source, target, grade.confidence, grade.label, found, labels))

    def add(self, edge: Edge) -> Edge:
        """The same edge found twice has the evidence of both, and the better class."""
        key = _key(edge)
        known = self.edges.get(key, edge)
        if known == edge and len(edge.evidence) <= _MOST_EVIDENCE and len(edge.labels) < 2:
            self.edges[key] = known
            return edge
        self.edges[key] = replace(
            max(known, edge, key=lambda one: one.confidence),
            evidence=tuple(dict.fromkeys(known.evidence + edge.evidence))[:_MOST_EVIDENCE],
            labels=tuple(sorted({*known.labels, *edge.labels})),
            triggers=tuple(dict.fromkeys(known.triggers + edge.triggers)),
        )
        return edge

    def request(self, sent: Linked, site: Linked, link: Link, kind: EdgeKind = "http") -> list[Edge]:
        """The calls from the root that `sent` it down to the site's function, and the edge across the boundary."""
        assert link.route and link.route.handler
        sender = self.holder(site_of(self.analysis, site))
        edges = self.calls_down(sent.request.stack, sender) if sent.entry != site.entry else []
        route, grade = self.route(link.route, link.method)[0], link.evidence
        label = f"{link.method or link.route.methods[0]} {link.route.pattern}"
        clues = link_evidence(self.analysis, link)
        crossing = Edge(kind, sender, route.handler, grade.confidence, grade.label, clues, (label,), route.id)
        edges.append(self.add(crossing))
        self.serve(edges, [route])
        return edges

    def calls_down(self, stack: Sequence[Anchor], sender: str) -> list[Edge]:
        """The edges between the functions of a stack of calls, as far as the node that sends."""
        edges = []
        for outer, inner in pairwise(stack):
            source = self.holder(outer)
            if source == sender:
                break
            if source != (target := self.holder(inner)):
                found = evidence(self.analysis, [Clue("calls it here", outer)])
                edges.append(self.edge("call", source, target, EvidenceClass.BOUND, found))
        return edges

    def steps(self, last: Step, start: str | None = None) -> tuple[list[Edge], str]:
        """The edges that led to a function, and its node. `start` is the node that the first step belongs to."""
        first, *others = last.path()
        edges: list[Edge] = []
        source = start or self.definition(first.invocation.callee.at)
        for step in [first, *others] if first.hop else others:
            assert step.hop
            if source != (target := self.definition(step.invocation.callee.at)):
                edges += self._hop(source, target, step.hop)
            source = target
        return edges, source

    def _hop(self, source: str, target: str, hop: Hop) -> list[Edge]:
        key = (source, target, hop.kind, hop.evidence.label, hop.clue)
        if key not in self._drawn:
            self._drawn[key] = [self.edge(hop.kind, source, target, hop.evidence, evidence(self.analysis, [hop.clue]))]
        return self._drawn[key]

    def use(self, source: str, use: Use, model: Model | str) -> list[Edge]:
        key = (source, use, model)
        if key not in self._drawn:
            self._drawn[key] = self._use(source, use, model)
        return self._drawn[key]

    def _use(self, source: str, use: Use, model: Model | str) -> list[Edge]:
        found = evidence(self.analysis, [Clue(f"{_ACCESS_VERBS[use.access]}: {use.clue.text}", use.clue.at)])
        verbs = _ACCESS_VERBS[use.access].split(" and ")
        if isinstance(model, str):
            return [self.edge("model-use", source, self.table(model, use.clue.at), use.evidence, found, *verbs)]
        return [self.edge("model-use", source, self.model(model), use.evidence, found, *verbs), *self.mapping(model)]

    def mapping(self, model: Model) -> list[Edge]:
        if model.table is None:
            return []
        if (model,) not in self._drawn:
            found = evidence(self.analysis, model.clues or [Clue(f"`{model.name}` maps to `{model.table}`", model.at)])
            source, target = self.model(model), self.table(model.table, model.at)
            self._drawn[model,] = [self.edge("maps-to", source, target, model.evidence, found)]
        return self._drawn[model,]


def listed_route(analysis: Analysis, route: Route) -> Route:
    """The route that listings show in place of an alias; any other stands for itself."""
    siblings = route_table(analysis).by_handler.get(route.handler.at, ()) if route.alias and route.handler else ()
    same = (one for one in siblings if (one.handler, one.methods) == (route.handler, route.methods))
    return next((one for one in same if not one.alias), route)


def _key(edge: Edge) -> EdgeKey:
    return edge.kind, edge.source, edge.target, edge.route or ""


def _main_first(table: TracedTable) -> tuple[object, ...]:
    is_read = "write" not in table.access or table.indirect_write is not None
    return table.injected, table.deferred, table.implicit, is_read, table.depth, table.name


def _with_senders(route: TracedRoute, senders: Collection[Node]) -> TracedRoute:
    screens, tests = (sorted(one.id for one in senders if one.test is is_test) for is_test in (False, True))
    return replace(route, screens=tuple(screens), tests=tuple(tests))


def _named_around(
    analysis: Analysis, at: Anchor, exact: bool, unnamed: Collection[str]
) -> tuple[str, int, ir.Node] | None:
    """A name, the node where it is written, and the definition that it names."""
    top = analysis.unit(at.file, at.unit)
    if isinstance(top, ir.Func | ir.ClassDef) and top.name and (not exact or at.node in (top.n, top.name.n)):
        return top.name.id, top.name.n, top
    found: list[tuple[str, int, ir.Node]] = []
    label: ir.Node | None = None
    held = top.value if type(top) is ir.Assign and ir.dotted(top.target) not in ("", "default") else None
    path = [top, held] if type(held) is ir.Func and not exact else analysis.nodes_down_to(at) or [top]
    if len(path) > 1 and isinstance(parent := path[-2], ir.Assign | ir.Entry) and parent.value is not path[-1]:
        path[-1] = parent.value or path[-1]  # the anchor is the name that holds the function
        if exact:  # a procedure's or an action's function lies inside calls
            path[-1] = function_given_to(path[-1]) or path[-1]
    for node in path:
        if isinstance(node, ir.Assign | ir.Entry):
            label = node.target if isinstance(node, ir.Assign) else node.key
        elif isinstance(node, ir.Func | ir.ClassDef):
            written = node.name or label
            parts = (written.value if type(written) is ir.Str else ir.dotted(written)).split(".")
            name = parts[0 if at.unit == TEMPLATE_UNIT else -1]  # an attribute's modifiers follow its name
            if written and name not in ("", "default", *unnamed):
                found.append((name, written.n, node))
            elif exact and node is path[-1]:
                found.append(("<anonymous>", node.n, node))
            label = None
    return (found[-1] if exact else found[0]) if found else None
