"""After any changes, and in any order of questions, the answers equal a fresh start's."""

import random

import pytest

from seamline.base.memo import Cancelled
from seamline.workspace import Position, Workspace

ROUTER = """from fastapi import APIRouter, Depends
from sqlalchemy import select
from sqlalchemy.orm import Session
from models import Book, Shelf
from names import PREFIX
import store
router = APIRouter(prefix={prefix})
@router.{verb}("{path}")
def serve(session: Session):
    return {body}
"""
MODELS = """from sqlalchemy.orm import DeclarativeBase
class Base(DeclarativeBase): ...
class Book(Base):
    __tablename__ = "{}"
class Shelf({}):
    __tablename__ = "shelves"
"""
MAIN = "from fastapi import FastAPI\nimport books, more\napp = FastAPI()\n"
VERSIONS = {
    "api/books.py": [
        ROUTER.format(prefix=prefix, verb=verb, path=path, body=body)
        for prefix, verb, path, body in [
            ('"/books"', "get", "/{id}", "session.scalars(select(Book))"),
            ("PREFIX", "get", "/{id}", "store.first(session, Shelf)"),
            ("PREFIX", "delete", "/{id}", "store.second(session, Book)"),
            ('"/books"', "get", "/7", "(("),
        ]
    ],
    "api/more.py": ["", 'from books import router\n@router.get("/7")\ndef seven(): ...\n'],
    "api/main.py": [MAIN, *(f'{MAIN}app.include_router(books.router, prefix="{one}")\n' for one in ("", "/v1"))],
    "api/names.py": ['PREFIX = "/books"\n', 'PREFIX = "/discs"\n', "from cycle import OTHER\nPREFIX = OTHER + ''\n"],
    "api/cycle.py": ['OTHER = "/books"\n', "from names import PREFIX\nOTHER = PREFIX + ''\n"],
    "api/models.py": [MODELS.format("books", "Base"), MODELS.format("volumes", "Book"), MODELS.format("b", "Shelf")],
    "api/store.py": [
        "def first(session, model):\n    return second(session, model)\n"
        f"def second(session, model):\n    session.get(model, 1)\n    return {again}\n"
        for again in ("None", "first(session, model)")
    ],
    "web/http.ts": [
        f'import axios from "axios"\nexport const http = axios.create({{ baseURL: {base} }})\n'
        for base in ('""', '"/v1"', "process.env.BASE")
    ],
    "web/http/index.ts": ["export const http = { get: (url) => fetch('/v1' + url) }\n"],
    "web/setup.ts": ["", 'import { http } from "./http"\nhttp.defaults.baseURL = "/v1"\n'],
    "web/.env": ["BASE=/v1\n", "BASE=/v2\n"],
    "web/books.ts": [
        f'export const one = (id) => http.{call}\nimport {{ http }} from "./http"\n'
        for call in ("get(`/books/${id}`)", "delete(`/books/${id}`)", 'get("/books/7")', "get(id)")
    ],
    "web/page.tsx": ['export const Page = () => one("/books/7")\nimport { one } from "./books"\n', ""],
    ".gitignore": ["", "more.py\n"],
    "seamline.toml": ["", 'rewrites = [{ from = "/v2", to = "/v1" }]\n'],
}


def questions(root):
    site, page = Position(f"{root}/web/books.ts", 0, 33), Position(f"{root}/web/page.tsx", 0, 27)
    return {
        "site": lambda workspace: workspace.handler(site),
        "page": lambda workspace: workspace.handler(page),
        "tables": lambda workspace: workspace.tables(site),
        "callers": lambda workspace: workspace.callers(Position(f"{root}/api/books.py", 8, 5)),
        "routes": Workspace.routes,
        "models": Workspace.models,
        "export": Workspace.export,
    }


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def change(dice, root, live, buffers):
    name = dice.choice(list(VERSIONS))
    path, text = root / name, dice.choice(VERSIONS[name]) + "\n" * dice.randrange(2)
    action = dice.choice(["edit", "edit", "write", "write", "write", "close", "delete"])
    if action == "edit" and name.endswith((".py", ".ts", ".tsx")):
        buffers[path.as_posix()] = text
        live.set_buffer(path.as_posix(), text)
    elif action == "close":
        buffers.pop(path.as_posix(), None)
        live.set_buffer(path.as_posix(), None)
    else:
        path.unlink(missing_ok=True) if action == "delete" else write(path, text)
        live.changed_on_disk([path.as_posix()])


