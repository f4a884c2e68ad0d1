"""JSON Schema that is written as an object literal, as Fastify's routes take it."""

from __future__ import annotations

from seamline.domain.schemas import ANY, Field, ListOf, MapOf, Object, Scalar, Schema
from seamline.domain.values import FALSE, RUNTIME, Piece, Record, Text, Value, literal, literals
from seamline.rules.context import Context
from seamline.rules.schemas.library import schema_in
from seamline.rules.schemas.literals import key_places, written_keys

_COMBINERS = frozenset({"$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties"})
_MAX_DEPTH = 6


def from_json_schema(run: Context, value: Value, *, is_response: bool = False, depth: int = 0) -> Schema:
    """A validator's schema is taken as it is. A response has only the listed properties, unless it says otherwise."""
    if type(value) is not Record or value.rest or _COMBINERS & value.fields.keys() or depth > _MAX_DEPTH:
        return schema_in(value) or ANY
    given = value.fields

    def inner(held: Value) -> Schema:
        return from_json_schema(run, held, is_response=is_response, depth=depth + 1)

    if type(by_media_type := given.get("content")) is Record and given.keys().isdisjoint(("type", "properties")):
        return inner(run.merged(by_media_type.fields.get("application/json", RUNTIME)).fields.get("schema", RUNTIME))
    kind, properties = literal(given.get("type")), given.get("properties")
    if kind == "array":
        return ListOf(inner(given.get("items", RUNTIME)))
    if type(properties) is not Record:
        return (
            MapOf(ANY)
            if kind == "object"
            else Scalar(kind or "", literal(given.get("format")) or "", tuple(literals(given.get("enum"))))
        )
    written = given.get("type")
    near = [part.at for part in written.parts if type(part) is Piece and part.at] if type(written) is Text else []
    places, required = key_places(properties, written_keys(run.project, *near)), literals(given.get("required"))
    fields = (
        Field(name, inner(held), name in required and "default" not in run.merged(held).fields, places.get(name))
        for name, held in properties.fields.items()
    )
    others = given.get("additionalProperties")
    if properties.rest or (is_response and others not in (None, FALSE)):
        return Object(tuple(fields), "open")
    return Object(tuple(fields), "ignored" if is_response or others == FALSE else "accepted")
