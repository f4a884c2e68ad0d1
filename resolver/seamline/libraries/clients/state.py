"""What the reactive containers of every UI library share: their contents change behind our back."""

from __future__ import annotations

from seamline.evaluation.evaluator import Evaluator, effects_of
from seamline.evaluation.facts import Fact
from seamline.evaluation.machine import Mode
from seamline.evaluation.members import is_placeholder
from seamline.evaluation.values import RUNTIME, Record, Seq, Text, Unknown, Value, join, literal, literals, options
from seamline.evaluation.writers import roots_mentioning

STATE = Unknown("state that changes at run time")
_MAX_DEPTH = 3


def changing(run: Evaluator, value: Value, depth: int = 0) -> Value:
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


def quietly(run: Evaluator, function: Value, *arguments: Value) -> Value:
    """Call for the result alone: what the function sends belongs to the root that holds it."""
    run.quiet += 1
    try:
        return run.call(function, arguments, rest=RUNTIME)
    finally:
        run.quiet -= 1


def logged(run: Evaluator, word: str) -> list[Fact]:
    """As `Evaluator.effects`, but also for a module-level name: a component's script injects at its top level."""
    roots = () if run.mode is Mode.EFFECTS else roots_mentioning(run.analysis, "typescript", word)
    return [*(fact for root in roots for fact in effects_of(run.analysis, root).facts), *run.facts]


def mapped_names(names: Value) -> dict[str, str]:
    """A component's name for each of the store's, from a list or an object."""
    if type(names) is Record:
        return {own: name for own, given in names.fields.items() if (name := literal(given))}
    return {name: name for name in literals(names)}
