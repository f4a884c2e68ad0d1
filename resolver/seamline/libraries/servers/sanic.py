"""Sanic: applications, blueprints and their groups, versions and class views."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import WEBSOCKET, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Gap, Parameter, RoutePattern
from seamline.domain.texts import concat, transformed
from seamline.domain.values import NOTHING, TRUE, Class, Handle, Value, literal, present, text
from seamline.libraries.servers.regex_routes import spans_slashes
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.handlers import function_in
from seamline.rules.library import CALLED, Library
from seamline.rules.middleware import add_middleware, flattened, guards_of

APP, BLUEPRINT, _GROUP = "sanic.Sanic", "sanic.Blueprint", "sanic.blueprint_group.BlueprintGroup"
_VIEW, _DECORATOR, _MIDDLEWARE = "sanic.views.HTTPMethodView", "sanic.<route>", "sanic.<middleware>"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_PARAMETER = re.compile(r"<(\w+)(?:=\w+)?(?::((?:[^<>]|<\w+>)*))?>")
_TYPES = {
    **dict.fromkeys(("", "str", "strorempty", "path")),
    "int": r"-?\d+",
    "float": r"-?(?:\d+(?:\.\d*)?|\.\d+)",
    "alpha": "[A-Za-z]+",
    "slug": "[a-z0-9]+(?:-[a-z0-9]+)*",
    "ymd": r"[12]\d{3}-\d\d-\d\d",
    "uuid": "[A-Fa-f0-9]{8}(?:-[A-Fa-f0-9]{4}){3}-[A-Fa-f0-9]{12}",
    "ext": r"[^/]+\.[^/]+",
}
_MAX_NESTING = 8

library = Library("python", server_words=("Sanic", "Blueprint"), routers=(APP, BLUEPRINT, _GROUP))
library.alias("sanic", "sanic.app", "sanic.blueprints")
MATCHING = Matching("Sanic", "specificity", "ignored", head="never")


def _parameter(match: re.Match[str]) -> Parameter:
    kind = (match[2] or "").partition("=")[0] if (match[2] or "").startswith("ext") else match[2] or ""
    regex = _TYPES.get(kind, kind)
    return Parameter(match[1], regex, kind == "path" or bool(regex and spans_slashes(regex)), 50 if regex else 100)


def _paths(uri: Value, *, is_prefix: bool = False) -> list[Path]:
    def pattern(path: str) -> RoutePattern:
        written = "/" + path.lstrip("/")
        return routers.split_pattern(written.rstrip("/") if is_prefix else written, _PARAMETER, _parameter)

    return routers.paths(uri, pattern)


def _version(call: Call, settings: dict[str, Value]) -> list[Path]:
    if not present(settings.get("version")):
        return [Path()]
    number = transformed(call.run.textual(settings["version"]), lambda written: written.strip("/").lstrip("v"))
    return _paths(concat([settings.get("version_prefix", text("/v")), number]), is_prefix=True)


def _versioning(call: Call) -> dict[str, Value]:
    return {key: one for key, one in call.keywords.items() if key in ("version", "version_prefix") and present(one)}


@library.function(APP)
def application(call: Call) -> Value:
    app, is_strict = call.make(APP), call.keywords.get("strict_slashes") == TRUE
    routers.serve(call, app, replace(MATCHING, slashes="strict") if is_strict else MATCHING)
    return app


@library.function(f"{APP}.get_app")
def some_application(call: Call) -> Value:
    return Handle(APP, {}, None, None)


@library.function(BLUEPRINT)
def blueprint(call: Call) -> Value:
    made = call.make(BLUEPRINT, url_prefix=call.argument(1, "url_prefix"), **_versioning(call))
    if call.keywords.get("strict_slashes") == TRUE:
        routers.set_option(call, made, "slashes", "strict")
    return made


@library.function(f"{BLUEPRINT}.group")
def group(call: Call) -> Value:
    members = call.run.seq(call.arguments, call.rest)
    return call.make(_GROUP, blueprints=members, url_prefix=call.keyword("url_prefix"), **_versioning(call))


@library.method(APP, "blueprint")
def add_blueprint(call: Call) -> Value:
    if call.run.mode is Mode.EFFECTS:
        given = call.keyword("url_prefix")
        _mount(call, call.receiver, call.argument(0, "blueprint"), given, _versioning(call), 0)
    return NOTHING


def _mount(call: Call, parent: Value, given: Value, prefix: Value, versioning: dict[str, Value], depth: int) -> None:
    """A prefix replaces a blueprint's own, but a group's goes ahead of its members'. The version comes first of all."""
    for one in (one for item in flattened([given]) for one in present(item)):
        own = one.fields if type(one) is Handle else {}
        settings = own | versioning if depth == 0 else versioning | own
        inner = own.get("url_prefix", NOTHING)
        is_group = type(one) is Handle and one.kind == _GROUP and depth < _MAX_NESTING
        parts = [prefix, inner] if depth or is_group or not present(prefix) else [prefix]
        whole = concat([piece for part in parts if present(part) for piece in (text("/"), part)])
        whole = transformed(whole, lambda written: re.sub("/+", "/", written))
        if is_group:
            routers.mount(call, parent, one, [Path()])
            _mount(call, one, own["blueprints"], whole, settings, depth + 1)
        else:
            prefixes = [head + tail for head in _version(call, settings) for tail in _paths(whole, is_prefix=True)]
            routers.mount(call, parent, one, prefixes, strip_slash=True)


