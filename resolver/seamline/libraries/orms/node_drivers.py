"""SQL that goes straight to a Node driver: pg, postgres, mysql, mysql2, sqlite3 and better-sqlite3."""

from __future__ import annotations

from seamline.domain.texts import Flat, as_text
from seamline.domain.values import NOTHING, RUNTIME, Function, Record, Value, join, present
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import CALLED, Library

_CONNECTION, _TAG = "pg.Client", "postgres.Sql"
library = Library("typescript", databases={_CONNECTION: "a database connection", _TAG: "a database connection"})
library.alias("mysql2", "mysql2/promise")
library.alias(_CONNECTION, "pg.Pool", "pg.PoolClient", "pg.ClientBase", "sqlite3.Database", "better-sqlite3.Database")
library.alias(_CONNECTION, "mysql2.Pool", "mysql2.Connection", "mysql2.PoolConnection")
# `mysql` is no alias of `mysql2`, since Python's `mysql.connector` has the same root.
library.alias(_CONNECTION, "mysql.Pool", "mysql.Connection", "mysql.PoolConnection")


@library.function(_CONNECTION, "mysql2.createPool", "mysql2.createConnection", "better-sqlite3")
@library.function("mysql.createPool", "mysql.createConnection")
def connect(call: Call) -> Value:
    return call.make(_CONNECTION)


@library.function("sqlite3.verbose")
def verbose(call: Call) -> Value:
    return call.run.record({"Database": call.run.external_member("sqlite3", "Database", None, None)}, RUNTIME)


@library.method(_CONNECTION, "connect", "getConnection", "promise")
def checked_out(call: Call) -> Value:
    if type(call.argument(0)) is Function:
        call.run.call(call.argument(0), [RUNTIME, call.receiver], rest=RUNTIME)
    return call.receiver


@library.method((_CONNECTION, "better-sqlite3"), "query", "execute", "prepare", "exec", "run", "get", "all", "each")
@library.method(_TAG, CALLED, "unsafe")
def execute(call: Call) -> None:
    given = call.argument(0)
    texts = [
        one.fields.get("text") or one.fields.get("sql", NOTHING) if type(one) is Record else one
        for one in present(given)
    ]
    # Called with anything but SQL, the tag of `postgres` only builds a part of a statement.
    if call.name != CALLED or " " in Flat(as_text(given)).string.strip():
        run_sql(call, join(texts))


@library.method((_CONNECTION, "better-sqlite3"), "transaction")
def transaction(call: Call) -> Value:
    return call.argument(0)


@library.function("postgres")
def tag(call: Call) -> Value:
    return call.make(_TAG)


@library.method(_TAG, "begin")
def begin(call: Call) -> Value:
    return call.run.call(call.arguments[-1] if call.arguments else RUNTIME, [call.receiver])
