"""What a Node server forwards itself: express-http-proxy, @fastify/http-proxy, and middleware that sets `req.url`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from seamline.base.anchors import Clue
from seamline.domain.facts import Rewrite
from seamline.domain.texts import EMPTY, as_text
from seamline.domain.values import NOTHING, RUNTIME, Function, Handle, Text, Value, literal, present, text
from seamline.libraries.proxies.upstreams import REST, upstream_of
from seamline.libraries.servers.by_hand.forwarding import Destination, forwarding_rules
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.syntax import ir

EXPRESS_PROXY, FASTIFY_PROXY = "express-http-proxy", "@fastify/http-proxy"

library = Library("typescript")
library.alias(FASTIFY_PROXY, f"{FASTIFY_PROXY}.default", f"{FASTIFY_PROXY}.fastifyHttpProxy", "fastify-http-proxy")


@library.function(EXPRESS_PROXY)
def create_proxy(call: Call) -> Value:
    resolver = call.run.merged(call.argument(1)).fields.get("proxyReqPathResolver", NOTHING)
    return call.make(EXPRESS_PROXY, host=call.argument(0), resolver=resolver)


def express_proxy_rules(call: Call, mount: str, proxy: Handle) -> Iterator[Rewrite]:
    """It sees what follows its mount, and ignores any path in its host."""
    run, mount, rest = call.run, mount.rstrip("/"), text("/" + REST)
    request = run.record({"url": rest, "path": rest, "baseUrl": text(mount), "originalUrl": text(f"{mount}/{REST}")})
    with run.silently():
        path = literal(run.call(resolver, [request]) if present(resolver := proxy.fields["resolver"]) else rest)
    if path and path.endswith("/" + REST):
        yield from _rule(call, mount, proxy.fields["host"], path.removesuffix("/" + REST))


def fastify_proxy_rules(call: Call, settings: Value) -> Iterator[Rewrite]:
    """Its prefix gives way to `rewritePrefix`, or else to the path of its upstream."""
    given = call.run.merged(settings).fields
    prefix, replacement = literal(given.get("prefix", EMPTY)), given.get("rewritePrefix")
    if prefix is not None and (replacement is None or literal(replacement) is not None):
        yield from _rule(call, prefix.rstrip("/"), given.get("upstream", RUNTIME), literal(replacement) or None)


def _rule(call: Call, prefix: str, target: Value, replacement: str | None) -> Iterator[Rewrite]:
    known = next((one for one in present(target) if type(one) is Text), None)
    upstream = upstream_of(call.run.project, known.parts if known else ())
    start = (upstream.path if replacement is None else replacement).rstrip("/")
    if prefix:
        clue = Clue(f"the proxy forwards `{prefix}`", call.at)
        yield Rewrite(f"{re.escape(prefix)}(/.*|)", None if upstream.is_foreign else start + r"\1", clue, call.at.file)


def url_rewrites(project: Project, middleware: Value) -> Iterator[Rewrite]:
    """Of a function that assigns its request's `url`, which the routes after it then see."""
    function = function_in(middleware)
    node = project.inspector(function.at).node_of(function) if function else None
    if function and node and node.params:
        url = f"{ir.dotted(node.params[0].target)}.url"
        if any(type(one) is ir.Assign and ir.dotted(one.target) == url for one in ir.walk(node)):
            yield from forwarding_rules(project, function, partial(_attempt, project, function), "")


def _attempt(project: Project, function: Function, path: str) -> Iterator[Destination]:
    run = project.inspector(function.at)
    request = run.record(dict.fromkeys(("url", "path", "originalUrl"), text(path)), RUNTIME)
    with run.within(run.frame_at(function.at)):
        run.call(function, [request], at=function.at, rest=RUNTIME)
    for one in present(request.fields["url"]):
        yield Destination(upstream_of(project, as_text(one).parts), True)
