import textwrap

import pytest

from fixtures import check_models, check_tables

MODELS = """
--- shop/models.py
from sqlalchemy import Column, ForeignKey, Integer, Table
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

class Base(DeclarativeBase): ...

shelving = Table("book_shelves", Base.metadata, Column("book_id", ForeignKey("books.id")))

class Author(Base):
    __tablename__ = "authors"
    id: Mapped[int] = mapped_column(primary_key=True)
    books: Mapped[list["Book"]] = relationship(back_populates="author", cascade="all, delete-orphan")

class Book(Base):
    __tablename__ = "books"
    LIMIT = 3
    id = Column(Integer, primary_key=True)
    title: Mapped[str]
    author_id = Column(ForeignKey("authors.id"))
    author = relationship("Author", back_populates="books")
    shelves = relationship(lambda: Shelf, secondary=shelving, backref="books")

    def rename(self, title):
        self.title = title

    @hybrid_property
    def byline(self):
        return self.author.id

class Ebook(Book):
    __tablename__ = "ebooks"
    id = Column(ForeignKey("books.id"), primary_key=True)

class Shelf(Base):
    __tablename__ = "shelves"
    id = Column(Integer, primary_key=True)
    label = Column(Integer)
--- shop/work.py
import sqlalchemy as sa
from sqlalchemy import delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine
from sqlalchemy.orm import Session, aliased, noload, selectinload
from shop.models import Author, Book, Ebook, Shelf, shelving

engine = create_async_engine("postgresql://")
Sessions = async_sessionmaker(engine)
EVERY_SHELF = select(Shelf).join(Shelf.books)

class Store:
    def __init__(self, session, model):
        self.session, self.model = session, model

    def drop(self, key):
        self.session.delete(self.session.get(self.model, key))

async def wo$0rk(session: Session, book: Book, key, other):
"""
READ, WRITE, BOTH = "read", "write", "read-write"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("session.execute(select(Book).where(Book.id == key))", {"books": READ}),
        ("session.execute(update(Book).where(Book.id == key).values(title=''))", {"books": WRITE}),
        (
            "session.execute(delete(Book).where(Book.author_id.in_(select(Author.id))))",
            {"books": WRITE, "authors": READ},
        ),
        ("session.execute(insert(Shelf).on_conflict_do_nothing().returning(Shelf))", {"shelves": WRITE}),
        (
            "session.scalar(select(func.count()).where(~(Book.id == key) & (Author.id > 1)))",
            {"books": READ, "authors": READ},
        ),
        ("session.query(sa.func.max(aliased(Shelf).id)).scalar()", {"shelves": READ}),
        ("session.query(Shelf).filter_by(id=key).delete()", {"shelves": WRITE}),
        ("session.add(Shelf(label=1))", {"shelves": WRITE}),
        ("session.add_all([Shelf() for _ in other])", {"shelves": WRITE}),
        ("session.add(Author(books=[Book()]))", {"authors": WRITE, "books": WRITE}),
        ("session.bulk_insert_mappings(Shelf, other)", {"shelves": WRITE}),
        ("session.get(Shelf, key).label = 2", {"shelves": BOTH}),
        ("for one in session.scalars(select(Shelf)):\n    one.label += 1", {"shelves": BOTH}),
        (
            "for _, one in session.execute(select(Book, Shelf)).all():\n    one.label = 1",
            {"books": READ, "shelves": BOTH},
        ),
        ("session.execute(select(Book)).unique().scalars().first().rename('x')", {"books": BOTH}),
        ("sa.orm.attributes.flag_modified(book, 'title')", {"books": WRITE}),
        ("setattr(book, key, other)", {"books": WRITE}),
        ("session.get(Ebook, key)", {"ebooks": READ, "books": READ}),
        ("session.delete(session.get(Author, key))", {"authors": BOTH, "books": WRITE, "book_shelves": WRITE}),
        ("Store(session, Shelf).drop(key)", {"shelves": BOTH, "book_shelves": WRITE}),
        ("book.author", {"authors": READ}),
        ("book.byline", {"authors": READ}),
        ("book.author = other", {"books": WRITE}),
        ("book.author.books.append(Book())", {"authors": READ, "books": BOTH}),
        ("book.shelves.append(other)", {"shelves": READ, "book_shelves": BOTH}),
        ("select(Author).options(selectinload(Author.books))", {"authors": READ, "books": READ}),
        ("select(Author).options(noload(Author.books))", {"authors": READ}),
        ("session.scalars(EVERY_SHELF)", {"shelves": READ, "books": READ, "book_shelves": READ}),
        ("session.execute(shelving.delete().where(shelving.c.book_id == key))", {"book_shelves": WRITE}),
        ("session.execute(Shelf.__table__.insert())", {"shelves": WRITE}),
        ("async with Sessions() as own:\n    own.add(Shelf())", {"shelves": WRITE}),
        ("async with engine.begin() as own:\n    await own.execute(text('DELETE FROM logs'))", {"logs": WRITE}),
        ("session.execute(text('SELECT * FROM books WHERE id = :id').bindparams(id=key))", {"books": READ}),
        # Look-alikes
        ("fresh = Book(title='x')\nfresh.title = 'y'", {}),
        ("print(Book.LIMIT, Book.title, isinstance(other, Author), book.title)", {}),
        ("book.note = 'no column'", {}),
        ("other.add(book)\nother.get(Shelf)", {}),
        ("other.get(Shelf, key)", {"shelves": READ}),
        ("text('DELETE FROM books')", {}),
    ],
)
def test_tables_that_a_function_reaches(body, expected):
    check_tables(MODELS + textwrap.indent(body, "    ") + "\n", expected)


