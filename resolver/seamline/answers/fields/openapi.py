"""An OpenAPI 3.1 document for the workspace's routes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from seamline.answers.gaps.caveats import route_caveats
from seamline.answers.shapes import Answer
from seamline.boundaries.fields.contracts import forms, route_contract
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import ANY_METHOD
from seamline.domain.patterns import Parameter
from seamline.domain.schemas import (
    ANY,
    NULL,
    OPEN,
    STRING,
    Contract,
    Credential,
    ListOf,
    MapOf,
    Named,
    Object,
    OneOf,
    Scalar,
    Schema,
)
from seamline.index.field_runs import expand
from seamline.rules.analysis import Analysis
from seamline.source.paths import name_of

Json = dict[str, Any]
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
_MEDIA_TYPES = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "multipart": "multipart/form-data",
}


class OpenApiAnswer(Answer, frozen=True):
    document: Json


def openapi(analysis: Analysis) -> OpenApiAnswer:
    writer, paths, unplaced = _Writer(analysis), dict[str, Json](), 0
    for route in sorted(route_table(analysis).routes, key=lambda route: bool(route.condition)):
        if route.handler is None or route.alias or route.endpoint.hidden or route.protocol != "http":
            continue
        if route.pattern.gap:
            unplaced += 1
            continue
        path = "/" + "".join(
            f"{{{one.name}}}" if isinstance(one, Parameter) else str(one) for one in route.pattern.tokens
        ).removeprefix("/")
        for method in _METHODS[:5] if ANY_METHOD in route.methods else route.methods:
            if method in _METHODS and method.lower() not in paths.get(path, ()):
                paths.setdefault(path, {})[method.lower()] = writer.operation(route, method)
    document = {
        "openapi": "3.1.0",
        "info": {
            "title": name_of(analysis.files.roots[0]),
            "version": "0",
            "description": "Read from source by Seamline. It is approximate.",
        },
        "paths": dict(sorted(paths.items())),
        "components": writer.components(),
    }
    left_out = (f"{unplaced} of the routes are left out, because their prefix is unknown",) if unplaced else ()
    return OpenApiAnswer(document, caveats=(*route_caveats(analysis), *left_out))


class _Writer:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._titles: dict[Named, str] = {}
        self._pending: list[Named] = []
        self._security: Json = {}

    def operation(self, route: Route, method: str) -> Json:
        assert route.handler
        contract = route_contract(self._analysis, route, method)
        response: Json = {"description": "Success"}
        if contract.response != NULL:
            response["content"] = {
                _MEDIA_TYPES["json"]: {"schema": self.schema(contract.documented or contract.response)}
            }
        operation: Json = {"summary": route.handler.name, "parameters": list(self._parameters(route, contract))}
        if contract.body not in (ANY, OPEN, Object()) and method not in ("GET", "HEAD"):
            content = {_MEDIA_TYPES[contract.encoding]: {"schema": self.schema(contract.body)}}
            operation["requestBody"] = {"required": contract.needs_body, "content": content}
        if contract.credential:
            operation["security"] = [{self._security_scheme(contract.credential): []}]
        return operation | {"responses": {str(contract.status): response}}

    def components(self) -> Json:
        """The named schemas that the operations refer to, and those that these refer to."""
        schemas = {self._titles[named]: self.schema(expand(self._analysis, named)) for named in self._pending}
        return {"schemas": dict(sorted(schemas.items())), "securitySchemes": self._security}

    def _parameters(self, route: Route, contract: Contract) -> Iterator[Json]:
        for name in dict.fromkeys(token.name for token in route.pattern.tokens if isinstance(token, Parameter)):
            declared = contract.path.field(name)
            yield {
                "name": name,
                "in": "path",
                "required": True,
                "schema": self.schema(declared.schema if declared else STRING),
            }
        for place, schema in (("query", contract.query), ("header", contract.headers)):
            objects = (form for form in forms(self._analysis, schema) if type(form) is Object)
            for field in {field.name: field for form in objects for field in form.fields if not field.hidden}.values():
                yield {"name": field.name, "in": place, "required": field.required, "schema": self.schema(field.schema)}

    def _security_scheme(self, credential: Credential) -> str:
        title = _identifier(credential.scheme or credential.name)
        by_key = {"type": "apiKey", "in": credential.place, "name": credential.name}
        self._security[title] = {"type": "http", "scheme": credential.scheme.lower()} if credential.scheme else by_key
        return title

    def schema(self, schema: Schema) -> Json:
        match schema:
            case Scalar():
                stated = {"type": schema.type, "format": schema.format, "enum": list(schema.choices)}
                return {key: value for key, value in stated.items() if value}
            case ListOf():
                return {"type": "array", "items": self.schema(schema.item)}
            case MapOf():
                return {"type": "object", "additionalProperties": self.schema(schema.value)}
            case OneOf():
                return {"anyOf": list(map(self.schema, schema.options))}
            case Named():
                return {"$ref": f"#/components/schemas/{self._title(schema)}"}
        shown = [field for field in schema.fields if not field.hidden]
        written: Json = {"type": "object", "properties": {field.name: self.schema(field.schema) for field in shown}}
        if required := [field.name for field in shown if field.required]:
            written["required"] = required
        return written if schema.extra == "ignored" else written | {"additionalProperties": schema.extra != "rejected"}

    def _title(self, named: Named) -> str:
        """Its own name, with a number where another schema has taken that."""
        if named not in self._titles:
            name, taken = _identifier(named.name), set(self._titles.values())
            self._titles[named] = next(
                title for number in count(1) if (title := f"{name}-{number}" if number > 1 else name) not in taken
            )
            self._pending.append(named)
        return self._titles[named]


def _identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "_", name) or "_"
