"""The exchanges between client code and routes: each request's payloads and reads, with its route's contract."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_PAYLOAD_HOPS
from seamline.base.memo import query
from seamline.boundaries.fields.contracts import route_contract
from seamline.boundaries.http.clients import Site, all_sites, sites_reaching
from seamline.boundaries.http.matching import HOLE
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked, linked, site_of
from seamline.boundaries.named.sites import named_sites
from seamline.domain.facts import Request
from seamline.domain.schemas import Contract
from seamline.index.exchanges import Exchange, exchanges_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.source.paths import language_of
from seamline.syntax import ir


class Traffic(Struct, frozen=True):
    """One exchange with one route. If `is_sole`, the request can go to no other."""

    linked: Linked
    site: Anchor
    route: Route
    method: str
    contract: Contract
    exchange: Exchange
    is_sole: bool

    @property
    def label(self) -> str:
        return f"{self.method} `{self.route.pattern}`"


@query
def all_traffic(analysis: Analysis) -> tuple[Traffic, ...]:
    return tuple(_from_sites(analysis, all_sites(analysis)))


def traffic_to(analysis: Analysis, routes: list[Route]) -> list[Traffic]:
    handlers = {route.handler for route in routes}
    return [one for one in _from_sites(analysis, sites_reaching(analysis, routes)) if one.route.handler in handlers]


def _from_sites(analysis: Analysis, sites: Iterable[Site]) -> list[Traffic]:
    frontier = list(dict.fromkeys(site.linked.entry for site in sites if _has_known_contract(analysis, site)))
    seen, traffic = set(frontier), list[Traffic]()
    for hop in range(MAX_PAYLOAD_HOPS + 1):
        above: list[EntryPoint] = []
        for entry in frontier:
            here = traffic_from(analysis, entry)
            traffic += here
            if here and hop < MAX_PAYLOAD_HOPS and exchanges_of(analysis, entry).involves_callers:
                above += callers(analysis, entry, "")
        frontier = [
            entry for entry in dict.fromkeys(above) if entry not in seen and not analysis.files.is_test(entry.file)
        ]
        seen.update(frontier)
    return traffic


def _has_known_contract(analysis: Analysis, site: Site) -> bool:
    """Tests are left out: they send bad requests on purpose."""
    file = site.linked.entry.file
    if language_of(file) != "typescript" or analysis.files.is_test(file):
        return False
    return any(
        link.route and route_contract(analysis, link.route, link.method) != Contract() for link in site.linked.links
    )


@query
def traffic_from(analysis: Analysis, entry: EntryPoint) -> tuple[Traffic, ...]:
    traffic = []
    for exchange in exchanges_of(analysis, entry).exchanges:
        request = exchange.request
        sent = (
            linked(analysis, entry, request, request.variants) if request.variants else _named(analysis, entry, request)
        )
        if sent is None:
            continue
        routes = {
            (link.route.handler, link.method or link.route.methods[0]): link.route for link in sent.links if link.route
        }
        for (_, method), route in routes.items():
            contract = route_contract(analysis, route, method)
            is_sole = len(routes) == 1 and not _may_name_a_sibling(analysis, sent, route, method)
            traffic.append(Traffic(sent, site_of(analysis, sent), route, method, contract, exchange, is_sole))
    return tuple(traffic)


def _named(analysis: Analysis, entry: EntryPoint, request: Request) -> Linked | None:
    """For the call of a procedure, which has no URL."""
    at = request.stack[-1]
    call = analysis.node(at)
    called = Anchor(at.file, at.unit, call.callee.n) if type(call) is ir.Call else None
    site = next((site for site in named_sites(analysis, at.file) if site.extent == called), None)
    return Linked(entry, request, site.linked.links) if site else None


def _may_name_a_sibling(analysis: Analysis, sent: Linked, route: Route, method: str) -> bool:
    """In `/reports/${kind}`, the unknown may be no parameter but the name of one of several routes beside it.

    One or two such routes, as `/users/me` beside `/users/{id}`, are too usual to suggest that.
    """
    *parent, last = route.outline.segments or ((),)
    if all(isinstance(token, str) for token in last) or not any(
        link.path.rstrip("/").endswith(HOLE) for link in sent.links
    ):
        return False
    beside = (other for other in route_table(analysis).holding(route.outline.last_static) if method in other.methods)
    return sum(other is not route and list(other.outline.segments[:-1]) == parent for other in beside) > 2
