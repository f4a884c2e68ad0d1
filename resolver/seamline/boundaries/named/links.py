"""What the named boundaries share: their sites, the operations by name, and the making of links."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.boundaries.http.addresses import Address
from seamline.boundaries.http.links import Link, Miss
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.http.sites import Linked
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Loss, Request, Variant
from seamline.domain.patterns import Protocol
from seamline.domain.values import Piece, Unknown
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.source.paths import shared_depth

_UNKNOWN_METHOD = Unknown("the method")
_LEAST_SIMILARITY = 0.8


class NamedSite(Struct, frozen=True):
    """A call whose name is written `at`. A cursor anywhere in `extent` means it."""

    at: Anchor
    extent: Anchor
    linked: Linked


class Boundary(Struct, frozen=True):
    """`files` are those that may hold a site, found without parsing; none if nothing here serves the protocol."""

    files: Callable[[Analysis], Iterable[str]]
    sites: Callable[[Analysis, str], Iterable[NamedSite]]


@query
def operations(analysis: Analysis, protocol: Protocol) -> dict[str, list[Route]]:
    """The routes of a protocol by name. For HTTP, that is the name by which templates and `reverse` find them."""
    by_name: dict[str, list[Route]] = {}
    for route in route_table(analysis).routes:
        if route.protocol == protocol:
            for name in route.names if protocol == "http" else (str(route.pattern),):
                by_name.setdefault(name, []).append(route)
    return by_name


def losses(analysis: Analysis, protocol: Protocol) -> list[Loss]:
    return [lost.loss for lost in route_table(analysis).losses if lost.loss.prefix.pattern.protocol == protocol]


def unlinked(method: str | None, name: str, at: Anchor, clues: tuple[Clue, ...] = ()) -> Link:
    """A call that has no route yet."""
    variant = Variant(method or _UNKNOWN_METHOD, (Piece(name, at),), frozenset({at}))
    return Link(variant, Address("named", name), clues=clues, path=name)


def accepted(call: Link, route: Route, evidence: EvidenceClass = EvidenceClass.NAMED, *clues: Clue) -> Link:
    if route.handler is None:
        return refused(call, "library-route", f"a library serves `{call.path}`: it has no handler here")
    return replace(call, route=route, evidence=evidence, clues=call.clues + clues)


def refused(call: Link, cause: Miss, reason: str, candidates: Iterable[Route] = ()) -> Link:
    """Give the cause `no-route` or `wrong-method` only to a call that is sure to fail: it becomes a finding."""
    return replace(call, cause=cause, reason=reason, candidates=tuple(candidates))


def named_site(analysis: Analysis, at: Anchor, extent: Anchor, links: Sequence[Link]) -> NamedSite:
    request = Request(tuple(dict.fromkeys(link.variant for link in links)), (at,))
    return NamedSite(at, extent, Linked(EntryPoint(at.file, analysis.enclosing(at).unit), request, tuple(links)))


def per_handler(routes: Iterable[Route]) -> list[Route]:
    """The first route of each handler."""
    first: dict[Anchor | None, Route] = {}
    for route in routes:
        first.setdefault(route.handler.at if route.handler else None, route)
    return list(first.values())


def nearest_to(client: str, routes: Sequence[Route]) -> list[Route]:
    """Those whose application lies nearest to the client in the tree of folders."""
    depths = [shared_depth(route.application.router.at.file, client) for route in routes]
    return [route for route, depth in zip(routes, depths, strict=True) if depth == max(depths)]


def spelled_like(name: str, by_name: dict[str, list[Route]]) -> list[Route]:
    return [by_name[close][0] for close in get_close_matches(name, by_name, cutoff=_LEAST_SIMILARITY)]
