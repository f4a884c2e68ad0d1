"""A script's function types: what a function that is known only by its type returns, and passes to its callbacks."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.domain.frames import Frame
from seamline.domain.values import RUNTIME, UNION, Applied, Function, Unknown, Value
from seamline.interpreter.declared_types import SIGNATURE, frame_of
from seamline.interpreter.state import State
from seamline.syntax import ir


def result_by_type(run: State, callee: Unknown, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
    """Give up on a call, with what the callee's declared type still tells."""
    declared = callee.declared
    signature = declared and _signature_in(run.type_of(declared.node, frame_of(run, declared)))
    if not signature:
        return run.give_up(callee, arguments, keywords)
    node, frame = run.node_of(signature), run.frame_at(signature.at, signature.scope)
    expect_callbacks(run, node, frame, arguments)
    result = run.give_up(callee, arguments, keywords)
    return run.typed(result, node.returns, frame) if type(result) is Unknown else result


def expect_callbacks(run: State, function: ir.Func, frame: Frame, arguments: Sequence[Value]) -> None:
    """The function has no body to call them, so they will run with arguments of the types that it promises."""
    for param, callback in zip(function.params, arguments, strict=False):
        if type(callback) is Function and param.type and (given := _parameters_of(run, param.type, frame)):
            run.expect(callback, None, *given)


def with_types_of_variable(run: State, function: Anchor, arguments: list[Value]) -> list[Value]:
    """In `const list: Handler = (context) => …`, the variable's type gives those of the parameters."""
    top = run.analysis.unit(function.file, function.unit)
    if type(top) is not ir.Assign or top.type is None or top.value is None or top.value.n != function.node:
        return arguments
    declared = _parameters_of(run, top.type, run.frame_at(function))
    known = [typed if given is RUNTIME else given for given, typed in zip(arguments, declared, strict=False)]
    return known + (arguments[len(known) :] or declared[len(known) :])


def _parameters_of(run: State, declared: ir.Node, frame: Frame) -> list[Value]:
    if not (signature := _signature_in(run.type_of(declared, frame))):
        return []
    inside = run.frame_at(signature.at, signature.scope)
    return [run.typed(RUNTIME, one.type, inside) for one in run.node_of(signature).params if not one.kind]


def _signature_in(declared: Value) -> Function | None:
    """The type itself, or the first function type of a union."""
    if type(declared) is not Applied:
        return None
    if declared.generic == SIGNATURE and type(signature := declared.arguments[0]) is Function:
        return signature
    return next(filter(None, map(_signature_in, declared.arguments)), None) if declared.generic == UNION else None
