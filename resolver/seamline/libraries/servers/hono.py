"""Hono and @hono/zod-openapi: applications, base paths, sub-applications and routes."""

from __future__ import annotations

import re
from collections.abc import Sequence

from seamline.domain.facts import ANY_METHOD, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.texts import transformed
from seamline.domain.values import FALSE, Handle, Value, items, join, present, text
from seamline.libraries.servers.regex_routes import spans_slashes
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library
from seamline.rules.middleware import add_chain, add_middleware, flattened, guards_of, is_path
from seamline.rules.routers import method_names, paths, routers_in, split_pattern

APP, _FACTORY = "hono.Hono", "hono/factory.Factory"
_NEXT = 1
_PARAMETER = re.compile(r"(?<=/):([^/{}?]+)(?:\{((?:[^{}]|\{[^{}]*\})*)\})?\??|\*")
_ROOT, _LAST_PATH = "<root>", "<last path>"

library = Library("typescript", server_words=("Hono", "OpenAPIHono", "createFactory"), routers=(APP, _FACTORY))
library.alias(APP, "hono/tiny.Hono", "hono/quick.Hono", "@hono/zod-openapi.OpenAPIHono", "@hono/hono.Hono")
MATCHING = Matching("Hono", "registration", "strict")


def hono_patterns(path: str) -> list[RoutePattern]:
    """A star is one segment, or at the end any rest. Optional parameters and a closing `/*` may be left out."""

    def parameter(match: re.Match[str]) -> Parameter:
        if match[1] is None:
            return Parameter("rest", None, match.end() == len(match.string))
        return Parameter(match[1], match[2], bool(match[2]) and spans_slashes(match[2]))

    spellings = ["/" + path.removeprefix("/")]
    while spellings[-1].endswith(("?", "/*")):
        spellings.append(spellings[-1].rpartition("/")[0])
    return [split_pattern(one or "/", _PARAMETER, parameter) for one in spellings]


def _paths(path: Value) -> list[Path]:
    """What a wildcard takes besides the paths under it is not listed."""
    own = [one for item in flattened([path]) for one in paths(item, hono_patterns)]
    wild = {
        str(one.pattern).removesuffix("/{rest:path}") or "/" for one in own if str(one.pattern).endswith("/{rest:path}")
    }
    return [Path(one.pattern, one.clues, str(one.pattern) in wild) for one in own]


def _prefixes(path: Value) -> list[Path]:
    return paths(
        path, lambda written: hono_patterns(written.rstrip("/"))[:1] if written.strip("/") else [RoutePattern()]
    )


@library.function(APP)
@library.method(_FACTORY, "createApp")
def create(call: Call) -> Value:
    app, is_strict = call.make(APP), option(call, call.argument(0), "strict") != FALSE
    routers.serve(call, app, MATCHING if is_strict else Matching("Hono", "registration", "ignored"))
    if initialise := call.handle.fields.get("initApp"):
        call.run.call(initialise, (app,))
    return app


@library.function("hono/factory.createFactory", _FACTORY)
def factory(call: Call) -> Value:
    initialise = option(call, call.argument(0), "initApp")
    return call.make(_FACTORY, **({"initApp": initialise} if present(initialise) else {}))


@library.method(_FACTORY, "createHandlers")
@library.function("hono/combine.every")
def handlers(call: Call) -> Value:
    return call.run.seq(call.arguments)


@library.method(_FACTORY, "createMiddleware")
@library.function("hono/factory.createMiddleware", "@hono/zod-openapi.$")
@library.function("@hono/zod-openapi.createRoute", "@hono/zod-openapi.defineOpenAPIRoute")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.method(APP, "notFound", "onError", "doc", "doc31")
def chain(call: Call) -> Value:
    return call.this


@library.method(APP, "basePath")
def base_path(call: Call) -> Value:
    """The result adds its routes to the same application, and stands for all of it when it is mounted."""
    based = call.make(APP, **{_ROOT: call.handle.fields.get(_ROOT, call.receiver)})
    routers.mount(call, call.receiver, based, _prefixes(call.argument(0)), strip_slash=True)
    return based


@library.method(APP, "route")
def route(call: Call) -> Value:
    given = call.argument(1)
    children = [one.fields.get(_ROOT, one) for one in routers_in(call.run, given)]
    child = join(children) if children else given
    routers.mount(call, call.receiver, child, _prefixes(call.argument(0)), strip_slash=True)
    return call.this


@library.method(APP, "mount")
def mount(call: Call) -> Value:
    routers.mount_foreign(call, call.receiver, call.argument(1), _prefixes(call.argument(0)))
    return call.this


@library.method(APP, "get", "post", "put", "patch", "delete", "options", "all", "use")
def verb(call: Call) -> Value:
    """With no path, a route takes that of the one before it in the chain."""
    has_path = is_path(call.argument(0)) or (
        call.name != "use" and len(call.arguments) > 1 and routers.is_unread(call.argument(0))
    )
    default = text("*") if call.name == "use" else call.handle.fields.get(_LAST_PATH, text("/"))
    path, stack = call.argument(0) if has_path else default, call.arguments[has_path:]
    if call.name != "use":
        _add(call, (ANY_METHOD if call.name == "all" else call.name.upper(),), path, stack)
    elif call.run.mode is Mode.EFFECTS:
        add_middleware(call, call.receiver, guards_of(call.run, stack, call.at), "later", _paths(path), is_exact=True)
    if type(call.this) is not Handle:
        return call.this
    return Handle(APP, call.this.fields | {_LAST_PATH: path}, None, call.this.identity)


@library.method(APP, "on")
def on(call: Call) -> Value:
    methods = tuple(ANY_METHOD if name == "ALL" else name for name in method_names(call.argument(0)))
    _add(call, methods, call.argument(1), call.arguments[2:])
    return call.this


@library.method(APP, "openapi", "openapiRoutes")
def openapi(call: Call) -> Value:
    if call.name == "openapi":
        declared = [(call.argument(0), call.argument(1))]
    else:
        listed = [one for one in items(call.argument(0)) if option(call, one, "addRoute") != FALSE]
        declared = [(option(call, one, "route"), option(call, one, "handler")) for one in listed]
    for settings, target in declared:
        path = transformed(option(call, settings, "path"), lambda written: re.sub(r"/\{(.+?)\}", r"/:\1", written))
        stack = [*present(call.run.merged(settings).fields.get("middleware")), target]
        _add(call, method_names(option(call, settings, "method")) or (ANY_METHOD,), path, stack)
    return call.this


def _add(call: Call, methods: tuple[str, ...], path: Value, stack: Sequence[Value]) -> None:
    add_chain(call, call.receiver, methods, _paths(path), stack, next_position=_NEXT, matching=MATCHING)
