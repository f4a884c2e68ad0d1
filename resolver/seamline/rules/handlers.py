"""A script's handler, behind the wrappers that catch its errors or check its caller."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.facts import Handler
from seamline.domain.values import Function, Record, Scope, Value, present, unwrapped
from seamline.rules.context import Context, Project
from seamline.rules.declarations import name_of
from seamline.syntax import ir

_MAX_WRAPPERS = 6


def function_in(value: Value) -> Function | None:
    return next((one for one in map(unwrapped, present(value)) if type(one) is Function), None)


def function_given_to(node: ir.Node) -> ir.Func | None:
    """The last function that is written among a call's arguments, or among those of the calls inside them."""
    for argument in reversed(node.args if type(node) is ir.Call else (node.value,) if type(node) is ir.Cast else ()):
        if function := argument if type(argument) is ir.Func else function_given_to(argument):
            return function
    return None


def holder_name(project: Project, at: Anchor) -> tuple[str, Anchor] | None:
    """The key or the variable that holds an expression, or the result of the calls that it is handed to."""
    above = project.nodes_down_to(at)[:-1]
    holder = next((node for node in reversed(above) if not isinstance(node, ir.Cast | ir.Call)), None)
    name = holder.key if type(holder) is ir.Entry else holder.target if type(holder) is ir.Assign else None
    written = name.value if type(name) is ir.Str else ir.dotted(name).rpartition(".")[2]
    is_default_export = type(holder) is ir.Assign and written == "default"
    return (written, Anchor(at.file, at.unit, name.n)) if name and written and not is_default_export else None


def entry_anchors(project: Project, record: Record) -> dict[str, Anchor]:
    """Where the object's own values are written."""
    made = record.identity.at if record.identity else None
    node = project.node(made) if made else None
    return {
        entry.key.value: Anchor(made.file, made.unit, entry.value.n)
        for entry in (node.entries if type(node) is ir.Fields else ())
        if made and type(entry) is ir.Entry and type(entry.key) is ir.Str
    }


def layers(run: Context, value: Value, registered: Anchor) -> list[Function]:
    """From the function that the framework calls to the one that does the work."""
    outer = function_in(value)
    found = [outer] if outer else []
    while 0 < len(found) < _MAX_WRAPPERS and not _in_one_unit(found[-1].at, registered):
        inner = [one for one in _given_the_request(run, found[-1]) if not _in_one_unit(one.at, found[-1].at)]
        if not inner:
            break
        found.append(inner[-1])
    return found


def wrapped_handler(run: Context, value: Value, registered: Anchor) -> Handler | None:
    found = layers(run, value, registered)
    if not found:
        return None
    for function in found:
        run.consume(function)
    return Handler(*name_of(run, found[-1]), tuple(run.invocation(one) for one in dict.fromkeys((found[-1], found[0]))))


def _in_one_unit(first: Anchor, second: Anchor) -> bool:
    return (first.file, first.unit) == (second.file, second.unit)


def _given_the_request(run: Context, wrapper: Function) -> Iterator[Function]:
    """The captured functions that a closure calls with its own first parameter, in the order written."""
    if wrapper.scope is None or wrapper.node is None:
        return
    own = {"arguments", *(name.id for param in wrapper.node.params[:1] for name in ir.bound_names(param.target))}
    for call in sorted((node for node in ir.walk(wrapper.node) if type(node) is ir.Call), key=lambda node: node.n):
        name, *members = ir.dotted(call.callee).removesuffix(".call").removesuffix(".apply").split(".")
        held = captured(wrapper.scope, name)
        if held and any(type(one) is ir.Name and one.id in own for given in call.args for one in ir.walk(given)):
            for member in members:
                held = run.member(held, member)
            # A method of a captured object is a service that the handler uses, not something that it wraps.
            if (inner := function_in(held)) and not (members and inner.owner):
                yield inner


def captured(scope: Scope | None, name: str) -> Value | None:
    while scope is not None and scope.parent is not None:
        if name in scope.variables:
            return scope.variables[name]
        scope = scope.parent
    return None
