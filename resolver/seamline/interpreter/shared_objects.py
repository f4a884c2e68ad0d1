"""Assignments to what runs share: a module's dict, object or class, or the variables around a closure.

No run may change what another made, so it notes its own assignments apart, and reads those first. Of an object, that is
done only for fields that start as text. For a blank or missing one, `field_values.py` seeks all the code that sets it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from seamline.domain.values import Class, Const, Instance, Record, Scope, Text, Value, options
from seamline.interpreter.state import State
from seamline.syntax import ir

Shared = Record | Instance | Class


def note_assignment(run: State, holder: Shared, name: str, value: Value) -> None:
    """For the rest of this run, the field holds this value."""
    if not run.quiet and (before := _text_in(run, holder, name)):
        _overwrite(run, holder, name, before, value)
        run.changes_arguments |= _is_module_level(holder)


def note_captured_assignment(run: State, scope: Scope, name: str, value: Value) -> None:
    """Not of a flag or a counter: a closure that sends only once would then send for only one of its callers."""
    if name in scope.variables and (type(value) is not Const or assigned_in_run(run, scope, name)):
        _overwrite(run, scope, name, scope.variables[name], value)


def _overwrite(run: State, holder: Shared | Scope, name: str, before: Value, value: Value) -> None:
    slots = run.overwritten.setdefault(holder, {})
    slots.setdefault(name, before)  # for the other arm of an undecided branch
    run.write(slots, name, value)


def _text_in(run: State, holder: Shared, name: str) -> Value | None:
    """What the field holds now, if it started as text."""
    if own := assigned_in_run(run, holder, name):
        return own
    found = None if isinstance(holder, Class) else holder.fields.get(name)
    if found is None and not isinstance(holder, Record):
        declared = run.declaration(holder if isinstance(holder, Class) else holder.cls, name)
        if declared and type(declared[1]) is ir.Assign and type(declared[1].value) is ir.Str:
            found = run.member(holder, name)
    return found if found and type(options(found)[0]) is Text else None


def assigned_in_run(run: State, holder: Shared | Scope, name: str) -> Value | None:
    return run.overwritten[holder].get(name) if holder in run.overwritten else None


def has_assigned_to_module(run: State) -> bool:
    """If so, a call's result from another run may be stale."""
    return any(map(_is_module_level, run.overwritten))


def _is_module_level(holder: Value | Scope) -> bool:
    """Any function may read it by name. What a shared call returned reaches only those that are handed it."""
    return type(holder) is Class or (isinstance(holder, Record | Instance) and holder.identity is not None)


@contextmanager
def assignments_forgotten(run: State) -> Iterator[None]:
    """For a callback that may never be called: the others do not see what it assigns to anything shared."""
    outer = run.overwritten
    run.overwritten = {holder: dict(slots) for holder, slots in outer.items()}
    run.postponed += 1
    try:
        yield
    finally:
        run.overwritten = outer
        run.postponed -= 1
