"""VueUse's `useFetch`, whose method is chosen after the call."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.facts import Fact, Request
from seamline.domain.values import NOTHING, Value, text
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.vue_refs import to_value
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import CALLED, Library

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
    before, url = len(run.recorded), urls.appended(base, to_value(call, call.argument(0)))
    send(call, option(call, call.argument(1), "method", text("GET")), url)
    run.escape(*call.arguments)
    return call.make(PENDING, tuple(run.recorded[before:]))


@library.method(PENDING, "get", "post", "put", "patch", "delete", "head", "options")
def choose_method(call: Call) -> Value:
    """The request leaves only on the next tick, so the one already recorded is corrected."""

    def corrected(fact: Fact) -> Fact:
        if type(fact) is not Request or not any(fact is one for one in call.handle.state or ()):
            return fact
        return replace(fact, variants=tuple(replace(variant, method=call.name.upper()) for variant in fact.variants))

    call.run.revise(corrected)
    return RESPONSE


@library.method(PENDING, "json", "text", "blob", "arrayBuffer", "formData")
def choose_format(call: Call) -> Value:
    return call.receiver
