"""What the type parameters of a script's classes, interfaces and functions stand for, in the search for tables.

A service is often known only as the `S` of `Context<S>`. An object of such a type keeps its type arguments in a
field, and the frames of its members bind them as if they were variables.
"""

from __future__ import annotations

from seamline.domain.frames import Frame
from seamline.domain.values import TYPE_ARGUMENTS, Class, External, Instance, Value, items
from seamline.interpreter.state import State
from seamline.syntax import ir


def keep_type_arguments(run: State, instance: Instance, arguments: tuple[Value, ...]) -> None:
    """Only if one can lead to tables: each new set of them has the object's methods summarised again."""
    if any(_may_lead_to_tables(run, one) for one in arguments):
        instance.fields[TYPE_ARGUMENTS] = run.seq(arguments)


def _may_lead_to_tables(run: State, declared: Value) -> bool:
    if type(declared) is Class:
        info = run.info(declared)
        return info.node.kind == "class" or any(type(one) is ir.Func for one in info.node.members)
    return type(declared) is External and declared.path in run.rules.databases


def bind_type_parameters(run: State, frame: Frame, own: tuple[ir.Param, ...] = ()) -> None:
    """Those of the frame's class, and a function's `own`. One that has no known argument stands for its bound."""
    holder, this = frame.owner, frame.this
    params = type_parameters(run, holder) if holder else ()
    given: tuple[Value, ...] = ()
    if params and holder and type(this) is Instance:
        given = tuple(items(this.fields.get(TYPE_ARGUMENTS)))
        given = given if this.cls == holder else run.type_arguments(this.cls, holder, given)
    known = dict(zip(params, given, strict=False))
    for param in (*params, *own):
        argument = known.get(param)
        if argument and _may_lead_to_tables(run, argument):
            frame.scope.variables[ir.dotted(param.target)] = argument
        elif param.type:
            frame.scope.variables[ir.dotted(param.target)] = run.type_of(param.type, frame)


def type_parameters(run: State, cls: Class) -> tuple[ir.Param, ...]:
    """An object type that is written in a generic alias has the alias's."""
    top = run.analysis.unit(cls.at.file, cls.at.unit) if cls.at.node else None
    if type(top) is ir.Assign and top.declares == "type" and top.value:
        return tuple(one for one in ir.children(top.value) if type(one) is ir.Param)
    return run.info(cls).node.type_params
