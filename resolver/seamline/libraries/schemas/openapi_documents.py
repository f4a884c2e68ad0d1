"""The contracts of servers that are made from an OpenAPI document, or that check their requests against one.

A part of a document goes by its pointer: its file, and the keys down to it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import TEXT_UNIT, Anchor
from seamline.base.memo import query
from seamline.domain.schemas import (
    ANY,
    FILE,
    OPEN,
    Contract,
    Encoding,
    Extra,
    Field,
    ListOf,
    MapOf,
    Named,
    Object,
    Scalar,
    Schema,
    one_of,
)
from seamline.libraries.contracts.openapi.documents import MAX_REFERENCES, parsed_document, referred_to
from seamline.rules.context import Project
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary
from seamline.rules.schemas.validators import merged_objects
from seamline.source.formats import table, yaml_key_lines

library = SchemaLibrary("python")
_ENCODINGS: dict[str, Encoding] = {"json": "json", "x-www-form-urlencoded": "form", "form-data": "multipart"}
_OPENING = frozenset({"discriminator", "patternProperties", "if", "not"})  # with these, it may have other fields


class _Pointer(Struct, frozen=True):
    file: str
    keys: tuple[str, ...] = ()

    def __truediv__(self, key: object) -> _Pointer:
        return _Pointer(self.file, (*self.keys, str(key)))


class _Use(Struct, frozen=True):
    """`extra` is what becomes of an unlisted key, where the schema does not say."""

    is_response: bool
    extra: Extra


@library.contracts
def connexion_contract(run: FieldContext, operation: Operation) -> Contract | None:
    """Connexion checks no response unless it is asked to."""
    if not operation.framework.startswith("Connexion"):
        return None
    found = contract_of_documented_route(run, operation, "accepted")
    return found and replace(found, enforces_response=False)


def contract_of_documented_route(run: FieldContext, operation: Operation, extra: Extra) -> Contract | None:
    """Of a route whose path is written in a document."""
    files = (at.file for at in operation.written_at if at.unit == TEXT_UNIT)
    return next(filter(None, (contract_in_document(run, file, operation, extra) for file in files)), None)


def contract_in_document(run: FieldContext, file: str, operation: Operation, extra: Extra) -> Contract | None:
    """From the document's longest path that the route's ends in. Its query takes any further parameter."""
    paths = map(str, table(_data(run.project, file), "paths"))
    fitting = operation.longest_fitting(one for one in paths if one.strip("/"))  # every route ends in the root
    reader = _Reader(run, _Use(False, extra))
    item = reader.followed(_Pointer(file, ("paths", fitting))) if fitting else None
    if item is None or not reader.mapping(described := item / operation.method.lower()):
        return None
    parameters = [reader.followed(one) for holder in (item, described) for one in reader.listed(holder / "parameters")]
    path, query_schema, headers = (reader.parameters(parameters, place) for place in ("path", "query", "header"))
    body, encoding, needs_body = reader.body(described, parameters)
    statuses = [one for one in map(str, reader.mapping(described / "responses")) if one.startswith("2")]
    answers = _Reader(run, _Use(True, "ignored"))
    response = one_of(answers.content(answers.followed(described / "responses" / one))[0] for one in statuses)
    status = int(statuses[0]) if statuses and statuses[0].isdigit() else 200
    return Contract(path, query_schema, headers, body, encoding, needs_body, response, status)


@query
def _data(project: Project, file: str) -> dict[str, Any]:
    return parsed_document((project.files.text(file) or b"").decode()) if project.files.exists(file) else {}


@query
def _lines(project: Project, file: str) -> dict[tuple[str, ...], int]:
    return yaml_key_lines((project.files.text(file) or b"").decode())


def _read_named(run: FieldContext, pointer: _Pointer, use: _Use) -> Schema:
    return _Reader(run, use).schema(pointer)


class _Reader(Struct):
    run: FieldContext
    use: _Use

    def value(self, pointer: _Pointer) -> Any:
        """YAML reads a key such as `200` as a number."""
        node: Any = _data(self.run.project, pointer.file)
        for key in pointer.keys:
            node = dict(enumerate(node)) if isinstance(node, list) else table(node)
            node = node.get(key, node.get(int(key)) if key.isdecimal() else None)
        return node

    def mapping(self, pointer: _Pointer) -> dict[str, Any]:
        return table(self.value(pointer))

    def listed(self, pointer: _Pointer) -> list[_Pointer]:
        found = self.value(pointer)
        return [pointer / position for position in range(len(found))] if isinstance(found, list) else []

    def followed(self, pointer: _Pointer) -> _Pointer:
        for _ in range(MAX_REFERENCES):
            if not isinstance(reference := self.mapping(pointer).get("$ref"), str):
                break
            pointer = _Pointer(*referred_to(pointer.file, reference))
        return pointer

    def place(self, pointer: _Pointer) -> Anchor:
        return Anchor.in_text(pointer.file, _lines(self.run.project, pointer.file).get(pointer.keys, 0))

    def parameters(self, parameters: list[_Pointer], place: str) -> Object:
        """One that could not be read may be any, and an object's keys are sent as parameters of their own."""
        written = {
            str(self.mapping(one).get("name")): one for one in parameters if self.mapping(one).get("in") == place
        }
        fields = tuple(self._parameter(name, one) for name, one in written.items())
        is_whole = all(map(self.mapping, parameters))
        is_flat = all(isinstance(self.run.expand(one.schema), Scalar | ListOf) for one in fields)
        return Object(fields, "accepted" if is_whole and is_flat else "open")

    def _parameter(self, name: str, pointer: _Pointer) -> Field:
        given = self.mapping(pointer)
        schema = self.schema(pointer / "schema" if "schema" in given else pointer)  # Swagger 2 has it in place
        return Field(name, schema, given.get("required") is True, self.place(pointer / "name"))

    def body(self, operation: _Pointer, parameters: list[_Pointer]) -> tuple[Schema, Encoding, bool]:
        """Its schema, its encoding, and whether there must be one."""
        form = self.parameters(parameters, "formData")
        if form.fields:
            encoding: Encoding = "multipart" if any(one.schema == FILE for one in form.fields) else "form"
            return form, encoding, any(one.required for one in form.fields)
        holder = next((one for one in parameters if self.mapping(one).get("in") == "body"), None)
        holder = holder or self.followed(operation / "requestBody")
        return *self.content(holder), self.mapping(holder).get("required") is True

    def content(self, holder: _Pointer) -> tuple[Schema, Encoding]:
        """Of a body or a response. With several media types, which is sent is not known."""
        kinds = list(self.mapping(holder / "content"))
        if not kinds:
            return self.schema(holder / "schema"), "json"
        encoding: Encoding = next((one for ending, one in _ENCODINGS.items() if str(kinds[0]).endswith(ending)), "json")
        return one_of(self.schema(holder / "content" / kind / "schema") for kind in kinds), encoding

    def schema(self, pointer: _Pointer) -> Schema:
        given = self.mapping(pointer)
        if "$ref" in given:
            target = self.followed(pointer)
            name = target.keys[-1] if target.keys else ""
            is_read = "$ref" not in self.mapping(target)
            return Named(name, self.place(target), _read_named, (target, self.use)) if is_read else ANY
        if choices := [*self.listed(pointer / "oneOf"), *self.listed(pointer / "anyOf")]:
            return OPEN if "properties" in given else one_of(map(self.schema, choices))
        if "properties" in given or "allOf" in given:
            return self._object(pointer)
        kind, listed = given.get("type"), given.get("enum")
        if kind == "array":
            return ListOf(self.schema(pointer / "items"))
        if kind == "file" or given.get("format") == "binary":
            return FILE
        if kind == "object" or not isinstance(kind, str):
            return MapOf(ANY) if kind == "object" else ANY
        values = tuple(one for one in listed if isinstance(one, str | int | float)) if isinstance(listed, list) else ()
        return Scalar(kind, str(given.get("format") or ""), values)

    def _object(self, pointer: _Pointer) -> Schema:
        given = self.mapping(pointer)
        parts = [self.run.expand(self.schema(one)) for one in self.listed(pointer / "allOf")]
        if len(parts) == 1 and type(parts[0]) is not Object:
            return parts[0]
        others = given.get("additionalProperties")
        extra: Extra = "accepted" if others is not None else self.use.extra
        if not _OPENING.isdisjoint(given) or (self.use.is_response and others not in (None, False)):
            extra = "open"
        elif others is False:
            extra = "rejected" if self.use.extra == "accepted" else self.use.extra
        elif any(type(one) is Object and one.extra == "accepted" for one in parts):
            extra = "accepted"
        return merged_objects([*parts, Object(tuple(self._properties(pointer)))], extra)

    def _properties(self, pointer: _Pointer) -> Iterator[Field]:
        required = self.value(pointer / "required")
        for name in self.mapping(pointer / "properties"):
            given = self.mapping(held := pointer / "properties" / name)
            is_one_way = given.get("writeOnly" if self.use.is_response else "readOnly") is True
            is_required = isinstance(required, list) and name in required and "default" not in given
            yield Field(
                str(name), self.schema(held), is_required and not is_one_way, self.place(held), hidden=is_one_way
            )
