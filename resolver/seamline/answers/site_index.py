"""The workspace's request sites, by the file in which each is written."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.boundaries.http.clients import Site, all_sites
from seamline.rules.analysis import Analysis


@query
def sites_by_file(analysis: Analysis) -> dict[str, list[Site]]:
    """It takes every client file: a site may be found only by going up from a wrapper elsewhere."""
    found: dict[str, list[Site]] = {}
    for site in all_sites(analysis):
        found.setdefault(site.at.file, []).append(site)
    return found


def real_sites(analysis: Analysis) -> list[Site]:
    """Those outside tests."""
    by_file, is_test = sites_by_file(analysis), analysis.files.is_test
    return [
        site for file in by_file if not is_test(file) for site in by_file[file] if not is_test(site.linked.entry.file)
    ]
