"""Sparing what is left of a budget, once a part of it has run out.

A budget is mostly lost in a logger, a sorter or a parser that is called from everywhere. Each later call of the entry
point would lose its own share there, before it came to its request. The run is already marked as cut short.
"""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.limits import MAX_FRUITLESS_STEPS
from seamline.domain.values import Function, Unknown, Value
from seamline.interpreter.state import EXHAUSTED, State
from seamline.interpreter.summaries import are_plain_data

_FRUITFUL = -1


def enter_unless_fruitless(
    run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    """A function is fruitless while its calls record nothing, and take and give only plain data."""
    spent = run.steps_in.get(function.at, 0)
    if spent == _FRUITFUL:
        return run.enter(function, arguments, keywords, rest)
    if spent > MAX_FRUITLESS_STEPS and run.exhausted and are_plain_data(run, (*arguments, *keywords.values())):
        return run.give_up(EXHAUSTED, arguments, keywords)
    steps, facts = run.steps, len(run.facts)
    result = run.enter(function, arguments, keywords, rest)
    if len(run.facts) > facts or not are_plain_data(run, (result,)):
        run.steps_in[function.at] = _FRUITFUL
    elif (spent := run.steps_in.get(function.at, 0)) != _FRUITFUL:
        run.steps_in[function.at] = spent + run.steps - steps
    return result
