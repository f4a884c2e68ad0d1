"""TypeBox, also as Elysia's `t`. It builds JSON Schema, so an object takes further keys unless it says otherwise."""

from __future__ import annotations

from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    FILE,
    INTEGER,
    NULL,
    NUMBER,
    STRING,
    ListOf,
    MapOf,
    Scalar,
    Schema,
    one_of,
)
from seamline.domain.values import FALSE, Value, literal
from seamline.rules.call import Call
from seamline.rules.schemas.library import SCHEMA, SchemaLibrary, schema_in
from seamline.rules.schemas.typescript import reshaped
from seamline.rules.schemas.validators import keyed_value, members_of, merged_objects, names_in, object_of

_PACKAGES = ("@sinclair/typebox", "typebox", "@fastify/type-provider-typebox")
_ROOTS = (*(f"{package}.Type" for package in _PACKAGES), "typebox", "typebox.default", "elysia.t")
_KIND = f"typebox.{SCHEMA}"
_TYPES: dict[str, Schema] = {
    **dict.fromkeys(("Number", "Numeric"), NUMBER),
    **dict.fromkeys(("Any", "Unknown", "Literal", "Enum", "Date"), ANY),
    "String": STRING,
    "Integer": INTEGER,
    "Boolean": BOOLEAN,
    "Null": NULL,
    "Record": MapOf(ANY),
    "File": FILE,
}

library = SchemaLibrary("typescript", rereads=(*_PACKAGES, "elysia.t"))


def _made(call: Call, schema: Schema, options: Value) -> Value:
    """The validator fills in a default, so such a key is never missing."""
    given = call.run.merged(options)
    return keyed_value(call, _KIND, schema, is_required="default" not in given.fields and given.rest is None)


@library.method(_ROOTS, *_TYPES)
def scalar(call: Call) -> Value:
    options = call.argument({"Literal": 1, "Enum": 1, "Record": 2}.get(call.name, 0))
    stated = literal(call.run.merged(options).fields.get("format")) if call.name == "String" else None
    return _made(call, Scalar("string", stated) if stated else _TYPES[call.name], options)


@library.method(_ROOTS, "Object")
def make_object(call: Call) -> Value:
    """Fastify drops the keys that are not allowed, and does not reject them."""
    is_exact = call.run.merged(call.argument(1)).fields.get("additionalProperties") == FALSE
    return _made(call, object_of(call, call.argument(0), "ignored" if is_exact else "accepted"), call.argument(1))


@library.method(_ROOTS, "Array", "Union")
def combined(call: Call) -> Value:
    members = one_of(schema_in(one) or ANY for one in members_of(call.argument(0)))
    return _made(call, ListOf(members) if call.name == "Array" else members, call.argument(1))


@library.method(_ROOTS, "Optional")
def optional(call: Call) -> Value:
    return keyed_value(call, _KIND, schema_in(call.argument(0)) or ANY, is_required=False)


@library.method(_ROOTS, "Partial", "Pick", "Omit")
def reshape(call: Call) -> Value:
    names = () if call.name == "Partial" else names_in(call.argument(1)) or None
    schema = reshaped(schema_in(call.argument(0)) or ANY, call.name.lower(), names)
    return _made(call, schema, call.argument(1 if call.name == "Partial" else 2))


@library.method(_ROOTS, "Composite", "Intersect")
def merged(call: Call) -> Value:
    parts = [schema_in(one) for one in members_of(call.argument(0))]
    return _made(call, merged_objects(parts, "accepted"), call.argument(1))
