"""Where a route has moved, if the saved files or the last commit still served a request."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from seamline.answers.broken.certainty import takes
from seamline.answers.broken.ground import ground
from seamline.answers.broken.route_tree import static_text
from seamline.answers.earlier import OldTexts, analysis_before, texts_at_revision, texts_on_disk
from seamline.base.memo import query
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import Variant
from seamline.rules.analysis import Analysis
from seamline.source.history import HistoryError
from seamline.source.paths import language_of


class Move(NamedTuple):
    """The segments `old` have become `new`. Both are empty if the route is gone, or changed in some other way."""

    old: str = ""
    new: str = ""


class Sent(NamedTuple):
    """The arguments that link a request."""

    variant: Variant
    client: str
    direct: bool


def route_moves(analysis: Analysis, misses: Collection[Sent]) -> dict[Sent, Move]:
    """For those that had a route before. The earlier routes are read only if a file that spells one has changed."""
    moves: dict[Sent, Move] = {}
    for texts in _earlier_texts(analysis) if misses else ():
        moves |= _moves_since(analysis, tuple(texts.items()), frozenset(misses).difference(moves))
        if len(moves) == len(set(misses)):
            break
    return moves


def _earlier_texts(analysis: Analysis) -> Iterator[OldTexts]:
    routes = route_table(analysis).routes
    route_files = {at.file for route in routes for at in (route.endpoint.at, *(clue.at for clue in route.clues))}
    # A view set's action spells its path at the handler, far from the registration.
    route_files.update(route.handler.at.file for route in routes if route.handler)

    def spells_routes(file: str) -> bool:
        """A route may have been in a source file that is gone."""
        return file in route_files or (bool(language_of(file)) and not os.path.exists(file))

    if saved := texts_on_disk(analysis, spells_routes):
        yield saved
    with suppress(HistoryError):
        if (committed := texts_at_revision(analysis, "HEAD", spells_routes)) and committed != saved:
            yield committed


@query
def _moves_since(
    analysis: Analysis, texts: tuple[tuple[str, str | None], ...], misses: frozenset[Sent]
) -> dict[Sent, Move]:
    """Remembered, as an editor asks for fixes at every move of the cursor, and this starts a second analysis."""
    found = {}
    with analysis_before(analysis, dict(texts)) as before:
        for sent in misses:
            old, method = link(before, *sent).route, link(analysis, *sent).method
            if old and old.handler and not ground(before).is_fallback(old):
                moves = {_move(old, new) for new in _new_routes(analysis, old, before) if takes(new, method)}
                found[sent] = min(moves - {Move()}, key=lambda move: (len(move.old + move.new), move), default=Move())
    return found


def _new_routes(analysis: Analysis, old: Route, before: Analysis) -> list[Route]:
    """The paths that the same handler has gained."""
    had = {route.pattern for route in route_table(before).routes if _has_same_handler(route, old)}
    now = route_table(analysis).routes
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
