"""Hono's typed client, `hc`: each member is a segment of the path, and `$get` and its kin send the request."""

from __future__ import annotations

import re

from seamline.domain.facts import WEBSOCKET
from seamline.domain.texts import Flat, concat, map_texts, transformed
from seamline.domain.values import RUNTIME, Handle, Origin, Text, Unknown, Value, literal, text
from seamline.libraries.clients.fetch import RESPONSE, URL
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

_CLIENT, _URL = "hono/client.<path>", "<url>"
_SENDERS = ("$get", "$post", "$put", "$patch", "$delete", "$head", "$options", "$ws")
_PARAMETER = re.compile(r"/:([^/{?]+)(?:\{[^/]*\})?(\?)?")

library = Library("typescript", client_words=_SENDERS)


@library.function("hono/client.hc")
def create(call: Call) -> Value:
    base = transformed(concat([call.run.textual(call.argument(0))]), lambda url: url.rstrip("/"))
    return call.make(_CLIENT, **{_URL: base})


@library.function("hono/testing.testClient")
def test_client(call: Call) -> Value:
    return call.make(_CLIENT, **{_URL: text("")})


def _url(call: Call) -> Value:
    return call.handle.fields.get(_URL) or Unknown("a client known only by its type", Origin.RECEIVER)


@library.attribute(_CLIENT, "*")
@library.method(_CLIENT, "[]")
def segment(call: Call) -> Value:
    name = call.argument(0) if call.name == "[]" else text(call.name, call.at)
    if literal(name) in _SENDERS:
        return call.run.member(call.receiver, literal(name) or "")
    return Handle(_CLIENT, {_URL: concat([_url(call), text("/"), name])}, None, None)


@library.method(_CLIENT, *_SENDERS, "$url", "$path")
def request(call: Call) -> Value:
    url = _filled(call, transformed(_url(call), lambda path: path.removesuffix("/index") or "/"))
    if call.name in ("$url", "$path"):
        return url if call.name == "$path" else Handle(URL, {"href": url}, None, None)
    send(call, WEBSOCKET if call.name == "$ws" else call.name[1:], url)
    return RESPONSE


def _filled(call: Call, url: Value) -> Value:
    """With the values of `param`. An optional parameter that is given none is left out."""
    given = call.run.merged(call.run.merged(call.argument(0)).fields.get("param", call.run.record({})))

    def fill(one: Text) -> Value:
        flat = Flat(one)

        def value(match: re.Match[str]) -> str:
            if match[2] and match[1] not in given.fields and given.rest is None:
                return ""
            return "/" + flat.add(call.run.textual(given.fields.get(match[1], RUNTIME)))

        return flat.restore(_PARAMETER.sub(value, flat.string))

    return map_texts(url, fill)
