"""Which definition a written name means, and what a class descends from: by scopes alone, in any language."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from seamline.base.memo import query
from seamline.semantics import names
from seamline.semantics.java.names import imported_member
from seamline.semantics.program import Program, headers
from seamline.semantics.symbols import Declared, ModuleSymbol, Symbol
from seamline.source.paths import language_of
from seamline.syntax import ir


class UnitId(NamedTuple):
    file: str
    key: str


def unit_of(program: Program, symbol: Symbol | None) -> UnitId | None:
    """The last that binds it, since overloads precede their implementation."""
    if not isinstance(symbol, Declared):
        return None
    known = headers(program, symbol.file)
    keys = [
        key
        for key in names.module_scope(program, symbol.file).units.get(symbol.name, ())
        if symbol.name in known[key].binds
    ]
    return UnitId(symbol.file, keys[-1]) if keys else None


def resolve(program: Program, within: UnitId, dotted: str) -> UnitId | None:
    """None for whatever the workspace does not define."""
    file, (first, *rest) = within.file, dotted.split(".")
    found = _inner_java_type(program, within, first) if language_of(file) == "java" else None
    if found is None:
        symbol = names.lookup(program, file, first)
        while rest and isinstance(symbol, ModuleSymbol):
            symbol = names.member_of(program, symbol, rest.pop(0))
        found = unit_of(program, symbol)
    if found is None:
        return None
    key = ".".join((found.key, *rest))
    return UnitId(found.file, key) if key in headers(program, found.file) else None


def _inner_java_type(program: Program, within: UnitId, name: str) -> UnitId | None:
    known, outer = headers(program, within.file), within.key
    while outer in known:
        if (inner := known.get(f"{outer}.{name}")) and inner.kind == "class":
            return UnitId(within.file, inner.key)
        outer = known[outer].owner
    path = imported_member(program, within.file, name)
    return UnitId(path[0].file, ".".join((path[0].name, *path[1]))) if path else None


def defined_by(program: Program, unit: UnitId) -> ir.ClassDef | ir.Func | None:
    """Also behind `const name = ...` and `type Name = ...`."""
    node: ir.Node | None = program.unit(*unit)
    if isinstance(node, ir.Assign):
        node = node.type if node.declares == "type" else node.value
    return node if isinstance(node, ir.ClassDef | ir.Func) else None


def base_names(definition: ir.ClassDef) -> Iterator[str]:
    """As written, less type arguments. A base that is computed has the name of what computes it."""
    for base in definition.bases + definition.interfaces:
        while isinstance(base, ir.Index | ir.Call):
            base = base.obj if isinstance(base, ir.Index) else base.callee
        if name := ir.dotted(base):
            yield name


class Ancestry(NamedTuple):
    """`foreign` holds the last names of the bases, at any depth, that the workspace does not define."""

    parents: tuple[UnitId, ...]
    ancestors: tuple[UnitId, ...]
    foreign: frozenset[str]


@query
def ancestry(program: Program, cls: UnitId) -> Ancestry:
    lineage, foreign = [cls], set()
    parents: list[UnitId] = []
    for one in lineage:
        definition = defined_by(program, one)
        for name in base_names(definition) if isinstance(definition, ir.ClassDef) else ():
            base = resolve(program, one, name)
            if base is None or base == one or not isinstance(defined_by(program, base), ir.ClassDef):
                foreign.add(name.rpartition(".")[2])
            elif base not in lineage:
                lineage.append(base)
                parents += [base] if one == cls else []
    return Ancestry(tuple(parents), tuple(lineage[1:]), frozenset(foreign))
