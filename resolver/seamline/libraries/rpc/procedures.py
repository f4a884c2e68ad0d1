"""What the routers of tRPC and oRPC share: procedures in modules, and the handler that a resolver stands for."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.facts import Handler
from seamline.domain.values import Handle, Identity, Module, Value
from seamline.libraries.rpc.contexts import Chain
from seamline.libraries.rpc.wrappers import functions_of, written_name
from seamline.rules.context import Context
from seamline.rules.handlers import function_given_to, holder_name
from seamline.semantics.names import module_scope
from seamline.syntax import ir


def exports_of(run: Context, module: Module) -> Iterator[tuple[str, Value]]:
    scope = module_scope(run.project, module.file)
    return ((name, run.member(module, name)) for name in (*scope.exports, *scope.reexports))


def exported_handles(run: Context, module: Module) -> Iterator[tuple[str, Value]]:
    return ((name, held) for name, held in exports_of(run, module) if type(held) is Handle)


def resolver_as_handler(run: Context, made: Identity, resolver: Value, chain: Chain) -> Handler | None:
    """A resolver that is written in place goes by the key or the constant that holds its procedure."""
    node = run.project.node(made.at)
    written = Anchor(made.at.file, made.at.unit, node.args[0].n) if type(node) is ir.Call and node.args else made.at
    functions = functions_of(run, resolver, written)
    runs = tuple(chain.serving(run, one) for one in functions)
    for at in (*made.stack, made.at):
        call = run.project.node(at)
        if call and function_given_to(call) and (named := holder_name(run.project, at)):
            return Handler(*named, runs)
    named = written_name(run, functions[0], written) if functions else holder_name(run.project, made.at)
    return Handler(*named, runs) if named else None
