"""Python's lists, tuples, sets and dicts, and the built-ins that go through them."""

from __future__ import annotations

from seamline.domain.texts import setting_of
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Const,
    Instance,
    Record,
    Seq,
    Text,
    Value,
    is_nothing,
    join,
    key_name,
    literal,
    may_be_absent,
    or_if_absent,
    present,
    text,
)
from seamline.libraries.languages.quantifiers import quantified
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("python")
LIST, DICT = "builtins.list", "builtins.dict"


@library.function(LIST, "builtins.tuple", "builtins.set", "builtins.frozenset", "builtins.sorted", "builtins.iter")
@library.function("builtins.reversed", "itertools.chain")
def collected(call: Call) -> Value:
    result = call.run.seq()
    for source in call.arguments:
        call.run.extend(result, source)
    if call.name == "reversed":
        result.items.reverse()
    return result


@library.function("itertools.chain.from_iterable", "builtins.sum")
def flattened(call: Call) -> Value | None:
    start = call.argument(1, "start")
    if call.name == "sum" and type(start) is not Seq:
        return None
    result, (known, more) = call.run.seq(), call.run.elements(call.argument(0))
    for source in (*present(start), *known, *present(more)):
        call.run.extend(result, source)
    return result


@library.function("builtins.filter")
def filtered(call: Call) -> Value:
    run, test = call.run, call.argument(0)
    known, more = run.elements(call.argument(1))
    verdicts = [(item, run.decide(item if is_nothing(test) else run.call(test, (item,)))[0]) for item in known]
    kept = [(item, holds) for item, holds in verdicts if holds is not False]
    result = run.seq([item for item, _ in kept], more)
    source = call.argument(1)
    is_sure = type(source) is Seq and not source.doubtful
    result.doubtful = frozenset(at for at, (_, holds) in enumerate(kept) if not (holds and is_sure))
    return result


@library.function("builtins.any", "builtins.all")
def tested(call: Call) -> Value | None:
    return quantified(call.run, call.argument(0), lambda item: item, wants_all=call.name == "all")


@library.function("builtins.next")
def first(call: Call) -> Value:
    return call.run.index(call.argument(0), Const(0))


@library.function("builtins.enumerate")
def enumerated(call: Call) -> Value:
    run = call.run
    known, more = run.elements(call.argument(0))
    start = Const(0) if is_nothing(given := call.argument(1, "start")) else given
    pairs = [run.seq((run.operate("+", start, Const(at)), item)) for at, item in enumerate(known)]
    return run.seq(pairs, more and run.seq((RUNTIME, more)))


@library.function("builtins.zip")
def zipped(call: Call) -> Value:
    run, columns = call.run, [call.run.elements(source) for source in call.arguments]
    rest = run.seq([join([*known, more or RUNTIME]) for known, more in columns])
    rows = [run.seq(row) for row in zip(*[known for known, _ in columns], strict=False)]
    return run.seq(rows, rest if any(more for _, more in columns) else None)


@library.function("builtins.map")
def mapped(call: Call) -> Value:
    known, more = call.run.elements(call.argument(1))
    results = [call.run.call(call.argument(0), (item,)) for item in known]
    return call.run.seq(results, more and call.run.call(call.argument(0), (more,)))


@library.method(LIST, "append", "add", "extend")
def add(call: Call) -> Value:
    target = call.receiver
    if type(target) is not Seq:  # a subclass of list
        return NOTHING
    if call.name == "extend":
        call.run.extend(target, call.argument(0))
    elif call.arguments and not (call.name == "add" and _has_item(target, call.argument(0))):
        call.run.append(target, call.argument(0))
    return NOTHING


def _has_item(held: Seq, item: Value) -> bool:
    word = literal(item) if type(item) is Text else None
    return item in held.items or (
        word is not None and any(type(one) is Text and one.literal == word for one in held.items)
    )


