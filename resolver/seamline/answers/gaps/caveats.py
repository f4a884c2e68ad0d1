"""The gaps that bear on other answers, as lines for their `caveats`."""

from __future__ import annotations

from collections.abc import Iterable

from seamline.answers.gaps.known_libraries import Role
from seamline.answers.gaps.libraries import importers, library_gap, unmodelled_libraries
from seamline.answers.gaps.routes import route_gaps
from seamline.answers.gaps.shapes import Gap
from seamline.rules.analysis import Analysis

_MOST_LINES = 3


def route_caveats(analysis: Analysis) -> tuple[str, ...]:
    """What may be missing from the route table."""
    return as_caveats(analysis, route_gaps(analysis))


def request_caveats(analysis: Analysis) -> tuple[str, ...]:
    """Why requests may be missing altogether, from a list of them or from a handler's callers."""
    return library_caveats(analysis, "client")


def library_caveats(analysis: Analysis, role: Role, file: str | None = None) -> tuple[str, ...]:
    """The unmodelled libraries of this role; with a `file`, those that it imports."""
    libraries = unmodelled_libraries(analysis, role)
    bearing = (library for library in libraries if file is None or file in importers(analysis, library))
    return as_caveats(analysis, (library_gap(analysis, library) for library in bearing))


def as_caveats(analysis: Analysis, gaps: Iterable[Gap]) -> tuple[str, ...]:
    """The costliest few."""
    ranked = sorted(gaps, key=lambda gap: -gap.count)
    lines = [
        gap.message
        + (f" ({analysis.files.relative(gap.location.file)}:{gap.location.line + 1})" if gap.location else "")
        for gap in ranked[:_MOST_LINES]
    ]
    more = [f"`seamline doctor` lists {len(ranked) - _MOST_LINES} more"] if len(ranked) > _MOST_LINES else []
    return (*lines, *more)
