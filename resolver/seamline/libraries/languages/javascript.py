"""JavaScript's built-in objects, modules and environment."""

from __future__ import annotations

import json
import posixpath
import re

from msgspec.structs import replace as replace_fields

from seamline.base import regexes
from seamline.domain.frames import Mode
from seamline.domain.texts import Flat, concat, is_hole, map_texts, setting_of, transformed
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    SCRIPT_NULL,
    TRUE,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Module,
    Pattern,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    key_name,
    literal,
    options,
    text,
    unknown_from,
)
from seamline.libraries.languages import copies, strings
from seamline.libraries.languages.bundlers import defined
from seamline.libraries.languages.environment import configured, variable
from seamline.rules.call import Call
from seamline.rules.definitions import exported_classes
from seamline.rules.library import CALLED, FUNCTION, Library
from seamline.semantics.names import module_scope
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE, Imported

_READ_ONLY = (
    *("console", "JSON", "Math", "Date", "Number", "Error", "Promise", "Array", "Response"),
    *("Object.hasOwn", "Reflect.has", "Reflect.get", "Reflect.ownKeys"),
)
library = Library("typescript", harmless=("Array", "String", "Promise", *(f"globalThis.{name}" for name in _READ_ONLY)))
library.alias("globalThis", *(f"globalThis.{name}" for name in ("window", "self", "global", "globalThis")))
library.alias("globalThis.process", "process")
_PROXY, _RESOLVE = "<proxy>", "<resolve>"
_GROUP_REFERENCE = re.compile(r"\$([\d&])")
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
    if call.name == "env":
        return None
    # A configuration that defines the mode does so for a build, and not for development.
    is_open = default is None and configured(call.run.project, call.at.file, call.name) is None
    built_in = defined(call, call.path.removeprefix("globalThis.")) if is_open else None
    return built_in or variable(call, call.name, default)


@library.function("globalThis.require", "globalThis.import")
def require(call: Call) -> Value | None:
    name = literal(call.run.textual(call.argument(0)))
    if name and call.run.project.files.root_of(name):
        name = "./" + posixpath.relpath(name, posixpath.dirname(call.at.file))
    whole = WHOLE_MODULE if call.name == "require" else ""
    return call.run.imported_value(call.at.file, Imported(name, whole, "")) if name else None


@library.attribute("globalThis.module", "exports")
@library.attribute("globalThis", "exports")
def own_exports(call: Call) -> Value | None:
    frame = call.run.frame
    if frame is None or (not call.run.call_stack and frame.scope.parent is None):
        return None  # a module's own statements only fill its exports
    is_replaced = WHOLE_MODULE in module_scope(call.run.project, frame.file).exports
    return call.run.module_member(frame.file, "", WHOLE_MODULE) if is_replaced else Module(frame.file)


# Functions and promises


@library.method(FUNCTION, "call", "apply", "bind")
def rebound(call: Call) -> Value | None:
    function, this = call.receiver, call.argument(0)
    if type(function) is not Function:
        return None
    if isinstance(this, Instance | Record):
        function = replace_fields(function, this=this)
    if call.name == "bind":
        return (
            function
            if len(call.arguments) < 2
            else call.make("<bound>", held=call.run.seq([function, *call.arguments[1:]]))
        )
    known, more = call.run.elements(call.argument(1)) if call.name == "apply" else (call.arguments[1:], None)
    return call.run.call(function, known, rest=unknown_from(more) if more else call.rest)


@library.function("globalThis.Reflect.apply")
def reflected(call: Call) -> Value:
    return call.run.call(call.run.member(call.argument(0), "apply"), call.arguments[1:])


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


@library.function("globalThis.Promise")
def promise(call: Call) -> Value | None:
    """What its function is seen to resolve it with, if that is a text or a library's object."""
    run, executor = call.run, call.argument(0)
    if type(executor) is not Function or run.mode not in (Mode.REQUESTS, Mode.VALUE):
        return None
    given = run.seq()
    run.call(executor, (call.make(_RESOLVE, given=given),), rest=RUNTIME)
    known = [one for value in given.items for one in options(value) if isinstance(one, Text | Handle | Instance)]
    return join([*known, RUNTIME])


@library.method(_RESOLVE, CALLED)
def resolve(call: Call) -> Value:
    if type(given := call.handle.fields.get("given")) is Seq:
        call.run.append(given, call.argument(0))
    call.run.escape(*call.arguments)
    return NOTHING


@library.function("globalThis.Promise.resolve", "globalThis.Promise.all", "globalThis.Object.freeze")
@library.function("globalThis.encodeURI", "globalThis.decodeURIComponent")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.function("globalThis.structuredClone")
def cloned(call: Call) -> Value:
    return copies.copied(call.run, call.argument(0), copies.DEEP)


