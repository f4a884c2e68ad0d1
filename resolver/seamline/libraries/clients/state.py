"""What the reactive containers of every UI library share: their contents change behind our back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from seamline.domain.facts import Fact, Request
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    Piece,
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


@contextmanager
def for_own_paths(run: Context) -> Iterator[None]:
    """For code that a framework runs on the entry point's data, and that is called `at` the entry point.

    Of what it sends, only the requests to a path that the entry point spells are kept. They start at that text.
    """

    def own(fact: Fact) -> Fact | None:
        if type(fact) is not Request:
            return fact
        written = (part.at for one in fact.variants for part in one.url if type(part) is Piece and part.at)
        at = next((one for one in written if (one.file, one.unit) == (run.entry.file, run.entry.unit)), None)
        return replace(fact, stack=(at, *fact.stack[1:])) if at else None

    since = len(run.recorded)
    yield
    run.revise(own, since)


def logged(run: Context, word: str) -> list[Fact]:
    """As `Context.effects`, but also for a module-level name: a component's script injects at its top level."""
    roots = () if run.mode is Mode.EFFECTS else units_mentioning(run.project, "typescript", word)
    return [*(fact for root in roots for fact in run.project.effects_of(root).facts), *run.recorded]


def mapped_names(names: Value) -> dict[str, str]:
    """A component's name for each of the store's, from a list or an object."""
    if type(names) is Record:
        return {own: name for own, given in names.fields.items() if (name := literal(given))}
    return {name: name for name in literals(names)}
