"""Every request site of the workspace, and the sites that reach a route."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.addresses import has_loose_end
from seamline.boundaries.http.linker import rival_words
from seamline.boundaries.http.routes import Route
from seamline.boundaries.http.sites import Linked, linked, site_of
from seamline.boundaries.http.wrappers import sent_by_callers
from seamline.boundaries.named.sites import all_named_sites, named_sites_reaching
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Request, Variant
from seamline.domain.values import Origin, Piece, Unknown
from seamline.index.client_entry_points import client_entry_points, client_files
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.source.paths import language_of
from seamline.source.stored_results import stored
from seamline.syntax.units import TEMPLATE_UNIT

_LACKING_BASE = (EvidenceClass.ASSUMED, EvidenceClass.UNKNOWN_CLIENT)


class Site(Struct, frozen=True):
    """The innermost place where a request's endpoint is settled. `at` is its URL expression, or its called name."""

    at: Anchor
    linked: Linked


@query
def _segments_sent(analysis: Analysis, file: str) -> dict[EntryPoint, frozenset[str]]:
    """For each entry point that sends anything, the known segments of its URLs; an empty one if a URL is open."""
    found = {}
    for entry in client_entry_points(analysis, file):
        variants = [variant for request in requests_of(analysis, entry).of(Request) for variant in request.variants]
        if variants:
            found[entry] = frozenset(segment for variant in variants for segment in _segments(variant))
    return found


def _segments(variant: Variant) -> set[str]:
    flat = "".join(part.text if isinstance(part, Piece) else "/" for part in variant.url)
    return {*filter(None, flat.lower().split("/")), "" if variant.origin else "/"}


def sending_entry_points(analysis: Analysis, file: str) -> list[EntryPoint]:
    return list(_segments_sent(analysis, file))


@query
def sites_of(analysis: Analysis, entry: EntryPoint) -> tuple[Site, ...]:
    """Those that the entry point settles; for a wrapper, those that its callers settle."""
    found: dict[tuple[Anchor, object], Site] = {}
    for request in requests_of(analysis, entry).of(Request):
        if _is_resolved_below(analysis, entry, request):
            continue
        here = linked(analysis, entry, request, request.variants)
        above = sent_by_callers(analysis, here) if here.is_open else []
        own = [one for one in above if not _is_resolved_below(analysis, one.entry, one.request)]
        agreeing = [one for one in above if one not in own]  # callers that leave it going where it goes alone
        if any(one.is_cut_short for one in above):  # it stays listed, for the callers that were not reached
            here, own = replace(here, is_cut_short=True), [one for one in own if not one.is_open]
        is_site = not own or here.is_cut_short or (bool(agreeing) and here.is_accepted)
        if _lacks_only_base(here) and (told := next((one for one in agreeing if one.is_accepted), None)):
            here = replace(here, links=told.links)
        own += _choosing_callers(analysis, here) if here.is_accepted and not here.is_open else []
        for one in filter(lambda one: one.is_request, [here, *own] if is_site else own):
            site = Site(site_of(analysis, one), one)
            found.setdefault((site.at, tuple((link.method, link.address.path) for link in one.links)), site)
    return tuple(found.values())


def _choosing_callers(analysis: Analysis, sent: Linked) -> list[Linked]:
    """Those that pass a word where the request has a parameter, and so reach a route that has that word there."""
    entry, size = sent.entry, len(sent.request.stack)
    links = (one for one in sent.links if one.route and one.variant.origin == Origin.PARAMETER)
    words = {word for one in links for word in rival_words(analysis, one.variant, entry.file, one.path)}
    quoted = [f"{quote}{word}{quote}".encode() for word in words for quote in "'\""]
    users = callers(analysis, entry, "") if words else ()
    naming = (user for user in users if any(one in (analysis.files.text(user.file) or b"") for one in quoted))
    requests = ((user, one) for user in naming for one in requests_of(analysis, user).of(Request))
    above = (
        linked(analysis, user, one, one.variants) for user, one in requests if one.stack[-size:] == sent.request.stack
    )
    routes = [one.route for one in sent.links]
    return [one for one in above if one.is_accepted and any(link.route not in routes for link in one.links)]


def _is_resolved_below(analysis: Analysis, entry: EntryPoint, request: Request) -> bool:
    return _resolving_callee(analysis, entry, request) is not None


def _resolving_callee(analysis: Analysis, entry: EntryPoint, request: Request) -> tuple[EntryPoint, Request] | None:
    """The innermost function beneath the entry point that is the site; the entry point only calls it."""
    # With no text to follow, any function on the way may be the one that chose the URL. Going up has found it.
    is_textless = language_of(entry.file) == "typescript" and not any(
        type(part) is Piece for variant in request.variants for part in variant.url
    )
    for position, at in reversed(list(enumerate(request.stack))):
        inner, tail = EntryPoint(at.file, at.unit), request.stack[position:]
        if inner == entry or _is_child_component(entry, inner):
            continue
        may_settle = is_textless or (
            inner in client_entry_points(analysis, inner.file) and (_adds_text(request, at) or at == request.stack[-1])
        )
        sent = requests_of(analysis, inner).of(Request) if may_settle else ()
        same = [one for one in sent if one.stack[-len(tail) :] == tail and not _is_other_request(one, request)]
        # A method shared by many classes leaves the choice among them to its caller.
        if len({tuple(variant.url for variant in one.variants) for one in same}) == 1 and _is_site(
            analysis, inner, same[0], entry, request
        ):
            return inner, same[0]
    return None


