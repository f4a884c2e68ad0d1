from fixtures import check_tables


def test_a_cursor_of_a_connection_that_a_helper_opens():
    check_tables(
        """
        --- db.py
        import sqlite3
        def run(sql, *values):
            with sqlite3.connect("app.db") as connection:
                return connection.cursor().execute(sql, values).fetchall()
        --- app.py
        from db import run
        def wo$0rk(other):
            run("SELECT * FROM notes WHERE id = ?", 1)
            other.execute("DELETE FROM lookalike")
        """,
        {"notes": "read"},
    )


def test_a_connection_kept_on_flasks_globals():
    check_tables(
        """
        --- app.py
        import sqlite3
        from flask import g
        def get_db():
            if "db" not in g:
                g.db = sqlite3.connect("app.db")
            return g.db
        def wo$0rk():
            get_db().execute("DELETE FROM post WHERE id = ?", (1,))
        """,
        {"post": "write"},
    )


def test_psycopg_with_composed_sql():
    check_tables(
        """
        --- app.py
        from psycopg import Connection, sql
        def wo$0rk(connection: Connection):
            with connection.cursor() as cursor:
                cursor.execute(sql.SQL("UPDATE {} SET n = %s").format(sql.Identifier("counts")), [1])
        """,
        {"counts": "write"},
    )


def test_asyncpg_pool():
    check_tables(
        """
        --- app.py
        import asyncpg
        async def wo$0rk(pool: asyncpg.Pool, rows):
            async with pool.acquire() as connection:
                await connection.fetchrow("SELECT * FROM users WHERE id = $1", 1)
                await connection.copy_records_to_table("events", records=rows)
        """,
        {"users": "read", "events": "write"},
    )


def test_mysql_connector_is_not_taken_for_the_node_package():
    check_tables(
        """
        --- app.py
        import mysql.connector
        def wo$0rk():
            mysql.connector.connect().cursor().execute("SELECT * FROM notes")
        """,
        {"notes": "read"},
    )
