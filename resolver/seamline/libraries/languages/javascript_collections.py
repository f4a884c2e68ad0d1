"""JavaScript's arrays, maps and sets."""

from __future__ import annotations

from seamline.domain.facts import Assigned
from seamline.domain.values import (
    FALSE,
    INERT,
    NOTHING,
    RUNTIME,
    TRUE,
    TYPE_ARGUMENTS,
    Const,
    External,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    items,
    join,
    key_name,
    text,
)
from seamline.libraries.languages import strings
from seamline.libraries.languages.quantifiers import quantified
from seamline.rules.caches import keep_in_cache
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("typescript")
MAP, SET = "globalThis.Map", "globalThis.Set"
_CONTENTS = "<contents>"


# Arrays


def _array(call: Call) -> Seq:
    return call.receiver if type(call.receiver) is Seq else call.run.seq((), RUNTIME)


@library.method("Array", "join")
def join_items(call: Call) -> Value:
    return strings.joined(call, call.receiver, call.argument(0) if call.arguments else text(","))


@library.method("Array", "push", "unshift")
def push(call: Call) -> Value:
    array = _array(call)
    if call.name == "unshift":
        call.run.rearrange(array, lambda items: items.__setitem__(slice(0), call.arguments), call.arguments)
    for item in call.arguments if call.name == "push" else ():
        call.run.append(array, item)
    call.run.escape(*call.arguments)
    return RUNTIME


@library.method("Array", "concat", "flat", "sort", "toSorted")
@library.function("globalThis.Array.from")
def gathered(call: Call) -> Value:
    result = call.run.seq()
    sources = {"flat": _array(call).every, "from": call.arguments[:1], "concat": [call.receiver, *call.arguments]}
    for source in sources.get(call.name, [call.receiver]):
        if call.name == "from" and type(source) is Record:  # `{ length }`
            result.more = RUNTIME
        elif isinstance(source, Seq | Unknown) or call.name == "from":
            call.run.extend(result, source)
        else:
            result.items.append(source)
    is_mapped = call.name == "from" and len(call.arguments) > 1
    return call.run.call(External("Array.map", result), call.arguments[1:]) if is_mapped else result


@library.method("Array", "map", "flatMap", "forEach")
def mapped(call: Call) -> Value:
    run, array, callback = call.run, _array(call), call.argument(0)
    results = []
    for position, item in enumerate(array.every[:]):
        with run.iteration(position):
            results.append(run.call(callback, (item, Const(position) if item is not array.more else RUNTIME)))
    run.escape(callback)
    result = run.seq(results[: len(array.items)], array.more and results[-1])
    result.doubtful, result.tainted = array.doubtful, array.tainted
    return _flattened(call, result) if call.name == "flatMap" else result


def _flattened(call: Call, array: Seq) -> Seq:
    result = call.run.seq((), array.more)
    for item in array.items:
        call.run.extend(result, item if type(item) is Seq else call.run.seq((item,)))
    return result


@library.method("Array", "filter", "find")
def filtered(call: Call) -> Value:
    run, array = call.run, _array(call)
    result = run.seq((), array.more)
    for position, item in enumerate(array.items[:]):
        index = RUNTIME if array.doubtful else Const(position)
        holds, _ = run.decide(run.call(call.argument(0), (item, index), rest=RUNTIME))
        if holds is not False:
            result.doubtful |= {len(result.items)} if holds is None or position in array.doubtful else set()
            result.items.append(item)
        if holds and call.name == "find" and not result.doubtful and not array.tainted:
            return item
    run.escape(call.argument(0))
    return result if call.name == "filter" else join([*result.every, RUNTIME])


@library.method("Array", "some", "every")
def tested(call: Call) -> Value | None:
    def test(item: Value) -> Value:
        return call.run.call(call.argument(0), (item,), rest=RUNTIME)

    return quantified(call.run, call.receiver, test, wants_all=call.name == "every")


def _has_item(call: Call, items: Value) -> Value | None:
    """Whether one of the items equals the call's argument."""
    return quantified(call.run, items, lambda item: call.run.operate("==", item, call.argument(0)), wants_all=False)


@library.method("Array", "indexOf")
def position_of(call: Call) -> Value:
    run, array, sought = call.run, _array(call), call.argument(0)
    is_found = _has_item(call, array)
    if is_found != TRUE:
        return Const(-1) if is_found == FALSE else RUNTIME
    verdicts = [run.equal(item, sought)[0] for item in array.items]
    return RUNTIME if None in verdicts or call.arguments[1:] else Const(verdicts.index(True))


@library.function("globalThis.Array.prototype.slice.call")
def slice_of(call: Call) -> Value:
    return call.run.sliced(call.argument(0), call.argument(1), call.argument(2))


@library.method("Array", "reduce", "reduceRight")
def reduced(call: Call) -> Value:
    every = _array(call).every[:: 1 if call.name == "reduce" else -1]
    total, *others = [call.argument(1), *every] if len(call.arguments) > 1 else every or [RUNTIME]
    for position, item in enumerate(others, len(call.arguments) < 2):
        index = RUNTIME if item is _array(call).more or call.name != "reduce" else Const(position)
        total = call.run.call(call.argument(0), (total, item, index), rest=RUNTIME)
    return total


@library.function("globalThis.Array.isArray")
def is_array(call: Call) -> Value:
    return {Seq: TRUE, Text: FALSE, Record: FALSE}.get(type(call.argument(0)), RUNTIME)


