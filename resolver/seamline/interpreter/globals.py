"""What a module's names and units stand for, before any of them is evaluated."""

from __future__ import annotations

from typing import Any

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_JSON_BYTES
from seamline.base.memo import query
from seamline.domain.dialects import JAVA, dialect_of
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
from seamline.semantics.java.names import foreign_candidates, imported_member
from seamline.semantics.names import lookup, member_of, resolve_import
from seamline.semantics.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.source.formats import read_json
from seamline.syntax.units import Imported

UNDEFINED = "globalThis.undefined"


@query
def global_meaning(analysis: Analysis, file: str, name: str) -> Function | Class | External | Symbol:
    """The value of a name at a file's top level; its symbol, where the value takes evaluating."""
    symbol = _global_symbol(analysis, file, name)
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
    return Foreign(f"{dialect.builtins}.{name}")


def java_member(analysis: Analysis, file: str, name: str) -> tuple[Declared, tuple[str, ...]] | None:
    return imported_member(analysis, file, name) if file.endswith(".java") else None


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
        return text(data, Anchor.in_text(file)) if isinstance(data, str) else Const(data)

    small = len(analysis.files.text(file) or b"") < MAX_JSON_BYTES
    return converted(read_json(analysis.files, file)) if small else Unknown("a large JSON file", cause=Cause.BUDGET)
