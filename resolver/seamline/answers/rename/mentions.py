"""Text that spells a renamed route's path, though no request is seen to use it: links, mocks, keys of caches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from seamline.answers.rename.spelling import occurrences, places_of, text_at
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http.hyperlinks import opens_url
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import split
from seamline.boundaries.http.routes import Route, RouteTable, route_table
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Variant
from seamline.domain.values import RUNTIME, Piece, Text, Unknown, present
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of
from seamline.syntax import ir

_SEARCHED = r"\.(py|java|[cm]?[jt]sx?|vue|svelte|html?|jinja2?|j2)$"
_URL_ATTRIBUTES = ("href", "src", "action", "formaction", "poster")
_ATTRIBUTE = re.compile(rf"""(?<![\w:.-])(?:{"|".join(_URL_ATTRIBUTES)})=(["'])(.*?)\1""")
_ELEMENT = re.compile(r"<([\w.-]+)[^<]*$")
_HTML_ELEMENTS = frozenset(
    {"a", "area", "audio", "button", "form", "iframe", "img", "input", "link", "source", "video"}
)
_INTERPOLATION = re.compile(r"\{[{%].{0,1000}?[%}]\}|\{.{0,1000}?\}")
_LOCATIONS = frozenset({"location.href", "window.location"})
_Parts = tuple[Piece | Unknown, ...]


class Mention(Struct, frozen=True):
    """`variant` is the text around `place`, read as a URL. It `is_link` if a browser asks the server for it."""

    place: Place
    variant: Variant
    is_link: bool


def path_places(analysis: Analysis, word: str) -> Iterator[Place]:
    """Wherever source or markup has the word next to a slash."""
    files, wanted = analysis.files, word.encode()
    for file in files.matching(_SEARCHED):
        text = b"" if file in files.skipped else files.text(file) or b""
        if b"/" + wanted in text or wanted + b"/" in text:
            lines = files.lines(file)
            for place in places_of(analysis, word, Place(file, 0, 0, len(lines) - 1, len(text))):
                if "/" in lines.line(place.line)[max(0, place.column - 1) : place.end_column + 1]:
                    yield place


def mention_at(analysis: Analysis, place: Place) -> Mention | None:
    """The URL that the text around a place would be, if it is in a string or in a link's attribute."""
    lines = analysis.files.lines(place.file)
    offset = lines.offset(place.line, place.column)
    unit, path = analysis.path_to(place.file, offset) if language_of(place.file) else ("", [])
    if path and type(path[-1]) is ir.Str:
        return _in_expression(analysis, place, unit, path)
    for attribute in _ATTRIBUTE.finditer(lines.line(place.line)):
        if attribute.start(2) <= place.column < attribute.end(2):
            element = _ELEMENT.search(lines.text[max(0, offset - 1000) : offset].decode(errors="ignore"))
            parts = [part for text in _INTERPOLATION.split(attribute[2]) for part in (RUNTIME, Piece(text))]
            return _mention(
                place,
                text_at(analysis, place),
                tuple(parts[1:]),
                is_link=bool(element and element[1] in _HTML_ELEMENTS),
            )
    return None


def names_route(analysis: Analysis, mention: Mention, link: Link) -> bool:
    """Whether the text surely means the route that it matches. A page of the client may have the same path."""
    routes = (link.route,) if link.route else link.candidates
    is_whole = link.cause in ("", "tie") and link.address.base != "unknown"
    if not is_whole or link.evidence is EvidenceClass.INFERRED_BASE:
        return False
    is_loaded = mention.is_link and link.address.base != "relative"
    return is_loaded or all(_is_under_prefix(route_table(analysis), route, link.address.path) for route in routes)


def is_start_of(link: Link, routes: Iterable[Route]) -> bool:
    """Whether the text may be a base URL for one of the routes, as in the settings for another environment."""
    start = link.address.path.rstrip("/") + "/"
    is_free = link.route is None and link.cause not in ("foreign-host", "tie")
    return is_free and any(str(route.pattern).startswith(start) for route in routes)


def _is_under_prefix(table: RouteTable, route: Route, path: str) -> bool:
    """Whether the path starts with a prefix of the server's own: a proxy strips it, or most routes lie under it."""
    segments, _ = split(path)
    if len(segments) > len(route.outline.segments) and not route.outline.stretches:
        return True
    siblings = [other for other in table.routes if other.application.router == route.application.router]
    under_prefix = [other for other in siblings if other.outline.segments[:1] == (tuple(segments[:1]),)]
    return len(route.outline.statics) > 1 and 2 * len(under_prefix) > len(siblings)


def _in_expression(analysis: Analysis, place: Place, unit: str, path: list[ir.Node]) -> Mention | None:
    depth = len(path) - 1
    while depth and (type(outer := path[depth - 1]) is ir.Template or (type(outer) is ir.Binary and outer.op == "+")):
        depth -= 1
    at = Anchor(place.file, unit, path[depth].n)
    run = analysis.inspector(at)
    texts = [value for value in present(run.evaluate(path[depth], run.frame_at(at))) if type(value) is Text]
    word = text_at(analysis, place)
    return _mention(place, word, texts[0].parts, is_link=_is_loaded(path[: depth + 1])) if texts else None


def _is_loaded(path: list[ir.Node]) -> bool:
    """Whether a browser asks the server for the last of these nodes. A component's `href` may well name a page."""
    match path[-3:]:
        case [ir.Jsx(tag=ir.Str(value=tag)), ir.Keyword(name=name), _]:
            return tag in _HTML_ELEMENTS and name.lower() in _URL_ATTRIBUTES
        case [*_, ir.Call(callee=callee, args=[first, *_]), url]:
            return first is url and opens_url(callee)
        case [*_, ir.Assign(target=target), _]:
            return ir.dotted(target).replace("window.location.", "location.") in _LOCATIONS
    return False


def _mention(place: Place, word: str, parts: _Parts, *, is_link: bool) -> Mention | None:
    """None for prose, and where it is not plain which segment of the path the word is."""
    url: list[Piece | Unknown] = []
    for part in parts:
        if not isinstance(part, Piece):
            url.append(part)
            continue
        path, *query = re.split(r"[?#]", part.text, maxsplit=1)
        url += [Piece(path)] if path else []
        if query:
            break
    whole, path = ("/".join(part.text for part in some if isinstance(part, Piece)) for some in (parts, url))
    if any(map(str.isspace, path)) or not len(occurrences(word, whole)) == len(occurrences(word, path)) == 1:
        return None
    return Mention(place, Variant(Unknown("the method"), tuple(url), frozenset()), is_link)
