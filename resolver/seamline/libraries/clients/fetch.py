"""The browser's `fetch`, with `Request`, `URL`, `URLSearchParams` and `location`."""

from __future__ import annotations

import re

from seamline.domain.texts import Flat, as_text, concat, is_hole
from seamline.domain.values import NOTHING, RUNTIME, Handle, Unknown, Value, is_nothing, join, present, text
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import PAGE_HOST, option, send
from seamline.rules.library import Library

library = Library(
    "typescript", client_words=("fetch", "sendBeacon", "get", "post", "put", "patch", "delete", "request")
)
FETCH, REQUEST, URL = "globalThis.fetch", "globalThis.Request", "globalThis.URL"
library.alias(
    FETCH, "node-fetch", "cross-fetch", "cross-fetch.fetch", "isomorphic-fetch", "isomorphic-unfetch", "unfetch"
)
library.alias(FETCH, "undici.fetch", "whatwg-fetch.fetch")
library.alias(URL, "url.URL")
library.alias("globalThis.location", "globalThis.document.location")
RESPONSE = Unknown("the server's response")
_URL_PARTS = re.compile(r"(?P<origin>(?P<protocol>[^/]*)//(?P<host>[^/?]*))?(?P<pathname>[^?#]*)")


@library.function(FETCH)
def fetch(call: Call) -> Value:
    send(call, *_method_and_url(call))
    return RESPONSE


@library.function(REQUEST)
def request(call: Call) -> Value:
    method, url = _method_and_url(call)
    return call.make(REQUEST, method=method, url=url)


def _method_and_url(call: Call) -> tuple[Value, Value]:
    methods, addresses = [], []
    for resource in present(call.argument(0)):
        given = resource.fields if type(resource) is Handle and resource.kind == REQUEST else {"url": resource}
        methods.append(
            option(
                call,
                call.argument(1) if len(call.arguments) > 1 else call.rest or NOTHING,
                "method",
                given.get("method", text("GET")),
            )
        )
        addresses.append(given.get("url", RUNTIME))
    return join(methods), join(addresses)


@library.method(FETCH, "bind")
def bound(call: Call) -> Value:
    return call.run.member(call.run.global_value(call.at.file, "globalThis"), "fetch")


@library.function("globalThis.navigator.sendBeacon")
def beacon(call: Call) -> Value:
    send(call, "POST", call.argument(0))
    return RUNTIME


@library.attribute("globalThis.location", "origin", "host", "hostname", "protocol", "href")
@library.attribute("globalThis.document", "baseURI")
def location(call: Call) -> Value:
    if call.name == "href":
        return concat([text(f"http://{PAGE_HOST}/"), Unknown("the page's own path")])
    known = {"origin": f"http://{PAGE_HOST}", "protocol": "http:", "baseURI": f"http://{PAGE_HOST}/"}
    return text(known.get(call.name, PAGE_HOST))


@library.function(URL)
def make_url(call: Call) -> Value:
    path, base = (call.run.textual(call.argument(position)) for position in (0, 1))
    return call.make(URL, href=path if is_nothing(base) else urls.resolved(base, path))


@library.method(URL, "toString", "toJSON")
def href(call: Call) -> Value:
    return call.handle.fields.get("href", RUNTIME)


@library.attribute(URL, "pathname", "origin", "host", "protocol", "search", "searchParams")
def url_part(call: Call) -> Value:
    if call.name.startswith("search"):
        return concat([text("?"), RUNTIME]) if call.name == "search" else RUNTIME
    return join([flat.restore(parts.get(call.name) or "") for flat, parts in _split(href(call))])


@library.method(URL, "pathname=", "href=")
def set_url_part(call: Call) -> Value:
    value = call.argument(0)
    if call.name == "pathname=":
        value = join([urls.appended(flat.restore(parts["origin"] or ""), value) for flat, parts in _split(href(call))])
    if call.run.owns(call.handle):
        call.run.store(call.handle, "href", value)
    return NOTHING


def _split(url: Value) -> list[tuple[Flat, dict[str, str]]]:
    found = []
    for flat in (Flat(as_text(one)) for one in present(url)):
        match = _URL_PARTS.match(flat.string)
        assert match
        parts = match.groupdict("")
        if is_hole(parts["pathname"][:1] or "/") and not parts["origin"] and parts["pathname"][1:2] == "/":
            parts.update(origin=parts["pathname"][0], pathname=parts["pathname"][1:])
        found.append((flat, parts))
    return found
