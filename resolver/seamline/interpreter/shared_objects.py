"""Text in the objects that runs share: a module's dict, object or class.

Such an object stays as its own module made it, since no run may change what another made. Where that is known text,
two kinds of assignment replace it all the same: the reading run's own, and a script's statement at the top of another
module. A blank or missing field needs neither, as `field_values.py` seeks all that assign it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from seamline.domain.dialects import SCRIPT
from seamline.domain.facts import Assigned
from seamline.domain.frames import REQUESTS
from seamline.domain.values import Class, Instance, Record, Text, Value, holds, join
from seamline.interpreter.state import State
from seamline.rules.writers import assigning_statements
from seamline.syntax import ir

Shared = Record | Instance | Class


def note_assignment(run: State, holder: Shared, name: str, value: Value) -> None:
    """For the rest of this run, the field holds this value."""
    if not run.quiet and (before := _text_in(run, holder, name)):
        slots = run.overwritten.setdefault(holder, {})
        slots.setdefault(name, before)  # for the other arm of an undecided branch
        run.write(slots, name, value)
        run.changes_arguments = True


def _text_in(run: State, holder: Shared, name: str) -> Value | None:
    """What the field holds now, if it started as text."""
    if own := assigned_in_run(run, holder, name):
        return own
    found = None if isinstance(holder, Class) else holder.fields.get(name)
    if found is None and not isinstance(holder, Record):
        declared = run.declaration(holder if isinstance(holder, Class) else holder.cls, name)
        if declared and type(declared[1]) is ir.Assign and type(declared[1].value) is ir.Str:
            found = run.member(holder, name)
    return found if type(found) is Text else None


def assigned_in_run(run: State, holder: Value, name: str) -> Value | None:
    return run.overwritten[holder].get(name) if holder in run.overwritten else None


def assigned_at_start(run: State, record: Record, name: str) -> Value | None:
    """The text that other modules give a field as they are imported, as in `config.base = "/api"`."""
    made = record.identity
    if made is None or run.mode is not REQUESTS or run.dialect is not SCRIPT:
        return None
    logs = (
        run.analysis.effects_of(one) for one in assigning_statements(run.analysis, name) if one.file != made.at.file
    )
    given = [fact.value for log in logs for fact in log.of(Assigned) if (fact.target, fact.name) == (made, name)]
    return join(given) if any(holds(one, (Text,), 1) for one in given) else None


@contextmanager
def assignments_forgotten(run: State) -> Iterator[None]:
    """For a callback that may never be called: the others do not see what it assigns to shared objects."""
    outer = run.overwritten
    run.overwritten = {holder: dict(slots) for holder, slots in outer.items()}
    try:
        yield
    finally:
        run.overwritten = outer
