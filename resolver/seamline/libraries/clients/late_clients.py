"""Clients that are put into a store or an atom after it is made, as on signing in."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Function, Handle, Identity, Instance, Record, Value, join, options, present
from seamline.libraries.clients.react_parents import PASSED, Survey, survey_of
from seamline.libraries.clients.react_rendering import carries_request, render_entry
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.context import Context, Project
from seamline.rules.definitions import mentions_any


class _Put(Fact, frozen=True):
    holder: Identity
    value: Value


def note_put(run: Context, holder: Value, value: Value) -> None:
    """A function is given the old value, and returns the new."""
    if survey_of(run) and type(holder) is Handle and holder.identity:
        run.emit(_Put(holder.identity, run.call(value, (RUNTIME,)) if type(value) is Function else value))


def with_late_clients(run: Context, holder: Value, initial: Value, words: tuple[str, ...]) -> Value:
    """The value, or its fields, with the clients set by its own unit, and by the users that have one of the words."""
    if run.mode is not Mode.REQUESTS or type(holder) is not Handle or holder.identity is None:
        return initial
    clients, by_field = _late_clients(run.project, holder.identity, words)
    if by_field:
        held = initial if type(initial) is Record else run.record({}, RUNTIME)
        joined = {name: join([held.fields.get(name, RUNTIME), *found]) for name, found in by_field.items()}
        return run.record(held.fields | joined, held.rest)
    return join([initial, *clients]) if clients else initial


def _is_client(value: Value) -> bool:
    return isinstance(value, Handle | Instance) and carries_request(value)


@query
def _late_clients(
    project: Project, holder: Identity, words: tuple[str, ...]
) -> tuple[list[Value], dict[str, list[Value]]]:
    """Those that are put in as the whole value, and those in a field of it."""
    values = _put_into(project, holder, words)
    by_field: dict[str, list[Value]] = {}
    for name, value in (field for one in values if type(one) is Record for field in one.fields.items()):
        for client in filter(_is_client, present(value)):
            by_field.setdefault(name, []).append(client)
    return list(filter(_is_client, values)), by_field


def _put_into(project: Project, holder: Identity, words: tuple[str, ...]) -> tuple[Value, ...]:
    made = holder.stack[0] if holder.stack else holder.at
    home = EntryPoint(made.file, made.unit)
    users = (one for one in callers(project, home, "") if mentions_any(project, one.file, one.unit, words))
    facts = (fact for unit in (home, *users) for fact in _puts_of(project, unit))
    return tuple(one for fact in facts if fact.holder == holder for one in options(fact.value))


@query
def _puts_of(project: Project, unit: EntryPoint) -> tuple[_Put, ...]:
    run = project.new_run(Mode.EFFECTS, Anchor(unit.file, unit.unit, 0))
    run.emit(Survey(0))
    render_entry(run, run.record({}, PASSED))
    return tuple(fact for fact in run.recorded if type(fact) is _Put)
