"""The requests that a position stands for."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.boundaries.http.sites import Linked, resolve_in_callers, resolved, selected, served_if_any, through
from seamline.boundaries.http.url_tables import sent_for_table_entry
from seamline.boundaries.named.sites import named_sites_at, sent_beneath
from seamline.domain.facts import Failure, Outcome, Request, Variant
from seamline.index.requests import requests_handing_over, requests_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.syntax import ir

# The expressions through which text reaches a URL.
_CARRIERS = (ir.Name, ir.Member, ir.Index, ir.Str, ir.Lit, ir.Template, ir.Binary, ir.Cond, ir.Call, ir.Cast, ir.Unary)


class Selection(Struct, frozen=True):
    """`is_ours` is false on the project's own identifiers, which belong to the language's own server."""

    requests: tuple[Linked, ...] = ()
    is_ours: bool = False
    failures: tuple[Failure, ...] = ()
    exhausted: bool = False


def select(analysis: Analysis, file: str, offset: int) -> Selection:
    named = named_sites_at(analysis, file, offset)
    # In Python a route's name may be the URL of a request, which then tells the method.
    selection = _select_by_url(analysis, file, offset) if not named or file.endswith(".py") else Selection()
    if named and not selection.requests:
        is_text = not isinstance(analysis.node(named[0].at), ir.Name | ir.Member)
        return Selection(tuple(site.linked for site in named), is_text)
    unit, path = analysis.path_to(file, offset)
    if path and isinstance(path[-1], ir.Name | ir.Member) and (call := _called_at(path)) and call.callee is path[-1]:
        beneath = sent_beneath(analysis, Anchor(file, unit, call.callee.n))
        return replace(selection, requests=(*selection.requests, *beneath))
    return selection


def _select_by_url(analysis: Analysis, file: str, offset: int) -> Selection:
    unit, path = analysis.path_to(file, offset)
    if not path:
        return Selection()
    entry = EntryPoint(file, unit)
    path = _to_value(path)
    return _select(analysis, entry, path, requests_of(analysis, entry))


def _select(analysis: Analysis, entry: EntryPoint, path: list[ir.Node], outcome: Outcome) -> Selection:
    file, unit, requests = entry.file, entry.unit, outcome.of(Request)
    chain = _carrying(path)
    call = _called_at(path)
    found: list[Linked] = []
    is_ours = isinstance(path[-1], ir.Str | ir.Template)
    if call is not None:
        at = Anchor(file, unit, call.n)
        found = resolved(analysis, selected(analysis, entry, requests, through(at)), through(at))
        is_ours |= any(one.request.stack[-1] == at for one in found)
    if not found and chain:
        found = _flowing(analysis, entry, requests, path, chain)
    if not found and call is None and isinstance(path[-1], ir.Name | ir.Member):
        found = _handed_over(analysis, entry, path) or sent_for_table_entry(analysis, entry, path)
        found = found or _described_by(analysis, entry, requests, path)
    if not found and len(path) > 1 and type(element := path[-2]) is ir.Jsx and element.tag is path[-1]:
        at = Anchor(file, unit, element.n)  # a library's component may send by itself
        found = resolved(analysis, selected(analysis, entry, requests, through(at)), through(at))
    exhausted = outcome.exhausted or any(one.is_cut_short for one in found)
    # A call that only looks like a request, and that several routes fit, may well be one.
    kept = tuple(one for one in found if one.is_request or one.links[0].cause == "tie")
    return Selection(kept, is_ours, tuple(outcome.of(Failure)), exhausted)


def _to_value(path: list[ir.Node]) -> list[ir.Node]:
    """A cursor on a key, a keyword or a declared name stands for the value beside it."""
    node, parent = path[-1], path[-2] if len(path) > 1 else None
    if isinstance(node, ir.Keyword | ir.Entry):
        return [*path, node.value]
    if type(parent) is ir.Entry and parent.key is node:
        return [*path[:-1], parent.value]
    if (
        type(parent) is ir.Assign
        and parent.target is node
        and isinstance(parent.value, ir.Str | ir.Template | ir.Binary)
    ):
        return [*path[:-1], parent.value]
    return path


def _carrying(path: list[ir.Node]) -> list[ir.Node]:
    """The expression at the cursor, and those around it, innermost first."""
    chain: list[ir.Node] = []
    for node in reversed(path):
        if isinstance(node, _CARRIERS):
            chain.append(node)
        elif not isinstance(node, ir.Keyword | ir.Spread):
            break
    return chain


def _called_at(path: list[ir.Node]) -> ir.Call | None:
    """The call whose called name holds the cursor."""
    position = len(path) - 1
    if type(last := path[position]) is ir.Call:
        return last
    if position > 1 and type(last) is ir.Str and type(index := path[-2]) is ir.Index and index.key is last:
        return called if type(called := path[-3]) is ir.Call and called.callee is index else None
    while position and isinstance(path[position], ir.Name | ir.Member | ir.Cast):
        node, parent = path[position], path[position - 1]
        if type(parent) is ir.Call:
            return parent if parent.callee is node else None
        position -= 1
    return None


def _flowing(
    analysis: Analysis, entry: EntryPoint, requests: list[Request], path: list[ir.Node], chain: list[ir.Node]
) -> list[Linked]:
    anchors = [Anchor(entry.file, entry.unit, node.n) for node in chain]

    def by_provenance(request: Request) -> Sequence[Variant]:
        hits = ([variant for variant in request.variants if at in variant.provenance] for at in anchors)
        return next(filter(None, hits), ())

    if found := selected(analysis, entry, requests, by_provenance):
        return resolved(analysis, found, by_provenance)
    if waiting := _open_around(analysis, entry, requests, chain):
        is_url = any(type(node) is ir.Call and node.args[:1] == (inner,) for inner, node in pairwise(chain))
        return served_if_any(resolve_in_callers(analysis, entry, by_provenance)) or (waiting if is_url else [])
    if not _may_leave(path, chain):
        return []
    return served_if_any(resolve_in_callers(analysis, entry, by_provenance, _key_above(path), flows=True))


def _open_around(analysis: Analysis, entry: EntryPoint, requests: list[Request], chain: list[ir.Node]) -> list[Linked]:
    """Requests with no known URL beneath a call of which the cursor is an argument."""
    calls = [Anchor(entry.file, entry.unit, node.n) for node in chain[1:] if type(node) is ir.Call]
    found = selected(analysis, entry, requests, through(calls[0])) if calls else []
    return [one for one in found if all(link.cause == "unknown-url" for link in one.links)]


def _may_leave(path: list[ir.Node], chain: list[ir.Node]) -> bool:
    """Whether this looks like a piece of a path that the entry point hands to others."""
    texts = [node.value for node in ir.walk(chain[-1]) if type(node) is ir.Str]
    if any("/" in value and not any(map(str.isspace, value)) for value in texts):
        return True
    is_stored = not any(type(node) is ir.Func for node in path) and type(chain[-1]) is not ir.Call
    return is_stored and isinstance(path[0], ir.Assign | ir.ClassDef) and len(path) > len(chain)


def _key_above(path: list[ir.Node]) -> str:
    """The innermost key or field under which the value is kept."""
    for node in reversed(path[1:]):
        if type(node) is ir.Entry and type(node.key) is ir.Str:
            return node.key.value
        if type(node) is ir.Assign and type(path[0]) is ir.ClassDef:
            return ir.dotted(node.target)
    return ""


def _described_by(analysis: Analysis, entry: EntryPoint, requests: list[Request], path: list[ir.Node]) -> list[Linked]:
    """What a client is handed first stands for the request, though it is no text: a `Request`, a `URL` or options."""
    call = path[-2] if len(path) > 1 else None
    if type(call) is not ir.Call or not call.args or call.args[0] is not path[-1]:
        return []
    at = Anchor(entry.file, entry.unit, call.n)
    sent = [request for request in requests if request.stack[-1] == at]
    return resolved(analysis, selected(analysis, entry, sent, through(at)), through(at))


def _handed_over(analysis: Analysis, entry: EntryPoint, path: list[ir.Node]) -> list[Linked]:
    """A function that is passed on, not called, counts as called with unknowns."""
    position = len(path) - 1
    while position and type(path[position - 1]) is ir.Member:
        position -= 1
    parent = path[position - 1] if position else None
    is_binding = type(parent) is ir.Func and path[position] in parent.body  # a template's `@event="handler"`
    is_alias = type(parent) is ir.Assign and parent.value is path[position] and type(parent.value) is ir.Member
    if not is_binding and not is_alias and not isinstance(parent, ir.Call | ir.Keyword | ir.Entry):
        return []
    at = Anchor(entry.file, entry.unit, path[position].n)
    return selected(analysis, entry, requests_handing_over(analysis, entry, at).of(Request), through(at))
