"""oRPC's clients, and their helpers for TanStack Query. The members that are read spell a procedure's path.

With an `OpenAPILink`, a contract gives each procedure a method and a URL, which any kind of server may have.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Variant
from seamline.domain.operations import CALL, UNKNOWN_PART, NamedCall
from seamline.domain.texts import Flat, as_text, concat, map_texts
from seamline.domain.values import (
    RUNTIME,
    Function,
    Handle,
    Identity,
    Text,
    Unknown,
    Value,
    join,
    literal,
    options,
    present,
    text,
)
from seamline.libraries.rpc.orpc.builders import SERVER, Leaf, leaves
from seamline.libraries.rpc.orpc.routers import first_arguments, identity_of, is_served, served_names
from seamline.libraries.rpc.proxies import Vocabulary, find_calls, spelled_procedure
from seamline.libraries.rpc.script_types import value_of_type
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.library import Library
from seamline.rules.slices import frame_for, value_at
from seamline.syntax import ir

_CLIENT, _TANSTACK = "@orpc/client", "@orpc/tanstack-query"
PROXY, _LINK = f"{_CLIENT}.<proxy>", "@orpc/openapi-client/fetch.OpenAPILink"
_HOOKS = frozenset(
    {"queryOptions", "infiniteOptions", "mutationOptions", "experimental_streamedOptions", "experimental_liveOptions"}
)
_SENDING = _HOOKS | {"call"}  # the helpers' other methods only make keys
_OF_FUNCTIONS = ("bind", "valueOf", "toString", "toJSON")  # a client leaves these to its function
_PARAMETER = re.compile(r"\{[^{}]+\}")
_ARGUMENT = Unknown("a parameter of the path")

library = Library("typescript")
library.alias(_TANSTACK, "@orpc/react-query", "@orpc/vue-query", "@orpc/svelte-query")


class Proxy(Struct, frozen=True):
    """`made_at` is the call that makes the client, and `link_at` the one that makes its `OpenAPILink`."""

    made_at: Anchor
    link_at: Anchor | None = None
    router: Identity | None = None
    has_helpers: bool = False
    path: tuple[str, ...] = ()


def _proxy(state: Proxy) -> Handle:
    return Handle(PROXY, {}, None, None, state)


def _proxies(value: Value) -> list[Proxy]:
    return [one.state for one in present(value) if type(one) is Handle and one.kind == PROXY and one.state]


@library.function(_LINK)
def link_by_url(call: Call) -> Value:
    call.run.escape(call.argument(1))
    return call.make(_LINK)


@library.function(f"{_CLIENT}.createORPCClient")
def client(call: Call) -> Value:
    links = [one.identity.at for one in present(call.argument(0)) if type(one) is Handle and one.identity]
    return join([_proxy(Proxy(call.at, at)) for at in links]) if links else _proxy(Proxy(call.at))


@library.function(f"{SERVER}.createRouterClient")
def client_in_server(call: Call) -> Value:
    return _proxy(Proxy(call.at, router=identity_of(call.argument(0))))


@library.function(f"{_CLIENT}.createSafeClient")
def safe_client(call: Call) -> Value:
    return call.argument(0)


@library.method(_TANSTACK, "createTanstackQueryUtils", "createRouterUtils")
@library.method(_TANSTACK, "createORPCReactQueryUtils", "createORPCVueQueryUtils", "createORPCSvelteQueryUtils")
def helpers(call: Call) -> Value:
    return join([_proxy(replace(one, has_helpers=True)) for one in _proxies(call.argument(0)) or [Proxy(call.at)]])


@library.attribute(PROXY, "*")
@library.method(PROXY, "[]")
def member(call: Call) -> Value:
    state = call.handle.state
    names = [literal(key) or UNKNOWN_PART for key in options(call.argument(0))] if call.name == "[]" else [call.name]
    return join([_proxy(replace(state, path=(*state.path, name))) for name in names]) if state else RUNTIME


# Contracts


@query
def _contract_names(project: Project) -> frozenset[str]:
    given = first_arguments(project, "OpenAPILink")
    return frozenset(one.name for at, contract in given for one in leaves(project.inspector(at), Leaf((), contract)))


@query
def _described(project: Project, link_at: Anchor) -> tuple[Value, dict[str, Leaf]]:
    """A link's base URL, and its contract's entries by name."""
    run, node = project.inspector(link_at), project.node(link_at)
    given = [value_at(run, replace(link_at, node=one.n)) for one in node.args] if type(node) is ir.Call else []
    contract, settings = (*given, RUNTIME, RUNTIME)[:2]
    bases = (
        run.call(one, rest=RUNTIME) if type(one) is Function else one for one in present(run.member(settings, "url"))
    )
    entries = (one for one in leaves(run, Leaf((), contract)) if type(one.value) is Handle)
    return run.textual(join(bases)), {one.name: one for one in entries}


def _variants(run: Context, link_at: Anchor, name: str, at: Anchor) -> tuple[Variant, ...]:
    base, entries = _described(run.project, link_at)
    if (entry := entries.get(name)) is None:
        return ()
    described = run.merged(entry.route)
    method = described.fields.get("method") or described.rest or text("POST")
    path = described.fields.get("path") or described.rest
    whole = concat((entry.prefix, path)) if path else text("/" + "/".join(entry.path), link_at)
    addresses = map(as_text, present(urls.appended(base, map_texts(whole, _standardised))))
    verb = literal(method) or Unknown("the method of a contract's entry")
    return tuple(Variant(verb, one.parts, one.provenance | {at}) for one in addresses)


def _standardised(path: Text) -> Value:
    """With holes for its parameters, and no slash at its end."""
    flat = Flat(path)
    filled = _PARAMETER.sub(lambda _: flat.add(_ARGUMENT), flat.string)
    return flat.restore("/" + "/".join(filter(None, filled.split("/"))))


# Finding the calls


@query
def _names(project: Project) -> frozenset[str]:
    return (served_names(project) | _contract_names(project)) - {""}


_VOCABULARY = Vocabulary(_names, _HOOKS, _SENDING - _HOOKS, is_called_directly=True)


def _calls_at(project: Project, at: Anchor, node: ir.Member) -> Iterator[NamedCall]:
    run, owner = project.inspector(at), replace(at, node=node.obj.n)
    value, calls = value_at(run, at), dict[object, NamedCall]()
    for proxy in _proxies(value):
        if node.name in _OF_FUNCTIONS or (proxy.has_helpers and node.name not in _SENDING):
            continue
        name, written = ".".join(proxy.path[: -1 if proxy.has_helpers else None]), owner if proxy.has_helpers else at
        is_by_url = proxy.link_at and name not in served_names(project)
        variants = _variants(run, proxy.link_at, name, at) if proxy.link_at and is_by_url else ()
        server = proxy.router or _declared_router(project, proxy.made_at)
        clues = (Clue("on the client made here", proxy.made_at),)
        call = NamedCall("orpc", CALL, name, written, at, server if is_served(project, server) else None, clues)
        # A page that is also drawn on the server has a client for each side.
        calls.setdefault((name, variants), replace(call, variants=variants))
    yield from calls.values()
    is_unfollowed = node.name in _HOOKS and Handle not in map(type, present(value))
    if is_unfollowed and (spelled := spelled_procedure(project, _VOCABULARY, node.obj)):
        yield NamedCall("orpc", CALL, spelled, owner, at, is_guess=True)


@query
def _declared_router(project: Project, made_at: Anchor) -> Identity | None:
    """From `RouterClient<typeof router>`, as the call's type argument or its variable's type."""
    run, path = project.inspector(made_at), project.nodes_down_to(made_at)
    written = [one.type for one in path if type(one) is ir.Assign] + list(getattr(path[-1], "types", ()))
    for declared in (one for one in written if type(one) is ir.Index):
        router = declared.key.items[0] if type(declared.key) is ir.Items else declared.key
        if found := identity_of(value_of_type(run, router, frame_for(run, made_at, [*path, router]))):
            return found
    return None


find_calls(library, _VOCABULARY, _calls_at)
