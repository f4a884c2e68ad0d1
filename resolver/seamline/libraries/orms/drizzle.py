"""Drizzle: connections, statements, relational queries and the `sql` tag."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.frames import Mode
from seamline.domain.texts import concat, interleaved
from seamline.domain.values import (
    FALSE,
    RUNTIME,
    External,
    Function,
    Handle,
    Value,
    items,
    join,
    literals,
    present,
    text,
)
from seamline.libraries.orms.builders import (
    FRAGMENT,
    Builder,
    embed,
    fragment,
    fragment_text,
    in_transaction,
    query_of,
)
from seamline.libraries.orms.drizzle_schema import DRIZZLE, relation_of, table_name, table_with_key
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import Library
from seamline.rules.queries import UNTRACED, entries, lose_tables, receiver_names, use

DATABASE, _QUERY = f"{DRIZZLE}.<database>", f"{DRIZZLE}.PgSelect"
_TABLES, FINDER = f"{DRIZZLE}.<tables>", f"{DRIZZLE}.<finder>"  # `db.query`, and `db.query.books`
_DRIVERS = """node-postgres postgres-js neon-http neon-serverless vercel-postgres pglite pg-proxy xata-http bun-sql
    aws-data-api/pg mysql2 mysql-proxy planetscale-serverless tidb-serverless singlestore better-sqlite3 bun-sqlite d1
    durable-sqlite expo-sqlite op-sqlite sql-js sqlite-proxy gel node-mssql cockroach libsql libsql/http libsql/web
    libsql/node libsql/ws libsql/sqlite3 libsql/wasm"""
_DATABASES = """Pg NodePg PostgresJs Neon NeonHttp VercelPg Pglite PgRemote BunSQL AwsDataApiPg MySql MySql2 PlanetScale
    BaseSQLite BetterSQLite3 BunSQLite DrizzleD1 ExpoSQLite SQLJs SqliteRemote LibSQL"""
_JOINS = tuple(f"{side}Join{how}" for side in ("inner", "left", "right", "full", "cross") for how in ("", "Lateral"))
_WRITERS = ("insert", "update", "delete")
_MAX_DEPTH = 8

library = Library("typescript", query_keys=("with",), databases={DATABASE: "a Drizzle connection"})
library.alias(DRIZZLE, *(f"{DRIZZLE}/{driver}" for driver in _DRIVERS.split()))
library.alias(DATABASE, *(f"{DRIZZLE}.{name}Database" for name in _DATABASES.split()))
library.alias(DATABASE, *(f"{DRIZZLE}.{name}Transaction" for name in ("Pg", "NodePg", "PostgresJs", "MySql", "SQLite")))


def _tables(call: Call, value: Value) -> list[str] | None:
    return [name] if (name := table_name(value)) else None


queries = Builder(library, _QUERY, _tables, [DATABASE])
queries.sources("from", "$count")
queries.targets(*_WRITERS)
queries.joins(*_JOINS)
queries.clauses("select", "selectDistinct", "selectDistinctOn", "with", "$with")
queries.preparations("prepare")
queries.results("execute", "all", many=True)
queries.results("get", "run", many=False)
library.method(DRIZZLE, "QueryBuilder", "union", "unionAll", "intersect", "intersectAll", "except", "exceptAll")(
    queries.clause
)


@library.function(f"{DRIZZLE}.drizzle")
def connect(call: Call) -> Value:
    """Its state has the keys of a schema that is written out, which need not be the tables' exported names."""
    schemas = [value for given in call.arguments for key, value in entries(given) if key == "schema"]
    keyed = ((key, table_name(value)) for schema in schemas for key, value in entries(schema))
    return call.make(DATABASE, tuple(pair for pair in keyed if pair[1]) or None)


@library.function(f"{DRIZZLE}.withReplicas")
def with_replicas(call: Call) -> Value:
    return call.argument(0)


@library.attribute(DATABASE, "$primary")
def primary(call: Call) -> Value:
    return call.receiver


@library.method(DATABASE, "transaction")
def transaction(call: Call) -> Value:
    return in_transaction(call, call.receiver)


@library.method(DATABASE, "batch")
@library.function(f"{DRIZZLE}.*")
def operator(call: Call) -> Value:
    """`eq`, `exists` and their kin."""
    embed(call, call.arguments)
    return RUNTIME


