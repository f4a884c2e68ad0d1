"""Knex: connections, transactions, the query builder and raw SQL."""

from __future__ import annotations

import re

from seamline.domain.texts import Flat, as_text
from seamline.domain.values import RUNTIME, Record, Text, Value, items, join, literal, present, text
from seamline.libraries.orms.builders import Builder, fragment, in_transaction, snake_case, table_in
from seamline.libraries.orms.sql import run_fragment
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.rules.queries import UNTRACED, is_summarised, lose_tables
from seamline.syntax import ir

KNEX, QUERY = "knex.Knex", "knex.QueryBuilder"
_BINDING = re.compile(r"\?\??|(?<!:):(\w+):(?!:)")
_SIDES = ("inner", "left", "leftOuter", "right", "rightOuter", "outer", "fullOuter", "cross")

library = Library("typescript", database_words=("knex",), databases={KNEX: "a Knex connection"})
library.alias(KNEX, f"{KNEX}.Transaction", "knex.Transaction", "nestjs-knex.Knex", "objection.Transaction")
library.alias(KNEX, "objection.TransactionOrKnex")
library.alias(QUERY, f"{KNEX}.QueryBuilder")


def physical_name(project: Project, name: str) -> str:
    is_mapped = real_files(project, "typescript", "knexSnakeCaseMappers")
    return snake_case(name) if is_mapped else name


def named_tables(call: Call, value: Value) -> list[str] | None:
    written = literal(value)
    return None if written is None else [physical_name(call.run.project, name) for name in table_in(written)]


def declare_verbs(owner: Library, builder: Builder) -> None:
    """Objection's builder has these too."""
    builder.sources("from", "into", "table")
    builder.joins("join", "using", "updateFrom", *(f"{side}Join" for side in _SIDES))
    builder.changes("insert", "upsert", "update", "del", "delete", "truncate", "increment", "decrement")
    builder.definitions("with", "withRecursive", "withMaterialized", "withNotMaterialized")
    builder.continuations("modify")
    builder.clauses("select", "column", "columns", "distinct", "first", "pluck", "count", "countDistinct", "min", "max")
    builder.clauses("sum", "avg", "where", "whereIn", "whereExists", "union", "unionAll", "intersect", "except")
    builder.clauses("withSchema", "transacting", "returning", "queryBuilder")

    @owner.method(builder.kind, "joinRaw", "fromRaw", "orderByRaw", "groupByRaw", "havingRaw", "orHavingRaw")
    @owner.method(builder.kind, "whereRaw", "orWhereRaw", "andWhereRaw")
    def raw_clause(call: Call) -> Value:
        run_fragment(call, _with_identifiers(call, "select 1 from " if call.name == "fromRaw" else ""))
        return builder.clause(call)


queries = Builder(library, QUERY, named_tables, [KNEX])
declare_verbs(library, queries)


@library.function("knex", "knex.knex", "knex.default", KNEX)
@library.method(KNEX, "withUserParams", "transactionProvider")
def connect(call: Call) -> Value:
    return call.make(KNEX)


@library.method(KNEX, CALLED)
def table(call: Call) -> Value:
    """Called with nothing, it is a transaction's provider, or begins a query that names its table later."""
    return queries.source(call, call.argument(0)) if call.arguments else call.receiver


@library.method(UNTRACED, "select", "first", "where", "whereIn", "insert", "update", "del", "join", "leftJoin", "count")
def on_unknown_connection(call: Call) -> Value | None:
    """As in `app.knex("books").where(…)`, in a file that speaks of Knex."""
    node = call.run.project.node(call.at)
    begun = node.callee.obj if type(node) is ir.Call and type(node.callee) is ir.Member else None
    if type(begun) is not ir.Call or len(begun.args) != 1 or type(written := begun.args[0]) is not ir.Str:
        return None
    if not table_in(written.value) or call.at.file not in real_files(call.run.project, "typescript", "knex", "Knex"):
        return None
    query = queries.source(Call(call.run, call.path, None, (), {}, call.at), text(written.value))
    return call.run.call(call.run.member(query, call.name), call.arguments)


@library.method(KNEX, "transaction")
def transaction(call: Call) -> Value:
    return in_transaction(call, call.make(KNEX))


@library.method(KNEX, "batchInsert")
def batch_insert(call: Call) -> Value:
    return queries.target(call, call.argument(0))


@library.method((KNEX, "objection", "objection.Model"), "raw")
def raw(call: Call) -> Value:
    """A statement, or a part of one."""
    sql = _with_identifiers(call)
    if not any(type(one) is Text for one in present(call.argument(0))):
        lose_tables(call, "SQL that could not be evaluated", call.argument(0))
    run_fragment(call, sql)
    return fragment(call, RUNTIME if is_summarised(call) else sql)


def _with_identifiers(call: Call, before: str = "") -> Value:
    """The SQL of a raw call, with the identifiers that `??` and `:name:` bind."""
    bindings = call.argument(1)

    def bound(sql: Value) -> Value:
        flat, positional = Flat(as_text(sql)), iter(items(bindings))

        def identifier(mark: re.Match[str]) -> str:
            named = bindings.fields if type(bindings) is Record else {}
            value = named.get(mark[1], RUNTIME) if mark[1] else next(positional, RUNTIME)
            return "?" if mark[0] == "?" else flat.add(value)

        return flat.restore(before + _BINDING.sub(identifier, flat.string))

    return join([bound(one) for one in present(call.argument(0))])
