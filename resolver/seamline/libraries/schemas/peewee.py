"""The columns of Peewee's models."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Model
from seamline.domain.schemas import Column
from seamline.domain.values import Class, literal
from seamline.rules.declarations import annotation, fields
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.syntax import ir

library = SchemaLibrary("python")


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    for slot in (slot for holder in reversed(run.info(Class(model.key)).lineage) for slot in fields(run, holder)):
        made = annotation(run, slot.written, slot.frame) if type(slot.written) is ir.Call else None
        if made and made.path.startswith(("peewee.", "playhouse.")) and made.path.endswith("Field"):
            usual = f"{slot.name}_id" if made.path.endswith("ForeignKeyField") else slot.name
            yield Column(slot.name, literal(made.argument(None, "column_name", "db_column")) or usual, slot.at)
