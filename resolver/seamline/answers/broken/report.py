"""One finding for each piece of text that sends requests astray, and the count of those withheld."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seamline.answers.broken import wording
from seamline.answers.broken.certainty import Broken, Doubtful, Verdict, verdict
from seamline.answers.broken.renamed import Move, Sent, route_moves
from seamline.answers.finding_shapes import Finding, Fix, Withheld
from seamline.answers.gaps.shapes import counted
from seamline.answers.silencing import is_silenced
from seamline.answers.site_index import real_sites
from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.clients import Site
from seamline.boundaries.http.sites import Linked, linked, site_of
from seamline.domain.edges import Evidence
from seamline.domain.facts import Request
from seamline.domain.values import Piece
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers

_MOST_RELATED = 10


class _Fault(NamedTuple):
    """`text` is the expression to edit."""

    site: Site
    broken: Broken
    text: Anchor

    @property
    def sent(self) -> Sent:
        return Sent(self.broken.link.variant, self.site.linked.entry.file, self.site.linked.request.direct)


def broken_requests(analysis: Analysis, file: str | None, *, with_history: bool) -> Iterator[Finding]:
    groups: dict[object, list[_Fault]] = {}
    for fault in _faults(analysis):
        if not _is_silenced(analysis, fault):
            cause = wording.astray_segment(fault.broken) or wording.subject_of(fault.broken)
            groups.setdefault((fault.text, cause), []).append(fault)
    shown = [(_plainest(faults), faults) for faults in groups.values() if file in (None, faults[0].text.file)]
    misses = [first.sent for first, _ in shown if with_history and not first.broken.link.is_named]
    moves = route_moves(analysis, misses)
    return (_finding(analysis, first, faults, moves.get(first.sent)) for first, faults in shown)


def _plainest(faults: Sequence[_Fault]) -> _Fault:
    return min(faults, key=lambda fault: (not fault.broken.misspelling, len(fault.broken.path)))


def withheld_findings(analysis: Analysis) -> tuple[Withheld, ...]:
    by_reason: dict[str, dict[Anchor, None]] = {}
    for site, judged in _verdicts(analysis):
        path = site.linked.links[0].address.path
        if isinstance(judged, Doubtful) and not is_silenced(analysis, "no-route", [analysis.place(site.at)], path):
            by_reason.setdefault(judged.reason, {})[site.at] = None
    groups = (Withheld(reason, analysis.place(next(iter(sites))), len(sites)) for reason, sites in by_reason.items())
    return tuple(sorted(groups, key=lambda group: -group.count))


@query
def _verdicts(analysis: Analysis) -> list[tuple[Site, Verdict]]:
    return [(site, verdict(analysis, site)) for site in real_sites(analysis)]


@query
def _faults(analysis: Analysis) -> list[_Fault]:
    verdicts = _verdicts(analysis)
    sound = [site for site, judged in verdicts if not isinstance(judged, Broken)]
    sound_text = {at for site in sound for at in _pieces(site.linked)}
    sound_sites = {site.at for site in sound}
    faults: dict[object, _Fault] = {}
    broken_sites = [(site, judged) for site, judged in verdicts if isinstance(judged, Broken)]
    # A hook is given a URL in one place and sends it in others: report where the URL is written.
    for site, broken in sorted(broken_sites, key=lambda pair: pair[0].at in pair[1].link.variant.provenance):
        pieces = wording.pieces_holding(broken.link, wording.astray_segment(broken))
        own = [at for at in pieces if at not in sound_text]  # what working requests share is not what is wrong
        if own and not _lies_in(analysis, own[-1], site.at):
            places = [(site, own[-1])]
        elif site.at in sound_sites:
            places = [(caller, caller.at) for caller in _callers_sending(analysis, site)]
        else:
            places = [(site, site.at)]
        for sender, text in places:
            faults[sender.linked.entry, broken.link.method, broken.link.variant.url] = _Fault(sender, broken, text)
    return _without_echoes(analysis, list(faults.values()))


def _without_echoes(analysis: Analysis, faults: list[_Fault]) -> list[_Fault]:
    """A caller that only fills in a broken request's parameters sends that same request."""
    at_sites: dict[tuple[str, str], list[_Fault]] = {}
    for fault in faults:
        if fault.text == fault.site.at:
            at_sites.setdefault((fault.text.file, fault.text.unit), []).append(fault)

    def is_echo(fault: _Fault) -> bool:
        stack, below = fault.site.linked.request.stack, at_sites.get((fault.text.file, fault.text.unit), ())
        return fault.text != fault.site.at and any(
            other.site.linked.request.stack[0] in stack and _lies_in(analysis, fault.text, other.text)
            for other in below
        )

    return [fault for fault in faults if not is_echo(fault)]


