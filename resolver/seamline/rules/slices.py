"""The value of one expression inside a function, from just the local declarations that it depends on.

Running a whole component to learn what `utils` or `trpc` holds would cost far more, and could run out of budget.
Parameters are unknown, with their declared types. Assignments after a declaration are not seen.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from seamline.base.anchors import Anchor
from seamline.domain.frames import Frame
from seamline.domain.values import RUNTIME, Function, Unknown, Value, unwrapped
from seamline.rules.callers import EntryPoint
from seamline.rules.context import Context, Project
from seamline.rules.definitions import definition_at
from seamline.semantics.names import lookup, module_scope
from seamline.semantics.symbols import Declared
from seamline.syntax import ir
from seamline.syntax.search import cached_by_node

_MAX_DECLARATIONS = 40
_SCOPES = frozenset({ir.Func, ir.Block, ir.If, ir.Loop, ir.Try})
Binder = ir.Assign | ir.Param | ir.Func | ir.Import | ir.Loop | ir.ClassDef


def value_at(run: Context, at: Anchor) -> Value:
    """What the expression at an anchor evaluates to."""
    path = run.project.nodes_down_to(at)
    if not path:
        return RUNTIME
    frame = frame_for(run, at, path)
    with run.within(frame):
        return run.evaluate(path[-1], frame)


def frame_for(run: Context, at: Anchor, path: Sequence[ir.Node]) -> Frame:
    """A frame that holds the local variables which the last node of `path` reads."""
    definition = definition_at(run.project, at.file, at.unit)
    owner = definition.owner if isinstance(definition, Function) else definition
    frame = run.frame_at(at, run.inner_scope(run.module_scope(at.file)))
    if owner is not None:
        frame.this, frame.owner = run.instance_of(owner), owner
    with run.within(frame):
        _bind_names_in(run, path[-1], frame, local_binders(path), set())
    return frame


def _bind_names_in(run: Context, node: ir.Node, frame: Frame, visible: dict[str, Binder], bound: set[int]) -> None:
    """`bound` holds the numbers of the declarations that have been run."""
    for name in (one.id for one in ir.walk(node) if type(one) is ir.Name):
        binder = visible.get(name)
        if binder is None or binder.n in bound:
            continue
        bound.add(binder.n)
        for bound_name in names_bound_by(binder):
            frame.scope.variables[bound_name] = Unknown(f"the variable `{bound_name}`")
        if len(bound) <= _MAX_DECLARATIONS:
            if type(binder) is ir.Assign and binder.value is not None:
                _bind_names_in(run, binder.value, frame, visible, bound)
            _declare(run, binder, frame)


def local_binders(path: Sequence[ir.Node]) -> dict[str, Binder]:
    """The declarations inside the unit that are in scope at the end of `path`, by name."""
    binders: dict[str, Binder] = {}
    for holder in path[:-1]:
        if type(holder) in _SCOPES:
            binders |= _binders_of(holder)
    return binders


@cached_by_node
def _binders_of(holder: ir.Node) -> dict[str, Binder]:
    own = [holder] if type(holder) is ir.Loop else []
    return {name: one for one in (*own, *_declared_in(holder)) for name in names_bound_by(one)}


def _declared_in(holder: ir.Node) -> Iterator[Binder]:
    for child in ir.children(holder):
        if type(child) is ir.Block and all(isinstance(one, ir.Assign | ir.Import) for one in child.body):
            yield from _declared_in(child)  # one statement with several declarations
        elif isinstance(child, ir.Param | ir.Import | ir.Assign) or (
            isinstance(child, ir.Func | ir.ClassDef) and "declared" in child.modifiers
        ):
            yield child


def names_bound_by(binder: Binder) -> list[str]:
    if isinstance(binder, ir.Func | ir.ClassDef):
        return [binder.name.id] if binder.name else []
    if isinstance(binder, ir.Import):
        return [binder.local] if binder.local else []
    return [name.id for name in ir.bound_names(binder.target)] if binder.target else []


def _declare(run: Context, binder: Binder, frame: Frame) -> None:
    if type(binder) is ir.Param:
        if ir.dotted(binder.target) == "self" and frame.dialect.explicit_self and frame.this:
            frame.scope.variables["self"] = frame.this
        else:
            run.execute((_declaration_of(binder.target, None, binder.type),), frame)
    elif type(binder) is ir.Assign:
        run.execute((_declaration_of(binder.target, binder.value, binder.type),), frame)
    elif type(binder) is not ir.Loop:
        run.evaluate(binder, frame)


def _declaration_of(target: ir.Node, value: ir.Node | None, declared: ir.Node | None) -> ir.Assign:
    return ir.Assign(target.n, target, value or ir.Other(target.n, "unknown"), type=declared, declares="const")


def referenced_unit(project: Project, at: Anchor) -> EntryPoint | None:
    """The module-level function or constant, or the method, that the name or member at an anchor refers to."""
    path = project.nodes_down_to(at)
    if path and type(name := path[-1]) is ir.Name:
        symbol = None if name.id in local_binders(path) else lookup(project, at.file, name.id)
        units = module_scope(project, symbol.file).units.get(symbol.name) if type(symbol) is Declared else None
        return EntryPoint(symbol.file, units[-1]) if units and type(symbol) is Declared else None
    value = unwrapped(value_at(project.inspector(at), at))
    if type(value) is Function and type(definition_at(project, value.at.file, value.at.unit)) is Function:
        return EntryPoint(value.at.file, value.at.unit) if value.at.node == 0 else None
    return None
