"""The columns of TypeORM's entities, and of other models that are classes with a decorator on each column."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import TEXT_UNIT
from seamline.domain.facts import Model
from seamline.domain.schemas import Column
from seamline.domain.values import Class, Record, literal
from seamline.rules.declarations import fields
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.rules.schemas.typescript import TypeReader

library = SchemaLibrary("typescript")
_DECORATORS = ("Column", "Property", "PrimaryKey", "Prop")


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    lineage = run.info(Class(model.key)).lineage if model.key.unit != TEXT_UNIT else ()
    for slot in (slot for holder in reversed(lineage) for slot in fields(run, holder)):
        for mark in [mark for mark in slot.annotations() if mark.path.endswith(_DECORATORS)][:1]:
            given = run.merged(*(argument for argument in mark.arguments if type(argument) is Record)).fields
            stated = next(filter(None, (literal(given.get(key)) for key in ("name", "field", "fieldName"))), None)
            usual = f"{slot.name}Id" if mark.path.endswith("JoinColumn") else slot.name
            yield Column(slot.name, stated or usual, slot.at, TypeReader(run, slot.at).schema(slot.node.type))
