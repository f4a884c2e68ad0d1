"""TanStack Start's server routes: the handlers among a file route's options."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Matching, Path
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import NOTHING, External, Function, Record, Value
from seamline.libraries.languages.object_literals import written_entries
from seamline.libraries.rpc.contexts import Chain
from seamline.libraries.rpc.tanstack_start import global_middleware, with_middleware
from seamline.libraries.servers import file_routes
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import files_with_all
from seamline.rules.handlers import entry_anchors, wrapped_handler
from seamline.rules.library import Library
from seamline.rules.routers import is_unread, lost_routes, split_pattern, ways_through
from seamline.rules.slices import value_at
from seamline.semantics.script_modules import package_folder
from seamline.semantics.users import mentions
from seamline.source.paths import folder_of
from seamline.syntax import ir

_MAKERS = tuple(External(f"@tanstack/{framework}-router.createFileRoute") for framework in ("react", "solid", "vue"))
_CREATE_HANDLERS = "@tanstack/react-start.<createHandlers>"
_PARAMETER = re.compile(r"(?<=^/)\$(.*)|\{-?\$([^}]*)\}")
_METHODS = {**{verb: verb for verb in file_routes.VERBS}, "ANY": ANY_METHOD}

library = Library("typescript")
MATCHING = Matching("TanStack Start", "specificity", "ignored", method_first=False, ignore_case=True, head="fallback")


class _FileRoute(Struct, frozen=True):
    """`id` is its path with its layouts and groups, and `server` is where that option's value is written."""

    id: str
    home: str
    server: Anchor


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    files = files_with_all(project, "typescript", "createFileRoute", "server")
    declared = [route for file in files for route in _declared_in(project, file)]
    for home in dict.fromkeys(route.home for route in declared):
        yield file_routes.application(home, MATCHING, Path())
    for route in declared:
        above = (one for one in declared if one.home == route.home and route.id.startswith(one.id + "/"))
        yield from _endpoints(project, route, tuple(sorted(above, key=lambda one: len(one.id))))


@query
def _declared_in(project: Project, file: str) -> tuple[_FileRoute, ...]:
    found, home = list[_FileRoute](), package_folder(project, folder_of(file))
    for unit in (Anchor(file, one.unit, 0) for one in mentions(project, file, "createFileRoute")):
        match project.unit(file, unit.unit):
            case ir.Assign(value=ir.Call(callee=ir.Call(callee=maker, args=(ir.Str() as route_id,)), args=(options,))):
                run, server = project.inspector(unit), written_entries(options).get("server")
                if server and run.evaluate(maker, run.frame_at(unit)) in _MAKERS:
                    found.append(_FileRoute(route_id.value, home, Anchor(file, unit.unit, server.n)))
    return tuple(found)


@query
def _endpoints(project: Project, route: _FileRoute, above: tuple[_FileRoute, ...]) -> tuple[Fact, ...]:
    """The middleware of the routes above it runs too."""
    run, chain = project.inspector(route.server), global_middleware(project, "requestMiddleware")
    for one in (*above, route):
        chain = with_middleware(run, chain, _option(run, one, "middleware"), one.server)
    given, router = _option(run, route, "handlers"), file_routes.router_of(route.home)
    if type(given) is Function:
        given = run.call(given, [run.record({"createHandlers": External(_CREATE_HANDLERS)})])
    handlers, written = run.merged(given), entry_anchors(project, given) if type(given) is Record else {}
    facts: list[Fact] = [
        endpoint
        for name, value in handlers.fields.items()
        if name in _METHODS
        for endpoint in _served(run, route, name, value, written.get(name, route.server), chain)
    ]
    if handlers.rest:
        facts.append(lost_routes("the handlers of a route could not be followed", handlers.rest, route.server, router))
    return tuple(facts)


def _option(run: Context, route: _FileRoute, name: str) -> Value:
    return run.member(value_at(run, route.server), name)


@library.function(_CREATE_HANDLERS)
def create_handlers(call: Call) -> Value:
    return call.argument(0)


def _served(run: Context, route: _FileRoute, name: str, given: Value, at: Anchor, chain: Chain) -> Iterator[Endpoint]:
    if type(given) is Record:
        chain = with_middleware(run, chain, given.fields.get("middleware", NOTHING), at)
        given = run.member(given, "handler")
    handler, router = wrapped_handler(run, given, at), file_routes.router_of(route.home)
    if handler and handler.name == "<anonymous>":
        handler = replace(handler, name=name)
    for pattern in _patterns(route.id):
        path, is_lost = Path(pattern, (Clue(f"`{route.id}`", route.server),)), handler is None and is_unread(given)
        yield chain.guarding(run, Endpoint(router, (_METHODS[name],), path, handler, at, is_lost=is_lost))


def _patterns(route_id: str) -> list[RoutePattern]:
    """Layouts and groups add nothing. `$` alone takes the rest of the path, and `{-$name}` may be left out."""
    parts = []
    for segment in (one.removesuffix("_") for one in route_id.split("/") if one and not one.startswith(("_", "("))):
        own = split_pattern("/" + segment, _PARAMETER, _parameter)
        parts.append([own, RoutePattern()] if re.fullmatch(r"\{-\$\w+\}", segment) else [own])
    return [one if one.tokens else RoutePattern.of("/") for one in ways_through(parts)]


def _parameter(match: re.Match[str]) -> Parameter:
    name = match[1] or match[2]
    return Parameter(name or "_splat", rest=not name)
