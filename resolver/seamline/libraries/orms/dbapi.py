"""Python's database drivers: the DB-API connections and cursors of sqlite3, psycopg and their kin, and asyncpg."""

from __future__ import annotations

from seamline.base.anchors import Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Use
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Value, literal
from seamline.libraries.orms.sql import run_sql
from seamline.rules.call import Call
from seamline.rules.library import Library

CONNECTION = "sqlite3.Connection"  # also stands for cursors and pools: each runs SQL, or hands out what does

DRIVER_WORDS = ("sqlite3", "aiosqlite", "psycopg", "psycopg2", "asyncpg", "pymysql", "MySQLdb")

library = Library("python", database_words=DRIVER_WORDS, databases={CONNECTION: "a database connection"})
library.alias("sqlite3", "sqlite3.dbapi2")
library.alias("psycopg.sql", "psycopg2.sql")
library.alias("asyncpg", "asyncpg.pool", "asyncpg.connection")
library.alias(
    CONNECTION,
    "sqlite3.Cursor",
    *(f"aiosqlite.{name}" for name in ("Connection", "Cursor")),
    *(f"psycopg.{name}" for name in ("Connection", "AsyncConnection", "Cursor", "AsyncCursor")),
    *(f"psycopg_pool.{name}" for name in ("ConnectionPool", "AsyncConnectionPool")),
    *(f"psycopg2.extensions.{name}" for name in ("connection", "cursor")),
    *(f"psycopg2.pool.{name}" for name in ("SimpleConnectionPool", "ThreadedConnectionPool")),
    *(f"asyncpg.{name}" for name in ("Connection", "Pool")),
)
_DRIVERS = (*DRIVER_WORDS, "mysql.connector")


@library.function(CONNECTION, "asyncpg.create_pool")
@library.method(_DRIVERS, "connect")
@library.method(CONNECTION, "connect", "connection", "acquire", "getconn")
def connect(call: Call) -> Value:
    return call.make(CONNECTION)


@library.method(CONNECTION, "cursor")
def cursor(call: Call) -> Value:
    """asyncpg's takes the query; psycopg's, a name."""
    if " " in (literal(call.argument(0)) or ""):
        run_sql(call, call.argument(0))
    return call.make(CONNECTION)


@library.method(CONNECTION, "execute", "executemany", "executescript", "execute_fetchall", "stream", "copy")
@library.method(CONNECTION, "fetch", "fetchrow", "fetchval", "prepare")
def execute(call: Call) -> Value:
    run_sql(call, call.argument(0, "query"))
    return call.make(CONNECTION) if call.name == "execute" else RUNTIME


@library.method("psycopg2.extras", "execute_values", "execute_batch")
def execute_in_pages(call: Call) -> Value:
    run_sql(call, call.argument(1, "sql"))
    return RUNTIME


@library.method(CONNECTION, "copy_records_to_table", "copy_to_table", "copy_from_table")
def copy_table(call: Call) -> Value:
    if call.run.mode is Mode.SUMMARY and (name := literal(call.argument(0, "table_name"))):
        clue = Clue(f"`{call.name}` names `{name}`", call.at)
        call.run.emit(Use(name, "read" if "from" in call.name else "write", clue, EvidenceClass.SQL_TEXT))
    return RUNTIME


@library.function("psycopg.sql.SQL")
def composable(call: Call) -> Value:
    """Its `format` and `join` are those of a string."""
    return call.argument(0)


@library.function("psycopg.sql.Identifier")
def identifier(call: Call) -> Value:
    return call.arguments[-1] if call.arguments else RUNTIME
