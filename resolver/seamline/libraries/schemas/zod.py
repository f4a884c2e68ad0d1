"""zod. A schema is a handle whose state describes its input. Parsing a raw input states what the route takes."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    INTEGER,
    NULL,
    NUMBER,
    STRING,
    Extra,
    Field,
    ListOf,
    MapOf,
    Object,
    Scalar,
    Schema,
    constant,
    one_of,
)
from seamline.domain.values import NOTHING, RUNTIME, TRUE, Const, Handle, Seq, Text, Value, literals, text
from seamline.rules.call import Call
from seamline.rules.schemas.handlers import validate
from seamline.rules.schemas.library import SCHEMA, SchemaLibrary, schema_in
from seamline.rules.schemas.literals import described
from seamline.rules.schemas.typescript import reshaped
from seamline.syntax import ir

ZOD = "zod"
library = SchemaLibrary("typescript", rereads=(ZOD, "@hono/zod-openapi", "nestjs-zod"))
_ROOTS = [
    f"{package}{name}" for package in (ZOD, "zod/v3", "zod/v4", "@hono/zod-openapi") for name in ("", ".z", ".default")
]
# A handle's own notes: the key may be left out; its output is not its input; it, or a field of it, takes `undefined`
# for another reason than a last `.optional()`, which is all that zod 3's `.required()` undoes.
_NOTES = _OPTIONAL, _TRANSFORMED, _LENIENT = "<optional>", "<transformed>", "<lenient>"
_MADE = "<made>"  # the call that made it
_FORMATS = {"email": "email", "uuid": "uuid", "url": "uri", "datetime": "date-time", "date": "date", "time": "time"}
_FORMATS |= {"duration": "duration", "ipv4": "ipv4", "ipv6": "ipv6"}
_SCALARS: dict[str, Schema] = {
    "string": STRING,
    "number": NUMBER,
    "int": INTEGER,
    "bigint": INTEGER,
    "boolean": BOOLEAN,
    "null": NULL,
}
_SCALARS |= {name: Scalar("string", format) for name, format in _FORMATS.items()} | dict.fromkeys(
    ("cuid", "cuid2", "ulid", "nanoid", "guid", "base64", "base64url", "jwt", "emoji", "stringbool"), STRING
)
_OBJECTS: dict[str, Extra] = {"object": "ignored", "strictObject": "rejected", "looseObject": "accepted"}
_EXTRAS: dict[str, Extra] = {
    "strip": "ignored",
    "strict": "rejected",
    "passthrough": "accepted",
    "loose": "accepted",
    "catchall": "accepted",
}
_CHECKS = (
    *("min", "max", "length", "gt", "gte", "lt", "lte", "positive", "negative", "nonnegative", "nonpositive", "finite"),
    *(
        "multipleOf",
        "safe",
        "regex",
        "startsWith",
        "endsWith",
        "includes",
        "trim",
        "toLowerCase",
        "toUpperCase",
        "cuid",
    ),
    *("nonempty", "refine", "superRefine", "check", "describe", "meta", "openapi", "brand", "readonly"),
    *("ip", "cidr", "step", "lowercase", "uppercase", "normalize", "overwrite"),
)


def _made(call: Call, schema: Schema, *notes: str) -> Handle:
    return call.run.new_handle(SCHEMA, {_MADE: text("", call.at), **dict.fromkeys(notes, TRUE)}, schema)


def _changed(call: Call, schema: Schema, *notes: str) -> Handle:
    return _made(call, schema, *(note for note in _NOTES if note in call.handle.fields), *notes)


def foreign_object(call: Call, schema: Object) -> Handle:
    """A schema that another library builds with zod. What its fields transform or tolerate is not known."""
    return _made(call, schema, _TRANSFORMED, _LENIENT)


def needs_key(value: Value) -> bool:
    return _OPTIONAL not in _notes(value)


def _notes(value: Value) -> list[str]:
    """What is no schema that we know may accept anything."""
    known = value.fields if type(value) is Handle and value.kind == SCHEMA else _NOTES
    return [note for note in _NOTES if note in known]


def _item_notes(item: Value) -> list[str]:
    """What a collection takes over from its items' schema."""
    return [note for note in _notes(item) if note == _TRANSFORMED]


def _optional_if(condition: bool) -> list[str]:
    return [_OPTIONAL, _LENIENT] if condition else []


def _field_notes(call: Call, *shapes: Value) -> list[str]:
    """What an object takes over from its fields' schemas."""
    held = call.run.merged(*shapes).fields.values()
    return [_LENIENT] if any(_LENIENT in _notes(one) for one in held) else []


