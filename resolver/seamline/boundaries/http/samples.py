"""A sample of a package's requests. Together they can settle what one of them alone leaves open."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from seamline.base.memo import query
from seamline.boundaries.http import matching
from seamline.boundaries.http.addresses import address_of, without_loose_end
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.facts import Request
from seamline.domain.values import Identity
from seamline.index.client_entry_points import client_entry_points, real_client_files
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of, language_of

# A reading of the sample counts if it reaches so many routes, and gives one to this share of its paths.
LEAST_ROUTES, LEAST_SHARE = 5, 0.75
_SAMPLED_FILES, _SAMPLED_PATHS = 200, 60


class Sampled(Struct, frozen=True):
    """A request of the sample. `base` is the reason why its base is unknown, and is empty for a known one."""

    path: str
    file: str
    base: str


def package_of(analysis: Analysis, script: str) -> str:
    return package_folder(analysis, folder_of(script))


@query
def sampled_requests(analysis: Analysis, package: str, foreign_host: str) -> tuple[Sampled, ...]:
    """The package's first requests to `foreign_host`; if that is empty, those that name no foreign host.

    A cursor waits for the sample, so it is small.
    """
    scripts = (file for file in real_client_files(analysis) if language_of(file) == "typescript")
    found: dict[tuple[str, str], Sampled] = {}
    for file in islice((one for one in scripts if package_of(analysis, one) == package), _SAMPLED_FILES):
        outcomes = (requests_of(analysis, entry) for entry in client_entry_points(analysis, file))
        variants = (one for outcome in outcomes for request in outcome.of(Request) for one in request.variants)
        for address in (address_of(one, analysis.files.settings) for one in variants):
            path = without_loose_end(address.path)
            base = address.unknown.reason if address.unknown else ""
            is_wanted = address.host == foreign_host if foreign_host else address.base != "foreign"
            if is_wanted and path.strip("/" + matching.HOLE):
                found[path, base] = Sampled(path, file, base)
        if len(found) >= _SAMPLED_PATHS:
            break
    return tuple(found.values())


def routes_with_path(analysis: Analysis, path: str) -> list[Route]:
    """Of any method. A catch-all fits anything, and so tells nothing."""
    routes = (fit.route for fit in matching.fits_in(route_table(analysis), path))
    return [one for one in routes if one.handler and one.outline.statics and not one.outline.stretches]


def is_convincing(reached: Sequence[set[str]], asked: int) -> bool:
    """Whether enough of the paths that were asked for have a route. `reached` holds the patterns of each that has."""
    return len(set().union(*reached)) >= LEAST_ROUTES and len(reached) >= LEAST_SHARE * asked


def patterns_with_path(analysis: Analysis, application: Identity, path: str) -> set[str]:
    return {str(one.pattern) for one in routes_with_path(analysis, path) if one.application.router == application}
