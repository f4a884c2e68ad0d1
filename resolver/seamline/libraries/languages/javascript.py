"""JavaScript's built-in objects, modules and environment."""

from __future__ import annotations

import posixpath
import re

from seamline.base import regexes
from seamline.domain.texts import Flat, concat, is_hole, map_texts, transformed
from seamline.domain.values import (
    FALSE,
    RUNTIME,
    TRUE,
    Const,
    External,
    Function,
    Instance,
    Pattern,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    key_name,
    literal,
    text,
    unknown_from,
)
from seamline.libraries.languages import strings
from seamline.libraries.languages.environment import variable
from seamline.rules.call import Call
from seamline.rules.library import FUNCTION, Library
from seamline.syntax.units import WHOLE_MODULE, Imported

library = Library("typescript")
library.alias("globalThis", *(f"globalThis.{name}" for name in ("window", "self", "global", "globalThis")))
library.alias("globalThis.process", "process")
_GROUP_REFERENCE = re.compile(r"\$([\d&])")
_MAX_CALLBACKS = 100
_DEFAULTS: dict[str, Value] = {
    "NODE_ENV": text("development"),
    "MODE": text("development"),
    "BASE_URL": text("/"),
    "DEV": TRUE,
}


@library.attribute(("globalThis.process.env", "globalThis.import.meta.env"), "*")
@library.attribute([f"$env/{when}/{who}" for when in ("static", "dynamic") for who in ("public", "private")], "*")
@library.attribute(("$env/dynamic/public.env", "$env/dynamic/private.env"), "*")
def environment(call: Call) -> Value | None:
    is_vite = "import.meta" in call.path
    default = _DEFAULTS.get(call.name) if is_vite or call.name == "NODE_ENV" else None
    return None if call.name == "env" else variable(call, call.name, default)


@library.function("globalThis.require", "globalThis.import")
def require(call: Call) -> Value | None:
    name = literal(call.run.textual(call.argument(0)))
    if name and call.run.project.files.root_of(name):
        name = "./" + posixpath.relpath(name, posixpath.dirname(call.at.file))
    whole = WHOLE_MODULE if call.name == "require" else ""
    return call.run.imported_value(call.at.file, Imported(name, whole, "")) if name else None


# Functions and promises


@library.method(FUNCTION, "call", "apply", "bind")
def rebound(call: Call) -> Value | None:
    function, this = call.receiver, call.argument(0)
    if type(function) is not Function:
        return None
    if isinstance(this, Instance | Record):
        function = Function(function.at, function.scope, this, function.owner, function.node)
    if call.name == "bind":
        return (
            function
            if len(call.arguments) < 2
            else call.make("<bound>", held=call.run.seq([function, *call.arguments[1:]]))
        )
    known, more = call.run.elements(call.argument(1)) if call.name == "apply" else (call.arguments[1:], None)
    return call.run.call(function, known, rest=unknown_from(more) if more else call.rest)


@library.method("<bound>", "<call>")
def call_bound(call: Call) -> Value:
    function, *given = call.run.elements(call.handle.fields.get("held", RUNTIME))[0] or [RUNTIME]
    return call.run.call(function, [*given, *call.arguments])


@library.method("Promise", "then", "catch", "finally")
def then(call: Call) -> Value:
    callback = call.argument(0)
    is_known = call.name == "then" and type(callback) is Function and type(call.receiver) is not External
    call.run.escape(*call.arguments[is_known:])
    return call.run.call(callback, (call.receiver,)) if is_known else call.receiver


@library.function("globalThis.Promise.resolve", "globalThis.Promise.all", "globalThis.Object.freeze")
@library.function("globalThis.structuredClone", "globalThis.encodeURI", "globalThis.decodeURIComponent")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.function("globalThis.Boolean")
def truth(call: Call) -> Value:
    holds, setting = call.run.decide(call.argument(0))
    return RUNTIME if holds is None else Const(holds, setting)


# Text


