"""The routes as a tree of segments, to ask quickly how near a path comes to them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from seamline.boundaries.http.matching import HOLE, accepts, is_rest
from seamline.boundaries.http.routes import Route
from seamline.domain.patterns import Segment

LEAST_SIMILARITY = 0.75
_NEIGHBOURS = 8


class Misspelling(NamedTuple):
    """With the segment at `position` changed to `wanted`, the path has this route."""

    position: int
    wanted: str
    route: Route


class RouteTree:
    """More lenient than any router: case and a trailing slash do not count."""

    def __init__(self, routes: Iterable[Route] = ()) -> None:
        self.words: dict[str, RouteTree] = {}
        self.parameters: dict[Segment, RouteTree] = {}
        self.ending: list[Route] = []
        self.below: list[Route] = []  # those that end here too
        for route in routes:
            self._add(route)

    def _add(self, route: Route) -> None:
        node = self
        for segment in route.outline.segments:
            node.below.append(route)
            if word := static_text(segment):
                node = node.words.setdefault(word.lower(), RouteTree())
            else:
                node = node.parameters.setdefault(segment, RouteTree())
        node.below.append(route)
        node.ending.append(route)

    def possible(self, segments: Sequence[str]) -> Iterator[Route]:
        """The routes that the path matches for some value of its unknown parts.

        Where a route has a parameter, an unknown is that parameter's value. Where it has a word, the unknown is a piece
        of the path, and may hold any number of segments.
        """
        for wanted, child in self.parameters.items():
            for taken in range(len(segments) + 1) if is_rest(wanted) else ():
                yield from child.possible(segments[taken:])
        if not segments:
            yield from self.ending
            return
        given, others = segments[0], segments[1:]
        before, hole, _ = given.lower().partition(HOLE)
        is_glued = given.endswith(HOLE) and given != HOLE
        for wanted, child in self.parameters.items():
            if not is_rest(wanted) and (hole or accepts(wanted, given)):
                yield from child._possible_further_down(others) if is_glued else child.possible(others)
        if not hole:
            yield from self.words[before].possible(others) if before in self.words else ()
            return
        # Or a route with enough parameters would take any words that follow.
        following = {segment.lower() for segment in others if HOLE not in segment}
        for word, child in self.words.items():
            if word.startswith(before) and word.endswith(given.lower().rpartition(HOLE)[2]):
                routes = child._possible_further_down(others) if given.endswith(HOLE) else child.possible(others)
                yield from (route for route in routes if following <= route.outline.statics or not self.parameters)
        if given == HOLE and not others:  # it may be only a query
            yield from (route for route in self.ending if route.outline.slash)

    def _possible_further_down(self, segments: Sequence[str]) -> Iterator[Route]:
        yield from self.possible(segments)
        for child in (*self.words.values(), *self.parameters.values()):
            yield from child._possible_further_down(segments)

    def walk(self, segments: Sequence[str]) -> list[tuple[RouteTree, bool]]:
        """The longest way along the path: a node for each segment that it takes, and whether a word took it."""
        ways = ([(child, is_word), *child.walk(segments[1:])] for child, is_word in self._children_taking(segments))
        return max(ways, key=len, default=[])

    def _children_taking(self, segments: Sequence[str]) -> Iterator[tuple[RouteTree, bool]]:
        for given in segments[:1]:
            if given.lower() in self.words:
                yield self.words[given.lower()], True
            for wanted, child in self.parameters.items():
                if not is_rest(wanted) and accepts(wanted, given):
                    yield child, False

    def misspellings(self, segments: Sequence[str], position: int = 0) -> Iterator[Misspelling]:
        """The routes that the path would match, if one of its words were a similar one."""
        if not segments:
            return
        given = segments[0].lower()
        for word in self._similar_words(given) if HOLE not in given else ():
            for route in self.words[word].possible(segments[1:]):
                yield Misspelling(position, static_text(route.outline.segments[position]), route)
        for child, _ in self._children_taking(segments):
            yield from child.misspellings(segments[1:], position + 1)

    def _similar_words(self, given: str) -> list[str]:
        """The likeliest first. A slip leaves a word's start or its end intact, so one order has it nearby."""
        forwards, backwards = self._sorted_words
        near = {*_around(forwards, given), *(word[::-1] for word in _around(backwards, given[::-1]))} - {given}
        scored = sorted((-_similarity(given, word), word) for word in near)
        return [word for score, word in scored if -score >= LEAST_SIMILARITY]

    @cached_property
    def _sorted_words(self) -> tuple[list[str], list[str]]:
        return sorted(self.words), sorted(word[::-1] for word in self.words)


def _similarity(given: str, word: str) -> float:
    """A short word with letters added is still that word, though they make up much of it."""
    if "." in given and "." in word:  # dotted names share long endings, so each part is compared by itself
        ours, theirs = given.split("."), word.split(".")
        return min(map(_similarity, ours, theirs)) if len(ours) == len(theirs) else 0
    if given == word:
        return 1
    if len(word) > 1 and abs(len(given) - len(word)) <= 2 and (given.startswith(word) or word.startswith(given)):
        return max(LEAST_SIMILARITY, 2 * min(len(given), len(word)) / (len(given) + len(word))) * (len(given) > 1)
    matcher = SequenceMatcher(a=given, b=word, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= LEAST_SIMILARITY else 0


def _around(ordered: list[str], word: str) -> list[str]:
    middle = bisect_left(ordered, word)
    return ordered[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS]


def static_text(segment: Segment) -> str:
    """Empty if the segment has a parameter."""
    return segment[0] if len(segment) == 1 and isinstance(segment[0], str) else ""
