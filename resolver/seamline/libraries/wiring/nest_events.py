"""NestJS's event emitter, and the buses of its CQRS module."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.domain.facts import Called
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Class, Function, Instance, Value, literal, literals, options, present
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import annotations_of, classes_mentioning
from seamline.rules.library import Library

library = Library("typescript")
_EMITTER, _CQRS = "@nestjs/event-emitter", "@nestjs/cqrs"
library.alias(f"{_EMITTER}.EventEmitter2", "eventemitter2.EventEmitter2")
_WILDCARDS = {"*": "[^.]+", "**": ".+"}
_HANDLERS = {"EventBus": "EventsHandler", "CommandBus": "CommandHandler", "QueryBus": "QueryHandler"}


@query
def _listeners(project: Project) -> tuple[tuple[str, Function], ...]:
    """Each with an expression for the names that it hears."""
    found = []
    for cls in classes_mentioning(project, "typescript", "OnEvent"):
        run = project.inspector(cls.at)
        for _, method in run.methods(cls):
            markers = (one for one in annotations_of(run, method) if one.path == f"{_EMITTER}.OnEvent")
            for marker in markers:
                # An array is one name, split into its namespaces.
                parts = ".".join(literals(marker.argument(0))).split(".")
                found.append((r"\.".join(_WILDCARDS.get(part) or re.escape(part) for part in parts), method))
    return tuple(found)


@library.method(f"{_EMITTER}.EventEmitter2", "emit", "emitAsync")
def emit(call: Call) -> Value:
    run, names = call.run, list(filter(None, map(literal, options(call.argument(0)))))
    for heard, method in _listeners(run.project) if names and run.mode is Mode.SUMMARY else ():
        if any(re.fullmatch(heard, name) for name in names):
            run.emit(Called(run.invocation(run.bound(method), call.arguments[1:]), call.at, "event"))
    return RUNTIME


@query
def _handlers(project: Project, decorator: str) -> tuple[tuple[Value, Class], ...]:
    return tuple(
        (message, cls)
        for cls in classes_mentioning(project, "typescript", decorator)
        for marker in annotations_of(project.inspector(cls.at), cls)
        for message in marker.arguments
        if marker.path == f"{_CQRS}.{decorator}" and type(message) is Class
    )


@library.method(f"{_CQRS}.EventBus", "publish")
@library.method((f"{_CQRS}.CommandBus", f"{_CQRS}.QueryBus"), "execute")
def deliver(call: Call) -> Value:
    """The sender awaits a command or a query, so only an event is deferred."""
    run, is_event = call.run, call.name == "publish"
    sent = [one.cls for one in present(run.refine(call.argument(0))) if type(one) is Instance]
    handlers = _handlers(run.project, _HANDLERS[call.path.split(".")[-2]]) if run.mode is Mode.SUMMARY else ()
    for cls in (cls for message, cls in handlers if message in sent):
        if type(method := run.member(run.instance_of(cls), "handle" if is_event else "execute")) is Function:
            run.emit(Called(run.invocation(method, call.arguments[:1]), call.at, "event" if is_event else "dispatch"))
    return RUNTIME


library.sends_events(("OnEvent", "cqrs"), ("emit", "emitAsync", "publish", "execute"))
