"""Lucid, the ORM of AdonisJS: models with their relations, and the query builder over Knex."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import recursive_query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import RUNTIME, Class, Function, Value, literal
from seamline.libraries.orms import knex
from seamline.libraries.orms.builders import Builder, Query, in_transaction, model_of, query_of, snake_case
from seamline.libraries.orms.plurals import sequelize_plural
from seamline.libraries.orms.row_relations import Relation, decorated_relations
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import classes_below, direct_subclasses
from seamline.rules.library import Library
from seamline.rules.queries import change_matching_rows, entries, is_summarised, lose_tables, use

_ORM, _DATABASE = "@adonisjs/lucid/orm", "@adonisjs/lucid/services/db"
_MODEL, _QUERY = f"{_ORM}.BaseModel", f"{_ORM}.ModelQueryBuilder"
_KINDS = tuple(f"{_ORM}.{kind}" for kind in ("hasOne", "hasMany", "belongsTo", "manyToMany", "hasManyThrough"))
_FINDS_ONE = ("find", "findOrFail", "findBy", "findByOrFail", "first", "firstOrFail", "firstOrNew", "refresh")
_FINDS = (*_FINDS_ONE, "all", "findMany", "findManyBy", "fetchOrNewUpMany")
_UPSERTS = ("firstOrCreate", "updateOrCreate", "fetchOrCreateMany", "updateOrCreateMany")
_WRITES = ("create", "createMany", "createQuietly", "save", "saveMany", "saveQuietly", "delete", "truncate")
_FOLLOWING = ("preload", "preloadOnce", "load", "loadOnce", "loadCount", "withCount", "withAggregate", "has")
_CONDITIONS = ("whereHas", "orWhereHas", "andWhereHas", "doesntHave", "whereDoesntHave", "orWhereDoesntHave")

library = Library("typescript", database_words=("lucid", "Lucid"), databases={_DATABASE: "a Lucid connection"})
library.alias(_ORM, "@ioc:Adonis/Lucid/Orm")
library.alias(_DATABASE, "@ioc:Adonis/Lucid/Database", "@adonisjs/lucid/database.Database")
library.alias(_DATABASE, "@adonisjs/lucid/types/database.TransactionClientContract")
library.declare(*_KINDS)


@recursive_query(None)
def _table_of(project: Project, cls: Class) -> str | None:
    run = project.inspector(cls.at)
    if run.has_member(cls, "table"):
        return literal(run.member(cls, "table"))
    is_usual = not run.has_member(cls, "namingStrategy")
    return sequelize_plural(snake_case(run.info(cls).name)) if is_usual else None


@library.models
def models(project: Project) -> Iterator[Model]:
    """A class that others extend, and that names no table, is only their base."""
    found = classes_below(project, _MODEL, "lucid", "Lucid", language="typescript")
    for cls in found:
        run = project.inspector(cls.at)
        if (is_named := run.has_member(cls, "table")) or not direct_subclasses(project, cls):
            evidence = EvidenceClass.DECLARED if is_named else EvidenceClass.CONVENTION
            yield Model(cls.at, run.info(cls).name, _table_of(project, cls), run.info(cls).name_at(cls), evidence)


@recursive_query({})
def _relations(project: Project, cls: Class) -> dict[str, Relation]:
    run, found = project.inspector(cls.at), {}
    for name, mark, target in decorated_relations(run, cls, _KINDS):
        usual = "_".join(snake_case(one) for one in sorted(run.info(one).name for one in (cls, target)))
        pivot = literal(dict(entries(mark.argument(1))).get("pivotTable")) or usual
        through = pivot if mark.path.endswith("manyToMany") else None
        found[name] = Relation(cls, name, target, not mark.path.endswith(("hasOne", "belongsTo")), through)
    return found


def _tables(call: Call, value: Value) -> list[str] | None:
    if cls := model_of(value):
        return [table] if (table := _table_of(call.run.project, cls)) else None
    return knex.named_tables(call, value)


queries = Builder(library, _QUERY, _tables, [_DATABASE])
knex.declare_verbs(library, queries)
queries.clauses("query", "insertQuery")
queries.changes("multiInsert", *_WRITES, *_UPSERTS)
queries.results("first", "firstOrFail", many=False)


@library.function("@adonisjs/core/helpers.compose", "@ioc:Adonis/Core/Helpers.compose")
def compose(call: Call) -> Value:
    """A package's mixin adds no table."""
    return call.argument(0)


@library.function(_DATABASE)
@library.method(_DATABASE, "connection", "transaction")
@library.method(_MODEL, "transaction")
def connection(call: Call) -> Value:
    return in_transaction(call, call.make(_DATABASE))


@library.method(_DATABASE, "table")
def named_table(call: Call) -> Value:
    return queries.target(call, call.argument(0))


@library.method(_DATABASE, "rawQuery")
def raw_query(call: Call) -> Value:
    run_sql(call, call.argument(0))
    return RUNTIME


@library.method(_MODEL, "query", *_FINDS, *_UPSERTS, *_WRITES)
def operation(call: Call) -> Value:
    cls = model_of(call.this)
    if call.name in (*_WRITES, *_UPSERTS):
        queries.target(call, cls or RUNTIME)
    found = queries.source(call, cls or RUNTIME, cls) if call.name not in _WRITES else RUNTIME
    row = call.run.new_instance(cls, RUNTIME) if cls else RUNTIME
    return found if call.name == "query" else call.run.seq((), row) if re.search("all|Many", call.name) else row


@library.method(_MODEL, "merge", "fill", "useTransaction")
def same_row(call: Call) -> Value:
    return call.this


def _relation(call: Call) -> Relation | None:
    cls, name = model_of(call.this), literal(call.argument(0))
    relation = _relations(call.run.project, cls).get(name or "") if cls else None
    if relation is None:
        lose_tables(call, f"the relation of `{call.name}` is not known")
    return relation


def _related_query(call: Call, relation: Relation) -> Value:
    tables, begun = queries.tables_of(call, relation.target), Call(call.run, call.path, None, (), {}, call.at)
    found = queries.step(begun, Query(tables, model=relation.target, relation=relation), tables)
    use(call, filter(None, [relation.through]), "read", "the relation's join table", implicit=True, query=found)
    return found


@library.method((_MODEL, _QUERY), *_FOLLOWING, *_CONDITIONS)
def follow(call: Call) -> Value:
    """A callback gets the query for the related rows. In place of a name, it gets one that loads relations."""
    if type(call.argument(0)) is Function:
        call.run.call(call.argument(0), [call.make(_QUERY, Query(model=model_of(call.this)))])
    elif is_summarised(call) and (relation := _relation(call)):
        related = _related_query(call, relation)
        for callback in (one for one in call.arguments[1:] if type(one) is Function):
            call.run.call(callback, [related])
    return call.this


@library.method(_MODEL, "related")
def related(call: Call) -> Value:
    relation = _relation(call)
    return _related_query(call, relation) if relation else RUNTIME


@library.method(_QUERY, "attach", "detach", "sync", "associate", "dissociate")
def relink(call: Call) -> Value:
    """It changes the join table, or else the row that has the foreign key."""
    state = query_of(call.receiver)
    if isinstance(relation := state.relation, Relation):
        tables = [relation.through] if relation.through else queries.tables_of(call, relation.owner)
        change_matching_rows(call, call.handle, tables, voided=state.subjects)
    return RUNTIME
