"""What runs with a function because of its decorators: Python's `singledispatch`, and a script's own wrappers."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import is_named
from seamline.domain.facts import Called
from seamline.domain.values import Function
from seamline.rules.callers import name_users
from seamline.rules.context import Project
from seamline.rules.declarations import annotations_of, header_frame
from seamline.rules.definitions import definition_at
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.symbols import Declared
from seamline.semantics.users import mentions
from seamline.syntax import ir

_DISPATCHERS = ("functools.singledispatch", "functools.singledispatchmethod")

library = Library("python")


@library.alongside
def decorated(project: Project, at: Anchor) -> Iterator[Called]:
    function = definition_at(project, at.file, at.unit) if at.node == 0 and not at.file.endswith(".java") else None
    node = project.node(at) if type(function) is Function else None
    if type(function) is Function and type(node) is ir.Func and node.decorators:
        yield from (_registered if at.file.endswith(".py") else _wrappers)(project, function, node)


def _registered(project: Project, function: Function, node: ir.Func) -> Iterator[Called]:
    """Any of the functions that are registered on it may be the one that runs."""
    if not node.name or not any(is_named(one, "singledispatch", "singledispatchmethod") for one in node.decorators):
        return
    run, file, name = project.inspector(function.at), function.at.file, node.name.id
    if not any(one.path in _DISPATCHERS for one in annotations_of(run, function)):
        return
    users = mentions(project, file, name) if function.owner else name_users(project, Declared(file, name), False)
    for user in dict.fromkeys((one.file, one.unit) for one in users):
        if type(other := definition_at(project, *user)) is Function:
            marks = (one.callee if type(one) is ir.Call else one for one in run.node_of(other).decorators)
            if any(f".{ir.dotted(one)}".endswith(f".{name}.register") for one in marks):
                yield Called(run.invocation(run.bound(other)), other.at, "dispatch")


def _wrappers(project: Project, method: Function, node: ir.Func) -> Iterator[Called]:
    """A decorator that assigns its descriptor's `value` wraps the method. Its tables count as a dependency's."""
    for written in node.decorators:
        name = ir.dotted(written.callee if type(written) is ir.Call else written)
        symbol = lookup(project, method.at.file, name)
        if type(symbol) is Declared and _replaces_method(project, symbol):
            run = project.inspector(method.at)
            frame = header_frame(run, method)
            if decorator := function_in(run.evaluate(written, frame)):
                yield Called(run.invocation(decorator), frame.at(written), "inject")


@query
def _replaces_method(project: Project, decorator: Declared) -> bool:
    units = module_scope(project, decorator.file).units.get(decorator.name, ())
    nodes = (one for unit in units for one in ir.walk(project.unit(decorator.file, unit)))
    return any(type(one) is ir.Assign and ir.dotted(one.target).endswith(".value") for one in nodes)
