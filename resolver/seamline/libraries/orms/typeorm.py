"""TypeORM's repositories, entity managers, active records and query builders."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor, Clue
from seamline.domain.edges import Access
from seamline.domain.facts import Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    Applied,
    Class,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Value,
    items,
    join,
    literal,
    present,
)
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.orms.typeorm_entities import SCHEMA, entities, relations
from seamline.rules.call import Call
from seamline.rules.declarations import annotations_of
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables

library = Library("typescript", query_keys=("relations",))
REPOSITORY, MANAGER, BUILDER = "typeorm.Repository", "typeorm.EntityManager", "typeorm.SelectQueryBuilder"
RECORD = "typeorm.BaseEntity"
library.databases.update({REPOSITORY: "a repository", MANAGER: "an entity manager"})
library.alias(REPOSITORY, "typeorm.TreeRepository", "typeorm.MongoRepository")
# A data source and a query runner offer nothing that bears on tables and that a manager does not.
library.alias(MANAGER, "typeorm.DataSource", "typeorm.Connection", "typeorm.QueryRunner")
library.alias(BUILDER, "typeorm.QueryBuilder", "typeorm.UpdateQueryBuilder", "typeorm.DeleteQueryBuilder")

_FINDS_ONE = ("findOne", "findOneBy", "findOneOrFail", "findOneByOrFail", "findOneById", "preload")
_FINDS = (*_FINDS_ONE, "find", "findBy", "findByIds", "findAndCount", "findAndCountBy")
_READS = (
    *_FINDS,
    *("count", "countBy", "exist", "exists", "existsBy", "sum", "average", "minimum", "maximum", "reload"),
    *("findTrees", "findRoots", "findDescendants", "findDescendantsTree", "findAncestors", "findAncestorsTree"),
)
_WRITES = (
    *("save", "insert", "update", "upsert", "delete", "remove", "softDelete", "softRemove", "restore", "recover"),
    *("increment", "decrement", "clear", "updateAll", "deleteAll"),
)
_JOINS = tuple(f"{side}Join{how}" for side in ("left", "inner") for how in ("", "AndSelect", "AndMapOne", "AndMapMany"))
_RESULTS = (
    *("getOne", "getOneOrFail", "getMany", "getManyAndCount", "getCount", "getExists", "getRawOne", "getRawMany"),
    *("getRawAndEntities", "stream", "execute", "getQuery"),
)
_ENTITY, _ALIAS = "<entity>", "<alias>"
_MAX_DEPTH = 5


# Getting hold of a manager or a repository


@library.function(MANAGER, "typeorm.getManager", "typeorm.getConnection", "typeorm.createConnection")
@library.method(MANAGER, "initialize", "createQueryRunner", "createEntityManager")
@library.attribute((MANAGER, REPOSITORY, BUILDER), "manager", "connection", "dataSource", "queryRunner")
def manager(call: Call) -> Value:
    return call.make(MANAGER)


@library.function(REPOSITORY, "typeorm.getRepository", "typeorm.getTreeRepository")
@library.method(MANAGER, "getRepository", "getTreeRepository", "getMongoRepository")
def repository(call: Call) -> Value:
    return call.make(REPOSITORY, **{_ENTITY: call.argument(0)})


@library.method(RECORD, "getRepository")
def own_repository(call: Call) -> Value:
    return call.make(REPOSITORY, **{_ENTITY: _held(call)})


@library.attribute(REPOSITORY, "target")
def target(call: Call) -> Value:
    return _held(call)


@library.function("typeorm.getCustomRepository")
@library.method(MANAGER, "getCustomRepository", "withRepository")
def custom_repository(call: Call) -> Value:
    given = call.argument(0)
    return call.run.instance_of(given) if type(given) is Class else given


@library.method(REPOSITORY, "extend")
def extend(call: Call) -> Value:
    plain = call.make(REPOSITORY, **{_ENTITY: _held(call)})
    added = {
        name: Function(one.at, one.scope, plain, one.owner, one.node)
        for name, one in call.run.merged(call.argument(0)).fields.items()
        if type(one) is Function
    }
    return call.make(REPOSITORY, **plain.fields, **added)


@library.method(MANAGER, "transaction")
def transaction(call: Call) -> Value:
    return call.run.call(call.arguments[-1] if call.arguments else RUNTIME, [call.make(MANAGER)])


@library.method((MANAGER, REPOSITORY, RECORD), "query")
def raw_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return RUNTIME


# Operations


@library.method((MANAGER, REPOSITORY, RECORD), *_READS, *_WRITES, "create", "merge")
def operation(call: Call) -> Value:
    on_manager = call.path.startswith(MANAGER)
    entity = call.argument(0) if on_manager else _held(call)
    if call.name not in ("create", "merge") and call.run.mode is Mode.SUMMARY:
        for key in _use(call, entity, "write" if call.name in _WRITES else "read"):
            if call.name in _READS:
                _read_relations(call, key, call.arguments[on_manager:])
    rows = join([call.run.instance_of(one) for one in _classes(call, entity)] or [RUNTIME])
    if call.name in (*_FINDS_ONE, "create", "merge", "save"):
        return rows
    return call.run.seq((), rows) if call.name in ("find", "findBy", "findByIds") else RUNTIME


def _held(call: Call) -> Value:
    """The entity of a repository: as it was made, as it is declared, or as its class names it."""
    if call.path.startswith(RECORD):
        return call.this
    given = call.handle.fields
    if _ENTITY in given or type(call.this) is not Instance:
        return given.get(_ENTITY) or next(iter(items(given.get(TYPE_ARGUMENTS))), RUNTIME)
    run = call.run
    for holder in run.info(call.this.cls).lineage:
        named = [one.argument(0) for one in annotations_of(run, holder) if one.path == "typeorm.EntityRepository"]
        named += [one for base in run.info(holder).bases if type(base) is Applied for one in base.arguments[:1]]
        if found := next((one for one in named if type(one) is Class), None):
            return found
    return RUNTIME


def _classes(call: Call, entity: Value) -> Iterator[Class]:
    for one in present(call.run.refine(entity)):
        for held in (held for item in (one.every if type(one) is Seq else [one]) for held in present(item)):
            held = call.run.refine(held)
            cls = held.cls if type(held) is Instance else held
            if type(cls) is Class:
                yield cls


def _keys(call: Call, entity: Value | str) -> list[Anchor]:
    """An entity is given as its class, an object of it, its schema, its name or its table's."""
    name = entity if isinstance(entity, str) else literal(entity)
    if name or isinstance(entity, str):
        return [model.key for model in entities(call.run.project) if name in (model.name, model.table)][:1]
    schemas = [one.state for one in present(entity) if type(one) is Handle and one.kind == SCHEMA and one.state]
    return [*schemas, *(cls.at for cls in _classes(call, entity))]


