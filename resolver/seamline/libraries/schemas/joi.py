"""Joi, and celebrate's middleware. A key is optional unless it says otherwise, and an unknown one is rejected."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    INTEGER,
    NULL,
    NUMBER,
    STRING,
    ListOf,
    MapOf,
    Object,
    Scalar,
    Schema,
    one_of,
)
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Const,
    Handle,
    Record,
    Value,
    literals,
    present,
    text,
)
from seamline.rules.call import Call
from seamline.rules.library import CALLED
from seamline.rules.schemas.handlers import raw_input, validate
from seamline.rules.schemas.library import SCHEMA, SchemaLibrary, schema_in
from seamline.rules.schemas.validators import REQUIRED, members_of, merged_objects, object_of, with_extra

_JOI, _MIDDLEWARE = f"joi.{SCHEMA}", "celebrate.<middleware>"
_PACKAGES = ("joi", "@hapi/joi", "celebrate.Joi")
_ROOTS = [f"{package}{name}" for package in _PACKAGES for name in ("", ".default")]
_TYPES: dict[str, Schema] = {
    "string": STRING,
    "number": NUMBER,
    "boolean": BOOLEAN,
    "bool": BOOLEAN,
    "date": Scalar("string", "date-time"),
    "array": ListOf(ANY),
    "object": MapOf(ANY),
    **dict.fromkeys(("any", "binary", "alternatives", "alt"), ANY),
}
_FORMATS = {"email": "email", "uuid": "uuid", "guid": "uuid", "uri": "uri", "isoDate": "date-time"}
_UNSURE = ("when", "conditional", "alter", "tailor", "fork", "concat", "presence", "failover", "rename", "link")
_SEGMENTS = {"BODY": "body", "QUERY": "query", "PARAMS": "params", "HEADERS": "headers", "COOKIES": "cookies"}

library = SchemaLibrary("typescript", rereads=(*_PACKAGES, "celebrate"))


def _made(call: Call, schema: Schema, *, is_required: bool | None = None) -> Handle:
    """With no word on it, it is required if the schema that it was made from is."""
    was_required = type(call.receiver) is Handle and REQUIRED in call.receiver.fields
    notes: dict[str, Value] = {REQUIRED: TRUE} if (was_required if is_required is None else is_required) else {}
    return call.run.new_handle(_JOI, notes, schema)


def _compiled(call: Call, given: Value) -> Schema:
    """A plain object of schemas is a schema too."""
    if type(given) is Record:
        return object_of(call, given, "rejected", lambda inner: _compiled(call, inner))
    return schema_in(given) or ANY


@library.method(_ROOTS, *_TYPES)
def make(call: Call) -> Value:
    has_keys = call.name == "object" and present(call.argument(0))
    return _made(call, _compiled(call, call.argument(0)) if has_keys else _TYPES[call.name])


@library.method(_ROOTS, "compile")
def compile_schema(call: Call) -> Value:
    return _made(call, _compiled(call, call.argument(0)))


@library.method(_ROOTS, "required", "exist")
@library.method(_JOI, "required", "exist", "optional", "forbidden")
def presence(call: Call) -> Value:
    return _made(call, schema_in(call.receiver) or ANY, is_required=call.name in ("required", "exist"))


@library.method(_JOI, "keys", "append")
def add_keys(call: Call) -> Value:
    base, added = call.handle.state, _compiled(call, call.argument(0))
    if type(added) is not Object or not isinstance(base, Object | MapOf):
        return _made(call, ANY)
    if type(base) is not Object:
        return _made(call, added)
    return _made(call, merged_objects((base, added), base.extra))


@library.method(_JOI, "*")
def modify(call: Call) -> Value:
    """Most methods only restrict a value."""
    schema, name, given = call.handle.state, call.name, call.argument(0)
    if name in _UNSURE:
        return _made(call, ANY, is_required=False)
    if name in ("options", "prefs", "preferences"):
        return _made(call, _preferred(call, schema, given))
    if type(schema) is Object and not schema.is_open and name in ("unknown", "pattern") and given != FALSE:
        return _made(call, replace(schema, extra="accepted"))
    if name == "items":
        members = (one for listing in (*call.arguments, *present(call.rest)) for one in members_of(listing))
        return _made(call, ListOf(one_of(_compiled(call, one) for one in members)))
    if name in ("valid", "equal") and schema == STRING:
        return _made(call, Scalar("string", "", tuple(literals(call.run.seq(call.arguments)))))
    if name == "allow" and Const(None) in call.arguments:
        return _made(call, one_of((schema, NULL)) if type(schema) is Scalar else schema)
    if name in _FORMATS and schema == STRING:
        return _made(call, Scalar("string", _FORMATS[name]))
    return _made(call, INTEGER if name == "integer" else schema)


def _preferred(call: Call, schema: Schema, preferences: Value) -> Schema:
    """Where they let unknown keys pass, none is reported. `presence` can only make more keys required."""
    given = call.run.merged(preferences)
    is_lenient = any(given.fields.get(name, FALSE) != FALSE for name in ("allowUnknown", "stripUnknown"))
    return with_extra(schema, "accepted") if is_lenient or given.rest else schema


@library.method(_JOI, "validate", "validateAsync")
def validate_value(call: Call) -> Value:
    validate(call, call.argument(0), _preferred(call, call.handle.state, call.argument(1)))
    return RUNTIME


@library.method(_ROOTS, "attempt", "assert", "validate")
def validate_with(call: Call) -> Value:
    """A message may come before the preferences."""
    preferences = call.arguments[-1] if call.arguments[2:] and not literals(call.arguments[-1]) else NOTHING
    validate(call, call.argument(0), _preferred(call, _compiled(call, call.argument(1)), preferences))
    return RUNTIME


@library.attribute("celebrate.Segments", *_SEGMENTS)
def segment(call: Call) -> Value:
    return text(_SEGMENTS[call.name])


@library.function("celebrate.celebrate")
def celebrate(call: Call) -> Value:
    rules = call.run.merged(call.argument(0)).fields
    schemas = {name: _preferred(call, _compiled(call, one), call.argument(1)) for name, one in rules.items()}
    return call.run.new_handle(_MIDDLEWARE, {}, (schemas.get("body"), schemas.get("query")))


@library.method(_MIDDLEWARE, CALLED)
def run_middleware(call: Call) -> Value:
    body, query = call.handle.state
    if body:
        validate(call, raw_input(call.run, "json"), body)
    if query:
        validate(call, raw_input(call.run, "query"), query)
    return RUNTIME
