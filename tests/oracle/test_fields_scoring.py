"""The field benchmarks' scorers, on an application of ten lines."""

import pytest

from fixtures import write_fixture
from oracle.crossstack.corpus import APPLICATIONS, BenchmarkError
from oracle.fields import HERE
from oracle.fields.documents import DOCUMENTS, compared, names_in, written_by_seamline
from oracle.fields.plants import Plant, outcomes, plants_of, renamed

SHOP = """
--- api.py
from fastapi import FastAPI
from pydantic import BaseModel
class Book(BaseModel):
    title: str
    year: int = 0
app = FastAPI()
@app.post("/books/{shelf}")
def add(shelf: int, book: Book, quiet: bool = False) -> list[Book]: ...
--- web.js
import axios from "axios"
export const add = () => axios.post("/books/1", { title: "a" })
--- openapi.json
{}
"""


def test_a_plant_is_caught_only_by_a_finding_of_its_own(tmp_path):
    write_fixture(tmp_path, SHOP)
    sent = Plant("shop", "request", "title", {"api.py": [(4, 5, "title")]})
    unread = Plant("shop", "response", "year", {"api.py": [(5, 5, "year")]})
    found = [[code for code, *_ in raised] for _, raised in outcomes(tmp_path.resolve(), [sent, unread])]
    assert found == [["missing-field", "unknown-field"], []]


def test_a_rename_keeps_accessors_and_checks_its_places():
    assert renamed("int getAge() { return age; }", [(1, 5, "getAge"), (1, 23, "age")]) == (
        "int getPlanted() { return planted; }"
    )
    with pytest.raises(BenchmarkError, match="pinned commit"):
        renamed("int size;", [(1, 5, "age")])


def test_documents_are_compared_by_name(tmp_path):
    write_fixture(tmp_path, SHOP)
    book = {"allOf": [{"properties": {"title": {}, "pages": {}}}, {"$ref": "#/components/schemas/Book"}]}
    content = {"content": {"application/json": {"schema": {"items": {"$ref": "#/components/schemas/Book"}}}}}
    operation = {"parameters": [{"name": "quiet", "in": "query"}], "responses": {201: content, "404": {}}}
    own = {"paths": {"/books/{id}/": {"post": operation}}, "components": {"schemas": {"Book": book}}}
    counts, differences = compared(names_in(own), names_in(written_by_seamline(tmp_path, "openapi.json")))
    assert counts == (2, 1, 1)
    assert differences == ["wrong  POST /books/{} response year", "missed POST /books/{} response pages"]
    assert (tmp_path / "openapi.json").exists()


def test_every_application_is_pinned():
    planted = {plant.application for path in (HERE / "keys").glob("*.json") for plant in plants_of(path.stem)}
    assert planted and planted | DOCUMENTS.keys() <= APPLICATIONS.keys()
