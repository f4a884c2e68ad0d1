import pytest

from tests.fixtures import check_handler, check_routes, check_tables

PROJECT = """
        --- package.json
        { "dependencies": { "next": "15.0.0" } }"""
BACKEND = """
        --- api/main.py
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/v1/books/{id}")
        def book(id): ...  # <- target
        --- lib/books.ts
        export const one = (id) => fetch(`/gate/$0books/${id}`)"""


def test_folders_of_the_app_router_name_the_paths():
    check_routes(
        PROJECT
        + """
        --- next.config.mjs
        import withPlugin from "some-plugin"
        const config = { basePath: "/shop" }
        export default withPlugin({ quiet: true })(config)
        --- src/app/(staff)/api/books/[id]/route.ts
        export async function GET() {}
        export const DELETE = async () => {}
        export function helper() {}
        --- src/app/files/[[...path]]/route.js
        export { GET, GET as HEAD } from "../../(staff)/api/books/[id]/route"
        --- src/app/app/test/route.ts
        export function PUT() {}
        --- src/app/_drafts/route.ts
        export function GET() {}
        --- src/app/books/page.tsx
        export default function Page() {}
        --- src/lib/app/route.ts
        export function GET() {}
        """,
        [
            "GET /shop/api/books/{id} GET",
            "DELETE /shop/api/books/{id} DELETE",
            "GET /shop/files/{path:path} GET",
            "HEAD /shop/files/{path:path} GET",
            "PUT /shop/app/test PUT",
        ],
    )


def test_without_next_a_route_file_is_nothing():
    check_routes("--- package.json\n{}\n--- app/books/route.ts\nexport function GET() {}", [])


def test_the_handler_is_the_function_inside_a_wrapper():
    check_handler(
        PROJECT
        + """
        --- lib/session.ts
        export const signedIn = (work) => async (request, context) => work({ request, user: 1 })
        --- app/api/books/[id]/route.ts
        export function POST() {}
        --- app/api/books/new/route.ts
        import { signedIn } from "../../../../lib/session"
        async function create({ request }) {} // <- target
        export const POST = signedIn(create)
        --- app/page.tsx
        fetch("/api/books/$0new", { method: "POST" })
        """
    )


def test_a_handler_that_a_library_builds_is_found_where_it_is_built():
    check_handler(
        PROJECT
        + """
        --- app/api/auth/[...all]/route.ts
        import Auth from "an-auth-library"
        const handler = Auth({ providers: [] }) // <- target
        export { handler as GET }
        --- app/page.tsx
        fetch("/api/auth/$0session")
        """
    )


PAGES = """
        --- schema.prisma
        model Book {
        }
        --- pages/api/books/index.ts
        import { PrismaClient } from "@prisma/client"
        const db = new PrismaClient()
        export default async function books(req, res) {
          switch (req.method) {
            case "GET": return res.json(await db.book.findMany())
            case "POST": return res.json(await db.book.create({ data: req.body }))
            default: res.status(405).end()
          }
        }
        --- pages/api/[slug].ts
        export default function any(req, res) {}
        --- pages/index.tsx
        fetch("/api/$0books")
"""


def test_an_api_route_takes_the_methods_that_it_tests_for():
    check_routes(PROJECT + PAGES, ["GET /api/books books", "POST /api/books books", "* /api/{slug} any"])


def test_api_routes_that_dispatch_through_a_router_or_a_table():
    check_routes(
        PROJECT
        + """
        --- pages/api/books.ts
        import { createRouter } from "next-connect"
        const router = createRouter()
        router.use(function guard() {}).get(function list() {})
        router.post(function check() {}, function add() {})
        export default router.handler()
        --- lib/methods.ts
        export const methods = (table) => (req, res) => table[req.method](req, res)
        --- pages/api/maps.ts
        import { methods } from "../../lib/methods"
        function drop() {}
        export default methods({ DELETE: drop })
        """,
        ["GET /api/books list", "POST /api/books add", "DELETE /api/maps drop"],
    )


def test_a_request_runs_only_the_branch_of_its_method():
    check_tables(PROJECT + PAGES, {"Book": "read"})


@pytest.mark.parametrize(
    "listed",
    [
        '[{ source: "/gate/:rest*", destination: `${process.env.BACK}/v1/:rest*` }]',
        '({ fallback: [{ source: "/gate/:kind(books|maps)/:id", destination: "http://back/v1/:kind/:id?a=1" }] })',
    ],
)
def test_rewrites(listed):
    check_handler(
        f"""{PROJECT}{BACKEND}
        --- next.config.js
        module.exports = {{ rewrites: async () => {listed} }}
        """
    )


def test_a_rewrite_to_a_route_of_its_own():
    check_handler(
        PROJECT
        + """
        --- next.config.js
        module.exports = { async rewrites() { return [{ source: "/feed.xml", destination: "/api/feed" }] } }
        --- app/api/feed/route.ts
        export function GET() {} // <- target
        --- app/page.tsx
        fetch("/feed$0.xml")
        """
    )


@pytest.mark.parametrize(
    "url",
    [
        '`${process.env.BACK}/v1/${(await params).rest.join("/")}`',
        '"http://back" + request.nextUrl.pathname.replace("/gate", "/v1") + request.nextUrl.search',
    ],
)
def test_a_catch_all_that_forwards_is_a_proxy(url):
    check_handler(
        f"""{PROJECT}{BACKEND}
        --- app/gate/[...rest]/route.ts
        const pass = async (request, {{ params }}) => fetch({url}, {{ method: request.method }})
        export {{ pass as GET, pass as POST }}
        """
    )


def test_a_catch_all_that_asks_a_server_for_something_else_is_a_handler():
    check_handler(
        PROJECT
        + BACKEND.replace("# <- target", "")
        + """
        --- app/gate/[...rest]/route.ts
        export const GET = () => fetch("http://back/v1/books/1") // <- target
        """
    )


def test_a_rewrite_to_another_server_comes_before_a_dynamic_route():
    check_handler(
        """
        --- site/package.json
        { "dependencies": { "next": "16" } }
        --- site/next.config.js
        module.exports = { rewrites: () => [{ source: "/v1/:rest*", destination: "http://127.0.0.1:9000/v1/:rest*" }] }
        --- site/app/v1/pots/[id]/route.js
        export function GET() {}
        --- site/app/page.js
        fetch("/v1/po$0ts/7")
        --- server/main.js
        require("express")().get("/v1/pots/:id", (req, res) => {}) // <- target
        """
    )
