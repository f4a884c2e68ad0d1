"""Keeping a renamed route behind the guards that choose routes by their path, such as a security rule."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator

from msgspec import Struct

from seamline.answers.rename.mentions import path_places
from seamline.answers.rename.spelling import on_trial
from seamline.answers.rename.tables import Routes
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.guards.routes import guards_on
from seamline.rules.analysis import Analysis
from seamline.syntax import ir

_MAX_TRIALS = 6


class Cover(Struct, frozen=True):
    """What stands before a route."""

    is_guarded: bool
    guards: frozenset[Anchor]


Covers = dict[Hashable, Cover]


def covers_of(analysis: Analysis, routes: Routes, keys: Iterable[Hashable]) -> Covers:
    covers = {}
    for key in (one for one in keys if one in routes.by_key):
        route = routes.by_key[key]
        judged = [guards_on(analysis, route, method) for method in route.methods]
        places = frozenset(guard.at for guards, _ in judged for guard in guards)
        covers[key] = Cover(all(verdict == "yes" for _, verdict in judged), places)
    return covers


def mending_rules(
    analysis: Analysis, edits: Collection[Place], files: Collection[str], old: str, new: str
) -> list[Place] | None:
    """The further edits in these files after which every route has the guards that it had. None if none do."""
    before = Routes(analysis)
    wanted = covers_of(analysis, before, before.by_key)
    found = [place for place in _paths_in(analysis, files, old) if place not in edits]
    attempts = [[place] for place in found[:_MAX_TRIALS]] + [found] * (len(found) > 1)
    for attempt in attempts:
        with on_trial(analysis, [*edits, *attempt], new):
            after = Routes(analysis)
            moved = len(before.moved_in(after))
            is_kept = covers_of(analysis, after, wanted) == wanted
        if is_kept:
            with on_trial(analysis, edits, new):
                if moved == len(before.moved_in(Routes(analysis))):
                    return attempt
    return None


def _paths_in(analysis: Analysis, files: Collection[str], word: str) -> Iterator[Place]:
    for place in (one for one in path_places(analysis, word) if one.file in files):
        _, path = analysis.path_to(place.file, analysis.files.lines(place.file).offset(place.line, place.column))
        if path and type(path[-1]) is ir.Str:
            yield place
