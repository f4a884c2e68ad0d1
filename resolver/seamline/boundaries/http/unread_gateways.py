"""A prefix that something strips or adds on the way to a server, where no configuration that we read says so.

It may be an ingress, a middleware, or the name under which an archive is deployed. One request proves nothing, as it
may be broken or meant for a server elsewhere. So a sample of its package's requests must agree. A prefix is never taken
to be replaced by another: that is what a misspelt one looks like.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from msgspec import Struct

from seamline.base.memo import query
from seamline.boundaries.http import matching, proxies
from seamline.boundaries.http.routes import RouteTable
from seamline.boundaries.http.samples import (
    is_convincing,
    package_of,
    patterns_with_path,
    sampled_requests,
)
from seamline.domain.values import Identity
from seamline.rules.analysis import Analysis

_MOST_STRIPPED = 2  # segments


class Gateway(Struct, frozen=True):
    """A gateway that either strips a prefix from a path or adds one."""

    strips: str = ""
    adds: str = ""

    def forward(self, path: str) -> str | None:
        return self.adds + path.removeprefix(self.strips) if path.startswith(self.strips + "/") else None

    def __str__(self) -> str:
        return f"strips `{self.strips}`" if self.strips else f"adds `{self.adds}`"


def stripping_gateways(path: str) -> Iterator[Gateway]:
    """Each that would leave something of the path."""
    segments, _ = matching.split(path)
    return (Gateway("/" + "/".join(segments[:cut])) for cut in range(1, min(_MOST_STRIPPED + 1, len(segments))))


def adding_gateways(table: RouteTable) -> Iterator[Gateway]:
    return (Gateway(adds=prefix) for prefix in chain.from_iterable(table.common_prefixes))


def is_borne_out(analysis: Analysis, gateway: Gateway, client: str, application: Identity) -> bool:
    """Whether a script's package reaches the application through such a gateway, and hardly in any other way."""
    return _is_borne_out(analysis, gateway, package_of(analysis, client), application)


@query
def _is_borne_out(analysis: Analysis, gateway: Gateway, package: str, application: Identity) -> bool:
    def served(path: str | None) -> set[str]:
        return patterns_with_path(analysis, application, path) if path else set()

    sample = {one.path: one.file for one in sampled_requests(analysis, package, "")}
    forwarded = list(filter(None, map(gateway.forward, sample)))
    reached = list(filter(None, map(served, forwarded)))
    otherwise = [
        path
        for path, client in sample.items()
        if served(path) or any(served(one.path) for one in proxies.forwarded(analysis, path, client))
    ]
    return is_convincing(reached, max(len(forwarded), len(reached) + len(otherwise)))
