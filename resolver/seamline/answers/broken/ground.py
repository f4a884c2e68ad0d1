"""The route table, sorted by what each route says about a path that nothing else serves."""

from __future__ import annotations

from itertools import takewhile
from typing import NamedTuple

from seamline.answers.broken.route_tree import RouteTree, static_text
from seamline.answers.gaps.libraries import importers, unmodelled_libraries
from seamline.answers.graph import caveat
from seamline.base.memo import query
from seamline.boundaries.http.matching import is_rest
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import Application
from seamline.domain.patterns import Parameter, RoutePattern, Segment
from seamline.rules.analysis import Analysis
from seamline.source.paths import Language, language_of
from seamline.syntax import ir

# The members under which the frameworks' request objects hold the path.
_REQUEST_PATH = ("url", "path", "params", "path_params", "originalUrl", "nextUrl", "getRequestURI", "getServletPath")
# Those with which a handler answers, where it is handed the response.
_ANSWERING = ("send", "sendFile", "sendStatus", "sendError", "status", "code", "end", "render", "redirect", "notFound")


class Unread(NamedTuple):
    """Routes may lie under `prefix` that were not read. Without an `application`, `language` narrows whose they are."""

    reason: str
    prefix: tuple[Segment, ...] = ()
    application: Application | None = None
    language: Language | None = None
    is_library: bool = False


class Ground(NamedTuple):
    """`unplaced` routes have an unknown prefix. `fallbacks` take whatever is left over, to send a page or a 404."""

    routes: RouteTree
    unplaced: RouteTree
    fallbacks: frozenset[object]
    unread: tuple[Unread, ...]

    def is_fallback(self, route: Route) -> bool:
        return _key(route) in self.fallbacks


def _key(route: Route) -> object:
    """Whole routes are slow to hash."""
    return route.endpoint.at, route.pattern, route.methods


@query
def ground(analysis: Analysis) -> Ground:
    table = route_table(analysis)
    routes = [route for route in table.routes if route.protocol == "http"]
    mounts = [route for route in routes if route.endpoint.hidden or (route.outline.stretches and not route.handler)]
    fallbacks = _fallbacks(analysis, routes)
    left_out = fallbacks.union(map(_key, mounts))
    placed = (route for route in routes if _key(route) not in left_out and not route.outline.has_gap)
    # `/…/{id}` would excuse every path, even a misspelt one. It counts as unread instead.
    unplaced = (route for route in routes if route.outline.has_gap and route.outline.statics)
    unread = [
        Unread("a library is mounted there", _known_start(route.pattern), route.application, is_library=True)
        for route in mounts
        if not (route.outline.has_gap and route.outline.statics)
    ]
    for route in routes:
        if route.handler and route.outline.has_gap and not route.outline.statics:
            reason = caveat(analysis, "the path of a route is not known", route.endpoint.at)
            language = language_of(route.endpoint.at.file)
            unread.append(Unread(reason, _known_start(route.pattern), language=language))
    for lost in table.losses:
        reason = caveat(analysis, lost.loss.message, lost.loss.at)
        unread.append(Unread(reason, _known_start(lost.prefix), lost.application, language_of(lost.loss.at.file)))
    unread += (Unread(failure.message, language=language_of(failure.at.file)) for failure in table.failures)
    for library in unmodelled_libraries(analysis, "server"):
        first = analysis.files.relative(importers(analysis, library)[0])
        unread.append(Unread(f"{library.name} has no model ({first})", language=library.language))
    return Ground(RouteTree(placed), RouteTree(unplaced), fallbacks, tuple(unread))


def _known_start(pattern: RoutePattern) -> tuple[Segment, ...]:
    head = pattern.tokens[: pattern.tokens.index(pattern.gap)] if pattern.gap else pattern.tokens
    return tuple(takewhile(lambda segment: segment and not is_rest(segment), RoutePattern(head).segments()))


def _fallbacks(analysis: Analysis, routes: list[Route]) -> frozenset[object]:
    catch_alls = [route for route in routes if route.handler and _is_catch_all(route)]
    methods: dict[object, set[str]] = {}
    for route in catch_alls:
        methods.setdefault((route.application.router, route.pattern), set()).update(route.methods)
    return frozenset(
        _key(route)
        for route in catch_alls
        if _ignores_path(
            analysis, route, only_reads=methods[route.application.router, route.pattern] <= {"GET", "HEAD"}
        )
    )


def _is_catch_all(route: Route) -> bool:
    *leading, last = route.outline.segments or [()]
    return len(last) == 1 and is_rest(last) and all(map(static_text, leading))


def _ignores_path(analysis: Analysis, route: Route, *, only_reads: bool) -> bool:
    """One that forwards a request, or serves a file, reads the path. A page may read the rest of the request."""
    assert route.handler
    if only_reads and not route.outline.statics:
        return True
    functions = (node for node in analysis.nodes_down_to(route.handler.at) if type(node) is ir.Func)
    function = next(reversed(list(functions)), None)
    if function is None:
        return False
    nodes = [node for statement in function.body for node in ir.walk(statement)]
    if any(type(node) is ir.Member and type(node.obj) is ir.Name and node.name in _REQUEST_PATH for node in nodes):
        return False
    if only_reads:
        given = {token.name for token in route.pattern.tokens if isinstance(token, Parameter)}
    else:
        given = {node.id for param in function.params for node in ir.walk(param.target) if type(node) is ir.Name}
    responses = {node.obj.n for node in nodes if type(node) is ir.Member and node.name in _ANSWERING}
    return given.isdisjoint(node.id for node in nodes if type(node) is ir.Name and node.n not in responses)
