"""aiohttp's server: applications and their routers, route tables, resources and class views."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    External,
    Handle,
    Value,
    is_nothing,
    join,
    present,
    text,
    unwrapped,
)
from seamline.libraries.servers.regex_routes import spans_slashes
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.handlers import function_in
from seamline.rules.library import CALLED, Library
from seamline.rules.middleware import add_middleware, guards_of
from seamline.rules.routers import handler, method_names, paths, routers_in, split_pattern
from seamline.syntax import ir

_WEB = "aiohttp.web"
APP, TABLE = f"{_WEB}.Application", f"{_WEB}.RouteTableDef"
_ROUTER, _RESOURCE, _DEFINITION, _STATIC = (
    f"{_WEB}.{name}" for name in ("UrlDispatcher", "Resource", "RouteDef", "StaticDef")
)
_DECORATOR, _MIDDLEWARES, _NORMALIZER = (f"{_WEB}.<{name}>" for name in ("route", "middlewares", "normalizer"))
_CORS = "aiohttp_cors.CorsConfig"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_SHORTHANDS = (*_VERBS, "view")

library = Library("python", server_words=("Application", "RouteTableDef"), routers=(APP, TABLE))
library.alias(_WEB, "aiohttp.web_app", "aiohttp.web_routedef", "aiohttp.web_urldispatcher", "aiohttp.web_middlewares")

MATCHING = Matching("aiohttp", "prefix", "strict")
_PARAMETER = re.compile(r"\{([_a-zA-Z]\w*)(?::((?:[^{}]|\{[^{}]*\})+))?\}")


def _parameter(match: re.Match[str]) -> Parameter:
    return Parameter(match[1], match[2], rest=bool(match[2]) and spans_slashes(match[2]))


def _pattern(path: str) -> RoutePattern:
    return split_pattern(path, _PARAMETER, _parameter)


def _prefixes(prefix: Value) -> list[Path]:
    return paths(prefix, lambda path: RoutePattern.of(path.rstrip("/")))


# Applications


@library.function(APP)
def application(call: Call) -> Value:
    app = call.make(APP)
    routers.serve(call, app, MATCHING)
    _use(call, app, call.keyword("middlewares"))
    return app


@library.attribute(APP, "router")
def router(call: Call) -> Value:
    """An application has one router, so it stands for that too."""
    return call.receiver


@library.method(APP, "add_subapp")
def add_subapp(call: Call) -> Value:
    routers.mount(call, call.receiver, call.argument(1, "subapp"), _prefixes(call.argument(0, "prefix")))
    return NOTHING


@library.function(f"{_WEB}.run_app", f"{_WEB}.AppRunner")
def run_application(call: Call) -> Value:
    return RUNTIME


@library.function("aiohttp_cors.setup")
def cors(call: Call) -> Value:
    return call.make(_CORS)


@library.method(_CORS, "add")
@library.function(f"{_WEB}.middleware")
def unchanged(call: Call) -> Value:
    return call.argument(0)


# Middleware


@library.function(f"{_WEB}.normalize_path_middleware")
def normalizer(call: Call) -> Value:
    """Only removing slashes has no `Matching` of its own: it is taken to append them too."""
    appends = call.keyword("append_slash") != FALSE
    return call.make(_NORMALIZER, "redirect" if call.keyword("remove_slash") == TRUE else "append" if appends else None)


@library.attribute(APP, "middlewares")
def middlewares(call: Call) -> Value:
    return Handle(_MIDDLEWARES, {"app": call.receiver}, None, None)


@library.method(_MIDDLEWARES, "append", "insert", "extend")
def add_middlewares(call: Call) -> Value:
    added = call.argument(1 if call.name == "insert" else 0)
    _use(call, call.handle.fields["app"], added if call.name == "extend" else call.run.seq([added]))
    return NOTHING


def _use(call: Call, app: Value, listed: Value) -> None:
    for layer in _items(call.run, listed) if call.run.mode is Mode.EFFECTS else ():
        if type(layer) is not Handle or layer.kind != _NORMALIZER:
            add_middleware(call, app, guards_of(call.run, [layer], call.at), "router")
        elif layer.state:
            routers.serve(call, app, replace(MATCHING, slashes=layer.state))


def _items(run: Context, listed: Value) -> Sequence[Value]:
    if is_nothing(listed):
        return ()
    known, more = run.elements(listed)
    return known if more is None else [*known, more]


# Routes


def _described(call: Call) -> dict[str, Value]:
    """The arguments that all the ways to write a route share: `route` names its method, and the others are one."""
    verb = call.name.removeprefix("add_")
    has_method = verb == "route"
    return {
        "method": call.argument(0, "method") if has_method else text(ANY_METHOD if verb == "view" else verb),
        "path": call.argument(has_method, "path"),
        "handler": call.argument(has_method + 1, "handler"),
    }


@library.method((APP, _ROUTER), "add_route", *(f"add_{verb}" for verb in _SHORTHANDS))
def add_route(call: Call) -> Value:
    _register(call, call.receiver, _described(call), call.at)
    return NOTHING


@library.method((APP, _ROUTER), "add_resource")
def add_resource(call: Call) -> Value:
    return call.make(_RESOURCE, router=call.receiver, path=call.argument(0, "path"))


@library.method(_RESOURCE, "add_route")
def add_to_resource(call: Call) -> Value:
    resource = call.handle.fields
    route = {"method": call.argument(0, "method"), "handler": call.argument(1, "handler")}
    _register(call, resource.get("router", call.receiver), route | {"path": resource.get("path", NOTHING)}, call.at)
    return NOTHING


@library.method((APP, _ROUTER), "add_static")
@library.method(TABLE, "static")
def add_static(call: Call) -> Value:
    routers.mount_foreign(call, call.receiver, NOTHING, _prefixes(call.argument(0, "prefix")))
    return NOTHING


@library.method(_WEB, "route", *_SHORTHANDS)
def definition(call: Call) -> Value:
    return call.make(_DEFINITION, **_described(call))


@library.method(_WEB, "static")
def static_definition(call: Call) -> Value:
    return call.make(_STATIC, prefix=call.argument(0, "prefix"))


@library.function(TABLE)
def table(call: Call) -> Value:
    return call.make(TABLE)


@library.method(TABLE, "route", *_SHORTHANDS)
def route_decorator(call: Call) -> Value:
    return call.make(_DECORATOR, router=call.receiver, **_described(call))


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    made, view = call.handle, call.argument(0)
    if made.identity:
        _register(call, made.fields["router"], made.fields | {"handler": view}, made.identity.at)
    return view


@library.method((APP, _ROUTER), "add_routes")
def add_routes(call: Call) -> Value:
    run, app = call.run, call.receiver
    given = call.argument(0, "routes_table" if "routes_table" in call.keywords else "routes")
    for one in [given] if routers_in(run, given) else present(join(_items(run, given))):
        if type(one) is Handle and one.kind == _DEFINITION and one.identity:
            _register(call, app, one.fields, one.identity.at)
        elif type(one) is Handle and one.kind == _STATIC and one.identity:
            routers.mount_foreign(call, app, NOTHING, _prefixes(one.fields["prefix"]))
        else:
            routers.mount(call, app, one, [Path()])
    return NOTHING


def _register(call: Call, holder: Value, route: dict[str, Value], at: Anchor) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS:
        return
    for methods, view in _views(run, route["handler"], _methods(route["method"])):
        if methods == ("GET",) and _opens_socket(run, view):
            methods = (WEBSOCKET,)
        routers.add_route(call, holder, methods, paths(route["path"], _pattern), handler(run, view), given=view, at=at)


def _methods(given: Value) -> tuple[str, ...]:
    if type(given) is External and given.path.startswith("aiohttp.hdrs.METH_"):
        return (given.path.rpartition("_")[2].replace("ANY", ANY_METHOD),)
    return method_names(given)


def _views(run: Context, view: Value, methods: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Value]]:
    """A class view serves each method that it defines."""
    if type(cls := unwrapped(view)) is not Class:
        yield methods, view
        return
    instance = run.instance_of(cls)
    for verb in _VERBS:
        if run.has_member(instance, verb) and (ANY_METHOD in methods or verb.upper() in methods):
            yield (verb.upper(),), run.member(instance, verb)


def _opens_socket(run: Context, view: Value) -> bool:
    """A socket's route is an ordinary GET route, whose handler makes the upgrade."""
    function = function_in(view)
    calls = (node for node in ir.walk(run.node_of(function)) if type(node) is ir.Call) if function else ()
    return any(ir.dotted(one.callee).rpartition(".")[2] == "WebSocketResponse" for one in calls)