def test_a_statement_that_cannot_be_followed_is_a_caveat():
    answer = check_tables(MODELS + "    session.execute(other)\n", {})
    assert "could not be evaluated" in answer.caveats[0]


def test_names_from_mixins_inheritance_and_table_objects():
    check_models(
        """
        --- db/base.py
        from sqlalchemy.ext.declarative import declarative_base, declared_attr
        class Named:
            @declared_attr
            def __tablename__(cls):
                return cls.__name__.lower() + "s"
        Root = declarative_base(cls=Named)
        Plain = declarative_base()
        --- db/pets.py
        from sqlalchemy import Table
        from db.base import Plain, Root
        class Stamped(Root):
            __abstract__ = True
        class Pet(Stamped): ...
        class Cat(Pet): ...
        class Dog(Pet):
            __tablename__ = None
        class Vet(Plain):
            __table__ = Table("clinic_vets", Plain.metadata)
        class Locum(Vet): ...
        class Visit(Plain):
            __tablename__ = pick_a_name()
        class Lookalike:
            __tablename__ = "nothing"
        --- db/versions/0001.py
        from db.base import Plain
        down_revision = None
        class OldVet(Plain):
            __tablename__ = "vets"
        """,
        {"Pet": "pets", "Cat": "cats", "Dog": "pets", "Vet": "clinic_vets", "Locum": "clinic_vets", "Visit": None},
    )


def test_registries_and_decorated_bases():
    check_models(
        """
        --- db.py
        from sqlalchemy import Table
        from sqlalchemy.orm import as_declarative, declared_attr, registry
        mappers = registry()
        Generated = mappers.generate_base()
        @as_declarative()
        class Decorated:
            @declared_attr
            def __tablename__(cls):
                return cls.__name__.lower()
        class Order(Decorated): ...
        class Line(Generated):
            __tablename__ = "lines"
        @mappers.mapped
        class Note:
            __tablename__ = "notes"
        class Batch: ...
        def start():
            mappers.map_imperatively(Batch, Table("batches", mappers.metadata))
        """,
        {"Order": "order", "Line": "lines", "Note": "notes", "Batch": "batches"},
    )


SQLMODEL = """
--- app.py
from typing import Annotated
from fastapi import Depends, FastAPI
from sqlmodel import Field, Relationship, Session, SQLModel, select
class HeroBase(SQLModel):
    name: str
class HeroPublic(HeroBase): ...
class TeamLink(SQLModel, table=True):
    hero_id: int = Field(foreign_key="hero.id")
class Hero(HeroBase, table=True):
    teams: list["Team"] = Relationship(link_model=TeamLink)
class Team(SQLModel, table=True):
    __tablename__ = "squads"
def get_session():
    with Session() as session:
        yield session
app = FastAPI()
@app.post("/heroes")
def wo$0rk(given: HeroPublic, session: Annotated[Session, Depends(get_session)]):
"""


def test_sqlmodel_maps_only_table_classes():
    check_models(SQLMODEL + "    pass\n", {"TeamLink": "teamlink", "Hero": "hero", "Team": "squads"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("session.add(Hero.model_validate(given))", {"hero": WRITE}),
        ("session.exec(select(Hero)).one().sqlmodel_update(given)", {"hero": BOTH}),
        ("session.exec(select(Hero)).first().name = 'x'", {"hero": BOTH}),
        ("session.get(Hero, 1).teams", {"hero": READ, "squads": READ, "teamlink": READ}),
        ("given.name = HeroPublic.model_validate(given).name", {}),
    ],
)
def test_sqlmodel_reads_and_writes(body, expected):
    check_tables(f"{SQLMODEL}    {body}\n", expected)


FLASK = """
--- blog/extensions.py
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import DeclarativeBase
class Base(DeclarativeBase): ...
db = SQLAlchemy(model_class=Base)
--- blog/models.py
from blog.extensions import db
follows = db.Table("follows", db.Column("user_id", db.ForeignKey("api_user.id")))
class APIUser(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String)
    posts = db.relationship("BlogPost", backref="writer", lazy="dynamic")
class Admin(APIUser): ...
class Guest(APIUser):
    id = db.Column(db.ForeignKey("api_user.id"), primary_key=True)
class BlogPost(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    user_id = db.Column(db.ForeignKey("api_user.id"))
    @classmethod
    def newest(cls):
        return cls.query.order_by(cls.id.desc())
def wo$0rk(key):
"""


