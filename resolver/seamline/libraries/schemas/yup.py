"""Yup. A key is optional unless it says otherwise, and an unknown one is kept."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.schemas import ANY, BOOLEAN, INTEGER, NULL, NUMBER, STRING, ListOf, Object, Scalar, Schema, one_of
from seamline.domain.values import FALSE, RUNTIME, TRUE, Handle, Value
from seamline.rules.call import Call
from seamline.rules.schemas.handlers import validate
from seamline.rules.schemas.library import SCHEMA, SchemaLibrary, schema_in
from seamline.rules.schemas.typescript import reshaped
from seamline.rules.schemas.validators import REQUIRED, merged_objects, names_in, object_of, with_extra

_YUP, _DEFAULTED = f"yup.{SCHEMA}", "<defaulted>"
_TYPES: dict[str, Schema] = {
    "string": STRING,
    "number": NUMBER,
    "boolean": BOOLEAN,
    "bool": BOOLEAN,
    "date": Scalar("string", "date-time"),
    "mixed": ANY,
}
_FORMATS = {"email": "email", "uuid": "uuid", "url": "uri"}
_RENAMES = ("from", "camelCase", "snakeCase", "constantCase", "transformKeys", "concat", "json", "deepPartial")

library = SchemaLibrary("typescript", rereads=("yup",))


def _made(call: Call, schema: Schema, *notes: str, without: str = "") -> Handle:
    """What has a default is never missing, whichever is said first."""
    kept = {*(call.receiver.fields if type(call.receiver) is Handle else ()), *notes} - {without}
    kept -= {REQUIRED} if _DEFAULTED in kept else set()
    return call.run.new_handle(_YUP, dict.fromkeys(sorted(kept), TRUE), schema)


@library.method(("yup", "yup.default"), *_TYPES)
def scalar(call: Call) -> Value:
    return _made(call, _TYPES[call.name])


@library.method(("yup", "yup.default"), "array")
@library.method(_YUP, "of")
def array(call: Call) -> Value:
    return _made(call, ListOf(schema_in(call.argument(0)) or ANY))


@library.method(("yup", "yup.default"), "object")
@library.method(_YUP, "shape")
def make_object(call: Call) -> Value:
    """An object is its own default."""
    base, added = schema_in(call.receiver) or Object((), "accepted"), object_of(call, call.argument(0), "accepted")
    if type(base) is not Object:
        return _made(call, ANY, _DEFAULTED)
    return _made(call, merged_objects((base, added), base.extra), _DEFAULTED)


@library.method(_YUP, "*")
def modify(call: Call) -> Value:
    """Most methods only restrict a value."""
    schema, name = call.handle.state, call.name
    if name in ("required", "defined"):
        return _made(call, schema, REQUIRED)
    if name in ("optional", "notRequired"):
        return _made(call, schema, without=REQUIRED)
    if name in ("default", "ensure"):
        return _made(call, schema, _DEFAULTED)
    if name in (*_RENAMES, "when", "transform"):
        return _made(call, ANY, _DEFAULTED)
    if name in ("pick", "omit", "partial"):
        return _made(call, reshaped(schema, name, names_in(call.argument(0))))
    if name == "noUnknown" and type(schema) is Object and not schema.is_open and call.argument(0) != FALSE:
        return _made(call, replace(schema, extra="ignored"))
    if name in _FORMATS and schema == STRING:
        return _made(call, Scalar("string", _FORMATS[name]))
    if name == "nullable" and type(schema) is Scalar:
        return _made(call, one_of((schema, NULL)))
    return _made(call, INTEGER if name == "integer" else schema)


@library.method(_YUP, "validate", "validateSync", "isValid", "isValidSync")
def validate_value(call: Call) -> Value:
    is_stripped = call.run.merged(call.argument(1)).fields.get("stripUnknown") == TRUE
    validate(call, call.argument(0), with_extra(call.handle.state, "ignored") if is_stripped else call.handle.state)
    return RUNTIME
