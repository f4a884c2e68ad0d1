"""TypeORM's entities: their tables and their relations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import NOTHING, TRUE, Class, Function, Record, Value, is_nothing, literal, literals, text
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotation, annotations_of, classes_mentioning, fields, real_files
from seamline.rules.library import Library
from seamline.rules.queries import entries
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir

library = Library("typescript")
SCHEMA = "typeorm.EntitySchema"
_RELATIONS = tuple(f"typeorm.{name}" for name in ("OneToOne", "OneToMany", "ManyToOne", "ManyToMany"))
_CASCADES = {"insert": "save", "update": "save", "remove": "remove", "soft-remove": "remove"}
_ENTITIES = ("Entity", "ViewEntity", "ChildEntity")


class Relation(Struct, frozen=True):
    """`link` is the name given to its join table, or empty for the default; `inverse`, the property on the other side.

    `cascades` holds `save` and `remove` where they reach the target.
    """

    target: Class | str
    kind: str
    is_eager: bool = False
    is_lazy: bool = False
    cascades: frozenset[str] = frozenset()
    holds_key: bool = False
    link: str | None = None
    inverse: str = ""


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
    return Model(key, name, _snake_case(name), at, EvidenceClass.CONVENTION)


def _snake_case(name: str) -> str:
    return re.sub(r"([a-z0-9])([A-Z])", r"\1_\2", re.sub(r"([A-Z])([A-Z][a-z])", r"\1_\2", name)).lower()


def key_of(project: Project, entity: Class | str) -> Anchor | None:
    """An entity is named by its class, its name or its table's."""
    if isinstance(entity, Class):
        return entity.at
    return next((model.key for model in entities(project) if entity in (model.name, model.table)), None)


@query
def relations(project: Project, entity: Anchor) -> dict[str, Relation]:
    run = project.inspector(entity)
    return dict((_schema_relations if type(project.node(entity)) is ir.Call else _field_relations)(run, entity))


def _field_relations(run: Context, entity: Anchor) -> Iterator[tuple[str, Relation]]:
    for slot in (one for holder in reversed(run.info(Class(entity)).lineage) for one in fields(run, holder)):
        marks = {mark.path: mark for mark in slot.annotations()}
        mark = next((marks[path] for path in _RELATIONS if path in marks), None)
        if mark is None or (target := _target(run, mark.argument(0))) is None:
            continue
        options = {key: value for one in mark.arguments for key, value in entries(one)}
        options["inverseSide"] = mark.argument(1)
        for option, path in (("joinTable", "typeorm.JoinTable"), ("joinColumn", "typeorm.JoinColumn")):
            options.update({option: marks[path].argument(0)} if path in marks else {})
        if type(slot.node.type) is ir.Index and ir.dotted(slot.node.type.obj) == "Promise":
            options["lazy"] = TRUE
        yield slot.name, _relation(run, target, mark.path.removeprefix("typeorm."), options)


def _schema_relations(run: Context, entity: Anchor) -> Iterator[tuple[str, Relation]]:
    node = run.project.node(entity)
    schema = annotation(run, node, run.frame_at(entity)).argument(0) if node else NOTHING
    for name, given in entries(dict(entries(schema)).get("relations", NOTHING)):
        options = dict(entries(given))
        if target := _target(run, options.get("target", NOTHING)):
            kind = (literal(options.get("type")) or "").title().replace("-", "")
            yield name, _relation(run, target, kind, options)


def _relation(run: Context, target: Class | str, kind: str, options: dict[str, Value]) -> Relation:
    named = _CASCADES if options.get("cascade") == TRUE else literals(options.get("cascade"))
    cascades = frozenset(_CASCADES[one] for one in named if one in _CASCADES)
    link = (literal(dict(entries(options["joinTable"])).get("name")) or "") if "joinTable" in options else None
    side = options.get("inverseSide", NOTHING)
    written = ir.walk(run.node_of(side)) if type(side) is Function else ()
    inverse = next((node.name for node in written if type(node) is ir.Member), None) or literal(side) or ""
    is_eager, is_lazy = (options.get(name) == TRUE for name in ("eager", "lazy"))
    holds_key = kind == "ManyToOne" or "joinColumn" in options
    return Relation(target, kind, is_eager, is_lazy, cascades, holds_key, link, inverse)


@query
def link_table(project: Project, entity: Anchor, name: str) -> str | None:
    """The join table of a many-to-many relation, which only one of its sides declares."""
    relation = relations(project, entity)[name]
    target = key_of(project, relation.target)
    if relation.kind != "ManyToMany" or target is None:
        return None
    if relation.link is None:
        entity, name, target = target, relation.inverse, entity
        relation = relations(project, entity).get(name, relation)
    tables = {model.key: model.table for model in entities(project)}
    if relation.link is None or not (tables.get(entity) and tables.get(target)):
        return None
    return relation.link or _snake_case(f"{tables[entity]}_{name}_{tables[target]}")


@query
def computed_columns(project: Project, entity: Anchor) -> tuple[Value, ...]:
    """The SQL of its `VirtualColumn`s."""
    run = project.inspector(entity)
    slots = (slot for holder in run.info(Class(entity)).lineage for slot in fields(run, holder))
    marks = (mark for slot in slots for mark in slot.annotations() if mark.path == "typeorm.VirtualColumn")
    given = (value for mark in marks for one in mark.arguments for key, value in entries(one) if key == "query")
    return tuple(run.call(function, [text("own")]) for function in given)


def _target(run: Context, given: Value) -> Class | str | None:
    target = run.call(given) if type(given) is Function else given
    return target if type(target) is Class else literal(target)
