"""Whether a request that found no route is sure to fail. In doubt, its finding is withheld, with the reason."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seamline.answers.broken.destinations import Traffic, destination, is_for_us, traffic
from seamline.answers.broken.ground import Ground, Unread, ground
from seamline.answers.broken.other_languages import path_words_in_other_languages
from seamline.answers.broken.route_tree import Misspelling, RouteTree, static_text
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, accepts, split
from seamline.boundaries.http.parameter_types import type_mismatch
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.suggestions import nearest_routes
from seamline.domain.facts import ANY_METHOD, WEBSOCKET
from seamline.domain.patterns import Segment
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of
from seamline.syntax import ir

_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,10}$")
_EMPTY_SEGMENT = re.compile(r"/(?=/|$)")
_MISSES = ("no-route", "wrong-method", "unknown-route", "library-route", "unknown-base", "unknown-url")


class Broken(NamedTuple):
    """`path` is what the application is asked for. It leaves the known routes at the segment `astray`."""

    link: Link
    path: str = ""
    astray: int = 0
    other_methods: tuple[Route, ...] = ()
    misspelling: Misspelling | None = None


class Doubtful(NamedTuple):
    reason: str


Verdict = Broken | Doubtful | None
"""None: there is nothing to report, as the request is served or is not for a handler of ours."""


def verdict(analysis: Analysis, site: Site) -> Verdict:
    """Broken only if every way in which the site can be sent is."""
    links = site.linked.links
    judged = [link for link in links if not any(_only_overrides(link, default) for default in links)]
    verdicts = [_judge(analysis, link, site.linked.entry.file) for link in judged]
    if None in verdicts:
        open_ended = [link.cause == "tie" and HOLE in link.address.path for link in judged]
        is_broken_if_known = all(one is not None or is_open for one, is_open in zip(verdicts, open_ended, strict=True))
        return (
            Doubtful("its URL may instead be one that is not known") if any(verdicts) and is_broken_if_known else None
        )
    return next((doubt for doubt in verdicts if isinstance(doubt, Doubtful)), verdicts[0])


def _only_overrides(link: Link, default: Link) -> bool:
    """Generated clients let a caller replace the base or the URL. That does not excuse the default one."""
    path = default.address.path
    if default.address.base == "unknown" or not path.strip("/" + HOLE):
        return False
    if link.cause == "unknown-url" and not link.address.path.strip("/" + HOLE):
        return True
    if link.address.base == "unknown":
        return link.method == default.method and path.endswith(link.address.path)
    # A base of `/` before a path with its own slash makes a host of the first segment.
    return link.address.base == "own" and default.address.base == "page" and link.url == "/" + default.url


def fetches_file(link: Link) -> bool:
    """Static files are served from a folder, with no route."""
    return link.method == "GET" and bool(_FILE_NAME.search(link.address.path))


def takes(route: Route, method: str | None) -> bool:
    return method is None or method in route.methods or ANY_METHOD in route.methods


def _judge(analysis: Analysis, link: Link, sender: str) -> Verdict:
    if link.is_named:
        return Broken(link, link.address.path) if link.cause in ("no-route", "wrong-method") else None
    if not _is_miss(analysis, link, sender):
        return None
    known, peers = ground(analysis), traffic(analysis).get(destination(link), Traffic())
    paths = _paths(link, peers)
    broken, other_methods = _located(known.routes, link, paths), []
    slip = _segments(broken.path)[broken.astray].lower() if broken.misspelling and HOLE in broken.path else ""
    way = known.routes.walk(_segments(broken.path))
    for route in (route for path in paths for route in _possible(analysis, _segments(path))):
        if _is_catch_all_elsewhere(route, way):
            continue
        if route.handler is None:
            return None  # a library serves it, or a handler that could not be followed
        if link.cause == "wrong-method" and _is_longer(route, link.candidates):
            continue  # a route takes each unknown as one segment, so that is what it is
        if slip and slip not in route.outline.statics and link.cause == "no-route":
            continue  # a misspelt word is likelier than a value that happens to look like one
        if takes(route, link.method):
            return Doubtful(_why_possible(link, route))
        other_methods.append(route)
    if _awaits_value(analysis, link, paths):
        return Doubtful("a part of the URL starts out empty, and the path has a route once that is filled in")
    words = {segment.lower() for path in paths for segment in _segments(path)}
    named = (route for route in other_methods if route.outline.statics <= words and _is_as_long(route, paths))
    broken = broken._replace(other_methods=tuple(named))
    if unread := next((area for area in known.unread if _covers(area, broken, way, known.routes, peers)), None):
        return None if unread.is_library else Doubtful(f"routes may be missing there, as {unread.reason}")
    if unread := _unread_behind_gateway(known, broken, peers):
        return Doubtful(f"routes may be missing there, as {unread.reason}")
    if link.route and not _is_beside_fallback(link.route, broken, way):
        return None
    doubt = _doubt_about_destination(analysis, broken, way, peers, sender)
    return doubt or _doubt_about_language(analysis, broken) or broken


def _doubt_about_language(analysis: Analysis, broken: Broken) -> Doubtful | None:
    """It goes by the word at which the path leaves the known routes; if it never does, by its last."""
    segments = _segments(broken.path)
    word = segments[min(broken.astray, len(segments) - 1)] if segments else ""
    if file := path_words_in_other_languages(analysis).get(word):
        where = analysis.files.relative(file)
        return Doubtful(f"a server in a language that Seamline does not read may have the route ({where})")
    return None


def _is_catch_all_elsewhere(route: Route, way: Sequence[tuple[RouteTree, bool]]) -> bool:
    """It takes any path at all, but in another application than the one whose routes the path runs along."""
    depth, router = _words_shared(way), route.application.router
    if not depth or route.outline.statics or not route.outline.stretches:
        return False
    return all(neighbour.application.router != router for neighbour in way[depth - 1][0].below)


def _awaits_value(analysis: Analysis, link: Link, paths: list[str]) -> bool:
    """A form's state begins as `{ id: "" }`, and code that we do not see fills it in before anything is sent."""
    filled = [_EMPTY_SEGMENT.sub("/" + HOLE, path) for path in paths if _EMPTY_SEGMENT.search(path)]
    if not any(takes(route, link.method) for path in filled for route in _possible(analysis, _segments(path))):
        return False
    return any(_is_blank_state(analysis.nodes_down_to(at)) for at in link.variant.provenance if not at.span)


