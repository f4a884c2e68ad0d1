"""Which method runs for a declared one: by signature in Java, by name elsewhere."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import is_abstract
from seamline.domain.values import Class, Function
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import overrides, with_subclasses
from seamline.rules.definitions import definition_at
from seamline.rules.slices import local_binders
from seamline.semantics.java import model
from seamline.semantics.java.dispatch import overrides as java_overrides
from seamline.semantics.java.typer import Typer
from seamline.syntax import ir


def java_implementation(head: model.Class, declared: model.Method) -> model.Method | None:
    """The one with a body that an object of this class has. It may come from a base that knows nothing of it."""
    inherited_as = head.ancestors.get(declared.owner)
    if inherited_as is None or declared.name == "<init>" or {"static", "private"} & set(declared.modifiers):
        return None
    wanted = (declared.signature(inherited_as.bindings), declared.signature({}))
    for method, bindings in model.methods_of(head.type, declared.name):
        is_unrelated = declared.owner not in method.owner.ancestors
        fits = method.signature(bindings) in wanted if is_unrelated else java_overrides(method, declared)
        if fits and method.at and "abstract" not in method.modifiers:
            return method
    return None


@query
def implementations(analysis: Analysis, cls: Class, method: Anchor) -> tuple[Function, ...]:
    """Below a class. `owner` is the class that has each."""
    if not method.file.endswith(".java"):
        return overrides(analysis, cls, _name(analysis, method))
    found = (implementation_in(analysis, below, method) for below in with_subclasses(analysis, [cls])[1:])
    return tuple({one.at: one for one in reversed(list(filter(None, found)))}.values())[::-1]


@query
def implementation_in(analysis: Analysis, cls: Class, method: Anchor) -> Function | None:
    name = _name(analysis, method)
    if not method.file.endswith(".java"):
        run = analysis.inspector(cls.at)
        found = run.declaration(cls, name)
        at, node = run.definition(*found) if found else (method, None)
        return Function(at, owner=cls) if type(node) is ir.Func and not is_abstract(node) else None
    typer, declared = Typer(analysis), definition_at(analysis, method.file, method.unit)
    owner = declared.owner if type(declared) is Function else None
    above, below = owner and typer.class_at(owner.at.file, owner.at.unit), typer.class_at(cls.at.file, cls.at.unit)
    for one in above.methods(name) if above and below else ():
        if below and one.at and one.at.unit == method.unit and (body := java_implementation(below, one)) and body.at:
            return Function(Anchor(body.at.file, body.at.unit, 0), owner=cls)
    return None


def _name(analysis: Analysis, method: Anchor) -> str:
    node = analysis.node(method)
    return ir.dotted(node.name) if type(node) is ir.Func else ""


def overridden_in(typer: Typer, file: str, units: list[str]) -> Iterator[tuple[Anchor, Anchor, Anchor]]:
    """For the Java classes of a file, anonymous ones too: each inherited declaration, its override, and the class."""
    symbols = (
        one for unit in units for use in typer.unit(file, unit).uses if use.kind == "declaration" for one in use.symbols
    )
    heads = (one.owner if isinstance(one, model.Method) else one for one in symbols)
    for head in dict.fromkeys(one for one in heads if isinstance(one, model.Class) and one.kind != "variable"):
        for above in (one for one in head.ancestors if one.at and one is not head):
            for declared in (method for name in list(above.method_names()) for method in above.methods(name)):
                body = java_implementation(head, declared) if declared.at else None
                if declared.at and head.at and body and body.at:
                    yield declared.at, body.at, head.at


def subclass_looked_up(analysis: Analysis, call: Anchor, declared: Class) -> Class | None:
    """The subclass that names a call's receiver, as in `actions.get(Rename.key).run()` or `tools.get(Saw).run()`."""
    path = analysis.nodes_down_to(call)
    callee = path[-1].callee if path and type(path[-1]) is ir.Call else None
    receiver = callee.obj if type(callee) is ir.Member else None
    if type(receiver) is ir.Name and type(binder := local_binders(path).get(receiver.id)) is ir.Assign:
        receiver = binder.value
    if type(receiver) is not ir.Call or len(receiver.args) != 1:
        return None
    key = receiver.args[0].obj if type(receiver.args[0]) is ir.Member else receiver.args[0]
    if type(key) is not ir.Name or key.id in local_binders(path):
        return None
    run = analysis.inspector(call)
    named = run.global_value(call.file, key.id)
    return named if type(named) is Class and declared in run.info(named).lineage[1:] else None