@library.function("globalThis.Boolean")
def truth(call: Call) -> Value:
    holds, setting = call.run.decide(call.argument(0))
    return RUNTIME if holds is None else Const(holds, setting)


# Text


@library.function("globalThis.String")
def to_text(call: Call) -> Value:
    return concat([call.run.textual(call.argument(0))])


library.function("globalThis.encodeURIComponent")(strings.encoded)


@library.function("globalThis.String.raw")
def raw_text(call: Call) -> Value | None:
    """As a tag it is given the whole text, and from another tag that one's texts and values."""
    run, given = call.run, call.argument(0)
    texts = given.fields.get("raw") if type(given) is Record else given
    if type(texts) is not Seq:
        return given if type(given) is not Record else None
    if texts.more or call.rest or len(texts.items) != len(call.arguments):
        return None
    pairs = zip(texts.items, (*call.arguments[1:], text("")), strict=True)
    return concat([run.textual(one) for pair in pairs for one in pair])


@library.function("globalThis.JSON.parse")
def copied_through_text(call: Call) -> Value | None:
    """`JSON.parse(JSON.stringify(options))` is a copy."""
    run, given = call.run, call.argument(0)
    is_text = type(given) is Unknown and given.library == "globalThis.JSON.stringify"
    match run.project.node(call.at) if is_text and run.frame else None:
        case ir.Call(args=(ir.Call(args=(written,)),)) if ir.dotted(written) and run.frame:
            original = run.evaluate(written, run.frame)
            return copies.copied(run, original, copies.DEEP) if type(original) is Record else None
    return None


@library.function("globalThis.JSON.stringify")
def quoted(call: Call) -> Value | None:
    """Only of a plain text, as a bundler's configuration needs it."""
    known = literal(call.argument(0)) if call.run.mode is Mode.VALUE else None
    is_plain = known is not None and json.dumps(known) == f'"{known}"'
    return concat([text('"'), call.argument(0), text('"')]) if is_plain else None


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


@library.method("String", "substr")
def substring_by_length(call: Call) -> Value:
    run, start = call.run, call.argument(0)
    rest = run.sliced(call.receiver, start, NOTHING)
    return run.sliced(rest, Const(0), call.argument(1)) if call.arguments[1:] else rest


@library.attribute(("String", "Array"), "length")
def length(call: Call) -> Value:
    whole = call.receiver
    if type(whole) is Seq:
        return RUNTIME if whole.more or whole.doubtful else Const(len(whole.items))
    return RUNTIME if (known := literal(whole)) is None else Const(len(known), setting_of(whole))


@library.method("String", "split")
def split(call: Call) -> Value | None:
    given = call.argument(1)
    limit = given.value if type(given) is Const and type(given.value) is int else None
    if searched := _searchable(call.argument(0), call.receiver) if literal(call.receiver) is not None else None:
        return strings.split(call, lambda flat: _split_by(searched[0], flat)[:limit])
    separator = literal(call.argument(0))
    return strings.split(call, lambda flat: flat.split(separator)[:limit]) if separator else None


def _split_by(pattern: re.Pattern[str], subject: str) -> list[str]:
    """Unlike Python, a script does not split where an empty match starts the text, as `(?=[A-Z])` may."""
    first, parts = pattern.match(subject), pattern.split(subject)
    return parts[1 + pattern.groups :] if first and not first[0] else parts


@library.method("String", "charAt", "indexOf", "lastIndexOf")
def position_in_text(call: Call) -> Value | None:
    subject, given = literal(call.receiver), call.argument(0)
    if subject is None or len(call.arguments) != 1:
        return None
    if call.name == "charAt":
        is_index = type(given) is Const and type(given.value) is int and given.value >= 0
        return call.run.sliced(call.receiver, given, call.run.operate("+", given, Const(1))) if is_index else None
    sought = literal(given)
    return None if sought is None else Const(subject.find(sought) if call.name == "indexOf" else subject.rfind(sought))


@library.method("String", "at")
def character_at(call: Call) -> Value | None:
    given = call.argument(0)
    is_index = type(given) is Const and type(given.value) is int
    return call.run.sliced(call.run.sliced(call.receiver, given, NOTHING), Const(0), Const(1)) if is_index else None


