import pytest

from fixtures import check_handler

SERVER = """
--- api/main.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/v1/pots")
def pots(): ...  # <- target
@app.get("/v2/pots")
def other_pots(): ...
"""
NEXT = """
--- web/package.json
{"dependencies": {"next": "15"}}
--- web/src/paths.ts
export const BACKEND = "/backend"
--- web/src/middleware.ts
import { NextResponse } from "next/server"
import { BACKEND } from "./paths"
export function middleware(request) {
  const { pathname, search } = request.nextUrl
  if (!request.cookies.get("session")) return NextResponse.redirect(new URL("/login", request.url))
  if (pathname.startsWith(BACKEND))
    return NextResponse.rewrite(new URL(pathname.replace(BACKEND, "/v1") + search, process.env.API_URL))
  return NextResponse.next()
}
"""
FORWARDERS = {
    "Next.js": NEXT,
    "SvelteKit": """
--- web/package.json
{"devDependencies": {"@sveltejs/kit": "2"}}
--- web/src/hooks.server.ts
import { sequence } from "@sveltejs/kit/hooks"
const log = ({ event, resolve }) => resolve(event)
const proxy = async ({ event, resolve }) => {
  if (!event.url.pathname.startsWith("/backend")) return resolve(event)
  return fetch("http://localhost:8000/v1" + event.url.pathname.slice(8), event.request)
}
export const handle = sequence(log, proxy)
""",
    "express-http-proxy": """
--- web/server.js
const proxy = require("express-http-proxy")
require("express")().use("/backend", proxy("api:8000", { proxyReqPathResolver: (req) => "/v1" + req.url }))
""",
    "Fastify's rewritePrefix": """
--- web/server.js
const settings = { upstream: "http://api:8000/v2", prefix: "/backend", rewritePrefix: "/v1" }
require("fastify")().register(require("@fastify/http-proxy"), settings)
""",
    "the path of Fastify's upstream": """
--- web/server.js
require("fastify")().register(require("@fastify/http-proxy"), { upstream: "http://api:8000/v1", prefix: "/backend" })
""",
}
CLIENT = '--- web/src/a.ts\nexport const load = () => fetch("/backend/po$0ts")\n'


@pytest.mark.parametrize("name", FORWARDERS)
def test_a_request_is_followed_through_a_server_that_forwards_it(name):
    check_handler(SERVER + FORWARDERS[name] + CLIENT, "strong")


def test_a_path_outside_the_matcher_is_not_forwarded():
    matcher = 'export const config = { matcher: "/((?!backend).*)" }\n'
    check_handler(SERVER.replace("<- target", "") + NEXT + matcher + CLIENT)


def test_a_rewrite_to_a_third_party_reaches_nothing():
    foreign = NEXT.replace("process.env.API_URL", '"https://api.supplier.com"')
    check_handler(SERVER.replace("<- target", "") + foreign + CLIENT)


def test_a_rewrite_that_goes_by_the_host_is_no_rule():
    by_host = NEXT.replace("pathname.startsWith(BACKEND)", 'request.headers.get("host") === "shop"')
    check_handler(SERVER.replace("<- target", "") + by_host.replace("process.env.API_URL", "request.url") + CLIENT)
