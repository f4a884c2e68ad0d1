"""Flask-RESTful, Flask-RESTX and flask-smorest: APIs, namespaces and resources."""

from __future__ import annotations

from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, Value, is_nothing, present
from seamline.libraries.servers.flask import add_rules, attach, decorator, make_router, view_of
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, guards_of
from seamline.rules.routers import part_of

API, RESTX_API, NAMESPACE = "flask_restful.Api", "flask_restx.Api", "flask_restx.Namespace"
_SMOREST = "flask_smorest.Api"
_APIS = (API, RESTX_API, _SMOREST)
_ROUTERS = (*_APIS, NAMESPACE)

library = Library("python", server_words=("Api", "Namespace"), routers=_ROUTERS)
library.alias("flask_restx", "flask_restplus", "flask_restx.api", "flask_restx.namespace")


@library.function(*_APIS)
def api(call: Call) -> Value:
    made = make_router(call, call.path, call.argument(1 if call.path == API else None, "prefix"))
    _guard(call, made)
    if present(app := call.argument(0, "app")):
        attach(call, app, made)
    return made


def _guard(call: Call, router: Value) -> None:
    if call.run.mode is Mode.EFFECTS and (decorators := present(call.keywords.get("decorators"))):
        add_middleware(call, part_of(router), guards_of(call.run, decorators, call.at), "router")


@library.method(_SMOREST, "register_blueprint")
def register_blueprint(call: Call) -> Value:
    attach(call, call.receiver, call.argument(0, "blp"), call.keyword("url_prefix"))
    return NOTHING


@library.method(_APIS, "init_app")
def init_app(call: Call) -> Value:
    attach(call, call.argument(0, "app"), call.receiver)
    return NOTHING


@library.function(NAMESPACE)
@library.method(RESTX_API, "namespace")
def namespace(call: Call) -> Value:
    path = call.argument(2, "path")
    made = make_router(call, NAMESPACE, call.argument(0, "name") if is_nothing(path) else path)
    _guard(call, made)
    if call.path != NAMESPACE:
        attach(call, call.receiver, made)
    return made


@library.method(RESTX_API, "add_namespace")
def add_namespace(call: Call) -> Value:
    attach(call, call.receiver, call.argument(0, "ns"), call.argument(1, "path"))
    return NOTHING


@library.method(_ROUTERS, "add_resource")
def add_resource(call: Call) -> Value:
    run = call.run
    arguments = run.elements(call.keyword("resource_class_args"))[0]
    view = view_of(
        run, call.argument(0, "resource"), arguments, run.merged(call.keyword("resource_class_kwargs")).fields
    )
    add_rules(call, call.receiver, call.arguments[1:], view, call.keywords, call.at)
    return NOTHING


@library.method(_ROUTERS, "route", "resource")
def resource_decorator(call: Call) -> Value:
    return decorator(call, call.receiver, call.arguments, call.keywords)
