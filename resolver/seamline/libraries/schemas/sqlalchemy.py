"""The columns of SQLAlchemy's and SQLModel's classes."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Model
from seamline.domain.schemas import Column
from seamline.domain.values import Class, Handle, Record, Value, literal, text
from seamline.libraries.orms import sqlalchemy_objects
from seamline.libraries.orms.sqlalchemy_models import BASES
from seamline.libraries.orms.sqlalchemy_statements import EXPRESSION
from seamline.libraries.schemas.python_types import TypeReader, last_name
from seamline.rules.call import Call
from seamline.rules.declarations import Annotation, annotation, fields
from seamline.rules.library import MEMBER
from seamline.rules.schemas.library import FieldContext, SchemaLibrary, field_run
from seamline.syntax import ir

library = SchemaLibrary("python")
_COLUMNS = ("Column", "mapped_column")


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    return mapped_columns(run, Class(model.key))


@library.attribute(BASES, MEMBER)
def mapped_attribute(call: Call) -> Value | None:
    """A column knows its names, after which code may name a parameter."""
    found = sqlalchemy_objects.member(call)
    if type(found) is Handle and found.kind == EXPRESSION and type(call.this) is Class:
        for column in mapped_columns(field_run(call), call.this, call.name):
            found.fields.update(name=text(column.name), key=text(column.attribute))
    return found


def mapped_columns(run: FieldContext, cls: Class, only: str | None = None) -> Iterator[Column]:
    is_sqlmodel = any(base.endswith(".SQLModel") for base in run.info(cls).externals)
    for slot in {
        slot.name: slot
        for holder in reversed(run.info(cls).lineage)
        for slot in fields(run, holder)
        if only in (None, slot.name)
    }.values():
        calls = [node for node in ir.walk(slot.written) if type(node) is ir.Call] if slot.written else []
        made = [
            annotation(run, node, slot.frame) for node in calls if ir.dotted(node.callee).endswith((*_COLUMNS, "Field"))
        ]
        declared = slot.declared()
        is_plain = slot.written is None or (
            is_sqlmodel and not ir.dotted(calls[0].callee if calls else None).endswith("Relationship")
        )
        is_annotated = last_name(declared) == "Mapped" or (
            is_sqlmodel and slot.node.type is not None and last_name(declared) != "ClassVar"
        )
        is_made = any(ir.dotted(node.callee).endswith(_COLUMNS) for node in calls)
        if not slot.name.startswith("__") and (is_made or (is_annotated and is_plain)):
            name = next(filter(None, map(_stated_name, made)), slot.name)
            yield Column(slot.name, name, slot.at, TypeReader(run, "response").schema(declared))


def _stated_name(made: Annotation) -> str | None:
    if made.path.endswith("Field"):
        given = made.argument(None, "sa_column_kwargs")
        return literal(given.fields.get("name")) if type(given) is Record else None
    return literal(made.argument(0)) or literal(made.argument(None, "name"))
