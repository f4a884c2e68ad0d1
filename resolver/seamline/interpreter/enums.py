"""Members of enums that choose a model, as in `model_for(Kind.book)`. A table summary is kept apart for each."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.domain.values import (
    Class,
    Piece,
    Text,
    Value,
)
from seamline.interpreter.declared_types import is_enum
from seamline.interpreter.state import State
from seamline.rules.context import Project
from seamline.rules.definitions import definition_at, sole_definition
from seamline.semantics.names import lookup, member_of
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.semantics.users import nodes_mentioning
from seamline.syntax import ir


def choosing_member(run: State, value: Value, file: str) -> Text | None:
    """One that may choose a model in this file, and so tells calls apart."""
    piece = value.parts[0] if type(value) is Text and len(value.parts) == 1 else None
    if type(piece) is not Piece or piece.at is None or piece.secret:
        return None
    holder = definition_at(run.analysis, piece.at.file, piece.at.unit)
    is_member = type(holder) is Class and is_enum(run, holder)
    return Text((piece,)) if is_member and _chooses_class(run.analysis, file, piece.at.unit) else None


@query
def _chooses_class(project: Project, file: str, enum: str) -> bool:
    """Whether a unit that names the enum returns, assigns or lists one of the project's classes."""
    nodes = nodes_mentioning(project, file, enum)
    values = (node.value for node in nodes if isinstance(node, ir.Return | ir.Assign | ir.Entry))
    choices = (one for value in values for one in (ir.children(value) if type(value) is ir.Cond else (value,)))
    written = {ir.dotted(one) for one in choices} - {""}
    return any(type(_meaning(project, file, name.split("."))) is Class for name in written)


def _meaning(project: Project, file: str, names: list[str]) -> Value | None:
    symbol = lookup(project, file, names[0])
    for name in names[1:]:
        symbol = member_of(project, symbol, name) if type(symbol) is ModuleSymbol else None
    return sole_definition(project, symbol) if type(symbol) is Declared else None
