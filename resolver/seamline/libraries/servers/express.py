"""Express: applications, routers, mounts and routes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.domain.facts import ANY_METHOD, WEBSOCKET, Guard, Handler, Matching, Path, Rewrite
from seamline.domain.frames import Mode
from seamline.domain.values import (
    FALSE,
    RUNTIME,
    TRUE,
    External,
    Handle,
    Record,
    Unknown,
    Value,
    is_nothing,
    join,
    literal,
    literals,
    present,
)
from seamline.libraries.proxies.dev_servers import MIDDLEWARE as PROXY
from seamline.libraries.proxies.dev_servers import mounted_rewrites
from seamline.libraries.proxies.node_servers import EXPRESS_PROXY, express_proxy_rules, url_rewrites
from seamline.libraries.servers.path_to_regexp import script_paths
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import add_chain, add_middleware, checks_of, conduct_of, flattened, guards_of, is_path
from seamline.rules.routers import BELOW, has_text, is_unread, library_of, routers_in
from seamline.syntax import ir

APP, ROUTER, ROUTE = "express.Application", "express.Router", "express.IRoute"
ROUTERS = (APP, ROUTER)
_SERVICE = "express.<middleware that answers>"
_TRPC = "@trpc/server/adapters/express.createExpressMiddleware"
VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "all")
_RARE_VERBS = ("trace", "search", "query", "purge", "copy", "move", "lock", "unlock", "propfind", "report", "mkcol")
_NEXT, _ERROR_HANDLER_ARITY = 2, 4
_STRICT, _CASE = ("slashes", "strict"), ("ignore_case", False)
_OPTIONS: dict[str, tuple[str, str | bool]] = {
    "strict": _STRICT,
    "strict routing": _STRICT,
    "caseSensitive": _CASE,
    "case sensitive routing": _CASE,
}
# These only prepare a request, so a path under them that has no route is still missing.
_PREPARING = (
    "express.json", "express.urlencoded", "express.text", "express.raw", "body-parser", "cors", "helmet", "morgan",
    "compression", "cookie-parser", "express-session", "cookie-session", "express-rate-limit", "passport", "multer",
)  # fmt: skip

library = Library(
    "typescript",
    server_words=("express", "express-promise-router"),
    routers=(*ROUTERS, "express"),
    request_types=("express.Request", "express.Response", "express.NextFunction"),
)
library.alias(APP, "express.Express")
library.alias(ROUTER, "express.IRouter", "express-promise-router")
MATCHING = Matching("Express", "registration", "ignored", ignore_case=True)


@library.function("express", ROUTER)
def create(call: Call) -> Value:
    router = call.make(ROUTER if call.path == ROUTER else APP)
    if router.kind == APP:
        routers.serve(call, router, MATCHING)
        router.fields["locals"] = call.run.record({}, RUNTIME)
    if type(given := call.argument(0)) is Record:
        for name in _OPTIONS:
            if given.fields.get(name) == TRUE:
                routers.set_option(call, router, *_OPTIONS[name])
    return router


@library.function(
    "graphql-http/lib/use/express.createHandler", "express-graphql.graphqlHTTP", "graphql-yoga.createYoga"
)
@library.function("@apollo/server/express4.expressMiddleware", "@as-integrations/express5.expressMiddleware", _TRPC)
def service(call: Call) -> Value:
    """It answers with the project's schema or procedures, so the call that sets it up stands for the handler."""
    return call.make(_SERVICE, (Handler(call.name, call.at), BELOW if call.path == _TRPC else Path()))


@library.function("express-ws")
def with_sockets(call: Call) -> Value:
    return call.run.record({"app": call.argument(0)}, RUNTIME)


@library.function("swagger-ui-express.setup")
def documentation(call: Call) -> Value:
    return call.make(_SERVICE, (None, BELOW))


@library.method(ROUTERS, "set", "enable", "disable", "engine", "param")
def configure(call: Call) -> Value:
    option = _OPTIONS.get(literal(call.argument(0)) or "")
    if option and (call.name == "enable" or (call.name == "set" and call.argument(1) != FALSE)):
        routers.set_option(call, call.receiver, *option)
    if call.name == "set" and (name := literal(call.argument(0))) and call.run.owns(call.handle):
        call.run.store(call.handle, f"<{name}>", call.argument(1))
    return call.receiver


@library.attribute(APP, "router", "_router")
def own_router(call: Call) -> Value:
    return call.receiver


@library.method(ROUTERS, "route")
def route(call: Call) -> Value:
    return call.make(ROUTE, router=call.receiver, path=call.argument(0))


@library.method(ROUTERS, *VERBS, *_RARE_VERBS, "del", "ws")
def add_route(call: Call) -> Value:
    if len(call.arguments) < 2 and call.rest is None:  # reading a setting
        return call.handle.fields.get(f"<{literal(call.argument(0))}>", RUNTIME)
    _add(call, call.receiver, call.argument(0), call.arguments[1:])
    return call.receiver


@library.method(ROUTE, *VERBS, *_RARE_VERBS)
def add_to_route(call: Call) -> Value:
    given = call.handle.fields
    _add(call, given.get("router", RUNTIME), given.get("path", RUNTIME), call.arguments)
    return call.receiver


