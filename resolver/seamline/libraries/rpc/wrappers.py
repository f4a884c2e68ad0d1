"""The function that does an operation's work, behind the wrappers that check its caller or its input."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.values import Function, Scope, Value
from seamline.rules.context import Context
from seamline.rules.declarations import name_of
from seamline.rules.handlers import function_given_to, function_in, holder_name, layers
from seamline.rules.slices import referenced_unit
from seamline.syntax import ir

_MAX_WRAPPERS = 6


def functions_of(run: Context, value: Value, written: Anchor) -> list[Function]:
    """The one that does the work, then the one that the library calls, if that is another.

    `written` is the expression that gives the value. Of several functions that a wrapper is handed, the last works.
    """
    found = layers(run, value, written)
    if given := _given_at(run, written):
        found += [] if any(one.at == given for one in found) else [Function(given)]
        found.sort(key=lambda one: one.at == given)
    while not given and 0 < len(found) < _MAX_WRAPPERS and (inner := _handed_to_maker(found[-1])):
        found.append(inner)
    return list({one.at: one for one in (*found[-1:], *found[:1])}.values())


def _given_at(run: Context, written: Anchor) -> Anchor | None:
    """The function literal among the arguments of a call that stands here, or in the constant named here."""
    node = run.project.node(written)
    if type(node) is ir.Name and (constant := referenced_unit(run.project, written)):
        declared = run.project.unit(constant.file, constant.unit)
        node, written = declared.value if type(declared) is ir.Assign else None, Anchor(constant.file, constant.unit, 0)
    given = function_given_to(node) if node else None
    return Anchor(written.file, written.unit, given.n) if given else None


def _handed_to_maker(closure: Function) -> Function | None:
    """A function from elsewhere that a closure has captured and calls: what its factory was given to wrap."""
    called = {ir.dotted(one.callee) for one in ir.walk(closure.node) if type(one) is ir.Call} if closure.node else ()
    scope: Scope | None = closure.scope
    while scope is not None and scope.parent is not None:
        for name, held in reversed(scope.variables.items()):
            inner = function_in(held) if name in called else None
            if inner and (inner.at.file, inner.at.unit) != (closure.at.file, closure.at.unit):
                return inner
        scope = scope.parent
    return None


def written_name(run: Context, function: Function, written: Anchor) -> tuple[str, Anchor]:
    """What the project calls it. One that a factory makes for many operations goes by the place that asks for it."""
    is_made_elsewhere = function.at.unit != written.unit or function.at.file != written.file
    is_shared = is_made_elsewhere and function.scope is not None and function.scope.parent is not None
    if is_shared and type(run.project.node(written)) is ir.Call and (named := holder_name(run.project, written)):
        return named
    return (holder_name(run.project, function.at) if function.at.node else None) or name_of(run, function)
