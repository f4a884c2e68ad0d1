"""The setting `aliases`, and the entry that `doctor` suggests for it."""

import re

import pytest

from fixtures import check_models, check_routes, opened
from seamline.answers.gaps.report import doctor

PYTHON_SERVER = """
    --- api/books.py
    from acme.web import Router
    router = Router(prefix="/books")
    @router.post("/{id}")
    def lend(id): ...  # <- target
    --- api/main.py
    from acme import web
    from books import router
    app = web.Service()
    app.include_router(router, prefix="/api")
    @app.get("/health")
    def health(): ...
    --- web/a.ts
    fetch("$0/api/books/7", { method: "POST" })
"""
SCRIPT_SERVER = """
    --- api/main.ts
    import { createService } from "@acme/service"
    const app = createService()
    app.post("/api/books", (request, response) => {})  // <- target
    app.listen(8000)
    --- web/a.ts
    fetch("$0/api/books", { method: "POST" })
"""
CLIENT = """
    --- api/main.py
    from fastapi import FastAPI
    app = FastAPI()
    @app.post("/books")
    def old(): ...
    @app.post("/api/books")
    def add(): ...  # <- target
    --- web/http.ts
    import { createClient } from "@acme/http"
    export const shop = createClient({ baseURL: "/api" })
    --- web/a.ts
    import { shop } from "./http"
    export const add = () => shop.post("$0/books")
"""


def suggestions(workspace):
    messages = " ".join(gap.message for gap in doctor(workspace.analysis).gaps)
    return dict(re.findall(r'add `"(.+?)" = "(.+?)"` to the setting `aliases`', messages))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PYTHON_SERVER, {"acme.web.Router": "fastapi.APIRouter", "acme.web.Service": "fastapi.FastAPI"}),
        (SCRIPT_SERVER, {"@acme/service.createService": "express"}),
        (CLIENT, {"@acme/http.createClient": "axios.create"}),
    ],
)
def test_the_suggested_aliases_give_the_exact_handler(text, expected):
    with opened(text) as fixture:
        workspace = fixture.workspace
        before = workspace.handler(fixture.cursor)
        assert before.status != "exact"
        assert suggestions(workspace) == expected
        workspace.configure({"aliases": expected})
        answer = workspace.handler(fixture.cursor)
        assert (answer.status, {fixture.line_of(one.location) for one in answer.targets}) == ("exact", fixture.targets)
        assert doctor(workspace.analysis).gaps == ()
        workspace.configure({})
        assert workspace.handler(fixture.cursor) == before


def test_a_package_with_only_a_get_is_no_client():
    with opened('--- a.ts\nimport store from "tiny-store"\nstore.get("/books")\n') as fixture:
        assert suggestions(fixture.workspace) == {}


def test_a_whole_module_may_be_aliased_without_quotes():
    check_routes(
        """
        --- seamline.toml
        aliases.acme.web = "flask"
        --- main.py
        from acme.web import Flask
        app = Flask(__name__)
        @app.route("/books")
        def books(): ...
        """,
        ["GET /books books"],
    )


def test_a_base_class_of_models_may_be_aliased():
    check_models(
        """
        --- seamline.toml
        aliases = { "acme.db.Root" = "sqlalchemy.orm.DeclarativeBase" }
        --- models.py
        from acme.db import Root
        class Base(Root): ...
        class Book(Base):
            __tablename__ = "books"
        """,
        {"Book": "books"},
    )
