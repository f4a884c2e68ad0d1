"""The models of Flask-RESTX and the dicts of fields of Flask-RESTful, with which a response is marshalled."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    Extra,
    Field,
    ListOf,
    Object,
    Scalar,
    Schema,
    one_of,
)
from seamline.domain.values import TRUE, Handle, Instance, Record, Seq, Value, literal, present
from seamline.libraries.servers.flask_restful import NAMESPACE, RESTX_API
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.routers import library_of
from seamline.rules.schemas.library import SchemaLibrary
from seamline.rules.schemas.literals import DESCRIBED, key_places, written_keys
from seamline.rules.schemas.validators import merged_objects, with_extra

PACKAGES = ("flask_restx", "flask_restful")
_FIELD, _MODEL = "flask_restx.<field>", "flask_restx.<model>"
_TYPES: dict[str, Schema] = {
    **dict.fromkeys(("String", "FormattedString", "Url", "Fixed", "Arbitrary", "DateTime", "ClassName"), STRING),
    **dict.fromkeys(("Raw", "Nested", "List", "Polymorph"), ANY),
    "Integer": INTEGER,
    "Float": NUMBER,
    "Boolean": BOOLEAN,
    "Date": Scalar("string", "date"),
}
_FIELD_HOLDERS = [f"{package}.fields" for package in PACKAGES]
_MAX_DEPTH = 6

library = SchemaLibrary("python", rereads=PACKAGES)


@library.method(_FIELD_HOLDERS, *_TYPES)
def make_field(call: Call) -> Value:
    return call.run.new_handle(_FIELD, call.keywords | {"<inner>": call.argument(0)}, call.name)


@library.method((RESTX_API, NAMESPACE), "model", "inherit", "clone")
@library.function("flask_restx.Model")
def make_model(call: Call) -> Value:
    """After its name come its parents, if any, and its own fields."""
    parts = [_schema(call.run, one, call.at) for one in (*call.arguments[1:], *present(call.keyword("model")))]
    extra: Extra = "open" if present(call.keyword("mask")) else "ignored"
    return call.run.new_handle(_MODEL, {}, merged_objects(parts, extra))


@library.method(PACKAGES, "marshal")
@library.method((RESTX_API, NAMESPACE), "marshal")
def marshal(call: Call) -> Value:
    data, model, envelope = (call.argument(*pair) for pair in enumerate(("data", "fields", "envelope")))
    schema = marshalled(call.run, data, model, envelope, call.at)
    return call.run.new_handle(DESCRIBED, {}, Field("", schema))


def marshalled(run: Context, data: Value, model: Value, envelope: Value, at: Anchor) -> Schema:
    """A list is marshalled item by item, so data of an unknown kind may give either."""
    item, kinds = _schema(run, model, at), {type(run.refine(one)) for one in present(data)}
    is_one = kinds and kinds <= {Instance, Record}
    schema = item if is_one else ListOf(item) if kinds == {Seq} else one_of((item, ListOf(item)))
    name = literal(envelope)
    return Object((Field(name, schema, True),)) if name else ANY if present(envelope) else schema


def expected(value: Value) -> Schema | None:
    """What a model that validates a body asks for. It lets other keys pass."""
    return with_extra(value.state, "accepted") if type(value) is Handle and value.kind == _MODEL else None


def _schema(run: Context, value: Value, at: Anchor, depth: int = 0) -> Schema:
    """Of a model, a dict of fields, a field or a field's class."""
    if type(value) is Handle and value.kind == _MODEL:
        return ANY if value.fields else value.state
    if type(value) is Record and depth < _MAX_DEPTH:
        places = key_places(value, written_keys(run.project, at))
        fields = (
            Field(name, _schema(run, held, at, depth + 1), _is_required(held), places.get(name))
            for name, held in value.fields.items()
        )
        has_wildcard = any("*" in name for name in value.fields)
        return Object(tuple(fields), "open" if value.rest or has_wildcard else "ignored")
    if type(value) is Handle and value.kind == _FIELD and value.state in ("Nested", "List"):
        inner = _schema(run, value.fields["<inner>"], at, depth + 1)
        return ListOf(inner) if value.state == "List" or value.fields.get("as_list") == TRUE else inner
    kind = value.state if type(value) is Handle and value.kind == _FIELD else library_of(value).rpartition(".")[2]
    return _TYPES.get(kind, ANY)


def _is_required(field: Value) -> bool:
    return type(field) is Handle and field.fields.get("required") == TRUE