def _schema(value: Value) -> Schema:
    return schema_in(value) or ANY


@library.method([f"{root}{group}" for root in _ROOTS for group in ("", ".coerce", ".iso")], *_SCALARS)
def scalar(call: Call) -> Value:
    takes_undefined = ".coerce." in call.path and call.name in ("string", "boolean")
    return _made(call, _SCALARS[call.name], *_optional_if(takes_undefined))


@library.method(_ROOTS, "enum", "literal", "nativeEnum")
def choice(call: Call) -> Value:
    given = call.argument(0)
    if type(given) is Const:
        return _made(call, constant(given.value), *_optional_if(given == NOTHING))
    return _made(call, Scalar("string", "", tuple(literals(given))))


@library.method(_ROOTS, "array", "record")
def collection(call: Call) -> Value:
    inner = call.arguments[-1] if call.name == "record" and call.arguments else call.argument(0)
    return _made(
        call,
        (ListOf if call.name == "array" else MapOf)(_schema(inner)),
        *_item_notes(inner),
    )


@library.method(_ROOTS, "union", "discriminatedUnion")
def union(call: Call) -> Value:
    given = call.argument(call.name != "union")
    members = given.every if type(given) is Seq else [RUNTIME]
    notes = [note for member in members for note in _notes(member)]
    return _made(call, one_of(map(_schema, members)), *notes, *_optional_if(_OPTIONAL in notes))


@library.method(_ROOTS, "tuple")
def fixed_list(call: Call) -> Value:
    return _made(call, ListOf(ANY), _TRANSFORMED)


@library.method(_ROOTS, "lazy")
def lazy(call: Call) -> Value:
    """A schema that contains itself is unknown where it recurs."""
    made = call.run.call(call.argument(0))
    return _made(call, _schema(made), *_notes(made), *_optional_if(_OPTIONAL in _notes(made)))


@library.method(_ROOTS, "optional", "nullable", "nullish")
def wrapped(call: Call) -> Value:
    return _wrapped(call, call.argument(0))


def _wrapped(call: Call, inner: Value) -> Value:
    name, notes = call.name, _notes(inner)
    schema = one_of((_schema(inner), NULL)) if "null" in name else _schema(inner)
    if name in ("optional", "nullish"):
        return _made(call, schema, *notes, _OPTIONAL)
    return _made(call, schema, *notes, *_optional_if(name != "nullable" or _OPTIONAL in notes))


@library.method(_ROOTS, *_OBJECTS)
def make_object(call: Call) -> Value:
    shape = call.argument(0)
    return _made(call, _extended(call, Object((), _OBJECTS[call.name]), shape), *_field_notes(call, shape))


def _extended(call: Call, base: Schema, shape: Value) -> Schema:
    if type(base) is not Object:
        return ANY
    given, node = call.run.merged(shape), call.run.project.node(call.at)
    entries = [
        entry
        for written in (node.args if type(node) is ir.Call else ())
        for entry in ir.children(written)
        if type(entry) is ir.Entry
    ]
    keys = {entry.key.value: replace(call.at, node=entry.key.n) for entry in entries if type(entry.key) is ir.Str}
    fields = {field.name: field for field in base.fields}
    for name, held in given.fields.items():
        fields[name] = Field(
            name, _schema(held), _OPTIONAL not in _notes(held), keys.get(name) or _key_above(call, held, name)
        )
    return Object(tuple(fields.values()), "open" if given.rest else base.extra)


def _key_above(call: Call, schema: Value, name: str) -> Anchor | None:
    """For a field that was spread in: the key under which its schema was made."""
    made = schema.fields.get(_MADE) if type(schema) is Handle else None
    at = made.parts[0].at if type(made) is Text else None
    for node in reversed(call.run.project.nodes_down_to(at)) if at else ():
        if at and type(node) is ir.Entry and type(node.key) is ir.Str and node.key.value == name:
            return replace(at, node=node.key.n)
    return None


@library.attribute(SCHEMA, "shape")
def shape_of(call: Call) -> Value:
    whole = call.handle.state
    if type(whole) is not Object:
        return RUNTIME
    handles = {field.name: _made(call, field.schema, *_optional_if(not field.required)) for field in whole.fields}
    for field in whole.fields:
        handles[field.name].fields[_MADE] = text("", field.at)
    return call.run.record(dict(handles), RUNTIME if whole.is_open else None)


