"""ofetch, and Nuxt's `$fetch` and `useFetch` on top of it."""

from __future__ import annotations

from seamline.domain.texts import Flat, as_text
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Origin,
    Record,
    Unknown,
    Value,
    is_nothing,
    items,
    join,
    literal,
    present,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.nuxt_project import NUXT, configuration
from seamline.libraries.clients.state import quietly
from seamline.libraries.clients.vue_refs import to_value
from seamline.libraries.languages.object_literals import nested_option
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import CALLED, Library

library = Library("typescript", client_words=("$fetch", "ofetch", "useFetch", "useLazyFetch"))
OFETCH, INSTANCE = "ofetch.ofetch", "ofetch.$Fetch"
library.alias(OFETCH, "ofetch.$fetch", "ohmyfetch.$fetch", "globalThis.$fetch", f"{NUXT}.$fetch")
library.alias("globalThis.fetch", f"{OFETCH}.native")
BOTH = (OFETCH, INSTANCE)
_DEFAULTS = "<defaults>"


@library.method(BOTH, "create")
def create(call: Call) -> Value:
    return call.make(INSTANCE, **{_DEFAULTS: call.run.merged(_defaults(call, call.receiver), call.argument(0))})


def _defaults(call: Call, client: Value) -> Value:
    if type(client) is not Handle:
        base = nested_option(call, configuration(call), "app", "baseURL")
        return call.run.record({} if is_nothing(base) else {"baseURL": base})
    unknown = Unknown("the base URL of an ofetch instance known only by its type", Origin.RECEIVER)
    return client.fields.get(_DEFAULTS) or Record({"baseURL": unknown}, None)


@library.function(f"{NUXT}.useRequestFetch")
def request_fetch(call: Call) -> Value:
    return External(OFETCH)


@library.function(OFETCH)
@library.method(INSTANCE, CALLED)
@library.method(BOTH, "raw")
def fetch(call: Call) -> Value:
    return _issue(call, call.receiver, call.argument(0))


@library.method(NUXT, "useFetch", "useLazyFetch")
def use_fetch(call: Call) -> Value | None:
    # Nuxt 2's function of this name takes a callback, which sends its own requests.
    url = to_value(call, call.argument(0))
    if type(call.argument(0)) is Function and not any("/" in Flat(as_text(one)).string for one in present(url)):
        return None
    clients = [one for one in present(option(call, call.argument(1), "$fetch")) if type(one) is Handle]
    return _issue(call, clients[0] if clients else NOTHING, url)


def _issue(call: Call, client: Value, url: Value) -> Value:
    run, given = call.run, call.argument(1) if len(call.arguments) > 1 else call.rest or NOTHING
    defaults = run.record(dict(run.merged(_defaults(call, client)).fields))
    options = run.merged(defaults, given)
    # Options that are merely passed along may set the method, but are taken to leave the base alone.
    options.fields["method"] = to_value(call, option(call, given, "method", defaults.fields.get("method", text("GET"))))
    draft = run.record({"request": url, "options": options}, RUNTIME)
    for hook in items(options.fields.get("onRequest")):
        if type(hook) is Function and run.mentions(hook, "baseURL", "request"):
            quietly(run, hook, draft)
    base = to_value(call, options.fields.get("baseURL", NOTHING))
    send(call, options.fields["method"], with_base(base, run.textual(draft.fields["request"])))
    run.escape(given)
    return RESPONSE


def with_base(base: Value, url: Value) -> Value:
    """A URL that already starts with the base does not get it twice."""
    prefix = (literal(base) or "").rstrip("/")
    has_it = [one for one in present(url) if prefix and Flat(as_text(one)).string.startswith(prefix + "/")]
    return join([one if one in has_it else urls.appended(base, one) for one in present(url)])
