"""A word that cannot be its parameter's declared type: the router takes it, and the handler never runs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.http.routes import Route
from seamline.domain.invocations import FunctionShape
from seamline.domain.patterns import Parameter, ParameterType
from seamline.domain.values import Class, Function
from seamline.rules.analysis import Analysis
from seamline.syntax import ir

_WORD = re.compile(r"[A-Za-z][A-Za-z_-]*\d{0,2}")
_NUMBERS_IN_WORDS = ("inf", "infinity", "nan")
_UUID = re.compile(r"[0-9A-Fa-f-]{32,36}")


def type_mismatch(analysis: Analysis, route: Route, segments: Sequence[str]) -> str | None:
    """Why the route's handler would refuse this path, if it would. Only plain words are judged."""
    if route.outline.has_gap or route.outline.stretches or not (route.handler and route.handler.runs):
        return None
    callee = route.handler.runs[0].callee
    for wanted, given in zip(route.outline.segments, segments, strict=False):
        match wanted:
            case [Parameter(name=name)] if isinstance(callee, FunctionShape) and _is_word(given):
                if declared := _declared_types(analysis, route.matching.framework, callee.at, callee.owner).get(name):
                    return f"`{given}` cannot be `{name}` of `{route.pattern}`, which is a {declared}"
    return None


def _is_word(segment: str) -> bool:
    return bool(_WORD.fullmatch(segment)) and segment.lower() not in _NUMBERS_IN_WORDS and not _UUID.fullmatch(segment)


@query
def _declared_types(analysis: Analysis, framework: str, at: Anchor, owner: Class | None) -> dict[str, ParameterType]:
    libraries = analysis.rules.libraries
    read = next(filter(None, (library.parameter_readers.get(framework) for library in libraries)), None)
    if read is None or type(analysis.node(at)) is not ir.Func:
        return {}
    return dict(read(analysis.inspector(at), Function(at, owner=owner)))