@library.method(LIST, "insert", "pop", "remove", "reverse", "sort", "clear")
def rearranged(call: Call) -> Value:
    run, target, given = call.run, call.receiver, call.argument(0)
    if type(target) is not Seq:
        return RUNTIME
    if call.name == "remove":
        found = (at for at, item in enumerate(target.items) if run.equal(item, given)[0])
        given = next(map(Const, found), RUNTIME)
    position = given.value if type(given) is Const and type(given.value) is int else None if call.arguments else -1
    if call.name == "insert":
        item = call.argument(1)
        run.rearrange(target, None if position is None else lambda held: held.insert(position, item), (item,))
    elif call.name in ("pop", "remove"):
        item = run.index(target, RUNTIME if position is None else Const(position))
        is_known = position is not None and -len(target.items) <= position < len(target.items)
        run.rearrange(target, (lambda held: held.pop(position or 0)) if is_known else None)
        return item
    else:
        run.rearrange(target, {"reverse": list.reverse, "clear": list.clear}.get(call.name))
    return NOTHING


@library.function("builtins.range")
def numbers(call: Call) -> Value:
    bounds = [one.value for one in call.arguments if type(one) is Const and type(one.value) is int]
    is_known = 0 < len(bounds) == len(call.arguments) < 4 and bounds[2:] != [0]
    if not is_known or range(*bounds)[call.run.most_iterations :]:
        return call.run.seq((), RUNTIME)
    return call.run.seq(list(map(Const, range(*bounds))))


@library.function("builtins.len")
def length(call: Call) -> Value:
    whole = call.argument(0)
    if type(counted := call.run.refine(whole)) is Instance and call.run.has_member(counted, "__len__"):
        return call.run.call(call.run.member(counted, "__len__"), at=call.at)
    if type(whole) is Text and whole.literal is not None:
        return Const(len(whole.literal), setting_of(whole))
    is_known = type(whole) is Seq and not (whole.more or whole.doubtful or whole.tainted) and call.run.owns(whole)
    return Const(len(whole.items)) if is_known and type(whole) is Seq else RUNTIME


@library.function("functools.reduce")
def reduced(call: Call) -> Value | None:
    known, more = call.run.elements(call.argument(1))
    total, *others = [*call.arguments[2:3], *known, *([more] if more else [])] or [RUNTIME]
    for item in others:
        total = call.run.call(call.argument(0), (total, item))
    return total


@library.function(DICT, "collections.OrderedDict")
def make_dict(call: Call) -> Value:
    return call.run.merged(*call.arguments[:1], call.run.record(call.keywords, call.rest))


@library.method(DICT, "get", "pop", "setdefault")
def get(call: Call) -> Value:
    record, name = call.receiver, key_name(call.argument(0))
    if type(record) is not Record:  # a subclass of dict
        return RUNTIME
    if name is None or name in record.fields:
        found = call.run.index(record, call.argument(0))
        if name and may_be_absent(found):
            found = or_if_absent(found, call.argument(1))
            if call.name == "setdefault":
                call.run.set_member(record, name, found)
        if call.name == "pop" and name:
            call.run.remove_key(record, name)
        return join([found, call.argument(1)]) if name is None and len(call.arguments) > 1 else found
    if call.name == "setdefault":
        call.run.set_member(record, name, call.argument(1))
    return join([call.argument(1), record.rest]) if record.rest else call.argument(1)


@library.method(DICT, "items", "values", "keys")
def entries(call: Call) -> Value:
    run, record = call.run, call.receiver
    if type(record) is not Record:  # a subclass of dict
        return RUNTIME

    def entry(key: Value, value: Value) -> Value:
        return run.seq((key, value)) if call.name == "items" else value if call.name == "values" else key

    known = [entry(text(key, call.at), value) for key, value in record.fields.items()]
    return run.seq(known, record.rest and entry(RUNTIME, record.rest))


@library.method(DICT, "update", "copy")
def update(call: Call) -> Value:
    record = call.receiver
    if type(record) is not Record:  # a subclass of dict
        return RUNTIME
    if call.name == "copy":
        return call.run.merged(record)
    for source in (*call.arguments, call.run.record(call.keywords)):
        if call.run.owns(record):
            call.run.spread_into(record, source)
        else:
            for name, value in call.run.merged(source).fields.items():
                call.run.set_member(record, name, value)
    return NOTHING
