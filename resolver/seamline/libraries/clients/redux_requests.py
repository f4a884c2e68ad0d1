"""Packaged Redux middleware that sends what an action describes: redux-api-middleware and redux-axios-middleware."""

from __future__ import annotations

from seamline.domain.values import NOTHING, RUNTIME, External, Function, Record, Value, is_nothing, literal, text
from seamline.libraries.clients.fetch import FETCH
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("typescript")
_API, _AXIOS = "redux-api-middleware", "redux-axios-middleware"
API_MIDDLEWARE, AXIOS_MIDDLEWARE = f"{_API}.<middleware>", f"{_AXIOS}.<middleware>"
HANDLE_ACTION = "<handle action>"  # the method of both that a dispatched action is given to
_RSAA = "@@redux-api-middleware/RSAA"  # the key under which an action describes its request
_READERS = ("isAxiosRequest", "getRequestConfig", "getClientName")


@library.attribute(_API, "RSAA")
def action_key(call: Call) -> Value:
    return text(_RSAA)


@library.function(f"{_API}.createAction")
def api_action(call: Call) -> Value:
    return call.run.record({_RSAA: call.argument(0)})


@library.attribute(_API, "apiMiddleware")
def default_api_middleware(call: Call) -> Value:
    return call.make(API_MIDDLEWARE, fetch=External(FETCH))


@library.function(f"{_API}.createMiddleware")
def api_middleware(call: Call) -> Value:
    return call.make(API_MIDDLEWARE, fetch=call.run.merged(call.argument(0)).fields.get("fetch", External(FETCH)))


@library.method(API_MIDDLEWARE, HANDLE_ACTION)
def send_api_action(call: Call) -> Value:
    run, described = call.run, call.run.member(call.argument(0), _RSAA)
    if type(described) is not Record:
        return NOTHING
    endpoint = run.key(described, "endpoint")
    url = run.call(endpoint, (RUNTIME,)) if type(endpoint) is Function else endpoint
    sender = described.fields.get("fetch", call.handle.fields["fetch"])
    return run.call(sender, (url, run.record({"method": run.key(described, "method")})))


@library.function(_AXIOS, f"{_AXIOS}.multiClientMiddleware")
def axios_middleware(call: Call) -> Value:
    run, given = call.run, call.run.merged(call.argument(1)).fields
    default = literal(given.get("defaultClientName")) or "default"
    clients = (
        run.record({default: run.record({"client": call.argument(0)})}) if call.path == _AXIOS else call.argument(0)
    )
    readers = {name: given[name] for name in _READERS if name in given}
    return call.make(AXIOS_MIDDLEWARE, clients=clients, default=text(default), **readers)


@library.method(AXIOS_MIDDLEWARE, HANDLE_ACTION)
def send_axios_action(call: Call) -> Value:
    run, own, action = call.run, call.handle.fields, call.argument(0)

    def read(option: str, usual_key: str) -> Value:
        return (
            run.call(own[option], (action,)) if option in own else run.member(run.member(action, "payload"), usual_key)
        )

    if run.decide(read("isAxiosRequest", "request"))[0] is False:
        return NOTHING
    name, config = read("getClientName", "client"), read("getRequestConfig", "request")
    client = run.member(run.index(own["clients"], own["default"] if is_nothing(name) else name), "client")
    return run.call(run.member(client, "request"), (config,)) if type(config) is Record else NOTHING
