"""What a change of one column, or of one schema's field, affects: only the routes that carry or use it."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from seamline.answers.fields.lineage import Lineage, unread_contracts
from seamline.answers.impact.changes import Change
from seamline.answers.impact.spread import Spread
from seamline.answers.tables import route_steps
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.sql.tables import models, reach
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.syntax import ir


def spread_lineage(spread: Spread, analysis: Analysis, lineage: Lineage) -> bool:
    """False if the lineage is empty. It may be of an earlier revision, whose routes are then found again by path."""
    if not lineage:
        return False
    places = lineage.places()
    entries = {
        role: {_entry(lineage.analysis, one.location) for one in places if one.role == role}
        for role in ("server-use", "client-use")
    }
    weights = {_key(route): 1.0 for route in _reaching(lineage.analysis, entries["server-use"])}
    for carrier, field in lineage.carriers():
        if not field.field.hidden:
            weights.setdefault(_key(carrier.route), lineage.fields[field][0].confidence)
    routes = [
        (route, weights[_key(route)])
        for route in route_table(analysis).routes
        if route.handler and _key(route) in weights
    ]
    models = [one.model for one in lineage.columns]
    declared = [one.model.at for one in lineage.columns] or [one.field.at for one in lineage.fields if one.field.at]
    spread.from_field(
        declared[0], models, routes, sorted(entries["client-use"]), unread_contracts(lineage.analysis, lineage)
    )
    return True


def spread_name(spread: Spread, analysis: Analysis, name: str) -> bool:
    """Of `table.column`, `Model.attribute` or `Schema.field`. False if the name is none of these."""
    return "." in name and spread_lineage(spread, analysis, Lineage(analysis).from_name(name, with_columns=False))


def spread_changes(
    spread: Spread, now: Analysis, changes: list[Change], before: Analysis | None = None
) -> list[Change]:
    """Spreads those that change a column or a schema's field, and returns the others."""

    def is_field(change: Change) -> bool:
        lineages = (
            Lineage(one).from_declarations(list(_declarations(one, change)), with_columns=False)
            for one in (now, before)
            if one
        )
        return bool(change.member) and any(spread_lineage(spread, now, lineage) for lineage in lineages)

    return [change for change in changes if not is_field(change)]


def spread_columns_in(spread: Spread, now: Analysis, before: Analysis, file: str) -> bool:
    """For models that are declared in text, as Prisma's are. False, with nothing done, unless only columns changed."""
    if not any(model.key.file == file for model in models(now).by_key.values()):
        return False
    old, new = ((one.files.text(file) or b"").decode().split("\n") for one in (before, now))
    edits = [edit for edit in SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    lines = [(before, line) for _, start, end, _, _ in edits for line in range(start, end) if old[line].strip()]
    lines += [(now, line) for _, _, _, start, end in edits for line in range(start, end) if new[line].strip()]
    lineages = [Lineage(analysis).from_declarations([Anchor.in_text(file, line)]) for analysis, line in lines]
    return bool(lineages) and all(lineages) and all(spread_lineage(spread, now, lineage) for lineage in lineages)


def _declarations(analysis: Analysis, change: Change) -> Iterator[Anchor]:
    file, unit = change.entry.file, change.entry.unit
    for member in ir.children(analysis.unit(file, unit)):
        if type(member) is ir.Assign and ir.dotted(member.target) == change.member:
            yield Anchor(file, unit, member.target.n)


def _key(route: Route) -> object:
    return route.methods, route.pattern


def _entry(analysis: Analysis, place: Place) -> EntryPoint:
    offset = analysis.files.lines(place.file).offset(place.line, place.column)
    return EntryPoint(place.file, analysis.path_to(place.file, offset)[0])


def _reaching(analysis: Analysis, users: set[EntryPoint]) -> Iterator[Route]:
    """What only a dependency uses is left out: every signed-in request would be listed."""
    for route in route_table(analysis).routes if users else ():
        steps = reach(analysis, route_steps(route)) if route.handler else ()
        called = (step.invocation.callee.at for step in steps if not step.injected)
        if any(EntryPoint(at.file, at.unit) in users for at in called):
            yield route
