"""What a unit or a module-level name is, as far as its header tells."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.base.memo import firewall_query, query
from seamline.domain.values import Class, Function
from seamline.rules.context import Project
from seamline.semantics.names import member_of, module_scope, resolve_module
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared, ModuleSymbol


@firewall_query
def definition_at(project: Project, file: str, unit: str) -> Function | Class | None:
    """The function, method or class that a unit is."""
    header = headers(project, file).get(unit)
    if header is None or header.kind not in ("function", "method", "class"):
        return None
    at = Anchor(file, unit, 0)
    if header.kind == "class":
        return Class(at)
    return Function(at, owner=Class(Anchor(file, header.owner, 0)) if header.owner else None)


@firewall_query
def mentions_any(project: Project, file: str, unit: str, wanted: tuple[str, ...]) -> bool:
    header = headers(project, file).get(unit)
    return header is not None and any(map(header.mentions, wanted))


def sole_definition(project: Project, symbol: Declared) -> Function | Class | None:
    """What a name is, if only definitions bind it."""
    unit = module_scope(project, symbol.file).definitions.get(symbol.name)
    return definition_at(project, symbol.file, unit) if unit else None


@query
def exported_classes(project: Project, file: str) -> tuple[tuple[str, Class], ...]:
    """By name, the classes that a script exports; none if it also exports any other value."""
    files, names = [file], set[str]()
    for one in files:  # the list grows
        scope = module_scope(project, one)
        names.update(scope.exports, scope.reexports)
        starred = (resolve_module(project, one, specifier) for specifier in scope.stars)
        files += [module.file for module in starred if type(module) is ModuleSymbol and module.file not in files]
    found = []
    for name in sorted(names):
        symbol = member_of(project, ModuleSymbol(file), name)
        definition = sole_definition(project, symbol) if type(symbol) is Declared else None
        if type(definition) is not Class:
            return ()
        found.append((name, definition))
    return tuple(found)
