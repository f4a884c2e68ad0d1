"""SQL that goes straight to a driver: those of PostgreSQL, MySQL and SQLite, and their hosted kin."""

from __future__ import annotations

from seamline.domain.texts import Flat, as_text
from seamline.domain.values import NOTHING, RUNTIME, Function, Record, Unknown, Value, items, join, present
from seamline.libraries.orms.builders import in_transaction
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

_CONNECTION, _TAG = "pg.Client", "postgres.Sql"
_NEON, _PLANETSCALE, _VERCEL = "@neondatabase/serverless", "@planetscale/database", "@vercel/postgres"
_PG_PROMISE = "pg-promise"
_BY_ROWS_EXPECTED = ("none", "one", "oneOrNone", "many", "manyOrNone", "any", "result", "multi", "multiResult", "map")
DRIVER_WORDS = ("pg", "postgres", "mysql", "mysql2", "sqlite", "sqlite3", "libsql", "neondatabase", "D1Database")

library = Library("typescript", database_words=DRIVER_WORDS)
library.databases.update(dict.fromkeys((_CONNECTION, _TAG), "a database connection"))
library.alias("mysql2", "mysql2/promise")
library.alias(_CONNECTION, "pg.Pool", "pg.PoolClient", "pg.ClientBase", "sqlite3.Database", "better-sqlite3.Database")
library.alias(_CONNECTION, "mysql2.Pool", "mysql2.Connection", "mysql2.PoolConnection")
# `mysql` is no alias of `mysql2`, since Python's `mysql.connector` has the same root.
library.alias(_CONNECTION, "mysql.Pool", "mysql.Connection", "mysql.PoolConnection")
library.alias("@libsql/client", *(f"@libsql/client/{build}" for build in ("web", "node", "http")))
library.alias(
    _CONNECTION,
    *(f"{_NEON}.{name}" for name in ("Pool", "Client", "PoolClient")),
    *(f"{_PLANETSCALE}.{name}" for name in ("Client", "Connection", "Transaction")),
    *(f"{_VERCEL}.{name}" for name in ("VercelPool", "VercelClient", "VercelPoolClient")),
    *(f"@libsql/client.{name}" for name in ("Client", "Transaction")),
    *(f"{_PG_PROMISE}.{name}" for name in ("IDatabase", "ITask", "IBaseProtocol")),
    *("sqlite.DatabaseSync", "bun:sqlite.Database", "sqlite.Database"),
)
library.alias(_TAG, f"{_NEON}.NeonQueryFunction")


@library.function(_CONNECTION, "mysql2.createPool", "mysql2.createConnection", "better-sqlite3")
@library.function("mysql.createPool", "mysql.createConnection", "sqlite.open", "@libsql/client.createClient")
@library.function(f"{_PLANETSCALE}.connect", f"{_VERCEL}.createPool", f"{_VERCEL}.createClient")
@library.method(_PG_PROMISE, CALLED)
@library.attribute(_VERCEL, "db")
def connect(call: Call) -> Value:
    return call.make(_CONNECTION)


@library.function(_PG_PROMISE)
def initialised(call: Call) -> Value:
    """pg-promise is called once with its options, and the result with the address of a database."""
    return call.make(_PG_PROMISE)


@library.function("sqlite3.verbose")
def verbose(call: Call) -> Value:
    return call.run.record({"Database": call.run.external_member("sqlite3", "Database", None, None)}, RUNTIME)


@library.method(_CONNECTION, "connect", "getConnection", "promise", "connection")
@library.method(_TAG, "connect")
def checked_out(call: Call) -> Value:
    if type(call.argument(0)) is Function:
        call.run.call(call.argument(0), [RUNTIME, call.receiver], rest=RUNTIME)
    return call.receiver


@library.method((_CONNECTION, "better-sqlite3"), "query", "execute", "prepare", "exec", "run", "get", "all", "each")
@library.method(_CONNECTION, "sql", "executeMultiple", *_BY_ROWS_EXPECTED)
@library.method(_TAG, CALLED, "unsafe", "query", "sql")
def execute(call: Call) -> Value:
    given = call.argument(0)
    texts = [
        one.fields.get("text") or one.fields.get("sql", NOTHING) if type(one) is Record else one
        for one in present(given)
    ]
    # Called with anything but SQL, the tag of `postgres` only builds a part of a statement.
    if call.name != CALLED or " " in Flat(as_text(given)).string.strip():
        run_sql(call, join(texts))
    call.run.escape(*call.arguments)
    return Unknown(f"the result of `{call.name}`", library=call.path)


@library.method((_CONNECTION, "better-sqlite3"), "transaction")
def transaction(call: Call) -> Value:
    """better-sqlite3 and Bun only wrap the function, whose tables count where it is written. The others call it."""
    result = in_transaction(call, call.receiver)
    return call.argument(0) if call.run.is_callable(call.argument(0)) else result


@library.method(_CONNECTION, "batch")
def batch(call: Call) -> Value:
    """libSQL's is a list of statements. That of pg-promise holds the results of queries that have run."""
    for listed in items(call.argument(0)):
        for statement in (one for one in items(listed)[:1] if type(one) is not Unknown):
            execute(Call(call.run, call.path, call.called_on, [statement], {}, call.at))
    return RUNTIME


@library.method(_CONNECTION, "tx", "task", "txIf", "taskIf")
def task(call: Call) -> Value:
    return in_transaction(call, call.receiver)


@library.function("postgres", f"{_NEON}.neon")
@library.attribute(_VERCEL, "sql")
def tag(call: Call) -> Value:
    return call.make(_TAG)


@library.method(_TAG, "begin")
def begin(call: Call) -> Value:
    return call.run.call(call.arguments[-1] if call.arguments else RUNTIME, [call.receiver])
