"""TanStack Query: the query function gets its key, and `mutate` calls the mutation function."""

from __future__ import annotations

from seamline.domain.facts import Fact
from seamline.domain.values import RUNTIME, Record, Seq, Unknown, Value, items, join, literal, present
from seamline.libraries.clients.fetch import RESPONSE
from seamline.libraries.languages.object_literals import nested_option
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import CALLED, Library

QUERY = "@tanstack/react-query"
CLIENT, MUTATE = f"{QUERY}.QueryClient", f"{QUERY}.<mutate>"
_PREFIXES = ("use", "useSuspense", "create", "inject")
_READS = tuple(f"{prefix}{kind}Query" for prefix in (*_PREFIXES, "usePrefetch") for kind in ("", "Infinite"))
_LISTS = tuple(f"{prefix}Queries" for prefix in _PREFIXES)
_WRITES = ("useMutation", "createMutation", "injectMutation")
_ON_CACHE = ("invalidateQueries", "refetchQueries", "cancelQueries", "removeQueries", "resetQueries", "getQueryData")
library = Library(
    "typescript",
    client_words=(*_READS, *_LISTS, *_WRITES, "QueryObserver"),
    sends_nothing=tuple(f"{CLIENT}.{name}" for name in (*_ON_CACHE, "setQueryData", "setQueriesData")),
)
library.alias(QUERY, "react-query", "vue-query", "@tanstack/query-core", "@tanstack/angular-query-experimental")
library.alias(QUERY, *(f"@tanstack/{flavour}-query" for flavour in ("vue", "svelte", "solid")))


class DefaultQuery(Fact, frozen=True):
    """It serves the keys that begin with `key`."""

    function: Value
    key: tuple[str | None, ...] = ()


@library.method(QUERY, "queryOptions", "infiniteQueryOptions", "mutationOptions")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.method(QUERY, "QueryClient", "useQueryClient")
def client(call: Call) -> Value:
    for function in present(nested_option(call, call.argument(0), "defaultOptions", "queries", "queryFn")):
        call.run.emit(DefaultQuery(function))
    return call.make(CLIENT)


@library.method(CLIENT, "setQueryDefaults")
def set_query_defaults(call: Call) -> None:
    for function in present(option(call, call.argument(1), "queryFn")):
        call.run.emit(DefaultQuery(function, tuple(map(literal, items(call.argument(0))))))


@library.method(QUERY, "QueryObserver", "InfiniteQueryObserver")
def observer(call: Call) -> Value:
    return _fetch(call, call.run.merged(call.argument(1)))


@library.method(QUERY, *_READS)
@library.method(CLIENT, "fetchQuery", "prefetchQuery", "ensureQueryData", "query", "infiniteQuery")
@library.method(CLIENT, "fetchInfiniteQuery", "prefetchInfiniteQuery", "ensureInfiniteQueryData")
def query(call: Call) -> Value:
    return _fetch(call, _options(call, "query"))


@library.method(QUERY, *_LISTS)
def queries(call: Call) -> Value:
    """Before version 4, the list itself was the argument."""
    given = call.argument(0)
    listed = given if type(given) is Seq else _options(call, "query").fields.get("queries", RUNTIME)
    for config in (one for found in present(listed) if type(found) is Seq for one in found.every):
        if type(config) is Record:
            _fetch(call, config)
    call.run.escape(listed)
    return RESPONSE


def _fetch(call: Call, config: Record) -> Value:
    run = call.run
    function, key = config.fields.get("queryFn"), config.fields.get("queryKey", RUNTIME)
    if function is None and config.rest is None:
        function = _default_function(call, tuple(map(literal, items(key))))
    run.call(function or RUNTIME, (run.record({"queryKey": key, "meta": config.fields.get("meta", RUNTIME)}, RUNTIME),))
    run.escape(config)
    return RESPONSE


def _default_function(call: Call, key: tuple[str | None, ...]) -> Value:
    """Those for a key come before the client's own."""
    by_key = [fact for fact in call.run.effects(DefaultQuery, "setQueryDefaults") if fact.key]
    fitting = [fact.function for fact in by_key if key[: len(fact.key)] == fact.key]
    return join(fitting or [fact.function for fact in call.run.effects(DefaultQuery, "defaultOptions") if not fact.key])


@library.method(QUERY, "MutationObserver")
def mutation_observer(call: Call) -> Value:
    mutate = call.make(MUTATE, function=option(call, call.argument(1), "mutationFn"))
    call.run.escape(call.argument(1))
    return call.run.record({"mutate": mutate}, RUNTIME)


@library.method(QUERY, *_WRITES)
def mutation(call: Call) -> Value:
    config = _options(call, "mutation")
    function = config.fields.get("mutationFn", RUNTIME)
    call.run.call(function, (Unknown("what the mutation is given"),))
    call.run.escape(config)
    mutate = call.make(MUTATE, function=function)
    return call.run.record({"mutate": mutate, "mutateAsync": mutate}, RUNTIME)


@library.method(MUTATE, CALLED)
def mutate(call: Call) -> Value:
    call.run.call(call.handle.fields.get("function", RUNTIME), call.arguments[:1])
    call.run.escape(*call.arguments[1:])
    return RESPONSE


def _options(call: Call, kind: str) -> Record:
    """One object since version 5; before that, a key, a function and options in order."""
    run, given = call.run, list(call.arguments)
    if call.name.startswith(("inject", "create")) and len(given) == 1 and run.is_callable(given[0]):
        given = [run.call(given[0])]
    config = run.record({})
    for argument in given:
        if run.is_callable(argument):
            config.fields[kind + "Fn"] = argument
        elif any(isinstance(one, Record | Unknown) for one in present(argument)):
            run.spread_into(config, argument)
        else:
            config.fields[kind + "Key"] = argument
    return config
