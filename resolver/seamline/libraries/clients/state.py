"""What the reactive containers of every UI library share: their contents change behind our back."""

from __future__ import annotations

from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_placeholder,
    join,
    literal,
    literals,
    options,
)
from seamline.rules.context import Context
from seamline.rules.writers import units_mentioning

STATE = Unknown("state that changes at run time")
_MAX_DEPTH = 3


def changing(run: Context, value: Value, depth: int = 0) -> Value:
    """What a container that starts with this value may hold later. A blank or a flag says nothing of that."""
    found: list[Value] = []
    for one in options(value):
        if is_placeholder(one) or (depth > _MAX_DEPTH and isinstance(one, Record | Seq)):
            found.append(STATE)
        elif type(one) is Record:
            fields = {name: changing(run, inner, depth + 1) for name, inner in one.fields.items()}
            found.append(run.record(fields, one.rest or STATE))
        elif type(one) is Seq:
            found.append(run.seq(one.items, one.more or STATE))
        else:
            found += [one, STATE] if type(one) is Text else [one]
    return join(found)


def quietly(run: Context, function: Value, *arguments: Value) -> Value:
    """Call for the result alone: what the function sends belongs to the root that holds it."""
    with run.silently():
        return run.call(function, arguments, rest=RUNTIME)


def logged(run: Context, word: str) -> list[Fact]:
    """As `Context.effects`, but also for a module-level name: a component's script injects at its top level."""
    roots = () if run.mode is Mode.EFFECTS else units_mentioning(run.project, "typescript", word)
    return [*(fact for root in roots for fact in run.project.effects_of(root).facts), *run.recorded]


def mapped_names(names: Value) -> dict[str, str]:
    """A component's name for each of the store's, from a list or an object."""
    if type(names) is Record:
        return {own: name for own, given in names.fields.items() if (name := literal(given))}
    return {name: name for name in literals(names)}
