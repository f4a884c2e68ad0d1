"""The route table, and how routes are looked up in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, takewhile

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.folding import LostRoutes, Route, folded
from seamline.domain.facts import Endpoint, Fact, Failure, Rewrite
from seamline.domain.values import Identity
from seamline.index.server_entry_points import Source, routing_facts, routing_groups, test_routing_facts
from seamline.index.stored_routes import stored_facts
from seamline.rules.analysis import Analysis

__all__ = ["Fit", "Route", "RouteTable", "route_table", "test_route_table"]

_FEWEST_BELOW_BASE = 10


class Fit(Struct, frozen=True):
    """`loose`: the trailing slash differs. `redirected`: the framework mends that by a redirect."""

    route: Route
    redirected: bool = False
    loose: bool = False


class _Part:
    """The routes of one group of sources."""

    def __init__(self, analysis: Analysis, facts: tuple[Fact, ...]) -> None:
        self.routes: list[Route] = []
        self.losses: list[LostRoutes] = []
        try:
            self.routes, self.losses = folded(facts)
        except Exception as error:
            if analysis.strict:
                raise
            at = next(
                (fact.at for fact in facts if isinstance(fact, Endpoint)), Anchor.in_text(analysis.files.roots[0])
            )
            facts += (Failure(f"the routes of this application could not be put together: {error!r}", at),)
        self.rewrites = [fact for fact in facts if isinstance(fact, Rewrite)]
        self.failures = [fact for fact in facts if isinstance(fact, Failure)]
        self.by_word: dict[str, list[Route]] = {}
        self.by_url = [route for route in self.routes if route.protocol == "http"]
        for route in self.by_url:
            self.by_word.setdefault(route.outline.last_static, []).append(route)

    @cached_property
    def sizes(self) -> Counter[Identity]:
        return Counter(route.application.router for route in self.by_url)

    @cached_property
    def by_static(self) -> dict[str, list[Route]]:
        found: dict[str, list[Route]] = {}
        for route in self.by_url:
            for word in route.outline.statics:
                found.setdefault(word, []).append(route)
        return found


class RouteTable:
    """What spans all parts is put together on first use, as an edit makes a new table."""

    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = [part for part in parts if part.routes]
        self.rewrites = [rewrite for part in parts for rewrite in part.rewrites]
        self.failures = [failure for part in parts for failure in part.failures]
        self.losses = [loss for part in parts for loss in part.losses]
        self.asked: dict[str, list[Fit]] = {}

    @cached_property
    def routes(self) -> list[Route]:
        return [route for part in self._parts for route in part.routes]

    @cached_property
    def by_handler(self) -> dict[Anchor, list[Route]]:
        found: dict[Anchor, list[Route]] = {}
        for route in self.routes:
            if route.handler:
                found.setdefault(route.handler.at, []).append(route)
        return found

    @cached_property
    def sizes(self) -> Counter[Identity]:
        """The number of each application's routes."""
        return Counter({router: size for part in self._parts for router, size in part.sizes.items()})

    @cached_property
    def common_prefixes(self) -> list[list[str]]:
        """By length: the static prefixes under which a fifth of some application's routes lie."""
        counts: Counter[tuple[Identity, tuple[str, ...]]] = Counter()
        for route in self.routes:
            leading = takewhile(lambda one: len(one) == 1 and isinstance(one[0], str), route.outline.segments[:-1][:4])
            words = tuple(str(segment[0]) for segment in leading) if not route.outline.has_gap else ()
            counts.update((route.application.router, words[:length]) for length in range(1, len(words) + 1))
        common = {words for (router, words), count in counts.items() if count * 5 >= self.sizes[router]}
        return [sorted("/" + "/".join(words) for words in common if len(words) == length) for length in range(1, 5)]

    def is_base(self, route: Route) -> bool:
        """Whether four in five of its application's routes, and at least ten, lie below it."""
        start, router = route.outline.segments, route.application.router
        same_start = (one for one in self.routes if one.outline.segments[: len(start)] == start)
        below = sum(one.application.router == router and len(one.outline.segments) > len(start) for one in same_start)
        return below >= max(_FEWEST_BELOW_BASE, 0.8 * self.sizes[router])

    def losses_over(self, segments: list[str]) -> list[LostRoutes]:
        """The losses that may have held a route for this path."""
        return [one for one in self.losses if segments[: len(one.static_prefix)] == one.static_prefix]

    def knows_any(self, segments: list[str]) -> bool:
        return any(segment and segment.lower() in part.by_word for segment in segments for part in self._parts)

    def holding(self, word: str) -> list[Route]:
        """The routes that have this static segment."""
        return list(chain.from_iterable(part.by_static.get(word, ()) for part in self._parts))

    def near(self, segments: list[str]) -> list[Route]:
        """The routes that could match: the path has all their static segments."""
        given = dict.fromkeys(segment.lower() for segment in ("", *segments)).keys()
        found = [route for word in given for part in self._parts for route in part.by_word.get(word, ())]
        return [route for route in found if route.outline.statics <= given]


@query
def route_table(analysis: Analysis) -> RouteTable:
    if (stored := stored_facts(analysis)) is not None:
        return RouteTable([_Part(analysis, facts) for facts in stored])
    return RouteTable([_part(analysis, group) for group in routing_groups(analysis)])


@query
def _part(analysis: Analysis, group: tuple[Source, ...]) -> _Part:
    return _Part(analysis, routing_facts(analysis, group))


@query
def test_route_table(analysis: Analysis, file: str) -> RouteTable | None:
    facts = test_routing_facts(analysis, file)
    return RouteTable([_Part(analysis, facts)]) if facts else None
