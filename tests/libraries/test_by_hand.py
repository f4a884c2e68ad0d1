"""Servers with no router. Node and Bun are also held against the real ones."""

from fixtures import check_handler, check_routes, check_tables, opened

NODE = """
--- api/main.js
const pool = new (require("pg").Pool)()
require("http").createServer(async (req, res) => {
  const [path] = req.url.split("?")
  const table = "pots"
  if (path === "/api/pots") {
    res.end(await pool.query(`select * from ${table}`))
  } else if (path === "/api/pans" && req.method === "POST") {
    res.end(await pool.query("insert into pans values (1)"))
  }
})
"""


def asking(request):
    return f"--- web/a.ts\nexport const load = () => {request}\n"


def test_a_branch_has_its_own_tables_alone():
    check_tables(NODE + asking('fetch("/api/po$0ts")'), {"pots": "read"})
    check_tables(NODE + asking('fetch("/api/pa$0ns", { method: "POST" })'), {"pans": "write"})


def test_a_branch_knows_its_callers():
    with opened(NODE.replace('path === "/api/pots"', 'pa$0th === "/api/pots"') + asking('fetch("/api/pots")')) as one:
        assert [one.line_of(caller.location) for caller in one.workspace.callers(one.cursor)] == [("web/a.ts", 1)]


def test_a_test_that_cannot_be_read_is_a_caveat():
    with opened(NODE.replace('path === "/api/pots"', 'path.split("/")[1] === "pots"')) as fixture:
        answer = fixture.workspace.routes()
        assert [route.path for route in answer.routes] == ["/api/pans"]
        assert any("could not be read" in caveat for caveat in answer.caveats)


def test_a_listener_that_hands_a_prefix_to_a_framework_adds_no_route():
    text = """
    --- main.js
    const app = require("express")().get("/api/pots", function pots(req, res) { res.end() })
    const files = require("serve-handler")
    require("http").createServer((req, res) => {
      if (req.url.startsWith("/api/")) return app(req, res)
      if (req.url === "/") req.url = "/index.html"
      files(req, res)
    })
    """
    check_routes(text, ["GET /api/pots pots"])


def test_a_namesake_of_create_server_serves_nothing():
    check_routes(NODE.replace('"http"', '"net"'), [])


WEB_LISTENER = """
  const { pathname } = new URL(request.url)
  if (request.method === "OPTIONS") return new Response()
  if (pathname === "/api/pots") return list(request)
  return new Response("", { status: 404 })
"""


def test_a_worker_is_the_main_script_of_its_configuration():
    worker = f"function list(request) {{}}\nexport default {{ async fetch(request) {{ {WEB_LISTENER} }} }}\n"
    files = f"--- api/src/index.ts\n{worker}--- api/src/other.ts\n{worker}"
    check_routes(files + '--- api/wrangler.toml\nmain = "src/index.ts"\n', ["* /api/pots list"])


def test_deno_serves_a_function():
    server = f"--- main.ts\nfunction list(request) {{}}\nDeno.serve({{ port: 80 }}, (request) => {{ {WEB_LISTENER} }})"
    check_routes(server, ["* /api/pots list"])


def test_python_s_own_server_has_a_method_for_each_verb():
    text = """
    --- main.py
    import re
    from http.server import BaseHTTPRequestHandler
    from urllib.parse import urlparse
    class Shop(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlparse(self.path).path
            if path in ("/api/pots", "/api/pans"):
                self.send_json({"a": 1})
            elif found := re.fullmatch(r"/api/pots/(?P<id>\\d+)", path):
                self.show(found)
            else:
                self.send_error(404)
        def do_POST(self):
            if self.path != "/api/pots":
                return self.send_error(404)
            self.add()
        def send_json(self, data): self.wfile.write(data)
        def show(self, found): ...
        def add(self): ...
    """
    routes = ["GET /api/pots do_GET", "GET /api/pans do_GET", "GET /api/pots/{id} show", "POST /api/pots add"]
    check_routes(text, routes)


def test_a_socket_server_with_a_path():
    server = """
--- api/main.js
const { WebSocketServer } = require("ws")
const sockets = new WebSocketServer({ server, path: "/live/pots" })
sockets.on("connection", (socket) => {}) // <- target
"""
    check_handler(server + asking('new WebSocket("/live/po$0ts")'), "exact")
    check_handler(server.replace("<- target", "") + asking('fetch("/live/po$0ts")'))


def test_a_socket_server_that_is_handed_the_upgrades_of_one_path():
    server = """
--- api/live.ts
import { WebSocketServer } from "ws"
export const setUp = (server) => {
  const sockets = new WebSocketServer({ noServer: true })
  server.on("upgrade", (req, socket, head) => {
    const { pathname } = new URL(req.url || "", `http://${req.headers.host}`)
    if (pathname === "/_next/webpack-hmr") return
    if (pathname === "/live/pots") sockets.handleUpgrade(req, socket, head, (ws) => sockets.emit("connection", ws))
  })
  sockets.on("connection", (socket) => {}) // <- target
}
"""
    check_handler(server + asking('new WebSocket("/live/po$0ts")'), "exact")


SUPABASE = """
--- supabase/functions/_shared/index.ts
Deno.serve(() => new Response())
--- supabase/functions/restock/index.ts
import { serve } from "https://deno.land/std@0.168.0/http/server.ts"
import { createClient } from "https://esm.sh/@supabase/supabase-js@2"
serve(async (request) => { // <- target
  await createClient("", "").from("pots").insert({})
})
--- supabase/functions/count/index.ts
Deno.serve(async (request) => new Response())
--- src/client.ts
import { createClient } from "@supabase/supabase-js"
export const supabase = createClient("https://abc.supabase.co", "key")
--- src/a.ts
import { supabase } from "./client"
export const restock = () => supabase.functions.invoke("res$0tock", { body: {} })
"""


def test_an_edge_function_is_invoked_by_its_folder_s_name():
    check_routes(SUPABASE, ["* /functions/v1/restock restock", "* /functions/v1/count count"])
    check_handler(SUPABASE, "exact")
    check_tables(SUPABASE, {"pots": "write"})
