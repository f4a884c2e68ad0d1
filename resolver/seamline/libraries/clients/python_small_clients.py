"""httplib2, and Tornado's client."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Handle, Value, is_nothing, present, text
from seamline.libraries.clients.python_http import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("python", client_words=("httplib2", "AsyncHTTPClient", "HTTPClient"))
HTTP, CLIENT, REQUEST = "httplib2.Http", "tornado.httpclient.AsyncHTTPClient", "tornado.httpclient.HTTPRequest"
library.alias(CLIENT, "tornado.httpclient.HTTPClient")


@library.function(HTTP, CLIENT)
def client(call: Call) -> Value:
    return call.make(call.path)


@library.method(HTTP, "request")
def request(call: Call) -> Value:
    send(call, _or_get(call.argument(1, "method")), call.argument(0, "uri"), direct=True)
    return RESPONSE


@library.function(REQUEST)
def make_request(call: Call) -> Value:
    return call.make(REQUEST, url=call.argument(0, "url"), method=_or_get(call.argument(1, "method")))


@library.method(CLIENT, "fetch")
def fetch(call: Call) -> Value:
    for one in present(call.argument(0, "request")):
        given = one.fields if type(one) is Handle else {"url": one, "method": _or_get(call.keyword("method"))}
        send(call, given.get("method", RUNTIME), given.get("url", RUNTIME), direct=True)
    return RESPONSE


def _or_get(method: Value) -> Value:
    return text("GET") if is_nothing(method) else method
