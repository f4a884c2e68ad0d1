"""Requests that the search probably never found: scripts spell the paths of routes that have no known caller."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from seamline.answers.gaps.shapes import Gap
from seamline.answers.graph import caveat
from seamline.answers.spelled_paths import spelling_in_scripts
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.routes import route_table
from seamline.rules.analysis import Analysis
from seamline.source.paths import folder_of, shared_depth

_SHARE = 10  # fewer than one path in this many is explained by links to pages and by dead code
_FEWEST = 3


def unfollowed_urls(analysis: Analysis, sites: Sequence[Site], wrappers: Sequence[Site]) -> Iterator[Gap]:
    """`wrappers` send whatever URL they are given, and none of their callers was found."""
    reached = {link.route.outline.segments for site in sites for link in site.linked.links if link.route}
    routes = {
        route.outline.segments: route for route in route_table(analysis).routes if route.handler and not route.alias
    }
    idle = (route for path, route in routes.items() if path not in reached)
    spellings = {spelling: route for route in idle if (spelling := spelling_in_scripts(analysis, route))}
    if len(spellings) < max(_FEWEST, len(reached) // _SHARE):
        return
    folders = Counter(folder_of(spelling.location.file) for spelling in spellings)
    example = max(spellings, key=lambda spelling: (spelling.is_clear, folders[folder_of(spelling.location.file)]))
    message = (
        f"scripts spell the paths of {len(spellings)} routes that no known request reaches, such as "
        f"`{spellings[example].pattern}` here: the client that they are handed to was probably not followed"
    )
    if wrappers:
        nearest = max(wrappers, key=lambda site: shared_depth(site.at.file, example.location.file))
        message += "; " + caveat(analysis, "no caller was found for a function that sends any URL", nearest.at)
    yield Gap("unfollowed-urls", message, example.location, len(spellings))
