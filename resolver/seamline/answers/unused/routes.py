"""The routes that no request reaches, and the signs that one of them is used all the same."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import asdict

from seamline.answers.broken.certainty import takes
from seamline.answers.broken.route_tree import static_text
from seamline.answers.listings import route_rows
from seamline.answers.shapes import RouteRow
from seamline.answers.spelled_paths import Spelling, is_quoted_in_scripts, spelling_anywhere
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http import linker
from seamline.boundaries.http.clients import all_sites
from seamline.boundaries.http.hyperlinks import all_hyperlinks
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, split
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked
from seamline.domain.facts import ANY_METHOD
from seamline.domain.operations import QUERY
from seamline.domain.patterns import RoutePattern
from seamline.rules.analysis import Analysis

_ASKED_BY_CONVENTION = ("favicon.ico", "robots.txt", "sitemap.xml", ".well-known")  # by browsers and crawlers


class UncalledRoute(RouteRow, frozen=True):
    """`spelled_at` is where its path or name may be written: for a redirect, or a request with an unknown part."""

    called_by_tests: bool = False
    spelled_at: Place | None = None


class Uncalled(NamedTuple):
    """No known request reaches the `doubtful` ones either, but something else probably does."""

    routes: tuple[UncalledRoute, ...]
    doubtful: tuple[UncalledRoute, ...]


def uncalled_routes(analysis: Analysis) -> Uncalled:
    called, tested = set[object](), set[object]()
    pages: set[RoutePattern] = set()  # the paths that a link leads to
    open_ended: dict[tuple[str | None, str], tuple[Link, Anchor]] = {}
    for site in all_sites(analysis):
        is_test = analysis.files.is_test(site.at.file)
        for link in site.linked.links:
            reached = (link.route,) if link.route else link.candidates if link.cause == "tie" else ()
            (tested if is_test else called).update(map(_served_by, reached))
            pages.update(route.pattern for route in reached if link.is_named and not is_test)
        for link in () if is_test else _alternatives(analysis, site.linked):
            if link.cause != "foreign-host" and HOLE in link.path and link.path.strip("/" + HOLE):
                open_ended.setdefault((link.method, link.path), (link, site.at))
    linked_to = [one.route for sent in all_hyperlinks(analysis) for one in sent.links if one.route]
    called.update(map(_served_by, linked_to))
    pages.update(route.pattern for route in linked_to)
    idle: dict[object, list[Route]] = {}
    table = route_table(analysis)
    in_use = {(route.endpoint.at.file, route.pattern) for route in table.routes if _served_by(route) in called}
    for route in table.routes:
        is_implicit = route.methods in (("OPTIONS",), ("HEAD",))  # browsers and proxies send these by themselves
        # A function that branches on the method is in use if any of its branches is.
        is_remainder = route.methods == (ANY_METHOD,) and (route.endpoint.at.file, route.pattern) in in_use
        if route.handler and not is_implicit and not is_remainder and _served_by(route) not in called:
            idle.setdefault(_served_by(route), []).append(route)
    rows: dict[bool, list[UncalledRoute]] = {False: [], True: []}
    for handler, routes in idle.items():
        signs = [sign for route in routes for sign in _signs(analysis, route, list(open_ended.values()))]
        sign = max(signs, key=lambda sign: sign.is_clear, default=None)
        # A form with no `action` posts to its own page.
        takes_form = any("POST" in route.methods and route.pattern in pages for route in routes)
        rows[bool(sign and sign.is_clear) or takes_form or any(map(_needs_no_caller, routes))] += (
            UncalledRoute(**asdict(row), called_by_tests=handler in tested, spelled_at=sign.location if sign else None)
            for row in route_rows(analysis, routes)
        )
    return Uncalled(
        *(tuple(sorted(some, key=lambda row: (row.path, row.method, row.location))) for some in rows.values())
    )


def _alternatives(analysis: Analysis, sent: Linked) -> list[Link]:
    """Also those that the linker dropped because another one has a route."""
    variants = () if sent.links[0].is_named else sent.request.variants
    return [
        *sent.links,
        *(linker.link(analysis, variant, sent.entry.file, sent.request.direct) for variant in variants),
    ]


def _served_by(route: Route) -> object:
    """A request to one of a handler's paths keeps all of them. A view class has a handler for each method."""
    return route.handler and (route.handler.at, route.methods)


def _needs_no_caller(route: Route) -> bool:
    """A browser starts at the root and loads any page's data, and a catch-all serves paths not known to be its own."""
    outline = route.outline
    if route.protocol == "graphql":
        return ".__" in str(route.pattern)  # the server itself calls `__resolveType` and its kin
    if route.protocol != "http":
        return route.protocol == "action" and QUERY in route.methods
    is_conventional = not outline.statics.isdisjoint(_ASKED_BY_CONVENTION)
    return is_conventional or not outline.statics or (outline.stretches and len(outline.statics) < 3)


def _signs(analysis: Analysis, route: Route, open_ended: list[tuple[Link, Anchor]]) -> Iterator[Spelling]:
    if spelling := spelling_anywhere(analysis, route):
        yield spelling
    for link, at in open_ended:
        if words := _words_in_holes(link, route):
            yield Spelling(analysis.place(at), all(is_quoted_in_scripts(analysis, word) for word in words))
        elif _fills_several_parameters(link, route):
            yield Spelling(analysis.place(at), is_clear=True)


def _words_in_holes(link: Link, route: Route) -> list[str]:
    """The linker binds an unknown segment to a parameter. These are the words with which it would reach the route."""
    sent, served = split(link.path)[0], list(map(static_text, route.outline.segments))
    if len(sent) != len(served) or not takes(route, link.method):
        return []
    pairs = [(given, word) for given, word in zip(sent, served, strict=True) if word and given != word]
    fits = all(HOLE in given and word.startswith(given.partition(HOLE)[0]) for given, word in pairs)
    return [word for _, word in pairs] if fits else []


def _fills_several_parameters(link: Link, route: Route) -> bool:
    """One value, such as `owner/name`, may stand where the route has a run of parameters."""
    if link.path.count("/") >= len(route.outline.segments) + route.outline.slash or not takes(route, link.method):
        return False
    sent = ("" if HOLE in segment else segment for segment in split(link.path)[0])
    served = map(static_text, route.outline.segments)
    return [word for word, _ in groupby(sent)] == [word for word, _ in groupby(served)]
