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
        ('import { db } from "a-search-engine"', 'db.query("select * from books")', {}),
    ],
)
def test_statements(setup, body, expected):
    check_tables(f"--- work.js\n{setup}\nexport async function wo$0rk(id) {{ await {body} }}", expected)
