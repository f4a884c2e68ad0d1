"""The clients that exist only in Node: its `http` module, undici and got."""

from __future__ import annotations

from seamline.domain.texts import EMPTY, concat
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Handle,
    Origin,
    Record,
    Unknown,
    Value,
    is_nothing,
    present,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, last_argument, option, send
from seamline.rules.library import CALLED, Library

library = Library("typescript", client_words=("undici", "got"))
GOT, GOT_INSTANCE, DISPATCHER = "got", "got.Got", "undici.Client"
library.alias(GOT, "got.default", "got.got")
library.alias(DISPATCHER, "undici.Pool")
_DEFAULTS, _ORIGIN = "<defaults>", "<origin>"
_VERBS = ("get", "post", "put", "patch", "delete", "head")
_GOTS = (GOT, GOT_INSTANCE)
_STREAMS = [f"{kind}.stream" for kind in _GOTS]


def _url_and_options(call: Call) -> tuple[Value, Value]:
    """The URL may be left out. A function in place of the options is a callback."""
    first, second = call.argument(0), last_argument(call, 1)
    if any(type(alternative) is Record for alternative in present(first)):
        return NOTHING, first
    return call.run.textual(first), NOTHING if call.run.is_callable(second) else second


@library.function("http.request", "http.get", "https.request", "https.get")
def node_request(call: Call) -> Value:
    url, given = _url_and_options(call)
    call.run.escape(*call.arguments)
    is_opaque = type(url) is Unknown and is_nothing(given)  # it may be the options
    method = url if is_opaque and call.name == "request" else option(call, given, "method", text("GET"))
    if is_nothing(url):
        host = option(call, given, "hostname", option(call, given, "host", text("localhost")))
        port = option(call, given, "port")
        url = concat([text("http://"), host, *(() if is_nothing(port) else (text(":"), port))])
    path = option(call, given, "path")
    send(call, method, url if is_nothing(path) else urls.with_part(url, "pathname", path), direct=True)
    return RESPONSE


@library.function(DISPATCHER)
def dispatcher(call: Call) -> Value:
    return call.make(DISPATCHER, **{_ORIGIN: call.run.textual(call.argument(0))})


@library.function("undici.request", "undici.stream")
@library.method(DISPATCHER, "request", "stream")
def undici_request(call: Call) -> Value:
    url, given = _url_and_options(call)
    if is_nothing(url):
        origin = call.handle.fields.get(_ORIGIN) or option(call, given, "origin", RUNTIME)
        url = urls.appended(origin, option(call, given, "path", EMPTY))
    send(call, option(call, given, "method", text("GET")), url, direct=True)
    call.run.escape(*call.arguments)
    return RESPONSE


def _got_defaults(call: Call, client: Value) -> Value:
    if type(client) is not Handle:
        return NOTHING
    unknown = Unknown("the prefix of a got instance known only by its type", Origin.RECEIVER)
    return client.fields.get(_DEFAULTS) or call.run.record({"prefixUrl": unknown})


@library.method(_GOTS, "extend")
def extend_got(call: Call) -> Value:
    """It takes options and other instances, in any number."""
    call.run.escape(*call.arguments)
    given = (_got_defaults(call, source) if type(source) is Handle else source for source in call.arguments)
    return call.make(GOT_INSTANCE, **{_DEFAULTS: call.run.merged(_got_defaults(call, call.receiver), *given)})


@library.function(GOT)
@library.method(GOT_INSTANCE, CALLED)
@library.method(_GOTS, "stream", "paginate")
@library.method([f"{kind}.paginate" for kind in _GOTS], "all", "each")
@library.method((*_GOTS, *_STREAMS), *_VERBS)
def got_request(call: Call) -> Value:
    (url, given), defaults = _url_and_options(call), _got_defaults(call, call.receiver)
    usual = option(call, defaults, "method", text("GET"))
    method = text(call.name) if call.name in _VERBS else option(call, given, "method", usual)
    prefix = call.run.textual(base_option(call, given, "prefixUrl", option(call, defaults, "prefixUrl")))
    url = call.run.textual(option(call, given, "url", EMPTY)) if is_nothing(url) else url
    send(call, method, urls.appended(prefix, url, is_folder=True), direct=True)
    call.run.escape(given)
    return RESPONSE
