"""FastAPI and Starlette: applications, routers, mounts and routes."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.domain.facts import (
    WEBSOCKET,
    Guard,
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
    RUNTIME,
    Class,
    External,
    Handle,
    Unknown,
    Value,
    literal,
    literals,
    present,
    text,
    unwrapped,
)
from seamline.libraries.wiring.fastapi_depends import SERVE, dependency_guards, providers
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.declarations import name_of
from seamline.rules.handlers import function_in
from seamline.rules.library import CALLED, DECORATED, Library
from seamline.rules.middleware import add_middleware, flattened, guards_of
from seamline.rules.routers import behind_middleware, handler, method_names, paths, routers_in, split_pattern
from seamline.semantics.program import headers, unit_order
from seamline.syntax import ir

APP, ROUTER = "fastapi.FastAPI", "fastapi.APIRouter"
STARLETTE, PLAIN_ROUTER = "starlette.applications.Starlette", "starlette.routing.Router"
ROUTERS = (APP, ROUTER, STARLETTE, PLAIN_ROUTER)
_DECORATOR, _ENTRY = "fastapi.<route>", "starlette.<entry>"
_MOUNT, _LIST, _INSTALLER = "starlette.<mount>", "starlette.<routes>", "starlette.<middleware>"
_MIDDLEWARE = (
    "cors.CORSMiddleware", "gzip.GZipMiddleware", "sessions.SessionMiddleware", "trustedhost.TrustedHostMiddleware",
    "httpsredirect.HTTPSRedirectMiddleware", "authentication.AuthenticationMiddleware",
)  # fmt: skip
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
library.declare(*(f"{kind}.{DECORATED}" for kind in (APP, STARLETTE)))

MATCHING = Matching("Starlette", "registration", "redirect")
_STRICT = Matching("Starlette", "registration", "strict")
API_ROUTE = Matching("Starlette", "registration", "redirect", head="never")
_PARAMETER = re.compile(r"\{([a-zA-Z_]\w*)(?::([a-zA-Z_]\w*))?\}")
_CONVERTERS = {
    "int": "[0-9]+",
    "float": r"[0-9]+(\.[0-9]+)?",
    "uuid": "[0-9a-fA-F]{8}-?[0-9a-fA-F]{4}-?[0-9a-fA-F]{4}-?[0-9a-fA-F]{4}-?[0-9a-fA-F]{12}",
}


class Router(Struct, frozen=True):
    """Of later edits of a router's attributes, only those of its prefix are followed."""

    prefixes: tuple[Path, ...] = (Path(),)
    injects: tuple[Invocation, ...] = ()
    guards: tuple[Guard, ...] = ()


class _Route(Struct, frozen=True):
    """What a decorator, a method or a `Route` is told. A `plain` one is Starlette's, and knows no dependencies."""

    methods: tuple[str, ...]
    path: Value
    name: Value
    dependencies: Value
    is_plain: bool
    at: Anchor


def starlette_pattern(path: str) -> RoutePattern:
    return split_pattern(path, _PARAMETER, lambda one: Parameter(one[1], _CONVERTERS.get(one[2]), one[2] == "path"))


def _state(router: Value) -> Router:
    return router.state if type(router) is Handle and isinstance(router.state, Router) else Router()


@library.function(*ROUTERS)
def create(call: Call) -> Value:
    run, needs = call.run, call.keyword("dependencies")
    prefixes = tuple(paths(call.keyword("prefix"), starlette_pattern))
    router = call.make(call.path, Router(prefixes, providers(run, needs), dependency_guards(run, needs, call.at)))
    if call.path == ROUTER:
        router.fields["prefix"] = call.keyword("prefix") if present(call.keyword("prefix")) else text("")
    if call.path in (APP, STARLETTE):
        routers.serve(call, router, _STRICT if call.keyword("redirect_slashes") == FALSE else MATCHING)
    if call.path == APP and (root := (literal(call.keyword("root_path")) or "").rstrip("/")):
        clue = Clue(f"`root_path` takes `{root}` off", call.at)
        run.emit(Rewrite(re.escape(root) + "(/.*)", r"\1", clue, f"{call.at.file}:root_path"))
    if run.mode is Mode.EFFECTS:
        _add_entries(
            call,
            router,
            call.arguments[0] if call.path == PLAIN_ROUTER and call.arguments else call.keywords.get("routes", NOTHING),
        )
        add_middleware(call, router, guards_of(run, present(call.keywords.get("middleware")), call.at), "router")
        _start(call, router)
    return router


