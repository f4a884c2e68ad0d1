import pytest

from tests.fixtures import check_handler, check_routes

PROJECT = """
        --- package.json
        { "dependencies": { "nuxt": "3.0.0" } }
        --- nuxt.config.ts
        export default defineNuxtConfig({})"""


def test_server_folders():
    check_routes(
        PROJECT
        + """
        --- server/api/books/index.get.ts
        export default defineEventHandler(function list() {})
        --- server/api/books/[id].ts
        export default defineEventHandler({ onRequest: [() => {}], handler() {} })
        --- server/routes/feed.xml.ts
        export default eventHandler(() => {})
        --- server/utils/books.ts
        export default () => {}
        --- api/client.ts
        export default () => {}
        """,
        ["GET /api/books list", "* /api/books/{id} handler", "* /feed.xml <anonymous>"],
    )


def test_a_file_that_names_the_method_wins():
    check_handler(
        PROJECT
        + """
        --- server/api/books.ts
        export default defineEventHandler(() => {})
        --- server/api/books.post.ts
        export default defineEventHandler(() => {}) // <- target
        --- composables/books.ts
        fetch("/api/$0books", { method: "POST" })
        """
    )


@pytest.mark.parametrize("rest", ['event.path.replace(/^\\/api\\//, "")', 'getRouterParam(event, "_")'])
def test_proxy_request_forwards(rest):
    check_handler(
        f"""{PROJECT}
        --- server/api/[...].ts
        export default defineEventHandler((event) => proxyRequest(event, "http://back/" + {rest}))
        --- composables/books.ts
        fetch("/api/$0books")
        --- back/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/books")
        def books(): ...  # <- target
        """
    )