@library.method((APP, BLUEPRINT), "route", "websocket", *_VERBS)
def route(call: Call) -> Value:
    methods = routers.method_names(call.argument(1, "methods")) if call.name == "route" else (call.name.upper(),)
    return call.make(_DECORATOR, methods, router=call.receiver, uri=call.argument(0, "uri"), **_versioning(call))


@library.method(_DECORATOR, CALLED)
def decorate(call: Call) -> Value:
    if made := call.handle.identity:
        _add(call, call.handle.fields, call.handle.state, call.argument(0), made.at)
    return call.argument(0)


@library.method((APP, BLUEPRINT), "add_route", "add_websocket_route")
def add_route(call: Call) -> Value:
    methods = routers.method_names(call.argument(2, "methods")) if call.name == "add_route" else (WEBSOCKET,)
    settings = {"router": call.receiver, "uri": call.argument(1, "uri"), **_versioning(call)}
    _add(call, settings, methods, call.argument(0, "handler"), call.at)
    return NOTHING


@library.method(_VIEW, "as_view")
def as_view(call: Call) -> Value:
    return call.this


@library.method(_VIEW, "attach")
def attach(call: Call) -> Value:
    settings = {"router": call.argument(0, "to"), "uri": call.argument(1, "uri"), **_versioning(call)}
    _add(call, settings, (), call.this, call.at)
    return NOTHING


def _add(call: Call, settings: dict[str, Value], methods: tuple[str, ...], view: Value, at: Anchor) -> None:
    run, router = call.run, settings["router"]
    if run.mode is not Mode.EFFECTS:
        return
    paths = [head + tail for head in _version(call, settings) for tail in _paths(settings["uri"])]
    if "version" in settings and any(one.kind == BLUEPRINT for one in routers.routers_in(run, router)):
        gap = Path(RoutePattern((Gap("the route's own version, ahead of its blueprint's prefix"),)))
        paths = [gap + tail for tail in _paths(settings["uri"])]
    if type(view) is not Class:
        routers.add_route(call, router, methods or ("GET",), paths, routers.handler(run, view), given=view, at=at)
        return
    this = run.instance_of(view)
    guards = guards_of(run, [run.member(view, "decorators")] if run.has_member(view, "decorators") else [], at)
    for verb in (verb for verb in _VERBS if run.has_member(this, verb)):
        handler = routers.handler(run, run.member(this, verb))
        routers.add_route(call, router, (verb.upper(),), paths, handler, at=at, guards=guards)


@library.method((APP, BLUEPRINT, _GROUP), "middleware", "on_request", "register_middleware")
@library.method(_MIDDLEWARE, CALLED)
def middleware(call: Call) -> Value:
    """As a decorator it may first be told when to run."""
    router = call.handle.fields.get("<router>", call.receiver)
    is_late = "response" in map(literal, (*call.arguments, *call.keywords.values()))
    if not function_in(call.argument(0)):
        return call.make(_MIDDLEWARE, **{"<router>": NOTHING if is_late else router})
    if not is_late:
        add_middleware(call, router, guards_of(call.run, call.arguments[:1], call.at), "router")
    return call.argument(0)
