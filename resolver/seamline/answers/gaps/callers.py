"""Why a route's list of callers may be short."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.answers.gaps.caveats import request_caveats
from seamline.answers.gaps.requests import unresolved_sites
from seamline.answers.gaps.shapes import counted
from seamline.answers.spelled_paths import spelling_anywhere
from seamline.boundaries.http.routes import Route
from seamline.rules.analysis import Analysis


def caller_caveats(analysis: Analysis, routes: Sequence[Route], *, has_callers: bool) -> tuple[str, ...]:
    """An empty list is what gets a route deleted, so only then is it worth linking every request."""
    caveats = list(request_caveats(analysis) if routes else ())
    if has_callers or not routes:
        return tuple(caveats)
    spellings = (spelling_anywhere(analysis, route) for route in routes)
    if place := next((spelling.location for spelling in spellings if spelling and spelling.is_clear), None):
        where = f"{analysis.files.relative(place.file)}:{place.line + 1}"
        caveats.append(f"the route is spelled where no request was found ({where})")
    if count := len(unresolved_sites(analysis)):
        caveats.append(f"{counted(count, 'request')} could not be resolved; `seamline requests --unresolved` has them")
    return tuple(caveats)
