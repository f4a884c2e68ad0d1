"""tRPC's clients: React, Next, TanStack options, vanilla, and the server's own callers and helpers.

Each is a proxy, on which the members that are read spell a procedure's path. Its type argument names its router.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.operations import MUTATION, QUERY, SUBSCRIPTION, UNKNOWN_PART, NamedCall
from seamline.domain.values import RUNTIME, Handle, Value, join, literal, options, present
from seamline.libraries.rpc.proxies import (
    Vocabulary,
    find_calls,
    spelled_procedure,
    written_path,
)
from seamline.libraries.rpc.script_types import type_argument
from seamline.libraries.rpc.trpc_routers import ROOT, ROUTER, is_router, placements, procedure_names
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import CALLED, Library
from seamline.rules.slices import value_at
from seamline.syntax import ir

library = Library("typescript")
_PROXY, _MAKER = "@trpc/client.<proxy>", "@trpc/client.<maker>"
_TANSTACK, _REACT = "@trpc/tanstack-react-query", "@trpc/react-query"
_HOOKS = {
    **dict.fromkeys(("useQuery", "useSuspenseQuery", "usePrefetchQuery", "useLazyQuery", "createQuery"), QUERY),
    **dict.fromkeys(("useInfiniteQuery", "useSuspenseInfiniteQuery", "usePrefetchInfiniteQuery"), QUERY),
    **dict.fromkeys(("queryOptions", "infiniteQueryOptions", "createInfiniteQuery"), QUERY),
    **dict.fromkeys(("ensureData", "fetchInfinite", "prefetchInfinite"), QUERY),
    **dict.fromkeys(("useMutation", "mutationOptions", "createMutation"), MUTATION),
    **dict.fromkeys(("useSubscription", "subscriptionOptions"), SUBSCRIPTION),
}
_PLAIN_VERBS = {"query": QUERY, "fetch": QUERY, "prefetch": QUERY, "mutate": MUTATION, "subscribe": SUBSCRIPTION}
_SENDING = _HOOKS | _PLAIN_VERBS  # all other methods, such as `queryKey` and `invalidate`, only touch the cache
_VOCABULARY = Vocabulary(procedure_names, frozenset(_HOOKS), frozenset(_PLAIN_VERBS))
_BATCHES = ("useQueries", "useSuspenseQueries")


class _Proxy(Struct, frozen=True):
    """`made_at` is the call that makes the client. On one that `is_direct`, the procedure itself is called."""

    made_at: Anchor
    router: Anchor | None = None
    is_direct: bool = False
    is_utils: bool = False
    path: tuple[str, ...] = ()


def _proxy(state: _Proxy) -> Handle:
    return Handle(_PROXY, {}, None, None, state)


def _maker(state: _Proxy) -> Handle:
    return Handle(_MAKER, {}, None, None, state)


def _router_at(value: Value) -> Anchor | None:
    return next(
        (one.identity.at for one in present(value) if is_router(one) and type(one) is Handle and one.identity), None
    )


@library.method("@trpc/client", "createTRPCClient", "createTRPCProxyClient")
@library.method(_REACT, "createTRPCReact", "createTRPCQueryUtils")
@library.function("@trpc/next.createTRPCNext", f"{_TANSTACK}.createTRPCOptionsProxy")
@library.function(f"{_REACT}/server.createServerSideHelpers", f"{_REACT}/ssg.createProxySSGHelpers")
@library.function("@trpc/next/app-dir/server.experimental_createTRPCNextAppDirServer")
@library.function("@trpc/next/app-dir/client.experimental_createTRPCNextAppDirClient")
@library.function("trpc-nuxt/client.createTRPCNuxtClient", "trpc-sveltekit.createTRPCClient")
def client(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return _proxy(_Proxy(call.at, _router_at(call.run.member(call.argument(0), "router"))))


@library.function(f"{_TANSTACK}.createTRPCContext")
def context(call: Call) -> Value:
    return call.run.record(dict.fromkeys(("useTRPC", "useTRPCClient"), _maker(_Proxy(call.at))), RUNTIME)


@library.function(f"{_REACT}/rsc.createHydrationHelpers")
def hydration_helpers(call: Call) -> Value:
    return call.run.record({"trpc": _proxy(_Proxy(call.at, is_direct=True))}, RUNTIME)


@library.method(ROOT, "createCallerFactory")
def caller_factory(call: Call) -> Value:
    return _maker(_Proxy(call.at, _router_at(call.argument(0)), is_direct=True))


@library.method(ROUTER, "createCaller")
def caller(call: Call) -> Value:
    return _proxy(_Proxy(call.at, _router_at(call.receiver), is_direct=True))


@library.method(_MAKER, CALLED)
def make(call: Call) -> Value | None:
    call.run.escape(*call.arguments)
    return _proxy(call.handle.state) if call.handle.state else None


def _below(state: _Proxy | None, name: str) -> Value:
    if state is None:
        return RUNTIME
    if state.is_utils and not state.path and name == "client":
        return _proxy(replace(state, is_utils=False))
    return _proxy(replace(state, path=(*state.path, name)))


@library.attribute(_PROXY, "*")
def member(call: Call) -> Value:
    return _below(call.handle.state, call.name)


@library.method(_PROXY, "[]")
def index(call: Call) -> Value:
    return join([_below(call.handle.state, literal(key) or UNKNOWN_PART) for key in options(call.argument(0))])


@library.method(_PROXY, CALLED)
def called(call: Call) -> Value | None:
    state = call.handle.state
    if state and state.path in (("useUtils",), ("useContext",)):
        return _proxy(replace(state, is_utils=True, path=()))
    if state and state.path == ("createClient",):
        return _proxy(replace(state, path=()))
    return None


# Finding the calls


def _calls_at(project: Project, at: Anchor, node: ir.Member) -> Iterator[NamedCall]:
    value = value_at(project.inspector(at), at)
    proxies = [one.state for one in present(value) if type(one) is Handle and one.kind == _PROXY and one.state]
    owner = Anchor(at.file, at.unit, node.obj.n)
    for proxy in proxies or _batched(project, at, node):
        placed = placements(project).get(proxy.router or _declared_router(project, proxy.made_at) or at)
        prefix, server = (placed.prefix, placed.root) if placed else ("", None)
        clues = (Clue("on the client made here", proxy.made_at),)
        if proxy.is_direct and node.name not in ("prefetch", "prefetchInfinite"):
            yield NamedCall("trpc", None, prefix + ".".join(proxy.path), at, at, server, clues)
        elif node.name in _SENDING and len(proxy.path) > 1:
            yield NamedCall("trpc", _SENDING[node.name], prefix + ".".join(proxy.path[:-1]), owner, at, server, clues)
    is_unfollowed = not proxies and node.name in _SENDING and Handle not in map(type, present(value))
    if is_unfollowed and (name := spelled_procedure(project, _VOCABULARY, node.obj)):
        yield NamedCall("trpc", _SENDING[node.name], name, owner, at, is_guess=True)


def _batched(project: Project, at: Anchor, node: ir.Member) -> Iterator[_Proxy]:
    """In `useQueries((t) => [t.books.list()])`, the callback's parameter is a client."""
    path = project.nodes_down_to(at)
    variable, *members = written_path(node)
    for call, function in pairwise(path):
        is_batch = type(call) is ir.Call and type(call.callee) is ir.Member and call.callee.name in _BATCHES
        if is_batch and type(function) is ir.Func and [variable] == [ir.dotted(one.target) for one in function.params]:
            assert type(call) is ir.Call
            for one in present(value_at(project.inspector(at), Anchor(at.file, at.unit, call.callee.n))):
                if type(one) is Handle and one.kind == _PROXY and one.state:
                    yield replace(one.state, is_direct=True, path=tuple(members))


@query
def _declared_router(project: Project, made_at: Anchor) -> Anchor | None:
    return _router_at(type_argument(project.inspector(made_at), made_at))


find_calls(library, _VOCABULARY, _calls_at)
