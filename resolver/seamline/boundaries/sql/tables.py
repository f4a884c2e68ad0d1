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
from seamline.domain.facts import Called, Failure, Loss, Model, Use
from seamline.domain.invocations import FunctionShape, Invocation, ObjectShape
from seamline.domain.values import Cause, Class, Function
from seamline.index.containers import injected_receiver, may_be_replaced
from seamline.index.overriding import implementation_in, implementations, subclass_looked_up
from seamline.interpreter.engine import summary
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import direct_subclasses, supertypes
from seamline.rules.queries import ClassHandedOver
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
    direct = (use for use in outcome.of(Use) if not use.implicit)
    signalled = (one for use in direct for listener in analysis.rules.use_listeners for one in listener(analysis, use))
    companions = (one for source in analysis.rules.companion_sources for one in source(analysis, invocation.callee.at))
    made = (_hop(analysis, invocation, one) for one in (*outcome.of(Called), *signalled, *companions))
    return tuple(
        replace(hop, target=_shared(analysis, hop.target)) for hop in (*made, *_dispatched(analysis, invocation))
    )


@query
def _shared(analysis: Analysis, invocation: Invocation) -> Invocation:
    """One object for all equal invocations: a walk compares them at every step, and they are deep."""
    return invocation


def _hop(analysis: Analysis, caller: Invocation, called: Called) -> Hop:
    clue = Clue(f"{_VERBS[called.kind]} it here", called.at)
    if called.is_presumed:
        return Hop("call", called.invocation, clue, EvidenceClass.UNKNOWN_RECEIVER)
    if called.kind == "event":
        return Hop("event", called.invocation, clue, EvidenceClass.CONVENTION)
    if method := _method_looked_up(analysis, called):
        clue = Clue(f"calls it here, on the `{method.at.unit.rpartition('.')[0]}` that it looks up", called.at)
        return Hop("call", _redirected(called.invocation, method), clue, EvidenceClass.SOLE_IMPLEMENTATION)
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


def _method_looked_up(analysis: Analysis, called: Called) -> Function | None:
    """The override that runs, where a registry is asked for one subclass and is declared to give their base."""
    callee = called.invocation.callee
    if type(callee) is not FunctionShape or called.kind != "call":
        return None
    declared = called.virtual or (callee.this if type(callee.this) is Class else None)
    named = subclass_looked_up(analysis, called.at, declared) if declared else None
    method = implementation_in(analysis, named, callee.at) if named else None
    return method if method and method.at != callee.at else None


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


def _is_hook(analysis: Analysis, callee: FunctionShape | Class) -> bool:
    """Whether a method does nothing, and so is there for subclasses to override."""
    node = analysis.node(callee.at)
    if type(node) is not ir.Func or node.name is None:
        return False
    return _is_empty(node) and ir.Assign not in map(type, node.body)


@query
def _is_protocol(analysis: Analysis, cls: Class) -> bool:
    return any(isinstance(base, str) and base.endswith(".Protocol") for base in supertypes(analysis, cls))


def _redirected(invocation: Invocation, method: Function) -> Invocation:
    holder = Class(Anchor(method.at.file, method.at.unit.rpartition(".")[0], 0))
    return replace(invocation, callee=FunctionShape(method.at, holder, ObjectShape(method.owner)))


def _bodies(analysis: Analysis, invocation: Invocation) -> tuple[tuple[Function, ...], bool]:
    """The bodies of an abstract method or a hook, on a receiver known only by type; and whether one is injected."""
    callee = invocation.callee
    this = callee.this if isinstance(callee, FunctionShape) else None
    if isinstance(this, Class) and _has_no_body(analysis, callee):  # an abstract class method is never the one meant
        this = ObjectShape(this)
    if not isinstance(this, ObjectShape) or this.exact or not isinstance(this.kind, Class):
        return (), False
    if not _has_no_body(analysis, callee) and not _is_hook(analysis, callee):
        return (), False
    chosen = dict(this.fields).get(_CHOSEN)
    method = implementation_in(analysis, chosen, callee.at) if isinstance(chosen, Class) else None
    return ((method,), True) if method else (tuple(implementations(analysis, this.kind, callee.at)), False)


