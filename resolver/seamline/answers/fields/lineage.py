"""Every place of a field: its column, the server's schemas and uses, and the client's types and uses.

From wherever it is asked, the search goes down to the columns, and then up again from those.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from msgspec import Struct

from seamline.answers.fields.places import name_place
from seamline.answers.fields.storage import ModelColumn, SchemaField, Storage
from seamline.answers.gaps.caveats import route_caveats
from seamline.answers.gaps.shapes import counted
from seamline.answers.shapes import Answer
from seamline.answers.tables import route_steps, touches
from seamline.base.anchors import TEXT_UNIT, Anchor, Clue, Place
from seamline.boundaries.fields.carriers import Carrier, carriers
from seamline.boundaries.fields.contracts import forms, route_contract
from seamline.boundaries.fields.pairing import forms_at, pairs_of
from seamline.boundaries.fields.traffic import Traffic, all_traffic, traffic_to
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Data, Evidence
from seamline.domain.schemas import ANY, ListOf, MapOf, Object, Schema
from seamline.index.components import component_of
from seamline.rules.analysis import Analysis
from seamline.semantics.references.search import references_at
from seamline.source.paths import language_of
from seamline.syntax import ir

Role = Literal["column", "schema", "server-use", "client-type", "client-use"]


class FieldPlace(Data, frozen=True):
    location: Place
    name: str
    role: Role
    confidence: float
    evidence_class: str
    evidence: tuple[Evidence, ...]


class LineageAnswer(Answer, frozen=True):
    places: tuple[FieldPlace, ...] = ()


class ClientField(Struct, frozen=True):
    """A place where a client names a server's field."""

    at: Anchor
    name: str
    role: Role
    field: SchemaField
    traffic: Traffic


def client_fields(analysis: Analysis, traffic: Traffic, name: str | None = None) -> Iterator[ClientField]:
    for pair in pairs_of(analysis, traffic):
        for own in (field for field in pair.client.fields if field.at and name in (None, field.name)):
            for field in _schema_fields(pair.server, own.name):
                assert own.at
                yield ClientField(own.at, own.name, "client-type" if pair.is_declared else "client-use", field, traffic)
    for read in (read for read in traffic.exchange.reads if name in (None, read.steps[-1])):
        for field in _schema_fields(forms_at(analysis, traffic.contract.response, read.steps[:-1]), read.steps[-1]):
            yield ClientField(read.at, read.steps[-1], "client-use", field, traffic)


def _schema_fields(server: Iterable[Schema], name: str) -> list[SchemaField]:
    return [SchemaField(form, field) for form in server if type(form) is Object and (field := form.field(name))]


def name_at(analysis: Analysis, file: str, offset: int) -> tuple[list[Anchor], str]:
    """The anchors that the name at a position may be known by, and the name, unless it is part of a longer text."""
    unit, path = analysis.path_to(file, offset) if language_of(file) else ("", [])
    if not path:
        return [Anchor.in_text(file, analysis.files.lines(file).position(offset)[0])], ""
    node, entry = path[-1], path[-2] if len(path) > 1 and type(path[-2]) is ir.Entry else None
    key = entry.key if entry and analysis.span(Anchor(file, unit, entry.key.n))[1] >= offset else None
    nodes = [key, entry] if key and entry else [node]
    name = key.value if type(key) is ir.Str else node.name if type(node) is ir.Member else ir.dotted(node)
    return [Anchor(file, unit, one.n) for one in nodes], name


