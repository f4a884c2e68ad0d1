"""TypeORM's repositories, entity managers and active records."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.domain.edges import Access
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    Applied,
    Class,
    Function,
    Handle,
    Instance,
    Seq,
    Value,
    items,
    join,
    literal,
)
from seamline.libraries.orms.sql import run_sql
from seamline.libraries.orms.typeorm_entities import relations
from seamline.libraries.orms.typeorm_relations import cascade, classes_of, join_for, keys_of, load, loaded
from seamline.rules.call import Call
from seamline.rules.declarations import annotations_of
from seamline.rules.library import INJECTED, Library
from seamline.rules.queries import entries, is_summarised, local_names, lose_tables, records_tables, use

library = Library("typescript", query_keys=("relations", "where", "order"))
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
ENTITY = "<entity>"


# Getting hold of a manager or a repository


@library.function(MANAGER, "typeorm.getManager", "typeorm.getConnection", "typeorm.createConnection")
@library.method(MANAGER, "initialize", "createQueryRunner", "createEntityManager")
@library.attribute((MANAGER, REPOSITORY, BUILDER), "manager", "connection", "dataSource", "queryRunner")
def manager(call: Call) -> Value:
    return call.make(MANAGER)


@library.function(f"@nestjs/typeorm.InjectRepository.{INJECTED}")
def injected_repository(call: Call) -> Value | None:
    return repository(call) if keys_of(call, call.argument(0)) else None


@library.function(REPOSITORY, "typeorm.getRepository", "typeorm.getTreeRepository")
@library.method(MANAGER, "getRepository", "getTreeRepository", "getMongoRepository")
def repository(call: Call) -> Value:
    return call.make(REPOSITORY, **{ENTITY: call.argument(0)})


@library.method(RECORD, "getRepository")
def own_repository(call: Call) -> Value:
    return call.make(REPOSITORY, **{ENTITY: held_entity(call)})


@library.attribute(REPOSITORY, "target")
def target(call: Call) -> Value:
    return held_entity(call)


@library.function("typeorm.getCustomRepository")
@library.method(MANAGER, "getCustomRepository", "withRepository")
def custom_repository(call: Call) -> Value:
    given = call.argument(0)
    return call.run.instance_of(given) if type(given) is Class else given


@library.method(REPOSITORY, "extend")
def extend(call: Call) -> Value:
    plain = call.make(REPOSITORY, **{ENTITY: held_entity(call)})
    added = {
        name: Function(one.at, one.scope, plain, one.owner, one.node)
        for name, one in call.run.merged(call.argument(0)).fields.items()
        if type(one) is Function
    }
    return call.make(REPOSITORY, **plain.fields, **added)


@library.method(MANAGER, "transaction")
def transaction(call: Call) -> Value:
    return call.run.call(call.arguments[-1] if call.arguments else RUNTIME, [call.make(MANAGER)])


@library.method((MANAGER, REPOSITORY, RECORD), "query", "sql")
def raw_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return RUNTIME


# Operations


@library.method((MANAGER, REPOSITORY, RECORD), *_READS, *_WRITES, "create", "merge")
def operation(call: Call) -> Value:
    on_manager = call.path.startswith(MANAGER)
    entity = call.argument(0) if on_manager else held_entity(call)
    if call.name in ("create", "merge"):
        return _created(call, entity, call.arguments[on_manager:])
    for key in use_entity(call, entity, "write" if call.name in _WRITES else "read") if records_tables(call) else ():
        if call.name in _READS:
            _follow_options(call, key, call.arguments[on_manager:])
        elif call.name in ("save", "remove", "softRemove"):
            given = call.this if type(call.this) is Instance and call.path.startswith(RECORD) else call.argument(0)
            saved = call.argument(1) if on_manager and not isinstance(given, Instance | Seq) else given
            cascade(call, key, saved, "save" if call.name == "save" else "remove")
    row = loaded(call, entity)
    if call.name in (*_FINDS_ONE, "save"):
        return row
    rows = call.run.seq((), row)
    return call.run.seq((rows, RUNTIME)) if "AndCount" in call.name else rows if call.name in _FINDS else RUNTIME


@library.function("nestjs-paginate.paginate", "nestjs-typeorm-paginate.paginate")
def paginate(call: Call) -> Value:
    """It finds a repository's rows, with options that come last. A query builder has recorded its own tables."""
    for given in map(call.run.refine, call.arguments):
        held = given.native or given if type(given) is Instance else given
        if type(held) is Handle and held.kind == REPOSITORY:
            call.run.call(call.run.member(given, "find"), call.arguments[2:], at=call.at)
    return RUNTIME


def _created(call: Call, entity: Value, sources: Sequence[Value]) -> Value:
    """It keeps the relations that it is given, so that saving it cascades only through those."""
    content = call.run.merged(*sources)
    objects = [call.run.new_instance(cls, RUNTIME if content.rest else None) for cls in classes_of(call, entity)]
    for made in objects:
        related = relations(call.run.project, made.cls.at) if is_summarised(call) else {}
        made.fields.update((name, value) for name, value in content.fields.items() if name in related)
    return join(objects or [RUNTIME])


def _follow_options(call: Call, entity: Anchor, arguments: Sequence[Value]) -> None:
    options = {key: value for one in arguments for key, value in entries(one)}
    conditions = arguments if "By" in call.name else [options.get(name, NOTHING) for name in ("where", "order")]
    for condition in conditions:
        join_for(call, entity, condition)
    if call.name in _FINDS:
        load(call, entity, options)


def held_entity(call: Call) -> Value:
    """The entity of a repository: as it was made, as it is declared, or as its class names it."""
    if call.path.startswith(RECORD):
        return call.this
    given = call.handle.fields
    if ENTITY in given or type(call.this) is not Instance:
        return given.get(ENTITY) or next(iter(items(given.get(TYPE_ARGUMENTS))), RUNTIME)
    run = call.run
    for holder in run.info(call.this.cls).lineage:
        named = [one.argument(0) for one in annotations_of(run, holder) if one.path == "typeorm.EntityRepository"]
        named += [one for base in run.info(holder).bases if type(base) is Applied for one in base.arguments[:1]]
        if found := next((one for one in named if type(one) is Class), None):
            return found
    return RUNTIME


def use_entity(call: Call, entity: Value, access: Access) -> list[Anchor]:
    keys, table = keys_of(call, entity), literal(entity)
    use(call, keys, access)
    if not keys and table and table not in local_names(call):
        use(call, [table], access, f"`{call.name}` names `{table}`")
    elif not keys and not table:
        lose_tables(call, f"the entity of `{call.name}` could not be evaluated", entity)
    return keys
