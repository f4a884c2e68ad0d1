"""What the functions that a unit hands over, without calling them, would send; and what one read of a member yields."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Request
from seamline.domain.frames import Mode
from seamline.domain.values import Function, Handle, Value, present, unwrapped
from seamline.index.requests import requests_handing_over
from seamline.interpreter.engine import Interpreter
from seamline.interpreter.entry_points import finish
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.slices import local_binders, value_at
from seamline.semantics.program import headers
from seamline.source.stored_results import stored
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT


@query
@stored
def handed_requests(analysis: Analysis, entry: EntryPoint) -> list[Request]:
    """Each one's stack starts at the expression that is handed over."""
    nodes = ir.walk(analysis.unit(entry.file, entry.unit))
    handed = (one for node in nodes for one in _handed_by(node) if isinstance(one, ir.Name | ir.Member))
    anchors = {Anchor(entry.file, entry.unit, one.n) for one in handed}
    sent = requests_handing_over(analysis, entry, *anchors).of(Request)
    starts = ((request, next((n for n, at in enumerate(request.stack) if at in anchors), None)) for request in sent)
    return [Request(one.variants, one.stack[start:], one.direct) for one, start in starts if start is not None]


def _handed_by(node: ir.Node) -> Iterator[ir.Node]:
    match node:
        case ir.Call(callee=ir.Member(obj=function, name="bind")):
            yield function
        case ir.Call(args=given) | ir.Func(body=given) | ir.Jsx(children=given):
            yield from given
        case ir.Keyword(value=value) | ir.Entry(value=value) | ir.Binary(right=value):
            yield value
        case ir.Cond():
            yield from (node.then, node.otherwise)


@query
@stored
def functions_read(analysis: Analysis, read: Anchor) -> tuple[Anchor, ...] | None:
    """The project's functions that a member expression may be. None if only running its whole unit can tell."""
    path = analysis.nodes_down_to(read)
    if type(path[-1]) is not ir.Member or read.unit == TEMPLATE_UNIT or _needs_context(analysis, read, path):
        return None
    run, values = Interpreter(analysis, Mode.REQUESTS, read), list[Value]()
    with run.silently():
        finish(run, lambda: values.extend(map(unwrapped, present(value_at(run, read)))))
    if any(type(one) is Handle and analysis.rules.is_callable(one.kind) for one in values):
        return None
    return tuple(one.at for one in values if type(one) is Function)


def _needs_context(analysis: Analysis, read: Anchor, path: list[ir.Node]) -> bool:
    """Whether it starts at what a framework or a callback's caller supplies, or at a variable that is set later."""
    root = receiver_root(path[-1])
    if type(root) is not ir.Name:
        return False
    if root.id in ("this", "super"):
        return root.id == "super" or not headers(analysis, read.file)[read.unit].owner
    binder = local_binders(path).get(root.id)
    if type(binder) is ir.Assign:
        return binder.declares != "const" or ir.dotted(receiver_root(binder.value or binder)) == "this"
    return type(binder) is ir.Loop or (type(binder) is ir.Param and binder.type is None)


def receiver_root(node: ir.Node) -> ir.Node:
    """What a chain of members, indexes and calls starts with."""
    while isinstance(node, ir.Member | ir.Index | ir.Call | ir.Cast):
        node = node.callee if isinstance(node, ir.Call) else node.value if isinstance(node, ir.Cast) else node.obj
    return node
