"""Django Ninja: APIs, routers and their operations."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import OVERRIDE, Guard
from seamline.domain.frames import Mode
from seamline.domain.texts import transformed
from seamline.domain.values import (
    NOTHING,
    External,
    Function,
    Handle,
    Value,
    literal,
    unwrapped,
)
from seamline.libraries.servers.django.patterns import MATCHING, route_paths
from seamline.libraries.servers.django.settings import imported
from seamline.libraries.servers.django.urls import router_urls
from seamline.libraries.servers.django.views import function_handler
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library
from seamline.rules.middleware import guards_of
from seamline.rules.routers import method_names, part_of, routers_in

API, ROUTER, _DECORATOR = "ninja.NinjaAPI", "ninja.Router", "ninja.<operation>"
library = Library("python", server_words=("NinjaAPI", "RouterPaginated", "ninja"), routers=(API, ROUTER))
library.alias(API, "ninja.main.NinjaAPI", "ninja_extra.NinjaExtraAPI")
library.alias(ROUTER, "ninja.router.Router", "ninja.pagination.RouterPaginated", "ninja_extra.Router")
# Operations on one path share a view, though each is registered apart.
_MATCHING = replace(MATCHING, framework="Django Ninja", method_first=True, head="never")
INHERITED, _AUTH = External("ninja.constants.NOT_SET"), "ninja.security"


@library.function(API, ROUTER)
def create(call: Call) -> Value:
    """Its `part_of` holds the operations with an empty path: they take the prefix as written; others add a slash."""
    return call.make(call.path, auth=call.keywords.get("auth", INHERITED))


def _route(path: Value, ending: str = "") -> Value:
    def converted(written: str) -> str:
        joined = re.sub("/+", "/", written + ending).lstrip("/")
        return joined.replace("{", "<").replace("}", ">")

    return transformed(path, converted)


@library.attribute(API, "urls")
def urls(call: Call) -> Value | None:
    both = [one.identity for router in (part_of(call.receiver), call.receiver) for one in routers_in(call.run, router)]
    return router_urls(call, *filter(None, both)) if both else None


@library.method((API, ROUTER), "get", "post", "put", "patch", "delete", "api_operation")
def operation(call: Call) -> Value:
    is_general = call.name == "api_operation"
    methods = method_names(call.argument(0, "methods")) if is_general else (call.name.upper(),)
    path, auth = call.argument(int(is_general), "path"), call.keywords.get("auth", INHERITED)
    return call.make(_DECORATOR, methods, router=call.receiver, path=path, auth=auth)


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    given, made = call.handle.fields, call.handle.identity
    if made and "router" in given:
        add_operation(call, given["router"], call.handle.state, given["path"], call.argument(0), given["auth"], made.at)
    return call.argument(0)


@library.method(ROUTER, "add_api_operation")
def add_api_operation(call: Call) -> Value:
    methods, auth = method_names(call.argument(1, "methods")), call.keywords.get("auth", INHERITED)
    add_operation(call, call.receiver, methods, call.argument(0, "path"), call.argument(2, "view_func"), auth, call.at)
    return NOTHING


def _guards(call: Call, at: Anchor, *settings: Value) -> tuple[Guard, ...]:
    """Of the first setting that is given. It overrides those further out, even with `None`."""
    given = next((one for one in settings if one != INHERITED), None)
    if given is None:
        return ()
    return (Guard(at, library=OVERRIDE), *(replace(one, library=_AUTH) for one in guards_of(call.run, [given], at)))


def _auth_of(router: Value) -> Value:
    return router.fields.get("auth", INHERITED) if type(router) is Handle else INHERITED


def add_operation(
    call: Call,
    router: Value,
    methods: tuple[str, ...],
    path: Value,
    view: Value,
    auth: Value,
    at: Anchor,
    further: tuple[Guard, ...] = (),
) -> None:
    run, function = call.run, unwrapped(view)
    if run.mode is not Mode.EFFECTS:
        return
    run.consume(function)
    holder, own = part_of(router) if literal(path) == "" else router, route_paths(run.project, _route(path))
    guards = _guards(call, at, auth, _auth_of(router)) + further
    for method in methods:
        target = function_handler(run, function, method) if type(function) is Function else None
        routers.add_route(call, holder, (method,), own, target, given=view, at=at, guards=guards, matching=_MATCHING)


@library.method((API, ROUTER), "add_router")
def add_router(call: Call) -> Value:
    run, parent, prefix = call.run, call.receiver, call.argument(0, "prefix")
    child = imported(run, call.argument(1, "router"), call.at)
    guards = _guards(call, call.at, call.keywords.get("auth", INHERITED), _auth_of(parent))
    holder = part_of(parent) if literal(prefix) == "" else parent
    routers.mount(call, holder, part_of(child), route_paths(run.project, _route(prefix)), guards=guards)
    routers.mount(call, parent, child, route_paths(run.project, _route(prefix, "/")), guards=guards)
    return NOTHING
