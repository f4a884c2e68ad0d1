"""ts-rest's clients: the plain one, and those for TanStack Query. Each has the shape of its contract."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Request
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, concat, map_texts
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Record,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    literal,
    present,
    text,
    unknown_from,
)
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.contracts.ts_rest.contract import CORE, entry, is_route
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all, script_units_mentioning
from seamline.rules.holders import users_of_made
from seamline.rules.library import CALLED, Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

_HOOKS, _CLIENT, _OPERATION = "@ts-rest/react-query", f"{CORE}.<client>", f"{CORE}.<operation>"
_FETCH = External(f"{CORE}.tsRestFetchApi")
_MAKERS = ("initClient", "initQueryClient", "initTsrReactQuery")
_NODE, _OPTIONS = "<contract>", "<options>"
# Where a client's hooks take a request's arguments: after the key, after a client and the key, or as `queryData`.
_AFTER_KEY, _AFTER_CLIENT, _IN_OPTIONS = "after the key", "after the client", "in the options"
_DIRECT = ("query", "mutation", "mutate")
_FETCHES = ("fetchQuery", "fetchInfiniteQuery", "prefetchQuery", "prefetchInfiniteQuery", "ensureQueryData")
_READS = tuple(f"use{when}{how}Query" for when in ("", "Suspense", "Prefetch") for how in ("", "Infinite"))
_LISTS = ("useQueries", "useSuspenseQueries")
_OPERATIONS = (*_DIRECT, *_FETCHES, *_READS, *_LISTS, "useMutation")
_PARAMETER = re.compile(r"(/?):([^/?]+)(\??)")

library = Library("typescript")
library.alias(_HOOKS, f"{_HOOKS}/v5")


@library.function(f"{CORE}.initClient", f"{_HOOKS}.initQueryClient", f"{_HOOKS}.initTsrReactQuery")
def create(call: Call) -> Value:
    style = {"initQueryClient": _AFTER_CLIENT, "initTsrReactQuery": _IN_OPTIONS}.get(call.name)
    return call.make(_CLIENT, style, **{_NODE: call.argument(0), _OPTIONS: call.argument(1)})


@library.function(f"{_HOOKS}.useTsRestQueryClient")
def with_query_client(call: Call) -> Value | None:
    client = call.argument(0)
    return call.make(_CLIENT, _AFTER_KEY, **client.fields) if type(client) is Handle else None


@library.attribute(_CLIENT, "*")
@library.method(_CLIENT, "[]")
def member(call: Call) -> Value | None:
    client, name = call.handle, literal(call.argument(0)) if call.name == "[]" else call.name
    node = client.fields.get(_NODE, RUNTIME)
    is_declared = any(type(one) is Record and not is_route(one) and name in one.fields for one in present(node))
    if client.state and not is_declared and name in (*_OPERATIONS, "useQueryClient", "initQueryClient"):
        return Handle(_OPERATION, client.fields, None, None, (client.state, name))
    if any(map(is_route, present(node))):
        return None
    inner = join([entry(call.run, one, name) for one in present(node)]) if name else unknown_from(call.argument(0))
    return None if is_nothing(inner) else Handle(_CLIENT, {**client.fields, _NODE: inner}, None, None, client.state)


@library.method(_CLIENT, CALLED)
def request(call: Call) -> Value | None:
    """In a client for hooks, whatever else is called only reads or changes the cache."""
    return None if call.handle.state else _issue(call, call.argument(0))


@library.method(_OPERATION, CALLED)
def operation(call: Call) -> Value:
    """A mutation's site is its hook."""
    run, (style, name) = call.run, call.handle.state
    if name.endswith("QueryClient"):
        return Handle(_CLIENT, call.handle.fields, None, None, style)
    given: list[Value] = [call.argument(0)]
    if name == "useMutation":
        given = [Unknown("what the mutation is given")]
    elif name in _LISTS:
        known, more = run.elements(option(call, call.argument(0), "queries"))
        given = [*known, *present(more)]
    elif name not in _DIRECT and style != _IN_OPTIONS:
        given = [call.argument(2 if style == _AFTER_CLIENT and name in _FETCHES else 1)]
    if style == _IN_OPTIONS and name not in (*_DIRECT, "useMutation"):
        given = [option(call, one, "queryData") for one in given]
    for one in given:
        _issue(call, run.call(one, (RUNTIME,)) if type(one) is Function else one)
    run.escape(*call.arguments)
    return RESPONSE


