from fixtures import check_tables, opened
from seamline.answers.whole_graph import whole_graph


def test_python_calls_need_a_known_receiver(edges):
    found = edges("call", """
        --- kiln.py
        class Kiln:
            def __init__(self): self.cool()
            def cool(self): ...
            def fire(self): ...
        class Glaze: ...
        --- studio.py
        from kiln import Glaze, Kiln as Oven
        def typed(kiln: Oven): kiln.fire()
        def untyped(kiln): kiln.fire()
        def made(): return Oven(), Glaze()
        def again(n):
            def local(): typed(None)
            return again(n - 1), local()
    """)  # fmt: skip
    assert set(found) == {
        "Kiln.__init__ -> Kiln.cool",
        "typed -> Kiln.fire",
        "made -> Kiln.__init__",
        "made -> Glaze",
        "again -> typed",
        "again -> again",
    }


def test_typescript_calls_and_elements(edges):
    found = edges("call", """
        --- parts.tsx
        import { memo } from "react"
        export function size(a: string): number
        export function size(a: number): number
        export function size(a: any) { return 1 }
        export const twice = (n: number) => size(n) * 2
        export const Row = memo(() => <li>{twice(1)}</li>)
        --- page.tsx
        import { Row } from "./parts"
        export function Page(props: any) { props.size(1); return <Row /> }
    """)  # fmt: skip
    assert {edge.partition("#")[0].partition("@")[0] for edge in found} == {
        "twice -> size",
        "Row -> twice",
        "Page -> Row",
    }


def test_tied_overloads_are_candidates_and_no_edge():
    with opened("""
        --- Pen.java
        import other.Paper;
        class Pen {
            void draw(String s) {}
            void draw(Integer i) {}
            void sure() { draw("line"); }
            void unsure() { draw(Paper.anything()); }
        }
    """) as fixture:
        graph = whole_graph(fixture.workspace.analysis)
    lines = {node.id: node.location.line + 1 for node in graph.nodes}
    assert [(lines[edge.source], lines[edge.target]) for edge in graph.edges] == [(5, 3)]
    assert [(lines[tie.source], [lines[one] for one in tie.targets]) for tie in graph.candidates] == [(6, [3, 4])]


def test_the_only_implementation_outranks_one_of_several(edges):
    assert edges("dispatch", """
        --- shapes.ts
        abstract class Shape { abstract area(): number }
        interface Named { name(): string }
        class Disc extends Shape implements Named { area() { return 3 } name() { return "disc" } }
        class Tile implements Shape { area() { return 4 } name() { return "tile" } }
    """) == {
        "Shape.area -> Disc.area": "one-of-several",
        "Shape.area -> Tile.area": "one-of-several",
        "name -> Disc.name": "sole-implementation",
    }  # fmt: skip


def test_tables_follow_the_signature_among_overloads_of_one_length():
    check_tables("""
        --- Stock.java
        import org.springframework.jdbc.core.JdbcTemplate;
        interface Stock { void drop(String name); }
        class SqlStock implements Stock {
            JdbcTemplate jdbc;
            public void drop(Integer shelf) { jdbc.update("delete from shelves"); }
            public void drop(String name) { jdbc.update("delete from jars"); }
        }
        class Shop { void $0clear(Stock stock) { stock.drop("jam"); } }
    """, {"jars": "write"})  # fmt: skip


def test_declared_types_choose_the_overload_for_an_unknown_argument():
    check_tables("""
        --- Stock.java
        import org.springframework.jdbc.core.JdbcTemplate;
        class Stock {
            JdbcTemplate jdbc;
            void drop(String name) { jdbc.update("delete from jars"); }
            void drop(Integer shelf) { jdbc.update("delete from shelves"); }
        }
        class Shop { void $0clear(Stock stock, Integer shelf) { stock.drop(shelf); } }
    """, {"shelves": "write"})  # fmt: skip


def test_tables_pass_through_a_python_protocol():
    check_tables("""
        --- stock.py
        import sqlite3
        from typing import Protocol
        class Stock(Protocol):
            def count(self) -> int: ...
        class SqlStock(Stock):
            def count(self): return sqlite3.connect("x").execute("select 1 from jars")
        def $0report(stock: Stock): return stock.count()
    """, {"jars": "read"})  # fmt: skip
