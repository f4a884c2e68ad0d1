"""Where the route table is incomplete."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.answers.gaps.libraries import frameworks_without_routes, library_gap, unmodelled_libraries
from seamline.answers.gaps.shapes import Gap, GapCode, counted
from seamline.base.anchors import Anchor
from seamline.boundaries.http.folding import LostRoutes
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import split
from seamline.boundaries.http.proxies import unread_proxies
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import Loss
from seamline.domain.values import Cause
from seamline.rules.analysis import Analysis

CODE_OF_CAUSE: dict[Cause, GapCode] = {Cause.BUDGET: "budget", Cause.FAULT: "fault"}


def route_gaps(analysis: Analysis, misses: Sequence[Link] = ()) -> Iterator[Gap]:
    """`misses` are the requests that found no route. Each gap counts those that it may account for."""
    table = route_table(analysis)
    servers = [library_gap(analysis, library) for library in unmodelled_libraries(analysis, "server")]
    servers += frameworks_without_routes(analysis)
    has_routes = any(route.handler for route in table.routes)
    for gap in servers:
        yield gap if has_routes else Gap(gap.code, gap.message, gap.location, max(gap.count, len(misses)))
    if not has_routes and not servers:
        yield Gap("no-server", _no_server(analysis), None, max(1, len(misses)))
    for failure in dict.fromkeys(table.failures):
        yield Gap("fault", f"routes may be missing: {failure.message}", analysis.place(failure.at))
    for unread in unread_proxies(analysis):
        code = CODE_OF_CAUSE[unread.cause] if isinstance(unread, Loss) else "fault"
        yield Gap(code, f"{unread.message}; the setting `rewrites` can stand in for them", analysis.place(unread.at))
    yield from _lost_routes(analysis, table.losses, misses)
    yield from _unknown_prefixes(analysis, table.routes)


def _no_server(analysis: Analysis) -> str:
    if not analysis.files.sources():
        return "the workspace has no Python, Java, TypeScript or JavaScript source; check its root and `exclude`"
    return (
        "no server was found in the workspace's Python, Java, TypeScript or JavaScript; "
        "if the back end lies in another folder, add that as a root"
    )


def _lost_routes(analysis: Analysis, losses: Sequence[LostRoutes], misses: Sequence[Link]) -> Iterator[Gap]:
    """A router that is mounted in several places loses the same routes in each, and is reported once."""
    by_place: dict[Anchor, list[LostRoutes]] = {}
    for lost in losses:
        by_place.setdefault(lost.loss.at, []).append(lost)
    paths = [split(miss.path)[0] for miss in misses]
    for at, placements in by_place.items():
        loss, prefixes = placements[0].loss, [lost.static_prefix for lost in placements if lost.static_prefix]
        cost = sum(any(lost.is_named_by(path) for lost in placements) for path in paths)
        where = f" under `/{'/'.join(prefixes[0])}`" if prefixes else ""
        message = f"routes{where} may be missing: {loss.message}"
        message += f"; {counted(cost, 'request')} there found none" if cost else ""
        yield Gap(CODE_OF_CAUSE.get(loss.cause, "unread-routes"), message, analysis.place(at), max(1, cost))


def _unknown_prefixes(analysis: Analysis, routes: Sequence[Route]) -> Iterator[Gap]:
    by_reason: dict[str, list[Route]] = {}
    for route in routes:
        if route.handler and not route.alias and (gap := route.pattern.gap):
            by_reason.setdefault(gap.reason, []).append(route)
    for reason, affected in by_reason.items():
        message = (
            f"the prefix of {counted(len(affected), 'route')}, such as `{affected[0].pattern}`, is not known: it is "
            f"{reason}; requests are matched to them by their endings alone. "
            "If code that is loaded by name mounts them, list it in the setting `entryPoints`"
        )
        yield Gap("unmounted-router", message, analysis.place(affected[0].endpoint.at), len(affected))
