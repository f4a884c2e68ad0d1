"""Which tables a call reaches: a walk over call summaries."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.classes import is_abstract
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import EdgeKind
from seamline.domain.facts import Called, Failure, Model, Refusal, Use
from seamline.domain.invocations import FunctionShape, Invocation, ObjectShape
from seamline.domain.values import Class, Function
from seamline.index.containers import injected_receiver, may_be_replaced
from seamline.index.overriding import implementation_in, implementations
from seamline.interpreter.engine import summary
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import direct_subclasses, supertypes
from seamline.source.paths import language_of
from seamline.syntax import ir

MAX_CALLS = 4_000
MAX_IMPLEMENTATIONS = 8
# Deep inside signing in lie account creation and the like, whose tables would be listed for every route.
MAX_CALLS_BELOW_PROVIDER = 3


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
    below_provider: int = 0

    def path(self) -> list[Step]:
        steps = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps[::-1]


_VERBS = {"call": "calls", "inject": "depends on", "event": "triggers", "dispatch": "is implemented by"}
_CHOSEN = "<chosen>"  # a field of a receiver: the class that a container put behind its declared type


@query
def hops(analysis: Analysis, invocation: Invocation) -> tuple[Hop, ...]:
    outcome = summary(analysis, invocation)
    listeners = [listener for library in analysis.rules.libraries for listener in library.use_listeners]
    signalled = (one for use in outcome.of(Use) for listener in listeners for one in listener(analysis, use))
    made = (_hop(analysis, invocation, one) for one in (*outcome.of(Called), *signalled))
    return tuple(
        replace(hop, target=_shared(analysis, hop.target)) for hop in (*made, *_dispatched(analysis, invocation))
    )


@query
def _shared(analysis: Analysis, invocation: Invocation) -> Invocation:
    """One object for all equal invocations: a walk compares them at every step, and they are deep."""
    return invocation


def _hop(analysis: Analysis, caller: Invocation, called: Called) -> Hop:
    clue = Clue(f"{_VERBS[called.kind]} it here", called.at)
    if called.kind == "event":
        return Hop("event", called.invocation, clue, EvidenceClass.CONVENTION)
    callee, made = called.invocation.callee, _container_choice(analysis, caller, called)
    if made is None or not isinstance(callee, FunctionShape) or not isinstance(callee.this, ObjectShape):
        return Hop(called.kind, called.invocation, clue)
    if _has_no_body(analysis, callee):
        this = replace(callee.this, fields=((_CHOSEN, made),))
        return Hop(called.kind, replace(called.invocation, callee=replace(callee, this=this)), clue)
    # The declared method's own body does not run, so the walk goes straight to the one that does.
    method = implementation_in(analysis, made, callee.at) or Function(callee.at, owner=made)
    clue = Clue(f"calls it here, on the injected `{made.at.unit}`", called.at)
    return Hop("call", _redirected(called.invocation, method), clue, EvidenceClass.SOLE_IMPLEMENTATION)


def _container_choice(analysis: Analysis, caller: Invocation, called: Called) -> Class | None:
    """The class of an injected receiver. The container is asked only where the answer could matter."""
    declared, this = called.virtual, caller.callee.this if isinstance(caller.callee, FunctionShape) else None
    owner = this.kind if isinstance(this, ObjectShape) else None
    owner = owner or (caller.callee.owner if isinstance(caller.callee, FunctionShape) else None)
    language = language_of(called.at.file)
    if declared is None or not isinstance(owner, Class) or language == "python":
        return None
    if language == "java":
        is_open = bool(direct_subclasses(analysis, declared))
    else:
        is_open = _has_no_body(analysis, called.invocation.callee) or may_be_replaced(analysis, declared)
    injection = injected_receiver(analysis, owner, called.at) if is_open else None
    return injection.made if injection and injection.made != declared else None


def _has_no_body(analysis: Analysis, callee: FunctionShape | Class) -> bool:
    node = analysis.node(callee.at)
    if type(node) is not ir.Func or not isinstance(callee, FunctionShape) or callee.owner is None:
        return False
    return is_abstract(node) or (
        callee.at.file.endswith(".py") and _is_protocol(analysis, callee.owner) and _is_empty(node)
    )


def _is_empty(function: ir.Func) -> bool:
    return not any(isinstance(node, ir.Call | ir.Return) for statement in function.body for node in ir.walk(statement))


@query
def _is_protocol(analysis: Analysis, cls: Class) -> bool:
    return any(isinstance(base, str) and base.endswith(".Protocol") for base in supertypes(analysis, cls))


def _redirected(invocation: Invocation, method: Function) -> Invocation:
    holder = Class(Anchor(method.at.file, method.at.unit.rpartition(".")[0], 0))
    return replace(invocation, callee=FunctionShape(method.at, holder, ObjectShape(method.owner)))


def _dispatched(analysis: Analysis, invocation: Invocation) -> Iterator[Hop]:
    """From a method with no body of its own, on a receiver known only by type, to its implementations."""
    callee = invocation.callee
    this = callee.this if isinstance(callee, FunctionShape) else None
    if not isinstance(this, ObjectShape) or this.exact or not isinstance(this.kind, Class):
        return
    if not _has_no_body(analysis, callee):
        return
    chosen = dict(this.fields).get(_CHOSEN)
    method = implementation_in(analysis, chosen, callee.at) if isinstance(chosen, Class) else None
    found = (method,) if method else implementations(analysis, this.kind, callee.at)
    grade = EvidenceClass.SOLE_IMPLEMENTATION if len(found) == 1 else EvidenceClass.ONE_OF_SEVERAL
    why = "the container injects this implementation" if method else grade.meaning
    for one in found if len(found) <= MAX_IMPLEMENTATIONS else ():
        yield Hop("dispatch", _redirected(invocation, one), Clue(why, one.at), grade)


def reach(analysis: Analysis, starts: Iterable[Step]) -> Iterator[Step]:
    """Breadth first, so that paths are short; what only a dependency or an event leads to comes last."""
    queues: list[deque[Step]] = [deque(), deque(), deque()]
    for start in starts:
        queues[2 * start.injected].append(start)
    seen: set[Invocation] = set()
    while (queue := queues[0] or queues[1] or queues[2]) and len(seen) < MAX_CALLS:
        step = queue.popleft()
        if step.invocation in seen:
            continue
        seen.add(step.invocation)
        yield step
        for hop in hops(analysis, step.invocation):
            below = step.below_provider + (hop.kind == "call") if step.injected and hop.kind != "inject" else 0
            if below <= MAX_CALLS_BELOW_PROVIDER and hop.target not in seen:
                injected, deferred = step.injected or hop.kind == "inject", step.deferred or hop.kind == "event"
                queues[2 if injected else deferred].append(Step(hop.target, hop, step, injected, deferred, below))


def uses(analysis: Analysis, step: Step) -> list[Use]:
    return summary(analysis, step.invocation).of(Use)


def doubts(analysis: Analysis, step: Step) -> Iterator[tuple[str, Anchor]]:
    """What could not be followed in a function."""
    outcome = summary(analysis, step.invocation)
    yield from ((fact.clue.text, fact.clue.at) for fact in outcome.of(Refusal))
    yield from ((fact.message, fact.at) for fact in outcome.of(Failure))
    if outcome.exhausted:
        yield "the evaluation budget ran out", step.invocation.callee.at


@query
def has_findings(analysis: Analysis, invocation: Invocation) -> bool:
    """Whether it has uses or doubts of its own. Most functions only call others."""
    outcome = summary(analysis, invocation)
    return outcome.exhausted or any(type(fact) in (Use, Refusal, Failure) for fact in outcome.facts)
