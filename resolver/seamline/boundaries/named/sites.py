"""The sites of all named boundaries: by file, by handler, and under a cursor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.sites import Linked
from seamline.boundaries.named.graphql_uses import GRAPHQL
from seamline.boundaries.named.links import NamedSite, operations
from seamline.boundaries.named.procedures import PROCEDURES
from seamline.boundaries.named.templates import TEMPLATES
from seamline.domain.patterns import Protocol
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.slices import referenced_unit
from seamline.source.paths import language_of
from seamline.syntax import ir

_BOUNDARIES = (PROCEDURES, GRAPHQL, TEMPLATES)
_RPC: tuple[Protocol, ...] = ("trpc", "orpc", "graphql", "action")
_MAX_WRAPPERS = 3


@query
def named_files(analysis: Analysis) -> tuple[str, ...]:
    """The files that may hold a site. Tests come last."""
    files = {file for boundary in _BOUNDARIES for file in boundary.files(analysis)}
    return tuple(sorted(files, key=lambda file: (analysis.files.is_test(file), file)))


@query
def named_sites(analysis: Analysis, file: str) -> tuple[NamedSite, ...]:
    return tuple(site for boundary in _BOUNDARIES for site in boundary.sites(analysis, file))


def all_named_sites(analysis: Analysis) -> Iterator[NamedSite]:
    return (site for file in named_files(analysis) for site in named_sites(analysis, file))


def with_selected_resolvers(site: NamedSite) -> NamedSite:
    """Where an operation is sent, the resolvers beneath its fields run too. In its document, each has its own site."""
    links = site.linked.links
    if site.at.span or not any(link.selects for link in links):
        return site
    beneath = {
        route.endpoint.at: replace(link, route=route, clues=(*link.clues[:1], clue), selects=())
        for link in links
        for route, clue in link.selects
    }
    return replace(site, linked=replace(site.linked, links=(*links, *beneath.values())))


@query
def _sites_by_handler(analysis: Analysis) -> dict[Anchor, list[NamedSite]]:
    by_handler: dict[Anchor, list[NamedSite]] = {}
    for site in map(with_selected_resolvers, all_named_sites(analysis)):
        for handler in {link.route.handler.at for link in site.linked.links if link.route and link.route.handler}:
            by_handler.setdefault(handler, []).append(site)
    return by_handler


def named_sites_reaching(analysis: Analysis, routes: Sequence[Route]) -> list[NamedSite]:
    handlers = dict.fromkeys(route.handler.at for route in routes if route.handler)
    return [site for handler in handlers for site in _sites_by_handler(analysis).get(handler, ())]


def named_sites_at(analysis: Analysis, file: str, offset: int) -> list[NamedSite]:
    """Those with the narrowest extent that holds the offset."""
    spans = [(analysis.span(site.extent), site) for site in named_sites(analysis, file)]
    holding = [(end - start, site) for (start, end), site in spans if start <= offset <= end]
    narrowest = min((width for width, _ in holding), default=0)
    return [site for width, site in holding if width == narrowest]


def sent_beneath(analysis: Analysis, called: Anchor) -> list[Linked]:
    """The named calls in the function that a name refers to, and in the functions that this one calls."""
    if language_of(called.file) != "typescript" or not _has_named_calls(analysis):
        return []
    entry, sent = EntryPoint(called.file, called.unit), list[Linked]()
    frontier: list[tuple[Anchor, ...]] = [(called,)]
    seen = {entry}
    for _ in range(_MAX_WRAPPERS):
        stacks, frontier = frontier, []
        for stack in stacks:
            callee = referenced_unit(analysis, stack[-1])
            if callee is None or callee in seen:
                continue
            seen.add(callee)
            for site in named_sites(analysis, callee.file):
                if site.linked.entry == callee:
                    request = replace(site.linked.request, stack=(*stack, site.at))
                    sent.append(Linked(entry, request, site.linked.links))
            frontier += ((*stack, name) for name in _called_names(analysis, callee))
    return sent


@query
def _has_named_calls(analysis: Analysis) -> bool:
    """Whether any script may have one."""
    has_operations = any(operations(analysis, protocol) for protocol in _RPC)
    return has_operations or "typescript" in map(language_of, PROCEDURES.files(analysis))


def _called_names(analysis: Analysis, entry: EntryPoint) -> Iterator[Anchor]:
    for node in ir.walk(analysis.unit(entry.file, entry.unit)):
        if type(node) is ir.Call and ir.dotted(node.callee):
            yield Anchor(entry.file, entry.unit, node.callee.n)
