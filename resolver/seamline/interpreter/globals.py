"""What a module's names and units stand for, before any of them is evaluated."""

from __future__ import annotations

from typing import Any

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_JSON_BYTES
from seamline.base.memo import query
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT, dialect_of
from seamline.domain.values import (
    Cause,
    Class,
    Const,
    External,
    Function,
    Record,
    Seq,
    Unknown,
    Value,
    text,
)
from seamline.rules.analysis import Analysis
from seamline.rules.definitions import sole_definition
from seamline.semantics.java.names import foreign_candidates
from seamline.semantics.names import lookup, member_of, module_scope, resolve_import, resolve_module
from seamline.semantics.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.source.formats import read_json_value
from seamline.syntax.units import WHOLE_MODULE, Imported

UNDEFINED = "globalThis.undefined"


@query
def global_meaning(analysis: Analysis, file: str, name: str) -> Function | Class | External | Symbol | Imported:
    """The value of a name at a file's top level; its symbol or its import, where the value takes evaluating."""
    symbol = _global_symbol(analysis, file, name)
    imported = module_scope(analysis, file).imports.get(name) if type(symbol) is Foreign else None
    if imported and exported_whole(analysis, file, imported):
        return imported
    if type(symbol) is Declared:
        return sole_definition(analysis, symbol) or symbol
    if type(symbol) is Foreign and symbol.path != UNDEFINED and dialect_of(file) is not JAVA:
        owner, _, last = analysis.rules.canonical(symbol.path).rpartition(".")
        path, rule = analysis.rules.member(owner, last) if owner else (last, None)
        return symbol if rule else External(path)
    return symbol


def _global_symbol(analysis: Analysis, file: str, name: str) -> Symbol:
    if symbol := lookup(analysis, file, name):
        for swap in analysis.rules.file_swaps:
            if type(symbol) is Declared and symbol.file != file and (served := swap(analysis, symbol.file)):
                return lookup(analysis, served, symbol.name) or symbol
        return symbol
    dialect = dialect_of(file)
    if symbol := analysis.ambient_symbol(file, name):
        return symbol
    if dialect is JAVA:  # which of the packages imported with a star has it, only a library's model can tell
        known = (path for path in foreign_candidates(analysis, file, name) if analysis.rules.knows(path))
        return Foreign(next(known, name if name.islower() else f"{dialect.builtins}.{name}"))
    starred = (f"{module}.{name}" for module in _starred_libraries(analysis, file)) if dialect is PYTHON else ()
    return Foreign(next(filter(analysis.rules.knows, starred), f"{dialect.builtins}.{name}"))


@query
def _starred_libraries(analysis: Analysis, file: str) -> tuple[str, ...]:
    """Those that a Python module imports with a star, itself or through the project's modules. The last comes first."""
    files, found = [file], list[str]()
    for one in files:  # the list grows
        for module in (resolve_module(analysis, one, star) for star in reversed(module_scope(analysis, one).stars)):
            if isinstance(module, Foreign):
                found.append(module.path)
            elif module.file not in files:
                files.append(module.file)
    return tuple(found)


def exported_whole(analysis: Analysis, file: str, imported: Imported) -> ModuleSymbol | None:
    """The CommonJS module from whose `module.exports` an import takes a member that no statement exports by name."""
    if not imported.name or dialect_of(file) is not SCRIPT:
        return None
    module = resolve_module(analysis, file, imported.module)
    if type(module) is not ModuleSymbol or imported_symbol(analysis, file, imported):
        return None
    return module if member_symbol(analysis, module, WHOLE_MODULE) else None


@query
def member_symbol(analysis: Analysis, module: ModuleSymbol, name: str) -> Symbol | None:
    return member_of(analysis, module, name)


@query
def imported_symbol(analysis: Analysis, file: str, imported: Imported) -> Symbol | None:
    return resolve_import(analysis, file, imported)


@query
def json_value(analysis: Analysis, file: str) -> Value:
    def converted(data: Any) -> Value:
        if isinstance(data, dict):
            return Record({key: converted(inner) for key, inner in data.items()}, None)
        if isinstance(data, list):
            return Seq(list(map(converted, data)), None)
        return text(data, Anchor.in_text(file)) if isinstance(data, str) else Const(data, is_null=data is None)

    if len(analysis.files.text(file) or b"") >= MAX_JSON_BYTES:
        return Unknown("a large JSON file", cause=Cause.BUDGET)
    return converted(read_json_value(analysis.files, file))
