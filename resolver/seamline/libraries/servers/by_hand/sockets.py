"""ws: a WebSocket server with a `path`, or one to which a listener for `upgrade` hands the requests of some paths."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import WEBSOCKET, Application, Endpoint, Fact
from seamline.domain.frames import Mode
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import Function, Identity, Value, literal, present
from seamline.libraries.servers.by_hand.branches import Exchange
from seamline.libraries.servers.by_hand.listeners import MATCHING, node_exchange, routes_in
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.clients import option
from seamline.rules.context import Context, Project
from seamline.rules.declarations import files_with_all
from seamline.rules.handlers import function_in, wrapped_handler
from seamline.rules.library import Library
from seamline.semantics.users import mentions
from seamline.syntax import ir

_SERVER = "ws.WebSocketServer"

library = Library("typescript", server_words=("WebSocketServer", "WebSocket"), routers=(_SERVER,))
library.alias(_SERVER, "ws.Server", "ws.default.Server")


@library.function(_SERVER)
def create(call: Call) -> Value:
    server = call.make(_SERVER, path=option(call, call.argument(0), "path"))
    routers.serve(call, server, MATCHING)
    return server


@library.method(_SERVER, "on", "once", "addListener")
def listen(call: Call) -> Value:
    """With no `path` it takes any, which says nothing about a request."""
    run, path, given = call.run, call.handle.fields.get("path"), call.argument(1)
    if run.mode is Mode.EFFECTS and literal(call.argument(0)) == "connection" and path and present(path):
        paths, handler = routers.paths(path, RoutePattern.of), wrapped_handler(run, given, call.at)
        routers.add_route(call, call.receiver, (WEBSOCKET,), paths, handler, given=given)
    run.escape(given)
    return call.receiver


@library.routes
def upgrades(project: Project) -> Iterator[Fact]:
    for file in files_with_all(project, "typescript", "handleUpgrade", "upgrade"):
        yield from _upgrades_in(project, file)


@query
def _upgrades_in(project: Project, file: str) -> list[Fact]:
    """Where the file listens for `connection` just once, that function is the handler."""
    router, connections = Identity(Anchor.in_text(file)), list(_listeners(project, file, "connection"))
    listeners = _listeners(project, file, "upgrade")
    facts = [fact for one in listeners for fact in routes_in(project, one, _upgrade, router)]
    if len(connections) == 1:
        handler = routers.handler(project.inspector(connections[0].at), connections[0])
        facts = [replace(one, handler=handler) if type(one) is Endpoint else one for one in facts]
    return [Application(router, MATCHING), *facts] if facts else []


def _upgrade(run: Context) -> Exchange:
    return replace(node_exchange(run), method=WEBSOCKET)


def _listeners(project: Project, file: str, event: str) -> Iterator[Function]:
    """The server comes from anywhere, so the calls of `on` go by the event's name."""
    for unit in mentions(project, file, "on"):
        run = project.inspector(at := Anchor(file, unit.unit, 0))
        for node in ir.walk(project.unit(file, unit.unit)):
            match node:
                case ir.Call(callee=ir.Member(name="on"), args=(ir.Str(value=name), given)) if name == event:
                    yield from filter(None, [function_in(run.evaluate(given, run.frame_at(at)))])
