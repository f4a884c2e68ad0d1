"""Programs of ours are run, and what really happened must be in the graph."""

import json
import shutil
import subprocess
import sys

import pytest

from fixtures import opened
from seamline.answers.whole_graph import whole_graph
from seamline.workspace import Position


def run(fixture, *command):
    return subprocess.run(command, cwd=fixture.root, check=True, capture_output=True, text=True).stdout


def check_dispatches(fixture, output, count):
    """Each line of the output has the lines of a caller and of the method that ran: a call, then at most a dispatch."""
    graph = whole_graph(fixture.workspace.analysis)
    lines = {node.id: node.location.line + 1 for node in graph.nodes}
    calls = {(one.location.line + 1, e.target) for e in graph.edges if e.kind == "call" for one in e.evidence}
    dispatches = {(edge.source, lines[edge.target]) for edge in graph.edges if edge.kind == "dispatch"}
    allowed = {(site, lines[bound]) for site, bound in calls}
    allowed |= {(site, body) for site, bound in calls for declared, body in dispatches if declared == bound}
    happened = {tuple(map(int, line.split())) for line in output.splitlines()}
    assert len(happened) == count
    assert happened <= allowed
    return allowed


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_each_dispatch_of_a_java_program():
    with opened("""
        --- Band.java
        import java.util.*;
        interface Player { void play(); default void bow() { Band.ran(); } }
        interface Tuner<T> { void tune(T to); }
        abstract class Strings implements Player { public void play() { Band.ran(); } abstract void pluck(int n); }
        class Harp extends Strings { void pluck(int n) { Band.ran(); } }
        class Cello extends Strings implements Tuner<String> {
            public void play() { Band.ran(); }
            public void bow() { Band.ran(); }
            void pluck(int n) { Band.ran(); }
            void pluck(long n) { Band.ran(); }
            public void tune(String to) { Band.ran(); }
            public void tune(Integer to) { Band.ran(); }
        }
        class Machine { public void play() { Band.ran(); } }
        class Jukebox extends Machine implements Player {}
        enum Drum implements Player { SNARE {
            public void play() { Band.ran(); } } }
        public class Band {
            static void ran() {
                StackTraceElement[] stack = new Throwable().getStackTrace();
                // A bridge method lies in the class of the method that it leads to.
                int caller = stack[2].getClassName().equals("Band") ? 2 : 3;
                System.out.println(stack[caller].getLineNumber() + " " + stack[1].getLineNumber());
            }
            public static void main(String[] arguments) {
                Player guest = new Player() {
                    public void play() { Band.ran(); } };
                for (Player one : Arrays.<Player>asList(new Harp(), new Cello(), new Jukebox(), Drum.SNARE, guest)) {
                    one.play();
                    one.bow();
                }
                for (Strings one : new Strings[] {new Harp(), new Cello()}) one.pluck(1);
                Tuner<String> tuner = new Cello();
                tuner.tune("A");
            }
        }
    """) as fixture:
        run(fixture, "javac", "-d", "classes", "Band.java")
        allowed = check_dispatches(fixture, run(fixture, "java", "-cp", "classes", "Band"), 10)
    assert {body for _, body in allowed}.isdisjoint({10, 12})  # the overloads that override nothing


def test_each_dispatch_of_a_python_program():
    with opened("""
        --- band.py
        import sys
        from abc import ABC, abstractmethod
        def ran(): print(sys._getframe(2).f_lineno, sys._getframe(1).f_lineno)
        class Player(ABC):
            @abstractmethod
            def play(self): ...
            def bow(self): ran()
            def perform(self): self.bow()
        class Harp(Player):
            def play(self): ran()
        class Cello(Harp):
            def play(self): ran(); super().play()
            def bow(self): ran()
        class Machine:
            def play(self): ran()
        class Jukebox(Machine, Player): ...
        class Stranger:
            def play(self): ran()
        def concert(players: list[Player]):
            class Guest(Player):
                def play(self): ran()
            for one in players:
                one.play()
                one.perform()
            guest: Player = Guest()
            guest.play()
        concert([Harp(), Cello(), Jukebox()])
    """) as fixture:
        allowed = check_dispatches(fixture, run(fixture, sys.executable, "band.py"), 7)
    assert 18 not in {body for _, body in allowed}  # the stranger's


LIBRARY = """
--- library.py
from abc import ABC, abstractmethod
from typing import Annotated
from fastapi import BackgroundTasks, Depends, FastAPI
from sqlalchemy import ForeignKey, StaticPool, create_engine, select, text
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
engine = create_engine("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})
class Base(DeclarativeBase): ...
class Member(Base):
    __tablename__ = "members"
    id: Mapped[int] = mapped_column(primary_key=True)
class Author(Base):
    __tablename__ = "authors"
    id: Mapped[int] = mapped_column(primary_key=True)
class Book(Base):
    __tablename__ = "books"
    id: Mapped[int] = mapped_column(primary_key=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("authors.id"))
    author: Mapped[Author] = relationship()
class Loan(Base):
    __tablename__ = "loans"
    id: Mapped[int] = mapped_column(primary_key=True)
class Notice(Base):
    __tablename__ = "notices"
    id: Mapped[int] = mapped_column(primary_key=True)
def open_session():
    with Session(engine) as session:
        yield session
        session.commit()
Db = Annotated[Session, Depends(open_session)]
def signed_in(db: Db): return db.get(Member, 1)
class Desk(ABC):
    @abstractmethod
    def lend(self): ...
class SqlDesk(Desk):
    def __init__(self, db: Db): self.db = db
    def lend(self): self.db.add(Loan())
def notify():
    with engine.begin() as connection:
        connection.execute(text("insert into notices default values"))
app = FastAPI()
@app.get("/books")
def books(db: Db): return [book.author.id for book in db.scalars(select(Book))]
@app.post("/loans", dependencies=[Depends(signed_in)])
def borrow(desk: Desk = Depends(SqlDesk)): desk.lend()
@app.post("/reminders")
def remind(tasks: BackgroundTasks, member=Depends(signed_in)): tasks.add_task(notify)
--- tests/drive.py
import json, sqlite3, sys
sys.path.insert(0, ".")
from fastapi.testclient import TestClient
from library import *
Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add_all([Member(), Book(author=Author())])
    session.commit()
touched, ACCESS = {}, {sqlite3.SQLITE_READ: "read", sqlite3.SQLITE_INSERT: "write"}
def watch(action, table, *rest):
    if action in ACCESS:
        seen[table] = ACCESS[action]
    return sqlite3.SQLITE_OK
for method, path in [("GET", "/books"), ("POST", "/loans"), ("POST", "/reminders")]:
    seen = touched[path] = {}
    engine.raw_connection().set_authorizer(watch)  # this also drops the prepared statements
    TestClient(app).request(method, path).raise_for_status()
print(json.dumps(touched))
"""


def test_each_table_that_a_request_touches():
    with opened(LIBRARY) as fixture:
        touched, found = json.loads(run(fixture, sys.executable, "tests/drive.py")), {}
        for route in fixture.workspace.routes().routes:
            at = Position(route.location.file, route.location.line, route.location.column)
            found[route.path] = {table.name: table.access for table in fixture.workspace.tables(at).tables}
    assert [len(tables) for tables in touched.values()] == [2, 2, 2]
    assert found == touched
