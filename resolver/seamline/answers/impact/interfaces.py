"""What a change does to the server's interface: its routes, and what they take and return."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from seamline.answers.impact.shapes import Reshaped
from seamline.answers.listings import route_rows
from seamline.answers.shapes import RouteRow
from seamline.boundaries.fields.contracts import forms, route_contract
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.sql.tables import models
from seamline.domain.facts import Model
from seamline.domain.schemas import ListOf, MapOf, Object, Scalar, Schema
from seamline.index.field_runs import columns_of
from seamline.rules.analysis import Analysis

_MAX_DEPTH = 4


def routes_only_in(analysis: Analysis, other: Analysis) -> tuple[RouteRow, ...]:
    """A route is its method and path. Renaming a parameter or a handler makes no new one."""
    known = {_address(route, method) for route in route_table(other).routes for method in route.methods}
    lacking = {
        (method, str(route.pattern)): route
        for route in route_table(analysis).routes
        for method in route.methods
        if _address(route, method) not in known
    }
    return tuple(row for row in route_rows(analysis, lacking.values()) if (row.method, row.path) in lacking)


def _address(route: Route, method: str) -> tuple[object, ...]:
    return method, route.protocol, tuple(token if isinstance(token, str) else None for token in route.pattern.tokens)


def changed_contracts(now: Analysis, before: Analysis, affected: Iterable[Route]) -> tuple[Reshaped, ...]:
    old_routes = {_address(route, method): route for route in route_table(before).routes for method in route.methods}
    reshaped: dict[str, Reshaped] = {}
    for route in affected:
        for method in route.methods:
            old = old_routes.get(_address(route, method))
            if old and route.handler and not route.alias:
                changes = differences(_members(before, old, method), _members(now, route, method))
                subject = f"{method} {route.pattern}"
                reshaped[subject] = Reshaped(subject, now.place(route.handler.at), tuple(changes))
    return tuple(entry for _, entry in sorted(reshaped.items()) if entry.changes)


def changed_columns(now: Analysis, before: Analysis) -> tuple[Reshaped, ...]:
    """Of all the tables that both have, as a model may inherit its columns from any file."""
    new, old = models(now).by_table, models(before).by_table
    compared = (
        Reshaped(
            model.table or name,
            now.place(model.at),
            tuple(differences(_columns(before, old[name]), _columns(now, model))),
        )
        for name, model in sorted(new.items())
        if name in old
    )
    return tuple(entry for entry in compared if entry.changes)


def _columns(analysis: Analysis, model: Model) -> dict[str, str]:
    return {
        column.name: described(analysis, column.schema, is_required=False) for column in columns_of(analysis, model)
    }


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[str]:
    """Between two mappings of dotted names to descriptions. A name that came or went stands for those below it."""
    for name in sorted({*old, *new}):
        parent = name.rpartition(".")[0]
        if old.get(name) == new.get(name) or (parent in old) != (parent in new):
            continue
        if name not in old:
            yield f"+ {name}" + (f": {new[name]}" if new[name] else "")
        else:
            yield f"{name}: {old[name] or 'any'} → {new[name] or 'any'}" if name in new else f"- {name}"


def _members(analysis: Analysis, route: Route, method: str) -> dict[str, str]:
    contract = route_contract(analysis, route, method)
    parts = {"query": contract.query, "body": contract.body, "response": contract.response}
    return {name: kind for part, schema in parts.items() for name, kind in _flattened(analysis, part, schema, 0)}


def _flattened(analysis: Analysis, name: str, schema: Schema, depth: int) -> Iterator[tuple[str, str]]:
    """Every field below the schema, by its dotted name."""
    for form in forms(analysis, schema) if depth < _MAX_DEPTH else ():
        if isinstance(form, ListOf | MapOf):
            yield from _flattened(analysis, name, form.item if isinstance(form, ListOf) else form.value, depth + 1)
        for field in form.fields if type(form) is Object else ():
            yield f"{name}.{field.name}", described(analysis, field.schema, is_required=field.required)
            yield from _flattened(analysis, f"{name}.{field.name}", field.schema, depth + 1)


def described(analysis: Analysis, schema: Schema, *, is_required: bool) -> str:
    kinds = [
        " | ".join(map(repr, form.choices)) or form.format or form.type
        if type(form) is Scalar
        else "list"
        if type(form) is ListOf
        else "object"
        for form in forms(analysis, schema)
    ]
    written = " | ".join(dict.fromkeys(kind or "any" for kind in kinds)) if any(kinds) else ""
    return ", ".join(filter(None, (written, "required" * is_required)))
