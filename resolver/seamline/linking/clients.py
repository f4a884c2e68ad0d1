"""Every request site of the workspace, and the sites that reach a route."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.evaluation.callers import Root
from seamline.evaluation.facts import Request, Variant
from seamline.evaluation.library import Analysis
from seamline.evaluation.requests import requests_of
from seamline.evaluation.values import Piece
from seamline.graph.anchors import Anchor
from seamline.linking.client_roots import client_files, client_roots
from seamline.linking.routes import Route
from seamline.linking.sites import Linked, gone_up, linked, site_of
from seamline.memo import query
from seamline.source.paths import language_of
from seamline.syntax.units import TEMPLATE_UNIT


class Site(Struct, frozen=True):
    """The innermost place where a request's endpoint is settled. `at` is its URL expression, or its called name."""

    at: Anchor
    linked: Linked


@query
def _segments_sent(analysis: Analysis, file: str) -> dict[Root, frozenset[str]]:
    """For each root that sends anything, the known segments of its URLs; an empty one if a URL is open."""
    found = {}
    for root in client_roots(analysis, file):
        variants = [variant for request in requests_of(analysis, root).of(Request) for variant in request.variants]
        if variants:
            found[root] = frozenset(segment for variant in variants for segment in _segments(variant))
    return found


def _segments(variant: Variant) -> set[str]:
    flat = "".join(part.text if isinstance(part, Piece) else "/" for part in variant.url)
    return {*filter(None, flat.lower().split("/")), *([""] if variant.origin else [])}


def sending_roots(analysis: Analysis, file: str) -> list[Root]:
    return list(_segments_sent(analysis, file))


@query
def sites_of(analysis: Analysis, root: Root) -> tuple[Site, ...]:
    """Those that the root settles; for a wrapper, those that its callers settle."""
    found: dict[tuple[Anchor, object], Site] = {}
    for request in requests_of(analysis, root).of(Request):
        if _is_settled_below(analysis, root, request):
            continue
        here = linked(analysis, root, request, request.variants)
        above = _above(analysis, root, request) if here.is_open and _may_be_ours(analysis, here) else []
        for one in filter(lambda one: one.is_request, above or [here]):
            site = Site(site_of(analysis, one), one)
            found.setdefault((site.at, tuple((link.method, link.address.path) for link in one.links)), site)
    return tuple(found.values())


def _may_be_ours(analysis: Analysis, sent: Linked) -> bool:
    """A server's wrapper with no known host nearly always calls a third party: its many callers are not searched."""
    if language_of(sent.root.file) == "typescript" or analysis.files.is_test(sent.root.file):
        return True
    return any(one.address.base not in ("unknown", "foreign") for one in sent.links)


def _above(analysis: Analysis, root: Root, request: Request) -> list[Linked]:
    size = len(request.stack)
    found = gone_up(analysis, root, lambda outer: outer.variants if outer.stack[-size:] == request.stack else ())
    return [one for one in found if not _is_settled_below(analysis, one.root, one.request)]


def _is_settled_below(analysis: Analysis, root: Root, request: Request) -> bool:
    return _settling_callee(analysis, root, request) is not None


def _settling_callee(analysis: Analysis, root: Root, request: Request) -> tuple[Root, Request] | None:
    """The innermost function beneath the root that is the site; the root is then only one of its callers."""
    for position, at in reversed(list(enumerate(request.stack))):
        inner, tail = Root(at.file, at.unit), request.stack[position:]
        may_settle = (
            inner != root
            and not _is_child_component(root, inner)
            and inner in client_roots(analysis, inner.file)
            and (_adds_text(request, at) or at == request.stack[-1])
        )
        sent = requests_of(analysis, inner).of(Request) if may_settle else ()
        same = [one for one in sent if one.stack[-len(tail) :] == tail]
        # A method shared by many classes leaves the choice among them to its caller.
        if len({tuple(variant.url for variant in one.variants) for one in same}) == 1 and _is_site(
            analysis, inner, same[0]
        ):
            return inner, same[0]
    return None


def _is_child_component(root: Root, inner: Root) -> bool:
    """A template enters one only for requests to a path that it passes as a prop."""
    return root.unit == TEMPLATE_UNIT and inner.file != root.file and inner.file.endswith((".vue", ".svelte"))


def owning_site(analysis: Analysis, sent: Linked) -> Linked:
    """The same request, as the function that holds its site sends it."""
    below = _settling_callee(analysis, sent.root, sent.request)
    return linked(analysis, *below, below[1].variants) if below else sent


def _is_site(analysis: Analysis, root: Root, request: Request) -> bool:
    has_unknowns = any(variant.origin for variant in request.variants)
    return not (has_unknowns and linked(analysis, root, request, request.variants).is_open)


def _adds_text(request: Request, call: Anchor) -> bool:
    """Whether the URL passed through the function that makes this call. One that it did not cannot be the site."""
    return any((at.file, at.unit) == (call.file, call.unit) for variant in request.variants for at in variant.trail)


@query
def _roots_by_segment(analysis: Analysis) -> dict[str, list[Root]]:
    index: dict[str, list[Root]] = {}
    for file in client_files(analysis):
        for root, segments in _segments_sent(analysis, file).items():
            for segment in segments:
                index.setdefault(segment, []).append(root)
    return index


def sites_reaching(analysis: Analysis, routes: list[Route]) -> list[Site]:
    """Links only the requests that name one of the routes' segments, and the open ones. Tests come last."""
    index, wanted = _roots_by_segment(analysis), {route.handler.at for route in routes if route.handler}
    roots = set(index.get("", ()))
    for route in routes:
        # A proxy or an inferred base may supply the first segments, so the client must name only the last.
        last = route.outline.last_static
        roots.update(index.get(last, ()) if last else (root for found in index.values() for root in found))
    found = {
        site.at: site
        for root in sorted(roots)
        for site in sites_of(analysis, root)
        if any(link.route and link.route.handler and link.route.handler.at in wanted for link in site.linked.links)
    }
    return sorted(found.values(), key=lambda site: (analysis.files.is_test(site.at.file), site.at.file))


def all_sites(analysis: Analysis) -> Iterator[Site]:
    seen: set[object] = set()
    for file in client_files(analysis):
        for site in (site for root in sending_roots(analysis, file) for site in sites_of(analysis, root)):
            key = (site.at, tuple((link.method, link.address.path) for link in site.linked.links))
            if key not in seen:
                seen.add(key)
                yield site
