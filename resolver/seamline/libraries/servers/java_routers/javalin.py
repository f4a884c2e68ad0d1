"""Javalin: routes on the application or its configuration, and the static methods of `ApiBuilder`."""

from __future__ import annotations

from seamline.domain.facts import WEBSOCKET, Matching, Path
from seamline.domain.texts import transformed
from seamline.domain.values import NOTHING, RUNTIME, Value, present
from seamline.libraries.servers.java_routers import kit
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

APP, _BUILDER = "io.javalin.Javalin", "io.javalin.apibuilder.ApiBuilder"
_METHODS = {
    **{verb: verb.upper() for verb in ("get", "post", "put", "patch", "delete", "head", "options", "query")},
    "sse": "GET",
    "ws": WEBSOCKET,
}
_ON_COLLECTION, _ON_ONE = {"getAll": "GET", "create": "POST"}, {"getOne": "GET", "update": "PATCH", "delete": "DELETE"}
_STATIC = kit.current_router(_BUILDER)

library = Library("java", server_words=("Javalin", "ApiBuilder", "EndpointGroup"), routers=(APP, _BUILDER))
library.alias(APP, *(f"io.javalin.config.{name}Config" for name in ("Javalin", "Router", "Routes")))
library.alias(APP, "io.javalin.router.JavalinDefaultRoutingApi", "io.javalin.router.JavalinDefaultRouting")
MATCHING = Matching("Javalin", "registration", "ignored", head="never")


@library.method(APP, "create", "createAndStart")
def create(call: Call) -> Value:
    """Its configuration stands for the application. Routes go on its `part_of`, below the context path."""
    app = call.make(APP)
    routers.serve(call, app, MATCHING)
    if call.arguments:
        call.run.call(call.argument(0), [app])
    prefixes = routers.paths(app.fields.get("contextPath", NOTHING), lambda path: kit.pattern(path.rstrip("/")))
    routers.mount(call, app, routers.part_of(app), prefixes)
    return app


@library.attribute(APP, "router", "routing", "unsafe")
def part_of_configuration(call: Call) -> Value:
    return call.receiver


@library.attribute(APP, "routes")
def routes(call: Call) -> Value:
    """Before version 7 a method that takes a group, and since then the object that takes routes."""
    return call.receiver


@library.method(APP, CALLED, "apiBuilder")
def group(call: Call) -> Value:
    kit.run_group(call, call.argument(0), _STATIC, routers.part_of(call.receiver), Path())
    return call.receiver


@library.method(APP, "mount")
def mount(call: Call) -> Value:
    call.run.call(call.argument(0), [call.receiver])
    return call.receiver


@library.method(_BUILDER, "path")
def path(call: Call) -> Value:
    for prefix in routers.paths(call.argument(0), kit.pattern) if call.arguments else ():
        kit.run_group(call, call.arguments[-1], _STATIC, _STATIC, prefix)
    return NOTHING


def _router(call: Call) -> Value:
    return _STATIC if call.path.startswith(_BUILDER) else routers.part_of(call.receiver)


@library.method((APP, _BUILDER), *_METHODS)
def route(call: Call) -> Value:
    given, rest = kit.path_and_rest(call)
    paths = routers.paths(given, kit.pattern)
    kit.add_route(call, _router(call), _METHODS[call.name], paths, rest[0] if rest else RUNTIME, MATCHING)
    return call.receiver


@library.method(_BUILDER, "crud")
def crud(call: Call) -> Value:
    """The path ends in the parameter for one resource. Inside a group it may be left out, and is then not read."""
    given, rest = kit.path_and_rest(call)
    if not present(given) or not rest:
        routers.lose_routes(call, "`crud` takes its path from the group around it", NOTHING)
    for name, method in (_ON_COLLECTION | _ON_ONE).items() if present(given) and rest else ():
        own = given if name in _ON_ONE else transformed(given, lambda written: written.rpartition("/")[0])
        kit.add_route(call, _STATIC, method, routers.paths(own, kit.pattern), call.run.member(rest[0], name), MATCHING)
    return NOTHING


@library.method((APP, _BUILDER), "before", "beforeMatched", "accessManager")
def before(call: Call) -> Value:
    kit.add_filter(call, _router(call))
    return call.receiver


@library.method(APP, "start", "after", "exception", "error", "events")
def chain(call: Call) -> Value:
    return call.receiver
