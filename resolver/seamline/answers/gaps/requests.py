"""Every request with what became of it, and the unresolved ones grouped by their cause."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.answers.broken.certainty import fetches_file
from seamline.answers.gaps.caveats import request_caveats
from seamline.answers.gaps.shapes import Gap, RequestRow, RequestsAnswer, counted
from seamline.answers.site_index import real_sites, sites_by_file
from seamline.boundaries.http import matching
from seamline.boundaries.http.addresses import shown
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import HOLE
from seamline.boundaries.http.routes import route_table
from seamline.domain.values import Cause, Unknown
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of

_UNEXPLAINED = {
    "no-route": "find no route",
    "wrong-method": "use a method that their route does not take",
    "unknown-route": "lie where routes could not be read",
    "tie": "fit several routes",
    "unknown-base": "have a base that is not known",
    "unknown-url": "have a URL that is not known",
    "foreign-host": "go to a host that is not taken for yours, though a route has their path",
}


def requests_answer(analysis: Analysis, *, only_unresolved: bool = False) -> RequestsAnswer:
    rows = {
        _row(analysis, site, link): None
        for sites in sites_by_file(analysis).values()
        for site in sites
        for link in (site.linked.links if site.linked.links[0].route else site.linked.links[:1])
        if not is_wrapper(site) and (not only_unresolved or is_unresolved(analysis, site))
    }
    ordered = sorted(rows, key=lambda row: (row.test, row.location, row.url, row.method or ""))
    return RequestsAnswer(tuple(ordered), caveats=request_caveats(analysis))


def _row(analysis: Analysis, site: Site, link: Link) -> RequestRow:
    return RequestRow(
        analysis.place(site.at),
        link.method,
        link.url,
        link.status,
        reason=link.reason or None,
        route=str(link.route.pattern) if link.route else None,
        external=is_external(analysis, site),
        test=analysis.files.is_test(site.at.file),
    )


def is_wrapper(site: Site) -> bool:
    """It sends a URL that it is given, so the requests are its callers'."""
    link = site.linked.links[0]
    # Any known text is a base, which the route's own path follows.
    ends_unknown = link.address.path.endswith(HOLE) or (link.address.base == "unknown" and link.address.path == "/")
    return link.route is None and ends_unknown and site.linked.is_open and link.cause != "tie"


def unresolved_sites(analysis: Analysis) -> list[Site]:
    return [site for site in real_sites(analysis) if is_unresolved(analysis, site) and not is_wrapper(site)]


def is_unresolved(analysis: Analysis, site: Site) -> bool:
    return site.linked.links[0].route is None and not is_external(analysis, site)


def is_external(analysis: Analysis, site: Site) -> bool:
    """A library serves it, it fetches a file, or it goes to a third party: by its host, or from a server."""
    link = site.linked.links[0]
    if link.is_named:
        return link.cause == "library-route"
    if link.cause == "foreign-host":
        return not has_path_of_ours(analysis, site)
    if link.cause == "no-route" and fetches_file(link):
        return True
    leaves_a_server = language_of(site.linked.entry.file) in ("python", "java") and not analysis.files.is_test(
        site.at.file
    )
    return link.cause == "library-route" or (leaves_a_server and not link.route and not link.candidates)


def has_path_of_ours(analysis: Analysis, site: Site) -> bool:
    """As where a script names the production host. One shared word, such as `/health`, is chance."""
    fits = matching.fits_in(route_table(analysis), site.linked.links[0].address.path)
    is_script = language_of(site.at.file) == "typescript"
    return is_script and any(fit.route.handler and len(fit.route.outline.statics) > 1 for fit in fits)


def request_gaps(analysis: Analysis, unresolved: Sequence[Site]) -> Iterator[Gap]:
    """One for each cause. It is placed where the unknown arose, which is what a user can change or report."""
    by_cause: dict[tuple[object, ...], list[Site]] = {}
    for site in unresolved:
        by_cause.setdefault(_cause(site.linked.links[0]), []).append(site)
    for sites in by_cause.values():
        link = sites[0].linked.links[0]
        unknown = _culprit(link)
        example = f"{link.method or 'a request to'} `{link.url}`"
        if len(sites) == 1:
            message = f"{example} is unresolved: {link.reason}"
        else:
            outcome = _UNEXPLAINED.get(link.cause, "are unresolved")
            message = f"{counted(len(sites), 'request')}{_under(link)} {outcome}. For {example}: {link.reason}"
        if unknown and unknown.library:
            message += f"; `{unknown.library}` has no model"
        at = unknown.at if unknown and unknown.at and unknown.cause is not Cause.INPUT else sites[0].at
        yield Gap("unresolved-requests", message, analysis.place(at), len(sites))


def _cause(link: Link) -> tuple[object, ...]:
    unknown = _culprit(link)
    if unknown and (unknown.env or unknown.cause is not Cause.INPUT):
        return link.cause, unknown.env, unknown.library, unknown.cause
    return link.cause, link.address.host, _under(link)


def _culprit(link: Link) -> Unknown | None:
    """The unknown part that kept the request from its route."""
    if link.cause not in ("unknown-base", "unknown-url"):
        return None
    return next((part for part in link.variant.url if isinstance(part, Unknown)), None)


def _under(link: Link) -> str:
    if link.cause not in ("no-route", "unknown-route"):
        return ""
    first, slash, _ = link.address.path[1:].partition("/")
    return f" under `/{shown(first)}`" if slash else ""
