"""The standard library's small holders of values: data classes, named tuples, namespaces and dicts of lists."""

from __future__ import annotations

from seamline.domain.values import (
    INERT,
    NOTHING,
    RUNTIME,
    External,
    Instance,
    Record,
    Text,
    Value,
    is_placeholder,
    key_name,
    literals,
    unknown_from,
)
from seamline.libraries.languages.copies import copied
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

library = Library("python")
_MAKER, _TUPLE = "collections.namedtuple", "collections.<named tuple>"
_GROUPS, _CONTENTS = "collections.<dict of lists>", "<contents>"


@library.function("dataclasses.field")
def default_text(call: Call) -> Value | None:
    return default if type(default := call.keyword("default")) is Text else None


@library.function("dataclasses.replace")
def with_changes(call: Call) -> Value | None:
    original = call.argument(0)
    changed = copied(call.run, original, 0)
    if type(changed) is not Instance or changed is original or call.rest:
        return None
    changed.fields.update(call.keywords)
    return changed


@library.function(_MAKER)
def tuple_class(call: Call) -> Value | None:
    names = " ".join(literals(call.argument(1, "field_names"))).replace(",", " ").split()
    return call.make(_MAKER, tuple(names), **{_CONTENTS: call.keyword("defaults")}) if names else None


@library.method(_MAKER, CALLED)
def named_tuple(call: Call) -> Value | None:
    names, defaults = call.handle.state, call.handle.fields.get(_CONTENTS, NOTHING)
    if not names:
        return None
    usual = dict(zip(reversed(names), reversed(call.run.elements(defaults)[0]), strict=False))
    given = ({} if call.rest else usual) | dict(zip(names, call.arguments, strict=False)) | call.keywords
    call.run.escape(*given.values())
    return call.make(_TUPLE, **{name: given.get(name, RUNTIME) for name in names})


@library.method(_TUPLE, "<each>", "[]")
def tuple_items(call: Call) -> Value:
    row = call.run.seq(list(call.handle.fields.values()))
    return call.run.index(row, call.argument(0)) if call.name == "[]" else row


@library.function("types.SimpleNamespace")
def namespace(call: Call) -> Value:
    """A blank member is there to be set later, by code that this run may not see."""
    call.run.escape(*call.keywords.values())
    return call.make(
        "types.<namespace>", **{name: one for name, one in call.keywords.items() if not is_placeholder(one)}
    )


@library.attribute("types.<namespace>", "*")
def unset_member(call: Call) -> Value:
    return RUNTIME


@library.function("collections.defaultdict")
def groups(call: Call) -> Value | None:
    is_plain = list(call.arguments) == [External("builtins.list")] and not call.keywords
    return call.make(_GROUPS, INERT, **{_CONTENTS: call.run.record({})}) if is_plain else None


def _contents(call: Call) -> Record:
    """Other code may have filled one that this run did not make."""
    held = call.handle.fields.get(_CONTENTS)
    if type(held) is not Record:  # a summary's key keeps no empty dict
        return call.run.record({}, RUNTIME)
    return held if call.run.owns(held) else call.run.record(dict(held.fields), RUNTIME)


@library.method(_GROUPS, "[]")
def group(call: Call) -> Value:
    contents, name = _contents(call), key_name(call.argument(0))
    if name is None or contents.rest:
        contents.rest = RUNTIME
        return unknown_from(call.argument(0))
    if name not in contents.fields:
        call.run.store(contents, name, call.run.seq())
    return contents.fields[name]


@library.method(_GROUPS, "items", "values", "keys", "<each>")
def entries(call: Call) -> Value:
    return call.run.call(External(f"builtins.dict.{call.name.replace('<each>', 'keys')}", _contents(call)))


@library.method(_GROUPS, "[]=", "*")
def changed(call: Call) -> None:
    _contents(call).rest = RUNTIME
