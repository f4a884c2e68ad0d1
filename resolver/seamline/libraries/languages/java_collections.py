"""Java's collections, `Optional`, streams and their kin. All are lists here: what matters is which values, and
which lambdas, pass through them.
"""

from __future__ import annotations

from functools import partial, reduce

from seamline.domain.dialects import JAVA
from seamline.domain.texts import EMPTY
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Text,
    Value,
    items,
    join,
    key_name,
    literal,
    present,
    text,
)
from seamline.libraries.languages import strings
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import Library

library = Library("java")

LIST, MAP = JAVA.list, JAVA.record
_OPTIONAL, _STREAM = "java.util.Optional", "java.util.stream.Stream"
_COLLECTORS = "java.util.stream.Collectors"
_COLLECTOR = "java.util.stream.Collector"
_MUTABLE = [f"java.util.{name}" for name in ("ArrayList", "LinkedList", "HashSet", "LinkedHashSet", "TreeSet")]
_MAPS = [f"java.util.{name}" for name in ("HashMap", "LinkedHashMap", "TreeMap", "concurrent.ConcurrentHashMap")]
_KINDS = (
    *(LIST, *_MUTABLE, "java.util.concurrent.CompletableFuture"),
    *("reactor.core.publisher.Mono", "reactor.core.publisher.Flux"),
    *("org.springframework.data.domain.Page", "org.springframework.data.domain.Slice"),
)
_MAX_TURNS = 100
_PAIR = "\0"  # begins the name under which a map keeps an object as a key, together with its value

library.declare(MAP, LIST, _OPTIONAL, _STREAM, "java.util.Set", "java.util.Collection", "java.util.Iterator")
library.declare("java.util.Arrays", "java.util.Collections", "java.util.Objects")


def contents(run: Context, value: Value) -> list[Value]:
    """What a collection may hold, or the value itself if it is none."""
    found: list[Value] = []
    for one in present(run.refine(value)):
        if type(one) is Seq or (type(one) is Handle and one.kind in _KINDS):
            known, more = run.elements(one)
            found += [item for held in (*known[:_MAX_TURNS], more) if held for item in present(run.refine(held))]
        else:
            found.append(one)
    return found


def passed(run: Context, function: Value, *arguments: Value) -> Value:
    """Call a lambda or a method reference. `Type::method` takes its receiver first."""
    if type(function) is Function and type(function.this) is Class and arguments and not function.at.node:
        node = run.node_of(function)
        if node.name and "static" not in node.modifiers:
            first = run.refine(arguments[0])
            receiver = first if Instance in map(type, present(first)) else run.instance_of(function.this)
            return run.call(run.member(receiver, node.name.id), arguments[1:])
    if type(function) is External and function.receiver is None and arguments:
        owner, _, name = function.path.rpartition(".")
        if type(first := arguments[0]) is Handle and first.kind == owner:
            return run.call(run.member(first, name), arguments[1:])
    return run.call(function, arguments, rest=RUNTIME)


def _through(call: Call, function: Value) -> list[Value]:
    return [passed(call.run, function, item) for item in contents(call.run, call.receiver) or [RUNTIME]]


def _any_of(call: Call, values: list[Value]) -> Value:
    return call.run.seq((), join(values) if values else RUNTIME)


def _type_argument(call: Call, position: int) -> Value:
    given = items(call.handle.fields.get(TYPE_ARGUMENTS))[position : position + 1]
    return call.run.instance_of(given[0]) if given else RUNTIME


@library.method(_KINDS, "<each>")
def each(call: Call) -> Value:
    return _type_argument(call, 0)


# Making


@library.method((LIST, "java.util.Set", _STREAM, _OPTIONAL), "of", "ofNullable", "empty")
@library.method("java.util.Collections", "singleton", "singletonList", "emptyList", "emptySet")
@library.function("java.util.Arrays.asList", "reactor.core.publisher.Mono.just")
def listed(call: Call) -> Value:
    return call.run.seq(call.arguments)


@library.function(*_MUTABLE, "java.util.Arrays.stream", f"{LIST}.copyOf", "java.util.Set.copyOf")
@library.function("java.util.Collections.unmodifiableList", "java.util.Collections.unmodifiableSet")
def copied(call: Call) -> Value:
    copy = call.run.seq()
    if call.arguments:
        call.run.extend(copy, call.argument(0))
    return copy


@library.method(_KINDS, "add", "addAll")
def add(call: Call) -> Value:
    if type(call.receiver) is Seq and call.arguments:
        (call.run.append if call.name == "add" else call.run.extend)(call.receiver, call.arguments[-1])
    return RUNTIME


# Passing through


@library.method(_KINDS, "stream", "parallelStream", "iterator", "toList", "toArray", "getContent", "collectList")
@library.method(_KINDS, "sorted", "distinct", "limit", "skip", "subList", "reversed")
def same(call: Call) -> Value:
    call.run.escape(*call.arguments)
    return call.receiver


@library.method(_KINDS, "filter", "peek", "takeWhile", "dropWhile", "findFirst", "findAny", "min", "max", "doOnNext")
def some(call: Call) -> Value:
    if call.arguments:
        _through(call, call.argument(0))
    return _any_of(call, contents(call.run, call.receiver))


@library.method(_KINDS, "map", "thenApply", "flatMap", "flatMapMany", "thenCompose")
def mapped(call: Call) -> Value:
    results = _through(call, call.argument(0))
    if call.name in ("map", "thenApply"):
        return _any_of(call, results)
    return _any_of(call, [inner for result in results for inner in contents(call.run, result)])


