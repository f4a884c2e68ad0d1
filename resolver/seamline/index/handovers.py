"""What the functions that a unit hands over, without calling them, would send."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Request
from seamline.index.requests import requests_handing_over
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.source.stored_results import stored
from seamline.syntax import ir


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
