"""Names that a module binds more than once. A statement sees the binding above it, not the last one."""

from __future__ import annotations

from typing import NamedTuple

from seamline.base.memo import query
from seamline.semantics.names import module_scope
from seamline.semantics.program import Program, headers, unit_order
from seamline.syntax import ir
from seamline.syntax.units import Imported


class Binding(NamedTuple):
    """`imported` is None for an assignment."""

    unit: str
    imported: Imported | None


def bindings_around(program: Program, file: str, name: str, unit: str) -> tuple[Binding | None, Binding | None]:
    """The last binding above a unit, and the next one. Both are None for a name that is bound once."""
    if name not in module_scope(program, file).rebound:
        return None, None
    order = unit_order(program, file)
    bindings = _bindings(program, file, name)
    above = [one for one in bindings if order[one.unit] < order.get(unit, len(order))]
    return above[-1] if above else None, next(iter(bindings[len(above) :]), None)


@query
def _bindings(program: Program, file: str, name: str) -> tuple[Binding, ...]:
    found: list[Binding] = []
    for header in headers(program, file).values():
        if header.kind == "statement" and name in header.binds:
            found.append(Binding(header.key, None))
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
