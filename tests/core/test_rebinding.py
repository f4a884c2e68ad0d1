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
