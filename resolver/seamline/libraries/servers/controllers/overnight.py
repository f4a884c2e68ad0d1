"""OvernightJS: a `Server` holds an Express application, and is given instances of controllers."""

from __future__ import annotations

from seamline.domain.facts import Path
from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, Handle, Value
from seamline.libraries.servers import express
from seamline.libraries.servers.controllers import kit
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.rules.routers import serve

_PACKAGE = "@overnightjs/core"
_SERVER = f"{_PACKAGE}.Server"
_STYLE = kit.Style(
    _PACKAGE,
    marks=("Controller",),
    verbs=kit.verbs("Get Post Put Patch Delete Head Options All Copy Lock Move Purge Report Search Trace Unlock"),
    middleware=("Middleware", "ClassMiddleware"),
    nesting=("ChildControllers", "Children"),
    inherits=False,
)

library = Library("typescript", server_words=("Server",), routers=(_SERVER,))
_STYLE.add_to(library)


@library.function(_SERVER)
def create(call: Call) -> Value:
    server = call.make(_SERVER)
    serve(call, server, express.MATCHING)
    return server


@library.attribute(_SERVER, "app")
def application(call: Call) -> Value:
    """The same router, with Express's methods."""
    return Handle(express.APP, {}, call.handle.owner, call.handle.identity)


@library.method(_SERVER, "addControllers")
def add_controllers(call: Call) -> Value:
    run = call.run
    for cls in kit.listed_or_all(call, _STYLE, call.argument(0)) if run.mode is Mode.EFFECTS else ():
        before = guards_of(run, call.arguments[2:], call.at)
        kit.register(call, call.receiver, kit.actions(run.project, _STYLE, cls), [Path()], before)
    return NOTHING
