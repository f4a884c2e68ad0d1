"""How a response reaches a component: through query hooks, React's state, and props."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.frames import Mode
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    External,
    Function,
    Handle,
    Record,
    Seq,
    Value,
    is_placeholder,
    join,
    options,
    unwrapped,
)
from seamline.libraries.clients.react import SETTER
from seamline.libraries.clients.tanstack_query import CLIENT, MUTATE, QUERY
from seamline.rules.call import Call
from seamline.rules.library import CALLED, JSX
from seamline.rules.schemas.exchanges import FETCHED, PART, Kept, Typed, handle_for, holds_response, parts_in
from seamline.rules.schemas.library import SchemaLibrary, field_run, ordinary_result
from seamline.syntax import ir

library = SchemaLibrary("typescript")


def _fetched(call: Call) -> tuple[Value, Value | None]:
    """The ordinary rule's result, and the response that the function which it called gave back, if any."""
    with field_run(call).callback_results() as results:
        result = ordinary_result(call) or RUNTIME
    responses = [one for one in (*results, _options(call).fields.get(FETCHED, NOTHING)) if holds_response(one)]
    for response in responses:
        _note_type_argument(call, call.at, response)
    return result, join(responses) if responses else None


def _note_type_argument(call: Call, at: Anchor, value: Value) -> None:
    node = call.run.project.node(at)
    for written in node.types[:1] if type(node) is ir.Call else ():
        call.run.emit(*(Typed(part, Anchor(at.file, at.unit, written.n), members) for part, members in parts_in(value)))


def _options(call: Call) -> Record:
    return call.run.merged(*(argument for argument in call.arguments if type(argument) is Record))


@library.function("swr")
@library.method(QUERY, "useQuery", "useSuspenseQuery")
def query_hook(call: Call) -> Value:
    run, (result, data), given = call.run, _fetched(call), _options(call).fields
    if data is None:
        return result
    data = run.call(given["select"], (data,)) if "select" in given else data
    if "onSuccess" in given:
        run.call(given["onSuccess"], (data,), rest=RUNTIME)
    if call.at.file.endswith(".vue"):
        data = run.call(External("vue.shallowRef"), [data])
    return run.record({"data": data}, RUNTIME)


@library.method(CLIENT, "fetchQuery", "ensureQueryData")
def fetch_query(call: Call) -> Value:
    result, data = _fetched(call)
    return data or result


@library.method(QUERY, "useMutation")
def mutation_hook(call: Call) -> Value:
    (result, data), given = _fetched(call), _options(call).fields
    if data and "onSuccess" in given:
        call.run.call(given["onSuccess"], (data,), rest=RUNTIME)
    return result


@library.method(MUTATE, CALLED)
def mutate(call: Call) -> Value:
    result, data = _fetched(call)
    if data and (callback := call.run.merged(call.argument(1)).fields.get("onSuccess")):
        call.run.call(callback, (data,), rest=RUNTIME)
    return data or result


@library.method(SETTER, CALLED)
def set_state(call: Call) -> Value:
    state, value = call.handle.identity, call.argument(0)
    if state and holds_response(value):
        _note_type_argument(call, state.at, value)
        call.run.emit(Kept(state, value))
    elif state and not _is_blank(value):
        call.run.emit(Kept(state, RUNTIME))
    return ordinary_result(call) or NOTHING


def _is_blank(value: Value) -> bool:
    is_empty = (type(value) is Seq and not value.every) or (
        type(value) is Record and not value.fields and not value.rest
    )
    return is_empty or is_placeholder(value)


@library.function("react.useState")
def use_state(call: Call) -> Value:
    """On a component's second run, its state holds the responses that the first run put there."""
    run, pair = call.run, ordinary_result(call) or RUNTIME
    setter = pair.items[1] if type(pair) is Seq and len(pair.items) == 2 else None
    if type(pair) is not Seq or type(setter) is not Handle:
        return pair
    kept = [fact.value for fact in run.recorded if type(fact) is Kept and fact.state == setter.identity]
    is_mixed = RUNTIME in kept or not _is_blank(call.argument(0))
    parts = [one.state for value in kept for one in options(value) if type(one) is Handle and one.kind == PART]
    held = [handle_for(run, replace(part, is_mixed=is_mixed)) for part in dict.fromkeys(parts)]
    return run.seq((join([pair.items[0], *held]), setter))


@library.method("vue.Ref", "value=")
def assign_ref(call: Call) -> Value:
    if call.handle.identity:
        _note_type_argument(call, call.handle.identity.at, call.argument(0))
    return ordinary_result(call) or NOTHING


@library.function(JSX)
def element(call: Call) -> None:
    """A component that is handed a part of a response is entered, to see what it reads."""
    run, (tag, props) = call.run, call.arguments
    if run.mode is Mode.REQUESTS and holds_response(props) and type(component := unwrapped(run.call(tag))) is Function:
        run.call(component, (props,), at=call.at)
