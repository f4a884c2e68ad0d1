"""What JavaScript does with a response and a payload: members, array methods, JSON, forms and query strings."""

from __future__ import annotations

from seamline.domain.schemas import ANY, Field
from seamline.domain.texts import concat
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Function,
    Handle,
    Record,
    Text,
    Value,
    is_nothing,
    join,
    literal,
    options,
    text,
)
from seamline.rules.call import Call
from seamline.rules.library import CALLED
from seamline.rules.schemas.exchanges import FORM, HELD, ITEM, JSON_TEXT, PART, Part, handle_for, holds_response, read
from seamline.rules.schemas.library import SchemaLibrary, ordinary_result
from seamline.rules.schemas.literals import described, key_places, written_keys

library = SchemaLibrary("typescript")
_KEEPS_LIST = ("filter", "sort", "toSorted", "slice", "reverse", "toReversed")
_GIVES_ITEM = ("find", "findLast", "at", "pop", "shift")
_VISITS = ("map", "flatMap", "forEach", "some", "every", "findIndex", "findLastIndex", "filter", "find", "findLast")
METHODS = frozenset({*_KEEPS_LIST, *_GIVES_ITEM, *_VISITS, "reduce"})


@library.attribute(PART, "*")
def member(call: Call) -> Value:
    """A method is a member too, since only the schema can tell `list.filter` from a field of that name."""
    return read(call, call.handle.state.step(call.name))


@library.method(PART, "[]")
def subscript(call: Call) -> Value:
    return handle_for(call.run, call.handle.state.step(literal(call.argument(0)) or ITEM))


@library.method(PART, "<each>")
def each(call: Call) -> Value:
    return handle_for(call.run, call.handle.state.step(ITEM))


@library.method(PART, CALLED)
def method(call: Call) -> Value:
    run, part, callback = call.run, call.handle.state, call.argument(0)
    name = part.steps[-1] if part.steps else ""
    whole = Part(part.requests, part.steps[:-1], part.is_mixed)
    item, result = handle_for(run, whole.step(ITEM)), None
    if name not in METHODS:
        return run.give_up(RUNTIME, call.arguments, {})
    if name == "reduce":
        run.call(callback, (RUNTIME, item), rest=RUNTIME)
    elif name in (*_VISITS, "sort", "toSorted"):
        result = run.call(callback, (item,) if name in _VISITS else (item, item), rest=RUNTIME)
    if name in _KEEPS_LIST:
        return handle_for(run, whole)
    return item if name in _GIVES_ITEM else run.seq((), result) if name == "map" else RUNTIME


@library.function("globalThis.JSON.stringify")
def stringify(call: Call) -> Value | None:
    keeps_keys = is_nothing(call.argument(1)) or type(call.argument(1)) is Function
    return call.run.new_handle(JSON_TEXT, {HELD: call.argument(0)}) if keeps_keys else None


@library.function("globalThis.JSON.parse")
def parse(call: Call) -> Value | None:
    given = call.argument(0)
    return given.fields[HELD] if type(given) is Handle and given.kind == JSON_TEXT else None


@library.function("globalThis.FormData")
def form_data(call: Call) -> Value:
    return call.run.new_handle(FORM, {HELD: call.run.record({}, RUNTIME if call.arguments else None)})


@library.function("globalThis.URLSearchParams")
def search_parameters(call: Call) -> Value:
    given = call.argument(0)
    listed = call.run.merged(given if type(given) is Record or is_nothing(given) else RUNTIME)
    places = key_places(listed, written_keys(call.run.project, *call.run.call_stack))
    fields = (Field(name, ANY, at=places.get(name)) for name, held in listed.fields.items() if held != NOTHING)
    return call.run.new_handle(FORM, {HELD: described(call.run, fields, listed.rest)})


@library.method(FORM, "append", "set", "delete")
def add_entry(call: Call) -> Value:
    entries, key = call.handle.fields.get(HELD), call.argument(0)
    if type(entries) is Record and call.run.owns(entries):
        name = key.literal if type(key) is Text else None
        if name is None or call.name == "delete":
            entries.rest = RUNTIME
        if name and type(key) is Text:
            added = described(call.run, [Field(name, ANY, at=key.parts[0].at)]).fields[name]
            call.run.store(entries, name, NOTHING if call.name == "delete" else added)
    return NOTHING


@library.method(FORM, "toString")
def query_string(call: Call) -> Value:
    """It ends in an unknown, since a callback that has not run yet may add more."""
    entries, pieces = call.handle.fields.get(HELD), list[Value]()
    for name, held in entries.fields.items() if type(entries) is Record else ():
        for added in [one for one in options(held) if type(one) is Handle][:1]:
            pieces += (text(f"{name}=", added.state.at), RUNTIME, text("&"))
    return concat([*pieces, RUNTIME])


@library.method("Promise", "then")
def then(call: Call) -> Value | None:
    """The callback may be a library's, as a state's setter is."""
    callback = call.argument(0)
    return (
        call.run.call(callback, (call.receiver,))
        if type(callback) is Handle and holds_response(call.receiver)
        else None
    )


@library.method("globalThis.URL", "toString", "toJSON")
def address(call: Call) -> Value:
    """Its `searchParams` are not followed, so its query may hold anything."""
    return join([concat([href, text("?"), RUNTIME]) for href in options(ordinary_result(call) or RUNTIME)])
