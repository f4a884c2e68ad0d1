"""Java's strings, URIs, system properties and functional interfaces."""

from __future__ import annotations

import re
from collections.abc import Callable

from seamline.domain.dialects import JAVA
from seamline.domain.texts import EMPTY, Flat, concat, map_texts, setting_of, transformed
from seamline.domain.values import (
    RUNTIME,
    TYPE_ARGUMENTS,
    Class,
    Const,
    Handle,
    Seq,
    Text,
    Value,
    items,
    join,
    literal,
    present,
    text,
    unknown_from,
)
from seamline.libraries.languages import environment, strings
from seamline.rules.call import Call
from seamline.rules.handed_objects import JAVA_TASKS, run_started_thread
from seamline.rules.library import FUNCTION, MEMBER, OBJECT, Library
from seamline.semantics.java.names import file_scope
from seamline.syntax import ir

library = Library("java")

STRING = JAVA.text
BUILDER = "java.lang.StringBuilder"
URI = "java.net.URI"
_CONTENT = "<content>"
_FORMAT_FIELD = re.compile(r"%(?:(\d+)\$)?[-#+ 0,(]*+\d*+(?:\.\d+)?([a-zA-Z%])")
_CHANGES: dict[str, Callable[[str], str]] = {
    "trim": str.strip,
    "strip": str.strip,
    "toLowerCase": str.lower,
    "toUpperCase": str.upper,
}

library.alias(BUILDER, "java.lang.StringBuffer")


@library.method(STRING, "toString", "intern", "stripIndent", "toURI", "toURL", "toASCIIString", "normalize")
def same_text(call: Call) -> Value:
    """A URI is kept as its text, so its methods are among these."""
    return call.receiver


@library.function(f"{STRING}.valueOf", STRING, URI, f"{URI}.create", "java.util.Objects.toString")
def as_string(call: Call) -> Value | None:
    return call.run.textual(call.argument(0)) if len(call.arguments) == 1 else None


@library.method(STRING, *_CHANGES)
def changed(call: Call) -> Value:
    return transformed(strings.subject(call), _CHANGES[call.name])


@library.method(STRING, "concat")
def concatenated(call: Call) -> Value:
    return concat((call.receiver, call.run.textual(call.argument(0))))


@library.method(STRING, "replace")
def replace(call: Call) -> Value:
    return strings.replaced(call, -1)


@library.method(STRING, "startsWith", "endsWith")
def has_affix(call: Call) -> Value:
    return strings.has_affix(call, at_end=call.name == "endsWith")


@library.method(STRING, "contains")
def contains(call: Call) -> Value:
    whole, part = (one.literal if type(one) is Text else None for one in (call.receiver, call.argument(0)))
    return RUNTIME if whole is None or part is None else Const(part in whole, setting_of(call.receiver))


@library.method(STRING, "equals")
def equals(call: Call) -> Value:
    holds, setting = call.run.equal(call.receiver, call.argument(0))
    return RUNTIME if holds is None else Const(holds, setting)


@library.method(STRING, "split")
def split(call: Call) -> Value | None:
    """Only at one plain character. Empty parts at the end are dropped."""
    separator = literal(call.argument(0)) or ""
    is_plain = len(call.arguments) == 1 and re.fullmatch(r"[/,:;_-]", separator) and literal(call.receiver)
    return strings.split(call, lambda whole: whole.rstrip(separator).split(separator)) if is_plain else None


@library.method(STRING, "isEmpty", "isBlank")
def is_empty(call: Call) -> Value:
    return _emptiness(call.receiver, trims=call.name == "isBlank", answer=True)


@library.method("org.springframework.util.StringUtils", "hasText", "hasLength")
def has_text(call: Call) -> Value:
    return _emptiness(call.argument(0), trims=call.name == "hasText", answer=False)


def _emptiness(value: Value, *, trims: bool, answer: bool) -> Value:
    """`answer` is the result for an empty text."""
    if type(value) is not Text or (written := value.literal) is None:
        return unknown_from(value)
    return Const((not (written.strip() if trims else written)) == answer, setting_of(value))


@library.method(STRING, "substring")
def substring(call: Call) -> Value:
    return call.run.sliced(call.receiver, call.argument(0), call.argument(1))


