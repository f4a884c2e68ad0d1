"""openapi-fetch, and the query hooks built on its client. A path's `{name}` matches a parameter as it stands."""

from __future__ import annotations

from seamline.domain.facts import Fact
from seamline.domain.values import NOTHING, Function, Handle, Identity, Origin, Unknown, Value, items, text
from seamline.libraries.clients.fetch import RESPONSE, send_through_hooks
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.clients import base_option, option
from seamline.rules.library import CALLED, Library

library = Library("typescript")
CLIENT, BY_PATH = "openapi-fetch.Client", "openapi-fetch.PathBasedClient"
HOOKS, SWR_HOOK = "openapi-react-query.OpenapiQueryClient", "swr-openapi.<hook>"
library.alias("openapi-fetch", "openapi-fetch.default")
_BASE, _PATH, _HOOKS = "<base>", "<path>", "<hooks>"


class Hook(Fact, frozen=True):
    """A middleware's `onRequest`."""

    client: Identity
    function: Value


def _base(client: Value) -> Value:
    found = client.fields.get(_BASE) if type(client) is Handle else None
    return found or Unknown("the base URL of a client known only by its type", Origin.RECEIVER)


def _issue(call: Call, method: Value | str, path: Value, init: Value) -> Value:
    url = urls.appended(call.run.textual(base_option(call, init, "baseUrl", _base(call.receiver))), path)
    send_through_hooks(call, text(method) if isinstance(method, str) else method, url, _hooks(call))
    call.run.escape(*call.arguments)
    return RESPONSE


@library.method(CLIENT, "use")
def use(call: Call) -> Value:
    client, hooks = call.handle, [option(call, middleware, "onRequest") for middleware in call.arguments]
    if call.run.owns(client):
        call.run.store(client, _HOOKS, call.run.seq([*items(client.fields.get(_HOOKS)), *hooks]))
    elif client.identity:
        call.run.emit(*(Hook(client.identity, hook) for hook in hooks))
    call.run.escape(*call.arguments)
    return NOTHING


def _hooks(call: Call) -> list[Value]:
    client = call.handle
    added = [fact.function for fact in call.run.effects(Hook, "onRequest") if fact.client == client.identity]
    hooks = (*items(client.fields.get(_HOOKS)), *added)
    return list({hook.at: hook for hook in hooks if type(hook) is Function}.values())


@library.function("openapi-fetch", "openapi-fetch.createPathBasedClient")
def create(call: Call) -> Value:
    kind = BY_PATH if call.name == "createPathBasedClient" else CLIENT
    return call.make(kind, **{_BASE: option(call, call.argument(0), "baseUrl")})


@library.function("openapi-fetch.wrapAsPathBasedClient", "openapi-react-query")
@library.method("swr-openapi", "createQueryHook", "createImmutableHook", "createInfiniteHook")
def wrap(call: Call) -> Value:
    kind = {"wrapAsPathBasedClient": BY_PATH, "openapi-react-query": HOOKS}.get(call.name, SWR_HOOK)
    return call.make(kind, **{_BASE: _base(call.argument(0))})


@library.method(BY_PATH, "[]")
def at_path(call: Call) -> Value:
    return call.make(CLIENT, **{_BASE: _base(call.receiver), _PATH: call.argument(0)})


@library.method(CLIENT, "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
def verb(call: Call) -> Value:
    if path := call.handle.fields.get(_PATH):
        return _issue(call, call.name, path, call.argument(0))
    return _issue(call, call.name, call.argument(0), call.argument(1))


@library.method(CLIENT, "request")
@library.method(HOOKS, "useQuery", "useSuspenseQuery", "useInfiniteQuery", "queryOptions", "useMutation")
def request(call: Call) -> Value:
    return _issue(call, call.argument(0), call.argument(1), NOTHING if "Mutation" in call.name else call.argument(2))


@library.method(SWR_HOOK, CALLED)
def swr_hook(call: Call) -> Value:
    return _issue(call, "GET", call.argument(0), call.argument(1))
