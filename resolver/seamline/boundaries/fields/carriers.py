"""Which routes carry each object of a schema, in a request or in a response."""

from __future__ import annotations

from msgspec import Struct

from seamline.base.limits import MAX_SCHEMA_OBJECTS
from seamline.base.memo import query
from seamline.boundaries.fields.contracts import forms, route_contract
from seamline.boundaries.fields.pairing import Side, inside
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.schemas import Object, Schema, one_of
from seamline.rules.analysis import Analysis


class Carrier(Struct, frozen=True):
    route: Route
    method: str
    side: Side

    @property
    def label(self) -> str:
        return f"{self.method} `{self.route.pattern}`"


@query
def carriers(analysis: Analysis) -> dict[Object, list[Carrier]]:
    """It reads the contract of every route."""
    by_object: dict[Object, list[Carrier]] = {}
    for route in (route for route in route_table(analysis).routes if route.handler and not route.alias):
        for method in route.methods:
            contract = route_contract(analysis, route, method)
            response = one_of((contract.response, contract.documented or contract.response))
            sides: dict[Side, Schema] = {"query": contract.query, "body": contract.body, "response": response}
            for side, schema in sides.items():
                for holder in _objects_in(analysis, schema):
                    by_object.setdefault(holder, []).append(Carrier(route, method, side))
    return by_object


@query
def _objects_in(analysis: Analysis, schema: Schema) -> tuple[Object, ...]:
    """Breadth first."""
    pending, objects = [schema], dict[Object, None]()
    seen = set(pending)
    for current in pending:
        for form in forms(analysis, current) if len(objects) < MAX_SCHEMA_OBJECTS else ():
            if type(form) is Object and form.fields:
                objects[form] = None
            fresh = list(dict.fromkeys(inner for _, inner in inside(form) if inner not in seen))
            seen.update(fresh)
            pending += fresh
    return tuple(objects)