@library.method("Array", "pop", "shift", "at")
def end_item(call: Call) -> Value:
    array = _array(call)
    position = {"pop": Const(-1), "shift": Const(0)}.get(call.name, call.argument(0))
    item = call.run.index(array, position)
    if call.name != "at" and array.items:
        call.run.rearrange(array, lambda held: held.pop(-1 if call.name == "pop" else 0))
    return item


@library.method("Array", "splice")
def splice(call: Call) -> Value:
    array, added = _array(call), call.arguments[2:]
    numbers = [one.value for one in call.arguments[:2] if type(one) is Const and type(one.value) is int]
    if not numbers or len(numbers) < len(call.arguments[:2]):
        call.run.rearrange(array, None, added)
        return call.run.seq((), join([*array.every, RUNTIME]))
    start = slice(numbers[0], None).indices(len(array.items))[0]
    cut = slice(start, start + max(numbers[1], 0) if numbers[1:] else None)
    removed = call.run.seq(array.items[cut])
    call.run.rearrange(array, lambda held: held.__setitem__(cut, added), added)
    return removed


@library.method("Array", "reverse", "toReversed", "fill", "copyWithin")
def reorder(call: Call) -> Value:
    array = _array(call)
    if call.name == "toReversed":
        array = call.run.seq(array.items, array.more)
    call.run.rearrange(array, list.reverse if "everse" in call.name else None)
    return array


# Maps and sets. They send nothing, whatever the variable that holds one is called.


@library.function(MAP, "globalThis.WeakMap")
def new_map(call: Call) -> Value:
    contents = call.run.record({})
    known, more = call.run.elements(call.argument(0)) if call.arguments else ((), None)
    for pair in (*known, more) if more else known:
        _put(call, contents, call.run.index(pair, Const(0)), call.run.index(pair, Const(1)))
    made = call.make(MAP, INERT, **{_CONTENTS: contents})
    contents.identity = made.identity  # so that a run knows what it has put into a module's map
    return made


def _put(call: Call, contents: Record, key: Value, value: Value) -> None:
    call.run.escape(value)
    if (name := key_name(key)) is not None:
        call.run.set_member(contents, name, value)
    elif call.run.owns(contents):
        contents.rest = join([contents.rest, value]) if contents.rest else value
    else:
        keep_in_cache(call.run, contents, value)


def _entries(call: Call) -> Record:
    contents = call.handle.fields.get(_CONTENTS)
    if type(contents) is Record:
        return contents
    declared = items(call.handle.fields.get(TYPE_ARGUMENTS))
    return call.run.record({}, call.run.instance_of(declared[-1]) if declared else RUNTIME)


@library.method(MAP, "set")
def map_set(call: Call) -> Value:
    _put(call, _entries(call), call.argument(0), call.argument(1))
    return call.receiver


@library.method(MAP, "get")
def map_get(call: Call) -> Value:
    """A key that was not seen to be set is unknown, not absent: other code may fill the map."""
    contents, key = _entries(call), call.argument(0)
    is_missing = (name := key_name(key)) is not None and name not in contents.fields
    if not is_missing:
        return call.run.index(contents, key)
    facts = () if call.run.owns(contents) else call.run.recorded
    put = [one.value for one in facts if type(one) is Assigned and (one.target, one.name) == (contents.identity, name)]
    return join([*put, contents.rest or RUNTIME])


@library.method(MAP, "delete", "clear")
def map_delete(call: Call) -> Value:
    contents, name = _entries(call), key_name(call.argument(0))
    for key in [name] if name else list(contents.fields):
        call.run.set_member(contents, key, RUNTIME if name else join([contents.fields[key], RUNTIME]))
    return RUNTIME


@library.method(MAP, "entries", "keys", "values", "<each>", "forEach")
def map_entries(call: Call) -> Value:
    run, contents = call.run, _entries(call)
    pairs: list[tuple[Value, Value]] = [(text(key, call.at), value) for key, value in contents.fields.items()]
    is_open = contents.rest is not None or not pairs
    pairs += [(RUNTIME, contents.rest or RUNTIME)] if is_open else []
    if call.name == "forEach":
        for position, (key, value) in enumerate(pairs):
            with run.iteration(position):
                run.call(call.argument(0), (value, key))
        return NOTHING
    listed = [{"keys": key, "values": value}.get(call.name) or run.seq((key, value)) for key, value in pairs]
    return run.seq(listed[:-1], listed[-1]) if is_open else run.seq(listed)


@library.function(SET)
def new_set(call: Call) -> Value:
    contents = call.run.seq()
    call.run.extend(contents, call.argument(0) if call.arguments else contents)
    return call.make(SET, INERT, **{_CONTENTS: contents})


@library.method(SET, "has")
def set_has(call: Call) -> Value | None:
    return _has_item(call, call.handle.fields.get(_CONTENTS, RUNTIME))


@library.method(SET, "delete", "clear")
def set_delete(call: Call) -> Value:
    if type(contents := call.handle.fields.get(_CONTENTS)) is Seq:
        call.run.rearrange(contents, None)
    return RUNTIME


@library.method(SET, "add", "values", "<each>", "forEach")
def set_items(call: Call) -> Value:
    run, contents = call.run, call.handle.fields.get(_CONTENTS)
    if call.name == "add":
        run.escape(*call.arguments)
        if type(contents) is Seq and call.argument(0) not in contents.items:
            run.append(contents, call.argument(0))
        return call.receiver
    listed = contents if type(contents) is Seq and contents.every else run.seq((), RUNTIME)
    return run.call(External("Array.forEach", listed), call.arguments) if call.name == "forEach" else listed
