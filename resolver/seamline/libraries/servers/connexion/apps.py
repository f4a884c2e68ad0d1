"""Connexion's applications, and the APIs that are added to them."""

from __future__ import annotations

import re
from functools import partial

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Guard, Path
from seamline.domain.frames import Mode
from seamline.domain.guards import Role
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.texts import interleaved
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Handle,
    Record,
    Unknown,
    Value,
    is_nothing,
    literal,
    text,
)
from seamline.libraries.contracts.openapi.documents import UNREAD, Document, read_document
from seamline.libraries.servers import fastapi, flask
from seamline.libraries.servers.connexion.resolvers import function_of
from seamline.libraries.servers.connexion.versions import is_version_2
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.library import DECORATED, Library
from seamline.rules.middleware import add_middleware
from seamline.semantics.python_modules import python_module
from seamline.source.paths import folder_of, joined

_FLASK_APP, _ASYNC_APP = "connexion.FlaskApp", "connexion.AsyncApp"
_APPS = (_FLASK_APP, _ASYNC_APP)
_FLASK_API, _SECURITY = "connexion.FlaskApi", "connexion.security"
_WORDS = ("App", "FlaskApp", "AsyncApp", "AioHttpApp", "FlaskApi", "ConnexionMiddleware")

library = Library("python", server_words=_WORDS, routers=_APPS)
library.alias("connexion", "connexion.apps", "connexion.apis", "connexion.middleware")
library.alias("connexion", *(f"connexion.{name}" for name in ("flask", "flask_app", "flask_api", "asynchronous")))
library.alias(_FLASK_APP, "connexion.App")
library.declare(*(f"{kind}.{DECORATED}" for kind in _APPS))
library.role(Role.DEMANDS, _SECURITY)

# Named apart from Flask and Starlette, whose handlers take a request's fields in other ways.
_VERSION_2 = replace(flask.MATCHING, framework="Connexion 2")
_VERSION_3 = replace(_VERSION_2, framework="Connexion", slashes="redirect")  # Starlette routes before Flask
_ASYNCHRONOUS = replace(fastapi.MATCHING, framework="Connexion")
_PARAMETER = re.compile(r"\{([^{}]*)\}")
_NUMBERS = {"integer": r"[+-]?[0-9]+", "number": r"[+-]?[0-9]*(?:\.[0-9]*)?"}


@library.function(*_APPS)
def application(call: Call) -> Value:
    """It shares its identity with the Flask application inside it, so routes may be added to either."""
    options = {name: call.keyword(name) for name in ("specification_dir", "resolver", "arguments")}
    options["<home>"] = _home(call, call.argument(0, "import_name"))
    if call.path == _FLASK_APP:
        return call.make(_FLASK_APP, app=flask.application(call), **options)
    app = call.make(_ASYNC_APP, **options)
    routers.serve(call, app, fastapi.MATCHING)
    routers.set_prefix(call, app, [Path()])
    return app


def _home(call: Call, import_name: Value) -> Value:
    """The folder of the module that the application is named after. With none, it is the working folder."""
    run = call.run
    file = literal(import_name.fields.get("file")) if type(import_name) is Handle else None  # `__name__`
    if not file and (name := literal(run.textual(import_name))):
        file = python_module(run.project, folder_of(call.at.file), name)
    return text(folder_of(file)) if file and file.endswith(".py") else RUNTIME


@library.method(_APPS, "route")
def route(call: Call) -> Value:
    return flask.route_decorator(call) if call.handle.kind == _FLASK_APP else fastapi.route_decorator(call)


@library.method(_APPS, "add_url_rule")
def add_url_rule(call: Call) -> Value:
    if call.handle.kind == _FLASK_APP:
        return flask.add_url_rule(call)
    arguments = (call.argument(0, "rule"), call.argument(2, "view_func"), call.keyword("methods"))
    return call.run.call(External(f"{fastapi.STARLETTE}.add_route", call.receiver), arguments)


library.method(_APPS, "add_middleware")(fastapi.install_middleware)


@library.method(_APPS, "test_client")
def test_client(call: Call) -> Value:
    return call.run.call(External("starlette.testclient.TestClient"), (call.receiver,))


@library.function("connexion.ConnexionMiddleware")
def around(call: Call) -> Value:
    """The wrapped application routes by itself. A document may secure any of its routes."""
    app = call.argument(0, "app")
    add_middleware(call, app, [Guard(call.at, library=call.path)], "router")
    return app


