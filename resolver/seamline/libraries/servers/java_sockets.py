"""WebSockets in Java: classes with `@ServerEndpoint`, and the handlers that are registered with Spring."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import WEBSOCKET, Endpoint, Fact, Handler, Matching
from seamline.domain.values import Class, Function, Instance, Value, items
from seamline.libraries.servers import java_paths
from seamline.libraries.wiring.java_annotations import annotated_classes, find, inherited, method_families
from seamline.libraries.wiring.java_modules import application_of
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import name_of, real_files
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

_ROOTS = ("jakarta.websocket", "javax.websocket")
_ENDPOINT = tuple(f"{root}.server.ServerEndpoint" for root in _ROOTS)
_EVENTS = tuple(f"{root}.On{event}" for root in _ROOTS for event in ("Open", "Message", "Close", "Error"))
_SPRING = "org.springframework.web.socket.config.annotation"
_REGISTRIES = ("WebSocketHandlerRegistry", "StompEndpointRegistry")
_REGISTRATION = f"{_SPRING}.WebSocketHandlerRegistration"
_SPRING_EVENTS = (
    *("afterConnectionEstablished", "afterConnectionClosed", "handleTransportError"),
    *(f"handle{kind}Message" for kind in ("", "Text", "Binary", "Pong")),
)

library = Library("java")
library.declare(*_ENDPOINT, *_EVENTS)
MATCHING = Matching("Jakarta WebSocket", "specificity", "strict")


def _as_handler(run: Context, cls: Class, callbacks: Sequence[Function]) -> Handler:
    """The class stands for the socket, over whose life all of its callbacks run."""
    return Handler(*name_of(run, cls), tuple(map(run.invocation, callbacks)))


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    marked = annotated_classes(project, *_ENDPOINT)
    for module, endpoints in java_paths.by_application(project, marked, _annotated, ()).items():
        yield from java_paths.served(module, MATCHING, java_paths.context_path(project, module), endpoints)


@query
def _annotated(project: Project, cls: Class, module: str) -> tuple[Endpoint, ...]:
    run = project.inspector(cls.at)
    if (mark := find(run, cls, *_ENDPOINT)) is None:
        return ()
    callbacks = [family[0] for family in method_families(run, cls) if inherited(run, family, *_EVENTS)]
    router, target = java_paths.router_of(module, MATCHING.framework), _as_handler(run, cls, callbacks)
    paths = java_paths.mapped_paths(project, module, mark.argument(0, "value"), jaxrs=True)
    return tuple(Endpoint(router, (WEBSOCKET,), path, target, mark.at) for path in paths)


class _Socket(Fact, frozen=True):
    """`served_by` is None for STOMP, which Spring speaks itself."""

    served_by: Value | None
    path: Value
    at: Anchor


@library.method(f"{_SPRING}.WebSocketHandlerRegistry", "addHandler")
@library.method(_REGISTRATION, "addHandler")
def add_handler(call: Call) -> Value:
    served_by = call.run.refine(call.argument(0))
    call.run.emit(*(_Socket(served_by, path, call.at) for given in call.arguments[1:] for path in items(given)))
    return call.make(_REGISTRATION)


@library.method(_REGISTRATION, "addInterceptors", "setAllowedOrigins", "setAllowedOriginPatterns")
@library.method(_REGISTRATION, "setHandshakeHandler")
def configured(call: Call) -> Value:
    return call.receiver


@library.method(f"{_SPRING}.StompEndpointRegistry", "addEndpoint")
def add_stomp_endpoint(call: Call) -> Value:
    call.run.emit(*(_Socket(None, path, call.at) for given in call.arguments for path in items(given)))
    return call.make(_REGISTRATION)


def spring_endpoints(project: Project, framework: str) -> Iterator[Endpoint]:
    files = real_files(project, "java", *_REGISTRIES)
    units = dict.fromkeys(unit for file in files for word in _REGISTRIES for unit in mentions(project, file, word))
    for socket in (one for unit in units for one in project.effects_of(unit).of(_Socket)):
        module = application_of(project, socket.at.file)
        target = _spring_handler(project, socket.served_by.cls) if type(socket.served_by) is Instance else None
        router, is_lost = java_paths.router_of(module, framework), target is None and socket.served_by is not None
        for path in java_paths.mapped_paths(project, module, socket.path):
            yield Endpoint(router, (WEBSOCKET,), path, target, socket.at, is_lost=is_lost)


def _spring_handler(project: Project, cls: Class) -> Handler:
    run = project.inspector(cls.at)
    methods = (family[0] for family in method_families(run, cls))
    return _as_handler(run, cls, [one for one in methods if ir.dotted(run.node_of(one).name) in _SPRING_EVENTS])
