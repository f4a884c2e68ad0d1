"""The calls that libraries find: of tRPC's procedures, server actions, generated clients and route names."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Clue
from seamline.boundaries.http.linker import link as link_by_url
from seamline.boundaries.http.links import Link
from seamline.boundaries.named.links import (
    Boundary,
    NamedSite,
    accepted,
    losses,
    named_site,
    nearest_to,
    operations,
    per_handler,
    refused,
    spelled_like,
    unlinked,
)
from seamline.boundaries.named.route_names import named_links
from seamline.domain.confidence import EvidenceClass
from seamline.domain.operations import UNKNOWN_PART, NamedCall
from seamline.rules.analysis import Analysis


def _files(analysis: Analysis) -> Iterator[str]:
    for library in analysis.rules.libraries:
        yield from (file for files, _ in library.named_call_sources for file in files(analysis))


def _sites(analysis: Analysis, file: str) -> Iterator[NamedSite]:
    for library in analysis.rules.libraries:
        for call in (call for _, calls in library.named_call_sources for call in calls(analysis, file)):
            if call.variants:
                links = [_by_url(analysis, call)]
            elif call.protocol == "http":
                links = named_links(analysis, call.name, call.at, call.method, means_all=True)
            else:
                links = [_link(analysis, call)]
            if not call.is_guess or links[0].route or links[0].cause == "tie":
                yield named_site(analysis, call.at, call.extent, links)


def _by_url(analysis: Analysis, call: NamedCall) -> Link:
    links = [link_by_url(analysis, variant, call.at.file, False) for variant in call.variants]
    served = [one for one in links if one.route]
    if len(routes := per_handler(one.route for one in served if one.route)) > 1:
        return refused(replace(served[0], route=None), "tie", f"several operations are named `{call.name}`", routes)
    chosen = (served or links)[0]
    return replace(chosen, clues=call.clues + chosen.clues)


def _link(analysis: Analysis, call: NamedCall) -> Link:
    link = unlinked(call.method, call.name, call.at, call.clues)
    if UNKNOWN_PART in call.name:
        return refused(link, "unknown-url", f"a part of `{call.name}` is known only at run time")
    routes = operations(analysis, call.protocol).get(call.name, [])
    routes = [route for route in routes if call.server in (None, route.application.router)]
    if not routes:
        return _missing(analysis, call, link)
    fitting = per_handler(route for route in routes if call.method in (None, *route.methods))
    if not fitting:
        reason = f"`{call.name}` takes {routes[0].methods[0]}, not {call.method}"
        return refused(link, "wrong-method" if call.server else "unknown-route", reason, routes)
    evidence = EvidenceClass.UNKNOWN_CLIENT if call.is_guess else EvidenceClass.NAMED
    if len(fitting) == 1:
        return accepted(link, fitting[0], evidence)
    nearest = nearest_to(call.at.file, fitting)
    if len(nearest) > 1:
        return refused(link, "tie", "several routers have it, and which one the client is for was not found", fitting)
    clue = Clue("of several routers that have it, this is the nearest", nearest[0].application.router.at)
    return accepted(link, nearest[0], evidence if call.is_guess else EvidenceClass.NEAREST_SERVER, clue)


def _missing(analysis: Analysis, call: NamedCall, link: Link) -> Link:
    """It is sure to fail only if the client's own router was found, and read in full where the name would lie."""
    own = {
        name: served
        for name, routes in operations(analysis, call.protocol).items()
        if (served := [route for route in routes if call.server in (None, route.application.router)])
    }
    reason, near = f"nothing serves `{call.name}`", spelled_like(call.name, own)
    if call.server is None or not own:
        return refused(link, "unknown-route", f"{reason} here, and the client's router was not found", near)
    for loss in losses(analysis, call.protocol):
        if loss.router == call.server and call.name.startswith(str(loss.prefix.pattern).removesuffix("*")):
            return refused(link, "unknown-route", f"{reason}, unless it was lost where {loss.message}", near)
    return refused(link, "no-route", reason, near)


PROCEDURES = Boundary(_files, _sites)
