"""Whether requests agree on the unknown prefix of a route. It has one value, so two offers cannot both be right."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from seamline.base.memo import query
from seamline.boundaries.http import matching
from seamline.boundaries.http.addresses import address_of, without_loose_end
from seamline.boundaries.http.routes import Route
from seamline.domain.facts import Request
from seamline.index.client_entry_points import client_entry_points, real_client_files
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.source.words import longest_word


def rival_prefixes(analysis: Analysis, route: Route, is_taken: Callable[[str, str], bool]) -> list[str]:
    """Two that scripts put before the route's known part; else none. `is_taken` is asked about a method and a path."""
    if route.outline.stretches:
        return []
    offered = (path for method, path in _paths_with(analysis, route.outline.last_static) if is_taken(method, path))
    prefixes = {"/".join(("", *matching.split(path)[0][: -len(route.outline.segments)])) for path in offered}
    # A base or a proxy may hold the start of a prefix.
    rivals = combinations(sorted(prefixes, key=lambda one: (len(one), one)), 2)
    return next(([short, long] for short, long in rivals if not long.endswith(short)), [])


@query
def _paths_with(analysis: Analysis, word: str) -> tuple[tuple[str, str], ...]:
    """The methods and paths of the requests that scripts outside tests spell with this segment."""
    quoted = f"/{word}".encode()
    files = set(real_client_files(analysis)).intersection(analysis.files.with_word("typescript", longest_word(word)))
    spelling = (file for file in sorted(files) if quoted in (analysis.files.text(file) or b""))
    outcomes = (requests_of(analysis, entry) for file in spelling for entry in client_entry_points(analysis, file))
    variants = (one for outcome in outcomes for request in outcome.of(Request) for one in request.variants)
    addresses = ((one.known_method, address_of(one, analysis.files.settings)) for one in variants)
    found = ((method, without_loose_end(to.path)) for method, to in addresses if method and to.base != "foreign")
    return tuple(dict.fromkeys(one for one in found if word in one[1].lower().split("/")))
