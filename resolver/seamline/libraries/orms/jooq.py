"""jOOQ: queries from a `DSLContext`, records, and plain SQL. Its table classes are generated, and often absent."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Model
from seamline.domain.values import RUNTIME, Class, Handle, Instance, Text, Value, literal, present
from seamline.libraries.orms.builders import Builder, Query, in_transaction, nested_values, query_of, table_in
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import classes_below
from seamline.rules.library import Library
from seamline.rules.queries import lose_tables, use
from seamline.rules.routers import library_of
from seamline.syntax import ir

_CONTEXT, _DSL, _QUERY, _TABLE = "org.jooq.DSLContext", "org.jooq.impl.DSL", "org.jooq.Query", "org.jooq.Table"
_TABLE_BASE = "org.jooq.impl.TableImpl"
_CONSTANT = re.compile(r"\.([A-Z][A-Z\d_]*)(?:\.as)?$")
_STEPS = ("Select", "SelectJoinStep", "SelectWhereStep", "SelectConditionStep", "SelectOnConditionStep", "SelectQuery")
_SIDES = ("inner", "left", "leftOuter", "right", "rightOuter", "full", "fullOuter", "cross", "natural", "leftSemi")

library = Library("java", database_words=("jooq",), databases={_CONTEXT: "a jOOQ context"})
library.alias(_CONTEXT, "org.jooq.impl.DefaultDSLContext", "org.jooq.Configuration")
library.alias(_QUERY, *(f"org.jooq.{name}" for name in _STEPS))
library.declare(_TABLE_BASE)


@query
def _table_of(project: Project, cls: Class) -> str | None:
    """The name that its constructor with no parameters passes on."""
    run = project.inspector(cls.at)
    methods = (run.node_of(method) for _, method in run.methods(cls))
    plain = (node for node in methods if "constructor" in node.modifiers and not node.params)
    names = (one.value for node in plain for one in ir.walk(node) if type(one) is ir.Str)
    return next(names, None) if _TABLE_BASE in run.info(cls).externals else None


@library.models
def models(project: Project) -> Iterator[Model]:
    for cls in classes_below(project, _TABLE_BASE, "TableImpl", language="java"):
        if table := _table_of(project, cls):
            info = project.inspector(cls.at).info(cls)
            yield Model(cls.at, info.name, table, info.name_at(cls))


def _tables(call: Call, value: Value) -> list[str] | None:
    """Where the generated class is absent, its constant is the table's name in capitals."""
    held = call.run.refine(value) if not library_of(value) else value
    if type(held) is Instance:
        return [table] if (table := _table_of(call.run.project, held.cls)) else None
    if type(held) is Handle and held.kind == _TABLE:
        return held.state and list(held.state)
    if constant := _CONSTANT.search(library_of(held)):
        return [constant[1].lower()]
    return table_in(literal(held) or "") or None


queries = Builder(library, _QUERY, _tables, [_CONTEXT, _DSL])
queries.clauses("select", "selectDistinct", "selectOne", "selectZero", "selectCount", "selectQuery")
queries.targets("insertInto", "update", "delete", "deleteFrom", "mergeInto", "truncate", "truncateTable")
queries.joins("join", "addFrom", "addJoin", *(f"{side}Join" for side in _SIDES))
queries.definitions("with", "withRecursive")
queries.results("into", "fetchInto", "fetchOneInto", "fetchSingleInto", "fetchOptionalInto", "execute", many=False)
library.method(_QUERY, "store", "insert", "update", "delete", "merge")(queries.change)


@library.method((_CONTEXT, _DSL, _QUERY), "selectFrom", "from")
def source(call: Call) -> Value:
    """`from` on a record copies an object into it."""
    if call.name == "from" and query_of(call.receiver).writes:
        return call.receiver
    return queries.source(call, call.run.seq(call.arguments))


@library.method(_CONTEXT, "newRecord")
def new_record(call: Call) -> Value:
    return queries.step(call, Query(queries.tables_of(call, call.argument(0)), writes=True))


@library.method(_CONTEXT, "fetch", "fetchOne", "fetchSingle", "fetchOptional", "fetchAny", "fetchCount", "fetchExists")
@library.method(_CONTEXT, "execute", "query", "resultQuery", "fetchValue", "fetchValues", "fetchStream", "fetchLazy")
def fetch(call: Call) -> Value:
    """It is given a table, a query, or SQL."""
    given = call.argument(0)
    if any(type(one) is Text for one in present(given)) or call.name in ("query", "resultQuery"):
        run_sql(call, call.run.textual(given))
        return RUNTIME
    return queries.source(call, given)


@library.method(_CONTEXT, "executeInsert", "executeUpdate", "executeDelete")
@library.method(_CONTEXT, "batchStore", "batchInsert", "batchUpdate", "batchDelete", "batchMerge")
def write_records(call: Call) -> Value:
    tables = [table for one in nested_values(call.arguments[:1]) for table in query_of(one).subjects]
    use(call, tables, "write")
    if not tables:
        lose_tables(call, f"the table of the records that `{call.name}` writes is not known")
    return RUNTIME


@library.method(_DSL, "table")
def named_table(call: Call) -> Value:
    given = call.argument(0)
    is_query = type(given) is Handle and given.kind == _QUERY
    return given if is_query else call.make(_TABLE, tuple(_tables(call, given) or ()) or None)


@library.method(_DSL, "name")
def qualified_name(call: Call) -> Value:
    return call.arguments[-1] if call.arguments else RUNTIME


@library.method(_TABLE, "as")
def aliased(call: Call) -> Value:
    return call.receiver


@library.method(_DSL, "using")
@library.method(_CONTEXT, "dsl", "configuration")
def context(call: Call) -> Value:
    return call.make(_CONTEXT)


@library.method(_CONTEXT, "transaction", "transactionResult")
def transaction(call: Call) -> Value:
    return in_transaction(call, call.make(_CONTEXT))
