"""Which fields of schemas are filled from which columns, or stored into them. Equal names alone are no link."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from seamline.answers.fields.copies import copies_of
from seamline.answers.tables import route_steps, touches
from seamline.base.anchors import Anchor, Clue
from seamline.boundaries.fields.carriers import Carrier, carriers
from seamline.boundaries.sql.tables import models
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.schemas import Column, Field, Object
from seamline.index.field_runs import columns_of
from seamline.rules.analysis import Analysis

_LEAST_FIT = 0.5
_MAX_CARRIERS = 12  # of one object, whose tables are worked out


class ModelColumn(Struct, frozen=True):
    model: Model
    column: Column


class SchemaField(Struct, frozen=True):
    """A field in one object. A base class's field is a different one in each object that inherits it."""

    holder: Object
    field: Field


class Stored(Struct, frozen=True):
    """A schema's field stands for a column."""

    field: SchemaField
    column: ModelColumn
    evidence: EvidenceClass
    clue: Clue


class Storage:
    """Valid until the next edit."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._likeliest: dict[Object, list[tuple[Model, Carrier]]] = {}

    @cached_property
    def columns(self) -> list[ModelColumn]:
        known = models(self._analysis).by_key.values()
        return [ModelColumn(model, column) for model in known for column in columns_of(self._analysis, model)]

    @cached_property
    def fields(self) -> list[SchemaField]:
        return [SchemaField(holder, field) for holder in carriers(self._analysis) for field in holder.fields]

    def fields_of(self, stored: ModelColumn) -> Iterator[Stored]:
        column = stored.column
        copies = self._copies(column.at, column.attribute)
        for field in self.fields:
            is_named = field.field.source_name == column.attribute or field.field.column == column.at
            if (is_named or field.field.at in copies) and (
                link := self._link(field, stored, copies.get(field.field.at))
            ):
                yield link

    def columns_of(self, field: SchemaField) -> Iterator[Stored]:
        own = field.field
        copies = self._copies(own.at, own.source_name) if own.at else {}
        for stored in self.columns:
            is_named = stored.column.attribute == own.source_name or own.column == stored.column.at
            if (is_named or stored.column.at in copies) and (
                link := self._link(field, stored, copies.get(stored.column.at))
            ):
                yield link

    def _copies(self, declared: Anchor, name: str) -> dict[Anchor | None, Anchor]:
        """For each declaration that this one is copied from or into, where that happens."""
        copies = copies_of(self._analysis, declared, name)
        return {target if source == declared else source: at for source, target, at in copies}

    def _link(self, field: SchemaField, stored: ModelColumn, copied: Anchor | None) -> Stored | None:
        own, column, model = field.field, stored.column, stored.model
        is_declared = column.at in (own.at, own.column)
        is_shared = sum(other.column.at == column.at for other in self.columns) > 1 if is_declared or copied else False
        if is_shared and not self._fits_best(
            field.holder, model, [one.model for one in self.columns if one.column.at == column.at]
        ):
            return None  # a base class declares it for many models
        if is_declared:
            return Stored(field, stored, EvidenceClass.DECLARED, Clue(f"it is the column `{column.name}`", column.at))
        if copied:
            return Stored(field, stored, EvidenceClass.BOUND, Clue("one is copied into the other here", copied))
        likeliest = self._models_behind(field.holder) if own.column is None else []
        carrier = next((carrier for other, carrier in likeliest if other == model), None)
        if carrier is None or carrier.route.handler is None:
            return None
        verb = "reads" if carrier.side == "response" else "writes"
        clue = Clue(
            f"{carrier.label} {verb} `{model.name}`, whose attributes this schema repeats", carrier.route.handler.at
        )
        is_sole = len({other for other, _ in likeliest}) == 1
        return Stored(field, stored, EvidenceClass.CONVENTION if is_sole else EvidenceClass.ONE_OF_SEVERAL, clue)

    def _fits_best(self, holder: Object, model: Model, rivals: list[Model]) -> bool:
        return self._fit(holder, model) >= max(self._fit(holder, rival) for rival in rivals)

    def _fit(self, holder: Object, model: Model) -> tuple[float, float]:
        """The share of the object's fields that are attributes of the model; and the other way round."""
        attributes = {column.attribute for column in columns_of(self._analysis, model)}
        names = {field.source_name for field in holder.fields if not field.hidden}
        shared = len(names & attributes)
        return (shared / len(names), shared / len(attributes)) if shared else (0, 0)

    def _models_behind(self, holder: Object) -> list[tuple[Model, Carrier]]:
        """Of the models that an object's routes read for a response or write for a body, those that it fits best."""
        if holder not in self._likeliest:
            used: dict[Model, Carrier] = {}
            for carrier in [one for one in carriers(self._analysis)[holder] if one.side != "query"][:_MAX_CARRIERS]:
                for touch in touches(self._analysis, route_steps(carrier.route)):
                    is_fitting = carrier.side == "response" or "write" in touch.access
                    if isinstance(touch.model, Model) and is_fitting:
                        used.setdefault(touch.model, carrier)
            fits = {model: self._fit(holder, model) for model in used}
            best = max(fits.values(), default=(0, 0))
            self._likeliest[holder] = [
                (model, used[model]) for model, fit in fits.items() if fit == best and max(fit) >= _LEAST_FIT
            ]
        return self._likeliest[holder]
