"""The decorators of a Python handler, and FastAPI's dependencies."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Guard, Handler
from seamline.domain.guards import Role, ServedRoute, names_credential
from seamline.domain.invocations import FunctionShape, ObjectShape
from seamline.domain.values import (
    Applied,
    Class,
    External,
    Function,
    Handle,
    Value,
)
from seamline.libraries.wiring.fastapi_depends import SERVE, dependency_guards
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Slot, annotation, fields, header_frame, parameters
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.rules.routers import library_of
from seamline.syntax import ir

library = Library("python")
_CREDENTIAL = "fastapi.<credential>"
library.role(Role.READS, _CREDENTIAL)


def handler_function(handler: Handler | None) -> Function | None:
    callee = handler.runs[0].callee if handler and handler.runs else None
    return Function(callee.at, owner=callee.owner) if isinstance(callee, FunctionShape) else None


def handler_class(handler: Handler | None) -> Class | None:
    """The class of the object that it runs on, which may have inherited it."""
    callee = handler.runs[0].callee if handler and handler.runs else None
    if not isinstance(callee, FunctionShape):
        return callee
    return (
        callee.this.kind
        if isinstance(callee.this, ObjectShape) and isinstance(callee.this.kind, Class)
        else callee.owner
    )


@library.guards
def decorated(project: Project, route: ServedRoute) -> tuple[Guard, ...]:
    function = handler_function(route.endpoint.handler)
    return (
        decorator_guards(project, function, route.endpoint.at) if function and function.at.file.endswith(".py") else ()
    )


@query
def decorator_guards(project: Project, definition: Function | Class, registered: Anchor | None) -> tuple[Guard, ...]:
    """A decorator above the one that registers the route is never run for a request."""
    run = project.inspector(definition.at)
    node = project.node(definition.at)
    if not isinstance(node, ir.Func | ir.ClassDef) or not node.decorators:
        return ()
    frame = header_frame(run, definition)
    places = [frame.at(one) for one in node.decorators]
    below = node.decorators[places.index(registered) + 1 :] if registered in places else node.decorators
    guards: list[Guard] = []
    for written in below:
        callee = run.evaluate(written.callee if type(written) is ir.Call else written, frame)
        if type(callee) is External and callee.receiver is not None:  # a method of a router, such as another route
            continue
        if callee == External("django.utils.decorators.method_decorator"):
            callee = annotation(run, written, frame).argument(0, "decorator")
        elif type(callee) is External:
            callee = run.evaluate(written, frame)
        guards += guards_of(run, [callee], frame.at(written))
    return tuple(guards)


@query
def dependencies(project: Project, function: Function) -> tuple[tuple[str, Guard], ...]:
    """Those of its parameters, and of its class's fields, with the headers and cookies that carry a credential."""
    run = project.inspector(function.at)
    lineage = run.info(function.owner).lineage if function.owner else ()
    slots = [*(slot for holder in lineage for slot in fields(run, holder)), *parameters(run, function)]
    return tuple((slot.name, guard) for slot in slots for guard in _injected(project.inspector(function.at), slot))


def _injected(run: Context, slot: Slot) -> Iterator[Guard]:
    declared = slot.declared()
    markers: list[Value] = list(declared.arguments[1:]) if type(declared) is Applied else []
    markers += [slot.value()] if isinstance(slot.written, ir.Call | ir.Name | ir.Member) else []
    bare = declared.arguments[0] if type(declared) is Applied and declared.arguments else declared
    yield from dependency_guards(run, run.seq(markers), slot.at, bare)
    kinds = {marker.kind if type(marker) is Handle else library_of(marker) for marker in markers}
    is_credential = "fastapi.Cookie" in kinds or ("fastapi.Header" in kinds and names_credential(slot.name))
    if is_credential and not _has_default_text(slot):
        yield Guard(slot.at, library=_CREDENTIAL, name=slot.name)


def _has_default_text(slot: Slot) -> bool:
    """A request that sends nothing is then taken to have sent that."""
    given = slot.written
    if type(given) is ir.Call:
        named = (one.value for one in given.args if type(one) is ir.Keyword and one.name == "default")
        given = next(named, given.args[0] if given.args else None)
    return type(given) is ir.Str and bool(given.value)


library.guard_inputs[SERVE] = dependencies
