import pytest

from fixtures import check_handler, check_routes, check_tables, opened

PACKAGE = '--- package.json\n{"dependencies": {"@tanstack/react-start": "1", "@tanstack/react-router": "1"}}\n'
MIDDLEWARE = """--- src/middleware.ts
import { createMiddleware } from "@tanstack/react-start"
import { Pool } from "pg"
const pool = new Pool()
export const withPool = createMiddleware().server(({ next }) => next({ context: { pool } }))
export const signedIn = createMiddleware({ type: "function" }).middleware([withPool]).server(check)
async function check({ next, context, request }) {
  if (!request.headers.get("authorization")) throw new Response("", { status: 401 })
  await context.pool.query("select * from sessions")
  return next()
}
"""


def route(route_id, server, name="a"):
    return (
        f'--- src/routes/{name}.ts\nimport {{ createFileRoute }} from "@tanstack/react-router"\n'
        'import { signedIn } from "../middleware"\n'
        f'export const Route = createFileRoute("{route_id}")({{ server: {server} }})\n'
    )


def guard_names(text):
    with opened(text) as fixture:
        rows = fixture.workspace.routes(with_guards=True).routes
        return {f"{row.method} {row.path}": [guard.name for guard in row.guards] for row in rows}


@pytest.mark.parametrize(
    ("route_id", "paths"),
    [
        ("/api/books/", ["/api/books"]),
        ("/_app/(shop)/api/books_/$id", ["/api/books/{id}"]),
        ("/api/files/$", ["/api/files/{_splat:path}"]),
        ("/api/covers/{$id}.png", ["/api/covers/{id}.png"]),
        ("/api/{-$lang}/books", ["/api/{lang}/books", "/api/books"]),
    ],
)
def test_the_path_of_a_server_route(route_id, paths):
    text = PACKAGE + route(route_id, "{ handlers: { GET: async () => new Response() } }")
    check_routes(text, [f"GET {path} GET" for path in paths])


@pytest.mark.parametrize(("path", "method", "target"), [("7", "PUT", 0), ("TOP/", "GET", 1), ("top", "PUT", None)])
def test_the_path_alone_picks_the_route(path, method, target):
    marks = [" // <- target" * (target == one) for one in range(2)]
    check_handler(
        PACKAGE
        + route("/api/books/$id", f"{{ handlers: {{ ANY: () => new Response(){marks[0]}\n}} }}")
        + route("/api/books/top", f"{{ handlers: {{ GET: () => new Response(){marks[1]}\n}} }}", "b")
        + f'--- src/a.ts\nexport const go = () => $0fetch("/api/books/{path}", {{ method: "{method}" }})\n'
    )


def test_middleware_of_a_handler_and_of_the_routes_above():
    made = """{ handlers: ({ createHandlers }) => createHandlers({
      GET: () => 1, POST: { middleware: [signedIn], handler: () => 2 } }) }"""
    guards = guard_names(
        PACKAGE
        + MIDDLEWARE
        + route("/api/books", made)
        + route("/api/admin", "{ middleware: [signedIn] }", "b")
        + route("/api/admin/users", "{ handlers: { GET: () => 3 } }", "c")
    )
    assert {path: "check" in names for path, names in guards.items()} == {
        "GET /api/books": False,
        "POST /api/books": True,
        "GET /api/admin/users": True,
    }


FUNCTIONS = """--- src/builders.ts
import { createServerFn } from "@tanstack/react-start"
import { signedIn } from "./middleware"
export const privateFunction = createServerFn({ method: "POST" }).middleware([signedIn])
--- src/books.ts
import { privateFunction } from "./builders"
import { other } from "elsewhere"
export const addBook = privateFunction.inputValidator((data) => data).handler(async ({ context }) => { // <- target
  await context.pool.query("insert into books values (1)")
})
export const stranger = other().handler(() => 1)
"""


def test_a_server_function_has_the_context_and_tables_of_its_middleware():
    page = """--- src/Page.tsx
import { addBook } from "./books"
export const Page = () => <a onClick={() => $0addBook()} />
"""
    text = PACKAGE + MIDDLEWARE + FUNCTIONS + page
    check_handler(text)
    check_routes(text, ["ACTION addBook addBook"])
    check_tables(text, {"books": "write", "sessions": "read"})


def test_a_server_function_beside_its_loader():
    check_handler(
        PACKAGE
        + """--- src/routes/index.tsx
import { createFileRoute } from "@tanstack/react-router"
import { createServerFn } from "@tanstack/react-start"
const count = createServerFn().handler(() => 1) // <- target
export const Route = createFileRoute("/")({ loader: () => $0count() })
"""
    )


def test_middleware_for_all_requests_leaves_a_route_s_guards_open_to_doubt():
    start = """--- src/start.ts
import { createStart } from "@tanstack/react-start"
import { signedIn } from "./middleware"
export const startInstance = createStart(() => ({ requestMiddleware: [signedIn] }))
"""
    text = PACKAGE + MIDDLEWARE + route("/api/books", "{ handlers: { GET: () => 1 } }")
    assert guard_names(text) == {"GET /api/books": []}
    assert guard_names(text + start)["GET /api/books"]
