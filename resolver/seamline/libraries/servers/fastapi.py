"""FastAPI and Starlette: applications, routers, mounts and routes."""

from __future__ import annotations

import re
from itertools import product

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import (
    ANY_METHOD,
    WEBSOCKET,
    Application,
    Endpoint,
    Handler,
    Matching,
    Path,
    Rewrite,
)
from seamline.domain.frames import Mode
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    FALSE,
    NOTHING,
    Class,
    Function,
    Handle,
    Identity,
    Value,
    items,
    literal,
    literals,
    present,
    unwrapped,
)
from seamline.libraries.wiring.fastapi_depends import SERVE, providers
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.declarations import name_of
from seamline.rules.library import CALLED, Library
from seamline.rules.routers import handler, paths, split_pattern

APP, ROUTER = "fastapi.FastAPI", "fastapi.APIRouter"
STARLETTE, PLAIN_ROUTER = "starlette.applications.Starlette", "starlette.routing.Router"
ROUTERS = (APP, ROUTER, STARLETTE, PLAIN_ROUTER)
_DECORATOR, _ENTRY = "fastapi.<route>", "starlette.<entry>"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")

library = Library(
    "python",
    server_words=("FastAPI", "APIRouter", "Starlette", "InferringRouter", "Cadwyn", "VersionedAPIRouter"),
    routers=ROUTERS,
)
library.alias("fastapi", "fastapi.routing", "fastapi.applications", "fastapi.params", "fastapi.param_functions")
library.alias(ROUTER, "fastapi_utils.inferring_router.InferringRouter")
library.alias(APP, "cadwyn.Cadwyn")
library.alias(ROUTER, "cadwyn.VersionedAPIRouter")

MATCHING = Matching("Starlette", "registration", "redirect")
_PARAMETER = re.compile(r"\{([a-zA-Z_]\w*)(?::([a-zA-Z_]\w*))?\}")
_CONVERTERS = {
    "int": "[0-9]+",
    "float": r"[0-9]+(\.[0-9]+)?",
    "uuid": "[0-9a-fA-F]{8}-?[0-9a-fA-F]{4}-?[0-9a-fA-F]{4}-?[0-9a-fA-F]{4}-?[0-9a-fA-F]{12}",
}


class Router(Struct, frozen=True):
    """As constructed: later edits of a router's attributes are not followed."""

    prefixes: tuple[Path, ...] = (Path(),)
    injects: tuple[Invocation, ...] = ()


def starlette_pattern(path: str) -> RoutePattern:
    return split_pattern(path, _PARAMETER, lambda one: Parameter(one[1], _CONVERTERS.get(one[2]), one[2] == "path"))


@library.function(*ROUTERS)
def create(call: Call) -> Value:
    prefixes = tuple(paths(call.keyword("prefix"), starlette_pattern))
    router = call.make(call.path, Router(prefixes, providers(call.run, call.keyword("dependencies"))))
    assert router.identity
    if call.path in (APP, STARLETTE):
        strict = call.keyword("redirect_slashes") == FALSE
        call.run.emit(
            Application(router.identity, Matching("Starlette", "registration", "strict") if strict else MATCHING)
        )
    if call.path == APP and (root := (literal(call.keyword("root_path")) or "").rstrip("/")):
        clue = Clue(f"`root_path` takes `{root}` off", call.at)
        call.run.emit(Rewrite(re.escape(root) + "(/.*)", r"\1", clue, f"{call.at.file}:root_path"))
    _add_entries(call, router.identity, call.argument(0 if call.path == PLAIN_ROUTER else None, "routes"))
    return router


@library.attribute((APP, STARLETTE), "router")
def own_router(call: Call) -> Value:
    return call.receiver


@library.method(ROUTERS, *_VERBS, "api_route", "route", "websocket", "websocket_route")
def route_decorator(call: Call) -> Value:
    fields = {
        "router": _routed_by(call),
        "path": call.argument(0, "path"),
        "dependencies": call.keyword("dependencies"),
        "name": call.keyword("name"),
    }
    return call.make(
        _DECORATOR, _methods(call, call.argument(1 if call.name == "route" else None, "methods")), **fields
    )


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    given = call.handle.fields
    if call.handle.identity and "router" in given:
        at = call.handle.identity.at
        _add(
            call,
            given["router"],
            call.handle.state,
            given["path"],
            call.argument(0),
            given["dependencies"],
            at,
            given["name"],
        )
    return call.argument(0)


@library.method(ROUTERS, "add_api_route", "add_route", "add_api_websocket_route", "add_websocket_route")
def add_route(call: Call) -> Value:
    methods = _methods(call, call.argument(2 if call.name == "add_route" else None, "methods"))
    endpoint = call.arguments[1] if len(call.arguments) > 1 else call.keywords.get("endpoint") or call.keyword("route")
    _add(
        call,
        _routed_by(call),
        methods,
        call.argument(0, "path"),
        endpoint,
        call.keyword("dependencies"),
        call.at,
        call.keyword("name"),
    )
    return NOTHING