def _use(call: Call, entity: Value, access: Access) -> list[Anchor]:
    keys = _keys(call, entity)
    for key in keys:
        call.run.emit(Use(key, access, Clue(f"`{call.name}` {access}s it", call.at)))
    if not keys and (table := literal(entity)):
        call.run.emit(Use(table, access, Clue(f"`{call.name}` names `{table}`", call.at)))
    elif not keys:
        lose_tables(call, f"the entity of `{call.name}` could not be evaluated")
    return keys


def _related(call: Call, entity: Anchor, name: str) -> list[Anchor]:
    """Records that the relation is read, if it is one."""
    relation = relations(call.run.project, entity).get(name)
    keys = _keys(call, relation.target) if relation else []
    for key in keys:
        call.run.emit(Use(key, "read", Clue(f"the relation `{name}`", call.at)))
    return keys


def _read_relations(call: Call, entity: Anchor, arguments: Sequence[Value]) -> None:
    settings = call.run.merged(*[one for one in arguments if Record in map(type, present(one))]).fields
    if call.name in _FINDS and settings.get("loadEagerRelations") != FALSE:
        for name, relation in relations(call.run.project, entity).items():
            if relation.is_eager:
                _related(call, entity, name)
    _follow(call, entity, settings.get("relations", NOTHING), 0)