def test_flask_sqlalchemy_default_names():
    names = {"APIUser": "api_user", "Admin": "api_user", "Guest": "guest", "BlogPost": "blog_post"}
    check_models(FLASK + "    pass\n", names | {"follows": "follows"})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("db.session.delete(BlogPost.query.get_or_404(key))", {"blog_post": BOTH}),
        ("BlogPost.newest().paginate().items[0].writer.name = 'x'", {"blog_post": READ, "api_user": BOTH}),
        ("db.get_or_404(APIUser, key).posts.filter_by(id=1).delete()", {"api_user": READ, "blog_post": WRITE}),
        ("db.first_or_404(db.select(APIUser)).name = 'x'", {"api_user": BOTH}),
        ("db.session.execute('SELECT 1 FROM follows')", {"follows": READ}),
    ],
)
def test_flask_sqlalchemy_reads_and_writes(body, expected):
    check_tables(f"{FLASK}    {body}\n", expected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("await Shelves(session).remove(key)", {"shelves": WRITE}),
        ("async with scope() as own:\n    own.add(Shelf())", {"shelves": WRITE}),
        ("async with Unit() as unit:\n    (await unit.shelves.first()).label = 1", {"shelves": BOTH}),
        ("by_id = {one.id: one for one in session.query(Shelf)}\nby_id[key].label = 1", {"shelves": BOTH}),
        ("rules = [Shelf.label > 1]\nsession.scalar(select(sa.literal(1)).where(sa.or_(*rules)))", {"shelves": READ}),
        ("select(Author).order_by(getattr(Author, key).desc())", {"authors": READ}),
        ("(await book.awaitable_attrs.author).id = 1", {"authors": BOTH}),
    ],
)
def test_through_the_projects_own_layers(body, expected):
    layers = """
from contextlib import asynccontextmanager
class Repository[T]:
    model: type[T]
    def __init__(self, session):
        self._session = session
    async def remove(self, key):
        await self._session.execute(delete(self.model).filter_by(id=key))
    async def first(self) -> T | None:
        return (await self._session.execute(select(self.model))).scalar_one_or_none()
class Shelves(Repository[Shelf]):
    model = Shelf
class Unit:
    async def __aenter__(self):
        self.shelves = Shelves(Sessions())
        return self
@asynccontextmanager
async def scope():
    async with Sessions.begin() as session:
        yield session
"""
    check_tables(MODELS + textwrap.indent(body, "    ") + layers, expected)


@pytest.mark.parametrize(
    ("made", "use"),
    [
        ("Job(target=Book)", "session.query(job.target).all()"),
        ("Job(target='SELECT id FROM books')", "session.execute(text(job.target))"),
    ],
)
def test_a_pydantic_object_carries_a_model_or_sql_into_a_call(made, use):
    check_tables(
        f"""{MODELS}
--- shop/jobs.py
from pydantic import BaseModel
from sqlalchemy import text
from sqlalchemy.orm import Session
from shop.models import Book
class Job(BaseModel):
    target: object
def run(session: Session, job: Job):
    {use}
def st$0art(session: Session):
    run(session, {made})
""",
        {"books": "read"},
    )


def test_flask_sqlalchemy_ignores_the_table_name_of_a_subclass_with_no_key():
    check_models(
        """
        --- models.py
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        class Item(db.Model):
            id = db.Column(db.Integer, primary_key=True)
        class Map(Item):
            __tablename__ = "maps"
        class Book(Item):
            __tablename__ = "books"
            id = db.Column(db.ForeignKey("item.id"), primary_key=True)
        """,
        {"Item": "item", "Map": "item", "Book": "books"},
    )


def test_a_member_of_an_enum_chooses_the_model():
    code = """
        --- app.py
        from enum import Enum
        from sqlalchemy import select
        from sqlalchemy.orm import DeclarativeBase, Session
        class Base(DeclarativeBase): ...
        class Cup(Base):
            __tablename__ = "cups"
        class Jug(Base):
            __tablename__ = "jugs"
        class Kind(Enum):
            cup = "cup"
            jug = "jug"
        def model_for(kind: Kind):
            if kind == Kind.cup:
                return Cup
            return Jug
        def find(db: Session, *, kind: Kind):
            return db.execute(select(model_for(kind)))
        def show(db: Session, asked: Kind):
            return $0find(db, kind=GIVEN)
    """
    check_tables(code.replace("GIVEN", "Kind.jug"), {"jugs": "read"})
    check_tables(code.replace("GIVEN", "asked"), {"cups": "read", "jugs": "read"})
    check_tables(code.replace("GIVEN", "Kind.jug if db.info else asked"), {"cups": "read", "jugs": "read"})
