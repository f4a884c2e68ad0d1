"""Vert.x Web: routers, sub-routers, and routes whose last handler answers."""

from __future__ import annotations

from seamline.domain.facts import ANY_METHOD, Endpoint, Matching, Path
from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, RUNTIME, External, Handle, Seq, Value, items, literal, present, text
from seamline.libraries.servers.java_routers import kit
from seamline.libraries.servers.regex_routes import regex_patterns
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware, checks_of, guards_of
from seamline.rules.routers import BELOW
from seamline.syntax import ir

_ROUTER, _ROUTE = "io.vertx.ext.web.Router", "io.vertx.ext.web.Route"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")

library = Library("java", server_words=("Router",), routers=(_ROUTER, _ROUTE))
library.alias("io.vertx.ext.web", *(f"io.vertx.{one}.ext.web" for one in ("reactivex", "rxjava3", "mutiny")))
MATCHING = Matching("Vert.x", "registration", "ignored", head="never")


@library.method(_ROUTER, "router")
def create(call: Call) -> Value:
    router = call.make(_ROUTER)
    routers.serve(call, router, MATCHING)
    return router


@library.method(_ROUTER, "route", "routeWithRegex", *_VERBS, *(f"{verb}WithRegex" for verb in _VERBS))
def route(call: Call) -> Value:
    """`route` may be given a method before its path."""
    verb, is_regex = call.name.removesuffix("WithRegex"), call.name.endswith("WithRegex")
    method = call.argument(0) if len(call.arguments) > 1 else text(verb) if verb in _VERBS else NOTHING
    path = call.arguments[-1] if call.arguments else NOTHING
    lists = {"methods": call.run.seq(present(method)), "handlers": call.run.seq()}
    return call.make(_ROUTE, is_regex, router=call.receiver, given=path, **lists)


@library.method(_ROUTE, "method", "path")
def narrow(call: Call) -> Value:
    if call.name == "path":
        call.run.store(call.handle, "given", call.argument(0))
    elif type(methods := call.handle.fields.get("methods")) is Seq:
        call.run.append(methods, call.argument(0))
    return call.receiver


@library.method(_ROUTE, "consumes", "produces", "failureHandler", "setName", "order", "last", "putMetadata")
def chain(call: Call) -> Value:
    return call.receiver


def _paths(route: Handle) -> list[Path]:
    syntax = (lambda regex: [one for one, _ in regex_patterns(regex)]) if route.state else kit.pattern
    return routers.paths(route.fields["given"], syntax) if present(route.fields["given"]) else [BELOW]


@library.method(_ROUTE, "handler", "blockingHandler", "respond")
def add_handler(call: Call) -> Value:
    """It replaces what the route's earlier handlers registered, and they become its guards."""
    run, made = call.run, call.handle
    if run.mode is not Mode.EFFECTS:
        return made
    if made.identity is None or type(handlers := made.fields.get("handlers")) is not Seq:
        routers.lose_routes(call, "a handler is added to a route whose making was not found", made)
        return made
    at, paths, last = made.identity.at, _paths(made), kit.called(run, call.argument(0))
    run.revise(lambda fact: None if type(fact) is Endpoint and fact.at == at and fact.path in paths else fact)
    before = guards_of(run, handlers.items, at)
    run.append(handlers, last)
    methods = tuple(map(_method_name, items(made.fields["methods"]))) or (ANY_METHOD,)
    if _passes_on(run, last):
        router, guards = made.fields["router"], guards_of(run, [last], at)
        add_middleware(call, router, guards, "later", paths, methods=methods, is_exact=True)
    else:
        routers.add_route(
            call, made.fields["router"], methods, paths, routers.handler(run, last),
            given=last, at=at, injects=checks_of(before), guards=before, matching=MATCHING,
        )  # fmt: skip
    return made


def _method_name(given: Value) -> str:
    return given.path.rpartition(".")[2] if type(given) is External else (literal(given) or ANY_METHOD).upper()


def _passes_on(run: Context, handler: Value) -> bool:
    """The library's own handlers prepare or check a request, and so does one of the project's that calls `next`."""
    if (function := function_in(handler)) is None:
        return not routers.is_unread(handler)
    node = run.node_of(function)
    onward = [f"{ir.dotted(param.target)}.next" for param in node.params[:1]]
    return any(type(one) is ir.Call and ir.dotted(one.callee) in onward for one in ir.walk(node))


@library.method(_ROUTE, "subRouter")
@library.method(_ROUTER, "mountSubRouter")
def mount(call: Call) -> Value:
    is_route, given = call.name == "subRouter", call.handle.fields
    parent = given.get("router", RUNTIME) if is_route else call.receiver
    prefix = given.get("given", RUNTIME) if is_route else call.argument(0)
    prefixes = routers.paths(prefix, lambda path: kit.pattern(path.rstrip("/*")))
    routers.mount(call, parent, call.argument(0 if is_route else 1), prefixes, strip_slash=True)
    return call.receiver
