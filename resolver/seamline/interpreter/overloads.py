"""Choosing among a Java method's overloads."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.domain.dialects import JAVA, dialect_of
from seamline.domain.frames import Frame
from seamline.domain.values import (
    RUNTIME,
    Class,
    Function,
    Instance,
    Seq,
    Text,
    Value,
    present,
)
from seamline.interpreter.state import State
from seamline.syntax import ir


def chosen_overload(run: State, function: Function, arguments: Sequence[Value]) -> Function:
    """Of Java's overloads, the one whose parameters fit best. In doubt, a method does not call itself."""
    if function.owner is None or function.at.node or dialect_of(function.at.file) is not JAVA:
        return function
    name = function.at.unit.rpartition(".")[2].partition("#")[0]
    candidates = []
    for holder in run.info(function.owner).lineage:
        for declared in run.info(holder).members.get(name, ()):
            at, node = run.definition(holder, declared)
            if type(node) is ir.Func:
                fixed = sum(not param.kind for param in node.params)
                if fixed == len(arguments) or fixed < min(len(node.params), len(arguments)):
                    candidates.append(Function(at, function.scope, function.this, holder))

    def fit(candidate: Function) -> tuple[int, bool, bool]:
        at, params = candidate.at, run.node_of(candidate).params
        frame = run.class_frame(candidate.owner or Class(at), candidate.this)
        pairs = zip((param for param in params if not param.kind), arguments, strict=False)
        is_current = any((one.file, one.unit) == (at.file, at.unit) for one in run.frames[-1:])
        score = sum(_fits(run, run.refine(argument), param.type, frame) for param, argument in pairs)
        return score, not is_current, not any(param.kind for param in params)

    return max(candidates, key=fit) if len(candidates) > 1 else next(iter(candidates), function)


def _fits(run: State, argument: Value, declared: ir.Node | None, frame: Frame) -> int:
    """Positive if the argument is of the type, negative if it cannot be."""
    given = next(iter(present(argument)), RUNTIME)
    if type(given) is Text and ir.dotted(declared) == "String":
        return 1
    wanted = run.refine(run.typed(RUNTIME, declared, frame))
    if type(given) is Instance and type(wanted) is Instance:
        return 1 if wanted.cls in run.info(given.cls).lineage else -1
    if isinstance(given, Instance | Seq | Text) and isinstance(wanted, Instance | Seq):
        return 1 if type(given) is type(wanted) else -1
    return 0