def _start(call: Call, app: Value) -> None:
    """An application's `lifespan` may add routers to it. They count as added before all others."""
    lifespan = function_in(call.keywords.get("lifespan", NOTHING))
    if lifespan and _hands_on(call.run.node_of(lifespan), int(lifespan.this is not None)):
        call.run.call(lifespan, (app,))


def _hands_on(function: ir.Func, position: int) -> bool:
    """Whether it calls, or passes on, the parameter there. Most only open connections and fill `state`."""
    own = [ir.dotted(param.target) for param in function.params[position : position + 1]]
    calls = (node for node in ir.walk(function) if type(node) is ir.Call)
    given = (one for node in calls for one in (*node.args, *ir.children(node.callee)))
    return any(ir.dotted(one.value if type(one) is ir.Keyword else one) in own for one in given)


@library.method(ROUTER, "prefix=")
def set_prefix(call: Call) -> Value:
    """It holds for the routes that are added from here on."""
    if call.run.owns(router := call.handle):
        prefixes = tuple(paths(call.argument(0), starlette_pattern))
        above, below = (False, False) if call.run.mode is Mode.EFFECTS else _has_routes_around(call)
        if above:  # a module's router has one value for all its routes
            changing = paths(Unknown("a router's prefix that changes among its routes"), starlette_pattern)
            prefixes = tuple(changing) if below else _state(router).prefixes
        router.state = replace(_state(router), prefixes=prefixes)
        call.run.store(router, "prefix", call.argument(0))
    return NOTHING


def _has_routes_around(call: Call) -> tuple[bool, bool]:
    """Whether its file has routes above the call, and whether below."""
    project, file = call.run.project, call.at.file
    order = unit_order(project, file)
    routes = (key for key, one in headers(project, file).items() if any(f" {verb} " in one.head for verb in _VERBS))
    are_above = {order[key] < order.get(call.at.unit, 0) for key in routes}
    return True in are_above, False in are_above


@library.attribute((APP, STARLETTE), "state")
def shared_state(call: Call) -> Value | None:
    """What is put there is known in the run that makes the application."""
    if call.run.mode is Mode.EFFECTS and call.run.owns(call.handle):
        return call.handle.fields.setdefault("state", call.run.call(External("types.SimpleNamespace")))
    return None


@library.attribute((APP, STARLETTE), "router")
def own_router(call: Call) -> Value:
    return call.receiver


@library.method((APP, STARLETTE), "redirect_slashes=")
def set_redirect_slashes(call: Call) -> Value:
    if call.argument(0) == FALSE:
        routers.serve(call, call.receiver, _STRICT)
    return NOTHING


# Routes


def _described(call: Call) -> _Route:
    kind = call.name.removeprefix("add_")
    given = method_names(call.argument({"route": 1, "add_route": 2}.get(call.name), "methods"))
    methods = (WEBSOCKET,) if "websocket" in kind.lower() else (kind.upper(),) if kind in _VERBS else given or ("GET",)
    is_plain = kind in ("route", "websocket_route", "Route", "WebSocketRoute")
    return _Route(
        methods, call.argument(0, "path"), call.keyword("name"), call.keyword("dependencies"), is_plain, call.at
    )


def _held(call: Call, kind: str, **fields: Value) -> Value:
    """A handle's state must be hashable, so the values go in its fields."""
    route = _described(call)
    given = {"path": route.path, "name": route.name, "dependencies": route.dependencies}
    return call.make(kind, (route.methods, route.is_plain), **given, **fields)