# Relational queries


@library.attribute(DATABASE, "query", "_query")
def relational(call: Call) -> Value:
    return call.make(_TABLES, call.handle.state)


@library.attribute(_TABLES, "*")
def finder(call: Call) -> Value:
    keyed = dict(call.handle.state or ())
    return call.make(FINDER, keyed.get(call.name) or table_with_key(call.run.project, call.name, call.at.file))


@library.method(_TABLES, "[]")
def chosen_finder(call: Call) -> Value:
    keys = literals(call.run.textual(call.argument(0)))
    return join([call.run.member(call.receiver, key) for key in keys] or [call.make(FINDER)])


@library.method(FINDER, "findMany", "findFirst")
def find(call: Call) -> Value:
    return _find(call, call.handle.state)


def _find(call: Call, table: str | None) -> Value:
    if table is None:
        lose_tables(call, f"the table of `{call.name}` is not known")
        return RUNTIME
    related = _load(call, table, call.argument(0), 0) if call.run.mode is not Mode.REQUESTS else []
    query = queries.source(Call(call.run, call.path, None, (), {}, call.at), call.make(f"{DRIZZLE}.Table", table))
    query.state = replace(state := query_of(query), used=(*state.used, *((one, "read") for one in related)))
    return query


def _load(call: Call, table: str, options: Value, depth: int) -> list[str]:
    """Record the tables that the options' relations read, and return them."""
    related = []
    for option, value in entries(options) if depth < _MAX_DEPTH else ():
        if type(value) is Function:
            value = call.run.call(value, [RUNTIME, External(DRIZZLE)])
        embed(call, [value] if option != "with" else ())
        for name, inner in entries(value) if option in ("with", "where") else ():
            relation = relation_of(call.run.project, table, name, call.at.file) if inner != FALSE else None
            if relation:
                use(call, [relation.target], "read", f"the relation `{name}`", implicit=option == "where")
                use(call, filter(None, [relation.through]), "read", f"the relation `{name}`", implicit=True)
                nested = inner if option == "with" else call.run.record({option: inner})
                related += [relation.target, *_load(call, relation.target, nested, depth + 1)]
            elif option == "with" and inner != FALSE:
                lose_tables(call, f"the relation `{name}` of `{table}` was not found")
    return related


# On a connection that could not be traced, such as one in a request's context


@library.method(UNTRACED, "from", "$count", *_WRITERS)
def untraced_statement(call: Call) -> Value | None:
    if not any(map(table_name, present(call.argument(0)))):
        return None
    return (queries.target if call.name in _WRITERS else queries.source)(call, call.argument(0))


@library.method(UNTRACED, "findMany", "findFirst")
def untraced_find(call: Call) -> Value | None:
    *_, holder, key = "", "", *receiver_names(call)
    table = table_with_key(call.run.project, key, call.at.file) if holder == "query" else None
    return _find(call, table) if table else None


# Raw SQL


@library.function(f"{DRIZZLE}.sql", f"{DRIZZLE}.sql.raw", f"{DRIZZLE}.sql.identifier", f"{DRIZZLE}.sql.empty")
def raw(call: Call) -> Value:
    return fragment(call, call.argument(0) if call.arguments else text(""))


@library.function(f"{DRIZZLE}.sql.join", f"{DRIZZLE}.sql.fromList")
def joined(call: Call) -> Value:
    separator = fragment_text(call.argument(1)) if len(call.arguments) > 1 else text("")
    return fragment(call, interleaved([*map(fragment_text, items(call.argument(0)))], separator))


@library.method(FRAGMENT, "append")
def append(call: Call) -> Value:
    if call.run.owns(call.handle):
        call.run.store(call.handle, "text", concat([fragment_text(call.receiver), fragment_text(call.argument(0))]))
    return call.receiver


@library.method((DATABASE, UNTRACED), "execute", "run", "all", "get", "values")
def execute(call: Call) -> Value | None:
    given = present(call.argument(0))
    if call.path.startswith(UNTRACED) and not any(type(one) is Handle and one.kind == FRAGMENT for one in given):
        return None
    for statement in given:
        if type(statement) is Handle and statement.kind == _QUERY:
            embed(call, [statement])
        else:
            run_sql(call, fragment_text(statement))
    return RUNTIME
