"""The contract of a route, and looking inside its schemas."""

from __future__ import annotations

from seamline.boundaries.http.routes import Route
from seamline.domain.schemas import ANY, NULL, Contract, OneOf, Schema
from seamline.index.field_runs import contract_of, expand
from seamline.rules.analysis import Analysis
from seamline.rules.schemas.library import Operation

_MAX_DEPTH = 8


def route_contract(analysis: Analysis, route: Route, method: str | None = None) -> Contract:
    if route.handler is None:
        return Contract()
    framework = (route.endpoint.matching or route.matching).framework
    operation = Operation(
        framework,
        method or route.methods[0],
        route.pattern,
        route.handler,
        route.endpoint.at,
        route.injects,
        route.protocol,
        tuple(clue.at for clue in route.endpoint.path.clues),
    )
    return contract_of(analysis, operation)


def forms(analysis: Analysis, schema: Schema, depth: int = 0) -> list[Schema]:
    """The alternatives of a schema, each with its name looked up. Null is left out."""
    schema = expand(analysis, schema)
    if type(schema) is not OneOf:
        return [] if schema == NULL else [schema]
    return (
        [form for option in schema.options for form in forms(analysis, option, depth + 1)]
        if depth < _MAX_DEPTH
        else [ANY]
    )
