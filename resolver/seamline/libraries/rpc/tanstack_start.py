"""TanStack Start's server functions and its middleware. `server_actions.py` serves the functions."""

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import Handle, Value, items, join, present
from seamline.libraries.rpc.contexts import Chain, chain_of
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.rules.slices import value_at
from seamline.semantics.program import headers
from seamline.semantics.users import mentions
from seamline.syntax import ir

START = "@tanstack/react-start"
_FUNCTION, _MIDDLEWARE = f"{START}.createServerFn", f"{START}.createMiddleware"
_ISOMORPHIC = f"{START}.createIsomorphicFn"

library = Library("typescript")
library.alias(START, "@tanstack/start", "@tanstack/solid-start", "@tanstack/vue-start")


def global_middleware(project: Project, *options: str) -> Chain:
    """What these options of `createStart` put before everything. It is not read, and counts as a guard."""
    holders = ((file, option) for option in options for file in real_files(project, "typescript", option))
    units = (one for file, option in holders for one in mentions(project, file, option))
    return Chain(unread=tuple(Anchor(one.file, one.unit, 0) for one in units), key="context")


def with_middleware(run: Context, chain: Chain, listed: Value, at: Anchor) -> Chain:
    for one in items(listed):
        chain = chain.followed_by(run, one, at)
    return chain


@library.function(_FUNCTION)
def server_function(call: Call) -> Value:
    return call.make(_FUNCTION, global_middleware(call.run.project, "requestMiddleware", "functionMiddleware"))


@library.function(_MIDDLEWARE)
def middleware(call: Call) -> Value:
    return call.make(_MIDDLEWARE, Chain(key="context"))


@library.method((_FUNCTION, _MIDDLEWARE), "middleware")
@library.method(_MIDDLEWARE, "server")
def add_middleware(call: Call) -> Value:
    return call.make(call.handle.kind, with_middleware(call.run, chain_of(call.receiver), call.argument(0), call.at))


@library.method((_FUNCTION, _MIDDLEWARE), "validator", "inputValidator", "client")
@library.method(_FUNCTION, CALLED)
def describe(call: Call) -> Value:
    """`handler` has no rule: its result then stands for the function that it is given."""
    return call.receiver


@library.function(_ISOMORPHIC)
@library.method(_ISOMORPHIC, "server", "client")
def isomorphic_function(call: Call) -> Value:
    """The build keeps one of its two functions for each side."""
    sides = {f"<{call.name}>": call.argument(0)} if call.arguments else {}
    return call.make(_ISOMORPHIC, **call.handle.fields | sides)


@library.method(_ISOMORPHIC, CALLED)
def call_either_side(call: Call) -> Value:
    return join([call.run.call(one, call.arguments, rest=call.rest) for one in call.handle.fields.values()])


@query
def function_files(project: Project) -> tuple[str, ...]:
    """A builder may come from another file, so the search goes by `handler`."""
    if not real_files(project, "typescript", "createServerFn"):
        return ()
    return tuple(file for file in real_files(project, "typescript", "handler") if function_units(project, file))


@query
def function_units(project: Project, file: str) -> frozenset[str]:
    """The top-level statements that make a server function."""
    found = set()
    for key in (key for key, header in headers(project, file).items() if header.mentions("handler")):
        match project.unit(file, key):
            case ir.Assign(value=ir.Call(callee=ir.Member(name="handler", obj=builder))):
                at = Anchor(file, key, builder.n)
                made = present(value_at(project.inspector(at), at))
                found |= {key for one in made if type(one) is Handle and one.kind == _FUNCTION}
    return frozenset(found)
