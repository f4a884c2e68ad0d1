"""lodash, underscore and defu, as far as strings, objects and functions pass through them."""

from __future__ import annotations

import re
from functools import reduce

from seamline.evaluation.library import Call, Library
from seamline.evaluation.texts import transformed
from seamline.evaluation.values import (
    RUNTIME,
    Const,
    External,
    Function,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    literal,
    literals,
    options,
    text,
)
from seamline.libraries.languages.javascript import option

library = Library("typescript")
LODASH = "lodash"
# Each is the same as a method of its first argument, or as a built-in function.
_METHODS = {
    **{name: name for name in ("replace", "split", "startsWith", "endsWith", "includes", "join")},
    **{name: name for name in ("map", "flatMap", "forEach", "filter", "bind")},
    **{"toLower": "toLowerCase", "toUpper": "toUpperCase", "each": "forEach", "flatten": "flat"},
}
_BUILT_IN = {
    **dict.fromkeys(("assign", "assignIn", "extend"), "globalThis.Object.assign"),
    **{"keys": "globalThis.Object.keys", "values": "globalThis.Object.values", "toString": "globalThis.String"},
    **{"toPairs": "globalThis.Object.entries", "fromPairs": "globalThis.Object.fromEntries"},
    "isArray": "globalThis.Array.isArray",
}
_WRAPPERS = ("debounce", "throttle", "memoize", "once", "identity")
_TRIMS = {"trim": str.strip, "trimStart": str.lstrip, "trimEnd": str.rstrip}
_CASES = {"kebabCase": "-", "snakeCase": "_"}
_OTHERS = (
    "concat",
    "merge",
    "defaults",
    "clone",
    "cloneDeep",
    "get",
    "pick",
    "omit",
    "compact",
    "partial",
    "isNil",
    "isString",
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MAX_DEPTH = 4

library.alias(LODASH, "lodash.default", "lodash-es", "underscore", "globalThis._", "es-toolkit/compat")
for _name in (*_METHODS, *_BUILT_IN, *_WRAPPERS, *_TRIMS, *_CASES, *_OTHERS):
    library.alias(f"{LODASH}.{_name}", f"lodash/{_name}", f"lodash-es/{_name}")


@library.method(LODASH, *_METHODS)
def as_method(call: Call) -> Value | None:
    run, subject = call.run, call.argument(0)
    if call.name in ("each", "forEach", "map") and type(subject) is Record and subject.rest is None:
        pairs = subject.fields.items()
        return run.seq([run.call(call.argument(1), (value, text(key, call.at))) for key, value in pairs])
    takes_callback = call.name in ("map", "flatMap", "filter") and not run.is_callable(call.argument(1))
    if takes_callback or not any(isinstance(one, Text | Seq | Function) for one in options(subject)):
        return None
    return run.call(run.member(subject, _METHODS[call.name]), call.arguments[1:])


@library.method(LODASH, *_BUILT_IN)
def as_built_in(call: Call) -> Value:
    return call.run.call(External(_BUILT_IN[call.name]), call.arguments)


@library.method(LODASH, *_WRAPPERS)
def same_function(call: Call) -> Value:
    call.run.escape(call.argument(0))
    return call.argument(0)


@library.method(LODASH, "partial")
def partial(call: Call) -> Value:
    return call.run.call(call.run.member(call.argument(0), "bind"), (RUNTIME, *call.arguments[1:]))


@library.method(LODASH, *_TRIMS)
def trim(call: Call) -> Value:
    return transformed(call.argument(0), lambda flat: _TRIMS[call.name](flat, literal(call.argument(1))))


@library.method(LODASH, *_CASES)
def recase(call: Call) -> Value | None:
    if literal(call.argument(0)) is None:
        return None
    return transformed(call.argument(0), lambda flat: _CASES[call.name].join(_WORD.findall(flat)).lower())


@library.method(LODASH, "concat")
def concat(call: Call) -> Value:
    """The result is a list, even if the first argument is a string."""
    return call.run.call(call.run.member(call.run.seq(), "concat"), call.arguments)


@library.method(LODASH, "compact")
def compact(call: Call) -> Value:
    return call.run.call(call.run.member(call.argument(0), "filter"), (External("globalThis.Boolean"),))


@library.method(LODASH, "isNil", "isString")
def is_of_type(call: Call) -> Value:
    value = call.argument(0)
    if not isinstance(value, Text | Const | Record | Seq):
        return RUNTIME
    return Const(is_nothing(value) if call.name == "isNil" else type(value) is Text)


@library.method(LODASH, "clone", "cloneDeep")
def clone(call: Call) -> Value:
    return call.run.merged(call.argument(0)) if type(call.argument(0)) is Record else call.argument(0)


@library.method(LODASH, "merge", "defaults")
def merge(call: Call) -> Value:
    run, result = call.run, call.run.record({})
    for source in call.arguments if call.name == "merge" else reversed(call.arguments):
        result = _deeply(call, result, source, 0) if call.name == "merge" else run.merged(result, source)
    return run.call(External(_BUILT_IN["assign"]), (call.argument(0), result))


@library.function("defu", "defu.defu")
def defu(call: Call) -> Value:
    """The first argument wins, and none is changed."""
    return reduce(lambda result, source: _deeply(call, result, source, 0), call.arguments[::-1], call.run.record({}))


def _deeply(call: Call, target: Record, source: Value, depth: int) -> Record:
    result = call.run.merged(target, source)
    for name, old in target.fields.items() if depth < _MAX_DEPTH else ():
        new = result.fields[name]
        if type(old) is Record and type(new) is Record and new is not old:
            result.fields[name] = _deeply(call, old, new, depth + 1)
    return result


@library.method(LODASH, "get")
def get(call: Call) -> Value | None:
    value, path = call.argument(0), call.argument(1)
    keys = [key for written in literals(path) for key in re.findall(r"[^.\[\]]+", written)]
    if not keys or (type(path) is Seq and (path.more or len(literals(path)) < len(path.items))):
        return None
    for key in keys:
        value = call.run.index(value, Const(int(key))) if key.isdecimal() else option(call, value, key)
    found = [call.argument(2) if is_nothing(one) else one for one in options(value)]
    may_lack = len(call.arguments) > 2 and any(type(one) is Unknown for one in found)
    return join([*found, call.argument(2)] if may_lack and type(call.argument(2)) is Text else found)


@library.method(LODASH, "pick", "omit")
def pick(call: Call) -> Value | None:
    source, names = call.argument(0), [name for given in call.arguments[1:] for name in literals(given)]
    if type(source) is not Record or not names:
        return None
    kept = {name: held for name, held in source.fields.items() if (name in names) == (call.name == "pick")}
    return call.run.record(kept, source.rest)
