"""Field runs: the interpreter, with the schema libraries' rules laid over the ordinary ones."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.base.memo import query, recursive_query
from seamline.domain.frames import Mode
from seamline.domain.schemas import ANY, Contract, Named, Schema
from seamline.domain.values import Applied, Choice, Function, Record, Seq, Unknown, Value
from seamline.interpreter.engine import Interpreter
from seamline.interpreter.entry_points import finish
from seamline.interpreter.globals import global_meaning, member_symbol
from seamline.rules.analysis import Analysis
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary
from seamline.semantics.names import module_scope
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.source.paths import language_of
from seamline.syntax import ir

_MAX_ALIASES = 20


class FieldRun(Interpreter, FieldContext):
    """Values that ordinary runs share were made without the schema rules, so those that need them are made anew."""

    def __init__(self, analysis: Analysis, mode: Mode, entry: Anchor) -> None:
        super().__init__(analysis, mode, entry)
        self.rules = analysis.rules.with_schemas

    def expand(self, schema: Schema) -> Schema:
        return expand(self.analysis, schema)

    def global_value(self, file: str, name: str) -> Value:
        value = super().global_value(file, name)
        return self._reread(value, global_meaning(self.analysis, file, name)) if self._is_stale(value) else value

    def module_member(self, file: str, dotted: str, name: str) -> Value:
        value = super().module_member(file, dotted, name)
        if not self._is_stale(value):
            return value
        return self._reread(value, member_symbol(self.analysis, ModuleSymbol(file, dotted), name))

    def shared_call(self, function: Function, arguments: Sequence[Value], rest: Unknown | None) -> Value | None:
        return None

    def _is_stale(self, value: Value, depth: int = 2) -> bool:
        """Whether it is a type, or holds the result of a call for which only a schema library has a rule."""
        if type(value) is Unknown:
            return not value.library or value.library.startswith(_reread_packages(self.analysis))
        if isinstance(value, Record | Seq | Choice) and depth:
            inner = value.fields.values() if type(value) is Record else value.every if type(value) is Seq else ()
            held = value.options if type(value) is Choice else inner
            return any(self._is_stale(item, depth - 1) for item in held if type(item) is not Unknown or item.library)
        return type(value) is Applied

    def _reread(self, value: Value, symbol: object) -> Value:
        fresh = _assigned_value(self.analysis, symbol) if type(symbol) is Declared else None
        return value if fresh is None or type(fresh) is Unknown else fresh


def inspector(analysis: Analysis, at: Anchor) -> FieldRun:
    """A field run for looking at declarations. It records nothing."""
    run = FieldRun(analysis, Mode.VALUE, at)
    run.quiet = 1
    run.frames.append(run.frame_at(at))
    return run


def schema_libraries(analysis: Analysis) -> list[SchemaLibrary]:
    return [library for library in analysis.rules.with_schemas.libraries if isinstance(library, SchemaLibrary)]


@query
def _reread_packages(analysis: Analysis) -> tuple[str, ...]:
    return tuple(package for library in schema_libraries(analysis) for package in library.rereads)


@recursive_query(None)
def _assigned_value(analysis: Analysis, symbol: Declared) -> Value | None:
    """A name's value by the schema rules, if a single plain assignment gives it."""
    units = [analysis.unit(symbol.file, key) for key in module_scope(analysis, symbol.file).units.get(symbol.name, ())]
    keys = module_scope(analysis, symbol.file).units.get(symbol.name, ())
    assignments = [
        (key, unit.value)
        for key, unit in zip(keys, units, strict=True)
        if type(unit) is ir.Assign and unit.declares != "type" and type(unit.target) is ir.Name and unit.value
    ]
    if len(assignments) != 1:
        return None
    [(key, written)] = assignments
    run, values = inspector(analysis, Anchor(symbol.file, key, 0)), list[Value]()
    is_type = language_of(symbol.file) == "python" and isinstance(written, ir.Index | ir.Binary)
    finish(run, lambda: values.append((run.type_of if is_type else run.evaluate)(written, run.frames[-1])))
    return values[0] if values else None


def expand(analysis: Analysis, schema: Schema) -> Schema:
    """What a named schema stands for. Any other is returned as it is."""
    for _ in range(_MAX_ALIASES):
        if type(schema) is not Named:
            return schema
        schema = _definition(analysis, schema)
    return ANY


@recursive_query(ANY)
def _definition(analysis: Analysis, named: Named) -> Schema:
    run, schemas = inspector(analysis, named.at), list[Schema]()
    finish(run, lambda: schemas.append(named.read(run, *named.key)))
    return schemas[0] if schemas else ANY


@query
def contract_of(analysis: Analysis, operation: Operation) -> Contract:
    """From the first library that knows the operation's framework."""
    at, contracts = operation.handler.at, list[Contract | None]()

    def read() -> None:
        for library in schema_libraries(analysis):
            for reader in library.contract_readers if library.language == language_of(at.file) else ():
                if not any(contracts):
                    contracts.append(reader(run, operation))

    run = inspector(analysis, at)
    finish(run, read)
    return next(filter(None, contracts), Contract())