def _dispatched(analysis: Analysis, invocation: Invocation) -> Iterator[Hop]:
    bodies, is_injected = _bodies(analysis, invocation)
    is_sole = len(bodies) == 1 and _has_no_body(analysis, invocation.callee)
    grade = EvidenceClass.SOLE_IMPLEMENTATION if is_sole else EvidenceClass.ONE_OF_SEVERAL
    why = "the container injects this implementation" if is_injected else grade.meaning
    for body in bodies if len(bodies) <= MAX_IMPLEMENTATIONS else ():
        yield Hop("dispatch", _redirected(invocation, body), Clue(why, body.at), grade)


class Cuts(Struct):
    """Where a walk left calls unfollowed: at its limit, and too far below a dependency."""

    stopped_before: Anchor | None = None
    too_deep: Anchor | None = None

    def losses(self, *, has_tables: bool) -> Iterator[Loss]:
        """Signing in nearly always goes too deep, so that is news only if it would pass for "no tables"."""
        if self.stopped_before:
            message = f"the search for tables stopped after {MAX_CALLS:,} calls, before this one"
            yield Loss("tables", Cause.BUDGET, message, self.stopped_before)
        if self.too_deep and not has_tables:
            message = f"a dependency was followed only {MAX_CALLS_BELOW_PROVIDER} calls deep"
            yield Loss("tables", Cause.BUDGET, message, self.too_deep)


def reach(analysis: Analysis, starts: Iterable[Step], cuts: Cuts | None = None) -> Iterator[Step]:
    """Breadth first, so that paths are short; what only a dependency or an event leads to comes last.

    If the walk is cut short, `cuts` is told where.
    """
    queues: list[deque[Step]] = [deque(), deque(), deque()]
    for start in starts:
        queues[2 * start.injected].append(start)
    seen: set[Invocation] = set()
    while queue := queues[0] or queues[1] or queues[2]:
        step = queue.popleft()
        if step.invocation in seen:
            continue
        if len(seen) == MAX_CALLS:
            if cuts is not None:
                cuts.stopped_before = step.invocation.callee.at
            return
        seen.add(step.invocation)
        yield step
        for hop in hops(analysis, step.invocation):
            below = step.below_provider + (hop.kind == "call") if step.injected and hop.kind != "inject" else 0
            if below > MAX_CALLS_BELOW_PROVIDER:
                if cuts is not None:
                    cuts.too_deep = cuts.too_deep or hop.clue.at
            elif hop.target not in seen:
                injected, deferred = step.injected or hop.kind == "inject", step.deferred or hop.kind == "event"
                queues[2 if injected else deferred].append(Step(hop.target, hop, step, injected, deferred, below))


@query
def uses(analysis: Analysis, invocation: Invocation) -> tuple[Use, ...]:
    """A function's own uses of tables."""
    return tuple(summary(analysis, invocation).of(Use))


@query
def losses(analysis: Analysis, invocation: Invocation) -> tuple[Loss, ...]:
    """What could not be followed in a function, and may have led to tables."""
    outcome, at = summary(analysis, invocation), invocation.callee.at
    lost = [fact for fact in outcome.of(Loss) if fact.subject == "tables"]
    lost += [fact.loss for fact in outcome.of(ClassHandedOver) if fact.key in models(analysis).by_key]
    lost += [Loss("tables", Cause.FAULT, fact.message, fact.at) for fact in outcome.of(Failure)]
    if outcome.exhausted:
        lost.append(Loss("tables", Cause.BUDGET, "the evaluation budget ran out", at))
    if (count := len(_bodies(analysis, invocation)[0])) > MAX_IMPLEMENTATIONS:
        lost.append(Loss("tables", Cause.BUDGET, f"this method has {count} implementations, too many to follow", at))
    return tuple(lost)
