"""Settling requests: linking each variant, and going up to the callers of those that are still open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_CALLER_HOPS, MAX_CALLERS
from seamline.boundaries.http.intended import intended
from seamline.boundaries.http.linker import link
from seamline.boundaries.http.links import Link
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Request, Variant
from seamline.domain.values import Origin, Unknown
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.syntax import ir

Selector = Callable[[Request], Sequence[Variant]]


class Linked(Struct, frozen=True):
    """A request as one entry point sends it. `links` are its accepted variants, or if there are none its refusals."""

    entry: EntryPoint
    request: Request
    links: tuple[Link, ...]
    is_default: bool = False  # its callers may replace the whole URL, or leave out an id
    is_cut_short: bool = False  # the search among its callers stopped at a limit, before it came to all of them

    @property
    def is_accepted(self) -> bool:
        return self.links[0].route is not None

    @property
    def is_request(self) -> bool:
        """A call that merely has the shape of one, or a member that nobody may use, counts only if it is served."""
        return self.is_accepted or not (self.links[0].has_unknown_client or self.request.made_under)

    @property
    def is_open(self) -> bool:
        """Its callers know more than it does."""
        unknown = (one for one in self.links if one.cause.startswith("unknown"))
        return self.is_default or all(one.is_open for one in self.links) or any(one.is_open for one in unknown)


def linked(analysis: Analysis, entry: EntryPoint, request: Request, variants: Sequence[Variant]) -> Linked:
    """Each alternative is linked alone; those that match nothing are dropped if one matches."""
    links = [link(analysis, variant, entry.file, request.direct) for variant in variants]
    accepted = [one for one in links if one.route]
    if not accepted:
        return Linked(entry, request, tuple(sorted(links, key=_least_telling_last)))
    meant = intended(analysis, entry, request, accepted)
    kept = [one for one in meant if not one.is_guess] or meant
    dropped = [one for one in links if one not in kept] if len(kept) < len(links) else []
    if lost := next(filter(None, map(_not_followed, dropped)), None):
        why = f"its method or URL may instead be {lost.reason}"
        kept = [one.assuming(EvidenceClass.ASSUMED, why, lost.at or request.stack[-1]) for one in kept]
    may_be_replaced = any(one.cause == "unknown-url" and one.is_open for one in dropped)
    may_lack_id = len(meant) < len(accepted) and any(one.variant.origin == Origin.PARAMETER for one in kept)
    return Linked(entry, request, tuple(kept), may_be_replaced or may_lack_id)


def _not_followed(refusal: Link) -> Unknown | None:
    """The part of an alternative that the analysis lost, as opposed to one that only run time or a caller knows."""
    parts = (refusal.variant.method, *refusal.variant.url[:1])
    return next((part for part in parts if type(part) is Unknown and part.cause and not part.origin), None)


def _least_telling_last(refusal: Link) -> int:
    return (
        "tie",
        "library-route",
        "unknown-route",
        "wrong-method",
        "no-route",
        "foreign-host",
        "unknown-base",
        "unknown-url",
    ).index(refusal.cause)


def selected(analysis: Analysis, entry: EntryPoint, requests: Iterable[Request], select: Selector) -> list[Linked]:
    return [linked(analysis, entry, request, variants) for request in requests if (variants := select(request))]


def through(call: Anchor) -> Selector:
    return lambda request: request.variants if call in request.stack else ()


def resolve_in_callers(
    analysis: Analysis, entry: EntryPoint, select: Selector, member: str = "", *, flows: bool = False
) -> list[Linked]:
    """The selected requests as the entry point's users send them. With `flows`, a value may pass through several.

    If a limit stops the search, all that it gives is marked; with nothing settled, that is the last open request.
    """
    found: list[Linked] = []
    still_open: list[Linked] = []
    is_cut_short = False
    frontier, seen = [(entry, member)], {entry}
    for _ in range(MAX_CALLER_HOPS):
        users = dict.fromkeys(user for below, key in frontier for user in callers(analysis, below, key))
        frontier = []
        new = [one for one in users if one not in seen]
        is_cut_short |= len(seen) + len(new) > MAX_CALLERS
        for user in new[: max(0, MAX_CALLERS - len(seen))]:
            seen.add(user)
            here = selected(analysis, user, requests_of(analysis, user).of(Request), select)
            found += [one for one in here if not one.is_open]
            still_open = [one for one in here if one.is_open] or still_open
            if any(one.is_open for one in here) or (not here and (flows or _is_value(analysis, user))):
                frontier.append((user, ""))
        flows &= not found
    is_cut_short |= any(user not in seen for below, key in frontier for user in callers(analysis, below, key))
    return [replace(one, is_cut_short=True) for one in found or still_open[:1]] if is_cut_short else found


def _is_value(analysis: Analysis, entry: EntryPoint) -> bool:
    """A constant, or a wrapper around a component: it hands on what it was given."""
    return type(analysis.unit(entry.file, entry.unit)) is ir.Assign


def resolved(analysis: Analysis, found: Sequence[Linked], select: Selector) -> list[Linked]:
    """Replace open requests by what their callers make of them, where any do."""
    closed = [one for one in found if not one.is_open]
    if len(closed) == len(found):
        return closed
    above = resolve_in_callers(analysis, found[0].entry, select)
    return closed + (served_if_any(above) or [one for one in found if one.is_open])


def served_if_any(found: list[Linked]) -> list[Linked]:
    return [one for one in found if one.is_accepted] or found


def site_of(analysis: Analysis, one: Linked) -> Anchor:
    """The URL expression of the entry point's outermost call that has one; failing that, the name that it calls."""
    provenance = frozenset().union(*(link.variant.provenance for link in one.links))
    own = [at for at in one.request.stack if (at.file, at.unit) == (one.entry.file, one.entry.unit)] or [
        one.request.stack[0]
    ]
    for at in own:
        for node in _arguments(analysis.node(at)):
            if (argument := Anchor(at.file, at.unit, node.n)) in provenance:
                return argument
    call = analysis.node(own[-1])
    return Anchor(own[-1].file, own[-1].unit, call.callee.n) if type(call) is ir.Call else own[-1]


def _arguments(node: ir.Node | None) -> Iterator[ir.Node]:
    """Those written at the call, inside option objects and props too."""
    match node:
        case ir.Call(args=inner) | ir.Jsx(props=inner) | ir.Fields(entries=inner):
            for argument in inner:
                value = argument.value if isinstance(argument, ir.Keyword | ir.Entry) else argument
                yield value
                yield from _arguments(value) if type(value) is ir.Fields else ()
