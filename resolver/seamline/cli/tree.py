"""A graph as an indented tree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from seamline.cli.locations import Locations
from seamline.cli.output import NAME, PLACE, QUIET, ROUTE, TABLE, Line, Span

if TYPE_CHECKING:
    from seamline.answers.shapes import GraphAnswer
    from seamline.domain.edges import Edge, Evidence, Node

_VERBS = {
    "call": "calls",
    "dispatch": "dispatches to",
    "inject": "depends on",
    "event": "signals",
    "maps-to": "maps to",
}
_PASSIVE = {
    "calls": "called by",
    "dispatches to": "implements",
    "depends on": "injected into",
    "signals": "signalled by",
    "maps to": "mapped by",
    "reads": "read by",
    "writes": "written by",
    "uses": "used by",
}


def edge_label(edge: Edge, *, upward: bool = False) -> str:
    words = edge.labels or (_VERBS.get(edge.kind, edge.kind),)
    if edge.kind == "link":
        return f"{words[0]}, linked from" if upward else f"links to {words[0]}"
    if upward and edge.kind == "http":
        return ", ".join(words) + " from"
    return ", ".join(_PASSIVE.get(word, word) if upward else word for word in words)


def node_label(node: Node) -> str:
    if node.kind == "table":
        return f"table {node.name}"
    return f"{node.container}.{node.name}" if node.container else node.name


def evidence_lines(evidence: Iterable[Evidence], locations: Locations, indent: str) -> Iterator[Line]:
    for one in evidence:
        yield [(f"{indent}· {one.text}  {locations.text(one.location)}", QUIET)]


class Tree:
    """Callers stand above what they call, or with `upward` below. A branch keeps to the routes of the edges above it.

    A node's edges are shown once for each set of them that a branch leads to.
    """

    def __init__(self, graph: GraphAnswer, locations: Locations, *, upward: bool, with_evidence: bool) -> None:
        self._nodes = {node.id: node for node in graph.nodes}
        self._locations, self._upward, self._with_evidence = locations, upward, with_evidence
        self._below: dict[str, list[tuple[Edge, str]]] = defaultdict(list)
        self._unfolded: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        for edge in sorted(graph.edges, key=lambda edge: edge.kind == "inject"):
            parent, child = (edge.target, edge.source) if upward else (edge.source, edge.target)
            self._below[parent].append((edge, child))

    def lines(self) -> Iterator[Line]:
        children = {child for branches in self._below.values() for _, child in branches}
        # Children come last: they are still folded only where a cycle has no way in.
        for top in sorted(self._nodes, key=children.__contains__):
            if top not in self._unfolded:
                yield self._node(top)
                yield from self._branches(top, "", frozenset())

    def _node(self, key: str) -> list[Span]:
        node = self._nodes[key]
        if node.kind == "table":
            return [(node_label(node), TABLE)]
        remark = "test" if node.test else node.screen and node.screen.url and f"page {node.screen.url}"
        name = [(node_label(node), NAME), *([(f" ({remark})", "")] if remark else [])]
        return [*name, ("  " + self._locations.text(node.location), PLACE)]

    def _kept(self, node: str, routes: frozenset[str]) -> tuple[int, ...]:
        """The positions of the node's edges that serve any of these routes, or belong to none."""
        edges = enumerate(edge for edge, _ in self._below[node])
        return tuple(at for at, edge in edges if not routes or not edge.routes or not routes.isdisjoint(edge.routes))

    def _branches(self, parent: str, indent: str, routes: frozenset[str]) -> Iterator[Line]:
        self._unfolded[parent].add(kept := self._kept(parent, routes))
        branches = [self._below[parent][position] for position in kept]
        for number, (edge, child) in enumerate(branches, 1):
            fork, deeper = ("└─ ", indent + "   ") if number == len(branches) else ("├─ ", indent + "│  ")
            context = routes.intersection(edge.routes) or frozenset(edge.routes) or routes
            below = self._kept(child, context)
            repeated = bool(below) and below in self._unfolded.get(child, ())
            label = edge_label(edge, upward=self._upward)
            yield [
                (indent + fork, QUIET),
                (f"{label} → ", ROUTE) if edge.kind == "http" and not self._upward else (f"{label} ", ""),
                *self._node(child),
                (f"  {edge.confidence:.2f}" + ("  (as above)" if repeated else ""), QUIET),
            ]
            stem = "│  " if below and not repeated else "   "
            shown = (*edge.triggers, *edge.evidence) if self._with_evidence else edge.triggers
            yield from evidence_lines(shown, self._locations, deeper + stem)
            if not repeated:
                yield from self._branches(child, deeper, context)
