"""Inertia: visits by its router, and the submissions of `useForm`."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Record, Value, options, text
from seamline.rules.call import Call
from seamline.rules.clients import last_argument, option, send
from seamline.rules.library import Library

library = Library("typescript", client_words=("@inertiajs/core",))
INERTIA = "@inertiajs/core"
ROUTER, FORM = f"{INERTIA}.router", f"{INERTIA}.InertiaForm"
library.alias(INERTIA, *(f"@inertiajs/{name}" for name in ("react", "vue2", "vue3", "svelte")))
library.alias(INERTIA, *(f"@inertiajs/inertia{name}" for name in ("", "-react", "-vue", "-vue3")))
library.alias(ROUTER, f"{INERTIA}.Inertia")
_VERBS = ("get", "post", "put", "patch", "delete")


@library.method(INERTIA, "useForm")
def use_form(call: Call) -> Value:
    """Its other members are the form's data and state."""
    call.run.escape(*call.arguments)
    form = call.make(FORM)
    return call.run.record({name: call.run.member(form, name) for name in (*_VERBS, "submit", "transform")}, RUNTIME)


@library.method(FORM, "transform")
def transform(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.receiver


@library.method((ROUTER, FORM), *_VERBS)
def verb(call: Call) -> Value:
    return _visit(call, text(call.name), call.argument(0))


@library.method(ROUTER, "visit")
def visit(call: Call) -> Value:
    first = call.argument(0)
    usual = option(call, first, "method") if type(first) is Record else text("get")
    return _visit(call, option(call, last_argument(call, 1), "method", usual), first)


@library.method(FORM, "submit")
def submit(call: Call) -> Value:
    first = call.argument(0)
    if type(first) is Record or not call.arguments:  # options alone, where the form was made with its endpoint
        return _visit(call, option(call, first, "method", RUNTIME), option(call, first, "url", RUNTIME))
    return _visit(call, first, call.argument(1))


def _visit(call: Call, method: Value, target: Value) -> Value:
    """A target may be a pair of a URL and a method."""
    for one in options(target):
        send(call, method, option(call, one, "url") if type(one) is Record else one)
    call.run.escape(*call.arguments)
    return RUNTIME
