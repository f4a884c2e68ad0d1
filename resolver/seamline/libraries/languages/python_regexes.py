"""Python's `re`, on text that is known."""

from __future__ import annotations

import re

from seamline.base import regexes
from seamline.domain.texts import Flat
from seamline.domain.values import NOTHING, Const, External, Function, Handle, Pattern, Seq, Text, Value, literal
from seamline.libraries.languages import strings
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("python", harmless=("re",))
library.alias("re.IGNORECASE", "re.I")
_COMPILED, _MATCH = "re.Pattern", "re.Match"
_SEARCHES = ("match", "fullmatch", "search")
_FLAGS_POSITION = {"sub": 4, "split": 3}


@library.function("re.compile")
def compile_pattern(call: Call) -> Value | None:
    pattern = _pattern(call.argument(0, "pattern"), call.argument(1, "flags"))
    return call.make(_COMPILED, pattern, pattern=call.argument(0, "pattern")) if pattern else None


def _pattern(source: Value, flags: Value) -> Pattern | None:
    if type(source) is Handle and source.kind == _COMPILED:
        return source.state if type(source.state) is Pattern else None
    written, letters = literal(source), "" if flags == NOTHING else "i" if flags == External("re.IGNORECASE") else None
    return None if written is None or letters is None else Pattern(written, letters)


@library.method(("re", _COMPILED), "sub", "split", "findall", *_SEARCHES)
def apply_pattern(call: Call) -> Value | None:
    is_method = type(call.receiver) is Handle
    skipped = 0 if is_method else 1
    flags = call.argument(_FLAGS_POSITION.get(call.name, 2), "flags") if skipped else NOTHING
    pattern = _pattern(call.receiver if is_method else call.argument(0, "pattern"), flags)
    subject = call.argument(skipped + (call.name == "sub"), "string")
    compiled = pattern and regexes.compiled(pattern.source, pattern.flags)
    if not compiled or type(subject) is not Text or len((flat := Flat(subject)).string) > regexes.MAX_SUBJECT:
        return None
    if call.name == "sub":
        return _substituted(call, compiled, flat, call.argument(skipped, "repl"), call.argument(skipped + 2, "count"))
    if subject.literal is None or len(call.arguments) > skipped + 1 or "maxsplit" in call.keywords:
        return None
    if call.name in _SEARCHES:
        match = getattr(compiled, call.name)(flat.string)
        return _match(call, match, flat) if match else NOTHING
    parts = getattr(compiled, call.name)(flat.string)
    return call.run.seq(list(map(flat.restore, parts))) if all(type(part) is str for part in parts) else None


def _substituted(call: Call, compiled: re.Pattern[str], flat: Flat, new: Value, count: Value) -> Value | None:
    if type(count) is not Const:
        return None

    def replacement(match: re.Match[str]) -> str:
        if type(new) is Function:
            return flat.add(call.run.textual(call.run.call(new, (_match(call, match, flat),))))
        return match.expand(flat.add(call.run.textual(new)))

    try:
        return flat.restore(compiled.sub(replacement, flat.string, count=int(count.value or 0)))
    except (re.error, IndexError):  # the replacement names a group that the pattern lacks
        return None


def _match(call: Call, match: re.Match[str], flat: Flat) -> Value:
    return call.make(_MATCH, tuple(match.re.groupindex.items()), **{"<groups>": strings.groups(call, match, flat)})


@library.method(_MATCH, "group", "[]", "groups")
def group(call: Call) -> Value | None:
    groups = call.handle.fields.get("<groups>")
    if type(groups) is not Seq:
        return None
    if call.name == "groups":
        return call.run.seq(groups.items[1:])
    key = call.argument(0) if call.arguments else Const(0)
    number = dict(call.handle.state).get(literal(key))
    return call.run.index(groups, key if number is None else Const(number))