@library.method(_KINDS, "forEach", "ifPresent", "ifPresentOrElse", "removeIf", "thenAccept", "subscribe")
@library.method(_KINDS, "anyMatch", "allMatch", "noneMatch")
def visited(call: Call) -> Value:
    _through(call, call.argument(0))
    call.run.escape(*call.arguments[1:])
    return RUNTIME


@library.method(_KINDS, "get", "getFirst", "getLast", "next", "orElseThrow", "orElse", "orElseGet", "block", "join")
def one_item(call: Call) -> Value:
    if call.name == "get" and call.arguments and type(call.receiver) is Seq:
        return call.run.index(call.receiver, call.argument(0))
    held = contents(call.run, call.receiver) or [RUNTIME]
    if call.name == "orElseGet":
        return join((*held, passed(call.run, call.argument(0))))
    return join((*held, call.argument(0)) if call.name == "orElse" else held)


@library.method(_KINDS, "reduce")
def reduced(call: Call) -> Value | None:
    """Only of items that are all known. With no first value given, the result is an `Optional`."""
    if type(call.receiver) is not Seq or call.receiver.more or not 0 < len(call.arguments) < 3:
        return None
    *first, combine = call.arguments
    known = [*first, *call.receiver.items]
    if not known:
        return call.run.seq()
    whole = reduce(partial(passed, call.run, combine), known)
    return whole if first else call.run.seq([whole])


@library.attribute(LIST, "length")
def length(call: Call) -> Value:
    array = call.receiver
    is_known = type(array) is Seq and not (array.more or array.doubtful or array.tainted)
    return Const(len(call.run.elements(array)[0])) if is_known else RUNTIME


@library.method(_KINDS, "or")
def otherwise(call: Call) -> Value:
    run = call.run
    return _any_of(call, contents(run, call.receiver) + contents(run, passed(run, call.argument(0))))


@library.method(_COLLECTORS, "toList", "toSet", "toCollection", "toUnmodifiableList", "toUnmodifiableSet", "joining")
def collector(call: Call) -> Value:
    return call.make(_COLLECTOR, call.name, separator=call.argument(0) if call.arguments else EMPTY)


@library.method(_KINDS, "collect")
def collect(call: Call) -> Value | None:
    given = call.argument(0)
    if type(given) is not Handle or given.kind != _COLLECTOR:
        return None
    if given.state == "joining":
        return strings.joined(call, call.receiver, given.fields.get("separator", RUNTIME))
    return call.receiver


# Maps


@library.function(*_MAPS, f"{MAP}.of")
def new_map(call: Call) -> Value:
    made = call.run.record({}, RUNTIME if len(call.arguments) == 1 else None)
    for key, value in zip(call.arguments[::2], call.arguments[1::2], strict=False):
        _put(call.run, made, key, value)
    return made


@library.method(MAP, "put", "putIfAbsent")
def put(call: Call) -> Value | None:
    if type(call.receiver) is Record:
        _put(call.run, call.receiver, call.argument(0), call.argument(1))
    return None


def _put(run: Context, record: Record, key: Value, value: Value) -> None:
    if not run.owns(record):
        return
    if (name := _name_for(run, key)) is None:
        record.rest = join((record.rest or NOTHING, value))
    else:
        run.set_member(record, name, run.seq([key, value]) if name.startswith(_PAIR) else value)


def _name_for(run: Context, key: Value) -> str | None:
    """A record is a key by its components, if all are known text."""
    if type(key) is not Instance:
        return key_name(key)
    components = [literal(one) if type(one) is Text else None for one in key.fields.values()]
    is_known = run.info(key.cls).node.kind == "record" and not key.like and None not in components
    return f"{_PAIR}{key.cls.at.unit}{components}" if is_known else None


def _pairs(record: Record) -> dict[str, tuple[Value, Value]]:
    """Each key and its value, by the name that they are kept under."""
    return {
        name: (held.items[0], held.items[1]) if name.startswith(_PAIR) and type(held) is Seq else (text(name), held)
        for name, held in record.fields.items()
    }


@library.method(MAP, "computeIfAbsent")
def computed(call: Call) -> Value | None:
    run, record, key = call.run, call.receiver, call.argument(0)
    if type(record) is not Record or not run.owns(record):
        return None
    if known := _pairs(record).get(_name_for(run, key) or _PAIR):
        return known[1]
    made = passed(run, call.argument(1), key)
    _put(run, record, key, made)
    return made


@library.method(MAP, "forEach")
def visit_entries(call: Call) -> Value | None:
    if type(record := call.receiver) is not Record:
        return None
    pairs = [*_pairs(record).values(), *((RUNTIME, one) for one in present(record.rest))]
    for key, value in pairs[:_MAX_TURNS] or [(RUNTIME, RUNTIME)]:
        passed(call.run, call.argument(0), key, value)
    return NOTHING


@library.method(MAP, "get", "getOrDefault", "values")
def looked_up(call: Call) -> Value:
    run, record = call.run, call.receiver
    if type(record) is not Record:
        found = _type_argument(call, 1)
    elif call.name == "values" and record.fields:
        return run.seq(
            [value for _, value in _pairs(record).values()], record.rest or (None if run.owns(record) else RUNTIME)
        )
    elif any(name.startswith(_PAIR) for name in record.fields):
        found = _pairs(record).get(_name_for(run, call.argument(0)) or _PAIR, (RUNTIME, RUNTIME))[1]
    else:  # other code may have filled it
        found = join(present(run.index(record, call.argument(0) if call.arguments else RUNTIME)) or [RUNTIME])
    return _any_of(call, [found]) if call.name == "values" else join((found, *call.arguments[1:]))