@library.method("String", "match")
@library.method("RegExp", "exec")
def matched(call: Call) -> Value | None:
    pattern, subject = (call.argument(0), call.receiver) if call.name == "match" else (call.receiver, call.argument(0))
    found = _searchable(pattern, subject) if literal(subject) is not None else None
    if found is None or (type(pattern) is Pattern and "g" in pattern.flags):
        return None
    match = found[0].search(found[1].string)
    if match is None:
        return SCRIPT_NULL
    listed = strings.groups(call, match, found[1])
    if not match.re.groupindex:
        return listed
    held = call.run.elements(listed)[0]
    named = call.run.record({name: held[number] for name, number in match.re.groupindex.items()})
    return call.run.record({**{str(number): one for number, one in enumerate(held)}, "groups": named}, RUNTIME)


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
            offset = RUNTIME if by_line or any(map(is_hole, flat.string[: match.start()])) else Const(match.start())
            return flat.add(call.run.textual(call.run.call(new, [*map(flat.restore, groups), offset], rest=RUNTIME)))
        numbered = {"&": match[0], **{str(number): group for number, group in enumerate(groups)}}
        return _GROUP_REFERENCE.sub(lambda one: numbered.get(one[1], one[0]), flat.add(call.run.textual(new)))

    result = "".join(compiled.sub(replacement, chunk, count=0 if "g" in pattern.flags else 1) for chunk in chunks)
    return subject if result == flat.string else flat.restore(result)


# Objects


@library.function("globalThis.Object.assign")
def assign(call: Call) -> Value:
    run, target = call.run, call.argument(0)
    merged = run.merged(*call.arguments[1:])
    if type(target) is Function and target.scope is None and any(name.islower() for name in merged.fields):
        # Only a closure takes its members with it. Those in capitals are components, which gain nothing by that.
        for name, value in merged.fields.items():
            run.set_member(target, name, value)
        target = replace_fields(target, scope=run.inner_scope(run.module_scope(target.at.file)))
    if type(target) is Record and run.owns(target):
        run.spread_into(target, merged)
    else:
        for name, value in merged.fields.items():
            run.set_member(target, name, value)
    return run.merged(target, merged) if type(target) is Unknown and target.wraps is None else target


@library.function("globalThis.Object.entries", "globalThis.Object.keys", "globalThis.Object.values")
def entries(call: Call) -> Value:
    run, given = call.run, call.argument(0)
    classes = exported_classes(run.project, given.file) if type(given) is Module else ()
    record = run.record(dict(classes)) if classes else run.merged(given)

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


@library.function("globalThis.Object.create")
def create(call: Call) -> Value:
    return call.run.merged(call.argument(0))


@library.function(
    "globalThis.Object.hasOwn", "globalThis.Object.prototype.hasOwnProperty.call", "Object.hasOwnProperty"
)
def has_own(call: Call) -> Value:
    holder, key = (
        (call.receiver, call.argument(0)) if call.name == "hasOwnProperty" else (call.argument(0), call.argument(1))
    )
    return call.run.operate("in", key, holder) if type(holder) is Record else RUNTIME


@library.function("globalThis.Object.defineProperty", "globalThis.Object.defineProperties")
def define_property(call: Call) -> Value:
    """A getter of a library's object is read at once, as those of Vue's prototype only hand out a client."""
    run, target, is_one = call.run, call.argument(0), call.name == "defineProperty"
    given = {literal(call.argument(1)) or "": call.argument(2)} if is_one else run.merged(call.argument(1)).fields
    for name, described in given.items():
        if name and type(described) is Record:
            getter = described.fields.get("get") if type(target) is External else None
            run.set_member(target, name, run.call(getter) if getter else described.fields.get("value", RUNTIME))
        run.escape(described)
    return target


@library.function("globalThis.Proxy")
def proxy(call: Call) -> Value | None:
    """Only one that is written beside a request or a path: of any other, its declared type tells more."""
    target, traps = call.argument(0), call.run.merged(call.argument(1)).fields
    trap = traps.get("get")
    if type(trap) is not Function or not call.run.mentions(trap, PATH_TEXT, "fetch", "axios", "request", "method"):
        return None
    return call.make(_PROXY, **{"<target>": target, "<get>": trap, "<apply>": traps.get("apply", NOTHING)})


@library.attribute(_PROXY, "*")
def proxy_member(call: Call) -> Value:
    held = call.handle.fields
    return call.run.call(held["<get>"], (held["<target>"], text(call.name, call.at), call.receiver))


@library.method(_PROXY, CALLED)
def call_proxy(call: Call) -> Value:
    run, target, trap = call.run, call.handle.fields["<target>"], call.handle.fields["<apply>"]
    if trap == NOTHING:
        return run.call(target, call.arguments, rest=call.rest)
    return run.call(trap, (target, RUNTIME, run.seq(call.arguments, call.rest)))
