"""Which reads of a member's name are of that very member: by declared types, or else by the value that is read."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import is_abstract
from seamline.domain.frames import Mode
from seamline.domain.values import Function, Handle, Unknown, Value, present, unwrapped
from seamline.index.access import CALL, WRAPPED, Held
from seamline.index.components import component_of
from seamline.index.receivers import depends_on_subclass
from seamline.interpreter.engine import Interpreter
from seamline.interpreter.entry_points import finish
from seamline.rules.analysis import Analysis
from seamline.rules.library import Treatment
from seamline.rules.slices import local_binders, value_at
from seamline.semantics.program import headers
from seamline.semantics.references.typer import Typer
from seamline.source.stored_results import stored
from seamline.syntax import ir
from seamline.syntax.units import TEMPLATE_UNIT


class Readers:
    """Valid until the next edit."""

    def __init__(self, analysis: Analysis, typer: Typer) -> None:
        self._analysis, self._typer = analysis, typer
        self._declarations: dict[Anchor, tuple[Anchor, ...]] = {}

    def is_member(self, read: Anchor, member: Held) -> bool | None:
        """None if only running the reader's whole unit can tell."""
        analysis, declared = self._analysis, self._declared(read)
        if member.at in declared or any(self._is_implemented_by(one, member.at) for one in declared):
            return True
        if any(self._is_overridden_by(one, member.at) for one in declared) and depends_on_subclass(analysis, (read,)):
            return None
        if member.access[1:2] not in ((CALL,), (WRAPPED,)) or any(map(self._has_own_body, declared)):
            return False if declared else None
        functions = _functions_read(analysis, read)
        if not functions:
            return None if functions is None or is_of_parameter(analysis, read) else False
        use = member.stack[0]
        if any(Anchor(use.file, use.unit, one.n) in functions for one in analysis.nodes_down_to(use)):
            return True
        on_the_way = {(at.file, at.unit) for at in (member.at, *member.stack)}
        return None if any((at.file, at.unit) in on_the_way or self._is_abstract(at) for at in functions) else False

    def is_blind(self, read: Anchor) -> bool:
        """Whether a component reads it from a parameter of which nothing is known."""
        node = self._analysis.node(read)
        if (
            self._declared(read)
            or type(node) is not ir.Member
            or not component_of(self._analysis, read.file, read.unit)
        ):
            return False
        binder = local_binders(self._analysis.nodes_down_to(read)).get(ir.dotted(_root(node)))
        return type(binder) is ir.Param and binder.type is None

    def has_same_type(self, read: Anchor, member: Held) -> bool:
        """Whether a component reads it from an object of the type that the member's object literal is given."""
        use = member.stack[0]
        if not self._declared(read) or not component_of(self._analysis, read.file, read.unit):
            return False
        entries = (one for one in self._analysis.nodes_down_to(use) if type(one) is ir.Entry)
        keys = (one.key for one in entries if type(one.key) is ir.Str and one.key.value == member.access[0])
        return any(set(self._declared(read)) & set(self._declared(Anchor(use.file, use.unit, key.n))) for key in keys)

    def _declared(self, read: Anchor) -> tuple[Anchor, ...]:
        if read not in self._declarations:
            node = self._analysis.node(read)
            named = Anchor(read.file, read.unit, node.key.n) if type(node) is ir.Entry else read
            self._declarations[read] = () if type(node) is ir.Name else self._typer.declarations(named)
        return self._declarations[read]

    def _is_implemented_by(self, declared: Anchor, member: Anchor) -> bool:
        """Whether it is declared with no body, by an interface or a base of the member's class."""
        return not self._has_own_body(declared) and self._is_overridden_by(declared, member)

    def _is_overridden_by(self, declared: Anchor, member: Anchor) -> bool:
        classes = [Anchor(member.file, member.unit.partition(".")[0], 0)]
        for cls in classes:  # the list grows
            if type(self._analysis.node(cls)) is ir.ClassDef:
                classes += [one for one in self._typer.bases(cls) if one not in classes]
        return (declared.file, declared.unit.partition(".")[0]) in {(one.file, one.unit) for one in classes[1:]}

    def _has_own_body(self, declared: Anchor) -> bool:
        match self._analysis.unit(declared.file, declared.unit):
            case ir.Func(name=ir.Name(n=declared.node)) as method:
                return not is_abstract(method)
        return False

    def _is_abstract(self, function: Anchor) -> bool:
        return type(node := self._analysis.node(function)) is ir.Func and is_abstract(node)


def is_of_parameter(analysis: Analysis, read: Anchor) -> bool:
    """Whether it is a member of what a helper's caller passes in: then only that caller knows what it is."""
    path = analysis.nodes_down_to(read)
    if type(member := path[-1]) is not ir.Member or component_of(analysis, read.file, read.unit):
        return False
    outermost = next((one for one in path if type(one) is ir.Func), None)
    params = outermost.params if outermost else ()
    return any(name.id == ir.dotted(member.obj) for one in params for name in ir.bound_names(one.target))


@query
@stored
def _functions_read(analysis: Analysis, read: Anchor) -> tuple[Anchor, ...] | None:
    """The functions that a member expression may be, or the calls that made their stand-ins.

    None if only running its whole unit can tell.
    """
    path = analysis.nodes_down_to(read)
    if type(path[-1]) is not ir.Member or read.unit == TEMPLATE_UNIT or _needs_context(analysis, read, path):
        return None
    run, values = Interpreter(analysis, Mode.REQUESTS, read), list[Value]()
    with run.silently():
        finish(run, lambda: values.extend(map(unwrapped, present(value_at(run, read)))))
    if any(type(one) is Handle and analysis.rules.is_callable(one.kind) for one in values):
        return None
    made = (one for one in values if type(one) is Unknown)
    stand_ins = (one.at for one in made if one.at and analysis.rules.treatments.get(one.library) is Treatment.DEFERS)
    return (*(one.at for one in values if type(one) is Function), *stand_ins)


def _needs_context(analysis: Analysis, read: Anchor, path: list[ir.Node]) -> bool:
    """Whether it starts at what a framework or a callback's caller supplies, or at a variable that is set later."""
    root = _root(path[-1])
    if type(root) is not ir.Name:
        return False
    if root.id in ("this", "super"):
        return root.id == "super" or not headers(analysis, read.file)[read.unit].owner
    binder = local_binders(path).get(root.id)
    if type(binder) is ir.Assign:
        return binder.declares != "const" or ir.dotted(_root(binder.value or binder)) == "this"
    return type(binder) is ir.Loop or (type(binder) is ir.Param and binder.type is None)


def _root(node: ir.Node) -> ir.Node:
    """What a chain of members, indexes and calls starts with."""
    while isinstance(node, ir.Member | ir.Index | ir.Call | ir.Cast):
        node = node.callee if isinstance(node, ir.Call) else node.value if isinstance(node, ir.Cast) else node.obj
    return node
