"""The requests that a position stands for."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from seamline.evaluation.callers import Root
from seamline.evaluation.facts import Failure, Request, Variant
from seamline.evaluation.library import Analysis
from seamline.evaluation.requests import all_requests_of, requests_handing_over, requests_of
from seamline.evaluation.roots import Outcome
from seamline.graph.anchors import Anchor
from seamline.linking.sites import Linked, gone_up, selected, settled, through
from seamline.syntax import ir

# The expressions through which text reaches a URL.
_CARRIERS = (ir.Name, ir.Member, ir.Index, ir.Str, ir.Lit, ir.Template, ir.Binary, ir.Cond, ir.Call, ir.Cast, ir.Unary)


class Selection(Struct, frozen=True):
    """`is_ours` is false on the project's own identifiers, which belong to the language's own server."""

    requests: tuple[Linked, ...] = ()
    is_ours: bool = False
    failures: tuple[Failure, ...] = ()
    spent: bool = False


def select(analysis: Analysis, file: str, offset: int) -> Selection:
    unit, path = analysis.path_to(file, offset)
    if not path:
        return Selection()
    root = Root(file, unit)
    path = _to_value(path)
    quick = requests_of(analysis, root)
    # Text is answered by the one request that it flows into; a call by all beneath it, so none may be cut off.
    if quick.spent and _called_at(path) is None:
        selection = _select(analysis, root, path, quick)
        if selection.requests and all(one.is_accepted and not one.links[0].is_guess for one in selection.requests):
            return replace(selection, spent=False)
    return _select(analysis, root, path, all_requests_of(analysis, root))


def _select(analysis: Analysis, root: Root, path: list[ir.Node], outcome: Outcome) -> Selection:
    file, unit, requests = root.file, root.unit, outcome.of(Request)
    chain = _carrying(path)
    call = _called_at(path)
    found: list[Linked] = []
    is_ours = isinstance(path[-1], ir.Str | ir.Template)
    if call is not None:
        at = Anchor(file, unit, call.n)
        found = settled(analysis, selected(analysis, root, requests, through(at)), through(at))
        is_ours |= any(one.request.stack[-1] == at for one in found)
    if not found and chain:
        found = _flowing(analysis, root, requests, path, chain)
    if not found and call is None and isinstance(path[-1], ir.Name | ir.Member):
        found = _handed_over(analysis, root, path)
    return Selection(tuple(one for one in found if one.is_request), is_ours, tuple(outcome.of(Failure)), outcome.spent)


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
    while position and isinstance(path[position], ir.Name | ir.Member | ir.Cast):
        node, parent = path[position], path[position - 1]
        if type(parent) is ir.Call:
            return parent if parent.callee is node else None
        position -= 1
    return None


def _flowing(
    analysis: Analysis, root: Root, requests: list[Request], path: list[ir.Node], chain: list[ir.Node]
) -> list[Linked]:
    anchors = [Anchor(root.file, root.unit, node.n) for node in chain]

    def by_trail(request: Request) -> Sequence[Variant]:
        hits = ([variant for variant in request.variants if at in variant.trail] for at in anchors)
        return next(filter(None, hits), ())

    if found := selected(analysis, root, requests, by_trail):
        return settled(analysis, found, by_trail)
    if waiting := _open_around(analysis, root, requests, chain):
        is_url = any(type(node) is ir.Call and node.args[:1] == (inner,) for inner, node in pairwise(chain))
        return gone_up(analysis, root, by_trail) or (waiting if is_url else [])
    if not _may_leave(path, chain):
        return []
    return gone_up(analysis, root, by_trail, _key_above(path), flows=True)


def _open_around(analysis: Analysis, root: Root, requests: list[Request], chain: list[ir.Node]) -> list[Linked]:
    """Requests with no known URL beneath a call of which the cursor is an argument."""
    calls = [Anchor(root.file, root.unit, node.n) for node in chain[1:] if type(node) is ir.Call]
    found = selected(analysis, root, requests, through(calls[0])) if calls else []
    return [one for one in found if all(link.cause == "unknown-url" for link in one.links)]


def _may_leave(path: list[ir.Node], chain: list[ir.Node]) -> bool:
    """Whether this looks like a piece of a path that the root hands to others."""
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


def _handed_over(analysis: Analysis, root: Root, path: list[ir.Node]) -> list[Linked]:
    """A function that is passed on, not called, counts as called with unknowns."""
    position = len(path) - 1
    while position and type(path[position - 1]) is ir.Member:
        position -= 1
    parent = path[position - 1] if position else None
    is_binding = type(parent) is ir.Func and path[position] in parent.body  # a template's `@event="handler"`
    if not is_binding and not isinstance(parent, ir.Call | ir.Keyword | ir.Entry):
        return []
    at = Anchor(root.file, root.unit, path[position].n)
    return selected(analysis, root, requests_handing_over(analysis, root, at).of(Request), through(at))
