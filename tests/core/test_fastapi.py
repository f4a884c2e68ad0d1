import pytest

from fixtures import check_handler, check_routes, check_tables


def test_prefixes_from_a_settings_class_and_its_environment():
    check_routes(
        """
        --- .env
        SHOP_ADMIN=/backstage
        --- config.py
        from pydantic_settings import BaseSettings, SettingsConfigDict
        class Settings(BaseSettings):
            model_config = SettingsConfigDict(env_prefix="shop_")
            api: str = "/v1"
            admin: str = "/admin"
        settings = Settings()
        --- main.py
        from fastapi import APIRouter, FastAPI
        from config import settings
        app, router = FastAPI(), APIRouter(prefix=settings.admin)
        @router.api_route("/{name:path}", methods=["GET", "put"])
        def files(name): ...
        @router.websocket("/live")
        async def live(socket): ...
        app.include_router(router, prefix=settings.api)
        """,
        [
            "GET /v1/backstage/{name:path} files",
            "PUT /v1/backstage/{name:path} files",
            "WEBSOCKET /v1/backstage/live live",
        ],
    )


def test_a_route_under_a_setting_is_listed_with_its_condition():
    (row,) = check_routes(
        """
        --- main.py
        import os
        from fastapi import FastAPI
        def make():
            app = FastAPI()
            if os.getenv("DEBUG", "").lower() == "true":
                @app.get("/debug")
                def debug(): ...
            return app
        """,
        ["GET /debug debug"],
    )
    assert row.condition == "DEBUG"


def test_starlette_route_lists_and_endpoint_classes():
    check_routes(
        """
        --- main.py
        from starlette.applications import Starlette
        from starlette.endpoints import HTTPEndpoint
        from starlette.routing import Mount, Route
        def home(request): ...
        class Book(HTTPEndpoint):
            def get(self, request): ...
            def delete(self, request): ...
        app = Starlette(routes=[Route("/", home), Mount("/books", routes=[Route("/{id:int}", Book)])])
        """,
        ["GET / home", "GET /books/{id} get", "DELETE /books/{id} delete"],
    )


def test_a_router_with_no_known_mount_keeps_its_tail():
    (target,) = check_handler("""
        --- web/a.ts
        fetch("/plugins/maps/ti$0les")
        --- maps.py
        from fastapi import APIRouter
        router = APIRouter(prefix="/maps")
        @router.get("/tiles")
        def tiles(): ...  # <- target
    """).targets
    assert (target.route, target.evidence_class) == ("/…/maps/tiles", "inferred-base")


def test_a_look_alike_decorator_registers_nothing():
    check_routes(
        """
        --- main.py
        from cachetools import FastAPI
        app = FastAPI()
        @app.get("/books")
        def books(): ...
        """,
        [],
    )


def test_a_library_router_is_named_in_the_refusal():
    answer = check_handler("""
        --- web/a.ts
        fetch("/auth/lo$0gin")
        --- main.py
        from fastapi import FastAPI
        import accounts_library
        app = FastAPI()
        app.include_router(accounts_library.router(), prefix="/auth")
    """)
    assert "library" in answer.reason


def test_tables_of_dependencies_come_last():
    answer = check_tables(
        """
        --- web/a.ts
        export const drop = (id) => fetch(`/bo$0oks/${id}`, { method: "DELETE" })
        --- main.py
        from typing import Annotated
        from fastapi import Depends, FastAPI
        from sqlalchemy.orm import DeclarativeBase, Session
        class Base(DeclarativeBase): ...
        class Book(Base):
            __tablename__ = "books"
        class Reader(Base):
            __tablename__ = "readers"
        def connect():
            with Session() as session:
                yield session
        def signed_in(session=Depends(connect)):
            return session.get(Reader, 1)
        app = FastAPI()
        @app.delete("/books/{id}")
        def drop(id: int, reader: Annotated[Reader, Depends(signed_in)], session=Depends(connect)):
            session.delete(session.get(Book, id))
        """,
        {"books": "read-write", "readers": "read"},
    )
    assert [table.injected for table in answer.tables] == [False, True]
    assert [edge.kind for edge in answer.tables[1].path] == ["http", "inject", "model-use", "maps-to"]


def test_a_write_by_assignment_is_located_at_its_statement():
    answer = check_tables(
        """
        --- main.py
        from sqlalchemy.orm import DeclarativeBase, Mapped
        class Base(DeclarativeBase): ...
        class Book(Base):
            __tablename__ = "books"
            title: Mapped[str]
        def ren$0ame(book: Book):
            print("renaming")
            book.title = "new"
        """,
        {"books": "write"},
    )
    assert answer.tables[0].path[0].evidence[0].location.line == 7


@pytest.mark.parametrize("url", ["/v1/plain", "/api/v1/plain"])
def test_a_root_path_is_optional_and_a_plain_route_skips_its_routers_prefix(url):
    check_handler(f"""
        --- api/main.py
        from fastapi import APIRouter, FastAPI
        app, router = FastAPI(root_path="/api"), APIRouter(prefix="/own")
        def plain(request): ...  # <- target
        router.add_route("/plain", plain)
        app.include_router(router, prefix="/v1")
        --- web/a.js
        fetch("$0{url}")
    """)


@pytest.mark.parametrize(
    ("handed", "called"),
    [
        ("lambda: (session.get(model, 1), session.get(Shelf, 1))", "work()"),
        ("lambda given: (given.get(model, 1), given.get(Shelf, 1))", "work(Session())"),
        ("[[lambda given: (given.get(model, 1), given.get(Shelf, 1))]]", "work[0][0](Session())"),
    ],
)
def test_a_closures_variable_hides_the_modules_when_the_closure_is_handed_on(handed, called):
    check_tables(
        f"""
        --- main.py
        from sqlalchemy.orm import DeclarativeBase, Session
        class Base(DeclarativeBase): ...
        class Book(Base):
            __tablename__ = "books"
        class Shelf(Base):
            __tablename__ = "shelves"
        model = Book
        def later(work):
            {called}
        def $0load(session: Session, model):
            later({handed})
        """,
        {"shelves": "read"},
    )


def test_a_parameter_does_not_hide_the_module_that_its_type_is_in():
    check_tables(
        """
        --- shelf.py
        from sqlalchemy.orm import DeclarativeBase
        class Base(DeclarativeBase): ...
        class Shelf(Base):
            __tablename__ = "shelves"
        --- main.py
        from sqlalchemy.orm import Session
        import shelf
        def $0drop(session: Session, shelf: shelf.Shelf):
            session.delete(shelf)
        """,
        {"shelves": "write"},
    )


def test_a_function_that_a_library_decorates_may_add_routes_later():
    check_routes(
        """
        --- main.py
        from fastapi import FastAPI
        def pots(): ...
        def install(site):
            @site.on_event("startup")
            def add():
                site.add_api_route("/pots", pots)
        app = FastAPI()
        install(app)
        """,
        ["GET /pots pots"],
    )
