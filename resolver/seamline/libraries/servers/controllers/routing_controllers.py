"""routing-controllers, on Express or Koa."""

from __future__ import annotations

from seamline.domain.frames import Mode
from seamline.domain.guards import Role
from seamline.domain.values import External, Value
from seamline.libraries.servers.controllers import kit
from seamline.libraries.servers.path_to_regexp import patterns, script_paths
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, flattened, guards_of

_PACKAGE = "routing-controllers"
_MAKERS = {"createExpressServer": "express", "createKoaServer": "koa"}
_SETUP = (*_MAKERS, "useExpressServer", "useKoaServer")
_STYLE = kit.Style(
    _PACKAGE,
    marks=("Controller", "JsonController"),
    verbs={**kit.verbs("Get Post Put Patch Delete Head All"), "Method": kit.NAMED_FIRST},
    middleware=("UseBefore",),
    refusing=("Authorized",),
    syntax=patterns,  # it joins paths as they are written
)

library = Library("typescript", server_words=_SETUP, routers=tuple(f"{_PACKAGE}.{name}" for name in _SETUP))
library.role(Role.DEMANDS, f"{_PACKAGE}.Authorized")
_STYLE.add_to(library)


@library.method(_PACKAGE, *_SETUP)
def set_up(call: Call) -> Value:
    run, maker = call.run, _MAKERS.get(call.name)
    app = run.call(External(maker), at=call.at) if maker else call.argument(0)
    if run.mode is Mode.EFFECTS:
        settings = call.argument(0 if maker else 1)
        middleware = [kit.behind_class(run, one) for one in flattened([option(call, settings, "middlewares")])]
        add_middleware(call, app, guards_of(run, middleware, call.at), "later")
        prefixes = script_paths(option(call, settings, "routePrefix"), kit.segments)
        for cls in kit.listed_or_all(call, _STYLE, option(call, settings, "controllers")):
            kit.register(call, app, kit.actions(run.project, _STYLE, cls), prefixes)
    return app
