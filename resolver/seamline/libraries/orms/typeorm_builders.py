"""TypeORM's query builders. They change in place, and know their entities by alias.

One that changes rows has "write" as its state.
"""

from __future__ import annotations

from seamline.domain.texts import Flat
from seamline.domain.values import NOTHING, RUNTIME, Class, Function, Record, Text, Value, items, join, literal, present
from seamline.libraries.orms.sql import run_fragment
from seamline.libraries.orms.typeorm import BUILDER, ENTITY, MANAGER, RECORD, REPOSITORY, held_entity, use_entity
from seamline.libraries.orms.typeorm_entities import relations
from seamline.libraries.orms.typeorm_relations import join_for, keys_of, load, loaded, read_relation, relink
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import LocalName, entries, lose_tables, records_tables

_RELATION = "typeorm.RelationQueryBuilder"
_ALIAS = "<alias>"
_JOINS = tuple(f"{side}Join{how}" for side in ("left", "inner") for how in ("", "AndSelect", "AndMapOne", "AndMapMany"))
_RESULTS = (
    *("getOne", "getOneOrFail", "getMany", "getManyAndCount", "getCount", "getExists", "getRawOne", "getRawMany"),
    *("getRawAndEntities", "stream", "execute", "getQuery"),
)

library = Library("typescript")


def _is_subquery(source: Value) -> bool:
    return type(source) is Function or (type(source) is Text and "(" in Flat(source).string)


@library.function("typeorm.createQueryBuilder")
@library.method((MANAGER, REPOSITORY, RECORD), "createQueryBuilder")
def create_builder(call: Call) -> Value:
    if call.path.startswith((REPOSITORY, RECORD)):
        entity, alias = held_entity(call), call.argument(0)
    else:
        entity, alias = call.arguments[:2] if len(call.arguments) > 1 else (NOTHING, NOTHING)
    return call.make(BUILDER, **{ENTITY: entity, f"{_ALIAS}{literal(alias)}": entity})


@library.method(BUILDER, "subQuery", "createQueryBuilder")
def subquery(call: Call) -> Value:
    return call.make(BUILDER, **{**call.handle.fields, ENTITY: NOTHING})


@library.method(BUILDER, "insert", "update", "delete", "softDelete", "restore")
def changing(call: Call) -> Value:
    given = call.argument(0)
    entity = given if present(given) and type(given) is not Record else held_entity(call)
    if present(entity) and call.name == "update" and records_tables(call):
        use_entity(call, entity, "write")
    return call.make(BUILDER, "write", **{**call.handle.fields, ENTITY: entity})


@library.method(BUILDER, "from", "addFrom", "into")
def source(call: Call) -> Value:
    entity = call.argument(0)
    if _is_subquery(entity):
        return chained(call)
    if records_tables(call):
        use_entity(call, entity, call.handle.state or "read")
    return _with(call, {ENTITY: entity, f"{_ALIAS}{literal(call.argument(1))}": entity})


@library.method(BUILDER, *_JOINS)
def joined(call: Call) -> Value:
    subject, alias = [*call.arguments["AndMap" in call.name :], NOTHING, NOTHING][:2]
    if not records_tables(call) or _is_subquery(subject):
        return chained(call)
    owner, dot, name = (literal(subject) or "").partition(".")
    for sql in call.arguments:
        run_fragment(call, sql if type(sql) is Text else NOTHING)
    if dot:
        owners = keys_of(call, call.handle.fields.get(_ALIAS + owner) or held_entity(call))
        keys = [*filter(None, (read_relation(call, key, name) for key in owners))]
        if not keys:
            lose_tables(call, f"the relation `{owner}.{name}` was not found")
    else:
        keys = use_entity(call, subject, "read")
    return _with(call, {f"{_ALIAS}{literal(alias)}": join(map(Class, keys))})


@library.method(BUILDER, *_RESULTS)
def run_builder(call: Call) -> Value:
    if records_tables(call) and present(held_entity(call)):
        use_entity(call, held_entity(call), call.handle.state or "read")
    row = loaded(call, held_entity(call))
    if call.name in ("getOne", "getOneOrFail"):
        return row
    rows = call.run.seq((), row)
    return rows if call.name == "getMany" else call.run.seq((rows, RUNTIME)) if "ManyAnd" in call.name else RUNTIME


@library.method(BUILDER, "setFindOptions")
def find_options(call: Call) -> Value:
    options = dict(entries(call.argument(0)))
    for key in keys_of(call, held_entity(call)) if records_tables(call) else ():
        load(call, key, options)
        join_for(call, key, options.get("where", NOTHING))
    return call.receiver


@library.method(BUILDER, "addCommonTableExpression")
def common_table_expression(call: Call) -> Value:
    run_fragment(call, call.argument(0))
    call.run.emit(LocalName(literal(call.argument(1)) or ""))
    return call.receiver


@library.method(BUILDER, "relation")
def relation_builder(call: Call) -> Value:
    entity = call.argument(0) if len(call.arguments) > 1 else held_entity(call)
    return call.make(_RELATION, literal(call.arguments[-1]) if call.arguments else None, **{ENTITY: entity})


@library.method(_RELATION, "of")
def of_rows(call: Call) -> Value:
    return call.receiver


@library.method(_RELATION, "set", "add", "remove", "addAndRemove", "loadOne", "loadMany")
def on_relation(call: Call) -> Value:
    name, keys = call.handle.state, keys_of(call, held_entity(call)) if records_tables(call) else []
    owners = [key for key in keys if name in relations(call.run.project, key)]
    for key in owners:
        if call.name.startswith("load"):
            read_relation(call, key, name)
        else:
            relink(call, key, name, relations(call.run.project, key)[name], implicit=False)
    if not owners:
        lose_tables(call, f"the relation of `{call.name}` was not found")
    return RUNTIME


@library.function("typeorm.Brackets", "typeorm.NotBrackets")
def brackets(call: Call) -> Value:
    return call.argument(0)


@library.function("typeorm.Raw")
def raw_condition(call: Call) -> Value:
    given = call.argument(0)
    run_fragment(call, call.run.call(given, [RUNTIME]) if type(given) is Function else given)
    return RUNTIME


@library.method(BUILDER, "*")
def chained(call: Call) -> Value:
    """A builder that is ordered is a read, even if it is a library that pages through it."""
    if call.name in ("orderBy", "select") and call.handle.state is None:
        run_builder(call)
    for argument in call.arguments:
        if type(argument) is Function:
            argument = call.run.call(argument, [subquery(call)])
        if not call.name.startswith("set"):
            run_fragment(call, join([one for one in items(argument) if type(one) is Text]))
    return call.receiver


def _with(call: Call, fields: dict[str, Value]) -> Value:
    """Builders change in place."""
    if not call.run.owns(call.handle):
        return call.make(BUILDER, call.handle.state, **{**call.handle.fields, **fields})
    for name, value in fields.items():
        call.run.store(call.handle, name, value)
    return call.receiver