def _issue(call: Call, arguments: Value) -> Value:
    run, fields = call.run, call.handle.fields
    if run.mode is not Mode.REQUESTS or not run.is_recording:
        return RESPONSE
    written = run.merged(arguments).fields
    settings = run.merged(fields.get(_OPTIONS, RUNTIME), written.get("overrideClientOptions", NOTHING))
    base = settings.fields.get("baseUrl") or settings.rest or Unknown("a base URL that is not given")
    for route in present(fields.get(_NODE, RUNTIME)):
        if not is_route(route):
            unread = Unknown("a route of a contract that could not be read", unknown_from(route).origin)
            send(call, unread, unread)
            continue
        path = _filled(call, route.fields["path"], option(call, arguments, "params"))
        search = (text("?"), RUNTIME) if present(option(call, arguments, "query")) else ()
        url = concat((run.textual(base), path, *search))
        described = {"route": route, "method": route.fields["method"], "path": url, "body": RUNTIME}
        _hand_over(call, settings.fields.get("api", _FETCH), run.record({**written, **described}, RUNTIME))
    return RESPONSE


def _hand_over(call: Call, fetcher: Value, described: Record) -> None:
    """A fetcher of the project's that is not seen to send anything may have put its own base before the path."""
    run, before = call.run, len(call.run.recorded)
    run.give_up(RESPONSE, (run.call(fetcher, (described,)),), {})
    if not any(type(fact) is Request for fact in run.recorded[before:]):
        base = Unknown("the base of a fetcher that could not be followed")
        send(call, described.fields["method"], concat((base, described.fields["path"])))


@library.function(_FETCH.path)
def default_fetcher(call: Call) -> Value:
    send(call, option(call, call.argument(0), "method"), option(call, call.argument(0), "path"))
    return RESPONSE


def _filled(call: Call, path: Value, parameters: Value) -> Value:
    """An optional parameter that is given no value goes, with its slash."""

    def fill(one: Text) -> Value:
        flat = Flat(one)

        def value(match: re.Match[str]) -> str:
            given = option(call, parameters, match[2])
            if is_nothing(given) and match[3]:
                return ""
            return match[1] + flat.add(RUNTIME if is_nothing(given) else call.run.textual(given))

        return flat.restore(_PARAMETER.sub(value, flat.string)) if ":" in flat.string else one

    return map_texts(path, fill)


@library.senders
def senders(project: Project) -> Iterator[Anchor]:
    makers = [maker for maker in _MAKERS if files_with_all(project, "typescript", maker, "rest")]
    for maker in makers:
        yield from users_of_made(project, maker, _CLIENT)
    files = files_with_all(project, "typescript", "responses", "method", "path") if makers else []
    yield from script_units_mentioning(project, (name for file in files for name in _route_names(project, file)))


@query
def _route_names(project: Project, file: str) -> frozenset[str]:
    """The keys and variables that hold what is written like a route."""
    units = (project.unit(file, mention.unit) for mention in mentions(project, file, "responses"))
    return frozenset(
        _written_name(node.key if isinstance(node, ir.Entry) else node.target)
        for unit in units
        for node in ir.walk(unit)
        if isinstance(node, ir.Entry | ir.Assign) and _is_written_route(node.value)
    )


def _written_name(node: ir.Node) -> str:
    return node.value if type(node) is ir.Str else ir.dotted(node)


def _is_written_route(node: ir.Node | None) -> bool:
    if isinstance(node, ir.Cast | ir.Call):
        return any(map(_is_written_route, node.args[:1] if isinstance(node, ir.Call) else (node.value,)))
    keys = {_written_name(one.key) for one in node.entries if type(one) is ir.Entry} if type(node) is ir.Fields else ()
    return "method" in keys and "path" in keys