@library.function("globalThis.String")
def to_text(call: Call) -> Value:
    return concat([call.run.textual(call.argument(0))])


library.function("globalThis.encodeURIComponent")(strings.encoded)


@library.method("String", "toString", "valueOf", "trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase")
def recased(call: Call) -> Value:
    change = {"toLowerCase": str.lower, "toUpperCase": str.upper}.get(
        call.name, str.strip if "trim" in call.name else str
    )
    return transformed(call.receiver, change)


@library.method("String", "concat")
def concatenated(call: Call) -> Value:
    return concat([call.receiver, *map(call.run.textual, call.arguments)])


@library.method("String", "startsWith", "endsWith")
def has_affix(call: Call) -> Value:
    return strings.has_affix(call, at_end=call.name == "endsWith")


@library.method(("String", "Array"), "includes")
def includes(call: Call) -> Value:
    return call.run.operate("in", call.argument(0), call.receiver)


@library.method(("String", "Array"), "slice", "substring")
def sliced(call: Call) -> Value:
    return call.run.sliced(call.receiver, call.argument(0), call.argument(1))


@library.attribute(("String", "Array"), "length")
def length(call: Call) -> Value:
    whole = call.receiver
    if type(whole) is Seq:
        return RUNTIME if whole.more or whole.doubtful else Const(len(whole.items))
    return RUNTIME if (known := literal(whole)) is None else Const(len(known))


@library.method("String", "split")
def split(call: Call) -> Value | None:
    separator = literal(call.argument(0))
    return strings.split(call, lambda flat: flat.split(separator)) if separator else None


@library.function("globalThis.RegExp")
def regex(call: Call) -> Value | None:
    source = literal(call.argument(0))
    return None if source is None else Pattern(source, literal(call.argument(1)) or "")


def _searchable(pattern: Value, subject: Value) -> tuple[re.Pattern[str], Flat] | None:
    compiled = regexes.compiled(pattern.source, pattern.flags) if type(pattern) is Pattern else None
    flat = Flat(subject) if type(subject) is Text else None
    return (compiled, flat) if compiled and flat and len(flat.string) <= regexes.MAX_SUBJECT else None


@library.method("RegExp", "test")
def test(call: Call) -> Value:
    found = _searchable(call.receiver, call.argument(0))
    if found is None:
        return RUNTIME
    compiled, flat = found
    if compiled.search(flat.string):
        return RUNTIME if any(map(is_hole, flat.string)) and not compiled.pattern.startswith("^") else TRUE
    is_settled = not is_hole(flat.string[:1] or "x") if compiled.pattern.startswith("^") else literal(call.argument(0))
    return FALSE if is_settled else RUNTIME


@library.method("String", "replace", "replaceAll")
def replace(call: Call) -> Value:
    pattern, new = call.argument(0), call.argument(1)
    if type(pattern) is not Pattern:
        # With an unknown thing to look for, the text keeps its placeholders, and they match parameters.
        return (
            call.receiver if literal(pattern) is None else strings.replaced(call, 1 if call.name == "replace" else -1)
        )
    return map_texts(call.receiver, lambda subject: _substituted(call, subject, pattern, new))


def _substituted(call: Call, subject: Text, pattern: Pattern, new: Value) -> Value:
    compiled, flat = regexes.compiled(pattern.source, pattern.flags), Flat(subject)
    # Long text, such as SQL with placeholders, is searched line by line, which keeps the bound on backtracking.
    by_line = len(flat.string) > regexes.MAX_SUBJECT and "g" in pattern.flags and not pattern.source.startswith("^")
    chunks = flat.string.splitlines(keepends=True) if by_line else [flat.string]
    if compiled is None or any(len(chunk) > regexes.MAX_SUBJECT for chunk in chunks):
        return unknown_from(subject)

    def replacement(match: re.Match[str]) -> str:
        groups = [match[0], *match.groups("")]
        if type(new) is Function:
            return flat.add(call.run.textual(call.run.call(new, [flat.restore(group) for group in groups])))
        numbered = {"&": match[0], **{str(number): group for number, group in enumerate(groups)}}
        return _GROUP_REFERENCE.sub(lambda one: numbered.get(one[1], one[0]), flat.add(call.run.textual(new)))

    result = "".join(compiled.sub(replacement, chunk, count=0 if "g" in pattern.flags else 1) for chunk in chunks)
    return subject if result == flat.string else flat.restore(result)