def interrupt(dice, live, question):
    steps = iter(range(dice.randrange(40)))
    live.cancel_when(lambda: next(steps, None) is None)
    try:
        question(live)
    except Cancelled:
        pass
    finally:
        live.cancel_when(lambda: False)


@pytest.mark.parametrize("seed", range(8))
def test_answers_equal_a_fresh_start(seed, tmp_path):
    dice, buffers, asked = random.Random(seed), {}, questions(tmp_path.as_posix())
    for name, versions in VERSIONS.items():
        write(tmp_path / name, versions[1] if name == "api/main.py" else versions[0])
    live = Workspace([tmp_path.as_posix()])
    assert [table.name for table in asked["tables"](live).tables] == ["books"]
    for _ in range(30):
        for _ in range(dice.randint(1, 3)):
            change(dice, tmp_path, live, buffers)
        interrupt(dice, live, dice.choice(list(asked.values())))
        fresh = Workspace([tmp_path.as_posix()])
        for path, text in buffers.items():
            fresh.set_buffer(path, text)
        names = dice.sample(list(asked), dice.randint(1, len(asked)))
        answers = {name: asked[name](live) for name in names}
        assert answers == {name: asked[name](fresh) for name in reversed(names)}
        fresh.close()
    live.close()


def test_typing_in_a_body_keeps_the_route_table(tmp_path):
    from seamline.boundaries.http.routes import route_table

    for name in ("api/books.py", "api/main.py"):
        write(tmp_path / name, VERSIONS[name][1 if "main" in name else 0])
    live = Workspace([tmp_path.as_posix()])
    before = route_table(live.analysis)
    live.set_buffer(f"{tmp_path}/api/books.py", "\n" + VERSIONS["api/books.py"][0].replace("select(Book)", "other"))
    assert route_table(live.analysis) is before
    assert live.routes().routes[0].location.line == 9


def test_an_edit_of_one_application_leaves_the_routes_of_another(tmp_path):
    from seamline.boundaries.http.routes import route_table

    server = 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("{}")\ndef serve(): ...\n'
    for name in "ab":
        write(tmp_path / name / "main.py", server.format("/" + name))
    live = Workspace([tmp_path.as_posix()])
    _, untouched = route_table(live.analysis).routes
    live.set_buffer(f"{tmp_path}/a/main.py", server.format("/c"))
    assert [row.path for row in live.routes().routes] == ["/b", "/c"]
    assert route_table(live.analysis).routes[1] is untouched


@pytest.mark.parametrize("seed", range(4))
def test_keystrokes_among_cancelled_questions(seed, tmp_path):
    dice, buffers, asked = random.Random(seed), {}, questions(tmp_path.as_posix())
    for name, versions in VERSIONS.items():
        write(tmp_path / name, versions[1] if name == "api/main.py" else versions[0])
    live = Workspace([tmp_path.as_posix()])
    for _ in range(15):
        for name in dice.choices([name for name in VERSIONS if name.endswith((".py", ".ts"))], k=4):
            buffers[f"{tmp_path}/{name}"] = dice.choice(VERSIONS[name])
            live.set_buffer(f"{tmp_path}/{name}", buffers[f"{tmp_path}/{name}"])
            interrupt(dice, live, Workspace.export)
        fresh = Workspace([tmp_path.as_posix()])
        for path, text in buffers.items():
            fresh.set_buffer(path, text)
        assert [ask(live) for ask in asked.values()] == [ask(fresh) for ask in asked.values()]
        fresh.close()
    live.close()


def test_a_workspace_that_records_no_dependencies_answers_alike(tmp_path):
    for name, versions in VERSIONS.items():
        write(tmp_path / name, versions[1] if name == "api/main.py" else versions[0])
    write(
        tmp_path / "web/cycle.ts", "const a = b + '/v1/books/7', b = a\nexport const f = () => [fetch(a), fetch(b)]\n"
    )
    lasting, sealed = (Workspace([tmp_path.as_posix()], lasting=one) for one in (True, False))
    list(sealed.index())
    assert sealed.export().edges
    for question in questions(tmp_path.as_posix()).values():
        assert question(sealed) == question(lasting)
