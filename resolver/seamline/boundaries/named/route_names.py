"""From the name of an HTTP route, as `{% url %}`, `url_for` and `reverse` take it, to its handlers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from seamline.base.anchors import Anchor, Clue
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.named.links import (
    accepted,
    nearest_to,
    operations,
    per_handler,
    refused,
    spelled_like,
    unlinked,
)
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import ANY_METHOD
from seamline.domain.operations import UNKNOWN_PART
from seamline.domain.patterns import Parameter
from seamline.rules.analysis import Analysis
from seamline.source.paths import name_of
from seamline.syntax import ir

_OF_LIBRARIES = re.compile(r"(.*\.)?static|admin:.*|(.*:)?api-root")
_LAST_PART = re.compile(r"[^.:]*$")


def routes_named(analysis: Analysis, name: str, client: str, arguments: Sequence[str] | None = None) -> list[Route]:
    """Those of the nearest application. The ones whose parameters fit the arguments come first."""
    by_name = operations(analysis, "http")
    routes = _relative(analysis, name, client) if name.startswith(".") else by_name.get(name, [])
    routes = routes or _unmounted(analysis, name)
    routes = [served for route in routes for served in _serving(analysis, route)]
    routes = nearest_to(client, [route for route in routes if not route.alias] or routes)
    return routes if arguments is None else sorted(routes, key=lambda route: _misfit(route, arguments))


def _serving(analysis: Analysis, named: Route) -> list[Route]:
    """In Flask, a rule with no view may only give one more name to a path that another rule serves."""
    if named.handler or named.endpoint.is_lost or not named.matching.method_first:
        return [named]
    return [one for one in _on_same_path(analysis, named) if one.handler] or [named]


def _on_same_path(analysis: Analysis, route: Route) -> list[Route]:
    beside = route_table(analysis).holding(route.outline.last_static) or route_table(analysis).routes
    return [one for one in beside if one.pattern == route.pattern and one.application == route.application]


def _relative(analysis: Analysis, name: str, client: str) -> list[Route]:
    """In Flask, `.index` belongs to the blueprint that serves the page: the one whose file is, or names, the client."""
    routes = [route for known, some in operations(analysis, "http").items() if known.endswith(name) for route in some]
    own = [route for route in routes if route.endpoint.at.file == client]
    mention = re.compile(rb"""["'/]%s["']""" % re.escape(name_of(client).encode()))
    return own or [one for one in routes if mention.search(analysis.files.text(one.endpoint.at.file) or b"")] or routes


def _unmounted(analysis: Analysis, name: str) -> list[Route]:
    """A namespace is given where a router is mounted. If that was not found, the router's own file must spell it."""
    *namespaces, last = re.split("[.:]", name)
    routes = [route for route in operations(analysis, "http").get(last, ()) if namespaces and route.outline.has_gap]
    quoted = re.compile(rb"""["']%s["']""" % re.escape("".join(namespaces[-1:]).encode()))
    homes = ((route, (route.endpoint.router.at.file, route.endpoint.at.file)) for route in routes)
    return [route for route, files in homes if any(quoted.search(analysis.files.text(one) or b"") for one in files)]


def _misfit(route: Route, arguments: Sequence[str]) -> tuple[int, int]:
    """How many parameters get no argument, and how many arguments are left for the query."""
    wanted = [token.name for token in route.pattern.tokens if isinstance(token, Parameter)]
    unfilled = max(0, sum(name not in arguments for name in wanted) - arguments.count(""))
    return unfilled, len(arguments) - len(wanted) + unfilled


def named_links(
    analysis: Analysis,
    name: str,
    at: Anchor,
    method: str | None,
    *,
    arguments: Sequence[str] | None = None,
    is_method_written: bool = False,
    means_all: bool = False,
) -> list[Link]:
    """A link or a form with no written method may well be sent by a script, so its method only prefers a handler.

    With `means_all`, a name with no method stands for every handler of its route; otherwise those are candidates.
    """
    link, named = unlinked(method, name, at), routes_named(analysis, name, at.file, arguments)
    if not named:
        return [_missing(analysis, link)]
    taking = _taking(analysis, named, method) if method else []
    if method and not taking and is_method_written and all(route.handler for route in named):
        taken = ", ".join(dict.fromkeys(one for route in named for one in route.methods))
        return [refused(link, "wrong-method", f"`{name}` takes {taken}, not {method}", per_handler(named))]
    link = link if taking else unlinked(None, name, at)
    routes = per_handler(taking or named)
    if len({route.names for route in routes}) > 1 and name.startswith("."):
        return [refused(link, "tie", "several blueprints have the name, and any could serve this page", routes)]
    if len({route.application.router for route in routes}) > 1:
        return [refused(link, "tie", "several applications have a route of this name", routes)]
    is_whole = name.startswith(".") or name in operations(analysis, "http")
    evidence = EvidenceClass.NAMED if is_whole else EvidenceClass.INFERRED_BASE
    if len(routes) == 1 or (means_all and not taking):
        return [accepted(link, route, evidence, Clue("named here", route.endpoint.at)) for route in routes]
    fitting = [
        one for one in routes if arguments is not None and _misfit(one, arguments) == _misfit(routes[0], arguments)
    ]
    if len(fitting) == 1:
        return [accepted(link, fitting[0], evidence, Clue("the arguments fit it", fitting[0].endpoint.at))]
    why = "several routes have the name" if taking else "its method is unknown, and several are served"
    return [refused(link, "tie", why, routes)]


def _taking(analysis: Analysis, named: list[Route], method: str) -> list[Route]:
    """A name only gives the path. In Flask and Starlette, another function may serve the method there."""

    def takes(routes: Sequence[Route]) -> list[Route]:
        exact = [route for route in routes if method in route.methods]
        return exact or [route for route in routes if ANY_METHOD in route.methods]

    return takes(named) or (takes(_on_same_path(analysis, named[0])) if named[0].matching.method_first else [])


def _missing(analysis: Analysis, link: Link) -> Link:
    name, by_name = link.path, operations(analysis, "http")
    if _OF_LIBRARIES.fullmatch(name):
        return refused(link, "library-route", f"a library serves `{name}`: it has no handler here")
    namespace = _LAST_PART.sub("", name)
    siblings = {known: routes for known, routes in by_name.items() if _LAST_PART.sub("", known) == namespace}
    parts = {known.removeprefix(namespace): routes for known, routes in siblings.items()}
    near = spelled_like(name.removeprefix(namespace), parts)
    # Only a URL configuration adds to one of Django's namespaces, but any Flask extension may add to a blueprint.
    is_telling = (near or (siblings and namespace.endswith(":"))) and UNKNOWN_PART not in parts
    if is_telling and not _may_hide_names(analysis, [routes[0] for routes in siblings.values()], bool(namespace)):
        return refused(link, "no-route", f"no route is named `{name}`", near)
    return refused(link, "unknown-route", f"no route that could be read is named `{name}`; a package may have it", near)


def _may_hide_names(analysis: Analysis, siblings: list[Route], is_namespaced: bool) -> bool:
    """Whether routes that could not be read may lie in the same namespace as these."""
    table, files = route_table(analysis), {route.endpoint.at.file for route in siblings}
    unread = [route.endpoint.at for route in table.routes if route.endpoint.hidden or route.endpoint.is_lost]
    unread += (lost.loss.at for lost in table.losses if lost.loss.prefix.pattern.protocol == "http")
    return any(
        (at.file in files or not is_namespaced) and not _has_own_namespace(analysis.node(at)) for at in unread
    ) or bool(table.failures)


def _has_own_namespace(registration: ir.Node | None) -> bool:
    """As `path("admin/", admin.site.urls)` has, or an `include` that is given one."""
    if type(registration) is not ir.Call:
        return False
    is_site = any(type(one) is ir.Member and one.name == "urls" for one in registration.args)
    return is_site or any(type(one) is ir.Keyword and one.name == "namespace" for one in ir.walk(registration))