@library.function("connexion.AioHttpApp")
def on_aiohttp(call: Call) -> None:
    routers.lose_routes(call, "Connexion's `AioHttpApp` has no model", NOTHING)


@library.method(_APPS, "add_api")
def add_api(call: Call) -> Value:
    def option(name: str) -> Value:
        return call.handle.fields.get(name, Unknown(f"the `{name}` of an application known only by its type"))

    resolver = option("resolver") if is_nothing(call.keyword("resolver")) else call.keyword("resolver")
    arguments = call.run.merged(option("arguments"), call.keyword("arguments"))
    document = _document(call, option("<home>"), option("specification_dir"), arguments)
    _add_operations(call, call.receiver, document, resolver)
    return call.make(_FLASK_API)


@library.function(_FLASK_API)
def flask_api(call: Call) -> Value:
    blueprint = flask.make_router(call, flask.BLUEPRINT, NOTHING)
    document = _document(call, RUNTIME, NOTHING, call.run.merged(call.keyword("arguments")))
    _add_operations(call, blueprint, document, call.keyword("resolver"))
    return call.make(_FLASK_API, blueprint=blueprint)


def _document(call: Call, home: Value, folder: Value, arguments: Record) -> Document | None:
    run, files = call.run, call.run.project.files
    name = literal(run.textual(call.argument(0, "specification")))
    below = "" if is_nothing(folder) else literal(run.textual(folder))
    if run.mode is not Mode.EFFECTS or name is None or (below is None and not name.startswith("/")):
        return None
    homes = [known] if (known := literal(home)) else files.folders_above(call.at.file)
    file = next(filter(files.exists, (joined(joined(one, below or ""), name) for one in homes)), None)
    given = ((key, literal(run.textual(value))) for key, value in arguments.fields.items())
    return read_document(run.project, file, tuple((k, v) for k, v in given if v is not None)) if file else None


def _add_operations(call: Call, router: Value, document: Document | None, resolver: Value) -> None:
    run, base = call.run, call.argument(1, "base_path")
    if run.mode is not Mode.EFFECTS:
        return
    if document and is_nothing(base):
        base = _written(document.base, document.base_at)
    prefixes = [flask.rooted(one) for one in routers.paths(base, flask.prefix_pattern)]
    if document is None:
        _lose(call, router, "the OpenAPI document of this API could not be read", prefixes)
        return
    for path in document.unread:
        lost = _paths(prefixes, document, path, {})
        _lose(call, router, f"the operations of `{path}` could not be read from the OpenAPI document", lost)
    on_flask = _VERSION_2 if is_version_2(run.project, call.at.file) else _VERSION_3
    for operation in document.operations:
        function = function_of(call, resolver, operation)
        guards = (Guard(document.places[operation.path], library=_SECURITY),) if operation.is_secured else ()
        routers.add_route(
            call, routers.part_of(router), (operation.verb.upper(),),
            _paths(prefixes, document, operation.path, operation.types), routers.handler(run, function),
            given=function, guards=guards, matching=_ASYNCHRONOUS if call.handle.kind == _ASYNC_APP else on_flask,
        )  # fmt: skip


def _lose(call: Call, router: Value, message: str, prefixes: list[Path]) -> None:
    for identity in [one.identity for one in routers.routers_in(call.run, router)] or [None]:
        for prefix in prefixes:
            routers.lose_routes(call, message, NOTHING, identity, prefix)


def _written(path: str, at: Anchor) -> Value:
    pieces = [text(piece, at) for piece in path.split(UNREAD)]
    return interleaved(pieces, Unknown("an argument of the document's template"))


def _paths(prefixes: list[Path], document: Document, path: str, types: dict[str, str]) -> list[Path]:
    own = routers.paths(_written(path, document.places[path]), partial(_pattern, types))
    return [prefix + one for prefix in prefixes for one in own]


def _pattern(types: dict[str, str], path: str) -> RoutePattern:
    def parameter(match: re.Match[str]) -> Parameter:
        name, kind = match[1].replace("-", "_"), types.get(match[1])
        if kind == "path":
            return Parameter(name, "[^/].*?", rest=True, weight=200)
        return Parameter(name, _NUMBERS[kind], weight=50) if kind in _NUMBERS else Parameter(name)

    return routers.split_pattern(path, _PARAMETER, parameter)
