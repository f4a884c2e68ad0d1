"""Libraries with which a route passes its request on: http-proxy, and the middleware built on it."""

from __future__ import annotations

import re

from seamline.base import regexes
from seamline.domain.texts import transformed
from seamline.domain.values import NOTHING, RUNTIME, Function, Record, Value, items, literal
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.proxies.dev_servers import MIDDLEWARE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import CALLED, Library

library = Library("typescript")
SERVER = "http-proxy.Server"
library.alias("http-proxy", "http-proxy.default", "http-proxy-3", "httpxy")


@library.method("http-proxy", "createProxyServer", "createProxy", "createServer")
def create_server(call: Call) -> Value:
    return call.make(SERVER, settings=call.argument(0))


@library.method(SERVER, "web")
@library.function("next-http-proxy-middleware")
def forward(call: Call) -> Value:
    return _forward(call, call.run.merged(call.handle.fields.get("settings", NOTHING), call.argument(2)))


@library.method(MIDDLEWARE, CALLED)
def run_middleware(call: Call) -> Value:
    return _forward(call, call.handle.fields.get("settings", RUNTIME))


def _forward(call: Call, settings: Value) -> Value:
    """Only a request whose path is known says anything: the routes try theirs on it."""
    request = call.argument(0)
    path = option(call, request, "url")
    if literal(path) is not None:
        url = urls.appended(
            option(call, settings, "target"), _rewritten(call, path, option(call, settings, "pathRewrite"))
        )
        send(call, option(call, request, "method"), url, direct=True)
    call.run.escape(*call.arguments)
    return RESPONSE


def _rewritten(call: Call, path: Value, rewrite: Value) -> Value:
    """By a function, or by the first pattern that fits, from a table or a list."""
    if type(rewrite) is Function:
        return call.run.call(rewrite, (path,), rest=RUNTIME)
    for entry in items(rewrite):
        if type(entry) is not Record:
            return RUNTIME
        listed = {literal(entry.fields.get("patternStr")) or "": entry.fields.get("replaceStr", RUNTIME)}
        for source, replacement in (listed if "patternStr" in entry.fields else entry.fields).items():
            pattern, new = regexes.compiled(source), literal(replacement)
            if pattern is None or new is None:
                return RUNTIME
            if match := pattern.search(literal(path) or ""):
                return _replaced(path, match, new)
    return path


def _replaced(path: Value, match: re.Match[str], replacement: str) -> Value:
    groups = dict(enumerate(match.groups(""), 1))
    filled = re.sub(r"\$(\d)", lambda group: groups.get(int(group[1]), ""), replacement)
    return transformed(path, lambda flat: flat[: match.start()] + filled + flat[match.end() :])
