"""wretch: each step of a chain gives a new client, whose URL is the text so far."""

from __future__ import annotations

from seamline.domain.texts import EMPTY, concat, transformed
from seamline.domain.values import Origin, Unknown, Value, is_nothing, join
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("typescript", client_words=("wretch",))
WRETCH, CLIENT = "wretch", "wretch.Wretch"
library.alias(WRETCH, "wretch.default", "wretch/all")
_URL = "<url>"
_SETTERS = (
    *("options", "headers", "accept", "content", "auth", "body", "json", "query", "formData", "formUrl", "basicAuth"),
    *("addon", "middlewares", "catcher", "catcherFallback", "customError", "errorType", "polyfills", "fetchPolyfill"),
    *("defer", "resolve", "signal"),
)
_METHODS = {"opts": "OPTIONS"}


@library.function(WRETCH)
def create(call: Call) -> Value:
    return call.make(CLIENT, **{_URL: _url_argument(call, 0)})


@library.method(CLIENT, *_SETTERS)
def configure(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.receiver


@library.method(CLIENT, "url")
def extend_url(call: Call) -> Value:
    replaces, _ = call.run.decide(call.argument(1))
    replaced = [] if replaces is False else [_url_argument(call, 0)]
    extended = [] if replaces else [_extended(call, 0)]
    return call.make(CLIENT, **{_URL: join(replaced + extended)})


@library.method(CLIENT, "get", "delete", "head", "opts", "post", "put", "patch")
def verb(call: Call) -> Value:
    """A body comes before the URL."""
    send(call, _METHODS.get(call.name, call.name), _extended(call, int(call.name in ("post", "put", "patch"))))
    return RESPONSE


@library.method(CLIENT, "fetch")
def fetch(call: Call) -> Value:
    send(call, call.argument(0), _extended(call, 1))
    return RESPONSE


def _url_argument(call: Call, position: int) -> Value:
    given = call.argument(position)
    return EMPTY if is_nothing(given) else call.run.textual(given)


def _extended(call: Call, position: int) -> Value:
    """The argument goes before any query, with no slash added."""
    so_far = call.handle.fields.get(_URL) or Unknown("the URL of a client known only by its type", Origin.RECEIVER)
    return concat([transformed(so_far, lambda flat: flat.partition("?")[0]), _url_argument(call, position)])