# Arrays


def _array(call: Call) -> Seq:
    return call.receiver if type(call.receiver) is Seq else call.run.seq((), RUNTIME)


@library.method("Array", "join")
def join_items(call: Call) -> Value:
    return strings.joined(call, call.receiver, call.argument(0) if call.arguments else text(","))


@library.method("Array", "push", "unshift")
def push(call: Call) -> Value:
    array = _array(call)
    if call.name == "unshift" and call.run.owns(array):
        array.items[:0] = call.arguments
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
        if isinstance(source, Seq | Unknown) or call.name == "from":
            call.run.extend(result, source)
        else:
            result.items.append(source)
    return result


@library.method("Array", "map", "flatMap", "forEach")
def mapped(call: Call) -> Value:
    run, array, callback = call.run, _array(call), call.argument(0)
    results = []
    for position, item in enumerate(array.every[:_MAX_CALLBACKS]):
        with run.iteration(position):
            results.append(run.call(callback, (item, Const(position) if item is not array.more else RUNTIME)))
    run.escape(callback)
    result = run.seq(results[: len(array.items)], array.more and results[-1])
    result.doubtful = array.doubtful
    return result


@library.method("Array", "filter", "find")
def filtered(call: Call) -> Value:
    run, array = call.run, _array(call)
    result = run.seq((), array.more)
    for position, item in enumerate(array.items[:_MAX_CALLBACKS]):
        holds, _ = run.decide(run.call(call.argument(0), (item,)))
        if holds is not False:
            result.doubtful |= {len(result.items)} if holds is None or position in array.doubtful else set()
            result.items.append(item)
    run.escape(call.argument(0))
    return result if call.name == "filter" else join([*result.every, RUNTIME])


@library.method("Array", "reduce")
def reduced(call: Call) -> Value:
    every = _array(call).every[:_MAX_CALLBACKS]
    total, *others = [call.argument(1), *every] if len(call.arguments) > 1 else every or [RUNTIME]
    for item in others:
        total = call.run.call(call.argument(0), (total, item), rest=RUNTIME)
    return total


@library.function("globalThis.Array.isArray")
def is_array(call: Call) -> Value:
    return {Seq: TRUE, Text: FALSE, Record: FALSE}.get(type(call.argument(0)), RUNTIME)


# Objects


@library.function("globalThis.Object.assign")
def assign(call: Call) -> Value:
    run, target = call.run, call.argument(0)
    merged = run.merged(*call.arguments[1:])
    if type(target) is Record and run.owns(target):
        run.spread_into(target, merged)
    else:
        for name, value in merged.fields.items():
            run.set_member(target, name, value)
    return run.merged(target, merged) if type(target) is Unknown else target


@library.function("globalThis.Object.entries", "globalThis.Object.keys", "globalThis.Object.values")
def entries(call: Call) -> Value:
    run, record = call.run, call.run.merged(call.argument(0))

    def entry(key: Value, value: Value) -> Value:
        return run.seq((key, value)) if call.name == "entries" else value if call.name == "values" else key

    known = [entry(text(key, call.at), value) for key, value in record.fields.items()]
    return run.seq(known, record.rest and entry(RUNTIME, record.rest))


@library.function("globalThis.Object.fromEntries")
def from_entries(call: Call) -> Value:
    run = call.run
    known, more = run.elements(call.argument(0))
    record = run.record({}, more and RUNTIME)
    for pair in known:
        if (name := key_name(run.index(pair, Const(0)))) is None:
            record.rest = RUNTIME
        else:
            record.fields[name] = run.index(pair, Const(1))
    return record
