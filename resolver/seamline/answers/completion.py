"""The paths that could be written in a request's URL, as its client must write them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.answers.name_completion import name_offers
from seamline.answers.url_literals import interpolation, neighbours
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http import proxies
from seamline.boundaries.http.addresses import address_of
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.matching import HOLE, split
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked
from seamline.domain.edges import Data
from seamline.domain.facts import ANY_METHOD, Variant
from seamline.domain.patterns import Parameter, Segment, Token
from seamline.domain.values import Piece, Unknown
from seamline.rules.analysis import Analysis
from seamline.syntax import ir

_TYPED = re.compile(r"(?:^|[\"'`}])(?:\w+://[^/\s\"'`{}]*)?([^\s\"'`{}?#]*)$")
_REST = re.compile(r"[^\s\"'`{}?#$]*")
_LITERAL_PREFIX = re.compile(r"\^?\(?((?:\\?/(?:\w|\\?[.-](?![*+]))+)+)")
_PROBE = "/probe"
_Parts = tuple[Piece | Unknown, ...]


class PathOffer(Data, frozen=True):
    """`tokens` is what to write: text, and parameters to fill in."""

    tokens: tuple[Token, ...]
    methods: tuple[str, ...]
    route: str
    handler: str


class PathOffers(Data, frozen=True):
    """`location` is the text that an offer replaces. A parameter is written between `opening` and `}`.

    An offer with a parameter also needs the `requoting` edits, which let the string take values.
    """

    location: Place
    opening: str
    offers: tuple[PathOffer, ...]
    requoting: tuple[tuple[Place, str], ...] = ()


def path_offers(analysis: Analysis, file: str, offset: int) -> PathOffers | None:
    if named := name_offers(analysis, file, offset):
        names = (
            PathOffer((name,), to.methods, str(to.pattern), to.handler.name) for name, to in named[1] if to.handler
        )
        return PathOffers(named[0], "{", tuple(names))
    unit, path = analysis.path_to(file, offset)
    if not path or not isinstance(path[-1], ir.Str | ir.Template):
        return None
    lines = analysis.files.lines(file)
    number, column = lines.position(offset)
    line = lines.line(number)
    typed, rest = _TYPED.search(line[:column]), _REST.match(line, column)
    whole = next((node for node in path[-2:] if type(node) is ir.Template), path[-1])
    start, end = analysis.span(Anchor(file, unit, whole.n))
    if not typed or not rest or not start < offset < end:
        return None
    texts = (Anchor(file, unit, node.n) for node in ir.walk(whole) if type(node) is ir.Str)
    here = {at for at in texts if analysis.span(at)[0] <= offset <= analysis.span(at)[1]}
    starts = [
        (sent, sent.links[0].variant, _before(sent.links[0].variant, here, typed[1] + rest[0]))
        for sent in select(analysis, file, offset).requests[:4]
    ] or list(
        _as_neighbour(analysis, Anchor(file, unit, whole.n), offset, typed[0].lstrip("\"'`}").removesuffix(typed[1]))
    )
    if not starts:
        return None
    offers: dict[tuple[Token, ...], PathOffer] = {}
    for sent, variant, before in starts:
        for offer in _offers(analysis, sent, variant, before, typed[1]):
            known = offers.setdefault(offer.tokens, offer)
            offers[offer.tokens] = replace(known, methods=tuple(dict.fromkeys(known.methods + offer.methods)))
    opening, requoting = interpolation(analysis, file, path, start, end)
    return PathOffers(
        Place(file, number, typed.start(1), number, rest.end()), opening, tuple(offers.values()), requoting
    )


def _as_neighbour(analysis: Analysis, at: Anchor, offset: int, origin: str) -> Iterator[tuple[Linked, Variant, _Parts]]:
    """No request uses a new entry of a table of URLs yet. It will be sent as the nearest that starts alike is."""
    for text in neighbours(analysis, at, offset):
        for sent in select(analysis, text.file, analysis.span(text)[0] + 1).requests:
            variant = sent.links[0].variant
            first = next((n for n, part in enumerate(variant.url) if isinstance(part, Piece) and part.at == text), None)
            if sent.is_accepted and first is not None:
                yield sent, replace(variant, method=Unknown("the method")), (*variant.url[:first], Piece(origin))
                return


def _before(variant: Variant, here: set[Anchor], written: str) -> _Parts:
    """The URL up to the text that is being written."""
    for position, part in enumerate(variant.url):
        if isinstance(part, Piece) and part.at in here:
            kept = part.text[: max(0, part.text.rfind(written))]
            return (*variant.url[:position], Piece(kept))
    return variant.url  # an empty text leaves no piece


def _offers(analysis: Analysis, sent: Linked, variant: Variant, before: _Parts, typed: str) -> Iterator[PathOffer]:
    address = address_of(replace(variant, url=before), analysis.files.settings)
    base, _ = split(address.path)
    flat = "".join(part.text if isinstance(part, Piece) else HOLE for part in before)
    joint = "" if flat.endswith("/") else "/"
    lead = "/" if typed.startswith("/") else "" if typed else joint
    prefixes = list(_prefixes(analysis, sent.entry.file, is_base_known=address.base in ("page", "own")))
    method = variant.known_method
    for route in (one for one in route_table(analysis).routes if not one.alias):
        if not route.handler or route.outline.has_gap or (method and not {method, ANY_METHOD} & set(route.methods)):
            continue
        for tokens in _remainders(route, prefixes, base):
            sample = joint + "".join(token if isinstance(token, str) else "{x}" for token in tokens)
            trial = Variant(method or route.methods[0], (*before, Piece(sample)), frozenset())
            found = link(analysis, trial, sent.entry.file, sent.request.direct).route
            if found and found.endpoint.at == route.endpoint.at:
                yield PathOffer((lead, *tokens), route.methods, str(route.pattern), route.handler.name)
                break


def _prefixes(analysis: Analysis, client: str, *, is_base_known: bool) -> Iterator[tuple[list[str], list[str]]]:
    """Pairs of what a client writes and what the application gets for it. A way through a proxy comes first."""
    literals = (_LITERAL_PREFIX.match(rule.pattern) for rule in proxies.all_rewrites(analysis))
    written = [rule.prefix for rule in analysis.files.settings.rewrites]
    written += (found[1].replace("\\", "") for found in literals if found)
    for outer in sorted({"/" + prefix.strip("/") for prefix in written}, key=lambda one: (len(one), one)):
        configured = proxies.by_setting(analysis, outer + _PROBE)
        for one in [configured] if configured else proxies.forwarded(analysis, outer + _PROBE, client):
            if one.path and one.path.endswith(_PROBE):
                yield split(outer)[0], split(one.path)[0][:-1]
    yield [], []
    if not is_base_known:
        yield from (([], split(prefix)[0]) for some in route_table(analysis).common_prefixes for prefix in some)


def _remainders(route: Route, prefixes: list[tuple[list[str], list[str]]], base: list[str]) -> Iterator[list[Token]]:
    """What is left to write after the base, for each way to the route."""
    segments = route.outline.segments
    for outer, inner in prefixes:
        whole: list[Segment] = [*((name,) for name in outer), *segments[len(inner) :]]
        if len(whole) > len(base) and _begins(segments, inner) and _begins(tuple(whole), base):
            tokens = [token for segment in whole[len(base) :] for token in ("/", *segment)]
            yield tokens[1:] + ["/"] * route.outline.slash


def _begins(segments: tuple[Segment, ...], given: list[str]) -> bool:
    pairs = zip(segments, given, strict=False)
    return len(segments) >= len(given) and all(
        wanted == (text,) or any(isinstance(token, Parameter) for token in wanted) for wanted, text in pairs
    )
