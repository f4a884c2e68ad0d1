"""An application that a library with no model wraps. Its routes stay, and the wrapper may serve more."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.facts import Loss
from seamline.domain.frames import Frame
from seamline.domain.values import Cause, Handle, Unknown, Value
from seamline.interpreter.state import State
from seamline.rules.routers import routers_in
from seamline.syntax import ir


def router_behind_wrapper(run: State, node: ir.Assign, result: Unknown, frame: Frame) -> Value | None:
    """For `app = Middleware(app)`."""
    if type(node.target) is not ir.Name or type(node.value) is not ir.Call:
        return None
    if node.target.id not in [ir.dotted(one.value if type(one) is ir.Keyword else one) for one in node.value.args]:
        return None
    held = run.evaluate(node.target, frame)
    routers = routers_in(run, held)
    for router in routers:
        _note_wrapper(run, result.library, router, result.at or run.site)
    return held if routers else None


def router_made_for_wrapper(run: State, library: str, given: Value, at: Anchor) -> Handle | None:
    """For `wrap(express())`: nothing else holds the router, so whatever is added to the result is meant for it."""
    if type(given) is not Handle or not given.identity or not run.is_router(given):
        return None
    call = run.analysis.node(at)
    if type(call) is not ir.Call or not call.args or given.identity.at != Anchor(at.file, at.unit, call.args[0].n):
        return None
    _note_wrapper(run, library, given, at)
    return given


def _note_wrapper(run: State, library: str, router: Handle, at: Anchor) -> None:
    message = f"`{library}`, which has no model, wraps the application and may serve more"
    run.emit(Loss("routes", Cause.UNMODELLED_CALL, message, at, router.identity))
