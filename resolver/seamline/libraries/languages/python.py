"""Python's built-ins, and the parts of its standard library that paths and routers pass through."""

from __future__ import annotations

import re
from functools import reduce

from msgspec.structs import replace as replace_fields

from seamline.domain.texts import Flat, as_text, map_texts, transformed
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    Class,
    Const,
    Function,
    Instance,
    Text,
    Unknown,
    Value,
    is_nothing,
    literal,
    present,
    text,
    unknown_from,
    unwrapped,
)
from seamline.libraries.languages import copies, strings
from seamline.libraries.languages.environment import variable
from seamline.rules import urls
from seamline.rules.call import Call
from seamline.rules.declarations import direct_subclasses
from seamline.rules.library import FUNCTION, Library
from seamline.syntax import ir

library = Library("python", harmless=("builtins", "json", "logging", "typing", "urllib", "pprint"))
library.alias("typing", "typing_extensions")
STR, PARTIAL = "builtins.str", "functools.partial"
_FORMAT_FIELD = re.compile(r"\{\{|\}\}|\{([^{}!:]*+)[^{}]*+\}")


@library.attribute("typing", "TYPE_CHECKING")
def type_checking(call: Call) -> Value:
    return FALSE


@library.function("typing.cast")
def cast(call: Call) -> Value:
    value = call.argument(1, "val")
    return call.run.instance_of(call.argument(0), value) if type(value) is Unknown and not value.env else value


@library.function("textwrap.dedent", "urllib.parse.quote", "builtins.staticmethod")
def unchanged(call: Call) -> Value:
    return call.argument(0)


@library.function("copy.copy", "copy.deepcopy")
def copied(call: Call) -> Value:
    return copies.copied(call.run, call.argument(0), copies.DEEP if call.name == "deepcopy" else 0)


# Environment


@library.function("os.getenv", "os.environ.get", "os.environ.[]", "os.environ.setdefault", "decouple.config")
def getenv(call: Call) -> Value | None:
    name = literal(call.argument(0, "key"))
    return variable(call, name, call.argument(1, "default")) if name else None


@library.function("starlette.config.Config")
def starlette_config(call: Call) -> Value:
    return call.make(call.path)


@library.method("starlette.config.Config", "<call>", "get")
def configured_variable(call: Call) -> Value | None:
    name, default = literal(call.argument(0, "key")), call.argument(2, "default")
    return variable(call, name, default) if name and type(default) is Text else None


@library.function("builtins.type.__subclasses__")
def subclasses(call: Call) -> Value | None:
    return call.run.seq(direct_subclasses(call.run.project, call.this)) if type(call.this) is Class else None


# Text


@library.function(STR)
def to_text(call: Call) -> Value:
    value = call.run.textual(call.argument(0))
    if type(value) is Const and type(value.value) is int:
        return as_text(value)
    return value if any(isinstance(one, Text | Unknown) for one in present(value)) else RUNTIME


@library.attribute(STR, "value")
def enum_value(call: Call) -> Value:
    """A member of an enum is its value."""
    return call.receiver


@library.method(STR, "strip", "lstrip", "rstrip", "lower", "upper", "removeprefix", "removesuffix", "title")
@library.method(STR, "capitalize", "casefold")
def trimmed(call: Call) -> Value:
    arguments = [literal(argument) for argument in call.arguments[:1]]
    if None in arguments or (call.name.startswith("remove") != bool(arguments) and "strip" not in call.name):
        return unknown_from(call.receiver)
    return transformed(call.receiver, lambda flat: str(getattr(flat, call.name)(*arguments)))


@library.method(STR, "startswith", "endswith")
def has_affix(call: Call) -> Value:
    return strings.has_affix(call, at_end=call.name == "endswith")


@library.method(STR, "replace")
def replace(call: Call) -> Value:
    count = call.argument(2)
    return strings.replaced(call, count.value if type(count) is Const and type(count.value) is int else -1)


@library.method(STR, "split", "rsplit")
def split(call: Call) -> Value | None:
    separator, most = literal(call.argument(0, "sep")), call.argument(1, "maxsplit")
    count = most.value if type(most) is Const and type(most.value) is int else -1
    is_by_spaces = is_nothing(call.argument(0, "sep")) and literal(call.receiver) is not None
    if not separator and not is_by_spaces:
        return None
    return strings.split(call, lambda flat: list(getattr(flat, call.name)(separator, count)))


@library.function("enum.auto")
def automatic_value(call: Call) -> Value | None:
    """In a `StrEnum`, the member's name in lower case."""
    run = call.run
    match run.project.nodes_down_to(call.at)[-2:]:
        case [ir.Assign(target=ir.Name(id=name)), _] if run.frame and (cls := run.frame.owner):
            is_usual = "enum.StrEnum" in run.info(cls).externals and not run.has_member(cls, "_generate_next_value_")
            return text(name.lower(), call.at) if is_usual else None
    return None


