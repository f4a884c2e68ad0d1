"""Mongoose's schemas and models, with NestJS's decorators for them. A collection counts as a table."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.texts import as_text
from seamline.domain.values import NOTHING, Class, External, Function, Handle, Value, items, literal, present
from seamline.libraries.orms.declaring_calls import WrittenCall, calls_named
from seamline.libraries.orms.plurals import mongoose_plural
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import annotations_of, fields, real_files
from seamline.rules.library import Library
from seamline.rules.queries import entries
from seamline.source.paths import shared_depth

MODEL, CONNECTION, _SCHEMA = "mongoose.Model", "mongoose.Connection", "mongoose.Schema"
_NEST = "@nestjs/mongoose"
_MAX_DEPTH = 5

library = Library("typescript")
library.alias("mongoose", "mongoose.default")


class Declaration(Struct, frozen=True):
    """`references` maps a path to the model that it refers to. `functions` are keyed as in `statics.name`."""

    model: Model
    references: dict[str, str]
    functions: dict[str, Function]


@library.function(_SCHEMA)
def schema(call: Call) -> Value:
    """Its fields are `ref.<path>`, `collection`, and its functions, such as `statics.name`."""
    options = dict(entries(call.argument(1)))
    added = {
        f"{group}.{name}": one for group in ("statics", "methods") for name, one in entries(options.get(group, NOTHING))
    }
    references = dict(_references(call.argument(0), "ref", 0))
    return call.make(_SCHEMA, collection=options.get("collection", NOTHING), **references, **added)


def _references(definition: Value, path: str, depth: int) -> Iterator[tuple[str, Value]]:
    for one in items(definition) if depth < _MAX_DEPTH else ():
        if type(one) is Handle and one.kind == _SCHEMA:
            yield from ((path + name[3:], held) for name, held in one.fields.items() if name.startswith("ref."))
        for key, inner in entries(one):
            if key == "ref":
                yield path, inner
            else:
                yield from _references(inner, path if key in ("type", "of") and depth else f"{path}.{key}", depth + 1)


def _additions(project: Project, made: Handle) -> Iterator[tuple[str, Value]]:
    """What the calls of a schema's methods, in its own file, add to its fields."""
    file = made.identity.at.file if made.identity else None
    for call in calls_named(project, file, "static", "method", "virtual", "add", "set") if file else ():
        if not any(
            type(one) is Handle and one.identity == made.identity for one in present(call.evaluate(call.receiver))
        ):
            continue
        first, second = call.argument(0), call.argument(1)
        name = literal(first)
        if call.name in ("virtual", "add"):
            yield from _references(second, f"ref.{name}", 1) if name else _references(first, "ref", 0)
        elif call.name != "set":
            yield from ((f"{call.name}s.{key}", one) for key, one in ([(name, second)] if name else entries(first)))
        elif name == "collection":
            yield name, second


@library.function(f"{_NEST}.SchemaFactory.createForClass")
def schema_of_class(call: Call) -> Value:
    run, cls = call.run, call.argument(0)
    if type(cls) is not Class:
        return call.make(_SCHEMA)
    options = [mark.argument(0) for mark in annotations_of(run, cls) if mark.path == f"{_NEST}.Schema"]
    slots = (slot for holder in run.info(cls).lineage for slot in fields(run, holder))
    props = {
        slot.name: mark.argument(0) for slot in slots for mark in slot.annotations() if mark.path == f"{_NEST}.Prop"
    }
    return schema(Call(run, _SCHEMA, None, [run.record(props), *options], {}, call.at))


def _declaration(call: WrittenCall, name: str, written: Value, collection: Value, at: Anchor) -> Declaration:
    made = next((one for one in present(written) if type(one) is Handle and one.kind == _SCHEMA), None)
    held = made.fields | dict(_additions(call.run.project, made)) if made else {}
    given = collection if present(collection) else held.get("collection", NOTHING)
    if present(given):
        model = Model(at, name, literal(given), at)
    else:
        model = Model(at, name, mongoose_plural(name), at, EvidenceClass.CONVENTION)
    references, functions = {}, {}
    for key, value in held.items():
        if key.startswith("ref."):
            value = call.run.call(value) if type(value) is Function else value
            references[key[4:]] = literal(value) or (value.state if type(value) is Handle else "")
        elif type(value) is Function:
            functions[key] = Function(value.at)
        elif key in ("statics", "methods"):
            functions |= {f"{key}.{own}": Function(one.at) for own, one in entries(value) if type(one) is Function}
    return Declaration(model, references, functions)


@query
def _declared_in(project: Project, file: str) -> tuple[Declaration, ...]:
    declared = []
    for call in calls_named(project, file, "model", "forFeature"):
        callee = call.evaluate(call.node.callee)
        path = callee.path if type(callee) is External else ""
        if path == f"{_NEST}.MongooseModule.forFeature":
            for options in (dict(entries(one)) for one in items(call.argument(0))):
                if name := literal(options.get("name")):
                    given, collection = (options.get(key, NOTHING) for key in ("schema", "collection"))
                    at = next(part.at for part in as_text(options["name"]).parts) or call.frame.at(call.node)
                    declared.append(_declaration(call, name, given, collection, at))
        elif len(call.node.args) > 1 and (name := literal(call.argument(0))):
            written = call.argument(1)
            if path.startswith("mongoose.") or (type(written) is Handle and written.kind == _SCHEMA):
                declared.append(_declaration(call, name, written, call.argument(2), call.frame.at(call.node.args[0])))
    return tuple(declared)


@query
def _declared(project: Project) -> tuple[Declaration, ...]:
    files = set(real_files(project, "typescript", "mongoose"))
    declaring = (
        [file for file in real_files(project, "typescript", "model", "forFeature") if file in files] if files else []
    )
    return tuple(one for file in declaring for one in _declared_in(project, file))


@library.models
def models(project: Project) -> Iterator[Model]:
    return iter({one.model.key: one.model for one in _declared(project)}.values())


@query
def declaration_named(project: Project, name: str, near: str) -> Declaration | None:
    named = (one for one in _declared(project) if one.model.name == name)
    return max(named, key=lambda one: shared_depth(one.model.at.file, near), default=None)
