"""Whether a request is meant for this workspace, judged by the others that go to the same place."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from seamline.answers.broken.ground import ground
from seamline.answers.site_index import real_sites
from seamline.base.memo import query
from seamline.boundaries.http.links import Link
from seamline.boundaries.http.matching import split
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.http.suggestions import nearest_routes
from seamline.domain.values import Piece
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of

_SAMPLE = 12
_ENOUGH_NEAR_MISSES = 3


@dataclass
class Traffic:
    """`prefixes` are what the linker put before the paths that arrived, and `first_segments` how those began."""

    arrived: int = 0
    failed: list[Link] = field(default_factory=list)
    prefixes: Counter[str] = field(default_factory=Counter)
    first_segments: set[str] = field(default_factory=set)


def destination(link: Link) -> tuple[object, ...]:
    """Equal for requests that have the same base, even an unknown one."""
    address, unknown = link.address, link.address.unknown
    return (address.base, address.host, *((unknown.env or unknown.reason, unknown.library) if unknown else ()))


@query
def traffic(analysis: Analysis) -> dict[tuple[object, ...], Traffic]:
    by_destination: dict[tuple[object, ...], Traffic] = {}
    is_fallback = ground(analysis).is_fallback
    for link in (link for site in real_sites(analysis) for link in site.linked.links):
        there, written = by_destination.setdefault(destination(link), Traffic()), link.address.path
        if link.route and not is_fallback(link.route):
            there.arrived += 1
            there.prefixes[link.path.removesuffix(written) if link.path.endswith(written) else ""] += 1
            there.first_segments.update(split(written)[0][:1])
        elif link.route or link.cause in ("no-route", "wrong-method", "unknown-base", "unknown-route"):
            there.failed.append(link)
    return by_destination


def is_for_us(analysis: Analysis, link: Link, sender: str) -> bool:
    """Another port may be another program, a relative URL depends on its page, and an unknown base may be anything."""
    address = link.address
    if address.base == "page" or analysis.files.settings.lists_host(address.host):
        return True
    if _has_host_from_data(link) and not traffic(analysis).get(destination(link), Traffic()).arrived:
        return False  # paths that nearly fit are no sign here: many servers have an `/api/v2`
    there = traffic(analysis).get(destination(link), Traffic())
    if there.arrived >= max(1, len(there.failed)):
        return True
    # A server's requests that only nearly fit go to a service that it fronts, whose paths it mirrors.
    return language_of(sender) not in ("python", "java") and _nearly_ours(analysis, destination(link))


def _has_host_from_data(link: Link) -> bool:
    """As in `https://${settings.host}`: a user or a stored record names the host, and no deployment's variable."""
    scheme, host = link.variant.url[0], link.address.unknown
    return type(scheme) is Piece and scheme.text.startswith("http") and host is not None and not host.env


@query
def _nearly_ours(analysis: Analysis, key: tuple[object, ...]) -> bool:
    """Most requests nearly arrive, as after a prefix was renamed on one side."""
    there = traffic(analysis).get(key, Traffic())
    sample = list({link.address.path: link for link in there.failed}.values())[:_SAMPLE]  # a path counts once
    near = sum(bool(nearest_routes(route_table(analysis), link)) for link in sample)
    return near + there.arrived >= _ENOUGH_NEAR_MISSES and 2 * near > len(sample)