@library.method(STR, "partition", "rpartition")
def partition(call: Call) -> Value | None:
    separator = literal(call.argument(0))
    return strings.split(call, lambda flat: list(getattr(flat, call.name)(separator))) if separator else None


@library.method(STR, "join")
def join_items(call: Call) -> Value:
    return strings.joined(call, call.argument(0), call.receiver)


@library.method(STR, "format", "format_map")
def format_fields(call: Call) -> Value:
    flat, positions = Flat(strings.subject(call)), iter(range(1000))
    named = call.run.merged(call.argument(0)).fields if call.name == "format_map" else call.keywords

    def filled(field: re.Match[str]) -> str:
        if field[1] is None:
            return field[0][0]
        name, *members = field[1].split(".")
        position = int(name) if name.isdecimal() else None if name else next(positions, None)
        value = reduce(call.run.member, members, named.get(name) or call.argument(position))
        return flat.add(call.rest or RUNTIME if is_nothing(value) else call.run.textual(value))

    return flat.restore(_FORMAT_FIELD.sub(filled, flat.string))


@library.function("urllib.parse.urljoin")
def urljoin(call: Call) -> Value:
    return urls.resolved(call.argument(0, "base"), call.argument(1, "url"))


@library.function("os.path.join", "posixpath.join")
def path_join(call: Call) -> Value:
    result = call.argument(0)
    for part in call.arguments[1:]:
        result = urls.appended(result, part, is_folder=True)
    return result


@library.function("re.escape")
def escape(call: Call) -> Value:
    return map_texts(call.argument(0), lambda one: transformed(one, lambda flat: flat.replace(".", r"\.")))


# Functions


@library.function("builtins.type")
def type_of(call: Call) -> Value | None:
    value = call.run.refine(call.argument(0))
    return value.cls if type(value) is Instance and len(call.arguments) == 1 else None


@library.function("builtins.bool")
def truth(call: Call) -> Value:
    holds, setting = call.run.decide(call.argument(0))
    return RUNTIME if holds is None else Const(holds, setting)


@library.attribute(FUNCTION, "__name__")
def function_name(call: Call) -> Value | None:
    function = unwrapped(call.receiver)
    name = call.run.node_of(function).name if type(function) is Function else None
    return text(name.id, call.at) if name else None


@library.function("functools.wraps")
def wraps(call: Call) -> Value:
    return call.make("functools.wraps", wrapped=call.argument(0, "wrapped"))


@library.method("functools.wraps", "<call>")
@library.function("functools.update_wrapper")
def update_wrapper(call: Call) -> Value:
    wrapper = call.argument(0, "wrapper")
    wrapped = call.handle.fields.get("wrapped") or call.argument(1, "wrapped")
    inner = next((one for one in present(wrapped) if type(unwrapped(one)) is Function), None)
    return replace_fields(wrapper, wraps=inner) if type(wrapper) is Function and inner else wrapper


@library.method("contextvars.ContextVar", "get")
def value_of_context(call: Call) -> Value | None:
    return call.held_by_type()


@library.function(PARTIAL)
def partial(call: Call) -> Value:
    given = call.run.seq(call.arguments[1:])
    return call.make(PARTIAL, func=call.argument(0), args=given, keywords=call.run.record(call.keywords))


@library.function(f"{PARTIAL}method")
def partial_method(call: Call) -> Value:
    given = call.run.seq(call.arguments[1:])
    return call.make(call.path, func=call.argument(0), args=given, keywords=call.run.record(call.keywords))


@library.method(f"{PARTIAL}method", "<call>")
def call_partial_method(call: Call) -> Value | None:
    """A rule is not told the object that it was read from, so that is evaluated again where it is only a name."""
    run, node, held = call.run, call.run.project.node(call.at), call.handle.fields
    holder = node.callee.obj if type(node) is ir.Call and type(node.callee) is ir.Member else None
    if holder is None or not ir.dotted(holder) or run.frame is None or type(method := held.get("func")) is not Function:
        return None
    if type(this := run.evaluate(holder, run.frame)) is not Instance:
        return None
    arguments = [*run.elements(held["args"])[0], *call.arguments]
    keywords = run.merged(held["keywords"]).fields | call.keywords
    return run.call(replace_fields(method, this=this), arguments, keywords, rest=call.rest)


@library.method(PARTIAL, "<call>")
def call_partial(call: Call) -> Value:
    held = call.handle.fields
    keywords = call.run.merged(held.get("keywords", NOTHING)).fields
    arguments = [*call.run.elements(held["args"])[0], *call.arguments] if "args" in held else call.arguments
    return call.run.call(held.get("func", RUNTIME), arguments, keywords | call.keywords, rest=call.rest)


@library.function("asyncio.to_thread", "starlette.concurrency.run_in_threadpool", "anyio.to_thread.run_sync")
def call_later(call: Call) -> Value | None:
    callee = call.argument(0)
    return call.run.call(callee, call.arguments[1:], call.keywords) if isinstance(callee, Function | Class) else None
