"""`doctor`: how much of the workspace was understood, and every gap, costliest first."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.answers.broken.report import withheld_findings
from seamline.answers.gaps.absent_clients import absent_client_gaps
from seamline.answers.gaps.assumptions import gateway_gaps, host_gaps
from seamline.answers.gaps.files import file_gaps
from seamline.answers.gaps.handed_paths import handed_path_gaps
from seamline.answers.gaps.in_house import in_house_gaps
from seamline.answers.gaps.libraries import library_gap, unmodelled_libraries
from seamline.answers.gaps.requests import is_external, is_wrapper, request_gaps, unresolved_sites
from seamline.answers.gaps.routes import route_gaps
from seamline.answers.gaps.searches import search_gaps
from seamline.answers.gaps.shapes import Coverage, DoctorAnswer, Gap, counted
from seamline.answers.gaps.unfollowed import unfollowed_urls
from seamline.answers.listings import route_rows
from seamline.answers.site_index import real_sites
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.sql.tables import models
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of


def doctor(analysis: Analysis) -> DoctorAnswer:
    """Gaps whose code is in the setting `ignoreFindings` are left out."""
    wrappers = [site for site in real_sites(analysis) if is_wrapper(site) and language_of(site.at.file) == "typescript"]
    sites = [site for site in real_sites(analysis) if not is_wrapper(site)]
    unresolved = unresolved_sites(analysis)
    external = sum(is_external(analysis, site) for site in sites)
    routes = route_rows(analysis, route_table(analysis).routes)
    libraries = (*unmodelled_libraries(analysis, "client"), *unmodelled_libraries(analysis, "orm"))
    gaps = [
        *route_gaps(analysis, [site.linked.links[0] for site in unresolved]),
        *(library_gap(analysis, library) for library in libraries),
        *in_house_gaps(analysis),
        *absent_client_gaps(analysis, sites),
        *gateway_gaps(analysis, sites),
        *host_gaps(analysis, sites),
        *handed_path_gaps(analysis),
        *request_gaps(analysis, unresolved if routes else ()),  # with no routes at all, their gap is the one cause
        *unfollowed_urls(analysis, sites, wrappers),
        *(_withheld_gaps(analysis) if routes else ()),
        *search_gaps(analysis),
        *file_gaps(analysis),  # last, as a file is found to be unreadable only once something has needed it
    ]
    coverage = Coverage(
        files=len(analysis.files.sources()),
        routes=len(routes),
        models=len(models(analysis).by_key),
        requests=len(sites),
        resolved=len(sites) - external - len(unresolved),
        external=external,
        unresolved=len(unresolved),
    )
    shown = (gap for gap in gaps if gap.code not in analysis.files.settings.ignore_findings)
    return DoctorAnswer(coverage, tuple(sorted(shown, key=lambda gap: -gap.count)))


def _withheld_gaps(analysis: Analysis) -> Iterator[Gap]:
    for group in withheld_findings(analysis):
        message = f"`check` cannot tell whether {counted(group.count, 'request')} would fail: {group.reason}"
        yield Gap("withheld-findings", message, group.location, group.count)
