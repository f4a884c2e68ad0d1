"""Which object a container puts behind a field."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.facts import Injection
from seamline.domain.values import Class
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of
from seamline.syntax import ir


def injections(analysis: Analysis, cls: Class, only_field: str = "") -> tuple[Injection, ...]:
    """What containers give to a class's fields, or to one of them."""
    sources = (
        source for library in analysis.rules.of(language_of(cls.at.file)) for source in library.injection_sources
    )
    return tuple(one for source in sources for one in source(analysis, cls, only_field))


def may_be_replaced(analysis: Analysis, cls: Class) -> bool:
    """Whether a container may give some other object to whoever asks for this class."""
    tests = (test for library in analysis.rules.of(language_of(cls.at.file)) for test in library.replacement_tests)
    return any(test(analysis, cls) for test in tests)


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