@library.method(ROUTERS, "include_router")
def include_router(call: Call) -> Value:
    injects = _state(call.handle).injects + providers(call.run, call.keyword("dependencies"))
    given = paths(call.keyword("prefix"), starlette_pattern)
    prefixes = [own + prefix for own in _state(call.handle).prefixes for prefix in given]
    routers.mount(call, call.receiver, call.argument(0, "router"), prefixes, injects=injects)
    return NOTHING


@library.method(APP, "generate_and_include_versioned_routers")
def include_versioned(call: Call) -> Value:
    """Cadwyn picks the version by a header, so every version has the same paths."""
    for router in call.arguments:
        routers.mount(call, call.receiver, router, [Path()])
    return NOTHING


@library.method(ROUTERS, "mount")
def mount(call: Call) -> Value:
    _mount(
        call,
        call.receiver,
        call.argument(1, "app"),
        _mount_paths(call.argument(0, "path"), call.argument(2, "name")),
        call.at,
    )
    return NOTHING


@library.function("starlette.routing.Route", "starlette.routing.WebSocketRoute", "starlette.routing.Mount")
@library.function("fastapi.APIRoute", "fastapi.Mount")
def entry(call: Call) -> Value:
    path = call.argument(0, "path")
    if call.name != "Mount":
        methods = _methods(call, call.keyword("methods"))
        return call.make(_ENTRY, methods, path=path, endpoint=call.argument(1, "endpoint"), name=call.keyword("name"))
    return call.make(
        _ENTRY, path=path, app=call.argument(1, "app"), routes=call.argument(2, "routes"), name=call.argument(3, "name")
    )


def _add_entries(call: Call, router: Identity, entries: Value) -> None:
    for one in items(entries):
        if type(one) is not Handle or one.kind != _ENTRY or one.identity is None:
            continue
        given, at = one.fields, one.identity.at
        if "endpoint" in given:
            _add(
                call,
                Handle(ROUTER, {}, None, router),
                one.state,
                given["path"],
                given["endpoint"],
                NOTHING,
                at,
                given["name"],
            )
            continue
        _add_entries(call, one.identity, given["routes"])
        child = given["app"] if present(given["app"]) else Handle(ROUTER, {}, None, one.identity)
        _mount(call, Handle(ROUTER, {}, None, router), child, _mount_paths(given["path"], given["name"]), at)


def _mount_paths(path: Value, name: Value) -> list[Path]:
    namespace = Path(names=tuple(f"{one}:" for one in literals(name)))
    return [prefix + namespace for prefix in paths(path, _mount_pattern)]


def _mount_pattern(path: str) -> RoutePattern:
    return starlette_pattern(path.rstrip("/"))


def _methods(call: Call, given: Value) -> tuple[str, ...]:
    if "websocket" in call.name.lower():
        return (WEBSOCKET,)
    named = [call.name] if call.name in _VERBS else literals(given) or ["GET" if given == NOTHING else ANY_METHOD]
    return tuple(dict.fromkeys(name.upper() for name in named))


def _routed_by(call: Call) -> Value:
    """Starlette's own methods know nothing of a router's prefix and dependencies."""
    is_plain = call.name.removeprefix("add_") in ("route", "websocket_route")
    return Handle(ROUTER, {}, None, call.handle.identity) if is_plain else call.receiver


def _state(router: Handle) -> Router:
    return router.state if isinstance(router.state, Router) else Router()


def _add(
    call: Call,
    router: Value,
    methods: tuple[str, ...],
    path: Value,
    endpoint: Value,
    dependencies: Value,
    at: Anchor,
    name: Value,
) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS:
        return
    state = _state(router) if type(router) is Handle else Router()
    injects = state.injects + providers(run, dependencies)
    served: dict[tuple[str, ...], Handler | None] = {methods: handler(run, endpoint, SERVE)}
    if type(view := unwrapped(endpoint)) is Class and methods != (WEBSOCKET,):  # an HTTPEndpoint
        instance = run.instance_of(view)
        verbs = [verb for verb in _VERBS if run.has_member(instance, verb)]
        served = {(verb.upper(),): handler(run, run.member(instance, verb)) for verb in verbs} or served
    full = [prefix + own for prefix in state.prefixes for own in paths(path, starlette_pattern)]
    for names, target in served.items():
        default = name_of(run, view)[0] if isinstance(view, Function | Class) else ""
        named = [one + Path(names=(literal(name) or default,)) for one in full]
        routers.add_route(call, router, names, named, target, at=at, injects=injects, matching=MATCHING)


def _mount(call: Call, parent: Value, child: Value, prefixes: list[Path], at: Anchor) -> None:
    """Any ASGI application can be mounted. One that is no router keeps its routes to itself."""
    if routers.routers_in(call.run, child):
        routers.mount(call, parent, child, prefixes, at=at)
        return
    below = Path(RoutePattern.of("/", Parameter("rest", None, True)))
    for router, prefix in product(routers.routers_in(call.run, parent), prefixes):
        if router.identity and prefix.pattern.tokens:
            call.run.emit(
                Endpoint(router.identity, (ANY_METHOD,), prefix + below, None, at, call.run.condition, hidden=True)
            )
