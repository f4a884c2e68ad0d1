"""Where the class of `this` decides whether a script's method leads to a request."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.values import Class
from seamline.index.components import component_of
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.declarations import with_subclasses
from seamline.semantics.program import headers
from seamline.syntax import ir


def depends_on_subclass(analysis: Analysis, stack: Sequence[Anchor]) -> bool:
    """Whether these calls, while they stay on `this`, use a member that differs among the subclasses."""
    for at in stack:
        node = analysis.node(at)
        member = node.callee if type(node) is ir.Call else node
        owner = headers(analysis, at.file)[at.unit].owner if type(member) is ir.Member else ""
        if type(member) is not ir.Member or not owner or ir.dotted(member.obj) not in ("this", "super"):
            return False
        if ir.dotted(member.obj) == "this" and _is_overridden(analysis, Anchor(at.file, owner, 0), member.name):
            return True
    return False


@query
def _is_overridden(analysis: Analysis, cls: Anchor, name: str) -> bool:
    run = analysis.inspector(cls)
    made = (one for one in with_subclasses(analysis, [Class(cls)]) if "abstract" not in run.info(one).node.modifiers)
    return len({found[0] for one in made if (found := run.declaration(one, name))}) > 1


@query
def heirs_running(analysis: Analysis, method: EntryPoint) -> tuple[tuple[Class, Anchor], ...]:
    """The components that inherit a lifecycle method, each with the place where it names its base."""
    header = headers(analysis, method.file).get(method.unit)
    if header is None or not header.owner or header.name not in analysis.rules.lifecycle_methods:
        return ()
    cls, found = Class(Anchor(method.file, header.owner, 0)), []
    run = analysis.inspector(cls.at)
    for heir in with_subclasses(analysis, [cls]):
        declared, bases = run.declaration(heir, header.name), run.info(heir).node.bases
        if heir != cls and declared and declared[0] == cls and component_of(analysis, heir.at.file, heir.at.unit):
            found += [(heir, Anchor(heir.at.file, heir.at.unit, base.n)) for base in bases[:1]]
    return tuple(found)
