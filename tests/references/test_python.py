"""Python's references, as pyright counts them."""

import pytest

SHOP = """\
--- shop.py
from dataclasses import dataclass
@dataclass
class Book:
    $0title: str
class Film:
    title: str
--- use.py
from shop import Book, Film
"""


def test_scopes_shadow_a_module_name(check_references):
    check_references("""
        --- a.py
        $0limit = 1
        def reads(): return limit  # <- target
        def shadows(limit): return limit
        def defaults(limit=limit):  # <- target
            return limit
        def assigns():
            limit = 2
            return lambda: limit
        def declares():
            global limit  # <- target
            limit = 3  # <- target
        class Box:
            before = limit  # <- target
            limit = 4
            after = limit
            def method(self): return limit  # <- target
        [limit for limit in range(3)]
        [x for x in limit]  # <- target
        print("limit")  # limit
    """)


def test_imports_lead_to_a_class_but_an_alias_counts_only_where_it_is_made(check_references):
    check_references("""
        --- pkg/models.py
        class $0Book: ...
        --- pkg/__init__.py
        from .models import Book  # <- target
        __all__ = ["Book"]  # <- target
        --- star.py
        from pkg import *
        def read(book: "list[Book]"): ...  # <- target
        def label(kind: Literal["Book"], table={"Book": 1}): return table["Book"]
        --- alias.py
        from pkg import Book as Volume  # <- target
        Volume()
        import pkg.models
        pkg.models.Book()  # <- target
        --- other.py
        class Book: ...
        Book()
    """)


def test_an_override_is_a_symbol_of_its_own(check_references):
    check_references("""
        --- a.py
        class Base:
            def $0run(self): ...
        class Plain(Base): ...
        class Special(Base):
            def run(self):
                super().run()  # <- target
        Plain().run()  # <- target
        Special().run()
    """)


def test_an_attribute_is_declared_by_assigning_to_self(check_references):
    check_references("""
        --- a.py
        class Counter:
            __slots__ = ("count",)  # <- target
            def __init__(self):
                self.$0count = 0
            def reset(this, other):
                this.count, this.last = 0, 0  # <- target
                other.count = 0
        Counter().count  # <- target
    """)


def test_keywords_name_a_parameter(check_references):
    check_references("""
        --- a.py
        class Box:
            def __init__(self, $0size): ...
        def other(size): ...
        --- b.py
        from functools import partial
        from a import Box, other
        Box(size=1)  # <- target
        partial(Box, size=1)  # <- target
        other(size=1)
    """)


@pytest.mark.parametrize(
    "code",
    [
        "Book(title='')  # <- target",
        "def f(x: 'Book | None'): x.title  # <- target",
        "def f(x: Film): x.title",
        "def f(x: dict[str, list[Book]]):\n  for k, v in x.items(): v[0].title  # <- target",
        "def f(x: list[Book]): sorted(x, key=lambda b: b.title)  # <- target",
        "def f(x: list[Book]): next(b for b in x if b).title  # <- target",
        "def f(x: tuple[Book, Film]):\n  a, b = x\n  a.title  # <- target\n  b.title",
        "async def g() -> Book: ...\nasync def f(): (await g()).title  # <- target",
        "def g(): yield Book()\nfor b in g(): b.title  # <- target",
        "def f():\n  x = Film()\n  x.title\n  x = Book()\n  x.title  # <- target",
        "def f(x: Book | Film):\n  if isinstance(x, Film): return x.title\n  x.title  # <- target",
        "def f(x):\n  assert isinstance(x, Book)\n  x.title  # <- target",
        "def f(x):\n  match x:\n    case Book(title=t): ...  # <- target\n    case Film(): x.title",
        "import typing as t\ndef f(x): t.cast('Book', x).title  # <- target",
        "from contextlib import contextmanager\n@contextmanager\ndef g(): yield Book()\n"
        "with g() as b: b.title  # <- target",
        "from typing import Generic, TypeVar\nT = TypeVar('T')\nclass Shelf(Generic[T]):\n"
        "  @property\n  def top(self) -> T: ...\nclass Books(Shelf[Book]): ...\n"
        "Books().top.title  # <- target\nShelf[Film]().top.title",
        "def load[T](kind: type[T]) -> T: ...\nload(Book).title  # <- target\nload(Film).title",
        "from typing import overload\n@overload\ndef g(x: Film) -> Film: ...\n@overload\ndef g(x: Book) -> Book: ...\n"
        "g(Book()).title  # <- target\ng(Film()).title",
        "class A(B): ...\nclass B(A): ...\nx = y\ny = x\ndef g(): return g()\nA().title, x.title, g().title",
    ],
)
def test_the_type_of_a_receiver(check_references, code):
    check_references(SHOP + code)
