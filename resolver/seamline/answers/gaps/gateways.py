"""The gateways that links assume. If there is none, all those requests fail."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from seamline.answers.gaps.shapes import Gap, counted
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.unread_gateways import Gateway
from seamline.rules.analysis import Analysis


def gateway_gaps(analysis: Analysis, sites: Sequence[Site]) -> Iterator[Gap]:
    assuming: dict[Gateway, list[Site]] = defaultdict(list)
    for site in sites:
        if gateway := site.linked.links[0].gateway:
            assuming[gateway].append(site)
    for gateway, found in assuming.items():
        message = (
            f"for {counted(len(found), 'request')} there is a route only if something {gateway} on the way, and no "
            "configuration that could be read does; if that is so, say it in the setting `rewrites`"
        )
        yield Gap("assumed-gateway", message, analysis.place(found[0].at), len(found))
