import pytest

from tests.fixtures import check_tables

PG = 'import { Pool } from "pg"; const db = new Pool()'
LONG = "select * from books where id = @id" + "\n and a = 1" * 40


@pytest.mark.parametrize(
    ("setup", "body", "expected"),
    [
        (PG, 'db.query("select * from books where id = $1", [id])', {"books": "read"}),
        (PG, '(await db.connect()).query({ text: "delete from loans" })', {"loans": "write"}),
        (PG, f"db.query(`{LONG}`.replace(/@(\\w+)/g, (_, name) => '$1'))", {"books": "read"}),
        (PG, "db.query(`select * from ${id}`)", {}),
        (
            'const db = require("mysql2/promise").createPool({})',
            'db.execute("update books set a = ?", [id])',
            {"books": "write"},
        ),
        (
            'const db = require("mysql").createPool({})',
            'db.getConnection((error, one) => one.query("select 1 from books"))',
            {"books": "read"},
        ),
        (
            'import Database from "better-sqlite3"; const db = new Database("a.db")',
            'db.transaction(() => db.prepare("insert into books values (?)").run(id))()',
            {"books": "write"},
        ),
        (
            'const sqlite = require("sqlite3").verbose(); const db = new sqlite.Database("a.db")',
            'db.all("select * from books", () => {})',
            {"books": "read"},
        ),
        ('import postgres from "postgres"; const sql = postgres()', "sql`select * from books`", {"books": "read"}),
        (
            'import { connect } from "@planetscale/database"; const db = connect({})',
            'db.transaction((tx) => tx.execute("delete from books"))',
            {"books": "write"},
        ),
        (
            'import { neon } from "@neondatabase/serverless"; const sql = neon("")',
            'sql.query("select * from books")',
            {"books": "read"},
        ),
        ('import { sql } from "@vercel/postgres"', "sql`select * from books where id = ${id}`", {"books": "read"}),
        (
            'import { db } from "@vercel/postgres"',
            "(await db.connect()).sql`insert into books values (${id})`",
            {"books": "write"},
        ),
        (
            'import { createClient } from "@libsql/client/web"; const db = createClient({})',
            'db.batch(["delete from loans", { sql: "select * from books" }, ["delete from tags where id = ?", [id]]])',
            {"loans": "write", "books": "read", "tags": "write"},
        ),
        (
            'import { DatabaseSync } from "node:sqlite"; const db = new DatabaseSync("a.db")',
            'db.prepare("select * from books").all()',
            {"books": "read"},
        ),
        ('import { db } from "a-search-engine"', 'db.query("select * from books")', {}),
    ],
)
def test_statements(setup, body, expected):
    answer = check_tables(f"--- work.js\n{setup}\nexport async function wo$0rk(id) {{ await {body} }}", expected)
    assert bool(answer.caveats) != bool(expected)


def test_an_expression_that_joins_itself_in_a_union_is_no_table():
    source = """--- work.js
const db = require("knex")({ client: "mssql" })
export const wo$0rk = () =>
  db.with("above", (q) => q.from("shelves").union((u) => u.from("shelves").join("above", "a", "b"))).from("above")
"""
    check_tables(source, {"shelves": "read"})
