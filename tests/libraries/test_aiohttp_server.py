"""aiohttp's server. Which handler takes a request is held against aiohttp itself, in `oracle/differential`."""

from fixtures import check_handler, check_routes, check_tables, opened
from seamline.answers.gaps.report import doctor

KILNS = """
    --- api/main.py
    from aiohttp import web
    routes = web.RouteTableDef()
    @routes.get("/kilns/{id}")
    async def kiln(request): ...
    @routes.get("/feed")
    async def feed(request):  # <- target
        socket = web.WebSocketResponse()
    api, app = web.Application(), web.Application()
    api.add_routes(routes)
    app.add_subapp("/api", api)
    web.run_app(app)
"""


def test_routes_are_listed_once_under_their_prefix():
    check_routes(KILNS, ["GET /api/kilns/{id} kiln", "WEBSOCKET /api/feed feed"])


def test_a_socket_reaches_the_handler_that_upgrades():
    check_handler(KILNS + '    --- web/feed.ts\n    new WebSocket("$0/api/feed")')


def test_a_namesake_from_another_package_serves_nothing():
    check_routes(KILNS.replace("from aiohttp", "from spider"), [])


def test_an_application_that_was_read_in_full_has_no_gap():
    with opened(KILNS + '    --- web/kiln.ts\n    fetch("/api/kilns/1")') as fixture:
        assert list(doctor(fixture.workspace.analysis).gaps) == []


def test_routes_that_cannot_be_followed_are_a_gap():
    with opened(KILNS + "    import plugins\n    app.add_routes(plugins.load())") as fixture:
        assert "unread-routes" in {gap.code for gap in doctor(fixture.workspace.analysis).gaps}


def test_a_view_leads_to_its_tables():
    check_tables(
        """
        --- api/main.py
        import asyncpg
        from aiohttp import web
        class Kiln(web.View):
            async def delete(self):
                connection = await asyncpg.connect()
                await connection.execute("DELETE FROM kilns")
        app = web.Application()
        app.router.add_view("/kilns/{id}", Kiln)
        --- web/kiln.ts
        fetch("$0/kilns/1", { method: "DELETE" })
        """,
        {"kilns": "write"},
    )


def test_middleware_guards_its_own_application():
    text = """
        --- api/main.py
        from aiohttp import web
        @web.middleware
        async def signed_in(request, handler):
            if not request.headers.get("Authorization"):
                raise web.HTTPUnauthorized()
            return await handler(request)
        @web.middleware
        async def timed(request, handler):
            return await handler(request)
        async def secret(request): ...
        async def status(request): ...
        app, admin = web.Application(middlewares=[timed]), web.Application()
        admin.middlewares.append(signed_in)
        admin.router.add_get("/secret", secret)
        app.router.add_get("/status", status)
        app.add_subapp("/admin", admin)
    """
    with opened(text) as fixture:
        rows = fixture.workspace.routes(with_guards=True).routes
    assert {row.name: row.guarded for row in rows} == {"secret": "yes", "status": "no"}
