from tests.fixtures import check_handler, check_routes

PROJECT = """
        --- package.json
        { "devDependencies": { "@sveltejs/kit": "2.0.0" } }"""


def test_server_files():
    check_routes(
        PROJECT
        + """
        --- svelte.config.js
        export default { kit: { paths: { base: "/shop" } } }
        --- src/routes/(app)/[[lang]]/books/[id=number]/+server.ts
        export const GET = (async () => {}) satisfies RequestHandler
        --- src/routes/files/[...path]/+server.js
        export function fallback() {}
        --- src/routes/books/+page.server.ts
        export function load() {}
        """,
        [
            "GET /shop/{lang}/books/{id} GET",
            "GET /shop/books/{id} GET",
            "* /shop/files/{path:path} fallback",
            "QUERY /books load",
        ],
    )


def test_a_forwarding_route_is_passed_through():
    check_handler(
        PROJECT
        + """
        --- src/routes/gate/[...path]/+server.ts
        export const GET = ({ params, fetch, url }) => fetch(`http://back:8000/${params.path}${url.search}`)
        --- src/lib/books.ts
        fetch("/gate/$0books")
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/books")
        def books(): ...  # <- target
        """
    )
