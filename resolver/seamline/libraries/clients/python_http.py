"""Requests made from Python: requests, httpx, and the test clients of Starlette, FastAPI and Flask."""

from __future__ import annotations

import re

from seamline.domain.facts import WEBSOCKET
from seamline.domain.texts import is_hole, transformed
from seamline.domain.values import (
    NOTHING,
    Function,
    Handle,
    Instance,
    Origin,
    Unknown,
    Value,
    is_nothing,
    present,
    text,
)
from seamline.libraries.servers.flask import APP
from seamline.libraries.wiring.pytest_fixtures import BUILT_IN, visible_fixtures
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

SESSION, HTTPX = "requests.Session", "httpx.Client"
STARLETTE, FLASK = "starlette.testclient.TestClient", "flask.testing.FlaskClient"
CLIENTS, _PREPARED = (SESSION, HTTPX, STARLETTE, FLASK), "requests.Request"
_BASED_SESSION = "requests_toolbelt.sessions.BaseUrlSession"
_SENDERS = ("requests", "httpx", *CLIENTS)
_WORDS = (
    "requests",
    "httpx",
    "niquests",
    "CachedSession",
    "BaseUrlSession",
    "TestClient",
    "test_client",
    "FlaskClient",
)

library = Library("python", client_words=_WORDS)
library.alias("requests", "requests.api", "requests.sessions", "requests.models")
library.alias("requests", "niquests", "curl_cffi.requests")
library.alias(SESSION, "requests.session", "requests.AsyncSession", "requests_cache.CachedSession")
library.alias(_PREPARED, "requests.PreparedRequest")
library.alias(HTTPX, "httpx.AsyncClient")
library.alias(STARLETTE, "fastapi.testclient.TestClient")
library.alias(FLASK, "werkzeug.test.Client", "werkzeug.Client")

RESPONSE = Unknown("a server's response")
_IN_PROCESS, _TEST_HOST = "in process", "http://testserver"
_ORIGIN = re.compile(r"^\w+://[^/]*")


@library.function(*CLIENTS)
@library.method(APP, "test_client")
def client(call: Call) -> Value:
    """One that is given an application calls it directly, whatever host its URLs name."""
    kind = call.path if call.path in CLIENTS else FLASK
    transports = [one for one in present(call.keyword("transport")) if type(one) is Handle]
    in_process = kind in (STARLETTE, FLASK) or bool(transports) or not is_nothing(call.keyword("app"))
    base = call.argument(1 if kind == STARLETTE else None, "base_url")
    if call.rest and kind == HTTPX and is_nothing(base):
        base = Unknown("the base URL, which may be among the spread arguments", call.rest.origin)
    if kind == HTTPX:  # it keeps the base as a folder
        base = transformed(call.run.textual(base), _as_folder)
    return call.make(kind, _IN_PROCESS if in_process else None, base_url=base)


def _as_folder(flat: str) -> str:
    return flat.rstrip("/") + "/" if flat and not is_hole(flat[-1]) else flat


@library.function(_BASED_SESSION)
def based_session(call: Call) -> Value:
    return call.make(SESSION, _BASED_SESSION, base_url=call.argument(0, "base_url"))


@library.function("httpx.ASGITransport", "httpx.WSGITransport")
def transport(call: Call) -> Value:
    return call.make("httpx.ASGITransport")


@library.function(f"{BUILT_IN}.client")
def pytest_flask_client(call: Call) -> Value | None:
    """pytest-flask makes it from the project's `app` fixture."""
    test = call.argument(0)
    has_app = type(test) is Function and any(visible_fixtures(call.run, test, "app"))
    return call.make(FLASK) if has_app and call.run.project.files.with_word("python", "Flask") else None


@library.method(_SENDERS, "get", "post", "put", "patch", "delete", "head", "options")
def verb(call: Call) -> Value:
    method, url = text(call.name.upper(), call.at), _url(call, 0)
    if type(call.this) is Instance and call.handle.kind != FLASK and call.run.has_member(call.this, "request"):
        others = {name: value for name, value in call.keywords.items() if name != "url"}
        return call.run.call(call.run.member(call.this, "request"), (method, url), others)  # a subclass's own
    return _issue(call, method, url)


@library.method(_SENDERS, "request")
@library.method(("httpx", HTTPX, STARLETTE), "stream")
def request(call: Call) -> Value:
    return _issue(call, call.argument(0, "method"), _url(call, 1))


@library.method(FLASK, "open")
def open_path(call: Call) -> Value:
    unsaid = call.rest or text("GET")
    return _issue(call, call.keywords.get("method", unsaid), _url(call, 0))


@library.method(STARLETTE, "websocket_connect")
def websocket_connect(call: Call) -> Value:
    return _issue(call, text(WEBSOCKET), _url(call, 0))


@library.function(_PREPARED, "httpx.Request")
@library.method((HTTPX, STARLETTE), "build_request")
def build_request(call: Call) -> Value:
    return call.make(_PREPARED, method=call.argument(0, "method"), url=_absolute(call, _url(call, 1)))


@library.method(_PREPARED, "prepare")
@library.method(SESSION, "prepare_request")
def prepare(call: Call) -> Value:
    for position, name in enumerate(("method", "url") if call.name == "prepare" else ()):
        if not is_nothing(value := call.argument(position, name)):
            call.run.set_member(call.handle, name, value)
    return call.argument(0, "request") if call.name == "prepare_request" else call.receiver


@library.method((SESSION, HTTPX, STARLETTE), "send")
def send_prepared(call: Call) -> Value:
    """A request holds its whole URL: the client's base was added when it was built."""
    for one in present(call.argument(0, "request")):
        if type(one) is Handle and one.kind == _PREPARED and "url" in one.fields:
            send(call, one.fields["method"], _at_test_host(call, one.fields["url"]), direct=True)
    return RESPONSE


def _url(call: Call, position: int) -> Value:
    given = call.argument(position, "path" if call.handle.kind == FLASK else "url")
    return call.rest or given if is_nothing(given) else given


def _absolute(call: Call, url: Value) -> Value:
    made = call.handle
    if made.state == _BASED_SESSION:
        return urls.resolved(made.fields["base_url"], call.run.textual(url))
    base = made.fields.get("base_url", NOTHING) if made.kind != SESSION else NOTHING
    if made.kind == HTTPX and "base_url" not in made.fields:
        base = Unknown("the base URL of a client known only by its type", Origin.RECEIVER)
    base = text(_TEST_HOST) if is_nothing(base) and _is_in_process(made) else call.run.textual(base)
    return _at_test_host(call, urls.appended(base, call.run.textual(url)))


def _is_in_process(made: Handle) -> bool:
    return made.state == _IN_PROCESS or made.kind in (STARLETTE, FLASK)


def _at_test_host(call: Call, url: Value) -> Value:
    return transformed(url, lambda flat: _ORIGIN.sub(_TEST_HOST, flat)) if _is_in_process(call.handle) else url


def _issue(call: Call, method: Value, url: Value) -> Value:
    if not is_nothing(url):
        send(call, call.rest or method if is_nothing(method) else method, _absolute(call, url), direct=True)
    return RESPONSE
