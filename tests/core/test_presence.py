"""Tests of whether an argument was given, and the cursor on an object that describes a request."""

import pytest

from tests.fixtures import opened
from tests.libraries.client_fixtures import check_request

SERVER = """
    --- server/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/books")
    def every(): ...
    @app.get("/books/{id}")
    def one(id: int): ...
"""
EITHER = "if (id) fetch(`/books/${id}`); else fetch('/books')"


def reached(caller, body=EITHER, parameter="id?: Key"):
    client = f"""
    --- web/books.ts
    type Key = string | number
    function load({parameter}) {{ {body} }}
    {caller}
    """
    with opened(SERVER + client) as fixture:
        return {target.name for target in fixture.workspace.handler(fixture.cursor).targets}


@pytest.mark.parametrize(
    "caller",
    [
        "export const show = (ids) => ids.map((id) => $0load(id))",
        "export function show(ids) { for (const id of ids) $0load(id) }",
        "export const show = (id: number) => $0load(id)",
    ],
)
def test_an_item_or_a_required_number_is_given(caller):
    assert reached(caller) == {"one"}


@pytest.mark.parametrize("test", ["!id", "id === undefined", "id == null"])
def test_a_test_for_absence_fails(test):
    body = f"if ({test}) return fetch('/books'); return fetch(`/books/${{id}}`)"
    assert reached("export const show = (id: number) => $0load(id)", body) == {"one"}


@pytest.mark.parametrize(
    "caller",
    [
        "export const show = (id?: number) => $0load(id)",
        "export const show = (id: number | undefined) => $0load(id)",
        "export const show = (rows) => rows.map((row) => $0load(row.parent))",
        "export const show = (rows) => rows.map(({ parent }) => $0load(parent))",
        "export function show(id: number) { id = pick(); $0load(id) }",
    ],
)
def test_what_may_be_missing_goes_both_ways(caller):
    assert reached(caller) == {"one", "every"}


def test_text_may_be_empty():
    assert reached("export const show = (ids) => ids.map((id) => $0load(id))", parameter="id?: string") == {
        "one",
        "every",
    }


def test_a_parameter_that_is_assigned_is_undecided_again():
    assert reached("export const show = (id: number) => $0load(id)", f"id = pick(); {EITHER}") == {"one", "every"}


def test_a_declared_list_is_there_whichever_alternative_is_passed():
    body = "const ids = rows.map((row) => row.id); if (!ids) return fetch('/books'); fetch(`/books/${ids[0]}`)"
    assert reached("export const show = (page) => $0load(page.rows || [])", body, "rows: Row[]") == {"one"}


@pytest.mark.parametrize(
    ("made", "sent"),
    [
        ("new Request('/books/1')", "fetch($0given, { method: 'PUT' })"),
        ("new URL('/books/1', location.origin)", "fetch($0given, { method: 'PUT' })"),
        ("{ url: '/books/1', method: 'put' }", "axios($0given)"),
    ],
)
def test_the_cursor_on_the_object_that_a_client_is_handed(made, sent):
    check_request(
        f"""
        --- web/books.ts
        import axios from "axios"
        export function save() {{ const given = {made}; return {sent} }}
        """,
        "PUT /books/1",
    )
