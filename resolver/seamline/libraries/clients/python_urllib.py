"""Python's own clients, `urllib.request` and `http.client`, and urllib3."""

from __future__ import annotations

from seamline.domain.texts import concat
from seamline.domain.values import NOTHING, RUNTIME, Handle, Value, is_nothing, join, options, present, text
from seamline.libraries.clients.python_http import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

REQUEST, OPENER = "urllib.request.Request", "urllib.request.OpenerDirector"
CONNECTION, MANAGER = "http.client.HTTPConnection", "urllib3.PoolManager"
_WORDS = ("urlopen", "build_opener", "HTTPConnection", "HTTPSConnection", "PoolManager", "HTTPConnectionPool")
library = Library("python", client_words=(*_WORDS, "HTTPSConnectionPool", "urllib3"))
library.alias(CONNECTION, "http.client.HTTPSConnection", "urllib3.HTTPConnectionPool", "urllib3.HTTPSConnectionPool")
library.alias(MANAGER, "urllib3.poolmanager.PoolManager", "urllib3.ProxyManager")
_ORIGIN = "<origin>"


@library.function(REQUEST)
def make_request(call: Call) -> Value:
    url, data, method = call.argument(0, "url"), call.argument(1, "data"), call.argument(5, "method")
    return call.make(REQUEST, full_url=url, data=data, method=method)


@library.function("urllib.request.build_opener")
def build_opener(call: Call) -> Value:
    return call.make(OPENER)


@library.function("urllib.request.urlopen")
@library.method(OPENER, "open")
def urlopen(call: Call) -> Value:
    """Unless the request names its method, data makes it a POST."""
    for target in present(call.argument(0, "url" if call.name == "urlopen" else "fullurl")):
        prepared = target.fields if type(target) is Handle and target.kind == REQUEST else {"full_url": target}
        data = call.argument(1, "data")
        data = prepared.get("data", NOTHING) if is_nothing(data) else data
        usual = join([text("GET" if is_nothing(alternative) else "POST") for alternative in options(data)])
        methods = [usual if is_nothing(method) else method for method in options(prepared.get("method", NOTHING))]
        send(call, join(methods), prepared.get("full_url", RUNTIME), direct=True)
    return RESPONSE


@library.function(CONNECTION)
def connection(call: Call) -> Value:
    host, port = call.run.textual(call.argument(0, "host")), call.argument(1, "port")
    origin = concat([text("http://"), host, *(() if is_nothing(port) else (text(":"), port))])
    return call.make(CONNECTION, **{_ORIGIN: origin})


@library.function(MANAGER)
def manager(call: Call) -> Value:
    return call.make(MANAGER)


@library.function("urllib3.request")
@library.method((CONNECTION, MANAGER), "request", "putrequest", "urlopen", "request_encode_url", "request_encode_body")
def request(call: Call) -> Value:
    origin = call.handle.fields.get(_ORIGIN, RUNTIME if call.handle.kind == CONNECTION else NOTHING)
    url = urls.appended(origin, call.run.textual(call.argument(1, "url")))
    send(call, call.argument(0, "method"), url, direct=True)
    return RESPONSE
