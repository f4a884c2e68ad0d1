"""Python's decorators.

A function that is a unit of its own keeps one value, whatever decorates it, and the project's decorators are applied
each time that it is entered. A function inside another is decorated where it is defined. A library's decorator runs
only for what it registers, and is taken to return its function.
"""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.dialects import PYTHON, SCRIPT, dialect_of
from seamline.domain.facts import Called
from seamline.domain.frames import EFFECTS, REQUESTS, Frame
from seamline.domain.values import RUNTIME, Class, External, Function, Instance, Value, join, options, present
from seamline.interpreter.globals import global_meaning, member_symbol
from seamline.interpreter.state import State
from seamline.rules.analysis import Analysis
from seamline.rules.definitions import sole_definition
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.syntax import ir


def decorate(run: State, node: ir.Func | ir.ClassDef, value: Value, frame: Frame) -> Value:
    """Run the decorators of a definition that is being made, and return what its name comes to hold."""
    if node.decorators and frame.dialect is SCRIPT and run.mode is REQUESTS and not run.stack:
        for given in options_with_functions(node):
            run.evaluate(given, frame)
    if not node.decorators or frame.dialect is not PYTHON:
        return value
    if run.mode is EFFECTS:
        return _applied(run, node.decorators, value, frame)
    if type(value) is not Function or value.node is None:
        return value
    with run.silently():
        return _applied(run, [one for one in node.decorators if _may_wrap(run, one, frame)], value, frame)


def options_with_functions(definition: ir.Node) -> list[ir.Node]:
    """A script's decorator is not run, but the functions in an object that it is given may send requests."""
    decorators = definition.decorators if isinstance(definition, ir.Func | ir.ClassDef) else ()
    given = (one for decorator in decorators if type(decorator) is ir.Call for one in decorator.args)
    return [one for one in given if type(one) is ir.Fields and ir.Func in map(type, ir.walk(one))]


def wrapped_in_own_decorators(run: State, function: Function, undecorated: Function) -> Value:
    """What the project's decorators make of a function that is a unit of its own."""
    with run.silently(), run.within(frame := _header_frame(run, function)):
        return _applied(run, _own_decorators(run.analysis, function.at), undecorated, frame)


def record_wrappers_as_dependencies(run: State, function: Function, arguments: Sequence[Value]) -> None:
    """Wrappers mostly guard their function, so their tables are listed apart from its own."""
    for decorator in _own_decorators(run.analysis, function.at):
        with run.silently(), run.within(frame := _header_frame(run, function)):
            wrappers = _applied(run, (decorator,), RUNTIME, frame)
        for wrapper in options(wrappers):
            if type(wrapper) is Function:
                run.emit(Called(run.invocation(wrapper, arguments), frame.at(decorator), "inject"))


def _header_frame(run: State, function: Function) -> Frame:
    frame = run.class_frame(function.owner) if function.owner else run.frame_at(function.at)
    frame.unit = function.at.unit
    return frame


def has_own_decorators(run: State, function: Function, node: ir.Func) -> bool:
    return bool(function.node is None and node.decorators and _own_decorators(run.analysis, function.at))


def _applied(run: State, decorators: Sequence[ir.Node], value: Value, frame: Frame) -> Value:
    run.inlines += 1
    for decorator in reversed(decorators):
        result = run.call(run.evaluate(decorator, frame), (value,), at=frame.at(decorator))
        made = (one if run.traces else _as_function(run, one) for one in present(result))
        wrappers = [one for one in made if type(one) is Function]
        if wrappers and type(value) is not Class:
            value = join([_standing_for(wrapper, value) for wrapper in wrappers])
    run.inlines -= 1
    return value


def _as_function(run: State, wrapper: Value) -> Value:
    """For tables, an object that wraps a function matters too: it may hand it a session."""
    return (
        run.member(wrapper, "__call__")
        if type(wrapper) is Instance and run.has_member(wrapper, "__call__")
        else wrapper
    )


def _standing_for(wrapper: Function, decorated: Value) -> Function:
    inner = options(decorated)
    return wrapper if wrapper.wraps or wrapper in inner or decorated is RUNTIME else replace(wrapper, wraps=inner[0])


def _may_wrap(run: State, decorator: ir.Node, frame: Frame) -> bool:
    """Whether a decorator is the project's own, or `functools.wraps`."""
    callee = run.evaluate(decorator.callee if type(decorator) is ir.Call else decorator, frame)
    return type(callee) is Function or callee == External("functools.wraps")


@query
def _own_decorators(analysis: Analysis, function: Anchor) -> tuple[ir.Node, ...]:
    """Those that name a function of the project. The binder tells, so no variable is evaluated."""
    node = analysis.node(function)
    written = node.decorators if type(node) is ir.Func and dialect_of(function.file) is PYTHON else ()
    return tuple(one for one in written if _names_own_function(analysis, function.file, one))


def _names_own_function(analysis: Analysis, file: str, decorator: ir.Node) -> bool:
    first, *members = ir.dotted(decorator.callee if type(decorator) is ir.Call else decorator).split(".")
    meaning: object = global_meaning(analysis, file, first) if first else None
    for name in members:
        meaning = member_symbol(analysis, meaning, name) if type(meaning) is ModuleSymbol else None
    if type(meaning) is Declared:
        meaning = sole_definition(analysis, meaning)
    return type(meaning) is Function
