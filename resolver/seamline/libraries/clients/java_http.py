"""Java's own `HttpClient`, OkHttp and Apache HttpClient. A request is made in order to be sent, so it counts then."""

from __future__ import annotations

from seamline.domain.facts import WEBSOCKET
from seamline.domain.texts import Flat, as_text
from seamline.domain.values import Handle, Origin, Unknown, Value, present, text
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
_APACHE = ("org.apache.http.client.methods", "org.apache.hc.client5.http.classic.methods")
library = Library("java", client_words=("HttpRequest", "newCall", *(f"Http{verb}" for verb in _VERBS)))
_REQUEST, _OK_REQUEST, _OK_URL = "java.net.http.HttpRequest", "okhttp3.Request", "okhttp3.HttpUrl"
_BUILDER, _OK_BUILDER = f"{_REQUEST}.Builder", f"{_OK_REQUEST}.Builder"
_METHOD, _URL = "<method>", "<url>"
_UNKNOWN_METHOD = Unknown("the method of a builder known only by its type", Origin.PARAMETER)
library.declare("java.net.http.HttpClient")


@library.function(_OK_BUILDER, f"{_REQUEST}.newBuilder")
def builder(call: Call) -> Value:
    """Given another request instead of a URL, it starts from that one's method."""
    kind = _OK_BUILDER if call.path == _OK_BUILDER else _BUILDER
    if len(call.arguments) > (kind == _BUILDER):
        return call.make(kind)
    return call.make(kind, **{_METHOD: text("GET")}, **({_URL: call.arguments[0]} if call.arguments else {}))


@library.method((_BUILDER, _OK_BUILDER), "*")
def configure(call: Call) -> Value:
    if call.name == "copy":
        return call.make(call.handle.kind, **call.handle.fields)
    if call.name in ("uri", "url"):
        return _with(call, _URL, call.argument(0))
    if call.name == "method":
        return _with(call, _METHOD, call.argument(0))
    return _with(call, _METHOD, text(call.name)) if call.name.capitalize() in _VERBS else call.receiver


def _with(call: Call, name: str, value: Value) -> Handle:
    made = call.handle
    if not call.run.owns(made):
        return call.make(made.kind, **{**made.fields, name: value})
    call.run.store(made, name, value)
    return made


@library.method((_BUILDER, _OK_BUILDER), "build")
def build(call: Call) -> None:
    """With no URL of its own it is a copy, such as an interceptor makes."""
    fields = call.handle.fields
    for url in present(call.run.textual(fields[_URL])) if _URL in fields else ():
        is_socket = Flat(as_text(url)).string.startswith(("ws:", "wss:"))
        send(call, WEBSOCKET if is_socket else fields.get(_METHOD, _UNKNOWN_METHOD), url, direct=True)


@library.method(_OK_URL, "parse", "get")
def parse_url(call: Call) -> Value:
    return call.argument(0)


@library.function(*(f"{package}.Http{verb}" for package in _APACHE for verb in _VERBS))
def apache_request(call: Call) -> Value:
    url = call.arguments[0] if call.arguments else Unknown("set after the request is made")
    send(call, call.name.removeprefix("Http"), url, direct=True)
    return Unknown("a request")