def _route_in(handle: Handle) -> _Route | None:
    if handle.identity is None or "path" not in handle.fields:
        return None
    (methods, is_plain), given = handle.state, handle.fields
    return _Route(methods, given["path"], given["name"], given["dependencies"], is_plain, handle.identity.at)


@library.method(ROUTERS, *_VERBS, "api_route", "route", "websocket", "websocket_route")
def route_decorator(call: Call) -> Value:
    """A router's verbs go through `api_route`, and that through `add_api_route`, either of which may be its own."""
    run, options = call.run, dict(call.keywords)
    if call.handle.kind == ROUTER and call.name in (*_VERBS, "api_route"):
        options |= {"methods": run.seq([text(call.name.upper())])} if call.name in _VERBS else {}
        options["path"] = call.argument(0, "path")
        if call.name in _VERBS and routers.overrides(call, "api_route"):
            return run.call(run.member(call.this, "api_route"), (), options)
        if routers.overrides(call, "add_api_route"):
            return call.make(_DECORATOR, own=run.member(call.this, "add_api_route"), options=run.record(options))
    return _held(call, _DECORATOR, router=call.receiver)


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    if own := call.handle.fields.get("own"):
        options = call.run.merged(call.handle.fields["options"]).fields
        call.run.call(own, (options.pop("path"), call.argument(0)), options)
    elif route := _route_in(call.handle):
        router = call.handle.fields["router"]
        _add(call, router, Router() if route.is_plain else _state(router), route, call.argument(0))
    return call.argument(0)


@library.method(ROUTERS, "add_api_route", "add_route", "add_api_websocket_route", "add_websocket_route")
def add_route(call: Call) -> Value:
    endpoint = call.arguments[1] if len(call.arguments) > 1 else call.keywords.get("endpoint") or call.keyword("route")
    route = _described(call)
    _add(call, call.receiver, Router() if route.is_plain else _state(call.receiver), route, endpoint)
    return NOTHING


def _add(call: Call, router: Value, state: Router, route: _Route, endpoint: Value) -> None:
    run, view = call.run, unwrapped(endpoint)
    if run.mode is not Mode.EFFECTS:
        return
    injects = state.injects + providers(run, route.dependencies)
    guards = state.guards + dependency_guards(run, route.dependencies, route.at)
    served: dict[tuple[str, ...], Handler | None] = {route.methods: handler(run, endpoint, SERVE)}
    if type(view) is Class and route.methods != (WEBSOCKET,):  # an HTTPEndpoint
        instance = run.instance_of(view)
        verbs = [verb for verb in _VERBS if run.has_member(instance, verb)]
        served = {(verb.upper(),): handler(run, run.member(instance, verb)) for verb in verbs} or served
    full = [prefix + own for prefix in state.prefixes for own in paths(route.path, starlette_pattern)]
    for methods, target in served.items():
        name = literal(route.name) or (name_of(run, view)[0] if type(view) is Class else target.name if target else "")
        routers.add_route(
            call, router, methods, [one + Path(names=(name,)) for one in full], target, given=endpoint,
            at=route.at, injects=injects, guards=guards, matching=MATCHING if route.is_plain else API_ROUTE,
        )  # fmt: skip


# Mounts


@library.method(ROUTERS, "include_router")
def include_router(call: Call) -> Value:
    run, own, needs = call.run, _state(call.receiver), call.keyword("dependencies")
    given = paths(call.keyword("prefix"), starlette_pattern)
    routers.mount(
        call, call.receiver, call.argument(0, "router"), [head + tail for head in own.prefixes for tail in given],
        injects=own.injects + providers(run, needs), guards=own.guards + dependency_guards(run, needs, call.at),
    )  # fmt: skip
    return NOTHING


@library.method(APP, "generate_and_include_versioned_routers")
def include_versioned(call: Call) -> Value:
    """Cadwyn picks the version by a header, so every version has the same paths."""
    for router in call.arguments:
        routers.mount(call, call.receiver, router, [Path()])
    return NOTHING


@library.method(ROUTERS, "mount")
def mount(call: Call) -> Value:
    _mount(call, call.receiver, call.argument(1, "app"), call.argument(0, "path"), call.argument(2, "name"), call.at)
    return NOTHING


