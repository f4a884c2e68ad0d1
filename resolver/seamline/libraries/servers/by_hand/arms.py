"""Running one arm of a function's branches for its tables, without the arms that belong to other routes."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.invocations import Invocation
from seamline.domain.values import NOTHING, RUNTIME, Function, Value, literal, text
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import Library
from seamline.syntax import ir

library = Library("typescript")
_ARM = "by_hand.<arm>"


def arm_invocation(run: Context, function: Function, first: ir.Node) -> Invocation:
    """Of the arm that begins with this statement. A summary's key keeps names, and no numbers."""
    return run.invocation(function, [text(f"n{first.n}")], via=_ARM)


@library.function(_ARM)
def run_arm(call: Call) -> Value:
    function, first = call.argument(0), int((literal(call.argument(1)) or "n0")[1:])
    if type(function) is Function:
        node = call.run.node_of(function)
        call.run.enter(replace(function, node=replace(node, body=_down_to(node.body, first))), (), {}, RUNTIME)
    return NOTHING


def _down_to(body: ir.Nodes, first: int) -> ir.Nodes:
    """The statements that always run before the arm, and the arm itself."""
    for position, statement in enumerate(body):
        if any(one.n == first for one in ir.walk(statement)):
            before = tuple(one for one in body[:position] if type(one) is ir.Assign or not is_compound(one))
            if statement.n == first:
                return before + body[position:]
            callbacks = (one.body for one in ir.walk(statement) if type(one) is ir.Func)
            blocks = (*(getattr(statement, name, ()) for name in ("then", "otherwise", "body")), *callbacks)
            return before + next(filter(None, (_down_to(one, first) for one in blocks)), (statement,))
    return ()


def is_compound(statement: ir.Node) -> bool:
    """Whether some of it may not run."""
    return any(isinstance(one, ir.If | ir.Try | ir.Cond | ir.Func) for one in ir.walk(statement))


def leaves(body: ir.Nodes) -> bool:
    """Whether it ends in a return or a jump."""
    last = body[-1] if body else None
    return leaves(last.body) if isinstance(last, ir.Block | ir.Try) else isinstance(last, ir.Return | ir.Jump)