def _is_blank_state(nodes: Sequence[ir.Node]) -> bool:
    """Also as a fallback: `{ id: book?.id || "" }`."""
    holders = [node for node in nodes[:-1] if not (type(node) is ir.Binary and node.op in ("or", "??"))]
    match [*holders[-1:], *nodes[-1:]]:
        case [ir.Entry() | ir.Call() | ir.Default() | ir.Param(), ir.Str(value="")]:
            return True
        case [ir.Assign(declares=declares), ir.Str(value="")]:
            return declares != "const"
    return False


def _is_as_long(route: Route, paths: list[str]) -> bool:
    """Only such a route is worth naming as the one that takes other methods."""
    outline = route.outline
    return outline.stretches or outline.has_gap or any(len(_segments(path)) == len(outline.segments) for path in paths)


def _is_longer(route: Route, fitting: Sequence[Route]) -> bool:
    lengths = [len(other.outline.segments) for other in fitting if not other.outline.stretches]
    return bool(lengths) and len(route.outline.segments) > max(lengths) and not route.outline.stretches


def _is_miss(analysis: Analysis, link: Link, sender: str) -> bool:
    if link.method in (WEBSOCKET, "HEAD", "OPTIONS"):
        return False  # frameworks answer the last two by themselves, and sockets are often served apart
    if not link.address.path.strip("/" + HOLE) or fetches_file(link):
        return False
    if link.address.base != "own" and language_of(sender) in ("python", "java"):
        return False  # a server with no known host calls a third party
    return ground(analysis).is_fallback(link.route) if link.route else link.cause in _MISSES


def _segments(path: str) -> list[str]:
    return [segment for segment in split(path)[0] if segment]


def _paths(link: Link, peers: Traffic) -> list[str]:
    """What the application may be asked for, the likeliest first. An unknown base is what it is for its other users."""
    written = link.address.path
    prefixes = peers.prefixes.most_common() if link.address.base in ("unknown", "relative") else ()
    behind_proxy = [link.path] if link.path != written else []
    # An unknown first segment is often the folder in which the application is deployed.
    at_root = [written[2:]] if written.startswith(f"/{HOLE}/") and written.strip("/" + HOLE) else []
    return list(dict.fromkeys((*behind_proxy, *(prefix + written for prefix, _ in prefixes), written, *at_root)))


def _possible(analysis: Analysis, segments: list[str]) -> Iterator[Route]:
    known = ground(analysis)
    yield from (route for route in known.routes.possible(segments) if not type_mismatch(analysis, route, segments))
    yield from _unplaced(known.unplaced, segments)


