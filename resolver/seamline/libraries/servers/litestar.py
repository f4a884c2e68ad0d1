"""Litestar: applications, routers, controllers and handlers. A decorator only describes; a router registers."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Guard, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Class, External, Function, Value, items, present, text, unwrapped
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.declarations import annotations_of
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, checks_of, flattened, guards_of

APP, ROUTER, _CONFIG = "litestar.Litestar", "litestar.Router", "litestar.config.app.AppConfig"
_HANDLERS = "litestar.<route handlers>"
_METHODS = {
    **{f"litestar.{verb}": verb.upper() for verb in ("get", "post", "put", "patch", "delete", "head")},
    **{f"litestar.websocket{kind}": WEBSOCKET for kind in ("", "_listener", "_stream")},
    "litestar.asgi": ANY_METHOD,
    "litestar.route": "",
}
_PARAMETER = re.compile(r"\{\s*(\w+)\s*:\s*(\w+)\s*\}")

library = Library("python", server_words=("Litestar", "Router", "AppConfig"), routers=(APP, ROUTER, _HANDLERS))
library.alias("litestar", *(f"litestar.{name}" for name in ("app", "router", "controller", "handlers")))
library.alias("litestar", *(f"litestar.{name}" for name in ("http_handlers", "websocket_handlers", "decorators")))
library.alias("litestar.route", "litestar.HTTPRouteHandler")
MATCHING = Matching("Litestar", "specificity", "ignored", head="never")


def _pattern(path: str) -> RoutePattern:
    written = "".join(f"/{segment}" for segment in path.split("/") if segment)
    return routers.split_pattern(written, _PARAMETER, lambda match: Parameter(match[1], None, match[2] == "path"))


def _paths(path: Value) -> list[Path]:
    return [one for item in items(path) for one in routers.paths(item, _pattern)] or [Path()]


def _guards(call: Call, setting: Callable[[str], Value]) -> tuple[Guard, ...]:
    """An authentication plugin adds its middleware in `on_app_init`."""
    return guards_of(call.run, map(setting, ("middleware", "on_app_init", "guards", "before_request")), call.at)


@library.function(APP, ROUTER)
def create(call: Call) -> Value:
    made, is_app = call.make(call.path), call.path == APP
    if is_app:
        routers.serve(call, made, MATCHING)
    routers.set_prefix(call, made, _paths(call.keywords.get("path", NOTHING) if is_app else call.argument(0, "path")))
    if call.run.mode is Mode.EFFECTS:
        add_middleware(
            call, routers.part_of(made), _guards(call, lambda key: call.keywords.get(key, NOTHING)), "router"
        )
    given = call.arguments[0] if is_app and call.arguments else call.keywords.get("route_handlers", NOTHING)
    _register(call, routers.part_of(made), given)
    return made


@library.method((APP, ROUTER), "register")
def register(call: Call) -> Value:
    _register(call, routers.part_of(call.receiver), call.argument(0, "value"))
    return NOTHING


@library.attribute(_CONFIG, "route_handlers")
def plugins_handlers(call: Call) -> Value:
    """A plugin adds to an application that it does not see, so what it adds is served by itself."""
    return call.make(_HANDLERS)


@library.method(_HANDLERS, "append", "extend")
def add_from_plugin(call: Call) -> Value:
    routers.serve(call, call.receiver, MATCHING)
    add_middleware(call, call.receiver, [Guard(call.at, is_certain=False)], "router")  # the application's own
    _register(call, call.receiver, call.argument(0))
    return NOTHING


def _register(call: Call, router: Value, given: Value) -> None:
    run = call.run
    listed = flattened(present(given)) if run.mode is Mode.EFFECTS else ()
    for one in (unwrapped(one) for item in listed for one in present(item)):
        if type(one) is Function:
            _add(call, router, one, [Path()], ())
        elif type(one) is Class:
            _add_controller(call, router, one)
        elif routers.routers_in(run, one) or routers.is_unread(one):
            routers.mount(call, router, one, [Path()])


def _add_controller(call: Call, router: Value, cls: Class) -> None:
    run = call.run

    def setting(name: str) -> Value:
        return run.member(cls, name) if run.has_member(cls, name) else NOTHING

    this = run.instance_of(cls)
    methods = {name: one for holder in reversed(run.info(cls).lineage) for name, one in run.methods(holder, this)}
    for method in methods.values():
        _add(call, router, method, _paths(setting("path")), _guards(call, setting))


def _add(call: Call, router: Value, function: Function, prefixes: list[Path], outer: tuple[Guard, ...]) -> None:
    run = call.run
    # A large application would use up one budget on its decorators' arguments.
    for one in annotations_of(run.project.inspector(function.at), function):
        if one.path in _METHODS:
            named = [_method(method) for method in items(one.argument(None, "http_method"))]
            methods = (_METHODS[one.path],) if _METHODS[one.path] else routers.method_names(run.seq(named))
            guards = outer + _guards(call, partial(one.argument, None))
            paths = [prefix + path for prefix in prefixes for path in _paths(one.argument(0, "path"))]
            handler = routers.handler(run, function)
            routers.add_route(
                call, router, methods, paths, handler, at=one.at, injects=checks_of(guards), guards=guards
            )


def _method(given: Value) -> Value:
    return text(given.path.rpartition(".")[2]) if type(given) is External else given
