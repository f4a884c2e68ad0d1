"""jQuery's `ajax` and its shorthands, with the defaults and prefilters that apply to them all."""

from __future__ import annotations

from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.texts import transformed
from seamline.domain.values import NOTHING, RUNTIME, External, Function, Record, Text, Unknown, Value, present, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.rules.call import Call
from seamline.rules.clients import may_redirect, option, send
from seamline.rules.library import Library

JQUERY, SELECTION = "jquery", "jquery.JQuery"
library = Library(
    "typescript",
    client_words=("ajax", "getJSON", "getScript"),
    sends_nothing=tuple(f"{SELECTION}.{name}" for name in ("get", "attr", "prop", "data", "val", "text", "html")),
)
library.alias(JQUERY, "jquery.default", "jquery.$", "jquery.jQuery", "globalThis.$", "globalThis.jQuery")
_TRAVERSALS = (
    *("find", "first", "last", "eq", "filter", "not", "closest", "parent", "children", "siblings", "next", "prev"),
    *("empty", "show", "hide", "addClass", "removeClass", "appendTo", "prependTo"),
)


class Setup(Fact, frozen=True):
    settings: Value


class Prefilter(Fact, frozen=True):
    function: Function


@library.method(JQUERY, "ajaxSetup")
def setup(call: Call) -> Value:
    call.run.emit(Setup(call.argument(0)))
    call.run.escape(*call.arguments)
    return RUNTIME


@library.method(JQUERY, "ajaxPrefilter")
def prefilter(call: Call) -> None:
    """One that is given data types first applies only to those, and is left out."""
    if type(function := call.argument(0)) is Function:
        call.run.emit(Prefilter(function))


@library.method(JQUERY, "noConflict")
def no_conflict(call: Call) -> Value:
    return External(JQUERY)


@library.method(JQUERY, "ajax", "get", "getJSON", "getScript", "post")
def ajax(call: Call) -> Value:
    """Each takes a URL, or settings alone. Only `ajax` takes both: the others' second argument is data."""
    run = call.run
    defaults = run.merged(*(fact.settings for fact in run.effects(Setup, "ajaxSetup"))).fields
    usual: Value = text("POST" if call.name == "post" else "GET")
    if call.name == "ajax":
        usual = defaults.get("method") or defaults.get("type", usual)
    for first in present(call.argument(0)):
        is_settings = type(first) is Record
        settings = first if is_settings else call.argument(1 if call.name == "ajax" else None)
        method = option(call, settings, "method", option(call, settings, "type", usual))
        is_opaque = call.name == "ajax" and len(call.arguments) == 1 and type(first) is Unknown
        url = option(call, first, "url", defaults.get("url", NOTHING)) if is_settings else first
        before_send = option(call, settings, "beforeSend", defaults.get("beforeSend", NOTHING))
        _issue(call, first if is_opaque else method, url, before_send)
    run.escape(*call.arguments)
    return RESPONSE


def _issue(call: Call, method: Value, url: Value, before_send: Value = NOTHING) -> None:
    run = call.run
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return
    settings = run.record({"type": method, "url": url}, RUNTIME)
    prefilters = (fact.function for fact in run.effects(Prefilter, "ajaxPrefilter"))
    for function in {function.at: function for function in prefilters}.values():
        if may_redirect(call, function, "url", "type"):
            quietly(run, function, settings)
    if type(before_send) is Function and len(run.node_of(before_send).params) > 1:
        quietly(run, before_send, RUNTIME, settings)
    send(
        call, settings.fields.get("method") or settings.fields.get("type", RUNTIME), settings.fields.get("url", RUNTIME)
    )


@library.method(SELECTION, *_TRAVERSALS)
def traverse(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.receiver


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
        _issue(call, method, transformed(url, lambda flat: flat.partition(" ")[0]))
