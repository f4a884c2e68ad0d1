"""mande: a client for one collection, whose verbs take an optional path below it."""

from __future__ import annotations

from seamline.domain.texts import as_text, concat, transformed
from seamline.domain.values import Const, Origin, Text, Unknown, Value, is_nothing, join, options
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.library import Library

library = Library("typescript", client_words=("mande",))
CLIENT = "mande.MandeInstance"


@library.function("mande.mande")
def create(call: Call) -> Value:
    return call.make(CLIENT, base=call.argument(0))


@library.method(CLIENT, "get", "post", "put", "patch", "delete")
def request(call: Call) -> Value:
    base = call.handle.fields.get("base") or Unknown("the base URL of a client known only by its type", Origin.RECEIVER)
    send(call, call.name, join([_url(call, base, first) for first in options(call.argument(0))]))
    call.run.escape(*call.arguments)
    return RESPONSE


def _url(call: Call, base: Value, first: Value) -> Value:
    """An object in the first place is the body or the options."""
    if is_nothing(first) or not isinstance(first, Text | Const | Unknown):
        return base
    if type(first) is Unknown and call.name in ("post", "put", "patch") and len(call.arguments) == 1:
        return concat((base, first))  # most likely the body, and so an ending that adds nothing
    return urls.appended(base, transformed(as_text(first), lambda path: path and "/" + path.lstrip("/")))
