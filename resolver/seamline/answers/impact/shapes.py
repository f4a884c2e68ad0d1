"""The answer to `impact`."""

from __future__ import annotations

from typing import Literal

from seamline.answers.shapes import Answer, RouteRow
from seamline.base.anchors import Place
from seamline.domain.edges import Data, Screen


class Waypoint(Data, frozen=True):
    """`via` is how it is tied to the one before: a kind of edge, or `uses`. The first has none."""

    name: str
    location: Place
    via: str = ""


class Affected(Data, frozen=True):
    """A node, with the path to it from the change. `labels` are a handler's routes, or the access to a table."""

    id: str
    kind: str
    name: str
    location: Place
    container: str | None
    score: float
    path: tuple[Waypoint, ...]
    labels: tuple[str, ...] = ()
    screen: Screen | None = None


class Unmapped(Data, frozen=True):
    """`lines` counts the changed lines from `location` on."""

    location: Place
    lines: int
    reason: str


class BrokenRoute(Data, frozen=True):
    """A route that is gone, and the requests that still ask for it. `now` is what its handler serves instead."""

    method: str
    path: str
    name: str
    now: tuple[str, ...]
    callers: tuple[Waypoint, ...]


class Reshaped(Data, frozen=True):
    """A route's contract or a table, and its fields that came (`+ name`), went (`- name`) or changed."""

    subject: str
    location: Place
    changes: tuple[str, ...]


class ImpactAnswer(Answer, frozen=True):
    """`reason` is given if there was nothing to start from. A `removed` route has its old location."""

    changed: tuple[Affected, ...] = ()
    routes: tuple[Affected, ...] = ()
    requests: tuple[Affected, ...] = ()
    components: tuple[Affected, ...] = ()
    tables: tuple[Affected, ...] = ()
    tests: tuple[Affected, ...] = ()
    broken: tuple[BrokenRoute, ...] = ()
    unmapped: tuple[Unmapped, ...] = ()
    added: tuple[RouteRow, ...] = ()
    removed: tuple[RouteRow, ...] = ()
    contracts: tuple[Reshaped, ...] = ()
    columns: tuple[Reshaped, ...] = ()
    reason: str | None = None
    ranking: Literal["heuristic"] = "heuristic"
