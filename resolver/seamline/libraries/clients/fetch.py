"""The browser's `fetch`, with `Request`, `URL`, `URLSearchParams` and `location`."""

from __future__ import annotations

from collections.abc import Iterable

from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, concat
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    Handle,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    options,
    present,
    text,
)
from seamline.libraries.clients.patched_fetch import through_patch
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import PAGE_HOST, last_argument, may_redirect, option, send
from seamline.rules.library import Library

library = Library(
    "typescript", client_words=("fetch", "sendBeacon", "get", "post", "put", "patch", "delete", "request")
)
FETCH, REQUEST, URL = "globalThis.fetch", "globalThis.Request", "globalThis.URL"
library.alias(
    FETCH, "node-fetch", "cross-fetch", "cross-fetch.fetch", "isomorphic-fetch", "isomorphic-unfetch", "unfetch"
)
library.alias(FETCH, "undici.fetch", "whatwg-fetch.fetch")
library.alias(FETCH, "node-fetch.default", "node-fetch-native", "node-fetch-native.fetch", "expo/fetch.fetch")
library.alias(FETCH, "dva/fetch", "@tauri-apps/plugin-http.fetch", "electron.net.fetch")
library.alias(REQUEST, "undici.Request", f"{FETCH}.Request")
library.alias(URL, "url.URL")
library.alias("globalThis.location", "globalThis.document.location")
RESPONSE = Unknown("the server's response")
_AFTER_PATH = {
    "search": join([text(""), concat([text("?"), RUNTIME])]),
    "hash": join([text(""), concat([text("#"), RUNTIME])]),
    "searchParams": RUNTIME,
}
_URL_PARTS = ("protocol", "host", "hostname", "port", "pathname")


@library.function(FETCH)
def fetch(call: Call) -> Value:
    if through_patch(call) is None:
        send(call, *_method_and_url(call), shows_query=True)
    return RESPONSE


@library.function(REQUEST)
def request(call: Call) -> Value:
    return _make_request(call, *_method_and_url(call))


@library.method(REQUEST, "clone")
def clone(call: Call) -> Value:
    return _make_request(call, *(call.handle.fields.get(name, RUNTIME) for name in ("method", "url")))


def _make_request(call: Call, method: Value, url: Value) -> Handle:
    return call.make(REQUEST, method=method, url=url)


def request_fields(resource: Value) -> dict[str, Value]:
    """The method and URL of a `Request`; nothing for any other value."""
    return resource.fields if type(resource) is Handle and resource.kind == REQUEST else {}


def _method_and_url(call: Call) -> tuple[Value, Value]:
    methods, addresses = [], []
    for resource in present(call.argument(0)):
        is_request = type(resource) is Handle and resource.kind == REQUEST
        given = request_fields(resource)
        methods.append(option(call, last_argument(call, 1), "method", given.get("method", text("GET"))))
        addresses.append(given.get("url", RUNTIME) if is_request else resource)
    return join(methods), join(addresses)


def send_through_hooks(call: Call, method: Value, url: Value, hooks: Iterable[Value]) -> None:
    """Each hook may return another `Request`. It gets the current one, both as its argument and under `request`."""
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return
    requests = [_make_request(call, method, run.textual(url))]
    for hook in (hook for hook in hooks if may_redirect(call, hook, "Request")):
        results = []
        for current in requests:
            argument = call.make(REQUEST, **current.fields, request=current)
            with run.silently():
                returned = options(run.call(hook, (argument,), rest=RUNTIME))
            results += [
                new if type(new) is Handle and request_fields(new) and new is not argument else current
                for new in returned
            ]
        requests = list(dict.fromkeys(results))
    send(call, *(join([sent.fields[name] for sent in requests]) for name in ("method", "url")))


@library.method(FETCH, "bind")
def bound(call: Call) -> Value:
    return call.run.member(call.run.global_value(call.at.file, "globalThis"), "fetch")


@library.function("fetch-retry")
def with_retries(call: Call) -> Value:
    """It passes its arguments on to the `fetch` that it was given."""
    return call.argument(0)


@library.function("globalThis.navigator.sendBeacon")
def beacon(call: Call) -> Value:
    send(call, "POST", call.argument(0))
    return RUNTIME


@library.attribute("globalThis.location", "origin", "host", "hostname", "protocol", "href", "search", "hash")
@library.attribute("globalThis.document", "baseURI")
def location(call: Call) -> Value:
    if call.name in _AFTER_PATH:
        return _AFTER_PATH[call.name]
    if call.name == "href":
        return concat([text(f"http://{PAGE_HOST}/"), Unknown("the page's own path")])
    known = {"origin": f"http://{PAGE_HOST}", "protocol": "http:", "baseURI": f"http://{PAGE_HOST}/"}
    return text(known.get(call.name, PAGE_HOST))


@library.function("react-router.useLocation", "react-router-dom.useLocation")
def page_location(call: Call) -> Value:
    return call.run.record({name: _AFTER_PATH[name] for name in ("search", "hash")}, RUNTIME)


@library.function(f"{URL}.canParse", "is-absolute-url")
def is_absolute(call: Call) -> Value:
    """Known where the text starts with a slash."""
    given = call.argument(0)
    is_path = type(given) is Text and len(call.arguments) == 1 and Flat(given).string.startswith("/")
    return FALSE if is_path else RUNTIME


@library.function(URL, f"{URL}.parse")
def make_url(call: Call) -> Value:
    path, base = (call.run.textual(call.argument(position)) for position in (0, 1))
    return call.make(URL, href=path if is_nothing(base) else urls.resolved(base, path))


@library.method(URL, "toString", "toJSON")
def href(call: Call) -> Value:
    return call.handle.fields.get("href", RUNTIME)


@library.attribute(URL, *_URL_PARTS, "origin", "search", "hash", "searchParams")
def url_part(call: Call) -> Value:
    if call.name in _AFTER_PATH:
        return _AFTER_PATH[call.name]
    return join([flat.restore(parts[call.name]) for flat, parts in urls.parts_of(href(call))])


@library.method(URL, "search=", "hash=")
def set_query(call: Call) -> Value:
    """It chooses no route."""
    return NOTHING


@library.method(URL, "href=", *(f"{name}=" for name in _URL_PARTS))
def set_url_part(call: Call) -> Value:
    name, value = call.name.removesuffix("="), call.run.textual(call.argument(0))
    if call.run.owns(call.handle):
        call.run.store(call.handle, "href", value if name == "href" else urls.with_part(href(call), name, value))
    return NOTHING
