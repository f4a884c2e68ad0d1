"""VueUse's `useFetch`, whose method is chosen after the call."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.evaluation.facts import Request
from seamline.evaluation.library import CALLED, Call, Library
from seamline.evaluation.requests import send
from seamline.evaluation.values import NOTHING, Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.vue_refs import to_value
from seamline.libraries.languages import urls
from seamline.libraries.languages.javascript import option

library = Library("typescript", client_words=("useFetch",))
VUEUSE = "@vueuse/core"
FETCHER, PENDING = f"{VUEUSE}.<fetcher>", f"{VUEUSE}.<pending>"


@library.method(VUEUSE, "createFetch")
def create_fetch(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(FETCHER, base=option(call, call.argument(0), "baseUrl"))


@library.method(VUEUSE, "useFetch")
@library.method(FETCHER, CALLED)
def use_fetch(call: Call) -> Value:
    run, base = call.run, to_value(call, call.handle.fields.get("base", NOTHING))
    before, url = len(run.facts), urls.appended(base, to_value(call, call.argument(0)))
    send(call, option(call, call.argument(1), "method", text("GET")), url)
    run.escape(*call.arguments)
    return call.make(PENDING, tuple(run.facts[before:]))


@library.method(PENDING, "get", "post", "put", "patch", "delete", "head", "options")
def choose_method(call: Call) -> Value:
    """The request leaves only on the next tick, so the one already recorded is corrected."""
    facts, pending = call.run.facts, call.handle.state or ()
    for position, fact in enumerate(facts):
        if type(fact) is Request and any(fact is one for one in pending):
            variants = tuple(replace(variant, method=call.name.upper()) for variant in fact.variants)
            facts[position] = replace(fact, variants=variants)
    return RESPONSE


@library.method(PENDING, "json", "text", "blob", "arrayBuffer", "formData")
def choose_format(call: Call) -> Value:
    return call.receiver
