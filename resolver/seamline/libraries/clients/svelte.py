"""Svelte's stores, runes and context, and the `fetch` that SvelteKit hands to the project's functions."""

from __future__ import annotations

import re

from seamline.domain.texts import concat, transformed
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Record,
    Seq,
    Value,
    join,
    options,
    text,
    unwrapped,
)
from seamline.libraries.clients.fetch import FETCH
from seamline.libraries.clients.nuxt_project import script_at
from seamline.libraries.clients.state import changing, quietly
from seamline.libraries.clients.vue_plugins import injected
from seamline.libraries.languages.object_literals import nested_option
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Project
from seamline.rules.library import CALLED, ROOT, Library
from seamline.semantics.names import lookup
from seamline.semantics.symbols import Symbol
from seamline.source.paths import name_of

library = Library("typescript")
STORE, EVENT = "svelte/store.Readable", "@sveltejs/kit.RequestEvent"
library.alias(STORE, "svelte/store.Writable")
library.alias(EVENT, "@sveltejs/kit.LoadEvent", "@sveltejs/kit.ServerLoadEvent")
_HELD, _SETTER = "<held>", "svelte/store.<set>"
_GROUP, _PARAMETER = re.compile(r"/\([^/]*\)"), re.compile(r"\[[^/]*\]")
_CALLED = ("load", "actions", "handle", "fallback", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


@library.method("svelte/store", "writable", "readable")
def store(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(STORE, **{_HELD: changing(call.run, call.argument(0))})


@library.function("svelte/store.derived")
def derived(call: Call) -> Value:
    run, source = call.run, call.argument(0)
    given = run.seq([_content(one) for one in source.items]) if type(source) is Seq else _content(source)
    run.escape(*call.arguments)
    function, set_values = call.argument(1), run.seq()
    result = quietly(run, function, given, call.make(_SETTER, values=set_values))
    if type(function) is Function and len(run.node_of(function).params) > 1:  # then it returns only its clean-up
        result = join([*set_values.items, call.argument(2)])
    return call.make(STORE, **{_HELD: changing(run, result)})


@library.method(_SETTER, CALLED)
def set_derived(call: Call) -> Value:
    if type(values := call.handle.fields.get("values")) is Seq:
        call.run.append(values, call.argument(0))
    return NOTHING


@library.function("svelte/store.readonly", "globalThis.$state.snapshot")
def unchanged(call: Call) -> Value:
    return call.argument(0)


def _content(value: Value) -> Value:
    return join([one.fields.get(_HELD, RUNTIME) if type(one) is Handle else RUNTIME for one in options(value)])


@library.function("svelte/store.get")
@library.method(STORE, "toString")
def current(call: Call) -> Value:
    return _content(call.argument(0) if call.arguments else call.receiver)


@library.method(STORE, "subscribe", "update")
def subscribe(call: Call) -> Value:
    call.run.call(call.argument(0), (_content(call.receiver),))
    return RUNTIME


@library.attribute(STORE, "*")
def member_of_content(call: Call) -> Value:
    return call.run.member(_content(call.receiver), call.name)


def subscribed(project: Project, file: str, name: str) -> Symbol | None:
    """`$name` is the store itself, which reads as its content. A rune is no store, whatever else has its name."""
    is_store = file.endswith(".svelte") and name.startswith("$") and name not in ("$state", "$derived", "$props")
    return lookup(project, file, name[1:]) if is_store else None


library.ambient(subscribed)


@library.function("globalThis.$state", "globalThis.$state.raw", "globalThis.$bindable")
def state(call: Call) -> Value:
    return changing(call.run, call.argument(0))


@library.function("globalThis.$derived", "globalThis.$derived.by", "svelte.untrack")
def derived_rune(call: Call) -> Value:
    return call.argument(0) if call.name == "$derived" else call.run.call(call.argument(0))


@library.function("svelte.getContext")
def get_context(call: Call) -> Value:
    return injected(call, call.argument(0), word="setContext")


# SvelteKit


@library.function(ROOT)
def route_export(call: Call) -> None:
    """`load`, the verbs of an endpoint and the hooks, or a table of form actions."""
    value = call.argument(0)
    if (
        name_of(call.at.file).startswith(("+page.", "+layout.", "+server.", "hooks.server."))
        and call.at.unit in _CALLED
    ):
        for function in value.fields.values() if type(value) is Record else (value,):
            event = request_event(call)
            given = call.run.record({"event": event}, RUNTIME) if call.at.unit == "handle" else event
            call.run.expect(unwrapped(function), None, given)


@library.function("$app/server.getRequestEvent")
def request_event(call: Call) -> Value:
    return call.run.record({"fetch": External(FETCH)}, RUNTIME)


@library.attribute(EVENT, "fetch")
def event_fetch(call: Call) -> Value:
    return External(FETCH)


@library.attribute("$app/paths", "base")
def base(call: Call) -> Value:
    project = call.run.project
    configs = (script_at(project, folder + "/svelte.config") for folder in project.files.folders_above(call.at.file))
    found = call.run.module_member(config, "", "default") if (config := next(filter(None, configs), None)) else NOTHING
    return option(call, nested_option(call, found, "kit", "paths"), "base", text(""))


@library.function("$app/paths.resolve", "$app/paths.resolveRoute")
def resolve(call: Call) -> Value:
    """A route's id: its groups are no part of the URL, and its parameters stay open."""
    path = transformed(call.argument(0), lambda flat: _PARAMETER.sub("{parameter}", _GROUP.sub("", flat)))
    return concat([base(call), path])