def _add(call: Call, router: Value, path: Value, given: Sequence[Value]) -> None:
    run = call.run
    if run.mode is not Mode.EFFECTS:
        return
    stack = [one for one in flattened(given) if not _handles_errors(call, one)]
    *before, last = stack or [RUNTIME]
    methods = ({"all": ANY_METHOD, "del": "DELETE", "ws": WEBSOCKET}.get(call.name, call.name.upper()),)
    if type(last) is Handle and last.kind == _SERVICE:
        guards = guards_of(run, before, call.at)
        routers.add_route(call, router, methods, script_paths(path), last.state[0], guards=guards, matching=MATCHING)
    elif routers_in(run, last):  # as a route's handler, a router sees the whole path
        routers.mount(call, router, last, [Path()], guards=guards_of(run, before, call.at), strip_slash=True)
    else:
        add_chain(call, router, methods, script_paths(path), stack, next_position=_NEXT, matching=MATCHING)


@library.method(ROUTERS, "use")
def use(call: Call) -> Value:
    run, parent, first = call.run, call.receiver, call.argument(0)
    if run.mode is not Mode.EFFECTS:
        return parent
    has_path = is_path(first) or (len(call.arguments) > 1 and _may_be_path(call))
    prefixes = script_paths(first, is_prefix=True) if has_path else [Path()]
    stack = [one for one in flattened(call.arguments[has_path:]) if not _handles_errors(call, one)]
    before: tuple[Guard, ...] = ()
    for layer in stack:
        if children := routers_in(run, layer) or list(_delegates(call, layer)):
            routers.mount(call, parent, join(children), prefixes, injects=checks_of(before), strip_slash=True)
        elif proxies := [one for one in present(layer) if type(one) is Handle and one.kind in (PROXY, EXPRESS_PROXY)]:
            for mount in (literals(first) or [""]) if call.handle.kind == APP else ():
                run.emit(*_forwarded(call, mount, proxies[0]))
        elif layer is not stack[-1] or not _serve_below(call, prefixes, layer):
            guards = guards_of(run, [layer], call.at)
            add_middleware(call, parent, guards, "later", prefixes)
            before += guards
            run.emit(*url_rewrites(run.project, layer) if call.handle.kind == APP and not has_path else ())
    return parent


def _forwarded(call: Call, mount: str, proxy: Handle) -> Iterator[Rewrite]:
    if proxy.kind == PROXY:
        return mounted_rewrites(call.run, mount, proxy, "")
    return express_proxy_rules(call, mount, proxy)


@library.function("vhost")
def virtual_host(call: Call) -> Value:
    """Hosts are not compared."""
    return call.argument(1)


def _serve_below(call: Call, prefixes: list[Path], last: Value) -> bool:
    """What is mounted last may answer for a whole prefix. Returns whether it surely ends the request."""
    run, named = call.run, [prefix for prefix in prefixes if has_text(prefix)]
    if type(last) is Handle and last.kind == _SERVICE:
        target, below = last.state
    elif conduct := conduct_of(run, last, call.at, _NEXT):
        if conduct.passes_on or conduct.finds_nothing:
            return not conduct.passes_on
        target, below = wrapped_handler(run, last, call.at), BELOW
    else:
        if is_unread(last) or (type(last) is Unknown and not library_of(last).startswith(_PREPARING)):
            routers.mount_foreign(call, call.receiver, last, prefixes)
        return False
    if named:
        routers.add_route(call, call.receiver, (ANY_METHOD,), [prefix + below for prefix in named], target)
    return bool(named)


def _delegates(call: Call, middleware: Value) -> Iterator[Handle]:
    """The routers to which a function hands its request: `(req, res, next) => router(req, res, next)`."""
    run, function = call.run, function_in(middleware)
    node = run.node_of(function) if function else None
    if function is None or node is None or len(node.params) != _NEXT + 1:
        return
    own = [ir.dotted(param.target) for param in node.params]
    for one in ir.walk(node):
        if type(one) is ir.Call and list(map(ir.dotted, one.args)) == own:
            callee = one.callee.obj if type(one.callee) is ir.Member and one.callee.name == "handle" else one.callee
            frame = run.frame_at(function.at, function.scope)
            frame.this = function.this
            with run.silently():
                value = run.evaluate(callee, frame)
                if is_nothing(value):  # the first request loads it
                    run.call(function, rest=RUNTIME)
                    value = run.evaluate(callee, frame)
            yield from routers_in(run, value)


def _may_be_path(call: Call) -> bool:
    """What a library's call returned is middleware, unless it is read as a setting is: `a.b` or `a.get(...)`."""
    value, node = call.argument(0), call.run.project.node(call.at)
    if not isinstance(value, Unknown | External) or function_in(value):
        return False
    written = node.args[0] if type(node) is ir.Call and node.args else None
    if type(written) is ir.Member or (type(written) is ir.Call and ir.dotted(written.callee).endswith(".get")):
        return True
    return type(value) is Unknown and bool(value.env or value.origin)


def _handles_errors(call: Call, value: Value) -> bool:
    function = function_in(value)
    return function is not None and len(call.run.node_of(function).params) == _ERROR_HANDLER_ARITY