def _mount(call: Call, parent: Value, given: Value, path: Value, name: Value, at: Anchor) -> None:
    """Any ASGI application can be mounted. One that is no router keeps its routes to itself."""
    namespace = Path(names=tuple(f"{one}:" for one in literals(name)))
    prefixes = [one + namespace for one in paths(path, lambda written: starlette_pattern(written.rstrip("/")))]
    child = behind_middleware(call.run, given)
    if routers_in(call.run, child):
        routers.mount(call, parent, child, prefixes, at=at)
    else:
        routers.mount_foreign(call, parent, child, prefixes, at)


# Lists of routes


@library.function("starlette.routing.Route", "starlette.routing.WebSocketRoute")
@library.function("fastapi.APIRoute", "fastapi.APIWebSocketRoute")
def route_entry(call: Call) -> Value:
    return _held(call, _ENTRY, endpoint=call.argument(1, "endpoint"))


@library.function("starlette.routing.Mount", "fastapi.Mount")
def mount_entry(call: Call) -> Value:
    given = {name: call.argument(at, name) for at, name in enumerate(("path", "app", "routes", "name"))}
    return call.make(_MOUNT, middleware=call.keywords.get("middleware", NOTHING), **given)


@library.attribute(ROUTERS, "routes")
def route_list(call: Call) -> Value:
    return Handle(_LIST, {"router": call.receiver}, None, None)


@library.method(_LIST, "append", "extend", "insert")
def add_to_list(call: Call) -> Value:
    if call.arguments and call.run.mode is Mode.EFFECTS:
        _add_entries(call, call.handle.fields.get("router", RUNTIME), call.arguments[-1])
    return NOTHING


@library.method(_LIST, "<each>")
def listed(call: Call) -> Value:
    """Spread into another list, it stands for all its routes."""
    return call.run.seq([call.receiver])


def _add_entries(call: Call, router: Value, entries: Value) -> None:
    for one in (option for item in flattened(present(entries)) for option in present(item)):
        if type(one) is not Handle:
            routers.mount(call, router, one, [Path()])
        elif one.kind == _LIST:
            routers.mount(call, router, one.fields.get("router", RUNTIME), [Path()])
        elif one.kind == _ENTRY and (route := _route_in(one)):
            _add(call, router, Router(), route, one.fields["endpoint"])
        elif one.kind == _MOUNT and one.identity:
            given, inside, at = one.fields, Handle(PLAIN_ROUTER, {}, None, one.identity), one.identity.at
            _add_entries(call, inside, given["routes"])
            add_middleware(call, inside, guards_of(call.run, present(given["middleware"]), at), "router")
            _mount(call, router, given["app"] if present(given["app"]) else inside, given["path"], given["name"], at)


# Middleware


@library.function(*(f"{package}.middleware.{name}" for package in ("starlette", "fastapi") for name in _MIDDLEWARE))
def around(call: Call) -> Value:
    return call.argument(0, "app")


@library.function("starlette.middleware.Middleware", "fastapi.middleware.Middleware")
def middleware_entry(call: Call) -> Value:
    return call.keywords.get("dispatch") or call.argument(0, "cls")


@library.method((APP, STARLETTE), "add_middleware")
def install_middleware(call: Call) -> Value:
    _install(call, call.receiver, call.keywords.get("dispatch") or call.argument(0, "middleware_class"))
    return NOTHING


@library.method((APP, STARLETTE), "middleware")
def middleware_decorator(call: Call) -> Value:
    return call.make(_INSTALLER, router=call.receiver)


@library.method(_INSTALLER, CALLED)
def decorate_middleware(call: Call) -> Value:
    _install(call, call.handle.fields.get("router", RUNTIME), call.argument(0))
    return call.argument(0)


def _install(call: Call, router: Value, middleware: Value) -> None:
    if call.run.mode is Mode.EFFECTS:
        add_middleware(call, router, guards_of(call.run, [middleware], call.at), "router")
