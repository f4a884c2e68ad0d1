"""Which object a container puts behind a field."""

from __future__ import annotations

from seamline.evaluation.library import Analysis
from seamline.evaluation.values import Class
from seamline.graph.anchors import Anchor
from seamline.libraries.wiring.injections import Injection
from seamline.libraries.wiring.nest_providers import nest_injections
from seamline.libraries.wiring.spring_injection import spring_injections
from seamline.source.paths import language_of
from seamline.syntax import ir


def injections(analysis: Analysis, cls: Class, only_field: str = "") -> tuple[Injection, ...]:
    language = language_of(cls.at.file)
    if language == "java":
        return spring_injections(analysis, cls, only_field)
    return nest_injections(analysis, cls, only_field) if language == "typescript" else ()


def injected_receiver(analysis: Analysis, cls: Class, call: Anchor) -> Injection | None:
    """For a call that an object of this class makes on one of its own fields."""
    node = analysis.node(call)
    written = ir.dotted(node.callee.obj) if type(node) is ir.Call and type(node.callee) is ir.Member else ""
    field = written.removeprefix("this.")
    if not field or "." in field or (field == written and not _is_implicit_field(analysis, call, field)):
        return None
    return next((one for one in injections(analysis, cls, field) if one.field and one.made), None)


def _is_implicit_field(analysis: Analysis, call: Anchor, name: str) -> bool:
    declarations = (
        node
        for node in ir.walk(analysis.unit(call.file, call.unit))
        if isinstance(node, ir.Param | ir.Loop) or (type(node) is ir.Assign and node.declares)
    )
    return language_of(call.file) == "java" and all(ir.dotted(node.target) != name for node in declarations)
