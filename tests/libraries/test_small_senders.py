"""Cypress's `cy.request`, mande and Apollo's `RESTDataSource`. The last two also have differential suites."""

import pytest

from fixtures import opened

SERVER = """
    --- server/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.get("/api/books")
    def list_books(): ...
    @app.post("/api/books")
    def add_book(): ...
    @app.delete("/api/books/{id}")
    def remove_book(id: int): ...
"""
MANDE = 'import { mande } from "mande"; const books = mande("/api/books"); export const send = (given) => '
SOURCE = """import { RESTDataSource } from "@apollo/datasource-rest"
    export class Books extends RESTDataSource { baseURL = "http://localhost:8000/api/"; send(id) { return """


def reached(file, code):
    """By the cursor, which the export must agree with."""
    with opened(f"{SERVER}    --- {file}\n    {code}\n") as fixture:
        names = [one.name for one in fixture.workspace.handler(fixture.cursor).targets]
        edges = (one for one in fixture.workspace.export().edges if one.kind == "http")
        assert [one.target.rpartition("#")[2] for one in edges] == names
        return names


@pytest.mark.parametrize(
    ("call", "handlers"),
    [
        ("cy.$0request('/api/books')", ["list_books"]),
        ("cy.$0request('/api/books', { page: 2 })", ["list_books"]),
        ("cy.$0request('post', 'api/books')", ["add_book"]),
        ("cy.$0request('POST', 'http://localhost:8000/api/books', {})", ["add_book"]),
        ("cy.$0request({ method: 'DELETE', url: `${Cypress.env('api')}/api/books/${id}` })", ["remove_book"]),
        ("cy.$0request(pick(), '/api/books')", []),
        ("cy.$0intercept('POST', '/api/books')", []),
        ("const cy = { request() {} }; cy.$0request('/api/books')", []),
    ],
)
def test_cypress(call, handlers):
    assert reached("web/cypress/e2e/books.cy.ts", f"it('works', () => {{ {call} }})") == handlers


@pytest.mark.parametrize(
    ("code", "handlers"),
    [
        (MANDE + "books.$0delete(given)", ["remove_book"]),
        (MANDE + "books.$0post(given)", ["add_book"]),
        (MANDE.replace('"mande"', '"shelving"') + "books.$0post(given)", []),
        (SOURCE + "this.$0delete(`books/${id}`) } }", ["remove_book"]),
        (SOURCE + "this.$0post('books') } }", ["add_book"]),
        (SOURCE.replace("@apollo/datasource-rest", "shelving") + "this.$0post('books') } }", []),
    ],
)
def test_an_unknown_argument_and_a_namesake(code, handlers):
    assert reached("web/books.ts", code) == handlers
