"""The paths that could be written in a request's URL, as its client must write them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http import proxies
from seamline.boundaries.http.addresses import address_of
from seamline.boundaries.http.cursor import select
from seamline.boundaries.http.links import link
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
    """`location` is the text that an offer replaces. `in_template`: a parameter is written `${name}` there."""

    location: Place
    in_template: bool
    offers: tuple[PathOffer, ...]


def path_offers(analysis: Analysis, file: str, offset: int) -> PathOffers | None:
    unit, path = analysis.path_to(file, offset)
    if not path or not isinstance(path[-1], ir.Str | ir.Template):
        return None
    lines = analysis.files.lines(file)
    number, column = lines.position(offset)
    line = lines.line(number)
    typed, rest = _TYPED.search(line[:column]), _REST.match(line, column)
    requests = select(analysis, file, offset).requests if typed else ()
    if not typed or not rest or not requests:
        return None
    whole = next((node for node in path[-2:] if type(node) is ir.Template), path[-1])
    start, end = analysis.span(Anchor(file, unit, whole.n))
    if not start < offset < end:
        return None
    texts = (Anchor(file, unit, node.n) for node in ir.walk(whole) if type(node) is ir.Str)
    here = {at for at in texts if analysis.span(at)[0] <= offset <= analysis.span(at)[1]}
    offers: dict[tuple[Token, ...], PathOffer] = {}
    for sent in requests[:4]:
        variant = sent.links[0].variant
        for offer in _offers(analysis, sent, variant, _before(variant, here, typed[1] + rest[0]), typed[1]):
            known = offers.setdefault(offer.tokens, offer)
            offers[offer.tokens] = replace(known, methods=tuple(dict.fromkeys(known.methods + offer.methods)))
    place = Place(file, number, typed.start(1), number, rest.end())
    return PathOffers(place, lines.text[start : start + 1] == b"`", tuple(offers.values()))


def _before(variant: Variant, here: set[Anchor], written: str) -> _Parts:
    """The URL up to the text that is being written."""
    for position, part in enumerate(variant.url):
        if isinstance(part, Piece) and part.at in here:
            kept = part.text[: max(0, part.text.rfind(written))]
            return (*variant.url[:position], Piece(kept))
    return variant.url  # an empty text leaves no piece


def _offers(analysis: Analysis, sent: Linked, variant: Variant, before: _Parts, typed: str) -> Iterator[PathOffer]:
    address = address_of(replace(variant, url=before), analysis.files.settings.hosts)
    base, _ = split(address.path)
    flat = "".join(part.text if isinstance(part, Piece) else HOLE for part in before)
    joint = "" if flat.endswith("/") else "/"
    lead = "/" if typed.startswith("/") else "" if typed else joint
    prefixes = list(_prefixes(analysis, sent.entry.file, is_base_known=address.base in ("page", "own")))
    method = variant.method if isinstance(variant.method, str) else None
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
