"""The context that a resolver is handed, which often holds the database client: in tRPC, oRPC and server actions.

It starts as the declared context, and each middleware adds to it with `next({ ctx })`. It is worked out only when
a resolver's tables are asked for.
"""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import recursive_query
from seamline.domain.facts import Endpoint, Guard
from seamline.domain.invocations import FunctionShape, Invocation, thaw
from seamline.domain.values import RUNTIME, Function, Handle, Instance, Record, Value, present
from seamline.libraries.rpc.script_types import type_argument
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.handlers import function_in
from seamline.rules.library import CALLED, Library

library = Library("typescript")
_SERVE, _CHAIN, _NEXT, _PASSED = (f"rpc.<{name}>" for name in ("serve", "chain", "next", "passed"))


class Chain(Struct, frozen=True):
    """What runs before a resolver. `declared_at` is the call whose type argument is the first context."""

    declared_at: Anchor | None = None
    middleware: tuple[FunctionShape, ...] = ()
    unread: tuple[Anchor, ...] = ()  # where a middleware was added that could not be followed
    key: str = "ctx"  # the name under which the context is handed on

    def followed_by(self, run: Context, added: Value, at: Anchor) -> Chain:
        """With more middleware: a function, or all those of another builder."""
        if any(type(one) is Handle and isinstance(one.state, Chain) for one in present(added)):
            return self.then(chain_of(added))
        function = function_in(added)
        if function and type(shape := run.invocation(function).callee) is FunctionShape:
            return replace(self, middleware=(*self.middleware, shape))
        return replace(self, unread=(*self.unread, at))

    def then(self, other: Chain) -> Chain:
        """Its own middleware, and then the other's."""
        middleware, unread = self.middleware + other.middleware, self.unread + other.unread
        return Chain(self.declared_at or other.declared_at, middleware, unread, self.key)

    def before(self, position: int) -> Chain:
        """What the middleware at this position runs behind."""
        return replace(self, middleware=self.middleware[:position], unread=())

    def serving(self, run: Context, resolver: Function) -> Invocation:
        return run.invocation(resolver, [Handle(_CHAIN, {}, None, None, self)], via=_SERVE)

    def guarding(self, run: Context, endpoint: Endpoint) -> Endpoint:
        """The endpoint behind each middleware, which runs with the context that it gets."""
        checks = tuple(
            self.before(position).serving(run, function)
            for position, shape in enumerate(self.middleware)
            if type(function := thaw(shape, None)) is Function
        )
        guards = (*(Guard(one.callee.at, one) for one in checks), *map(Guard, self.unread))
        return replace(endpoint, injects=checks, guards=guards)


def chain_of(value: Value) -> Chain:
    chains = (one.state for one in present(value) if type(one) is Handle and isinstance(one.state, Chain))
    return next(chains, Chain())


@library.function(_SERVE)
def serve(call: Call) -> Value:
    run, resolver = call.run, call.argument(0)
    if type(resolver) is not Function:
        return RUNTIME
    chain = chain_of(call.argument(1))
    context = _context(run.project, chain)
    # With no context, the parameter's own annotation says more than an empty record.
    arguments = [run.record({chain.key: context}, RUNTIME)] if context else []
    return run.enter(run.bound(resolver), arguments, {}, RUNTIME)


@library.method(_NEXT, CALLED)
def pass_on(call: Call) -> Value:
    return call.make(_PASSED, ctx=call.run.member(call.argument(0), call.handle.state))


@recursive_query(None)
def _context(project: Project, chain: Chain) -> Value | None:
    if not chain.middleware:
        declared = type_argument(project.inspector(chain.declared_at), chain.declared_at) if chain.declared_at else None
        if type(declared) is Function:  # tRPC also takes the type of the function that makes the context
            declared = project.inspector(declared.at).call(declared, rest=RUNTIME)
        return declared if any(isinstance(one, Record | Instance) for one in present(declared)) else None
    before, last = _context(project, chain.before(-1)), chain.middleware[-1]
    run = project.inspector(last.at)
    options = run.record({chain.key: before or RUNTIME, "next": Handle(_NEXT, {}, None, None, chain.key)}, RUNTIME)
    results = (one for one in present(run.call(thaw(last, None), [options])) if type(one) is Handle)
    added = [record for one in results for record in present(one.fields.get("ctx")) if type(record) is Record]
    if not added:
        return before
    return run.merged(*(_as_record(run, one) for one in present(before)), *added, RUNTIME)


def _as_record(run: Context, context: Value) -> Value:
    """A context that is known by its interface has the members that this declares."""
    if type(context) is not Instance:
        return context
    names = (name for holder in run.info(context.cls).lineage for name in run.info(holder).members)
    return run.record({name: run.member(context, name) for name in names})
