"""A name that a module binds twice: each statement means the binding above it."""

import pytest

from fixtures import opened

MODULES = """
--- api/old.py
from fastapi import APIRouter
router = APIRouter()
@router.get("/pots")
def old(): ...
--- api/new.py
from fastapi import APIRouter
router = APIRouter()
@router.get("/pots")
def new(): ...
--- api/old.js
module.exports = require('express').Router().get('/pots', function old(req, res) { res.json(1) })
--- api/new.js
module.exports = require('express').Router().get('/pots', function fresh(req, res) { res.json(2) })
"""
FASTAPI = "--- api/main.py\nfrom fastapi import APIRouter, FastAPI\napp = FastAPI()\n"
EXPRESS = "--- api/main.js\nconst express = require('express')\nconst app = express()\n"


def handlers(server):
    """Of the two versions, in order."""
    found = []
    for version in ("v1", "v2"):
        with opened(f"--- web/a.ts\nfetch('/{version}/po$0ts')\n{server}{MODULES}") as fixture:
            found += [target.name for target in fixture.workspace.handler(fixture.cursor).targets]
    return found


@pytest.mark.parametrize(
    "statements",
    [
        """
from old import router
app.include_router(router, prefix="/v1")
from new import router
app.include_router(router, prefix="/v2")""",
        """
router = APIRouter(prefix="/v1")
@router.get("/pots")
def old(): ...
app.include_router(router)
router = APIRouter(prefix="/v2")
@router.get("/pots")
def new(): ...
app.include_router(router)""",
        """
path = "/v1/pots"
@app.get(path)
def old(): ...
path = "/v2/pots"
@app.get(path)
def new(): ...""",
        """
from old import router
first = router
import new
router = new.router
app.include_router(first, prefix="/v1")
app.include_router(router, prefix="/v2")""",
    ],
)
def test_in_python(statements):
    assert handlers(FASTAPI + statements) == ["old", "new"]


@pytest.mark.parametrize(("first", "second"), [("var", "var"), ("let", "")])
def test_in_a_script(first, second):
    statements = f"{first} r = require('./old')\napp.use('/v1', r)\n{second} r = require('./new')\napp.use('/v2', r)"
    assert handlers(EXPRESS + statements) == ["old", "fresh"]


def test_an_import_that_a_setting_may_run_replaces_nothing():
    statements = """
import os
from old import router
if os.getenv("NEXT"):
    from new import router
app.include_router(router, prefix="/v1")"""
    assert handlers(FASTAPI + statements) == ["old"]


@pytest.mark.parametrize("wrapper", ["Own(app)", "acme.Sockets(server, other=app)"])
def test_routes_stay_when_the_application_is_wrapped_afterwards(wrapper):
    statements = f"""
import acme
class Own:
    def __init__(self, app): self.app = app
@app.get("/v1/pots")
def old(): ...
app = {wrapper}"""
    assert handlers(FASTAPI + statements) == ["old"]


@pytest.mark.parametrize(
    ("client", "handler"),
    [
        ("a.js\nlet url = '/v1/pots'\nfet$0ch(url)\nurl = '/v2/pots'\nfetch(url)", "old"),
        ("a.js\nlet url = '/v1/pots'\nfetch(url)\nurl = '/v2/pots'\nfet$0ch(url)", "new"),
        ("a.js\nlet base = '/v1'\nconst URL = base + '/pots'\nbase = '/v2'\nconst f = () => fet$0ch(URL)", "old"),
        ("a.js\nlet base = '/v1'\nconst f = () => fet$0ch(base + '/pots')\nbase = '/v2'", "new"),
        ("a.py\nimport httpx\nurl = 'http://api/v1/pots'\nhttpx.g$0et(url)\nurl = 'http://api/v2/pots'", "old"),
    ],
)
def test_a_statement_sends_the_url_so_far_and_a_function_the_last(client, handler):
    mounts = (
        "import old, new\napp.include_router(old.router, prefix='/v1')\napp.include_router(new.router, prefix='/v2')"
    )
    with opened(f"--- web/{client}\n{FASTAPI}{mounts}{MODULES}") as fixture:
        assert [target.name for target in fixture.workspace.handler(fixture.cursor).targets] == [handler]


@pytest.mark.parametrize(
    ("imports", "handler"),
    [
        ("from one import BASE\nfrom two import BASE", "new"),
        ("from one import BASE\nprint(BASE)\nfrom two import BASE", "new"),
        ("import one as chosen\nimport two as chosen\nBASE = chosen.BASE", "new"),
        ("try:\n    from one import BASE\nexcept ImportError:\n    from two import BASE", "old"),
        ("from one import BASE\nif unknown(): from two import BASE", "old"),
    ],
)
@pytest.mark.parametrize("start", ["", "def load(): "])
def test_the_last_import_that_always_runs_counts(imports, handler, start):
    files = f"""
--- web/one.py
BASE = "http://api/v1"
--- web/two.py
BASE = "http://api/v2"
--- web/a.py
import httpx
{imports}
{start}httpx.g$0et(BASE + "/pots")
{FASTAPI}import old, new
app.include_router(old.router, prefix="/v1")
app.include_router(new.router, prefix="/v2")"""
    with opened(files + MODULES) as fixture:
        assert [target.name for target in fixture.workspace.handler(fixture.cursor).targets] == [handler]
