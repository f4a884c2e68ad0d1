"""The procedures that are served: those of the routers that a handler of requests or a server's own client is given."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Fact, Loss
from seamline.domain.operations import BY_NAME, CALL, operation_path
from seamline.domain.values import RUNTIME, Cause, External, Handle, Identity, Module, Record, Unknown, Value, present
from seamline.libraries.rpc.contexts import chain_of
from seamline.libraries.rpc.orpc.builders import PROCEDURE, SERVER, Leaf, leaves
from seamline.libraries.rpc.procedures import resolver_as_handler
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.slices import value_at
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir

_SERVING = ("RPCHandler", "OpenAPIHandler", "createRouterClient")

library = Library("typescript")


def first_arguments(project: Project, *names: str) -> Iterator[tuple[Anchor, Value]]:
    """The first argument of each call, outside tests, to an export of oRPC that has one of these names."""
    units = ((file, name) for name in names for file in real_files(project, "typescript", name))
    for file, unit in dict.fromkeys(
        (f, one.unit) for f, name in units for one in mentions_of_imported(project, f, name)
    ):
        run = project.inspector(Anchor(file, unit, 0))
        for node in ir.walk(project.unit(file, unit)):
            if type(node) is ir.Call and node.args and _may_name(node.callee, names):
                callee = run.evaluate(node.callee, run.frame_at(run.entry))
                if type(callee) is External and callee.path.startswith("@orpc/") and callee.path.endswith(names):
                    given = Anchor(file, unit, node.args[0].n)
                    yield given, value_at(run, given)


def _may_name(callee: ir.Node, names: tuple[str, ...]) -> bool:
    """An import may be renamed, but not a member of a whole module."""
    return type(callee) is ir.Name or (type(callee) is ir.Member and callee.name in names)


def identity_of(router: Value) -> Identity | None:
    for one in present(router):
        if isinstance(one, Record | Handle) and one.identity:
            return Identity(one.identity.at)
        if type(one) is Module:
            return Identity(Anchor.in_text(one.file))
    return None


@query
def _served(project: Project) -> dict[Identity, list[Leaf]]:
    """One router may be given to several handlers."""
    served: dict[Identity, list[Leaf]] = {}
    for at, router in first_arguments(project, *_SERVING):
        if (root := identity_of(router) or Identity(at)) not in served:
            served[root] = list(leaves(project.inspector(at), Leaf((), router)))
    return served


@query
def served_names(project: Project) -> frozenset[str]:
    return frozenset(leaf.name for tree in _served(project).values() for leaf in tree if _is_procedure(leaf.value))


def is_served(project: Project, router: Identity | None) -> bool:
    return router in _served(project)


def _is_procedure(value: Value) -> bool:
    return type(value) is Handle and value.kind == PROCEDURE and value.identity is not None


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for root, tree in _served(project).items():
        yield Application(root, BY_NAME)
        for leaf in tree:
            made = leaf.value
            if type(made) is Handle and made.identity and _is_procedure(made):
                run, chain = project.inspector(made.identity.at), leaf.chain.then(chain_of(made))
                path = operation_path("orpc", leaf.name, Clue("in this router", root.at))
                handler = resolver_as_handler(run, made.identity, made.fields["resolver"], chain)
                yield chain.guarding(run, Endpoint(root, (CALL,), path, handler, made.identity.at))
            else:
                cause = made.cause if type(made) is Unknown else Cause.UNMODELLED_CALL
                message = f"{f'`{leaf.name}` in' if leaf.path else 'a part of'} an oRPC router could not be followed"
                yield Loss("routes", cause, message, root.at, root, operation_path("orpc", leaf.name + "*"))


@library.function(f"{SERVER}.call")
def call_in_place(call: Call) -> Value | None:
    """One procedure runs another, and so has its tables."""
    run, callee, options = call.run, call.argument(0), call.argument(2)
    if type(callee) is not Handle or not _is_procedure(callee):
        return None
    given = run.record({"input": call.argument(1), "context": run.member(options, "context")}, RUNTIME)
    return run.call(callee.fields["resolver"], (given,))