def _is_other_request(own: Request, called: Request) -> bool:
    """Whether `own` is a request that a wrapper makes for itself, such as for a token, and so is not `called`.

    Such a request is reached through other calls, and the end of its URL is written elsewhere.
    """
    mine, theirs = (
        {part.at for variant in one.variants for part in variant.url[-1:] if type(part) is Piece}
        for one in (own, called)
    )
    return own.stack != called.stack[-len(own.stack) :] and bool(mine) and mine.isdisjoint(theirs)


def _is_child_component(entry: EntryPoint, inner: EntryPoint) -> bool:
    """A template enters one only for requests to a path that it passes as a prop."""
    return entry.unit == TEMPLATE_UNIT and inner.file != entry.file and inner.file.endswith((".vue", ".svelte"))


def owning_site(analysis: Analysis, sent: Linked) -> Linked:
    """The same request, as the function that holds its site sends it."""
    if sent.links[0].is_named:
        at = sent.request.stack[-1]
        return Linked(EntryPoint(at.file, analysis.enclosing(at).unit), replace(sent.request, stack=(at,)), sent.links)
    below = _resolving_callee(analysis, sent.entry, sent.request)
    return linked(analysis, *below, below[1].variants) if below else sent


def _is_site(analysis: Analysis, inner: EntryPoint, own: Request, caller: EntryPoint, request: Request) -> bool:
    """Whether a function's own request already goes where it goes for this caller."""
    if not any(type(part) is Unknown for variant in own.variants for part in (variant.method, *variant.url)):
        return True
    alone = linked(analysis, inner, own, own.variants)
    if alone.is_open and not (alone.is_default or _lacks_only_base(alone)):
        return False
    called = linked(analysis, caller, request, request.variants)
    if not called.is_accepted and not alone.is_accepted:
        mine, theirs = alone.links[0], called.links[0]
        spells_path = any(
            type(part) is Piece and part.at and EntryPoint(part.at.file, part.at.unit) == inner
            for part in mine.variant.url
        )
        # A caller that supplies the path is a request of its own, if a broken one.
        supplies_path = theirs.address.path != mine.address.path and not theirs.may_be_resolved
        return not supplies_path or (spells_path and not mine.may_be_resolved)
    return not called.is_accepted or {link.route.endpoint.at for link in called.links if link.route} <= {
        link.route.endpoint.at for link in alone.links if link.route
    }


def _lacks_only_base(sent: Linked) -> bool:
    """It has a route as it stands, and its callers could only supply the origin."""
    return sent.is_accepted and all(
        link.method and link.evidence in _LACKING_BASE and not has_loose_end(link.address.path) for link in sent.links
    )


def _adds_text(request: Request, call: Anchor) -> bool:
    """Whether the URL passed through the function that makes this call. One that it did not cannot be the site."""
    return any(
        (at.file, at.unit) == (call.file, call.unit) for variant in request.variants for at in variant.provenance
    )


@query
def _entry_points_by_segment(analysis: Analysis) -> dict[str, list[EntryPoint]]:
    index: dict[str, list[EntryPoint]] = {}
    for file in client_files(analysis):
        for entry, segments in _segments_sent(analysis, file).items():
            for segment in segments:
                index.setdefault(segment, []).append(entry)
    return index


def sites_reaching(analysis: Analysis, routes: list[Route]) -> list[Site]:
    """Links only the requests that name one of the routes' segments, and the open ones. Tests come last."""
    index, wanted = _entry_points_by_segment(analysis), {route.handler.at for route in routes if route.handler}
    entries = set(index.get("", ()))
    for route in routes:
        # A proxy or an inferred base may supply the first segments, so the client must name only the last.
        last = route.outline.last_static
        entries.update(index.get(last, ()) if last else (entry for found in index.values() for entry in found))
    found = {
        (site.at, tuple((link.method, link.address.path) for link in site.linked.links)): site
        for entry in sorted(entries)
        for site in sites_of(analysis, entry)
        if any(link.route and link.route.handler and link.route.handler.at in wanted for link in site.linked.links)
    }
    found.update(((site.at, ()), Site(site.at, site.linked)) for site in named_sites_reaching(analysis, routes))
    return sorted(found.values(), key=lambda site: (analysis.files.is_test(site.at.file), site.at.file))


def all_sites(analysis: Analysis) -> Iterator[Site]:
    yield from _distinct(site for file in client_files(analysis) for site in sites_from(analysis, file))
    yield from (Site(site.at, site.linked) for site in all_named_sites(analysis))


def sites_from(analysis: Analysis, file: str) -> Iterator[Site]:
    """Of the file's own requests. A wrapper's sites may be in other files."""
    return _distinct(site for entry in sending_entry_points(analysis, file) for site in sites_of(analysis, entry))


@query
@stored
def statuses_from(analysis: Analysis, file: str) -> dict[Anchor, str]:
    return {site.at: site.linked.links[0].status for site in sites_from(analysis, file)}


def _distinct(sites: Iterable[Site]) -> Iterator[Site]:
    seen: set[object] = set()
    for site in sites:
        key = (site.at, tuple((link.method, link.address.path) for link in site.linked.links))
        if key not in seen:
            seen.add(key)
            yield site
