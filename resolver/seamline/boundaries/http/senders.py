"""The calls that lead to a request site, up to the first component."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.sites import MAX_CALLERS, MAX_HOPS, Linked
from seamline.domain.facts import Request
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.definitions import mentions_any
from seamline.source.words import MARKUP
from seamline.syntax import ir


def senders_above(analysis: Analysis, site: Linked) -> Iterator[tuple[EntryPoint, Request]]:
    """The same request, as each root above its site sends it."""
    frontier, seen = [(site.entry, site.request)], {site.entry}
    for _ in range(MAX_HOPS):
        below, frontier = [one for one in frontier if not _is_component(analysis, one[0])], []
        for entry, request in below:
            for user in callers(analysis, entry, ""):
                if user not in seen and len(seen) < MAX_CALLERS:
                    seen.add(user)
                    frontier += [(user, sent)] if (sent := _as_sent_by(analysis, user, entry, request)) else []
        yield from frontier


def _as_sent_by(analysis: Analysis, user: EntryPoint, callee: EntryPoint, request: Request) -> Request | None:
    """The binder has tied the user to a function's name, so a call by that name needs no evaluating."""
    top = analysis.unit(callee.file, callee.unit)
    is_function = "." not in callee.unit and type(top.value if type(top) is ir.Assign else top) is ir.Func
    if is_function and (call := _calls_by_name(analysis, user).get(callee.unit)):
        return replace(request, stack=(call, *request.stack))
    size = len(request.stack)
    return next((one for one in requests_of(analysis, user).of(Request) if one.stack[-size:] == request.stack), None)


@query
def _calls_by_name(analysis: Analysis, entry: EntryPoint) -> dict[str, Anchor]:
    calls = (node for node in ir.walk(analysis.unit(entry.file, entry.unit)) if type(node) is ir.Call)
    return {call.callee.id: Anchor(entry.file, entry.unit, call.n) for call in calls if type(call.callee) is ir.Name}


def _is_component(analysis: Analysis, entry: EntryPoint) -> bool:
    return entry.file.endswith((".vue", ".svelte")) or mentions_any(analysis, entry.file, entry.unit, (MARKUP,))
