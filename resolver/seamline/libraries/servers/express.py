"""Express: applications, routers, mounts and routes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from seamline.base.anchors import Clue
from seamline.domain.facts import ANY_METHOD, Application, Endpoint, Handler, Matching, Mount, Path
from seamline.domain.frames import Mode
from seamline.domain.invocations import Invocation
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    RUNTIME,
    External,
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
from seamline.libraries.proxies.dev_servers import MIDDLEWARE as PROXY
from seamline.libraries.proxies.dev_servers import mounted_rewrites
from seamline.libraries.servers import path_to_regexp
from seamline.rules.call import Call
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.routers import paths
from seamline.syntax import ir

APP, ROUTER, ROUTE = "express.Application", "express.Router", "express.IRoute"
ROUTERS = (APP, ROUTER)
_SERVICE = "express.<middleware that answers>"
_TRPC = "@trpc/server/adapters/express.createExpressMiddleware"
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
    "graphql-http/lib/use/express.createHandler", "express-graphql.graphqlHTTP", "graphql-yoga.createYoga"
)
@library.function("@apollo/server/express4.expressMiddleware", "@as-integrations/express5.expressMiddleware", _TRPC)
def service(call: Call) -> Value:
    """It answers with the project's schema or procedures, so the call that sets it up stands for the handler."""
    return call.make(_SERVICE, (Handler(call.name, call.at), _BELOW if call.path == _TRPC else Path()))


@library.function("swagger-ui-express.setup")
def documentation(call: Call) -> Value:
    return call.make(_SERVICE, (None, _BELOW))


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
    is_broad = call.name == "all" or (type(path) is Pattern and not path.source.endswith("$"))
    if type(last) is Handle and last.kind == _SERVICE:
        handler = last.state[0]
    elif is_broad and (function_in(last) is None or _arity(call, last) == _MIDDLEWARE_ARITY):
        return  # it guards the routes after it
    else:
        handler = wrapped_handler(run, last, call.at)
    methods = (ANY_METHOD if call.name == "all" else call.name.upper(),)
    injects = _injects(call, before)
    for one in _paths(path):
        run.emit(Endpoint(router.identity, methods, one, handler, call.at, run.condition, injects, MATCHING))


@library.method(ROUTERS, "use")
def use(call: Call) -> Value:
    run, parent, first = call.run, call.handle.identity, call.argument(0)
    if run.mode is not Mode.EFFECTS or parent is None:
        return call.receiver
    has_path = _is_path(first) or (len(call.arguments) > 1 and _may_be_path(call))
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
                    run.emit(*mounted_rewrites(run, mount, held, ""))
            elif has_path and layer is stack[-1]:
                _serve_below(call, parent, prefixes, one)
    return call.receiver


def _serve_below(call: Call, router: Identity, prefixes: list[Path], last: Value) -> None:
    """What is mounted last may answer for a whole prefix: a function that has no `next`, or a library."""
    run, is_unread = call.run, type(last) is Unknown and not function_in(last)
    if type(last) is Handle and last.kind == _SERVICE:
        handler, below = last.state
    elif is_unread or _arity(call, last) == _MIDDLEWARE_ARITY - 1:
        handler, below = wrapped_handler(run, last, call.at), _BELOW
    else:
        return
    for prefix in prefixes:
        if any(str(token).strip("/") for token in prefix.pattern.tokens) and not prefix.pattern.gap:
            run.emit(Endpoint(router, (ANY_METHOD,), prefix + below, handler, call.at, run.condition, hidden=is_unread))


def _flattened(values: Sequence[Value], depth: int = 0) -> Iterator[Value]:
    for value in values:
        if type(value) is not Seq:
            yield value
        elif depth < _MAX_NESTING:
            yield from _flattened(value.every, depth + 1)


def _is_path(value: Value) -> bool:
    return any(isinstance(one, Text | Pattern) for item in _flattened([value]) for one in present(item))


def _may_be_path(call: Call) -> bool:
    """What a library's call returned is middleware, unless it is read as a setting is: `a.b` or `a.get(...)`."""
    value, node = call.argument(0), call.run.project.node(call.at)
    if not isinstance(value, Unknown | External) or function_in(value):
        return False
    written = node.args[0] if type(node) is ir.Call and node.args else None
    if type(written) is ir.Member or (type(written) is ir.Call and ir.dotted(written.callee).endswith(".get")):
        return True
    return type(value) is Unknown and bool(value.env or value.origin)


def _paths(value: Value) -> list[Path]:
    written = [text(_as_path(one.source)) if type(one) is Pattern else one for one in _flattened([value])]
    return [path for one in written for path in paths(one, path_to_regexp.patterns)]


def _as_path(regex: str) -> str:
    """Text around groups reads the same in both syntaxes."""
    return re.sub(r"(?<!\()\.[*+]", "*", regex.removeprefix("^").removesuffix("$").replace("\\/", "/"))


def _arity(call: Call, value: Value) -> int:
    function = function_in(value)
    return len(call.run.node_of(function).params) if function else 0


def _injects(call: Call, middleware: Sequence[Value]) -> tuple[Invocation, ...]:
    return tuple(call.run.invocation(function) for one in middleware if (function := function_in(one)))
