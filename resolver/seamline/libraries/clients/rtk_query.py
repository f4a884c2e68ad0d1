"""RTK Query: endpoints, base queries and the generated hooks. Also Redux Toolkit's thunks."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, concat, whole_provenance
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Origin,
    Record,
    Text,
    Unknown,
    Value,
    join,
    present,
    text,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.clients.state import quietly
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.library import CALLED, Library
from seamline.syntax import ir

library = Library("typescript", client_words=("createApi", "injectEndpoints"))
RTK = "@reduxjs/toolkit/query"
library.alias(RTK, f"{RTK}/react", "@reduxjs/toolkit/dist/query", "@reduxjs/toolkit/dist/query/react")
API, BASE_QUERY, BUILDER = f"{RTK}.Api", f"{RTK}.<baseQuery>", f"{RTK}.EndpointBuilder"
ENDPOINT, HOOK, TRIGGER = f"{RTK}.<endpoint>", f"{RTK}.<hook>", f"{RTK}.<trigger>"
PREFETCH, UTIL = f"{RTK}.<usePrefetch>", f"{RTK}.<util>"
THUNK = "@reduxjs/toolkit.AsyncThunk"
_HOOK_NAME = re.compile(r"use(?P<lazy>Lazy)?(?P<name>\w*?)(?P<kind>InfiniteQuery|Query|Mutation)(Subscription)?")
_ARGUMENT = Unknown("the endpoint's argument", Origin.PARAMETER)
_BASE, _DEFINED, _DEFINITION = "<base query>", "<endpoints>", "<definition>"


@library.method(RTK, "fetchBaseQuery")
def fetch_base_query(call: Call) -> Value:
    config = call.argument(0)
    return call.make(
        BASE_QUERY, base=option(call, config, "baseUrl"), method=option(call, config, "method", text("GET"))
    )


@library.method(BASE_QUERY, CALLED)
def base_query(call: Call) -> Value:
    base, usual = (call.handle.fields.get(name, RUNTIME) for name in ("base", "method"))
    for given in present(call.argument(0)):
        if type(given) is Record:
            send(call, option(call, given, "method", usual), _joined(base, option(call, given, "url")))
        else:
            send(call, given if type(given) is Unknown else usual, _joined(base, given))
    return RESPONSE


def _joined(base: Value, url: Value) -> Value:
    """No slash is put before a bare query."""
    is_query = type(url) is Text and Flat(url).string.startswith("?") and present(base)
    return concat((base, url)) if is_query else urls.appended(base, url)


@library.method(RTK, "retry")
def retry(call: Call) -> Value:
    return call.argument(0)


@library.method(RTK, "buildCreateApi")
def build_create_api(call: Call) -> Value:
    return External(f"{RTK}.createApi")


@library.method(RTK, "createApi")
@library.method(API, "injectEndpoints")
def define(call: Call) -> Value:
    run, config, parent = call.run, call.argument(0), call.handle.fields
    base = parent.get(_BASE) or option(call, config, "baseQuery")
    own = run.merged(run.call(option(call, config, "endpoints"), (call.make(BUILDER, **{_BASE: base}),)))
    for endpoint in own.fields.values():
        # Each definition is a site, with a budget and a stack of its own.
        if type(endpoint) is Handle and endpoint.identity and run.mode is Mode.REQUESTS:
            _run_alone(call, endpoint, endpoint.identity.at)
    return call.make(API, **{_BASE: base, _DEFINED: run.merged(parent.get(_DEFINED, NOTHING), own)})


def _run_alone(call: Call, endpoint: Handle, at: Anchor) -> None:
    run = call.run
    with run.called_through(run.call_stack[:-1]):
        run.call(call.make(TRIGGER, endpoint=endpoint), (_ARGUMENT,), at=at)


@library.method(API, "enhanceEndpoints")
def enhance(call: Call) -> Value:
    """Each change is part of a definition, or a function that edits the definition."""
    run, changes = call.run, option(call, call.argument(0), "endpoints")
    if type(changes) is not Record:
        return call.receiver
    defined = run.merged(call.handle.fields.get(_DEFINED, RUNTIME))
    for name, change in changes.fields.items():
        if type(old := defined.fields.get(name)) is Handle:
            definition = run.merged(old.fields.get(_DEFINITION, RUNTIME))
            if type(change) is Function:
                quietly(run, change, definition)
            else:
                run.spread_into(definition, change)
            defined.fields[name] = call.make(ENDPOINT, old.state, **old.fields | {_DEFINITION: definition})
    return call.make(API, **call.handle.fields | {_DEFINED: defined})


@library.method(BUILDER, "query", "mutation", "infiniteQuery")
def endpoint(call: Call) -> Value:
    call.run.escape(call.argument(0))
    return call.make(
        ENDPOINT, call.name, **{_BASE: call.handle.fields.get(_BASE, RUNTIME), _DEFINITION: call.argument(0)}
    )


@library.attribute(API, "*")
def member(call: Call) -> Value | None:
    defined = call.handle.fields.get(_DEFINED, RUNTIME)
    if call.name == "endpoints":
        return defined
    if call.name == "util":
        return call.make(UTIL, endpoints=defined)
    if call.name == "usePrefetch":
        return call.make(PREFETCH, endpoints=defined)
    named = _HOOK_NAME.fullmatch(call.name)
    if named is None or type(defined) is not Record:
        return None
    found = defined.fields.get(named["name"][:1].lower() + named["name"][1:]) or defined.fields.get(named["name"])
    return found and _hook(call, found, named)


@library.attribute(ENDPOINT, "*")
def endpoint_member(call: Call) -> Value | None:
    if call.name == "initiate":
        return call.make(TRIGGER, endpoint=call.receiver)
    named = _HOOK_NAME.fullmatch(call.name)
    return _hook(call, call.receiver, named) if named else None


def _hook(call: Call, found: Value, named: re.Match[str]) -> Value:
    waits = named["lazy"] or named["kind"] == "Mutation"
    return call.make(HOOK if waits else TRIGGER, endpoint=found)


@library.method(PREFETCH, CALLED)
def use_prefetch(call: Call) -> Value:
    return call.make(TRIGGER, endpoint=call.run.index(call.handle.fields["endpoints"], call.argument(0)))


@library.method(UTIL, "prefetch")
def prefetch(call: Call) -> Value:
    return call.run.call(use_prefetch(call), call.arguments[1:2])


@library.method(HOOK, CALLED)
def use_hook(call: Call) -> Value:
    """It sends nothing yet, but stands for what its trigger will."""
    trigger(call)
    return call.run.seq((call.make(TRIGGER, **call.handle.fields),), RUNTIME)


@library.method(TRIGGER, CALLED)
def trigger(call: Call) -> Value:
    run, found = call.run, call.handle.fields.get("endpoint")
    if type(found) is not Handle or run.mode is not Mode.REQUESTS:
        return RESPONSE
    base, definition = found.fields.get(_BASE, RUNTIME), run.merged(found.fields.get(_DEFINITION, RUNTIME)).fields
    given = [one for one in present(call.argument(0)) if one != External(f"{RTK}.skipToken")]
    argument = join(given) if given and call.handle.kind == TRIGGER else RUNTIME
    if found.state == "infiniteQuery":
        argument = run.record({"queryArg": argument}, RUNTIME)
    extra = definition.get("extraOptions", RUNTIME)
    if "queryFn" in definition:
        run.call(definition["queryFn"], (argument, RUNTIME, extra, base))
    elif "query" in definition:
        request = run.call(definition["query"], (argument,))
        run.call(base, (request, RUNTIME, extra), at=_url_expression(definition["query"], request), rest=RUNTIME)
    return RESPONSE


def _url_expression(query: Value, request: Value) -> Anchor | None:
    """Where `query` writes the URL: no call is there, yet it is the site."""
    if type(query) is not Function or query.node is None:
        return None
    given = (one.fields.get("url") if type(one) is Record else one for one in present(request))
    provenance = {at for url in given for one in present(url) if type(one) is Text for at in whole_provenance(one)}
    inside = (Anchor(query.at.file, query.at.unit, node.n) for node in ir.walk(query.node))  # outermost first
    return next((at for at in inside if at in provenance), None)


@library.function("@reduxjs/toolkit.createAsyncThunk")
def create_thunk(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.make(THUNK, **{"<function>": call.argument(1)})


@library.function("@reduxjs/toolkit.createAsyncThunk.withTypes")
def with_types(call: Call) -> Value:
    return External("@reduxjs/toolkit.createAsyncThunk")


@library.method(THUNK, CALLED)
def run_thunk(call: Call) -> Value:
    """A thunk is made in order to be dispatched."""
    call.run.call(call.handle.fields.get("<function>", RUNTIME), call.arguments[:1], rest=RUNTIME)
    return RUNTIME
