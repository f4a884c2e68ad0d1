"""Koa, with @koa/router, koa-mount, koa-compose and koa-route."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.domain.facts import ANY_METHOD, Matching, Path, Reach
from seamline.domain.frames import Mode
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import NOTHING, TRUE, Value
from seamline.libraries.servers.path_to_regexp import patterns, script_paths
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library
from seamline.rules.middleware import add_chain, add_middleware, flattened, guards_of, is_path
from seamline.rules.routers import is_unread, method_names, part_of, routers_in

APP, ROUTER, _MOUNT = "koa", "@koa/router", "koa-mount"
_NEXT = 1
_VERBS = ("get", "post", "put", "patch", "delete", "del", "head", "options", "all")

library = Library("typescript", server_words=(APP, ROUTER, "koa-router"), routers=(APP, ROUTER, _MOUNT))
library.alias(APP, "koa.default")
library.alias(ROUTER, "koa-router", f"{ROUTER}.Router", f"{ROUTER}.default")
MATCHING = Matching("Koa", "registration", "ignored", ignore_case=True)


def _prefixes(prefix: Value) -> list[Path]:
    return script_paths(prefix, lambda path: patterns(path.rstrip("/")) or [RoutePattern()], is_prefix=True)


@library.function(APP)
def application(call: Call) -> Value:
    app = call.make(APP)
    routers.serve(call, app, MATCHING)
    return app


@library.function(ROUTER)
def create_router(call: Call) -> Value:
    router, settings = call.make(ROUTER), call.argument(0)
    routers.set_prefix(call, router, _prefixes(option(call, settings, "prefix")), strip_slash=True)
    if option(call, settings, "strict") == TRUE:
        routers.set_option(call, part_of(router), "slashes", "strict")
    if option(call, settings, "sensitive") == TRUE:
        routers.set_option(call, part_of(router), "ignore_case", False)
    return router


@library.method(ROUTER, "prefix")
def prefix(call: Call) -> Value:
    routers.set_prefix(call, call.receiver, _prefixes(call.argument(0)), strip_slash=True)
    return call.this


@library.method(ROUTER, "routes", "middleware", "param", "redirect")
def itself(call: Call) -> Value:
    """As middleware, a router is mounted like any other."""
    return call.this


@library.method(ROUTER, "allowedMethods")
def allowed_methods(call: Call) -> Value:
    return call.run.seq()


@library.function("koa-compose")
def compose(call: Call) -> Value:
    return call.argument(0)


@library.function(_MOUNT)
def mount(call: Call) -> Value:
    below = call.make(_MOUNT)
    has_path = len(call.arguments) > 1
    _use(call, below, _prefixes(call.argument(0) if has_path else NOTHING), call.arguments[has_path:], "later")
    return below


@library.method((APP, ROUTER), "use")
def use(call: Call) -> Value:
    has_path, is_app = is_path(call.argument(0)), call.path.startswith(APP)
    prefixes = _prefixes(call.argument(0) if has_path else NOTHING)
    parent = call.receiver if is_app else part_of(call.receiver)
    _use(call, parent, prefixes, call.arguments[has_path:], "later" if is_app else "later-in-router")
    return call.this


def _use(call: Call, parent: Value, prefixes: list[Path], stack: Sequence[Value], reach: Reach) -> None:
    for layer in flattened(stack) if call.run.mode is Mode.EFFECTS else ():
        if routers_in(call.run, layer) or is_unread(layer):
            routers.mount(call, parent, layer, prefixes, strip_slash=True)
        if not routers_in(call.run, layer):
            add_middleware(call, parent, guards_of(call.run, [layer], call.at), reach, prefixes)


@library.method(ROUTER, *_VERBS)
def verb(call: Call) -> Value:
    is_named = is_path(call.argument(1))
    _add(call, part_of(call.receiver), _methods(call), call.argument(is_named), call.arguments[is_named + 1 :])
    return call.this


@library.method(ROUTER, "register")
def register(call: Call) -> Value:
    _add(call, part_of(call.receiver), method_names(call.argument(1)), call.argument(0), [call.argument(2)])
    return call.this


@library.method("koa-route", *_VERBS)
def single_route(call: Call) -> Value:
    holder = call.make(_MOUNT)
    _add(call, holder, _methods(call), call.argument(0), call.arguments[1:2])
    return holder


def _methods(call: Call) -> tuple[str, ...]:
    return ({"all": ANY_METHOD, "del": "DELETE"}.get(call.name, call.name.upper()),)


def _add(call: Call, router: Value, methods: tuple[str, ...], path: Value, stack: Sequence[Value]) -> None:
    add_chain(call, router, methods, script_paths(path), stack, next_position=_NEXT, matching=MATCHING)
