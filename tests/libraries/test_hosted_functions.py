import pytest

from fixtures import check_handler, check_routes, opened

VERCEL = """
--- vercel.json
{}
--- api/books/index.ts
export function GET() {}
export function POST() {}
--- api/books/[id].js
module.exports = function book(req, res) {}
--- api/_lib/db.ts
export default function connect() {}
--- api/shared.ts
export const limit = 3
"""


def test_vercel_s_functions():
    check_routes(VERCEL, ["GET /api/books GET", "POST /api/books POST", "* /api/books/{id} book"])


@pytest.mark.parametrize(
    "text", [VERCEL.replace("{}", '{"builds": []}', 1), VERCEL.replace("vercel.json", "other.json")]
)
def test_a_folder_called_api_is_nothing_by_itself(text):
    check_routes(text, [])


def test_a_function_that_is_an_application_keeps_that_application_s_routes():
    text = """
--- vercel.json
{"rewrites": [{"source": "/(.*)", "destination": "/api"}]}
--- api/index.js
const app = require("express")()
app.get("/api/books", function books(req, res) { res.json([]) })
module.exports = (req, res) => app(req, res)
"""
    check_routes(text, ["GET /api/books books"])


def test_vercel_s_functions_beside_a_framework_s_routes():
    next_js = '--- package.json\n{"dependencies": {"next": "15"}}\n--- app/ping/route.ts\nexport function GET() {}\n'
    check_routes(
        VERCEL + next_js, ["GET /api/books GET", "POST /api/books POST", "* /api/books/{id} book", "GET /ping GET"]
    )


NETLIFY = """
--- netlify.toml
[functions]
directory = "./lambdas/"
[[redirects]]
from = "/api/*"
to = "/.netlify/functions/:splat"
status = 200
--- lambdas/books.js
exports.handler = async function books(event) {} // <- target
--- lambdas/loans/loans.mts
export default async function loans(request) {}
export const config = { path: "/loans/:id", method: ["PUT"] }
--- lambdas/loans/helper.ts
export default function helper() {}
--- lambdas/nightly/index.ts
export default async function nightly() {}
export const config = { schedule: "@daily" }
"""


def test_netlify_s_functions():
    check_routes(NETLIFY, ["* /.netlify/functions/books books", "PUT /loans/{id} loans"])


def test_netlify_s_rewrite_leads_to_its_function():
    check_handler(NETLIFY + '--- src/a.js\nfetch("/api/bo$0oks")')


CLOUDFLARE = """
--- functions/api/books/[id].ts
export const onRequestGet = async (context) => new Response()
export function onRequest(context) {}
--- functions/files/[[path]].js
export async function onRequestPut(context) {}
--- functions/api/_middleware.ts
async function signedIn({ request, next }) { return next() }
export const onRequest = [signedIn]
"""


def test_cloudflare_s_functions_and_their_middleware():
    with opened(CLOUDFLARE) as fixture:
        rows = fixture.workspace.routes(with_guards=True).routes
        assert {f"{row.method} {row.path}": [guard.name for guard in row.guards] for row in rows} == {
            "GET /api/books/{id}": ["signedIn"],
            "* /api/books/{id}": ["signedIn"],
            "PUT /files/{path:path}": [],
        }
