"""The kit for libraries whose schemas are built by calls, with an object literal for an object's keys."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from seamline.domain.schemas import ANY, Extra, Field, ListOf, Object, OneOf, Schema, one_of
from seamline.domain.values import TRUE, Handle, Seq, Value, literal, present
from seamline.rules.call import Call
from seamline.rules.schemas.library import schema_in
from seamline.rules.schemas.literals import key_places, written_keys

REQUIRED = "<required>"  # a note on a schema's handle: a key with this schema must be there


def keyed_value(call: Call, kind: str, schema: Schema, *, is_required: bool = True) -> Handle:
    """A schema as a value, which knows whether its key may be left out."""
    return call.run.new_handle(kind, {REQUIRED: TRUE} if is_required else {}, schema)


def is_required(value: Value) -> bool:
    return type(value) is Handle and REQUIRED in value.fields


def members_of(value: Value) -> list[Value]:
    """The items of a list, with an unknown for those that are not known. Anything else is its own one item."""
    return list(value.every) if type(value) is Seq else [value]


def names_in(value: Value) -> list[str] | None:
    """None unless all are known."""
    names = [literal(one) for given in present(value) for one in members_of(given)]
    return list(filter(None, names)) if all(names) else None


def object_of(call: Call, shape: Value, extra: Extra, read: Callable[[Value], Schema | None] = schema_in) -> Object:
    """`read` gives the schema of one of the shape's values."""
    given = call.run.merged(shape)
    places = key_places(given, written_keys(call.run.project, call.at))
    fields = (Field(name, read(one) or ANY, is_required(one), places.get(name)) for name, one in given.fields.items())
    return Object(tuple(fields), "open" if given.rest else extra)


def merged_objects(parts: Sequence[Schema | None], extra: Extra) -> Object:
    """A later part's field replaces an earlier one's. The whole is open unless every part is a closed object."""
    fields = {field.name: field for one in parts if type(one) is Object for field in one.fields}
    is_closed = all(type(one) is Object and not one.is_open for one in parts)
    return Object(tuple(fields.values()), extra if is_closed else "open")


def with_extra(schema: Schema, extra: Extra) -> Schema:
    """With another treatment of unknown keys, at any depth. What is open stays so."""
    match schema:
        case Object():
            fields = tuple(replace(field, schema=with_extra(field.schema, extra)) for field in schema.fields)
            return Object(fields, "open" if schema.is_open else extra)
        case ListOf():
            return ListOf(with_extra(schema.item, extra))
        case OneOf():
            return one_of(with_extra(option, extra) for option in schema.options)
    return schema
