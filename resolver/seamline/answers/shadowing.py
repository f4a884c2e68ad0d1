"""Routes that no request can reach, because an earlier one takes them all."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.answers.broken.wording import handler_evidence
from seamline.answers.finding_shapes import Finding
from seamline.answers.silencing import is_silenced
from seamline.base.memo import query
from seamline.boundaries.http import matching
from seamline.boundaries.http.matching import HOLE
from seamline.boundaries.http.routes import Route, RouteTable, route_table
from seamline.domain.facts import ANY_METHOD
from seamline.domain.patterns import Parameter
from seamline.rules.analysis import Analysis
from seamline.semantics.program import headers


def shadowed_routes(analysis: Analysis) -> Iterator[Finding]:
    for route, winner in _shadowing(analysis):
        at = route.endpoint.at
        assert winner.handler
        written = [clue.at for clue in route.endpoint.path.clues if (clue.at.file, clue.at.unit) == (at.file, at.unit)]
        message = (
            f"{' '.join(route.methods)} `{route.pattern}` is never reached: "
            f"`{winner.pattern}` (`{winner.handler.name}`) is registered first and takes its requests"
        )
        place = analysis.place(written[-1] if written else at)
        if not is_silenced(analysis, "shadowed-route", (place, analysis.place(at)), str(route.pattern)):
            subject = f"{' '.join(route.methods)} {route.pattern}"
            yield Finding("shadowed-route", message, place, None, handler_evidence(analysis, (winner,)), subject)


@query
def _shadowing(analysis: Analysis) -> tuple[tuple[Route, Route], ...]:
    """Each route that no request can reach, wherever it is mounted, with the one that takes its requests."""
    table = route_table(analysis)
    placements: dict[object, list[Route]] = {}
    for route in table.routes:
        if route.handler and not analysis.files.is_test(route.endpoint.at.file):
            placements.setdefault((route.endpoint.at, route.handler.at, route.methods), []).append(route)
    found = []
    for routes in placements.values():
        winners = [_shadow_over(analysis, table, route) for route in routes]
        if winners[0] and all(winners):
            found.append((routes[0], winners[0]))
    return tuple(found)


def _shadow_over(analysis: Analysis, table: RouteTable, route: Route) -> Route | None:
    outline = route.outline
    if route.matching.order != "registration" or outline.has_gap or outline.stretches or route.condition:
        return None
    segments = ["".join(token if isinstance(token, str) else HOLE for token in one) for one in outline.segments]
    earlier = (one for one in table.near(segments) if one.rank < route.rank and _always_precedes(one, route))
    fits = matching.fits(earlier, segments, outline.slash)
    winners = (fit.route for fit in fits if not fit.redirected and _is_as_wide(fit.route, route))
    return next((winner for winner in winners if not _may_pass_on(analysis, winner)), None)


def _always_precedes(first: Route, later: Route) -> bool:
    """Across files, the order of registration is that of imports, which is not followed."""
    return (
        first.application.router == later.application.router
        and first.endpoint.router == later.endpoint.router
        and first.endpoint.at.file == later.endpoint.at.file
        and not first.condition
        and bool(first.handler and later.handler and first.handler.at != later.handler.at)
        and (ANY_METHOD in first.methods or set(later.methods) <= set(first.methods))
    )


def _is_as_wide(first: Route, later: Route) -> bool:
    """A converter that accepts some values of the later route's parameter may not accept all."""
    if first.outline.has_gap:
        return False
    for wide, narrow in zip(first.outline.segments, later.outline.segments, strict=False):
        is_static = len(narrow) == 1 and isinstance(narrow[0], str)
        is_open = len(wide) == 1 and isinstance(wide[0], Parameter) and wide[0].regex is None
        if not is_static and not is_open and wide != narrow:
            return False
    return True


def _may_pass_on(analysis: Analysis, route: Route) -> bool:
    """In Express and its kin, a handler can leave the request to the next route."""
    assert route.handler
    header = headers(analysis, route.handler.at.file).get(route.handler.at.unit)
    return not route.handler.at.file.endswith(".py") and (header is None or header.mentions("next"))
