"""The contracts that Django Ninja, marshmallow, Flask-RESTX and Pydantic give, seen through their findings."""

import pytest

from posting import BROKEN, POST, UNREPORTED

FLASK = """
--- api/app.py
from flask import Flask, jsonify, request
app = Flask(__name__)
"""
MARSHMALLOW = """
from marshmallow import Schema, fields, post_dump, pre_load
class Book(Schema):
    id = fields.Int(dump_only=True)
    title = fields.Str(required=True)
    note = fields.Str()
"""
PYDANTIC = """
from pydantic import BaseModel
class NewBook(BaseModel):
    title: str
    note: str = ""
class Book(BaseModel):
    id: int
"""
NINJA = """
--- api/settings.py
ROOT_URLCONF = "urls"
--- api/urls.py
from django.urls import path
from views import api
urlpatterns = [path("api/", api.urls)]
--- api/views.py
from django.http import JsonResponse
from ninja import NinjaAPI, Router, Schema
api = NinjaAPI()
class NewBook(Schema):
    title: str
    note: str = ""
class Book(Schema):
    id: int
"""
CLOSED = {
    "a schema in the view": FLASK
    + MARSHMALLOW
    + """
book_schema = Book()
@app.post("/api/books")
def add():
    return jsonify(book_schema.dump(save(book_schema.load(request.get_json())))), 201
""",
    "webargs with a dict": FLASK
    + """
from webargs import fields
from webargs.flaskparser import use_kwargs
@app.post("/api/books")
@use_kwargs({"title": fields.Str(required=True), "note": fields.Str()})
def add(title, note=""):
    return jsonify(id=1)
""",
    "Flask-Marshmallow": FLASK
    + """
from flask_marshmallow import Marshmallow
ma = Marshmallow(app)
class Book(ma.Schema):
    title = ma.String(required=True)
    class Meta:
        fields = ("id", "title", "note")
@app.post("/api/books")
def add():
    if errors := Book().validate(request.json):
        return errors, 400
    return Book().jsonify(save())
""",
    "Pydantic in the view": FLASK
    + PYDANTIC
    + """
@app.post("/api/books")
def add():
    return jsonify(Book(id=save(NewBook.model_validate(request.json))).model_dump(mode="json"))
""",
    "Flask-Pydantic": FLASK
    + PYDANTIC
    + """
from flask_pydantic import validate
@app.post("/api/books")
@validate()
def add(body: NewBook):
    return jsonify(id=1)
""",
    "Ninja with a response": NINJA
    + '@api.post("/books", response={201: Book})\ndef add(request, book: NewBook): ...\n',
    "Ninja with a literal": NINJA + '@api.post("/books")\ndef add(request, book: NewBook):\n    return {"id": 1}\n',
}
UNSURE = {
    "hooks": FLASK
    + MARSHMALLOW
    + """
    @pre_load
    def renamed(self, data, **options):
        return {"title": data["name"]}
    @post_dump
    def dated(self, data, **options):
        return data | {"year": 1}
@app.post("/api/books")
def add():
    return Book().dump(Book().load(request.json))
""",
    "fields from a package, and a dump that is added to": FLASK
    + MARSHMALLOW
    + """
import extras
class Wide(Book):
    other = extras.field(key="name")
@app.post("/api/books")
def add():
    dumped = Book().dump(Wide().load(request.json))
    dumped["year"] = 1
    return dumped
""",
    "partial, with unknown keys kept": FLASK
    + MARSHMALLOW
    + """
@app.post("/api/books")
def add():
    dumped = Book().dump(Book(unknown="include").load(request.json, partial=True))
    dumped.update(year=1)
    return jsonify(dumped)
""",
    "a dump that is handed to a library": FLASK
    + MARSHMALLOW
    + """
import extras
@app.post("/api/books")
def add():
    return jsonify({**Book().dump(save()), **extras.more()})
""",
    "a model with subclasses": FLASK
    + PYDANTIC
    + """
class Dated(Book):
    year: int
@app.post("/api/books")
def add():
    book: Book = load()
    return jsonify(book.model_dump())
""",
    "Ninja with a resolver, and a response of its own": NINJA
    + """
class Resolved(NewBook):
    @staticmethod
    def resolve_title(given):
        return given["name"]
@api.post("/books", response=Book)
def add(request, book: Resolved):
    return JsonResponse({"id": 1, "year": 2}) if book.note else save()
""",
}


@pytest.mark.parametrize("server", CLOSED.values(), ids=CLOSED)
def test_a_closed_contract_gives_findings(check_findings, server):
    check_findings(server + POST + BROKEN)


@pytest.mark.parametrize("server", UNSURE.values(), ids=UNSURE)
def test_code_that_may_reshape_gives_none(check_findings, server):
    check_findings(server + POST + UNREPORTED)


@pytest.mark.parametrize(("option", "finding"), [(", validate=True", "// <- missing title"), ("", "")])
def test_restx_marshals_and_validates_only_if_asked(check_findings, option, finding):
    check_findings(
        FLASK
        + f"""
from flask_restx import Api, Resource, fields
api = Api(app, prefix="/api")
books = api.namespace("books")
base = books.model("Base", {{"id": fields.Integer}})
book = books.inherit("Book", base, {{"author": fields.Nested(books.model("Author", {{"name": fields.String}}))}})
new_book = books.model("NewBook", {{"title": fields.String(required=True)}})
@books.route("")
class Books(Resource):
    @books.expect(new_book{option})
    @books.marshal_with(book, code=201)
    def post(self):
        return {{"id": save(api.payload)}}, 201
"""
        + POST
        + f"""\
export async function add() {{
  const book = await post("/api/books", {{ name: "a" }}) {finding}
  return [book.id, book.author.name, book.year] // <- absent year
}}
"""
    )


def test_a_ninja_router_may_answer_with_aliases(check_findings):
    check_findings(
        NINJA
        + """
from ninja import Field
class Aliased(Schema):
    id: int
    published: int = Field(alias="year")
books = Router(by_alias=True)
@books.post("", response=Aliased)
def add(request): ...
api.add_router("/books", books)
"""
        + POST
        + UNREPORTED
    )


def test_a_dict_of_fields_has_what_its_module_adds(check_findings):
    check_findings(
        FLASK
        + """
from flask_restful import fields, marshal
book_fields = {"id": fields.Integer(), "title": fields.String()}
book_fields["note"] = fields.String()
@app.post("/api/books")
def add():
    return marshal({"id": 1}, book_fields)
"""
        + POST
        + UNREPORTED.replace("book.year]", "book.note, book.year] // <- absent year")
    )
