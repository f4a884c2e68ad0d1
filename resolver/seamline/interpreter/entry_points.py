"""Running an entry point: a unit with unknown parameters, or an invocation."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from seamline.domain.dialects import SCRIPT
from seamline.domain.facts import Failure, Outcome
from seamline.domain.frames import REQUESTS, SUMMARY, Frame
from seamline.domain.invocations import Invocation, thaw, thawed
from seamline.domain.values import (
    RUNTIME,
    Class,
    External,
    Function,
    Instance,
    Origin,
    Record,
    Unknown,
    Value,
)
from seamline.interpreter.branches import without_resets
from seamline.interpreter.decorators import decorate
from seamline.interpreter.made_functions import note_leaving, run_made_functions
from seamline.interpreter.members import receiver_of
from seamline.interpreter.signatures import with_types_of_variable
from seamline.interpreter.state import State
from seamline.rules.definitions import definition_at
from seamline.rules.library import ARGUMENTS, ROOT
from seamline.syntax import ir

PARAMETERS = Unknown("a parameter", Origin.PARAMETER)
_MEMBERS_THAT_RUN: dict[str, tuple[type, ...]] = {"interface": (), "namespace": (ir.Func, ir.Other, ir.ClassDef)}


def run_unit(run: State, *, body: bool = True, receiver: Value | None = None) -> None:
    """Run the entry point with unknown parameters, and then the closures in it that nothing called."""
    node, frame = run.analysis.unit(run.entry.file, run.entry.unit), run.frame_at(run.entry)
    definition = definition_at(run.analysis, run.entry.file, run.entry.unit)
    if type(definition) is Function and definition.owner:
        frame = run.class_frame(definition.owner)
        frame.unit = run.entry.unit
    run.frames.append(frame)
    if type(definition) is Function and type(node) is ir.Func:
        decorate(run, node, definition, frame)
        if body:
            this = None
            if type(receiver) is Instance and definition.owner:
                this = receiver_of(run, receiver, receiver.cls, node, receiver.cls)
            function = run.bound(Function(definition.at, None, this, definition.owner))
            _announce(run, function, frame)
            run.undecorated[function.at] = (run.stack, run.quiet)
            run.enter(*run.as_expected(function), _supplied(run, function, frame), PARAMETERS)
    elif type(definition) is Class and type(node) is ir.ClassDef:
        decorate(run, node, definition, frame)
        if body:
            _run_fields(run, definition, node, receiver)
    elif type(node) is ir.Assign and type(receiver) is Record:  # it adds to the receiver's prototype
        run.evaluate(node, frame)
        run.unrun[:] = [replace(method, this=receiver) for method in run.unrun]
    elif type(node) is ir.Assign:
        note_leaving(run, value := run.evaluate(node, frame))
        _announce(run, value, frame)
    else:
        run.execute((node,), frame)
    is_mixed_in = type(receiver) is Instance and type(definition) is not Class and frame.owner is None
    _run_closures(run, receiver if is_mixed_in else None)
    run_made_functions(run, PARAMETERS)
    run.frames.pop()


def _run_closures(run: State, mixed_into: Value | None) -> None:
    """`mixed_into` is the receiver of the methods among them, if they are written apart from their class."""
    for closure in run.unrun:  # the list may grow
        if mixed_into and closure.this and "arrow" not in run.node_of(closure).modifiers:
            closure = replace(closure, this=mixed_into)
        if run.mode is not REQUESTS:
            run.run_unrun([closure], PARAMETERS)
        elif (closure.scope, closure.at) not in run.called:
            without_resets(run, partial(run.run_unrun, [closure], PARAMETERS))


def _supplied(run: State, function: Function, frame: Frame) -> dict[str, Value]:
    rule = run.rules.functions.get(ARGUMENTS) if frame.dialect.explicit_self else None
    found = rule and run.apply(rule, ARGUMENTS, None, run.entry, function)
    return found.fields if type(found) is Record else {}


def _announce(run: State, value: Value, frame: Frame) -> None:
    if frame.dialect is SCRIPT and frame.owner is None and (rule := run.rules.functions.get(ROOT)):
        run.apply(rule, ROOT, None, run.entry, value)


def _run_fields(run: State, cls: Class, node: ir.ClassDef, receiver: Value | None) -> None:
    frame = run.class_frame(cls, receiver or Instance(cls, run.token, None, Unknown("`this`", Origin.RECEIVER)))
    kinds = _MEMBERS_THAT_RUN.get(node.kind, (ir.Func, ir.Other))
    for member in node.members:
        if type(member) is ir.Assign and member.value is not None:
            note_leaving(run, run.evaluate(member.value, frame))
        elif type(member) in kinds:
            run.evaluate(member, frame)


def run_invocation(run: State, invocation: Invocation) -> Value:
    callee = thaw(invocation.callee, run.token)
    arguments = [thaw(shape, run.token) for shape in invocation.arguments]
    keywords = thawed(invocation.keywords, run.token)
    run.frames.append(run.frame_at(invocation.callee.at))
    if invocation.via:
        result = run.call(External(invocation.via), [callee, *arguments], keywords)
    elif type(callee) is Function:
        result = run.enter(run.bound(callee), with_types_of_variable(run, callee.at, arguments), keywords, RUNTIME)
    else:
        result = run.call(callee, arguments, keywords, rest=RUNTIME)
    if run.mode is SUMMARY:
        run.run_unrun(run.unrun, RUNTIME)
        run.run_unrun(run.frames[-1].escaped, RUNTIME)
    return result


def finish(run: State, work: Callable[[], object]) -> Outcome:
    """Do the work, turning a fault of ours into a fact. What was found before it stays."""
    try:
        work()
    except Exception as error:
        if run.analysis.strict:
            raise
        run.facts.append(Failure(f"`{run.entry.unit}` could not be analysed: {error!r}", run.entry))
    return Outcome(tuple(run.facts), run.lacks, run.exhausted, run.handles_routers)