class Lineage:
    """Give it where to start, then take `places` or `carriers`."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self._storage = analysis, Storage(analysis)
        self.columns: dict[ModelColumn, tuple[EvidenceClass, Clue]] = {}
        self.fields: dict[SchemaField, tuple[EvidenceClass, Clue]] = {}

    def __bool__(self) -> bool:
        return bool(self.columns or self.fields)

    # Where to start

    def from_position(self, file: str, offset: int, *, may_be_use: bool = True) -> Lineage:
        analysis = self.analysis
        anchors, name = name_at(analysis, file, offset)
        if not self.from_declarations(anchors) and language_of(file) == "typescript":
            named = (one for traffic in all_traffic(analysis) for one in client_fields(analysis, traffic, name or None))
            here = [one for one in named if one.at in anchors and (name or _holds(analysis, one, offset))]
            self._from_fields([one.field for one in here])
        for found in references_at(analysis, file, offset) if may_be_use and not self and name else ():
            if found.kind == "declaration":
                self.from_position(found.file, found.start, may_be_use=False)
        return self

    def from_name(self, dotted: str, *, with_columns: bool = True) -> Lineage:
        """`table.column`, `Model.attribute` or `Schema.field`."""
        owner, _, name = dotted.rpartition(".")
        self._from_columns(
            one
            for one in self._storage.columns
            if (owner == one.model.name or owner.lower() == (one.model.table or "").lower())
            and name in (one.column.attribute, one.column.name)
        )
        if owner and not self:
            inherited = [one for one in self._storage.fields if name in (one.field.name, one.field.source_name)]
            self._from_fields(
                [one for one in inherited if any(field.at and field.at.unit == owner for field in one.holder.fields)],
                with_columns=with_columns,
            )
        return self

    def from_declarations(self, anchors: list[Anchor], *, with_columns: bool = True) -> Lineage:
        """Without `with_columns`, a schema's field does not lead on to its column, nor to that one's other fields."""
        self._from_columns(one for one in self._storage.columns if one.column.at in anchors)
        self._from_fields([one for one in self._storage.fields if one.field.at in anchors], with_columns=with_columns)
        return self

    def _from_fields(self, fields: list[SchemaField], *, with_columns: bool = True) -> None:
        for field in fields:
            if field.field.at and field not in self.fields:
                self.fields[field] = EvidenceClass.DECLARED, Clue("declared here", field.field.at)
                links = list(self._storage.columns_of(field)) if with_columns else []
                fresh = [link for link in links if link.column not in self.columns]
                self._from_columns(link.column for link in fresh)
                self.columns.update((link.column, (link.evidence, link.clue)) for link in fresh)

    def _from_columns(self, columns: Iterable[ModelColumn]) -> None:
        for column in columns:
            self.columns.setdefault(
                column, (EvidenceClass.DECLARED, Clue(f"a column of `{column.model.name}`", column.model.at))
            )
            for link in self._storage.fields_of(column):
                self.fields.setdefault(link.field, (link.evidence, link.clue))

    # What was found

    def carriers(self) -> list[tuple[Carrier, SchemaField]]:
        by_object = carriers(self.analysis)
        return [(carrier, field) for field in self.fields for carrier in by_object.get(field.holder, ())]

    def places(self) -> tuple[FieldPlace, ...]:
        analysis, found = self.analysis, dict[Place, FieldPlace]()
        declarations: list[tuple[FieldPlace, Role]] = []

        def add(
            at: Anchor,
            written: str,
            name: str,
            role: Role,
            grade: EvidenceClass,
            clues: list[Clue],
            used_as: Role | None,
        ) -> None:
            place = name_place(analysis, at, written)
            if place not in found:
                evidence = tuple(Evidence(clue.text, analysis.place(clue.at)) for clue in clues)
                found[place] = FieldPlace(place, name, role, grade.confidence, grade.label, evidence)
                declarations.extend([(found[place], used_as)] if used_as and at.unit != TEXT_UNIT else [])

        for one, (grade, clue) in self.columns.items():
            add(
                one.column.at,
                one.column.attribute,
                f"{one.model.table or one.model.name}.{one.column.name}",
                "column",
                grade,
                [clue],
                "server-use",
            )
        for field, (grade, clue) in self.fields.items():
            if field.field.at:
                is_read = type(analysis.node(field.field.at)) is ir.Member
                add(
                    field.field.at,
                    field.field.source_name,
                    field.field.name,
                    "server-use" if is_read else "schema",
                    grade,
                    [clue],
                    "server-use",
                )
        for client in self._client_fields():
            link, (grade, clue) = client.traffic.linked.links[0], self.fields[client.field]
            weaker = min(grade, link.evidence, key=lambda one: one.confidence)
            clues = [clue, Clue(f"it travels with {client.traffic.label}", client.traffic.site)]
            add(
                client.at,
                client.name,
                client.name,
                client.role,
                weaker,
                clues,
                "client-use" if client.role == "client-type" else None,
            )
        for declaration, role in declarations:
            for use in _uses(analysis, declaration, role):
                found.setdefault(use.location, use)
        return tuple(sorted(found.values(), key=lambda one: (get_args(Role).index(one.role), one.location)))

    def _client_fields(self) -> Iterator[ClientField]:
        routes = list({id(carrier.route): carrier.route for carrier, _ in self.carriers()}.values())
        names = {name for field in self.fields for name in (field.field.name, *field.field.aliases)}
        for traffic in traffic_to(self.analysis, routes) if routes else ():
            yield from (
                one for name in names for one in client_fields(self.analysis, traffic, name) if one.field in self.fields
            )


def _holds(analysis: Analysis, client: ClientField, offset: int) -> bool:
    place = name_place(analysis, client.at, client.name)
    line, column = analysis.files.lines(place.file).position(offset)
    return line == place.line and place.column <= column <= place.end_column


def _uses(analysis: Analysis, declaration: FieldPlace, role: Role) -> Iterator[FieldPlace]:
    at = declaration.location
    evidence = (*declaration.evidence, Evidence("it refers to this declaration", at))
    for use in references_at(analysis, at.file, analysis.files.lines(at.file).offset(at.line, at.column)):
        if use.basis != "unresolved" and use.kind not in ("import", "doc") and not analysis.files.is_test(use.file):
            written = (analysis.files.text(use.file) or b"")[use.start : use.end].decode()
            place = analysis.place_between(use.file, use.start, use.end)
            # Both sides may share one type.
            is_shown = language_of(use.file) == "typescript" and component_of(
                analysis, use.file, analysis.path_to(use.file, use.start)[0]
            )
            own: Role = "client-use" if is_shown else role
            yield FieldPlace(place, written, own, declaration.confidence, declaration.evidence_class, evidence)


def lineage_at(analysis: Analysis, file: str, offset: int) -> LineageAnswer:
    return _answer(analysis, Lineage(analysis).from_position(file, offset))


def lineage_of_name(analysis: Analysis, dotted: str) -> LineageAnswer:
    return _answer(analysis, Lineage(analysis).from_name(dotted))


def _answer(analysis: Analysis, lineage: Lineage) -> LineageAnswer:
    caveats = [*route_caveats(analysis), *unread_contracts(analysis, lineage)]
    if lineage.fields and not lineage.columns:
        caveats.append(
            "no column was found for this field: it may be computed, or copied in a way that is not followed"
        )
    return LineageAnswer(lineage.places(), caveats=tuple(caveats))


def unread_contracts(analysis: Analysis, lineage: Lineage) -> list[str]:
    """A caveat, if routes that use the column's table send something that could not be read."""
    routes = routes_that_may_carry(analysis, lineage)
    if not routes:
        return []
    shown = ", ".join(f"{route.methods[0]} `{route.pattern}`" for route in routes[:3])
    unread = counted(len(routes), "response")
    return [f"it may also be in {unread} that could not be read, of routes that use its table: {shown}"]


