"""The gateways and hosts that links assume. One false assumption makes all its links wrong."""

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


def host_gaps(analysis: Analysis, sites: Sequence[Site]) -> Iterator[Gap]:
    assuming: dict[str, list[Site]] = defaultdict(list)
    for site in sites:
        if (link := site.linked.links[0]).assumes_host:
            assuming[link.address.host].append(site)
    for host, found in assuming.items():
        message = (
            f"`{host}` is taken for this workspace, which has routes for {counted(len(found), 'request')} to it; "
            "if that is so, add it to the setting `hosts`"
        )
        yield Gap("assumed-host", message, analysis.place(found[0].at), len(found))
