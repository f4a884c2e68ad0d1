"""The columns of models that list them in an object literal: Drizzle's, Sequelize's and Mongoose's."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import TEXT_UNIT, Anchor
from seamline.domain.facts import Model
from seamline.domain.schemas import Column
from seamline.rules.context import Project
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.semantics.program import headers
from seamline.syntax import ir

library = SchemaLibrary("typescript")


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    for unit, listed in list(column_literals(run.project, model))[:1] if model.key.unit != TEXT_UNIT else ():
        for entry in listed.entries:
            if type(entry) is ir.Entry and type(key := entry.key) is ir.Str:
                yield Column(key.value, _stated_name(entry.value) or key.value, Anchor(model.key.file, unit, key.n))


def column_literals(project: Project, model: Model) -> Iterator[tuple[str, ir.Fields]]:
    """That of `Book.init(...)`; of the call that makes the model; or of the schema that this call is given."""
    file, own = model.key.file, model.key.unit
    known = headers(project, file)
    for unit in (key for key, header in known.items() if header.mentions("init")):
        names = (f"{model.name}.init", *(("this.init", "super.init") if known[unit].owner == own else ()))
        calls = (node for node in ir.walk(project.unit(file, unit)) if type(node) is ir.Call)
        yield from ((unit, listed) for call in calls if ir.dotted(call.callee) in names for listed in _given(call))
    holders = (node for node in reversed(project.nodes_down_to(model.key)) if isinstance(node, ir.Call | ir.Assign))
    for making in (node for holder in list(holders)[:1] for node in ir.walk(holder) if type(node) is ir.Call):
        yield from ((own, listed) for listed in _given(making))
        for name in (argument.id for argument in making.args if type(argument) is ir.Name and argument.id in known):
            schema = project.unit(file, name)
            if type(schema) is ir.Assign and type(schema.value) is ir.Call:
                yield from ((name, listed) for listed in _given(schema.value))


def _given(call: ir.Call) -> Iterator[ir.Fields]:
    """The literals among a call's first arguments, or that a function there returns."""
    for argument in call.args[:2]:
        match argument:
            case (ir.Fields() as listed) | ir.Func(body=(ir.Return(value=ir.Fields() as listed),)):
                yield listed


def _stated_name(definition: ir.Node) -> str | None:
    """As in `text("book_title").notNull()`, or `{ field: "book_title" }`."""
    while (
        type(definition) is ir.Call and type(definition.callee) is ir.Member and type(definition.callee.obj) is ir.Call
    ):
        definition = definition.callee.obj
    for part in ir.children(definition) if type(definition) is ir.Fields else (definition,):
        match part:
            case ir.Entry(key=ir.Str(value="field"), value=ir.Str(value=name)) | ir.Call(args=(ir.Str(value=name), *_)):
                return name
    return None
