"""Express: applications, routers, mounts and routes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from seamline.evaluation.facts import ANY_METHOD, Application, Endpoint, Handler, Matching, Mount, Path
from seamline.evaluation.library import Call, Library
from seamline.evaluation.machine import Mode
from seamline.evaluation.shapes import Invocation
from seamline.evaluation.values import (
    RUNTIME,
    Handle,
    Identity,
    Instance,
    Pattern,
    Seq,
    Text,
    Unknown,
    Value,
    literals,
    present,
    text,
)
from seamline.graph.anchors import Clue
from seamline.graph.patterns import Parameter, RoutePattern
from seamline.libraries.proxies.dev_servers import MIDDLEWARE as PROXY
from seamline.libraries.proxies.dev_servers import mounted_rewrites
from seamline.libraries.servers import path_to_regexp
from seamline.libraries.servers.registration import paths
from seamline.libraries.servers.wrapped_handlers import function_in, wrapped_handler

APP, ROUTER, ROUTE = "express.Application", "express.Router", "express.IRoute"
ROUTERS = (APP, ROUTER)
_SERVICE = "express.<middleware that answers>"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "all")
_MAX_NESTING = 4
_ERROR_HANDLER_ARITY, _MIDDLEWARE_ARITY = 4, 3
_BELOW = Path(RoutePattern.of("/", Parameter("rest", None, True)))

library = Library("typescript", server_words=("express",), routers=(*ROUTERS, "express"))
library.alias(APP, "express.Express")
library.alias(ROUTER, "express.IRouter", "express-promise-router")
MATCHING = Matching("Express", "registration", "ignored", ignore_case=True)


@library.function("express", ROUTER)
def create(call: Call) -> Value:
    router = call.make(ROUTER if call.path == ROUTER else APP)
    if router.kind == APP and router.identity:
        call.run.emit(Application(router.identity, MATCHING))
    return router


@library.function(
    "graphql-http/lib/use/express.createHandler", "express-graphql.graphqlHTTP", "swagger-ui-express.setup"
)
@library.function("@apollo/server/express4.expressMiddleware", "@as-integrations/express5.expressMiddleware")
@library.function("@trpc/server/adapters/express.createExpressMiddleware", "graphql-yoga.createYoga")
def answering_middleware(call: Call) -> Value:
    return call.make(_SERVICE)


@library.method(ROUTERS, "set", "enable", "disable", "engine", "param")
def configure(call: Call) -> Value:
    return call.receiver


@library.method(ROUTERS, "route")
def route(call: Call) -> Value:
    return call.make(ROUTE, router=call.receiver, path=call.argument(0))


@library.method(ROUTERS, *_VERBS)
def add_route(call: Call) -> Value:
    if len(call.arguments) < 2 and call.rest is None:  # reading a setting
        return RUNTIME
    _add(call, call.handle, call.argument(0), call.arguments[1:])
    return call.receiver


@library.method(ROUTE, *_VERBS)
def add_to_route(call: Call) -> Value:
    router = call.handle.fields.get("router")
    if type(router) is Handle:
        _add(call, router, call.handle.fields["path"], call.arguments)
    return call.receiver


def _add(call: Call, router: Handle, path: Value, given: Sequence[Value]) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS or router.identity is None:
        return
    *before, last = [one for one in _flattened(given) if _arity(call, one) != _ERROR_HANDLER_ARITY] or [RUNTIME]
    if call.name == "all" and (function_in(last) is None or _only_passes_on(call, last)):
        return
    methods = (ANY_METHOD if call.name == "all" else call.name.upper(),)
    handler, injects = wrapped_handler(run, last, call.at), _injects(call, before)
    for one in _paths(path):
        run.emit(Endpoint(router.identity, methods, one, handler, call.at, run.condition, injects, MATCHING))


@library.method(ROUTERS, "use")
def use(call: Call) -> Value:
    run, parent, first = call.run, call.handle.identity, call.argument(0)
    if run.mode is not Mode.EFFECTS or parent is None:
        return call.receiver
    has_path = _is_path(first) or (len(call.arguments) > 1 and _may_be_path(first))
    prefixes = _paths(first) if has_path else [Path()]
    stack = list(_flattened(call.arguments[has_path:]))
    for position, layer in enumerate(stack):
        for one in present(layer):
            held = one.native if type(one) is Instance else one
            if type(held) is Handle and held.kind in ROUTERS and held.identity:
                injects = _injects(call, stack[:position])
                for prefix in prefixes:
                    mounted = prefix + Path(clues=(Clue("mounted here", call.at),))
                    run.emit(Mount(parent, held.identity, mounted, call.at, run.condition, injects, strip_slash=True))
            elif type(held) is Handle and held.kind == PROXY and call.handle.kind == APP:
                for mount in literals(first) or [""]:
                    run.facts += mounted_rewrites(run, mount, held, "")
            elif has_path and layer is stack[-1]:
                _serve_below(call, parent, prefixes, one)
    return call.receiver


def _serve_below(call: Call, router: Identity, prefixes: list[Path], last: Value) -> None:
    """What is mounted last may answer for a whole prefix: a function that has no `next`, or a library."""
    handler: Handler | None = None
    if function_in(last) and _arity(call, last) == _MIDDLEWARE_ARITY - 1 and type(last) is not Unknown:
        handler = wrapped_handler(call.run, last, call.at)
    answers = handler is not None or (type(last) is Handle and last.kind == _SERVICE)
    for prefix in prefixes if answers or (type(last) is Unknown and not function_in(last)) else ():
        if any(str(token).strip("/") for token in prefix.pattern.tokens) and not prefix.pattern.gap:
            call.run.emit(
                Endpoint(
                    router, (ANY_METHOD,), prefix + _BELOW, handler, call.at, call.run.condition, hidden=not answers
                )
            )


def _flattened(values: Sequence[Value], depth: int = 0) -> Iterator[Value]:
    for value in values:
        if type(value) is not Seq:
            yield value
        elif depth < _MAX_NESTING:
            yield from _flattened(value.every, depth + 1)


def _is_path(value: Value) -> bool:
    return any(isinstance(one, Text | Pattern) for item in _flattened([value]) for one in present(item))


def _may_be_path(value: Value) -> bool:
    """What a library's call returned is middleware; any other unknown may be a prefix from the settings."""
    return type(value) is Unknown and value.wraps is None and not value.reason.startswith("the result of")


def _paths(value: Value) -> list[Path]:
    written = [text(_as_path(one.source)) if type(one) is Pattern else one for one in _flattened([value])]
    return [path for one in written for path in paths(one, path_to_regexp.patterns)]


def _as_path(regex: str) -> str:
    """Text around groups reads the same in both syntaxes."""
    return re.sub(r"(?<!\()\.[*+]", "*", regex.removeprefix("^").removesuffix("$").replace("\\/", "/"))


def _arity(call: Call, value: Value) -> int:
    function = function_in(value)
    return len(call.run.node_of(function).params) if function else 0


def _only_passes_on(call: Call, value: Value) -> bool:
    """`all` mostly guards the routes after it, with a function that takes `next`."""
    return _arity(call, value) == _MIDDLEWARE_ARITY


def _injects(call: Call, middleware: Sequence[Value]) -> tuple[Invocation, ...]:
    return tuple(call.run.invocation(function) for one in middleware if (function := function_in(one)))
