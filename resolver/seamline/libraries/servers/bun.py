"""Bun's own server: its table of routes, and the `fetch` function that takes the other requests."""

import re

from seamline.domain.facts import ANY_METHOD, Matching
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, Record, Value, present, text
from seamline.libraries.servers.by_hand.listeners import routes_in, web_exchange
from seamline.libraries.servers.file_routes import VERBS
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.handlers import entry_anchors, wrapped_handler
from seamline.rules.library import Library

_SERVE, _SERVER = "globalThis.Bun.serve", "Bun.Server"
_PARAMETER = re.compile(r"(?<=/)(?::([^/]+)|\*$)")

library = Library("typescript", server_words=("Bun", "bun"), routers=(_SERVER,))
library.alias(_SERVE, "bun.serve")
MATCHING = Matching("Bun", "specificity", "strict", head="fallback")


def _pattern(path: str) -> RoutePattern:
    return routers.split_pattern(path, _PARAMETER, lambda one: Parameter(one[1] or "rest", rest=not one[1]))


@library.function(_SERVE)
def serve(call: Call) -> Value | None:
    run, server, settings = call.run, call.make(_SERVER), call.run.merged(call.argument(0)).fields
    if run.mode is not Mode.EFFECTS or server.identity is None:
        return None
    tested = routes_in(run.project, settings.get("fetch", NOTHING), web_exchange, server.identity)
    if "routes" not in settings and not tested:  # it hands every request to another framework
        return None
    given = settings.get("routes", NOTHING)
    table = run.merged(given)
    routers.serve(call, server, MATCHING)
    written = {
        key: at for one in present(given) if type(one) is Record for key, at in entry_anchors(run.project, one).items()
    }
    for path, target in table.fields.items():
        at = written.get(path, call.at)
        by_method = (
            {verb: one for verb, one in target.fields.items() if verb in VERBS} if type(target) is Record else {}
        )
        for method, one in (by_method or {ANY_METHOD: target}).items():
            own = routers.paths(text(path, at), _pattern)
            routers.add_route(call, server, (method,), own, wrapped_handler(run, one, at), given=one, at=at)
    run.emit(*tested)
    if table.rest:
        routers.lose_routes(call, "part of the table of routes could not be followed", table.rest, server.identity)
    return server
