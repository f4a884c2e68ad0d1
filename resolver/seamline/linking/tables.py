"""Which tables a call reaches: a walk over call summaries."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.evaluation.classes import is_abstract
from seamline.evaluation.declarations import inspector, overrides
from seamline.evaluation.evaluator import summary
from seamline.evaluation.facts import Called, Failure, Model, Refusal, Use
from seamline.evaluation.library import Analysis
from seamline.evaluation.shapes import FunctionShape, Invocation, ObjectShape
from seamline.evaluation.values import Class
from seamline.graph.anchors import Anchor, Clue
from seamline.graph.confidence import EvidenceClass
from seamline.graph.edges import EdgeKind
from seamline.memo import query
from seamline.syntax import ir

MAX_CALLS = 4_000
MAX_IMPLEMENTATIONS = 8


class Models:
    def __init__(self, facts: Iterable[object]) -> None:
        facts = list(facts)
        self.by_key = {fact.key: fact for fact in facts if isinstance(fact, Model)}
        self.by_table = {model.table.lower(): model for model in reversed(self.by_key.values()) if model.table}
        self.failures = [fact for fact in facts if isinstance(fact, Failure)]

    def of(self, use: Use) -> list[Model | str]:
        """The models that a use touches; for a table that no model maps, its name."""
        if isinstance(use.target, str):
            return [self.by_table.get(use.target.lower(), use.target)]
        model = self.by_key.get(use.target)
        return [model, *(self.by_key[key] for key in model.also if key in self.by_key)] if model else []


@query
def models(analysis: Analysis) -> Models:
    libraries = analysis.rules.libraries
    sources = [(at, source) for at, library in enumerate(libraries) for source in range(len(library.model_sources))]
    return Models(fact for source in sources for fact in _declared_models(analysis, *source))


@query
def _declared_models(analysis: Analysis, library: int, source: int) -> tuple[object, ...]:
    return analysis.collected(analysis.rules.libraries[library].model_sources[source])


class Hop(Struct, frozen=True):
    """One edge out of a function."""

    kind: EdgeKind
    target: Invocation
    clue: Clue
    evidence: EvidenceClass = EvidenceClass.BOUND


class Step(Struct, frozen=True):
    """A function that was reached, and how. `injected`: only through a dependency. `deferred`: through an event."""

    invocation: Invocation
    hop: Hop | None = None
    before: Step | None = None
    injected: bool = False
    deferred: bool = False

    def path(self) -> list[Step]:
        steps = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps[::-1]


_VERBS = {"call": "calls", "inject": "depends on", "event": "triggers", "dispatch": "is implemented by"}


@query
def hops(analysis: Analysis, invocation: Invocation) -> tuple[Hop, ...]:
    called = summary(analysis, invocation).of(Called)
    made = (Hop(one.kind, one.invocation, Clue(f"{_VERBS[one.kind]} it here", one.at)) for one in called)
    return (*made, *_dispatched(analysis, invocation))


def _dispatched(analysis: Analysis, invocation: Invocation) -> Iterator[Hop]:
    """From a method with no body of its own, on a receiver known only by type, to its implementations."""
    callee = invocation.callee
    this = callee.this if isinstance(callee, FunctionShape) else None
    if not isinstance(this, ObjectShape) or this.exact or not isinstance(this.kind, Class):
        return
    node = analysis.node(callee.at)
    if type(node) is not ir.Func or node.name is None or not is_abstract(node):
        return
    found = overrides(analysis, this.kind, node.name.id)
    if callee.at.file.endswith(".java"):
        found = tuple(one for one in found if len(inspector(analysis, one.at).node_of(one).params) == len(node.params))
    grade = EvidenceClass.SOLE_IMPLEMENTATION if len(found) == 1 else EvidenceClass.ONE_OF_SEVERAL
    for method in found if len(found) <= MAX_IMPLEMENTATIONS else ():
        target = FunctionShape(
            method.at, Class(Anchor(method.at.file, method.at.unit.rpartition(".")[0], 0)), ObjectShape(method.owner)
        )
        yield Hop("dispatch", replace(invocation, callee=target), Clue(grade.meaning, method.at), grade)


def reach(analysis: Analysis, starts: Iterable[Step]) -> Iterator[Step]:
    """Breadth first, so that paths are short; what only a dependency or an event leads to comes last."""
    queues: list[deque[Step]] = [deque(), deque(), deque()]
    for start in starts:
        queues[2 * start.injected].append(start)
    seen: set[Invocation] = set()
    while (queue := next(filter(None, queues), None)) and len(seen) < MAX_CALLS:
        step = queue.popleft()
        if step.invocation in seen:
            continue
        seen.add(step.invocation)
        yield step
        for hop in hops(analysis, step.invocation):
            if hop.target not in seen:
                injected, deferred = step.injected or hop.kind == "inject", step.deferred or hop.kind == "event"
                queues[2 if injected else deferred].append(Step(hop.target, hop, step, injected, deferred))


def uses(analysis: Analysis, step: Step) -> list[Use]:
    return summary(analysis, step.invocation).of(Use)


def doubts(analysis: Analysis, step: Step) -> Iterator[tuple[str, Anchor]]:
    """What could not be followed in a function."""
    outcome = summary(analysis, step.invocation)
    yield from ((fact.clue.text, fact.clue.at) for fact in outcome.of(Refusal))
    yield from ((fact.message, fact.at) for fact in outcome.of(Failure))
    if outcome.spent:
        yield "the evaluation budget ran out", step.invocation.callee.at
