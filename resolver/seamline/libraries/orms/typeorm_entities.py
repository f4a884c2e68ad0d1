"""TypeORM's entities: their tables and their relations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import NOTHING, TRUE, Class, Function, Record, Value, is_nothing, literal
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, classes_mentioning, fields, real_files
from seamline.rules.library import Library
from seamline.semantics.users import mentions_of_imported

library = Library("typescript")
SCHEMA = "typeorm.EntitySchema"
_RELATIONS = tuple(f"typeorm.{name}" for name in ("OneToOne", "OneToMany", "ManyToOne", "ManyToMany"))
_ENTITIES = ("Entity", "ViewEntity", "ChildEntity")


class Relation(Struct, frozen=True):
    target: Class | str
    is_eager: bool


@library.models
def models(project: Project) -> Iterator[Model]:
    return iter(entities(project))


@query
def entities(project: Project) -> tuple[Model, ...]:
    if not project.files.with_word("typescript", "typeorm", tests=False):
        return ()
    classes = dict.fromkeys(cls for word in _ENTITIES for cls in classes_mentioning(project, "typescript", word))
    schemas = [
        model
        for file in real_files(project, "typescript", "EntitySchema")
        for root in mentions_of_imported(project, file, "EntitySchema")
        for model in project.effects_of(root).of(Model)
    ]
    return (*filter(None, (_entity(project, cls) for cls in classes)), *schemas)


@library.function(SCHEMA)
def entity_schema(call: Call) -> Value:
    given = call.run.merged(call.argument(0)).fields
    if name := literal(given.get("name")):
        call.run.emit(_model(call.at, name, given.get("tableName", NOTHING), call.at))
    return call.make(SCHEMA, call.at)


@query
def _entity(project: Project, cls: Class) -> Model | None:
    run = project.inspector(cls.at)
    info = run.info(cls)
    for holder in info.lineage:
        marks = {
            one.path.removeprefix("typeorm."): one for one in annotations_of(run, holder) if "typeorm." in one.path
        }
        if mark := marks.get("Entity") or marks.get("ViewEntity"):
            given = mark.argument(0)
            written = given.fields.get("name", NOTHING) if type(given) is Record else given
            model = _model(cls.at, run.info(holder).name, written, info.name_at(cls))
            return Model(model.key, info.name, model.table, model.at, model.evidence)
        if holder == cls and "ChildEntity" not in marks:  # only a child shares its parent's table
            break
    return None


def _model(key: Anchor, name: str, table: Value, at: Anchor) -> Model:
    if not is_nothing(table):
        return Model(key, name, literal(table), at)
    words = re.sub(r"([a-z0-9])([A-Z])", r"\1_\2", re.sub(r"([A-Z])([A-Z][a-z])", r"\1_\2", name))
    return Model(key, name, words.lower(), at, EvidenceClass.CONVENTION)


@query
def relations(project: Project, entity: Anchor) -> dict[str, Relation]:
    run = project.inspector(entity)
    found: dict[str, Relation] = {}
    for slot in (one for holder in reversed(run.info(Class(entity)).lineage) for one in fields(run, holder)):
        for mark in slot.annotations():
            if mark.path in _RELATIONS and (target := _target(run, mark.argument(0))):
                is_eager = any(type(one) is Record and one.fields.get("eager") == TRUE for one in mark.arguments)
                found[slot.name] = Relation(target, is_eager)
    return found


def _target(run: Context, given: Value) -> Class | str | None:
    target = run.call(given) if type(given) is Function else given
    return target if type(target) is Class else literal(target)
