import pytest

from seamline.boundaries.sql import tables
from tests.fixtures import check_tables

SHOP = """
--- models.py
from sqlalchemy.orm import DeclarativeBase
class Base(DeclarativeBase): ...
class Book(Base):
    __tablename__ = "books"
class Plain: ...
--- main.py
import logging
import acme
from sqlalchemy.orm import Session
from models import Book, Plain
def count(db): return db.query(Book).count()
def total(db): return count(db)
def han$0dle(db: Session, service):
    """


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("acme.audit(db)", "a session is handed to `acme.audit`, which has no model"),
        ("service.run(session=db)", "a session is handed to `run`, which was not followed"),
        ("service.fetch_every([Book])", "the model `Book` is handed to `fetch_every`"),
        ("acme.run(f'select id from books where id = {service}')", "SQL is handed to `acme.run`"),
    ],
)
def test_what_leads_to_tables_is_not_lost_in_silence(statement, said):
    (caveat,) = check_tables(SHOP + statement, {}).caveats
    assert said in caveat


@pytest.mark.parametrize(
    "statement",
    ["db.commit()", "isinstance(service, Book)", "logging.info('%s', db)", "acme.run(Plain, 'Update failed')"],
)
def test_harmless_calls_give_no_caveat(statement):
    assert not check_tables(SHOP + statement, {}).caveats


def test_a_walk_that_is_cut_says_so(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CALLS", 2)
    (caveat,) = check_tables(SHOP + "total(db)", {}).caveats
    assert "stopped after 2 calls" in caveat


def test_too_many_implementations_are_named():
    stores = "".join(f"class Store{number}(Store):\n    def load(self): print()\n" for number in range(9))
    source = f"--- main.py\nclass Store:\n    def load(self): raise NotImplementedError\n{stores}"
    (caveat,) = check_tables(source + "def han$0dle(store: Store): store.load()", {}).caveats
    assert "9 implementations" in caveat


def test_an_unknown_field_is_named_where_no_table_is_found():
    view = "pass\nclass View:\n    def ge$0t(self, request):\n        request.json()\n        self.store.load()"
    (caveat,) = check_tables(SHOP.replace("$0", "") + view, {}).caveats
    assert "`self.store.load` could not be followed" in caveat


@pytest.mark.parametrize(("body", "doubts"), [("def save(self): count(Session())", 1), ("limit = 3", 0)])
def test_an_unmodelled_base_may_call_what_its_subclass_defines(body, doubts):
    caveats = check_tables(f"{SHOP}Factor().enrol()\nclass Factor(acme.Factor):\n    {body}\n", {}).caveats
    assert sum("`acme.Factor.enrol` could not be followed" in caveat for caveat in caveats) == doubts


REGISTRY = """
--- main.py
import sqlite3
from abc import abstractmethod
from typing import Generic, TypeVar
T = TypeVar("T")
class Action:
    @classmethod
    @abstractmethod
    def do(cls): ...
class Purge(Action):
    key = "purge"
    @classmethod
    def do(cls): sqlite3.connect("db").execute("delete from books")
class Count(Action):
    @classmethod
    def do(cls): sqlite3.connect("db").execute("select * from loans")
class Registry(Generic[T]):
    def __init__(self): self.found = {}
    def get(self, key) -> T: return self.found[key]
class Actions(Registry[Action]): ...
actions = Actions()
def han$0dle(key):
    """


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("actions.get(Purge.key).do()", {"books": "write"}),
        ("chosen = actions.get(Count); chosen.do()", {"loans": "read"}),
        ("actions.get(key).do()", {"books": "write", "loans": "read"}),
    ],
)
def test_a_registry_gives_the_subclass_that_it_is_asked_for(body, expected):
    check_tables(REGISTRY + body, expected)


@pytest.mark.parametrize(
    ("statement", "doubts"),
    [("jobs[service].run()", 1), ("job = jobs.get('a'); job.run()", 1), ("jobs[service].strip()", 0)],
)
def test_a_method_of_an_object_from_a_shared_table_may_use_tables(statement, doubts):
    assert len(check_tables(f"{SHOP}{statement}\njobs = {{}}\n", {}).caveats) == doubts


SERVICES = """
class Stock:
    def purge(self): Session().query(Book).delete()
    def greet(self): return "hello"
class Store:
    def load(self): return len("")
class Archive(Store):
    def load(self): Stock().purge()
hooks = []
def some_store() -> Store: return acme.make()
"""


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("service.state.stock.purge()", "`Stock.purge` uses tables"),
        ("acme.container.resolve('stock').purge()", "`Stock.purge` uses tables"),
        ("service.state.stock.greet()", None),
        ("some_store().load()", "the override `Archive.load`"),
        ("[hook() for hook in hooks]", "`hooks[…]` could not be followed"),
    ],
)
def test_a_call_that_may_be_of_a_function_with_tables_is_named(statement, said):
    caveats = check_tables(SHOP + statement + SERVICES, {}).caveats
    assert [said in one for one in caveats] == [True] * bool(said)
