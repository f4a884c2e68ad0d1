"""The builders of procedures (`os`, `implement`) and of contracts (`oc`), and the trees that they are put into."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.domain.texts import EMPTY, concat
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Cause,
    Handle,
    Module,
    Record,
    Unknown,
    Value,
    literal,
    present,
    text,
)
from seamline.libraries.rpc.contexts import Chain, chain_of
from seamline.libraries.rpc.procedures import exports_of
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import CALLED, Library

SERVER, CONTRACT = "@orpc/server", "@orpc/contract"
BUILDER, PROCEDURE, ROUTER = f"{SERVER}.<builder>", f"{SERVER}.<procedure>", f"{SERVER}.<router>"
_IMPLEMENTER, _LAZY = f"{SERVER}.<implementer>", f"{SERVER}.<lazy>"
_PREFIX, _ROUTE, _MEMBER = "<prefix>", "<route>", "<member>"
_NO_MIDDLEWARE = Chain(key="context")
_MAX_NESTING = 16

library = Library("typescript")


@library.attribute(SERVER, "os")
@library.attribute(CONTRACT, "oc")
def builder(call: Call) -> Value:
    return Handle(BUILDER, {}, None, None, _NO_MIDDLEWARE)


def _changed(call: Call, chain: Chain | None = None, /, **fields: Value) -> Handle:
    """A procedure keeps its identity, which is the call that was given its handler."""
    return replace(call.handle, fields={**call.handle.fields, **fields}, state=chain or _chain(call))


def _chain(call: Call) -> Chain:
    return call.handle.state or _NO_MIDDLEWARE


@library.method((BUILDER, PROCEDURE), "$config", "$meta", "$input", "errors", "meta", "input", "output", "tag")
@library.method(PROCEDURE, "callable", "actionable")
def describe(call: Call) -> Value:
    return call.receiver


@library.method(BUILDER, "$context")
def declare_context(call: Call) -> Value:
    return _changed(call, replace(_NO_MIDDLEWARE, declared_at=call.at))


@library.method((BUILDER, PROCEDURE), "use", "concat")
def use(call: Call) -> Value:
    return _changed(call, _chain(call).followed_by(call.run, call.argument(0), call.at))


@library.method(BUILDER, "middleware")
def middleware(call: Call) -> Value:
    return call.make(BUILDER, _NO_MIDDLEWARE.followed_by(call.run, call.argument(0), call.at))


@library.method((BUILDER, PROCEDURE), "route", "$route")
def route(call: Call) -> Value:
    earlier = call.handle.fields.get(_ROUTE, NOTHING) if call.name == "route" else NOTHING
    return _changed(call, **{_ROUTE: call.run.merged(earlier, call.argument(0))})


@library.method(BUILDER, "prefix")
def prefix(call: Call) -> Value:
    return _changed(call, **{_PREFIX: concat((call.handle.fields.get(_PREFIX, EMPTY), call.argument(0)))})


@library.method(BUILDER, "handler")
def procedure(call: Call) -> Value:
    return call.make(PROCEDURE, _chain(call), **call.handle.fields, resolver=call.argument(0))


@library.method(BUILDER, "router", "lazy")
def router(call: Call) -> Value:
    tree = lazy(call) if call.name == "lazy" else call.argument(0)
    return call.make(ROUTER, _chain(call), **call.handle.fields, tree=tree)


@library.function(f"{SERVER}.lazy")
def lazy(call: Call) -> Value:
    return call.make(_LAZY, load=call.argument(0))


@library.attribute(ROUTER, "*")
def part_of_router(call: Call) -> Value:
    return call.run.member(call.handle.fields.get("tree", RUNTIME), call.name)


@library.function(f"{CONTRACT}.minifyContractRouter", f"{CONTRACT}.populateContractRouterPaths")
def same_contract(call: Call) -> Value:
    return call.argument(0)


@library.function(f"{SERVER}.implement")
def implement(call: Call) -> Value:
    return call.make(_IMPLEMENTER, _NO_MIDDLEWARE)


@library.attribute(_IMPLEMENTER, "*")
def part_of_implementer(call: Call) -> Value:
    """A contract's key may be named like a method, so what a member is shows only when it is called."""
    return Handle(_IMPLEMENTER, {_MEMBER: text(call.name)}, None, None, _chain(call))


@library.method(_IMPLEMENTER, CALLED)
def call_implementer(call: Call) -> Value:
    run, as_builder = call.run, Handle(BUILDER, {}, None, None, _chain(call))
    name = literal(call.handle.fields.get(_MEMBER)) or ""
    made = run.call(run.member(as_builder, name), call.arguments, rest=call.rest)
    is_builder = type(made) is Handle and made.kind == BUILDER and name != "middleware"
    return Handle(_IMPLEMENTER, {}, None, None, chain_of(made)) if is_builder else made


class Leaf(Struct):
    """A procedure or a contract's entry at `path`; or, where a part could not be followed, whatever stands there.

    `chain` and `prefix` are those of the routers above it.
    """

    path: tuple[str, ...]
    value: Value
    chain: Chain = _NO_MIDDLEWARE
    prefix: Value = EMPTY

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def route(self) -> Value:
        """Its options for plain HTTP."""
        return self.value.fields.get(_ROUTE, NOTHING) if type(self.value) is Handle else RUNTIME


def leaves(run: Context, above: Leaf) -> Iterator[Leaf]:
    """Walks the tree of routers in `above.value`, and yields each end with the path that leads to it."""
    for one in present(above.value):
        here = replace(above, value=one)
        if len(above.path) > _MAX_NESTING:
            yield replace(above, value=Unknown("nested too deep", cause=Cause.BUDGET))
        elif type(one) is Handle and one.kind == ROUTER:
            head = concat((above.prefix, one.fields.get(_PREFIX, EMPTY)))
            yield from leaves(run, Leaf(above.path, one.fields["tree"], above.chain.then(chain_of(one)), head))
        elif type(one) is Handle and one.kind == _LAZY:
            yield from leaves(run, replace(here, value=run.member(run.call(one.fields["load"]), "default")))
        elif isinstance(one, Record | Module):
            for key, held in one.fields.items() if isinstance(one, Record) else _parts_exported(run, one):
                yield from leaves(run, replace(here, path=(*above.path, key), value=held))
            yield from [replace(here, value=one.rest)] if isinstance(one, Record) and one.rest else ()
        else:
            yield here


def _parts_exported(run: Context, module: Module) -> Iterator[tuple[str, Value]]:
    """A module that stands for a router may export its schemas and types too. What was not followed may be a part."""
    for name, held in exports_of(run, module):
        is_lost = type(held) is Unknown and (held.wraps is not None or (bool(held.cause) and not held.library))
        if is_lost or isinstance(held, Record | Module) or (type(held) is Handle and held.kind.startswith(SERVER)):
            yield name, held