@library.method(STRING, "join")
def joined(call: Call) -> Value:
    parts = call.arguments[1:]
    is_collection = len(parts) == 1 and type(parts[0]) is not Text
    return strings.joined(call, parts[0] if is_collection else call.run.seq(parts), call.argument(0))


@library.method(STRING, "format", "formatted")
def formatted(call: Call) -> Value:
    template, *values = (call.receiver, *call.arguments) if call.name == "formatted" else call.arguments or (RUNTIME,)
    if values and not any(type(one) is Text for one in present(template)) and type(values[0]) is Text:
        template, *values = values  # a locale came first
    values = values[0].items if len(values) == 1 and type(values[0]) is Seq else values

    def filled(one: Text) -> Value:
        flat, parts, end = Flat(one), list[Value](), 0
        remaining = iter(values)
        for field in _FORMAT_FIELD.finditer(flat.string):
            parts.append(flat.restore(flat.string[end : field.start()]))
            end = field.end()
            if field[2] in "%n":
                parts.append(flat.restore("%" if field[2] == "%" else "\n"))
            else:
                chosen = iter(values[int(field[1]) - 1 :]) if field[1] else remaining
                parts.append(call.run.textual(next(chosen, RUNTIME)))
        return concat((*parts, flat.restore(flat.string[end:])))

    return map_texts(template, filled)


@library.function("java.text.MessageFormat.format")
def message_format(call: Call) -> Value:
    def filled(one: Text) -> Value:
        flat = Flat(one)
        return flat.restore(
            re.sub(r"\{(\d{1,3})[^{}]*\}", lambda field: flat.add(call.argument(int(field[1]) + 1)), flat.string)
        )

    return map_texts(call.argument(0), filled)


@library.function("java.net.URLEncoder.encode")
def encoded(call: Call) -> Value:
    return strings.encoded(call)


@library.function(BUILDER)
def new_builder(call: Call) -> Value:
    first = call.argument(0)
    return call.make(BUILDER, **{_CONTENT: EMPTY if type(first) is Const else first})


@library.method(BUILDER, "append")
def append(call: Call) -> Value:
    call.run.set_member(call.handle, _CONTENT, concat((content(call), call.run.textual(call.argument(0)))))
    return call.receiver


@library.method(BUILDER, "toString")
def content(call: Call) -> Value:
    return call.handle.fields.get(_CONTENT) or unknown_from(call.receiver)


@library.function("java.lang.System.getenv", "java.lang.System.getProperty")
def variable(call: Call) -> Value | None:
    name = literal(call.argument(0))
    return environment.variable(call, name, call.argument(1)) if name else None


@library.function("java.util.Objects.requireNonNull")
def checked(call: Call) -> Value:
    return call.argument(0)


@library.function("java.util.Objects.requireNonNullElse")
def or_else(call: Call) -> Value:
    return join(one for argument in call.arguments for one in present(argument))


@library.attribute(OBJECT, MEMBER)
@library.attribute("java.lang.Class", "getName", "getSimpleName")
def class_name(call: Call) -> Value | None:
    """Calling text gives the text."""
    if call.name not in ("getName", "getSimpleName"):
        return None
    this = call.this
    cls = next(iter(items(this.fields.get(TYPE_ARGUMENTS))), None) if type(this) is Handle else this
    if type(cls) is not Class:
        return None
    name, written = call.run.info(cls).name, call.run.project.node(call.at)
    is_reference = type(written) is ir.Member and ir.dotted(written.obj).rpartition(".")[2] == name
    if call.name == "getName":
        name = f"{file_scope(call.run.project, cls.at.file).package}.{cls.at.unit.replace('.', '$')}".lstrip(".")
    return None if is_reference else text(name, call.at)


@library.attribute(FUNCTION, "apply", "call", "*")
def single_method(call: Call) -> Value | None:
    """Whatever its interface names the one method, calling that calls the lambda."""
    is_combinator = call.name in ("andThen", "compose", "negate", "and", "or", "reversed", "thenComparing")
    return call.receiver if call.run.dialect is JAVA and not is_combinator else None


library.declare(*JAVA_TASKS)
library.method("java.lang.Thread", "start")(run_started_thread)
