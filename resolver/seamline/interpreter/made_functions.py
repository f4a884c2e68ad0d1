"""The functions that a script's factory makes from a path, as in `export const list = getter("/books")`.

Their users may only hand them on, to a store or an element, so no run is seen to call them. The entry point that has
them made therefore calls them last, as if at the factory's call, where their endpoint is settled. Those in an object
count only if they leave the entry point in its value: a component that takes one of them does not send the others'.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from seamline.domain.facts import Fact, Request, Variant
from seamline.domain.values import Function, Piece, Record, Seq, Unknown, Value, is_path_text, literal
from seamline.interpreter.state import MadeFunction, State
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir
from seamline.syntax.lowering import looks_like_path

_METHOD_AND_PATH = re.compile(r"(GET|POST|PUT|PATCH|DELETE) /")
_HOLDERS = frozenset({Function, Record, Seq})
_MAX_CURRYING = 3  # as in `id => dispatch => …`
_MAX_NESTING = 2  # as in `{ actions: { load } }`


def note_made_functions(run: State, factory: Function, arguments: Sequence[Value], result: Value) -> None:
    """Remember the closures in the result of the entry point's own call, if that gave the factory an endpoint."""
    given = (inner for one in arguments for inner in (one.fields.values() if type(one) is Record else (one,)))
    earlier = run.made_functions.get((factory.scope, factory.at))  # `withData("/books")(Shelf)`
    if type(result) not in _HOLDERS or not (earlier or any(_names_endpoint(run, factory, one) for one in given)):
        return
    call = earlier.call if earlier else run.stack[0]
    # `withSession("books/list", handler)` labels a server's wrapper, whose middleware would use up the budget.
    is_wrapper = any(type(one) is Function and not _names_endpoint(run, factory, one) for one in arguments)
    for keys, made in _closures_in(run, result):
        if is_wrapper and (made.at.file, made.at.unit) != (factory.at.file, factory.at.unit):
            continue
        if (made.at.file, made.at.unit) != (call.file, call.unit):  # the entry point's own closures run anyway
            run.made_functions.setdefault((made.scope, made.at), MadeFunction(made, call, keys, made is result))


def _names_endpoint(run: State, factory: Function, argument: Value) -> bool:
    """A path, a function that only spells one, or a word for a factory that has the rest of the path."""
    if type(argument) is Function and argument.node:
        match argument.node.body:
            case (ir.Return(value=ir.Template(parts=(ir.Str(value=start), *_)) | ir.Str(value=start)),):
                return bool(looks_like_path(start))
    word = literal(argument) or ""
    is_resource = bool(word) and " " not in word and run.mentions(factory, PATH_TEXT)
    return is_resource or is_path_text(argument) or bool(_METHOD_AND_PATH.match(word))


def note_leaving(run: State, value: Value) -> None:
    """Mark as usable the made functions in a value that the entry point returns or exports."""
    for _, function in _closures_in(run, value) if run.made_functions else ():
        if made := run.made_functions.get((function.scope, function.at)):
            made.may_be_used = True


def _closures_in(run: State, value: Value, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Function]]:
    if type(value) is Function and value.scope is not None and value.scope.owner is run.token:
        yield keys, value
    elif type(value) is Record and run.owns(value) and len(keys) <= _MAX_NESTING:
        for key in value.fields:
            held = value.fields[key]
            is_method = type(held) is Function and held.this is None and "arrow" not in run.node_of(held).modifiers
            inner = replace(held, this=value) if is_method and type(held) is Function else held
            yield from _closures_in(run, inner, (*keys, key))
    elif type(value) is Seq and run.owns(value):
        for item in (one for one in value.items if type(one) is not Seq):
            yield from _closures_in(run, item, keys)


def run_made_functions(run: State, arguments: Unknown) -> None:
    """Call the usable made functions that the entry point has not called itself."""
    for made in [one for key, one in run.made_functions.items() if one.may_be_used and key not in run.called]:
        known, function = len(run.facts), made.function
        for _ in range(_MAX_CURRYING):
            if type(result := run.call(function, at=made.call, rest=arguments)) is not Function:
                break
            function = result
        run.revise(partial(_if_settled, made), known)


def _if_settled(made: MadeFunction, fact: Fact) -> Fact | None:
    """A client that is made from a base is no request, and neither is what the function sends by itself."""
    is_settled = type(fact) is Request and all(_is_settled_by(made, variant) for variant in fact.variants)
    return replace(fact, made_under=made.keys) if is_settled and type(fact) is Request else None


def _is_settled_by(made: MadeFunction, variant: Variant) -> bool:
    pieces = [part for part in variant.url if type(part) is Piece]
    is_given = any((at.file, at.unit) == (made.call.file, made.call.unit) for at in variant.provenance)
    ends_in_segment = type(variant.url[-1]) is Piece or (bool(pieces) and pieces[-1].text.endswith("/"))
    return is_given and ends_in_segment and isinstance(variant.method, str)
