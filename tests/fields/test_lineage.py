"""A field's places, and what builds on them: definition, references and impact."""

import subprocess
from pathlib import Path

import pytest

from fixtures import opened
from seamline.answers.fields.lineage import lineage_at, lineage_of_name
from seamline.answers.impact.report import impact_of_name, impact_since
from seamline.answers.usages import find_usages
from seamline.workspace import Position

SHOP = """
--- api/main.py
from fastapi import Depends, FastAPI
from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column
class Base(DeclarativeBase): ...
class Book(Base):
    __tablename__ = "books"
    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str] = mapped_column("book_title")  # column
class NewBook(BaseModel):
    title: str  # schema
class BookOut(BaseModel):
    id: int
    title: str  # schema
class Spine(BaseModel):
    text: str  # schema
class Count(BaseModel):
    id: int
class Page(BaseModel):
    title: str
app = FastAPI()
@app.get("/books")
def books(db: Session) -> list[BookOut]:
    return db.scalars(select(Book)).all()
@app.post("/books")
def add(book: NewBook, db: Session):
    db.add(Book(**book.model_dump()))
@app.get("/spine")
def spine(db: Session) -> Spine:
    book: Book = db.get(Book, 1)
    return Spine(text=book.title)  # server-use
@app.get("/count")
def count(db: Session) -> Count:
    return db.get(Book, 1)
@app.get("/page")
def page() -> Page: ...
--- web/api.ts
import axios from "axios"
export interface Book {
  title: string // client-type
}
export const books = () => axios.get<Book[]>("/books")
export const add = () => axios.post("/books", { title: "a" }) // client-use
export const spine = async () => (await axios.get("/spine")).data.text // client-use
export const page = async () => (await axios.get("/page")).data.title
--- web/Row.tsx
import type { Book } from "./api"
export const Row = ({ book }: { book: Book }) => <b>{book.title}</b> // client-use
"""
ROLES = ("column", "schema", "server-use", "client-type", "client-use")


@pytest.fixture(scope="module")
def shop():
    with opened(SHOP) as fixture:
        yield fixture


def marked(fixture):
    return {
        (path.relative_to(fixture.root).as_posix(), number, line.split()[-1])
        for path in fixture.root.rglob("*.*")
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        if line.rpartition(" ")[2] in ROLES
    }


def found(fixture, answer):
    return {(*fixture.line_of(place.location), place.role) for place in answer.places}


def at(fixture, file, before):
    """The position just after this text."""
    lines = (fixture.root / file).read_text(encoding="utf-8").split("\n")
    number = next(number for number, line in enumerate(lines) if before in line)
    return Position((fixture.root / file).as_posix(), number, lines[number].index(before) + len(before))


@pytest.mark.parametrize("name", ["books.book_title", "Book.title", "BookOut.title", "Spine.text"])
def test_every_name_gives_the_same_places(shop, name):
    assert found(shop, lineage_of_name(shop.workspace.analysis, name)) == marked(shop)


@pytest.mark.parametrize(
    ("file", "before"),
    [
        ("api/main.py", "=book.ti"),
        ("web/api.ts", '"/books", { ti'),
        ("web/api.ts", "data.te"),
        ("web/Row.tsx", "book.ti"),
    ],
)
def test_every_place_gives_the_same_places(shop, file, before):
    assert found(shop, lineage_at(*shop.workspace.locate(at(shop, file, before)))) == marked(shop)


def test_an_equal_name_is_no_link(shop):
    answer = lineage_of_name(shop.workspace.analysis, "Page.title")
    assert found(shop, answer) == {("api/main.py", 20, "schema"), ("web/api.ts", 8, "client-use")}
    assert "no column was found" in answer.caveats[0]


def test_definition_opens_the_servers_field(shop):
    for before, line in (('"/books", { ti', 11), ("  ti", 14)):
        places = shop.workspace.definition(at(shop, "web/api.ts", before))
        assert list(map(shop.line_of, places)) == [("api/main.py", line)]


def test_references_cross_the_boundary(shop):
    located = shop.workspace.locate(at(shop, "api/main.py", "    te"))
    references = find_usages(*located, include_declaration=False, in_language=False).finished().references
    assert ("web/api.ts", 7) in {shop.line_of(one.location) for one in references}


def routes(answer):
    return sorted(label for route in answer.routes for label in route.labels)


def test_impact_lists_only_what_carries_the_field(shop):
    analysis = shop.workspace.analysis
    column = impact_of_name(analysis, "books.book_title")
    assert routes(column) == ["GET /books", "GET /spine", "POST /books"]
    assert [one.name for one in column.components] == ["Row"]
    assert routes(impact_of_name(analysis, "NewBook.title")) == ["POST /books"]


def test_impact_of_a_renamed_prisma_column():
    text = """
    --- package.json
    {"dependencies": {"next": "15"}}
    --- schema.prisma
    model Book {
      id    Int    @id
      title String @map("book_title")
    }
    --- db.ts
    import { PrismaClient } from "@prisma/client"
    export const prisma = new PrismaClient()
    --- app/books/route.ts
    import { prisma } from "../../db"
    export const GET = async () => Response.json(await prisma.book.findMany())
    --- app/ids/route.ts
    import { prisma } from "../../db"
    export const GET = async () => Response.json(await prisma.book.findMany({ select: { id: true } }))
    """
    with opened(text) as fixture:
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"):
            subprocess.run(["git", *command.split()], cwd=fixture.root, check=True, capture_output=True)
        analysis, schema = fixture.workspace.analysis, Path(fixture.root, "schema.prisma")
        assert routes(impact_of_name(analysis, "Book.book_title")) == ["GET /books"]
        schema.write_text(schema.read_text(encoding="utf-8").replace("title ", "name "), encoding="utf-8")
        fixture.workspace.changed_on_disk([schema.as_posix()])
        assert routes(impact_since(analysis, "HEAD")) == ["GET /books"]


def test_a_column_inside_a_declared_response_and_a_type_that_both_sides_share():
    text = """
    --- schema.prisma
    model Book {
      id    Int    @id
      title String
    }
    --- shared/book.ts
    export class NewBook { title: string }
    --- api/main.ts
    import { Body, Controller, Get, Module, Post } from "@nestjs/common"
    import { NestFactory } from "@nestjs/core"
    import { Book, PrismaClient } from "@prisma/client"
    import { NewBook } from "../shared/book"
    const prisma = new PrismaClient()
    @Controller("books")
    class Books {
      @Get() all(): { books: Book[], size: number } { return { books: cached(), size: 1 } }
      @Get("picks") picks() { return { picks: [ranked(prisma.book.findMany())] } }
      @Post() add(@Body() book: NewBook) { prisma.book.create({ data: book }); return { ok: true } }
    }
    @Module({ controllers: [Books] })
    class App {}
    NestFactory.create(App)
    --- web/Draft.tsx
    import { NewBook } from "../shared/book"
    export function Draft(book: NewBook) { return <b>{book.title}</b> }
    """
    with opened(text) as fixture:
        analysis = fixture.workspace.analysis
        assert routes(impact_of_name(analysis, "Book.title")) == ["GET /books", "POST /books"]
        answer = lineage_of_name(analysis, "Book.title")
        assert {fixture.line_of(one.location): one.role for one in answer.places}["web/Draft.tsx", 2] == "client-use"
        assert any("1 response that" in caveat and "/books/picks" in caveat for caveat in answer.caveats)
