"""The calls that lead to a request site, up to the first component."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.evaluation.callers import Root, callers
from seamline.evaluation.facts import Request
from seamline.evaluation.globals import mentions_any
from seamline.evaluation.library import Analysis
from seamline.evaluation.requests import requests_of
from seamline.graph.anchors import Anchor
from seamline.linking.sites import MAX_HOPS, MAX_ROOTS, Linked
from seamline.memo import query
from seamline.source.words import MARKUP
from seamline.syntax import ir


def senders_above(analysis: Analysis, site: Linked) -> Iterator[tuple[Root, Request]]:
    """The same request, as each root above its site sends it."""
    frontier, seen = [(site.root, site.request)], {site.root}
    for _ in range(MAX_HOPS):
        below, frontier = [one for one in frontier if not _is_component(analysis, one[0])], []
        for root, request in below:
            for user in callers(analysis, root, ""):
                if user not in seen and len(seen) < MAX_ROOTS:
                    seen.add(user)
                    frontier += [(user, sent)] if (sent := _as_sent_by(analysis, user, root, request)) else []
        yield from frontier


def _as_sent_by(analysis: Analysis, user: Root, callee: Root, request: Request) -> Request | None:
    """The binder has tied the user to a function's name, so a call by that name needs no evaluating."""
    top = analysis.unit(callee.file, callee.unit)
    is_function = "." not in callee.unit and type(top.value if type(top) is ir.Assign else top) is ir.Func
    if is_function and (call := _calls_by_name(analysis, user).get(callee.unit)):
        return replace(request, stack=(call, *request.stack))
    size = len(request.stack)
    return next((one for one in requests_of(analysis, user).of(Request) if one.stack[-size:] == request.stack), None)


@query
def _calls_by_name(analysis: Analysis, root: Root) -> dict[str, Anchor]:
    calls = (node for node in ir.walk(analysis.unit(root.file, root.unit)) if type(node) is ir.Call)
    return {call.callee.id: Anchor(root.file, root.unit, call.n) for call in calls if type(call.callee) is ir.Name}


def _is_component(analysis: Analysis, root: Root) -> bool:
    return root.file.endswith((".vue", ".svelte")) or mentions_any(analysis, root.file, root.unit, (MARKUP,))
