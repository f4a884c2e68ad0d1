"""Field runs: the interpreter, with the schema libraries' rules laid over the ordinary ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_CALLS_ASIDE, MAX_STEPS_ASIDE
from seamline.base.memo import query, recursive_query
from seamline.domain.facts import Model, Outcome, SomeFact
from seamline.domain.frames import Mode
from seamline.domain.schemas import ANY, Column, Contract, Named, Schema
from seamline.domain.values import (
    RUNTIME,
    Applied,
    Cause,
    Choice,
    Decision,
    External,
    Function,
    Instance,
    Record,
    Seq,
    Unknown,
    Value,
    is_nothing,
    options,
)
from seamline.interpreter.engine import Interpreter
from seamline.interpreter.entry_points import finish, run_unit
from seamline.interpreter.globals import global_meaning, member_symbol
from seamline.interpreter.state import BlankCall, CallSummary
from seamline.rules.analysis import Analysis
from seamline.rules.schemas.exchanges import Typed, holds_response, is_whole_response, parts_in
from seamline.rules.schemas.handlers import holds_request, leaks
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary, schema_in, written_function
from seamline.rules.writers import units_mentioning
from seamline.semantics.names import module_scope
from seamline.semantics.symbols import Declared, ModuleSymbol
from seamline.semantics.users import Mention
from seamline.source.paths import language_of
from seamline.syntax import ir

_MAX_ALIASES = 20
_NOT_FOLLOWED = Unknown("a call far from the request", cause=Cause.BUDGET)


class FieldRun(Interpreter, FieldContext):
    """Values that ordinary runs share were made without the schema rules, so those that need them are made anew."""

    def __init__(self, analysis: Analysis, mode: Mode, entry: Anchor) -> None:
        super().__init__(analysis, mode, entry)
        self.rules = analysis.rules.with_schemas
        self.returns_response = False  # a function of the entry point hands a response to its caller
        self._is_serving, self._calls_aside = False, 0
        self._handler: Anchor | None = None
        self._reread_names: dict[tuple[str, str], tuple[Value, Value]] = {}
        self._gathering: list[tuple[int, list[Value]]] = []

    def observe(self, at: Anchor, serve: Callable[[FieldContext], Value]) -> tuple[Value, Outcome]:
        run, results = FieldRun(self.analysis, Mode.REQUESTS, at), list[Value]()
        run._is_serving, run._handler = True, written_function(self.analysis, at)
        run.frames.append(run.frame_at(at))
        run.stack = (at,)  # or branches that the request's method rules out would run too

        def work() -> None:
            results.append(serve(run))
            run.run_unrun(run.frames[0].escaped, RUNTIME)

        outcome = finish(run, work)
        return results[0] if results else RUNTIME, outcome

    @property
    def is_conditional(self) -> bool:
        """The body of a `try` runs as one of several arms too, but is no condition."""
        around = (node for at in self.stack for node in self.analysis.nodes_down_to(at))
        return self.doubt > sum(type(node) is ir.Try for node in around)

    def call(
        self,
        callee: Value,
        arguments: Sequence[Value] = (),
        keywords: dict[str, Value] | None = None,
        at: Anchor | None = None,
        rest: Unknown | None = None,
    ) -> Value:
        is_opaque = type(callee) is Unknown and callee.wraps is None
        if is_opaque or (type(callee) is External and callee.path not in _schema_rules(self.analysis)):
            self.emit(*leaks(*arguments, *(keywords or {}).values()))
        if type(callee) is Unknown and callee.wraps is not None and not arguments:
            rest = rest or RUNTIME  # the wrapper may supply them, as a form's `handleSubmit(send)()` does
        return super().call(callee, arguments, keywords, at, rest)

    def spread_into(self, result: Record, source: Value) -> None:
        self.emit(*leaks(source, depth=0))
        super().spread_into(result, source)

    def decide(self, value: Value) -> Decision:
        """A handler's contract must hold under every setting, and not only the default ones."""
        holds, setting = (True, "") if schema_in(value) or is_whole_response(value) else super().decide(value)
        return (None, "") if setting and self._is_serving else (holds, setting)

    @property
    def is_off_course(self) -> bool:
        return any(frame.has_returned for frame in self.frames)

    def field_effects(self, kind: type[SomeFact], word: str) -> list[SomeFact]:
        units = units_mentioning(self.analysis, self.dialect.language, word) if self.mode is Mode.REQUESTS else ()
        logged = (fact for unit in units for fact in _field_effects(self.analysis, unit).of(kind))
        return [*logged, *(fact for fact in self.facts if isinstance(fact, kind))]

    @contextmanager
    def callback_results(self) -> Iterator[list[Value]]:
        results: list[Value] = []
        self._gathering.append((len(self.frames), results))
        try:
            yield results
        finally:
            self._gathering.pop()

    def enter(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        """Notes the types that a function declares for the responses that it is given or returns."""
        if self._is_serving:
            return self._enter_serving(function, arguments, keywords, rest)
        result, node, at = super().enter(function, arguments, keywords, rest), self.node_of(function), function.at
        if self._gathering and self._gathering[-1][0] == len(self.frames):
            self._gathering[-1][1].append(result)
        if self.mode is Mode.REQUESTS:
            for value, written in (
                *zip(arguments, (param.type for param in node.params), strict=False),
                (result, node.returns),
            ):
                self._note_type(value, at, written)
            self.returns_response |= not self.stack and holds_response(result)
        return result

    def _enter_serving(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        """A call that is not handed the request can only build the response, so it is followed only so far.

        What is not followed is unknown, which leaves a schema open and never makes it wrong.
        """
        given = (*arguments, *keywords.values())
        is_handler = function.at == self._handler
        is_aside = len(self.frames) > 1 and not is_handler and not any(map(holds_request, given))
        is_late = self.steps > MAX_STEPS_ASIDE and not self._may_respond(function)
        if is_aside and (self._calls_aside >= MAX_CALLS_ASIDE or is_late):
            for record in (one for value in given for one in options(value) if type(one) is Record and self.owns(one)):
                record.rest = record.rest or RUNTIME
            return self.give_up(_NOT_FOLLOWED, arguments, keywords)
        self._calls_aside += is_aside
        try:
            return super().enter(function, arguments, keywords, rest)
        finally:
            self._calls_aside -= is_aside

    def _may_respond(self, function: Function) -> bool:
        """A helper that makes a failure's response must be seen to, or the route's would be unknown."""
        return function.scope is not None or self.mentions(function, *_response_words(self.analysis))

    def textual(self, value: Value) -> Value:
        """A contract does not depend on which text a handler builds, and alternatives multiply."""
        return RUNTIME if self._is_serving and type(value) is Choice else super().textual(value)

    def set_member(self, target: Value, name: str, value: Value) -> bool:
        declared = self.declaration(target.cls, name) if type(target) is Instance and holds_response(value) else None
        if declared and type(declared[1]) is ir.Assign:
            self._note_type(value, declared[0].at, declared[1].type)
        return super().set_member(target, name, value)

    def _note_type(self, value: Value, unit: Anchor, written: ir.Node | None) -> None:
        if written is not None:
            at = Anchor(unit.file, unit.unit, written.n)
            self.emit(*(Typed(part, at, members) for part, members in parts_in(value)))

    def expand(self, schema: Schema) -> Schema:
        return expand(self.analysis, schema)

    def schema_of_object(self, value: Value) -> Schema:
        readers = (reader for library in schema_libraries(self.analysis) for reader in library.instance_readers)
        known = (reader(self, value) for reader in readers) if type(value) is Instance else (schema_in(value),)
        return next(filter(None, known), ANY)

    def global_value(self, file: str, name: str) -> Value:
        value = super().global_value(file, name)
        known = self._reread_names.get((file, name))
        if known is None or known[0] is not value:
            fresh = self._reread(value, global_meaning(self.analysis, file, name)) if self._is_stale(value) else value
            known = self._reread_names[file, name] = value, fresh
        return known[1]

    def module_member(self, file: str, dotted: str, name: str) -> Value:
        value = super().module_member(file, dotted, name)
        if not self._is_stale(value):
            return value
        return self._reread(value, member_symbol(self.analysis, ModuleSymbol(file, dotted), name))

    def shared_call(self, call: BlankCall) -> None:
        return None

    def call_summary(self, function: Function, on_instance: bool) -> CallSummary:
        """A contract cannot rest on a summary, which holds under the default settings and knows no response or row."""
        summary = super().call_summary(function, on_instance)
        if summary.silent is None or not self._is_serving:
            return summary
        results = options(summary.silent.result)
        if is_nothing(summary.silent.result):
            return replace(summary, silent=replace(summary.silent, result=RUNTIME))
        made = (one.library for one in results if type(one) is Unknown)
        is_data = any(isinstance(one, Record | Seq) for one in results)
        return replace(summary, silent=None) if is_data or _schema_rules(self.analysis).intersection(made) else summary

    def _is_stale(self, value: Value, depth: int = 2) -> bool:
        """Whether it is a type, or holds the result of a call for which only a schema library has a rule."""
        if type(value) is Unknown:
            return not value.library or value.library.startswith(_reread_packages(self.analysis))
        if isinstance(value, Record | Seq | Choice) and depth:
            inner = (
                islice(value.fields.values(), 50)
                if type(value) is Record
                else value.every
                if type(value) is Seq
                else ()
            )
            held = value.options if type(value) is Choice else inner
            return any(self._is_stale(item, depth - 1) for item in held if type(item) is not Unknown or item.library)
        if type(value) is Instance:
            return not _remade_bases(self.analysis).isdisjoint(self.info(value.cls).externals)
        return type(value) is Applied

    def _reread(self, value: Value, symbol: object) -> Value:
        fresh = _assigned_value(self.analysis, symbol) if type(symbol) is Declared else None
        if type(value) is Record and type(fresh) is Record and value.fields.keys() - fresh.fields.keys():
            return replace(fresh, fields=value.fields | fresh.fields)  # later statements have added keys
        return value if fresh is None or type(fresh) is Unknown else fresh


def inspector(analysis: Analysis, at: Anchor) -> FieldRun:
    """A field run for looking at declarations. It records nothing."""
    run = FieldRun(analysis, Mode.VALUE, at)
    run.quiet = 1
    run.frames.append(run.frame_at(at))
    return run


def schema_libraries(analysis: Analysis) -> list[SchemaLibrary]:
    return [library for library in analysis.rules.with_schemas.libraries if isinstance(library, SchemaLibrary)]


@recursive_query(Outcome())
def _field_effects(analysis: Analysis, unit: Mention) -> Outcome:
    run = FieldRun(analysis, Mode.EFFECTS, Anchor(unit.file, unit.unit, 0))
    return finish(run, lambda: run_unit(run, body=unit.in_body))


@query
def _schema_rules(analysis: Analysis) -> frozenset[str]:
    return frozenset(path for library in schema_libraries(analysis) for path in library.functions)


@query
def _response_words(analysis: Analysis) -> tuple[str, ...]:
    return tuple(word for library in schema_libraries(analysis) for word in library.response_words)


@query
def _reread_packages(analysis: Analysis) -> tuple[str, ...]:
    return tuple(package for library in schema_libraries(analysis) for package in library.rereads)


@query
def _remade_bases(analysis: Analysis) -> frozenset[str]:
    return frozenset(base for library in schema_libraries(analysis) for base in library.remakes)


@recursive_query(None)
def _assigned_value(analysis: Analysis, symbol: Declared) -> Value | None:
    """A name's value by the schema rules, if a single plain assignment gives it."""
    keys = module_scope(analysis, symbol.file).units.get(symbol.name, ())
    units = [analysis.unit(symbol.file, key) for key in keys]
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


@query
def columns_of(analysis: Analysis, model: Model) -> tuple[Column, ...]:
    """From the first library that knows the model's ORM."""
    run, columns = inspector(analysis, model.key), list[Column]()
    language = language_of(model.key.file) or "typescript"  # a schema file is Prisma's
    for library in schema_libraries(analysis):
        for reader in library.column_readers if library.language == language else ():
            if not columns:
                finish(run, partial(lambda read: columns.extend(read(run, model)), reader))
    return tuple(columns)


def port_of(analysis: Analysis, handler: Anchor) -> int | None:
    libraries = (library for library in schema_libraries(analysis) if library.language == language_of(handler.file))
    ports = (
        reader(inspector(analysis, handler), handler.file) for library in libraries for reader in library.port_readers
    )
    return next(filter(None, ports), None)
