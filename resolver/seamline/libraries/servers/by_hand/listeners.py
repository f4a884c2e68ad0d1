"""The functions to which Node, Deno, Bun, Cloudflare Workers and Python's `http.server` hand every request."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Fact, Loss, Matching
from seamline.domain.frames import Mode
from seamline.domain.values import NOTHING, RUNTIME, Class, External, Identity, Record, Value, text
from seamline.libraries.clients.fetch import REQUEST
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.servers.by_hand.branches import Exchange, routes_of
from seamline.libraries.servers.by_hand.conditions import METHOD, PATH
from seamline.libraries.servers.file_routes import VERBS
from seamline.rules.call import Call
from seamline.rules.clients import PAGE_HOST
from seamline.rules.context import Context, Project
from seamline.rules.declarations import classes_below, files_with_all
from seamline.rules.handlers import function_in
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.source.formats import read_json, read_toml
from seamline.source.paths import folder_of
from seamline.syntax import ir

_SERVER, _CREATE, _DENO_SERVE = "http.Server", "http.createServer", "globalThis.Deno.serve"
_PYTHON_HANDLERS = ("BaseHTTPRequestHandler", "SimpleHTTPRequestHandler")

library = Library("typescript", server_words=("createServer", "createSecureServer"), routers=(_SERVER,))
library.alias(_CREATE, "https.createServer", "http2.createServer", "http2.createSecureServer")
MATCHING = Matching("a server with no router", "registration", "strict", head="never")


def node_exchange(run: Context) -> Exchange:
    request, response = run.record({"url": text(PATH), "method": text(METHOD)}, RUNTIME), run.record({}, RUNTIME)
    return Exchange((request, response), request, response)


def web_exchange(run: Context) -> Exchange:
    request = run.new_handle(REQUEST, {"url": text(f"http://{PAGE_HOST}{PATH}"), "method": text(METHOD)})
    return Exchange((request,), request)


def routes_in(
    project: Project, listener: Value, exchange: Callable[[Context], Exchange], router: Identity
) -> list[Endpoint | Loss]:
    function = function_in(listener)
    if function is None:
        return []
    run = project.inspector(function.at)
    return routes_of(run, function, exchange(run), router)


def _as_server(router: Identity, facts: list[Endpoint | Loss]) -> list[Fact]:
    """A listener that tests no path is no server of its own: it hands its requests to a framework, or serves files."""
    return [Application(router, MATCHING), *facts] if facts else []


@library.function(_CREATE)
def create_server(call: Call) -> None:
    router, run = call.make(_SERVER).identity, call.run
    if run.mode is Mode.EFFECTS and router and call.arguments:
        run.emit(*_as_server(router, routes_in(run.project, call.arguments[-1], node_exchange, router)))


def web_listener(project: Project, file: str) -> Value:
    """What a script gives to Deno's `serve`, or exports as its `fetch`."""
    run = project.inspector(Anchor(file, "", 0))
    for unit in mentions(project, file, "serve"):
        frame = run.frame_at(Anchor(file, unit.unit, 0))
        for call in (one for one in ir.walk(project.unit(file, unit.unit)) if type(one) is ir.Call and one.args):
            if ir.dotted(call.callee) in ("serve", "Deno.serve") and _is_deno_s(run.evaluate(call.callee, frame)):
                given = run.evaluate(call.args[-1], frame)
                return given.fields.get("handler", NOTHING) if type(given) is Record else given
    exported = run.module_member(file, "", "default")
    return run.member(exported, "fetch") if type(exported) is Record else NOTHING


def _is_deno_s(callee: Value) -> bool:
    return type(callee) is External and (callee.path == _DENO_SERVE or "deno.land/std" in callee.path)


@library.routes
def script_routes(project: Project) -> Iterator[Fact]:
    for file in dict.fromkeys((*files_with_all(project, "typescript", "Deno", "serve"), *_workers(project))):
        if "/supabase/functions/" not in file:
            yield from _script_routes(project, file)


def _workers(project: Project) -> Iterator[str]:
    """The `main` of each Wrangler configuration."""
    for config in files_named(project, r"/wrangler\.(toml|jsonc?)$"):
        main = (read_toml if config.endswith(".toml") else read_json)(project.files, config).get("main")
        if project.files.exists(file := posixpath.normpath(f"{folder_of(config)}/{main}")):
            yield file


@query
def _script_routes(project: Project, file: str) -> list[Fact]:
    router = Identity(Anchor.in_text(file))
    return _as_server(router, routes_in(project, web_listener(project, file), web_exchange, router))


@library.routes
def python_routes(project: Project) -> Iterator[Fact]:
    for name in _PYTHON_HANDLERS:
        for cls in classes_below(project, f"http.server.{name}", name):
            yield from _python_routes(project, cls)


@query
def _python_routes(project: Project, cls: Class) -> list[Fact]:
    """The handler is both request and response. It is called as `do_GET`, `do_POST` and so on."""
    run, router, facts = project.inspector(cls.at), Identity(cls.at), list[Endpoint | Loss]()
    for verb in VERBS:
        this = run.new_instance(cls)
        run.store(this, "path", text(PATH))
        run.store(this, "command", text(METHOD))
        if run.has_member(this, f"do_{verb}") and (method := function_in(run.member(this, f"do_{verb}"))):
            facts += routes_of(run, method, Exchange((), this, this, verb), router)
    return _as_server(router, facts)
