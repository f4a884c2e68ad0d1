"""Django Ninja: APIs, routers and their operations."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Endpoint, Mount
from seamline.domain.frames import Mode
from seamline.domain.texts import transformed
from seamline.domain.values import NOTHING, Function, Handle, Identity, Value, literal, literals, present, unwrapped
from seamline.libraries.servers.django.patterns import MATCHING, route_paths
from seamline.libraries.servers.django.settings import imported
from seamline.libraries.servers.django.urls import router_urls
from seamline.libraries.servers.django.views import function_handler
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

API, ROUTER, _DECORATOR = "ninja.NinjaAPI", "ninja.Router", "ninja.<operation>"
library = Library("python", server_words=("NinjaAPI", "RouterPaginated", "ninja"), routers=(API, ROUTER))
library.alias(API, "ninja.main.NinjaAPI", "ninja_extra.NinjaExtraAPI")
library.alias(ROUTER, "ninja.router.Router", "ninja.pagination.RouterPaginated", "ninja_extra.Router")
# Operations on one path share a view, though each is registered apart.
_MATCHING = replace(MATCHING, framework="Django Ninja", method_first=True)


@library.function(API, ROUTER)
def create(call: Call) -> Value:
    return call.make(call.path)


def _bare(router: Identity) -> Identity:
    """Holds the operations with an empty path: they take the prefix as written, and all others add a slash."""
    return replace(router, iterations=(*router.iterations, -1))


def _route(path: Value, ending: str = "") -> Value:
    def converted(written: str) -> str:
        joined = re.sub("/+", "/", written + ending).lstrip("/")
        return joined.replace("{", "<").replace("}", ">")

    return transformed(path, converted)


@library.attribute(API, "urls")
def urls(call: Call) -> Value | None:
    identity = call.handle.identity
    return router_urls(call, _bare(identity), identity) if identity else None


@library.method((API, ROUTER), "get", "post", "put", "patch", "delete", "api_operation")
def operation(call: Call) -> Value:
    is_general = call.name == "api_operation"
    methods = tuple(literals(call.argument(0, "methods"))) if is_general else (call.name,)
    return call.make(_DECORATOR, methods, router=call.receiver, path=call.argument(int(is_general), "path"))


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    given, made = call.handle.fields, call.handle.identity
    if made and "router" in given:
        _add(call, given["router"], call.handle.state, given["path"], call.argument(0), made.at)
    return call.argument(0)


@library.method(ROUTER, "add_api_operation")
def add_api_operation(call: Call) -> Value:
    methods = tuple(literals(call.argument(1, "methods")))
    _add(call, call.receiver, methods, call.argument(0, "path"), call.argument(2, "view_func"), call.at)
    return NOTHING


def _add(call: Call, router: Value, methods: tuple[str, ...], path: Value, view: Value, at: Anchor) -> None:
    run, function = call.run, unwrapped(view)
    if run.mode is not Mode.EFFECTS or type(function) is not Function or type(router) is not Handle:
        return
    run.consume(function)
    for method in map(str.upper, methods) if router.identity else ():
        assert router.identity
        holder = _bare(router.identity) if literal(path) == "" else router.identity
        handler = function_handler(run, function, method)
        for own in route_paths(run.project, _route(path)):
            run.emit(Endpoint(holder, (method,), own, handler, at, run.condition, (), _MATCHING))


@library.method((API, ROUTER), "add_router")
def add_router(call: Call) -> Value:
    run, parent, prefix = call.run, call.handle.identity, call.argument(0, "prefix")
    for one in present(imported(run, call.argument(1, "router"), call.at)):
        child = getattr(one, "native", one)
        if parent and type(child) is Handle and child.identity:
            for holder, inner, route in (
                (_bare(parent) if literal(prefix) == "" else parent, _bare(child.identity), _route(prefix)),
                (parent, child.identity, _route(prefix, "/")),
            ):
                for path in route_paths(run.project, route):
                    run.emit(Mount(holder, inner, path, call.at, run.condition))
    return NOTHING