@library.method(SCHEMA, "extend", "safeExtend")
def extend(call: Call) -> Value:
    return _changed(call, _extended(call, call.handle.state, call.argument(0)), *_field_notes(call, call.argument(0)))


@library.method(SCHEMA, "merge")
def merge(call: Call) -> Value:
    first, second = call.handle.state, _schema(call.argument(0))
    if type(first) is not Object or type(second) is not Object:
        return _changed(call, replace(first, extra="open") if type(first) is Object else ANY)
    fields = {field.name: field for field in (*first.fields, *second.fields)}
    merged = Object(tuple(fields.values()), "open" if first.is_open else second.extra)
    return _changed(call, merged, *(note for note in _notes(call.argument(0)) if note == _LENIENT))


@library.method(SCHEMA, "and")
@library.method(_ROOTS, "intersection")
def both(call: Call) -> Value:
    """A key is required if either side requires it. The versions differ on what a strict side rejects."""
    sides = (call.receiver, call.argument(0)) if call.name == "and" else (call.argument(0), call.argument(1))
    objects = [schema for schema in map(_schema, sides) if type(schema) is Object]
    fields: dict[str, Field] = {}
    for field in (field for one in objects for field in one.fields):
        if other := fields.get(field.name):
            schema = field.schema if field.schema == other.schema else ANY
            field = replace(field, schema=schema, required=field.required or other.required)
        fields[field.name] = field
    extras = {one.extra for one in objects}
    extra: Extra = "open" if len(objects) < 2 or "open" in extras else "accepted" if "accepted" in extras else "ignored"
    notes = (note for side in sides for note in _notes(side))
    return _made(call, Object(tuple(fields.values()), extra) if objects else ANY, *notes)


@library.method(SCHEMA, "pick", "omit", "partial", "required")
def reshape(call: Call) -> Value:
    mask = call.run.merged(call.argument(0))
    if call.name == "required" and _LENIENT in call.handle.fields:
        return call.receiver
    return _changed(call, reshaped(call.handle.state, call.name, None if mask.rest else mask.fields))


@library.method(SCHEMA, *_EXTRAS)
def with_extras(call: Call) -> Value:
    whole = call.handle.state
    return _changed(
        call, replace(whole, extra=_EXTRAS[call.name]) if type(whole) is Object and not whole.is_open else whole
    )


@library.method(SCHEMA, "*")
def modify(call: Call) -> Value:
    schema, name = call.handle.state, call.name
    if name in ("optional", "default", "prefault", "nullable", "nullish"):
        return _wrapped(call, call.receiver)
    if name == "nonoptional" or (name == "unwrap" and type(schema) is Scalar and _LENIENT not in call.handle.fields):
        return _made(call, schema, *_item_notes(call.handle))
    if name in ("exclude", "extract"):
        return _changed(call, STRING)
    if name in _CHECKS or name in _SCALARS:
        return _changed(call, _SCALARS.get(name, schema))
    if name in ("transform", "pipe"):
        return _changed(call, schema, _TRANSFORMED, *_optional_if(_OPTIONAL in call.handle.fields))
    if name == "array":
        return _made(call, ListOf(schema), *_item_notes(call.handle))
    if name == "or":
        notes = (*_notes(call.receiver), *_notes(call.argument(0)))
        return _made(call, one_of((schema, _schema(call.argument(0)))), *notes, *_optional_if(_OPTIONAL in notes))
    return _made(call, ANY, *_NOTES)


@library.method(SCHEMA, "parse", "parseAsync", "safeParse", "safeParseAsync")
def parse(call: Call) -> Value:
    """Parsing drops the keys that the schema lacks, so the result is known too."""
    run, schema = call.run, call.handle.state
    if validate(call, call.argument(0), schema) or call.name.startswith("safe") or _TRANSFORMED in call.handle.fields:
        return RUNTIME
    whole = schema.item if type(schema) is ListOf else schema
    if type(whole) is not Object:
        return RUNTIME
    outputs = (
        field if type(field.schema) is Scalar else replace(field, schema=_unsure(field.schema))
        for field in whole.fields
    )
    result = described(run, outputs, None if whole.extra in ("ignored", "rejected") else RUNTIME)
    return run.seq((), result) if type(schema) is ListOf else result


def _unsure(schema: Schema) -> Schema:
    """What lies inside a field may have been transformed."""
    return one_of((schema, ANY))


@library.function("nestjs-zod.createZodDto", "@anatine/zod-nestjs.createZodDto")
def as_class(call: Call) -> Value:
    return call.argument(0)