def _follow(call: Call, entity: Anchor, wanted: Value, depth: int) -> None:
    """Relations are named by dotted paths, or by nested objects."""
    for one in items(wanted) if depth < _MAX_DEPTH else ():
        keys = [entity]
        for name in (literal(one) or "").split("."):
            keys = [found for key in keys for found in _related(call, key, name)]
        for name, inner in one.fields.items() if type(one) is Record else ():
            for key in _related(call, entity, name) if inner != FALSE else ():
                _follow(call, key, inner, depth + 1)


# Query builders. One that changes rows has that as its state.


@library.function("typeorm.createQueryBuilder")
@library.method((MANAGER, REPOSITORY, RECORD), "createQueryBuilder")
def create_builder(call: Call) -> Value:
    if call.path.startswith((REPOSITORY, RECORD)):
        entity, alias = _held(call), call.argument(0)
    else:
        entity, alias = call.arguments[:2] if len(call.arguments) > 1 else (NOTHING, NOTHING)
    return call.make(BUILDER, **{_ENTITY: entity, f"{_ALIAS}{literal(alias)}": entity})


@library.method(BUILDER, "subQuery", "createQueryBuilder")
def subquery(call: Call) -> Value:
    return call.make(BUILDER, **{_ENTITY: NOTHING})


@library.method(BUILDER, "insert", "update", "delete", "softDelete", "restore")
def changing(call: Call) -> Value:
    given = call.argument(0)
    entity = given if present(given) and type(given) is not Record else _held(call)
    if present(entity) and call.name == "update" and call.run.mode is Mode.SUMMARY:
        _use(call, entity, "write")
    return call.make(BUILDER, "write", **{**call.handle.fields, _ENTITY: entity})


@library.method(BUILDER, "from", "addFrom", "into")
def source(call: Call) -> Value:
    entity = call.argument(0)
    if type(entity) is Function:
        return chained(call)
    if call.run.mode is Mode.SUMMARY:
        _use(call, entity, call.handle.state or "read")
    return _with(call, {_ENTITY: entity, f"{_ALIAS}{literal(call.argument(1))}": entity})


@library.method(BUILDER, *_JOINS)
def joined(call: Call) -> Value:
    subject, alias = [*call.arguments["AndMap" in call.name :], NOTHING, NOTHING][:2]
    if call.run.mode is not Mode.SUMMARY or type(subject) is Function:
        return chained(call)
    owner, dot, name = (literal(subject) or "").partition(".")
    if dot:
        owners = _keys(call, call.handle.fields.get(_ALIAS + owner) or _held(call))
        keys = [found for key in owners for found in _related(call, key, name)]
    else:
        keys = [] if " " in owner else _use(call, subject, "read")
    return _with(call, {f"{_ALIAS}{literal(alias)}": join(map(Class, keys))})


@library.method(BUILDER, *_RESULTS)
def run_builder(call: Call) -> Value:
    if call.run.mode is Mode.SUMMARY and present(_held(call)):
        _use(call, _held(call), call.handle.state or "read")
    return RUNTIME


@library.method(BUILDER, "*")
def chained(call: Call) -> Value:
    """A builder that is ordered is a read, even if it is a library that pages through it."""
    if call.name in ("orderBy", "select") and call.handle.state is None:
        run_builder(call)
    for argument in call.arguments:
        if type(argument) is Function:
            call.run.call(argument, [subquery(call)])
    return call.receiver


def _with(call: Call, fields: dict[str, Value]) -> Value:
    """Builders change in place."""
    if not call.run.owns(call.handle):
        return call.make(BUILDER, call.handle.state, **{**call.handle.fields, **fields})
    for name, value in fields.items():
        call.run.store(call.handle, name, value)
    return call.receiver
