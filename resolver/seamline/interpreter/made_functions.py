"""A function that a script's factory makes from a path, as in `export const list = getter("/books")`.

Its users may only hand it on, to a store or an element, so no run is seen to call it. The entry point that has it made
therefore calls it last, as if at the factory's call, where its endpoint is settled.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from seamline.base.anchors import Anchor
from seamline.domain.facts import Fact, Request, Variant
from seamline.domain.values import Function, Piece, Record, Unknown, Value, is_path_text
from seamline.interpreter.state import State

_MAX_CURRYING = 3  # as in `id => dispatch => …`


def note_made_function(run: State, factory: Function, arguments: Sequence[Value], made: Function) -> None:
    """Call it for what the entry point's own call of a function returns."""
    if made.scope is None or made.scope.owner is not run.token or made.at.unit != factory.at.unit:
        return
    given = (inner for one in arguments for inner in (one.fields.values() if type(one) is Record else (one,)))
    if any(map(is_path_text, given)):
        run.made_functions[made.scope, made.at] = made, run.stack[0]
    elif earlier := run.made_functions.get((factory.scope, factory.at)):  # `withData("/books")(Shelf)`
        run.made_functions[made.scope, made.at] = made, earlier[1]


def run_made_functions(run: State, arguments: Unknown) -> None:
    """Those that the entry point has not called itself."""
    for key, (made, call) in list(run.made_functions.items()):
        if key in run.called:
            continue
        known, function = len(run.facts), made
        for _ in range(_MAX_CURRYING):
            if type(result := run.call(function, at=call, rest=arguments)) is not Function:
                break
            function = result
        run.revise(partial(_if_settled_at, call), known)


def _if_settled_at(call: Anchor, fact: Fact) -> Fact | None:
    """A client that is made from a base is no request, and neither is what the function sends by itself."""
    if type(fact) is not Request:
        return None
    return fact if all(_is_settled_at(call, variant) for variant in fact.variants) else None


def _is_settled_at(call: Anchor, variant: Variant) -> bool:
    pieces = [part for part in variant.url if type(part) is Piece]
    is_given = any((at.file, at.unit) == (call.file, call.unit) for at in variant.provenance)
    ends_in_segment = type(variant.url[-1]) is Piece or (bool(pieces) and pieces[-1].text.endswith("/"))
    return is_given and ends_in_segment and isinstance(variant.method, str)
