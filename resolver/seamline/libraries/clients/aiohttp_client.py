"""aiohttp's client: sessions and their base URL."""

from __future__ import annotations

from seamline.domain.facts import WEBSOCKET
from seamline.domain.values import NOTHING, Origin, Unknown, Value, text
from seamline.libraries.clients.python_http import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("python", client_words=("ClientSession", "aiohttp"))
SESSION, _REQUEST = "aiohttp.ClientSession", "aiohttp.request"
library.alias(SESSION, "aiohttp.client.ClientSession")
library.alias(_REQUEST, "aiohttp.client.request")
_BASE = "<base>"


@library.function(SESSION)
def session(call: Call) -> Value:
    return call.make(SESSION, **{_BASE: call.run.textual(call.argument(0, "base_url"))})


@library.method(SESSION, "get", "post", "put", "patch", "delete", "head", "options", "ws_connect")
def verb(call: Call) -> Value:
    return _issue(call, text(WEBSOCKET if call.name == "ws_connect" else call.name), call.argument(0, "url"))


@library.function(_REQUEST)
@library.method(SESSION, "request")
def request(call: Call) -> Value:
    return _issue(call, call.argument(0, "method"), call.argument(1, "url"))


def _issue(call: Call, method: Value, url: Value) -> Value:
    unknown = Unknown("the base URL of a session known only by its type", Origin.RECEIVER)
    base = NOTHING if call.path == _REQUEST else call.handle.fields.get(_BASE, unknown)
    send(call, method, urls.resolved(base, call.run.textual(url)), direct=True)
    return RESPONSE
