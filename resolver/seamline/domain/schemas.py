"""Schemas: what a body, a query or a response looks like on the wire. A contract is the schemas of one route.

Everything here compares by value and holds no position, so it can be memoised.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Literal, TypeAlias

from msgspec import Struct

from seamline.base.anchors import Anchor

Extra = Literal["ignored", "rejected", "accepted", "open"]
Encoding = Literal["json", "form", "multipart"]


class Scalar(Struct, frozen=True):
    """`type` and `format` are JSON Schema's. With no type, it stands for any value."""

    type: str
    format: str = ""
    choices: tuple[str | int | float | bool, ...] = ()


class ListOf(Struct, frozen=True):
    item: Schema


class MapOf(Struct, frozen=True):
    """An object whose keys are data."""

    value: Schema


class OneOf(Struct, frozen=True):
    options: tuple[Schema, ...]


class Field(Struct, frozen=True):
    """`name` is the name on the wire. `attribute` is the name in the source, where that differs; `at` declares it."""

    name: str
    schema: Schema
    required: bool = False
    at: Anchor | None = None
    attribute: str = ""
    aliases: tuple[str, ...] = ()  # further names under which it is accepted
    hidden: bool = False  # tolerated, but left out of documents: a read-only field of a request, say
    column: Anchor | None = None  # the declaration of the column that it is filled from, or stored into

    @property
    def source_name(self) -> str:
        return self.attribute or self.name


class Object(Struct, frozen=True, cache_hash=True):
    """`extra` is what becomes of any other key.

    If it is `accepted`, code may read it, but all required fields are known. An `open` object may have any further
    fields, and never causes a finding.
    """

    fields: tuple[Field, ...] = ()
    extra: Extra = "ignored"

    @property
    def is_open(self) -> bool:
        return self.extra == "open"

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if name == field.name or name in field.aliases), None)


class Named(Struct, frozen=True, cache_hash=True):
    """A declared schema, which `read(run, *key)` gives when someone looks inside. So a schema may contain itself."""

    name: str
    at: Anchor
    read: Callable[..., Schema]
    key: tuple[Hashable, ...]


Schema: TypeAlias = Scalar | ListOf | MapOf | OneOf | Object | Named

ANY = Scalar("")
NULL, STRING, INTEGER, NUMBER, BOOLEAN = map(Scalar, ("null", "string", "integer", "number", "boolean"))
FILE = Scalar("string", "binary")
OPEN = Object((), "open")


class Credential(Struct, frozen=True):
    """How a caller signs in. `scheme` precedes the secret in a header, as `Bearer` does."""

    place: Literal["header", "query", "cookie"]
    name: str
    scheme: str = ""


class Contract(Struct, frozen=True):
    """What a route takes and returns. By default, nothing is known."""

    path: Object = OPEN
    query: Schema = OPEN
    headers: Object = OPEN
    body: Schema = ANY
    encoding: Encoding = "json"
    needs_body: bool = False
    response: Schema = ANY
    status: int = 200
    enforces_response: bool = True  # false where `response` is only documented, and the handler may send otherwise
    credential: Credential | None = None
    documented: Schema | None = None  # what the route says that it returns, where `response` is what its code builds


class Column(Struct, frozen=True):
    """A model's attribute, and its `name` in SQL. `at` declares it."""

    attribute: str
    name: str
    at: Anchor
    schema: Schema = ANY


def one_of(schemas: Iterable[Schema]) -> Schema:
    """Any of these, with nested alternatives flattened and literals of one type merged."""
    options: list[Schema] = []
    for option in (option for schema in schemas for option in alternatives(schema)):
        last = options[-1] if options else None
        if (
            type(option) is Scalar
            and type(last) is Scalar
            and option.type == last.type
            and option.choices
            and last.choices
        ):
            options[-1] = Scalar(last.type, "", tuple(dict.fromkeys(last.choices + option.choices)))
        elif option not in options:
            options.append(option)
    return options[0] if len(options) == 1 else OneOf(tuple(options)) if options else ANY


def alternatives(schema: Schema) -> tuple[Schema, ...]:
    return schema.options if type(schema) is OneOf else (schema,)


def constant(value: str | int | float | bool | None) -> Scalar:
    if value is None:
        return NULL
    return Scalar({str: "string", int: "integer", float: "number", bool: "boolean"}[type(value)], "", (value,))
