"""Where each HTTP client takes its body and query, and how it hands over the response."""

from __future__ import annotations

from collections.abc import Callable

from seamline.domain.facts import Fact
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TRUE,
    Const,
    External,
    Function,
    Handle,
    Identity,
    Record,
    Text,
    Value,
    is_nothing,
    join,
    literal,
    options,
    present,
    text,
)
from seamline.libraries.clients import angular_http, axios, fetch, ky, ofetch, openapi_fetch
from seamline.libraries.clients.nuxt_project import NUXT
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import CALLED
from seamline.rules.schemas.exchanges import (
    HELD,
    JSON_TEXT,
    exchange,
    holds_response,
    read,
    serialised,
    setting,
    snapshot,
)
from seamline.rules.schemas.library import SchemaLibrary, field_run, ordinary_result
from seamline.syntax import ir

library = SchemaLibrary("typescript")
_DECODER = "<response decoder>"
_WITH_BODY = ("post", "put", "patch", "postForm", "putForm", "patchForm")
_SUCCESS: dict[str, Value] = {"ok": TRUE, "status": Const(200)}  # code that handles a failure reads another body


class Interceptor(Fact, frozen=True):
    """One of axios's. `client` is None where the instance is known only by its type."""

    client: Identity | str | None
    stage: str
    function: Value


def _argument(call: Call, position: int) -> Value:
    return call.argument(position) if position < len(call.arguments) else call.rest or NOTHING


def _response(call: Call) -> Callable[[Value], Value]:
    """Makes the Fetch API's `Response`."""

    def around(body: Value) -> Value:
        decoders = {name: call.run.new_handle(_DECODER, {HELD: body}, name) for name in ("json", "text")}
        return call.run.record(_SUCCESS | decoders, RUNTIME)

    return around


@library.method(_DECODER, CALLED)
def decode(call: Call) -> Value:
    body = call.handle.fields[HELD]
    if call.handle.state == "text":
        return call.run.new_handle(JSON_TEXT, {HELD: body})
    return read(call, body.state) if type(body) is Handle else body


@library.function(fetch.FETCH)
def browser_fetch(call: Call) -> Value:
    is_prepared = any(type(one) is Handle and one.kind == fetch.REQUEST for one in options(call.argument(0)))
    body = RUNTIME if is_prepared else serialised(setting(call.run, [_argument(call, 1)], "body"))
    return exchange(call, call.argument(0), body, NOTHING, _response(call))


@library.function(ky.KY)
@library.method(ky.INSTANCE, CALLED)
@library.method(ky.BOTH, "get", "post", "put", "patch", "delete")
def ky_request(call: Call) -> Value:
    given = [_argument(call, 1), *_hooks(call, "hooks", "searchParams")]
    body = setting(call.run, given, "json")
    body = serialised(setting(call.run, given, "body")) if is_nothing(body) else body
    return exchange(call, call.argument(0), body, setting(call.run, given, "searchParams"), _response(call))


def _hooks(call: Call, *names: str) -> list[Value]:
    """An unknown set of options, if the client was made with any of these, which may add to every request."""
    defaults = [held for held in call.handle.fields.values() if type(held) is Record]
    return [RUNTIME] if any(name in record.fields for record in defaults for name in names) else []


@library.function(ofetch.OFETCH)
@library.method(ofetch.INSTANCE, CALLED)
@library.method(NUXT, "useFetch", "useLazyFetch")
def ofetch_request(call: Call) -> Value | None:
    run, given = call.run, [_argument(call, 1), *_hooks(call, "query", "params")]
    query = setting(run, given, "query")
    query = setting(run, given, "params") if is_nothing(query) else query
    is_reshaped = _hooks(call, "onResponse") or {"transform", "onResponse"} & run.merged(*given).fields.keys()

    def result(body: Value) -> Value:
        body = RUNTIME if is_reshaped else body
        return (
            run.record({"data": run.call(External("vue.shallowRef"), [body])}, RUNTIME)
            if "Fetch" in call.name[3:]
            else body
        )

    return exchange(call, call.argument(0), serialised(setting(run, given, "body")), query, result)


@library.method(openapi_fetch.CLIENT, "GET", "POST", "PUT", "PATCH", "DELETE")
def openapi_request(call: Call) -> Value:
    run, given = call.run, [_argument(call, 1 if type(call.argument(0)) is not Record else 0)]
    query = setting(run, [setting(run, given, "params")], "query")
    return exchange(
        call,
        text(""),
        setting(run, given, "body"),
        query,
        lambda body: run.record({"data": body, "error": NOTHING}, RUNTIME),
    )


