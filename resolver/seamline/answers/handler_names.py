"""What to call a handler, where `post` or `list` alone would not tell it from others."""

from __future__ import annotations

from seamline.domain.facts import Handler
from seamline.domain.invocations import FunctionShape, ObjectShape
from seamline.domain.values import Class
from seamline.rules.analysis import Analysis
from seamline.semantics.program import headers


def view_class(analysis: Analysis, handler: Handler) -> str | None:
    """The class whose method the handler is. For an inherited method, the subclass that serves the route."""
    header = headers(analysis, handler.at.file).get(handler.at.unit)
    owner = header.owner if header else ""
    for callee in (invocation.callee for invocation in handler.runs if owner):
        if type(callee) is FunctionShape and callee.at.unit == handler.at.unit:
            receiver = callee.this.kind if type(callee.this) is ObjectShape else None
            owner = receiver.at.unit if type(receiver) is Class and not receiver.at.node else owner
    name = owner.rpartition(".")[2].partition("#")[0]
    return name if name and name != handler.name and "." not in handler.name else None


def full_name(name: str, container: str | None) -> str:
    return f"{container}.{name}" if container else name
