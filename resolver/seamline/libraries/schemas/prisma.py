"""Prisma: the columns of its models, the rows that its client returns, and the types that it generates."""

from __future__ import annotations

import re

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Model
from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    INTEGER,
    NULL,
    NUMBER,
    STRING,
    Column,
    Field,
    ListOf,
    Object,
    Scalar,
    Schema,
    one_of,
)
from seamline.domain.values import FALSE, NOTHING, RUNTIME, TRUE, Record, Value, join, literal, options
from seamline.libraries.orms.prisma_schema import SchemaModel, model_named
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.schemas.handlers import leaks
from seamline.rules.schemas.library import FieldContext, SchemaLibrary, schema_value
from seamline.rules.schemas.literals import described
from seamline.rules.schemas.typescript import FOREIGN_TYPE

library = SchemaLibrary("typescript")
_DELEGATE = "@prisma/client.<delegate>"
_TYPES: dict[str, Schema] = {
    "String": STRING,
    "Int": INTEGER,
    "Float": NUMBER,
    "Boolean": BOOLEAN,
    "DateTime": Scalar("string", "date-time"),
}
_DECLARATION = re.compile(r'\s*(\w+)\s+(\w+)(\[\]|\?)?(?:.*?@map\(\s*(?:name\s*:\s*)?"([^"]*)")?')
_MAX_DEPTH = 4


@query
def _columns(project: Project, name: str, file: str) -> tuple[Column, ...]:
    model, lines = model_named(project, name, file), (project.files.text(file) or b"").decode().split("\n")
    columns = []
    for number, line in enumerate(lines[model.at.node + 1 :], model.at.node + 1) if model else ():
        if line.lstrip().startswith("}"):
            break
        match = _DECLARATION.match(line)
        if match and model and match[1] in model.fields and not _related(project, model, match[1]):
            schema = _TYPES.get(match[2], ANY)
            schema = ListOf(schema) if match[3] == "[]" else one_of((schema, NULL)) if match[3] else schema
            columns.append(Column(match[1], match[4] or match[1], Anchor.in_text(file, number), schema))
    return tuple(columns)


def _related(project: Project, model: SchemaModel, name: str) -> SchemaModel | None:
    related = model_named(project, model.fields.get(name, ""), model.at.file)
    return related if related and related.name == model.fields[name] else None


def _fields(project: Project, model: SchemaModel) -> list[Field]:
    return [
        Field(one.attribute, one.schema, True, one.at, column=one.at)
        for one in _columns(project, model.name, model.at.file)
    ]


@library.columns
def columns(run: FieldContext, model: Model) -> tuple[Column, ...]:
    return _columns(run.project, model.name, model.key.file) if model.key.file.endswith(".prisma") else ()


@library.function(FOREIGN_TYPE)
def generated_type(call: Call) -> Value | None:
    package, _, name = (literal(call.argument(0)) or "").rpartition(".")
    model = model_named(call.run.project, name, call.at.file) if "prisma" in package else None
    return (
        schema_value(call.run, Object(tuple(_fields(call.run.project, model))))
        if model and model.name == name
        else None
    )


@library.method(_DELEGATE, "findMany", "findFirst", "findFirstOrThrow", "findUnique", "findUniqueOrThrow")
@library.method(_DELEGATE, "create", "update", "upsert", "delete")
def rows(call: Call) -> Value:
    run = call.run
    run.emit(*leaks(*call.arguments))
    model = model_named(run.project, *call.handle.state) if call.handle.state else None
    row = _row(run, model, call.argument(0), 0) if model else RUNTIME
    return (
        run.seq((), row)
        if call.name == "findMany"
        else join((row, NOTHING))
        if call.name in ("findFirst", "findUnique")
        else row
    )


def _row(run: Context, model: SchemaModel, arguments: Value, depth: int) -> Value:
    given = run.merged(NOTHING if arguments == TRUE else arguments)
    selected, included, omitted = (run.merged(given.fields.get(key, NOTHING)) for key in ("select", "include", "omit"))
    is_selected = all(type(one) is Record for one in options(given.fields.get("select", NOTHING)))
    chosen = {name: held for name, held in (selected.fields | included.fields).items() if held != FALSE}
    kept = (
        field
        for field in _fields(run.project, model)
        if (field.name in chosen if is_selected else omitted.fields.get(field.name) != TRUE)
    )
    # An extension of the client may add computed fields.
    is_open = given.rest or selected.rest or included.rest or real_files(run.project, "typescript", "needs")
    row = described(run, kept, RUNTIME if is_open else None)
    for name, held in chosen.items():
        related = _related(run.project, model, name) if name in model.fields and depth < _MAX_DEPTH else None
        if related:
            inner = _row(run, related, held, depth + 1)
            row.fields[name] = run.seq((), inner) if _is_list(run.project, model, name) else join((inner, NOTHING))
        else:
            row.fields.setdefault(name, RUNTIME)
    return row


def _is_list(project: Project, model: SchemaModel, name: str) -> bool:
    lines = (project.files.text(model.at.file) or b"").decode().split("\n")[model.at.node + 1 :]
    return next((match[3] == "[]" for match in map(_DECLARATION.match, lines) if match and match[1] == name), False)