@library.method(angular_http.CLIENT, "get", "post", "put", "patch", "delete")
def angular_request(call: Call) -> Value:
    run, has_body = call.run, call.name in _WITH_BODY
    given = [_argument(call, 1 + has_body)]
    observed = setting(run, given, "observe")

    def stream(body: Value) -> Value:
        whole = run.record(_SUCCESS | {"body": body}, RUNTIME) if literal(observed) == "response" else RUNTIME
        return run.call(External("rxjs.of"), [body if is_nothing(observed) or literal(observed) == "body" else whole])

    body = call.argument(1) if has_body else setting(run, given, "body")
    return exchange(call, call.argument(0), serialised(body), setting(run, given, "params"), stream)


# axios


@library.method([f"{kind}.interceptors.{stage}" for kind in axios.BOTH for stage in ("request", "response")], "use")
def intercept(call: Call) -> Value:
    call.run.emit(Interceptor(_client(call), call.path.split(".")[-2], call.argument(0)))
    return ordinary_result(call) or RUNTIME


def _client(call: Call) -> Identity | str | None:
    return call.receiver.identity if type(call.receiver) is Handle else axios.AXIOS


@library.function(axios.AXIOS)
@library.method(axios.INSTANCE, CALLED)
@library.method(axios.BOTH, "request", "get", "delete", *_WITH_BODY)
def axios_request(call: Call) -> Value:
    run, first = call.run, call.argument(0)
    is_verb = call.name in ("get", "delete", *_WITH_BODY)
    has_url = is_verb or len(call.arguments) > 1 or any(type(one) is Text for one in options(first))
    given = [_argument(call, 2 if call.name in _WITH_BODY else int(has_url))]
    body = _argument(call, 1) if call.name in _WITH_BODY else setting(run, given, "data")
    config = run.record({"data": body, "params": setting(run, given, "params")}, RUNTIME)
    if _has_defaults(call, "transformRequest") or "transformRequest" in run.merged(*given).fields:
        config.fields["data"] = RUNTIME
    if _has_defaults(call, "params"):
        config.fields["params"] = run.merged(config.fields["params"], RUNTIME)
    config = _intercepted_request(call, config)

    def response(body: Value) -> Value:
        is_reshaped = _has_defaults(call, "transformResponse") or "transformResponse" in run.merged(*given).fields
        return RUNTIME if is_reshaped else _intercepted_response(call, run.record(_SUCCESS | {"data": body}, RUNTIME))

    url = first if has_url else option(call, first, "url")
    return exchange(call, url, serialised(run.key(config, "data")), run.key(config, "params"), response)


def _has_defaults(call: Call, name: str) -> bool:
    """Whether the call that made the instance sets this option."""
    made = call.handle.identity
    node = call.run.project.node(made.at) if made else None
    return node is not None and any(type(one) is ir.Str and one.value == name for one in ir.walk(node))


def _interceptors(call: Call, stage: str) -> list[tuple[Function, bool]]:
    """Those that may apply, each with whether it surely does."""
    run, client = field_run(call), _client(call)
    facts = [fact for fact in run.field_effects(Interceptor, "interceptors") if fact.stage == stage]
    places = {client.at if type(client) is Identity else client, None}
    fitting = (
        fact
        for fact in facts
        if client is None or (fact.client.at if type(fact.client) is Identity else fact.client) in places
    )
    functions = {
        one.at: (one, client is not None and fact.client is not None)
        for fact in fitting
        for one in present(fact.function)
        if type(one) is Function
    }
    return list(functions.values())


def _intercepted_request(call: Call, config: Record) -> Record:
    run = call.run
    for function, _ in reversed(_interceptors(call, "request")):
        if run.mentions(function, "data", "params"):
            draft = snapshot(run, config)
            with run.silently():
                run.call(function, (draft,))
            config = draft if type(draft) is Record else config
    return config


def _intercepted_response(call: Call, response: Value) -> Value:
    """What an interceptor reads, it reads of every route's response: so that is not recorded."""
    for function, is_sure in _interceptors(call, "response"):
        with call.run.silently():
            results = [one for one in options(call.run.call(function, (response,))) if holds_response(one)]
        if not results or (not is_sure and results != [response]):
            return RUNTIME
        response = join(results)
    return response