def routes_that_may_carry(analysis: Analysis, lineage: Lineage) -> list[Route]:
    wanted, known = {one.model for one in lineage.columns}, {carrier.route.handler for carrier, _ in lineage.carriers()}
    routes = []
    for route in route_table(analysis).routes if wanted else ():
        if (
            route.handler
            and route.handler not in known
            and not route.alias
            and _is_opaque(analysis, route_contract(analysis, route).response)
        ):
            direct = (
                touch
                for touch in touches(analysis, route_steps(route))
                if not (touch.first[0].injected or touch.first[0].deferred)
            )
            routes += [route] if any(touch.model in wanted for touch in direct) else []
    return routes


def _is_opaque(analysis: Analysis, schema: Schema, depth: int = 0) -> bool:
    for form in forms(analysis, schema):
        if form in (ANY, MapOf(ANY)) or (type(form) is Object and form.is_open):
            return True
        if type(form) is ListOf and depth < 2 and _is_opaque(analysis, form.item, depth + 1):
            return True
        # An unknown field is mostly one value, so only lists and objects are looked into.
        held = (field.schema for field in form.fields) if type(form) is Object and depth < 2 else ()
        if any(_is_opaque(analysis, one, depth + 1) for one in held if isinstance(one, ListOf | Object)):
            return True
    return False
