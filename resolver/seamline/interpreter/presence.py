"""Whether an optional parameter was given: `load(id?: Key)` tests `id`, and its caller plainly passes one.

The argument is unknown, yet it is an item of a list or a required number of the caller's. That it could be zero is
ignored. Text and flags are left out, since an empty or false one is passed on purpose.
"""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Frame
from seamline.domain.values import Unknown, Value
from seamline.interpreter.state import State
from seamline.rules.context import Project
from seamline.rules.slices import local_binders
from seamline.syntax import ir

_OVER_ITEMS = ("map", "flatMap", "forEach")
_MAY_BE_FALSE = frozenset({"string", "boolean", "any", "unknown"})


def given_parameters(run: State, function: ir.Func, arguments: Sequence[Value]) -> list[str]:
    """The optional parameters to which the call being made surely passes something."""
    return [
        param.target.id
        for position, (param, value) in enumerate(zip(function.params, arguments, strict=False))
        if param.optional and type(value) is Unknown and type(param.target) is ir.Name and not value.env
        if _is_key(param.type) and run.stack and _passes_something(run.analysis, run.stack[-1], position)
    ]


def is_present(run: State, test: ir.Node, frame: Frame) -> bool | None:
    """Decides `id`, `!id` and `id == null`, while the parameter still holds its argument."""
    match test:
        case ir.Name() if frame.given and test.id in frame.given:
            return run.evaluate(test, frame) is frame.given[test.id] or None
        case ir.Unary(op="not"):
            holds = is_present(run, test.operand, frame)
            return None if holds is None else not holds
        case ir.Binary(op="==" | "!=", left=ir.Name(), right=ir.Lit(value=None) | ir.Name(id="undefined")):
            return is_present(run, test.left, frame) and test.op == "!="
    return None


def _is_key(declared: ir.Node | None) -> bool:
    names = {one.id for one in ir.walk(declared) if type(one) is ir.Name} if declared else set()
    return "number" in names or (bool(names) and names.isdisjoint(_MAY_BE_FALSE))


@query
def _passes_something(project: Project, site: Anchor, position: int) -> bool:
    path = project.nodes_down_to(site)
    call = path[-1] if path else None
    argument = call.args[position] if type(call) is ir.Call and position < len(call.args) else None
    if type(argument) is not ir.Name or any(_assigns(one, argument.id) for one in ir.walk(path[0])):
        return False
    binder = local_binders(path).get(argument.id)
    if type(binder) is ir.Loop:
        return type(binder.target) is ir.Name
    if type(binder) is not ir.Param or type(binder.target) is not ir.Name or binder.optional or binder.default:
        return False
    return ir.dotted(binder.type) == "number" or any(_hands_items_to(one, binder) for one in path)


def _assigns(node: ir.Node, name: str) -> bool:
    return type(node) is ir.Assign and ir.dotted(node.target) == name


def _hands_items_to(call: ir.Node, param: ir.Param) -> bool:
    match call:
        case ir.Call(callee=ir.Member(name=name), args=(ir.Func(params=(first, *_)), *_)):
            return name in _OVER_ITEMS and first.n == param.n
    return False
