"""Valibot, whose schemas are made and combined by plain functions."""

from __future__ import annotations

from seamline.domain.schemas import ANY, BOOLEAN, NULL, NUMBER, STRING, Extra, ListOf, MapOf, Scalar, Schema, one_of
from seamline.domain.values import RUNTIME, Value, literals
from seamline.rules.call import Call
from seamline.rules.schemas.handlers import validate
from seamline.rules.schemas.library import SCHEMA, SchemaLibrary, schema_in
from seamline.rules.schemas.typescript import reshaped
from seamline.rules.schemas.validators import is_required, keyed_value, members_of, names_in, object_of

_ROOT, _KIND = "valibot", f"valibot.{SCHEMA}"
_TYPES: dict[str, Schema] = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN, "null": NULL, "record": MapOf(ANY)}
_OBJECTS: dict[str, Extra] = {"object": "ignored", "strictObject": "rejected", "looseObject": "accepted"}

library = SchemaLibrary("typescript", rereads=(_ROOT,))


def _with_async(*names: str) -> list[str]:
    return [name + suffix for name in names for suffix in ("", "Async")]


@library.method(_ROOT, *_TYPES, "picklist", "literal", "enum", "array", "union", "variant")
def make(call: Call) -> Value:
    members = members_of(call.argument(call.name == "variant")) if call.name in ("union", "variant") else ()
    schema = _TYPES.get(call.name) or one_of(schema_in(one) or ANY for one in members)
    if call.name == "array":
        schema = ListOf(schema_in(call.argument(0)) or ANY)
    elif call.name in ("picklist", "literal") and (choices := literals(call.argument(0))):
        schema = Scalar("string", "", tuple(choices))
    return keyed_value(call, _KIND, schema, is_required=all(map(is_required, members)))


@library.method(_ROOT, *_with_async(*_OBJECTS))
def make_object(call: Call) -> Value:
    return keyed_value(call, _KIND, object_of(call, call.argument(0), _OBJECTS[call.name.removesuffix("Async")]))


@library.method(_ROOT, *_with_async("optional", "exactOptional", "nullish", "nullable", "pipe"))
def wrapped(call: Call) -> Value:
    """A pipe takes what its first schema does."""
    inner, name = call.argument(0), call.name.removesuffix("Async")
    schema = schema_in(inner) or ANY
    schema = one_of((schema, NULL)) if name.startswith("null") else schema
    return keyed_value(call, _KIND, schema, is_required=name in ("nullable", "pipe") and is_required(inner))


@library.method(_ROOT, "partial", "required", "pick", "omit")
def reshape(call: Call) -> Value:
    chosen = names_in(call.argument(1))
    return keyed_value(call, _KIND, reshaped(schema_in(call.argument(0)) or ANY, call.name, chosen))


@library.method(_ROOT, *_with_async("parse", "safeParse"))
def parse(call: Call) -> Value:
    validate(call, call.argument(1), schema_in(call.argument(0)) or ANY)
    return RUNTIME
