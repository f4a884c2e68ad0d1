import pytest

from fixtures import check_tables
from seamline.libraries.orms.sql import tables_in


@pytest.mark.parametrize(
    ("sql", "reads", "writes"),
    [
        ("select * from a join public.b on a.id = b.id where x = %s and y in %(ys)s", "a b", ""),
        ("select * from a where id = ?1 limit ? offset $2", "a", ""),
        ("select * from a where name like '%smith' and id = #{id} order by ${column}", "a", ""),
        ("select * from a ${filters} order by id", "a", ""),
        ("with recent as (select * from a) select * from recent", "a", ""),
        ("with a as (select * from a where x) select * from a", "a", ""),
        ("with recursive up as (select 1 from a union select 1 from up) select * from up", "a", ""),
        ("with gone as (delete from a returning *) insert into b (id) select id from gone", "", "a b"),
        ("insert into a (x) values (%s) on conflict (x) do update set x = excluded.x", "", "a"),
        ("insert into a (x) values %s", "", "a"),
        ("insert or replace into a values (?, ?)", "", "a"),
        ("replace into a (x) values (?)", "", "a"),
        ("update a set x = b.x from b where a.id = b.id", "b", "a"),
        ("delete x from a x join b on b.id = x.id", "b", "a"),
        ("delete from a using b where a.id = b.id", "b", "a"),
        ("select * from a x for update of x", "a", ""),
        ("select * from a b join b c on true", "a b", ""),
        ("truncate a, b", "", "a b"),
        ("copy a (x) from stdin", "", "a"),
        ("create table a as select * from b", "b", "a"),
        ("drop table a", "", "a"),
        ("drop index by_name", "", ""),
        ("create schema tenant", "", ""),
        ("select `x` from `a`; delete from b", "a", "b"),
        ("select * from information_schema.tables, generate_series(1, 3)", "", ""),
        ("set search_path to tenant", "", ""),
    ],
)
def test_tables_of_a_statement(sql, reads, writes):
    expected = {(name, "read") for name in reads.split()} | {(name, "write") for name in writes.split()}
    assert set(tables_in(sql)) == expected


@pytest.mark.parametrize("prose", ["Update documents in the index", "Update documents", "hello", "(" * 2000])
def test_prose_is_no_sql(prose):
    assert tables_in(prose) is None


def test_a_table_name_that_is_not_known_is_refused():
    answer = check_tables(
        """
        --- app.py
        import sqlite3
        def wo$0rk(name, order):
            '''Update documents set aside.'''
            sqlite3.connect("db").execute(f"SELECT * FROM {name} JOIN tags USING (id) {order}")
        """,
        {"tags": "read"},
    )
    assert "table name could not be evaluated" in answer.caveats[0]
