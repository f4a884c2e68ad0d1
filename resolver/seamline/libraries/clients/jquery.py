"""jQuery's `ajax` and its shorthands."""

from __future__ import annotations

from seamline.domain.texts import transformed
from seamline.domain.values import External, Function, Record, Text, Unknown, Value, present, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import Library

library = Library("typescript", client_words=("ajax", "getJSON"))
JQUERY, SELECTION = "jquery", "jquery.JQuery"
library.alias(JQUERY, "jquery.default", "jquery.$", "jquery.jQuery", "globalThis.$", "globalThis.jQuery")


@library.method(JQUERY, "ajax", "get", "getJSON", "post")
def ajax(call: Call) -> Value:
    """Each takes a URL, or settings alone. Only `ajax` takes both: the others' second argument is data."""
    usual = text("POST" if call.name == "post" else "GET")
    for first in present(call.argument(0)):
        is_settings = type(first) is Record
        settings = first if is_settings else call.argument(1 if call.name == "ajax" else None)
        method = option(call, settings, "method", option(call, settings, "type", usual))
        is_opaque = call.name == "ajax" and len(call.arguments) == 1 and type(first) is Unknown
        send(call, first if is_opaque else method, option(call, first, "url") if is_settings else first)
    call.run.escape(*call.arguments)
    return RESPONSE


@library.function(JQUERY)
def select(call: Call) -> Value | None:
    """Or `$(function ($) { ... })`."""
    if type(callback := call.argument(0)) is not Function:
        return call.make(SELECTION)
    call.run.expect(callback, None, External(JQUERY))
    return None


@library.method(SELECTION, "load")
def load(call: Call) -> None:
    """A selector may follow the URL. Data that is an object is posted; a string goes in the query."""
    url, data = call.argument(0), call.argument(1)
    if type(url) is Text:  # with a function, it is the old way to listen for the event
        is_opaque = any(type(one) is Unknown for one in present(data))
        method = data if is_opaque else text("POST" if type(data) is Record else "GET")
        send(call, method, transformed(url, lambda flat: flat.partition(" ")[0]))