def _pieces(sent: Linked) -> Iterator[Anchor]:
    return (part.at for link in sent.links for part in link.variant.url if isinstance(part, Piece) and part.at)


def _lies_in(analysis: Analysis, inner: Anchor, outer: Anchor) -> bool:
    if (inner.file, inner.unit) != (outer.file, outer.unit):
        return False
    return any(node.n == outer.node for node in analysis.nodes_down_to(inner))


def _callers_sending(analysis: Analysis, site: Site) -> list[Site]:
    """A base class has a method for all its subclasses, and it is broken only for one on which it is called."""
    wanted = {(link.method, link.address.path) for link in site.linked.links}
    return [
        Site(site_of(analysis, sent), sent)
        for sent in _sent_by_callers(analysis, site.linked.entry, site.linked.request.stack)
        if {(link.method, link.address.path) for link in sent.links} == wanted
        and not analysis.files.is_test(sent.entry.file)
    ]


@query
def _sent_by_callers(analysis: Analysis, entry: EntryPoint, stack: tuple[Anchor, ...]) -> list[Linked]:
    """Whoever may be handed several subclasses sends a request for each, and so says nothing about any one."""
    found = []
    for user in callers(analysis, entry, ""):
        requests = [
            request for request in requests_of(analysis, user).of(Request) if request.stack[-len(stack) :] == stack
        ]
        stacks = Counter(request.stack for request in requests)
        found += [
            linked(analysis, user, request, request.variants) for request in requests if stacks[request.stack] == 1
        ]
    return found


def _is_silenced(analysis: Analysis, fault: _Fault) -> bool:
    """A comment counts at the text, at the request, and at a call around the request."""
    request = analysis.place(fault.site.at)
    calls = (analysis.place(at) for at in fault.site.linked.request.stack if at.file == request.file)
    around = [call for call in calls if call.line <= request.line <= call.end_line]
    places = (analysis.place(fault.text), request, *around)
    return is_silenced(analysis, wording.code_of(fault.broken), places, fault.broken.link.address.path)


def _finding(analysis: Analysis, first: _Fault, faults: Sequence[_Fault], move: Move | None) -> Finding:
    message, routes = wording.described(analysis, first.broken)
    if len(faults) > 1:
        message += f"; this text also breaks {counted(len(faults) - 1, 'other request')}"
    senders = [
        Evidence(f"sends `{wording.subject_of(fault.broken)}`", analysis.place(fault.site.at))
        for fault in faults[:_MOST_RELATED]
        if fault.site.at != first.text
    ]
    return Finding(
        wording.code_of(first.broken),
        message,
        analysis.place(first.text),
        _fix(analysis, first.broken, move),
        (*wording.handler_evidence(analysis, routes), *senders),
        wording.subject_of(first.broken),
        wording.dead_prefix(first.broken),
    )


def _fix(analysis: Analysis, broken: Broken, move: Move | None) -> Fix | None:
    if broken.link.is_named:
        return None
    if move is not None:
        # Any other route is another resource, however like it looks, and the request may delete it.
        return wording.replacement(analysis, broken.link, move.old, move.new) if move.new else None
    if broken.misspelling and not broken.other_methods:
        return wording.replacement(analysis, broken.link, wording.astray_segment(broken), broken.misspelling.wanted)
    return None
