"""The definitions that use a changed one, directly or through others. Names are bound, and nothing is evaluated."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from seamline.answers.graph import GraphBuilder
from seamline.answers.impact.changes import Change
from seamline.answers.impact.shapes import Affected, Waypoint
from seamline.base.anchors import Anchor
from seamline.boundaries.http.routes import route_table
from seamline.domain.confidence import EvidenceClass
from seamline.domain.dialects import dialect_of
from seamline.index.static_calls import StaticCalls
from seamline.rules.callers import EntryPoint, callers
from seamline.semantics.program import headers
from seamline.semantics.users import mentions
from seamline.source.words import MARKUP
from seamline.syntax import ir

STEP = 0.95  # what each step of a path leaves of a score
_THROUGH_A_VALUE = 0.7  # most users of a class or an object touch only a part of it
_LEAST_SCORE = 0.25
_MAX_DEPENDENTS = 3_000


class Trail(NamedTuple):
    score: float = 1.0
    path: tuple[Waypoint, ...] = ()

    def to(self, node: Affected, via: str, confidence: float) -> Trail:
        if self.path and self.path[-1].location == node.location:
            return self
        score = self.score * confidence * STEP if self.path else self.score
        return Trail(score, (*self.path, Waypoint(node.name, node.location, via if self.path else "")))


def described(graph: GraphBuilder, node_id: str) -> Affected:
    node = graph.nodes[node_id]
    return Affected(node.id, node.kind, node.name, node.location, node.container, 1.0, ())


def unit_described(graph: GraphBuilder, root: EntryPoint) -> Affected:
    """A constant or a loose statement has no node in the graph, so it gets one here."""
    analysis, top = graph.analysis, graph.analysis.unit(root.file, root.unit)
    if isinstance(top, ir.Func | ir.ClassDef):
        return described(graph, graph.definition(Anchor(root.file, root.unit, top.n)))
    module = described(graph, graph.definition(Anchor.in_text(root.file)))
    named = top.target if type(top) is ir.Assign and ir.dotted(top.target) else None
    place = analysis.place(Anchor(root.file, root.unit, (named or top).n))
    kind = "function" if type(top) is ir.Assign and type(top.value) is ir.Func else "value" if named else "module"
    node_id = f"{module.id}#{root.unit}" if named else module.id
    return Affected(node_id, kind, ir.dotted(named) or module.name, place, None, 1.0, ())


def is_component(graph: GraphBuilder, root: EntryPoint) -> bool:
    known = headers(graph.analysis, root.file)
    header = known.get(root.unit)
    if header is None or root.file.endswith((".py", ".java")):
        return False
    if root.file.endswith((".vue", ".svelte")) or " Component " in known[header.owner or root.unit].head:
        return True
    return header.mentions(MARKUP)


def dependents(graph: GraphBuilder, changes: list[Change]) -> dict[EntryPoint, Trail]:
    """The changed ones too. The search stops at handlers, components and tests."""
    analysis, calls = graph.analysis, StaticCalls(graph.analysis)
    handlers = {EntryPoint(at.file, at.unit) for at in route_table(analysis).by_handler}
    found = {one.entry: Trail().to(unit_described(graph, one.entry), "", 1) for one in changes if not one.handler}
    pending = deque(dict.fromkeys((one.entry, one.member) for one in changes if not one.handler))
    while pending:
        root, member = pending.popleft()
        is_end = root in handlers or is_component(graph, root) or analysis.files.is_test(root.file)
        for user, via, confidence in (
            *_members(graph, root, member),
            *(() if is_end else _users(graph, calls, root, member)),
        ):
            trail = found[root].to(unit_described(graph, user), via, confidence) if user not in found else None
            if trail and trail.score >= _LEAST_SCORE:
                found[user] = trail
                pending.append((user, member if _is_value(graph, user) else ""))
        if len(found) > _MAX_DEPENDENTS:
            too_many = f"more than {_MAX_DEPENDENTS} definitions depend on this change: the rest are left out"
            graph.caveats[too_many] = None
            break
    return found


def _is_value(graph: GraphBuilder, root: EntryPoint) -> bool:
    top = graph.analysis.unit(root.file, root.unit)
    return type(top.value if type(top) is ir.Assign else top) is not ir.Func


def _members(graph: GraphBuilder, root: EntryPoint, field: str) -> Iterator[tuple[EntryPoint, str, float]]:
    """A class's own methods; for a field that some of them name, those."""
    own = [one for one in headers(graph.analysis, root.file).values() if one.owner == root.unit]
    naming = [one for one in own if field and one.mentions(field)]
    return (
        (EntryPoint(root.file, one.key), "uses", 1 if naming else _THROUGH_A_VALUE)
        for one in (naming if field else own)
    )


def _users(
    graph: GraphBuilder, calls: StaticCalls, root: EntryPoint, member: str
) -> Iterator[tuple[EntryPoint, str, float]]:
    analysis, header = graph.analysis, headers(graph.analysis, root.file)[root.unit]
    if _is_value(graph, root):
        for user in callers(analysis, root, "" if header.kind == "class" else member):
            is_named = member and any(one.unit == user.unit for one in mentions(analysis, user.file, member))
            yield user, "uses", 1 if is_named else _THROUGH_A_VALUE
        return
    is_method = header.kind == "method" and header.name != dialect_of(root.file).constructor
    for user in callers(analysis, root, ""):
        # A method's users are found by its name alone, so the receiver's type must confirm each.
        targets = (target for call in calls.within(user.file, user.unit) for target in call.targets)
        if any(EntryPoint(target.file, target.unit) == root for target in targets):
            yield user, "call", EvidenceClass.BOUND.confidence
        elif not is_method:
            yield user, "uses", _THROUGH_A_VALUE