def _unplaced(routes: RouteTree, segments: list[str]) -> Iterator[Route]:
    """A route with an unknown prefix may begin at any word."""
    starts = (start for start, segment in enumerate(segments) if HOLE not in segment)
    return (route for start in starts for route in routes.possible(segments[start:]) if _spells(route, segments))


def _spells(route: Route, segments: list[str]) -> bool:
    return not route.outline.statics.isdisjoint(segment.lower() for segment in segments)


def _why_possible(link: Link, route: Route) -> str:
    if route.outline.has_gap:
        return "a route whose prefix is not known may serve the path"
    if HOLE in link.address.path or link.address.base == "unknown":
        return "some value of the URL's unknown parts has a route"
    return "a route has the path, but for its case, its slashes or the order of registration"


def _located(routes: RouteTree, link: Link, paths: list[str]) -> Broken:
    """Of the paths, the one that comes nearest to a route."""
    for path in paths:
        misspellings = routes.misspellings(_segments(path))
        if misspelling := next((slip for slip in misspellings if takes(slip.route, link.method)), None):
            return Broken(link, path, misspelling.position, misspelling=misspelling)
    path = max(paths, key=lambda path: len(routes.walk(_segments(path))))
    return Broken(link, path, len(routes.walk(_segments(path))))


def _words_shared(way: Sequence[tuple[RouteTree, bool]]) -> int:
    """How many leading segments the path shares with some route, up to the last that is a word."""
    return max((depth for depth, (_, is_word) in enumerate(way, 1) if is_word), default=0)


def _covers(
    area: Unread, broken: Broken, way: Sequence[tuple[RouteTree, bool]], routes: RouteTree, peers: Traffic
) -> bool:
    """Whether the route that the request lacks may be among those that were not read."""
    segments, depth = _segments(broken.path), _words_shared(way)
    if len(segments) < len(area.prefix) or not all(map(_fits, area.prefix, segments)):
        return False
    if broken.misspelling and (broken.misspelling.position >= len(area.prefix) or depth > len(area.prefix)):
        return False
    if depth <= len(area.prefix):
        return bool(area.prefix) or not area.is_library
    if area.is_library:
        return False
    neighbours = way[depth - 1][0].below
    if area.application and all(route.application.router != area.application.router for route in neighbours):
        return False
    is_other_language = all(language_of(route.endpoint.at.file) != area.language for route in neighbours)
    if area.language and is_other_language and (area.application or peers.arrived > len(peers.failed)):
        return False  # two servers share a prefix only if many requests go to the other
    # A lost router may share `/api` with the rest. It seldom adds to a resource that another router serves.
    return depth == 1 or 2 * len(neighbours) > len(routes.below)


def _unread_behind_gateway(known: Ground, broken: Broken, peers: Traffic) -> Unread | None:
    """The linker keeps a path as written if no rewrite gives it a route, so a gateway may yet strip its first word."""
    if broken.misspelling or broken.other_methods:
        return None
    rest = _segments(broken.link.address.path)[1:]
    stripped, way = broken._replace(path="/" + "/".join(rest)), known.routes.walk(rest)
    placed = (area for area in known.unread if any(map(static_text, area.prefix)))
    return next((area for area in placed if _covers(area, stripped, way, known.routes, peers)), None)


def _fits(wanted: Segment, given: str) -> bool:
    return HOLE in given or accepts(wanted, given)


def _is_beside_fallback(fallback: Route, broken: Broken, way: Sequence[tuple[RouteTree, bool]]) -> bool:
    """A page may be fetched on purpose, but not from among the routes of an API."""
    depth = sum(bool(static_text(segment)) for segment in fallback.outline.segments)
    return bool(broken.misspelling) or _words_shared(way) >= max(1, depth)


def _doubt_about_destination(
    analysis: Analysis, broken: Broken, way: Sequence[tuple[RouteTree, bool]], peers: Traffic, sender: str
) -> Doubtful | None:
    link, first = broken.link, _segments(broken.link.address.path)[0]
    if not is_for_us(analysis, link, sender):
        where = {"own": f"`{link.address.host}`", "relative": "a relative URL"}.get(
            link.address.base, "an unknown base"
        )
        return Doubtful(f"most requests to {where} find no route, so another server may answer them")
    if first in peers.first_segments or broken.misspelling or broken.other_methods:
        return None
    if link.cause == "no-route" and link.candidates:
        return Doubtful("the path has a route behind a gateway that strips its prefix; see the setting `rewrites`")
    if _words_shared(way) or nearest_routes(route_table(analysis), link):
        return None
    return Doubtful("the path lies under no prefix that the workspace serves")
