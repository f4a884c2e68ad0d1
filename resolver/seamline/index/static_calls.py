"""The calls that scopes and declared types bind, with no evaluation. An unresolved receiver gives none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import is_getter
from seamline.domain.dialects import dialect_of
from seamline.domain.values import Class, Function
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.definitions import sole_definition
from seamline.rules.slices import Binder, names_bound_by
from seamline.semantics.java.model import Method
from seamline.semantics.java.typer import Typer as JavaTyper
from seamline.semantics.names import lookup
from seamline.semantics.program import headers
from seamline.semantics.references.typer import Typer
from seamline.semantics.references.typers import typer_for
from seamline.semantics.symbols import Declared
from seamline.source.paths import language_of
from seamline.syntax import ir


class StaticCall(NamedTuple):
    """`at` is the called name. With several `targets`, which of them runs cannot be told."""

    at: Anchor
    targets: tuple[Anchor, ...]


class StaticCalls:
    """Valid until the next edit."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self.java = analysis, JavaTyper(analysis)
        self._typers: dict[object, Typer] = {}
        self._functions: dict[tuple[Anchor, bool], Anchor | None] = {}

    def typer(self, file: str) -> Typer:
        if (language := language_of(file)) not in self._typers:
            self._typers[language] = typer_for(self._analysis, file)
        return self._typers[language]

    def within(self, file: str, unit: str, name: str = "") -> Iterator[StaticCall]:
        """With `name`, the others may be left out."""
        if language_of(file) == "java":
            for use in self.java.unit(file, unit).calls.values():
                methods = [one for one in use.symbols if isinstance(one, Method)]
                if methods and (len(methods) > 1 or methods[0].at):
                    targets = tuple(filter(None, (one.at or one.owner.at for one in methods)))
                    # Tied with a library's overload, the one target that is ours would pass for certain.
                    yield from [StaticCall(Anchor(file, unit, use.node.n), targets)] * (len(targets) == len(methods))
            return
        for node in ir.walk(self._analysis.unit(file, unit)):
            callee = node.callee if type(node) is ir.Call else node.tag if type(node) is ir.Jsx else None
            if isinstance(callee, ir.Name | ir.Member) and name in (
                "",
                callee.id if isinstance(callee, ir.Name) else callee.name,
            ):
                at = Anchor(file, unit, callee.n)
                if targets := self._targets(at, is_element=type(node) is ir.Jsx):
                    yield StaticCall(at, targets)

    def _targets(self, at: Anchor, *, is_element: bool) -> tuple[Anchor, ...]:
        found: dict[tuple[str, str, int], Anchor] = {}
        for declared in self.typer(at.file).declarations(at):
            if (declared, is_element) not in self._functions:
                self._functions[declared, is_element] = self._function_named(declared, is_element)
            if target := self._functions[declared, is_element]:
                # Overloads share one body, which comes last.
                found[target.file, target.unit.partition("#")[0], target.node] = target
        return tuple(found.values())

    def _function_named(self, name: Anchor, is_element: bool) -> Anchor | None:
        top = self._analysis.unit(name.file, name.unit)
        for node in ir.walk(top):
            at = Anchor(name.file, name.unit, node.n)
            match node:
                case ir.Func(name=ir.Name(n=name.node)):
                    return None if is_getter(node) else at
                case ir.ClassDef(name=ir.Name(n=name.node)):
                    return self._constructor(Class(at)) if node is top else at
                case ir.Assign(target=ir.Name(n=name.node), value=held) | ir.Entry(key=ir.Str(n=name.node), value=held):
                    while is_element and type(held) is ir.Call and held.args:  # a component inside `memo` or the like
                        held = held.args[0]
                    return Anchor(name.file, name.unit, held.n) if type(held) is ir.Func else None
        return None

    def _constructor(self, cls: Class) -> Anchor:
        run = self._analysis.inspector(cls.at)
        found = run.declaration(cls, dialect_of(cls.at.file).constructor)
        return run.definition(*found)[0] if found and type(found[1]) is ir.Deferred else cls.at


@query
def calls_between(analysis: Analysis, caller: EntryPoint, callee: EntryPoint) -> tuple[Anchor, ...] | None:
    """Where the first unit calls the second by its own name. None if all its uses of that name are of others."""
    name = callee.unit.rpartition(".")[2].partition("#")[0]
    plain = _plain_calls(analysis, caller, name) if language_of(caller.file) == "python" else None
    calls = _calls_named(analysis, caller, name) if plain is None else plain
    found = tuple(
        at for at, targets in calls if any((one.file, one.unit) == (callee.file, callee.unit) for one in targets)
    )
    return found if found or not plain else None


@query
def _calls_named(analysis: Analysis, caller: EntryPoint, name: str) -> list[StaticCall]:
    return list(StaticCalls(analysis).within(caller.file, caller.unit, name))


@query
def _plain_calls(analysis: Analysis, caller: EntryPoint, name: str) -> list[StaticCall] | None:
    """If the name is only ever called, as a module's function or on a module's class. That takes no types."""
    found, uses = [], _name_uses(analysis, caller)
    if name in uses.bound or name in uses.uncalled:
        return None
    for callee in uses.callees.get(name, ()):
        root = callee.obj if type(callee) is ir.Member else callee
        symbol = lookup(analysis, caller.file, root.id) if type(root) is ir.Name and root.id not in uses.bound else None
        target = sole_definition(analysis, symbol) if type(symbol) is Declared else None
        if type(target) is Class and root is not callee:
            target = _own_method(analysis, target, name)
        elif root is not callee:
            return None
        if type(target) is not Function:
            return None
        found.append(StaticCall(Anchor(caller.file, caller.unit, callee.n), (target.at,)))
    return found


def _own_method(analysis: Analysis, cls: Class, name: str) -> Function | None:
    """One that the class itself defines, once."""
    unit, known = f"{cls.at.unit}.{name}", headers(analysis, cls.at.file)
    is_sole = unit in known and known[unit].kind == "method" and f"{unit}#2" not in known
    return Function(Anchor(cls.at.file, unit, 0)) if is_sole else None


class _NameUses(NamedTuple):
    """In one unit. A member's name counts as a name."""

    callees: dict[str, list[ir.Node]]
    uncalled: set[str]
    bound: set[str]


@query
def _name_uses(analysis: Analysis, entry: EntryPoint) -> _NameUses:
    uses, called = _NameUses({}, set(), set()), set()
    for node in ir.walk(analysis.unit(entry.file, entry.unit)):
        if type(node) is ir.Name or type(node) is ir.Member:
            name = node.name if type(node) is ir.Member else ir.dotted(node)
            if node.n in called:
                uses.callees.setdefault(name, []).append(node)
            else:
                uses.uncalled.add(name)
        elif type(node) is ir.Call:
            called.add(node.callee.n)
        elif isinstance(node, Binder):
            uses.bound.update(names_bound_by(node))
    return uses
