"""The routes that a change removed or moved, and that a client still asks for."""

from __future__ import annotations

from typing import get_args

from msgspec.structs import replace

from seamline.answers.graph import GraphBuilder
from seamline.answers.impact.shapes import BrokenRoute, Waypoint
from seamline.answers.impact.spread import Spread
from seamline.boundaries.http.clients import all_sites
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.named.links import operations
from seamline.domain.patterns import Protocol
from seamline.rules.analysis import Analysis


def _served(analysis: Analysis) -> set[tuple[str, str]]:
    routes = (route for route in route_table(analysis).routes if route.handler)
    return {(method, str(route.pattern)) for route in routes for method in route.methods}


def _handler(route: Route | None) -> tuple[str, str] | None:
    return (route.handler.at.file, route.handler.name) if route and route.handler else None


def broken_routes(graph: GraphBuilder, before: Analysis, spread: Spread) -> tuple[BrokenRoute, ...]:
    """Today's requests are matched against the old routes, so a client that was changed along is not reported."""
    now = graph.analysis
    gone = _served(before) - _served(now)
    renamed = operations(before, "http").keys() - operations(now, "http").keys()
    found: dict[tuple[str, str, tuple[str, str]], dict[Waypoint, None]] = {}
    for site in sorted(all_sites(now) if gone or renamed else (), key=lambda one: now.files.is_test(one.at.file)):
        for new in site.linked.links:
            sent = site.linked
            old = (
                _named_before(before, now, new)
                if new.is_named
                else link(before, new.variant, sent.entry.file, sent.request.direct)
            )
            if not old.route or not (handler := _handler(old.route)) or _still_arrives(old, new):
                continue
            method = old.method if old.method in old.route.methods and old.method else old.route.methods[0]
            path = new.path if new.is_named else str(old.route.pattern)
            if (method, path) in gone or new.is_named:
                caller = Waypoint(graph.nodes[graph.holder(site.at)].name, now.place(site.at), "http")
                found.setdefault((method, path, handler), {})[caller] = None
                spread.from_broken_request(site, f"{method} {path}")
    return tuple(
        BrokenRoute(method, path, handler[1], _routes_of(now, handler), tuple(callers))
        for (method, path, handler), callers in sorted(found.items())
    )


def _named_before(before: Analysis, now: Analysis, new: Link) -> Link:
    """A name that nothing serves now, with the route that had it."""
    protocols = (one for one in get_args(Protocol) if new.path not in operations(now, one))
    had = (route for protocol in protocols for route in operations(before, protocol).get(new.path, ()))
    fitting = (route for route in had if route.protocol == "http" or new.method in (None, *route.methods))
    return replace(new, route=next(fitting, None) if new.cause in ("no-route", "unknown-route") else None)


def _still_arrives(old: Link, new: Link) -> bool:
    """As when only a parameter was renamed. A match that has become a guess does not count."""
    if new.route is None or (new.is_guess and not old.is_guess):
        return False
    assert old.route
    is_alike = (old.route.outline.statics, len(old.route.outline.segments)) == (
        new.route.outline.statics,
        len(new.route.outline.segments),
    )
    return _handler(new.route) == _handler(old.route) or is_alike


def _routes_of(analysis: Analysis, handler: tuple[str, str]) -> tuple[str, ...]:
    routes = (route for route in route_table(analysis).routes if _handler(route) == handler)
    named = routes if not handler[1].startswith("<") else ()
    return tuple(dict.fromkeys(f"{method} {route.pattern}" for route in named for method in route.methods))
