"""Names that a module binds more than once. A statement sees the binding above it, not the last one."""

from __future__ import annotations

from itertools import dropwhile
from typing import NamedTuple

from seamline.base.memo import query
from seamline.semantics.names import module_scope, resolve_import
from seamline.semantics.program import Program, headers, unit_order
from seamline.semantics.symbols import Declared
from seamline.source.paths import language_of
from seamline.syntax import ir
from seamline.syntax.units import Imported


class Binding(NamedTuple):
    """`imported` is None for an assignment."""

    unit: str
    imported: Imported | None


def bindings_around(program: Program, file: str, name: str, unit: str) -> tuple[Binding | None, Binding | None]:
    """The last binding above a unit, and the next one. Both are None for a name that is bound once."""
    if not _may_be_rebound(program, file, name):
        return None, None
    order = unit_order(program, file)
    bindings = _bindings(program, file, name)
    above = [one for one in bindings if order[one.unit] < order.get(unit, len(order))]
    return above[-1] if above else None, next(iter(bindings[len(above) :]), None)


def replacing_import(program: Program, symbol: Declared) -> Binding | None:
    """An import below a Python variable's last assignment, as when settings end by importing local ones."""
    if language_of(symbol.file) != "python" or not _may_be_rebound(program, symbol.file, symbol.name):
        return None
    bindings = _bindings(program, symbol.file, symbol.name)
    return bindings[-1] if bindings and bindings[-1].imported and not all(one.imported for one in bindings) else None


def units_around(program: Program, symbol: Declared, unit: str) -> tuple[list[str], list[str]]:
    """Of those that bind or mutate the name, the ones above a unit, and the others."""
    order, keys = unit_order(program, symbol.file), module_scope(program, symbol.file).units.get(symbol.name, ())
    above = [key for key in keys if order[key] < order[unit]]
    return above, list(keys[len(above) :])


def _may_be_rebound(program: Program, file: str, name: str) -> bool:
    scope = module_scope(program, file)
    if name in scope.rebound:
        return True
    return (
        bool(scope.stars) and name in scope.bound and language_of(file) == "python" and _is_starred(program, file, name)
    )


def _is_starred(program: Program, file: str, name: str) -> bool:
    return any(
        _offers(program, file, module, name) for modules in _late_stars(program, file).values() for module in modules
    )


def _offers(program: Program, file: str, module: str, name: str) -> bool:
    """Whether a star import of the module brings a variable of this name, other than the file's own."""
    found = resolve_import(program, file, Imported(module, name, name)) if not name.startswith("_") else None
    return type(found) is Declared and found.file != file


@query
def _late_stars(program: Program, file: str) -> dict[str, list[str]]:
    """By unit, the modules that are imported with a star below the first assignment, and under no condition."""
    units = (one for one in headers(program, file).values() if one.kind in ("statement", "imports"))
    nodes = {one.key: program.unit(file, one.key) for one in dropwhile(lambda one: not one.binds, units)}
    stars = {
        key: [one.module for one in ir.walk(node) if type(one) is ir.Import and one.name == "*"]
        for key, node in nodes.items()
        if type(node) in (ir.Import, ir.Block, ir.Try)
    }
    return {key: modules for key, modules in stars.items() if modules}


@query
def _bindings(program: Program, file: str, name: str) -> tuple[Binding, ...]:
    found: list[Binding] = []
    stars = _late_stars(program, file) if language_of(file) == "python" and module_scope(program, file).stars else {}
    for header in headers(program, file).values():
        if header.kind == "statement" and name in header.binds:
            found.append(Binding(header.key, None))
        elif offering := [module for module in stars.get(header.key, ()) if _offers(program, file, module, name)]:
            found.append(Binding(header.key, Imported(offering[0], name, name)))
        elif header.kind in ("statement", "imports") and header.mentions(name):
            node = program.unit(file, header.key)
            # An import that only some setting runs replaces nothing.
            if (imported := _import_in(node, name)) and not (found and type(node) is ir.If):
                found.append(Binding(header.key, imported))
    return tuple(found)


def _import_in(node: ir.Node, name: str) -> Imported | None:
    """Of several in a row the last counts; in `try` and `except`, the first. A function's binds a name of its own."""
    if type(node) is ir.Import:
        return Imported(node.module, node.name, node.local) if node.local == name else None
    inner = () if type(node) is ir.Func else ir.children(node)
    found = (_import_in(one, name) for one in (reversed(inner) if type(node) is ir.Block else inner))
    return next(filter(None, found), None)
