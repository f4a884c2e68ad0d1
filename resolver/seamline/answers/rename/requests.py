"""The pieces of client text that must change with a renamed route."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.answers.rename.spelling import occurrences, place_in_literal, places_of
from seamline.answers.rename.tables import Destination, Routes
from seamline.base.anchors import TEXT_UNIT, Anchor, Place
from seamline.boundaries.http.addresses import address_of
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.links import Link
from seamline.boundaries.named.sites import named_sites
from seamline.domain.facts import Request, Variant
from seamline.domain.values import Piece
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.source.paths import language_of
from seamline.syntax import ir

Spot = tuple[int, int]
"""A piece of a URL, by its index, and an offset in that piece."""


class Sent(Struct, frozen=True):
    """One variant of the request at a site, with where it went before the rename."""

    site: Anchor
    link: Link
    entry: EntryPoint
    direct: bool
    destination: Destination

    def concerns(self, moved: frozenset[Hashable]) -> bool:
        return not self.destination[1].isdisjoint(moved)


def spots_of(variant: Variant, word: str) -> list[Spot]:
    pieces = ((index, part) for index, part in enumerate(variant.url) if isinstance(part, Piece))
    return [(index, offset) for index, piece in pieces for offset in occurrences(word, piece.text)]


def follows_route(analysis: Analysis, sent: Sent, old: str, new: str) -> bool:
    """With the routes renamed: whether the URL has changed by itself, being built from the route's name or constant."""
    variant, file, settings = sent.link.variant, sent.entry.file, analysis.files.settings
    if sent.link.is_named:
        return True
    requests = [site.linked.request for site in named_sites(analysis, file)]
    requests += requests_of(analysis, sent.entry).of(Request) if language_of(file) else ()
    same = (one for request in requests for one in request.variants if one.provenance == variant.provenance)
    now = {address_of(one, settings).path for one in same}
    renamed = (_replaced(variant, [spot], old, new) for spot in spots_of(variant, old))
    return address_of(variant, settings).path not in now and any(
        address_of(one, settings).path in now for one in renamed
    )


def mending_spots(analysis: Analysis, after: Routes, sent: Sent, old: str, new: str) -> Sequence[Spot] | None:
    """With the routes renamed: the fewest spots to replace so that the request goes where it went. None if none do."""
    spots = spots_of(sent.link.variant, old)
    for attempt in (*([spot] for spot in spots), spots, []):
        relinked = link(analysis, _replaced(sent.link.variant, attempt, old, new), sent.entry.file, sent.direct)
        if after.destination(relinked) == sent.destination:
            return attempt
    return None


def _replaced(variant: Variant, spots: Sequence[Spot], old: str, new: str) -> Variant:
    url = list(variant.url)
    for index, offset in reversed(spots):
        piece = url[index]
        assert isinstance(piece, Piece)
        url[index] = replace(piece, text=piece.text[:offset] + new + piece.text[offset + len(old) :])
    return replace(variant, url=tuple(url))


def source_of(analysis: Analysis, variant: Variant, spot: Spot, word: str) -> Place | str:
    """Where the word at a spot of the URL is written, or why that cannot be edited."""
    piece = variant.url[spot[0]]
    assert isinstance(piece, Piece)
    if piece.secret:
        return f"`{word}` comes from a `.env` file"
    if piece.at and (place := place_in_literal(analysis, word, piece.at, piece.text, spot[1])):
        return place
    # An operation on text may have lost track of which literal a piece came from.
    places = set(_in_literals(analysis, variant.provenance, word))
    return places.pop() if len(places) == 1 else f"`{word}` is computed, or comes from outside the source"


def _in_literals(analysis: Analysis, anchors: frozenset[Anchor], word: str) -> Iterator[Place]:
    for at in anchors:
        if not at.span and at.unit != TEXT_UNIT and type(node := analysis.node(at)) is ir.Str and word in node.value:
            yield from places_of(analysis, word, analysis.place(at))
