"""A script's functions as objects: their properties, their prototypes, and `new` on them."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.values import NOTHING, Function, Handle, Instance, Record, Unknown, Value
from seamline.interpreter.state import State
from seamline.syntax import ir

PROTOTYPE = "prototype"


def properties(run: State, function: Function) -> Record | None:
    """What has been assigned to the function's members, if anything."""
    if function.scope is not None and function.scope.parent is not None:
        held = function.scope.variables.get(_slot(function))
        return held if type(held) is Record else None
    return run.cache.get((PROTOTYPE, function.at)) or run.module_level_properties(function.at)


def own_properties(run: State, function: Function) -> Record:
    """The same, to be changed. A closure keeps them in its scope, so that they travel with it."""
    held = properties(run, function)
    if held is None or not run.owns(held):
        held = run.merged(held or NOTHING)
        held.fields[PROTOTYPE] = run.merged(held.fields.get(PROTOTYPE, NOTHING))
        if function.scope is not None and function.scope.parent is not None and function.scope.owner is run.token:
            function.scope.variables[_slot(function)] = held
        else:
            run.cache[PROTOTYPE, function.at] = held
    return held


def _slot(function: Function) -> str:
    return f"<properties of {function.at.node}>"


def construct_from_function(
    run: State, function: Function, arguments: Sequence[Value], at: Anchor | None, rest: Unknown | None
) -> Value:
    """`new function(...)`: an object with the prototype's members, unless the function returns one of its own."""
    held = properties(run, function)
    this = run.merged(held.fields.get(PROTOTYPE, NOTHING) if held else NOTHING)
    run.constructed.append((function.at, this))
    run.inlines += 1
    result = run.call(replace(function, this=this), arguments, at=at, rest=rest)
    run.inlines -= 1
    return result if isinstance(result, Record | Instance | Handle) else this


def extended_function(node: ir.Node) -> str:
    """The name `f`, if this statement is `f.prototype.member = ...` or `f.prototype = ...`."""
    name, *members = ir.dotted(node.target).split(".") if type(node) is ir.Assign else ("",)
    return name if members[:1] == [PROTOTYPE] else ""
