"""Whether a URL and the route table are known well enough to raise an alarm. In doubt, the answer is no."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from seamline.answers.site_index import sites_by_file
from seamline.base.memo import query
from seamline.boundaries.http import matching
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, split
from seamline.boundaries.http.routes import Route, RouteTable, route_table
from seamline.boundaries.http.suggestions import nearest_routes
from seamline.domain.facts import ANY_METHOD, WEBSOCKET
from seamline.domain.patterns import Parameter, RoutePattern, Segment
from seamline.domain.values import Unknown
from seamline.rules.analysis import Analysis
from seamline.semantics.program import headers

_MISSES = ("no-route", "wrong-method")
_MANY_MISSES = 5  # this many under one prefix, and more than hits, point to a server that we cannot read
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,10}$")
_NAMES_A_PATH = re.compile(r"path|url|uri|endpoint|route|suffix|rest|href|link", re.IGNORECASE)
_Destination = tuple[str, str]


def is_broken(analysis: Analysis, site: Site) -> bool:
    """Every way in which the site can be sent is sure to fail."""
    sent = site.linked
    if any(link.cause not in _MISSES for link in sent.links) or route_table(analysis).failures:
        return False
    if analysis.files.is_test(site.at.file) or analysis.files.is_test(sent.entry.file):
        return False
    if sent.links[0].is_named:
        return True
    # Generated clients let a caller override the base. That does not excuse the path under the default one.
    based = [link for link in sent.links if link.address.base != "unknown"]
    requests = {(link.method, link.address.path) for link in based}
    is_covered = all((link.method, link.address.path) in requests for link in sent.links)
    return is_covered and all(_is_sure_miss(analysis, link) for link in based)


def _is_sure_miss(analysis: Analysis, link: Link) -> bool:
    table, address = route_table(analysis), link.address
    if link.method in (None, WEBSOCKET, "HEAD", "OPTIONS"):
        return False  # frameworks answer the last two by themselves, and sockets are often served apart
    if not address.path.strip("/" + HOLE) or fetches_file(link):
        return False
    if link.cause == "no-route" and link.candidates:
        return False  # it has a route behind a gateway that is not in the workspace
    paths = [split(path)[0] for path in dict.fromkeys((link.path, address.path))]
    if link.cause == "no-route" and not _is_our_ground(table, link, paths):
        return False
    if any(_could_serve(table, link, segments) for segments in paths):
        return False
    hits, misses = (counts[_destination(link)] for counts in _traffic(analysis))
    if address.base == "page" or address.host.partition(":")[0] in analysis.files.settings.hosts:
        return misses < _MANY_MISSES or hits >= misses
    return hits >= misses  # another port may be another program, and a relative URL depends on its page


def fetches_file(link: Link) -> bool:
    """Static files are served from a folder, with no route."""
    return link.method == "GET" and bool(_FILE_NAME.search(link.address.path))


def _is_our_ground(table: RouteTable, link: Link, paths: Sequence[list[str]]) -> bool:
    """The path lies under a prefix that the workspace serves, or is a route misspelt."""
    served = {route.outline.segments[:1] for route in table.routes if route.handler and not route.outline.has_gap}
    return any(((segments[0],),) in served for segments in paths if segments) or bool(nearest_routes(table, link))


def _destination(link: Link) -> _Destination:
    address = link.address
    return (address.base, address.host if address.base == "own" else address.path[1:].partition("/")[0])


@query
def _traffic(analysis: Analysis) -> tuple[Counter[_Destination], Counter[_Destination]]:
    """For each host or first segment, how many sites reach a route and how many fail to."""
    real = (sites for file, sites in sites_by_file(analysis).items() if not analysis.files.is_test(file))
    links = [site.linked.links[0] for sites in real for site in sites if not site.linked.links[0].is_named]
    return (
        Counter(_destination(link) for link in links if link.route),
        Counter(_destination(link) for link in links if link.cause in _MISSES),
    )


def _could_serve(table: RouteTable, link: Link, segments: list[str]) -> bool:
    """Whether some value of the unknowns, in the URL or in a route, would make a match."""
    holes_stretch = any(isinstance(part, Unknown) and _NAMES_A_PATH.search(part.reason) for part in link.variant.url)
    holes_stretch |= HOLE in "".join(segments[:2])
    for route in table.routes:
        is_opaque = route.endpoint.hidden or route.handler is None
        if not is_opaque and link.method not in route.methods and ANY_METHOD not in route.methods:
            continue
        outline = route.outline
        if outline.has_gap:
            could = _could_fill_gap(route, segments, is_opaque=is_opaque)
        else:
            serves_page = not is_opaque and not outline.statics and route.methods == ("GET",)
            could = not serves_page and _could_match(outline.segments, segments, holes_stretch)
        if could:
            return True
    return False


def _could_fill_gap(route: Route, segments: list[str], *, is_opaque: bool) -> bool:
    tokens, gap = route.pattern.tokens, route.pattern.gap
    assert gap
    head = [one for one in RoutePattern(tokens[: tokens.index(gap)]).segments() if one]
    anything: Segment = (Parameter("", rest=True),)
    if not is_opaque and not head and not route.outline.statics:
        return False  # `/…/{id}` would excuse every path
    return _could_match((*head, anything, *route.outline.segments), segments, False)


def _could_match(pattern: Sequence[Segment], segments: Sequence[str], holes_stretch: bool) -> bool:
    """More lenient than any router: case, converters and a trailing slash do not count."""
    reached = {(0, 0)}
    for at, wanted in enumerate(pattern):
        is_rest = any(isinstance(token, Parameter) and token.rest for token in wanted)
        for taken, given in enumerate(segments):
            if (at, taken) not in reached:
                continue
            stretches = HOLE in given and (holes_stretch or given != HOLE)
            if is_rest:
                reached.update((at + 1, end) for end in range(taken, len(segments) + 1))
            elif _could_equal(wanted, given.partition(HOLE)[0] + HOLE if stretches else given):
                ends = range(at + 1, len(pattern) + 1) if stretches else [at + 1]
                reached.update((end, taken + 1) for end in ends)
        if is_rest and (at, len(segments)) in reached:
            reached.add((at + 1, len(segments)))
    # An unknown last segment may be empty, or only a query.
    ends = [len(segments) - 1, len(segments)] if holes_stretch and segments[-1:] == [HOLE] else [len(segments)]
    return any((len(pattern), end) in reached for end in ends)


def _could_equal(wanted: Segment, given: str) -> bool:
    if len(wanted) != 1 or not isinstance(wanted[0], str):
        return True
    before, hole, _ = given.lower().partition(HOLE)
    return wanted[0].lower().startswith(before) if hole else wanted[0].lower() == before


@query
def shadowing(analysis: Analysis) -> tuple[tuple[Route, Route], ...]:
    """Each route that no request can reach, wherever it is mounted, with the one that takes its requests."""
    table = route_table(analysis)
    placements: dict[object, list[Route]] = {}
    for route in table.routes:
        if route.handler and not analysis.files.is_test(route.endpoint.at.file):
            placements.setdefault((route.endpoint.at, route.handler.at, route.methods), []).append(route)
    found = []
    for routes in placements.values():
        winners = [_shadow_over(analysis, table, route) for route in routes]
        if winners[0] and all(winners):
            found.append((routes[0], winners[0]))
    return tuple(found)


def _shadow_over(analysis: Analysis, table: RouteTable, route: Route) -> Route | None:
    outline = route.outline
    if route.matching.order != "registration" or outline.has_gap or outline.stretches or route.condition:
        return None
    segments = ["".join(token if isinstance(token, str) else HOLE for token in one) for one in outline.segments]
    earlier = (one for one in table.near(segments) if one.rank < route.rank and _always_precedes(one, route))
    fits = matching.fits(earlier, segments, outline.slash)
    winners = (fit.route for fit in fits if not fit.redirected and _is_as_wide(fit.route, route))
    return next((winner for winner in winners if not _may_pass_on(analysis, winner)), None)


def _always_precedes(first: Route, later: Route) -> bool:
    """Across files, the order of registration is that of imports, which is not followed."""
    return (
        first.application.router == later.application.router
        and first.endpoint.router == later.endpoint.router
        and first.endpoint.at.file == later.endpoint.at.file
        and not first.condition
        and bool(first.handler and later.handler and first.handler.at != later.handler.at)
        and (ANY_METHOD in first.methods or set(later.methods) <= set(first.methods))
    )


def _is_as_wide(first: Route, later: Route) -> bool:
    """A converter that accepts some values of the later route's parameter may not accept all."""
    if first.outline.has_gap:
        return False
    for wide, narrow in zip(first.outline.segments, later.outline.segments, strict=False):
        is_static = len(narrow) == 1 and isinstance(narrow[0], str)
        is_open = len(wide) == 1 and isinstance(wide[0], Parameter) and wide[0].regex is None
        if not is_static and not is_open and wide != narrow:
            return False
    return True


def _may_pass_on(analysis: Analysis, route: Route) -> bool:
    """In Express and its kin, a handler can leave the request to the next route."""
    assert route.handler
    header = headers(analysis, route.handler.at.file).get(route.handler.at.unit)
    return not route.handler.at.file.endswith(".py") and (header is None or header.mentions("next"))
