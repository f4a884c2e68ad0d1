"""The routes that a request with no route may have meant."""

from __future__ import annotations

from difflib import SequenceMatcher
from heapq import nsmallest

from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE, split
from seamline.boundaries.http.routes import Route, RouteTable

_LEAST_SIMILARITY = 0.75
_MOST_COMPARED = 16
_SMALL_TABLE = 400
_ENOUGH = 100


def _akin(table: RouteTable, words: set[str]) -> list[Route]:
    """Those that share the rarest words, so that a large table is not searched whole at every keystroke."""
    found: dict[int, Route] = {}
    for routes in sorted(map(table.holding, sorted(words)), key=len):
        found.update((id(route), route) for route in routes[:_SMALL_TABLE])
        if len(found) >= _ENOUGH:
            return list(found.values())
    return table.routes if len(table.routes) <= _SMALL_TABLE else list(found.values())


def nearest_routes(table: RouteTable, miss: Link, most: int = 3) -> tuple[Route, ...]:
    """By spelling, among those whose static segments differ least; of equals, one that takes the method."""
    if miss.is_named:
        return miss.candidates[:most]
    segments, _ = split(miss.path)
    matcher = SequenceMatcher(b="/".join(segments), autojunk=False)
    scored = []
    given = {segment.lower() for segment in segments}
    for route in nsmallest(_MOST_COMPARED, _akin(table, given), key=lambda one: len(one.outline.statics ^ given)):
        outline = route.outline
        if (
            route.handler is None
            or route.alias
            or route.protocol != "http"
            or abs(len(outline.segments) - len(segments)) > 2
        ):
            continue
        matcher.set_seq1(
            "/".join("".join(one if isinstance(one, str) else HOLE for one in part) for part in outline.segments)
        )
        if matcher.quick_ratio() >= _LEAST_SIMILARITY and (score := matcher.ratio()) >= _LEAST_SIMILARITY:
            scored.append((-score, miss.method not in route.methods, route.rank, route))
    return tuple(route for *_, route in sorted(scored, key=lambda one: one[:3])[:most])
