"""lodash, underscore and the packages that merge objects, as far as values and functions pass through them."""

from __future__ import annotations

import re

from seamline.domain.texts import transformed
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TRUE,
    Const,
    External,
    Function,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    items,
    join,
    key_name,
    literal,
    options,
    present,
    text,
)
from seamline.libraries.languages import copies
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.library import Library

LODASH = "lodash"
_READ_ONLY = ("has", "isEmpty", "isEqual", "isFunction", "isObject", "isPlainObject", "isUndefined")
library = Library("typescript", harmless=tuple(f"{LODASH}.{name}" for name in _READ_ONLY))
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
    "defaultsDeep",
    "clone",
    "cloneDeep",
    "get",
    "mapValues",
    "pick",
    "omit",
    "pickBy",
    "omitBy",
    "compact",
    "partial",
    "isNil",
    "isString",
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MAX_DEPTH = 4

library.alias(LODASH, "lodash.default", "lodash-es", "underscore", "globalThis._", "es-toolkit/compat")
library.alias(_BUILT_IN["assign"], "object-assign")
for _name in (*_METHODS, *_BUILT_IN, *_WRAPPERS, *_TRIMS, *_CASES, *_OTHERS, *_READ_ONLY):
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
def trim(call: Call) -> Value | None:
    characters = literal(call.argument(1))
    if characters is None and present(call.argument(1)):
        return None
    return transformed(call.argument(0), lambda flat: _TRIMS[call.name](flat, characters))


@library.method(LODASH, *_CASES)
def recase(call: Call) -> Value | None:
    written = literal(call.argument(0))
    if written is None or not written.isascii() or "'" in written:  # accents and apostrophes have rules of their own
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
    return copies.copied(call.run, call.argument(0), copies.DEEP if call.name == "cloneDeep" else 0)


@library.method(LODASH, "merge", "defaults", "defaultsDeep")
def merge(call: Call) -> Value:
    """In `merge` the last argument wins, and in the others the first. All change the first."""
    result, levels = call.run.record({}), 0 if call.name == "defaults" else _MAX_DEPTH
    for source in call.arguments if call.name == "merge" else reversed(call.arguments):
        result = _overlaid(call, result, source, levels)
    return call.run.call(External(_BUILT_IN["assign"]), (call.argument(0), result))


@library.function("defu", "defu.defu")
def defu(call: Call) -> Value:
    """The first argument wins, and none is changed."""
    result = call.run.record({})
    for source in reversed(call.arguments):
        result = _overlaid(call, result, source, _MAX_DEPTH)
    return result


def _overlaid(call: Call, target: Record, source: Value, levels: int) -> Record:
    """Unlike a spread, a key whose value is undefined replaces nothing."""
    result = call.run.merged(target, source)
    for name, old in target.fields.items():
        new = result.fields[name]
        if levels and type(old) is Record and type(new) is Record and new is not old:
            result.fields[name] = _overlaid(call, old, new, levels - 1)
        else:
            result.fields[name] = join(old if is_nothing(one) else one for one in options(new))
    return result


def _keys(subject: Value, path: Value) -> list[str]:
    """The steps of a path; none if one is not known. A key of the object itself is never split."""
    if type(path) is Seq:
        keys = [key for one in path.every if (key := key_name(one)) is not None]
        return keys if len(keys) == len(path.every) else []
    written = literal(path) or ""
    return [written] if type(subject) is Record and written in subject.fields else re.findall(r"[^.\[\]]+", written)


@library.method(LODASH, "get")
def get(call: Call) -> Value | None:
    value = call.argument(0)
    keys = _keys(value, call.argument(1))
    if not keys:
        return None
    for key in keys:
        value = call.run.index(value, Const(int(key))) if key.isdecimal() else option(call, value, key)
    found = [call.argument(2) if is_nothing(one) else one for one in options(value)]
    may_lack = len(call.arguments) > 2 and any(type(one) is Unknown for one in found)
    return join([*found, call.argument(2)] if may_lack and type(call.argument(2)) is Text else found)


@library.method(LODASH, "mapValues")
def map_values(call: Call) -> Value | None:
    run, source, change = call.run, call.argument(0), call.argument(1)
    if type(source) is not Record or not run.is_callable(change):
        return None
    changed = {}
    for position, (key, value) in enumerate(list(source.fields.items())):
        with run.iteration(position):
            changed[key] = run.call(change, (value, text(key, call.at)))
    run.escape(change)
    return run.record(changed, source.rest and RUNTIME)


@library.method(LODASH, "pick", "omit")
def pick(call: Call) -> Value | None:
    source, names = call.argument(0), [literal(one) for given in call.arguments[1:] for one in items(given)]
    if type(source) is not Record or not names or any(name is None or "." in name for name in names):
        return None
    kept = {name: held for name, held in source.fields.items() if (name in names) == (call.name == "pick")}
    return call.run.record(kept, source.rest)


@library.method(LODASH, "pickBy", "omitBy")
def pick_by(call: Call) -> Value | None:
    """A key that may be left out may also be undefined."""
    run, source, test = call.run, call.argument(0), call.argument(1)
    if type(source) is not Record:
        return None
    kept = {}
    for key, value in list(source.fields.items()):
        holds, _ = run.decide(value if is_nothing(test) else run.call(test, (value, text(key, call.at))))
        if holds is None or holds == (call.name == "pickBy"):
            kept[key] = join([value, NOTHING]) if holds is None else value
    return run.record(kept, source.rest)


@library.function("extend")
def extended(call: Call) -> Value:
    """With `true` first it merges in depth."""
    is_deep = call.argument(0) == TRUE
    name = f"{LODASH}.merge" if is_deep else _BUILT_IN["assign"]
    return call.run.call(External(name), call.arguments[type(call.argument(0)) is Const :])


@library.function("deepmerge")
def merged_anew(call: Call) -> Value:
    return call.run.call(External(f"{LODASH}.merge"), (call.run.record({}), *call.arguments[:2]))
