"""inversify-express-utils: every controller that is loaded is served, under the server's `rootPath`."""

from __future__ import annotations

from seamline.domain.facts import ANY_METHOD
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, External, Value, present
from seamline.libraries.servers.controllers import kit
from seamline.libraries.servers.path_to_regexp import script_paths
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library

_PACKAGE = "inversify-express-utils"
_SERVER = f"{_PACKAGE}.InversifyExpressServer"
_VERBS = {f"http{name}": method for name, method in kit.verbs("Get Post Put Patch Delete Head Options").items()}
_STYLE = kit.Style(
    _PACKAGE,
    marks=("controller",),
    verbs={**_VERBS, "all": ANY_METHOD, "httpMethod": kit.NAMED_FIRST},
    middleware=("withMiddleware",),
    trails=True,
)

library = Library("typescript", server_words=("InversifyExpressServer",), routers=(_SERVER,))
_STYLE.add_to(library)


@library.function(_SERVER)
def create(call: Call) -> Value:
    app = call.argument(3) if present(call.argument(3)) else call.run.call(External("express"), at=call.at)
    return call.make(_SERVER, _app=app, _root=option(call, call.argument(2), "rootPath"))


@library.method(_SERVER, "setConfig", "setErrorConfig")
def configure(call: Call) -> Value:
    """What handles errors comes after the controllers, and adds no route ahead of them."""
    if call.name == "setConfig":
        call.run.call(call.argument(0), [call.handle.fields.get("_app", RUNTIME)], at=call.at)
    return call.receiver


@library.method(_SERVER, "build")
def build(call: Call) -> Value:
    run, app = call.run, call.handle.fields.get("_app", RUNTIME)
    for cls in kit.in_package(run.project, _STYLE, call.at.file) if run.mode is Mode.EFFECTS else ():
        heads_first = sorted(kit.actions(run.project, _STYLE, cls), key=lambda one: one.methods != ("HEAD",))
        kit.register(call, app, heads_first, script_paths(call.handle.fields.get("_root", RUNTIME), kit.segments))
    return app
