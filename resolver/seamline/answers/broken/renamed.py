"""Where a route has moved, if the saved files or the last commit still served a request."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import NamedTuple

from seamline.answers.broken.certainty import takes
from seamline.answers.broken.ground import ground
from seamline.answers.broken.route_tree import static_text
from seamline.answers.earlier import OldTexts, analysis_before, texts_at_revision, texts_on_disk
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.links import Link, link
from seamline.boundaries.http.routes import Route, route_table
from seamline.rules.analysis import Analysis
from seamline.source.history import HistoryError
from seamline.source.paths import language_of


class Move(NamedTuple):
    """The segments `old` have become `new`. Both are empty if the route is gone, or changed in some other way."""

    old: str = ""
    new: str = ""


class RouteHistory(ExitStack):
    """Reads the earlier routes on first use, and only if a file that spells a route has changed."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._now = analysis

    def move_of(self, site: Site, miss: Link) -> Move | None:
        """None if the request had no route before either."""
        for before in self._earlier():
            old = link(before, miss.variant, site.linked.entry.file, site.linked.request.direct).route
            if old and old.handler and not ground(before).is_fallback(old):
                moves = {_move(old, new) for new in self._new_routes(old, before) if takes(new, miss.method)}
                return min(moves - {Move()}, key=lambda move: (len(move.old + move.new), move), default=Move())
        return None

    def _earlier(self) -> Iterator[Analysis]:
        yield from self._saved
        yield from self._committed

    @cached_property
    def _saved_texts(self) -> OldTexts:
        return texts_on_disk(self._now, self._spells_routes)

    @cached_property
    def _saved(self) -> list[Analysis]:
        return self._with(self._saved_texts)

    @cached_property
    def _committed(self) -> list[Analysis]:
        with suppress(HistoryError):
            if (texts := texts_at_revision(self._now, "HEAD", self._spells_routes)) != self._saved_texts:
                return self._with(texts)
        return []

    def _with(self, texts: OldTexts) -> list[Analysis]:
        return [self.enter_context(analysis_before(self._now, texts))] if texts else []

    def _spells_routes(self, file: str) -> bool:
        """A route may have been in a source file that is gone."""
        return file in self._route_files or (bool(language_of(file)) and not os.path.exists(file))

    @cached_property
    def _route_files(self) -> set[str]:
        routes = route_table(self._now).routes
        return {at.file for route in routes for at in (route.endpoint.at, *(clue.at for clue in route.clues))}

    def _new_routes(self, old: Route, before: Analysis) -> list[Route]:
        """The paths that the same handler has gained."""
        had = {route.pattern for route in route_table(before).routes if _has_same_handler(route, old)}
        now = route_table(self._now).routes
        return [route for route in now if _has_same_handler(route, old) and route.pattern not in had]


def _has_same_handler(first: Route, second: Route) -> bool:
    """An edit renumbers the nodes of a unit, so a handler that has a name goes by that."""
    if not first.handler or not second.handler:
        return False
    at, other = first.handler.at, second.handler.at
    is_named_alike = first.handler.name == second.handler.name and not first.handler.name.startswith("<")
    return at == other or (is_named_alike and (at.file, at.unit) == (other.file, other.unit))


def _move(old: Route, new: Route) -> Move:
    before, after = ([static_text(segment) for segment in route.outline.segments] for route in (old, new))
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])
    if len(before) == start + end or len(after) == start + end:  # a segment came or went: take in its neighbour
        start, end = (start, end - 1) if end and before[-end] else (max(0, start - 1), end)
    changed = before[start : len(before) - end], after[start : len(after) - end]
    return Move(*("/".join(words) for words in changed)) if all(all(words) and words for words in changed) else Move()


def _shared_length(first: list[str], second: list[str]) -> int:
    differing = (at for at, (word, other) in enumerate(zip(first, second, strict=False)) if word != other)
    return next(differing, min(len(first), len(second)))
