"""The evaluator, and the memoised values that its runs share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_STEPS_PER_CALL
from seamline.base.memo import query, recursive_query
from seamline.domain.classes import NO_CLASS, ClassInfo, base_classes, declarations
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT, dialect_of
from seamline.domain.facts import Assigned, Failure, Outcome, SomeFact
from seamline.domain.frames import EFFECTS, REQUESTS, RESULT, SUMMARY, VALUE, Frame, Mode, new_frame
from seamline.domain.invocations import Freezer, Invocation, Shape, thaw
from seamline.domain.texts import with_blanks_unknown
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Cause,
    Class,
    External,
    Function,
    Handle,
    Identity,
    Instance,
    Module,
    Record,
    Text,
    Unknown,
    Value,
    holds,
    is_placeholder,
    join,
)
from seamline.interpreter import (
    call_expressions,
    callees,
    calls,
    declared_types,
    entering,
    expressions,
    field_values,
    loops,
    members,
    operators,
    statements,
)
from seamline.interpreter.configured_clients import configure_client
from seamline.interpreter.entry_points import PARAMETERS, finish, run_invocation, run_unit
from seamline.interpreter.globals import (
    UNDEFINED,
    exported_whole,
    global_meaning,
    imported_symbol,
    json_value,
    member_symbol,
)
from seamline.interpreter.prototypes import PROTOTYPE
from seamline.interpreter.start_up import variable_after_start
from seamline.interpreter.state import CYCLIC, BlankCall, CallSummary, SharedCall, State
from seamline.interpreter.summaries import shared_call_from, silent_call_from
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.context import Context
from seamline.rules.definitions import definition_at, sole_definition
from seamline.rules.library import BASE, MODULE, OBJECT
from seamline.rules.routers import routers_in
from seamline.rules.setup_writers import field_writers, variable_writers
from seamline.rules.writers import assigners, is_reassigned, units_mentioning
from seamline.semantics.java.names import imported_member
from seamline.semantics.names import lookup_import, module_scope
from seamline.semantics.rebinding import Binding, bindings_around, replacing_import, units_around
from seamline.semantics.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.semantics.users import Mention
from seamline.source.paths import language_of
from seamline.source.stored_results import stored
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE, Imported


class Interpreter(State):
    """One run: the state, with the functions that work on it. Make a new one for each entry point."""

    __slots__ = ()

    typed = declared_types.typed
    refine = declared_types.refine
    type_of = declared_types.type_of
    instance_of = declared_types.instance_of
    type_arguments = declared_types.type_arguments
    member = members.member
    external_member = members.external_member
    has_member = members.has_member
    key = field_values.key
    declaration = members.declaration
    definition = members.definition
    methods = members.methods
    own_copy = members.own_copy
    class_frame = members.class_frame
    set_member = members.set_member
    enter = entering.enter
    bound = entering.bound
    give_up = entering.give_up
    escape = entering.escape
    run_unrun = entering.run_unrun
    invocation = callees.invocation
    call = calls.call
    is_callable = calls.is_callable
    apply = calls.apply
    construct = calls.construct
    decide = operators.decide
    equal = operators.equal
    operate = operators.operate
    textual = operators.textual
    merged = operators.merged
    spread_into = operators.spread_into
    index = operators.index
    execute = statements.execute
    elements = loops.elements
    bind = statements.bind
    evaluate = expressions.evaluate
    assign = expressions.assign
    sliced = expressions.sliced
    evaluate_arguments = call_expressions.evaluate_arguments
    evaluate_call = call_expressions.evaluate_call

    def global_value(self, file: str, name: str) -> Value:
        if name == self.wanted and file == self.entry.file:
            return self.module_scope(file).variables.get(name, CYCLIC)
        return self.globals.get((file, name)) or self._first_read(file, name)

    def _first_read(self, file: str, name: str) -> Value:
        """A module-level name's value. It is kept for the rest of the run, unless it depends on the statement."""
        if self.wanted and self._is_set_by_running_loop(file, name):
            return Unknown(f"`{name}`, which a loop changes")
        if self.frames and self.frames[0].file == file and (held := self._value_so_far(file, name)):
            return held
        meaning = global_meaning(self.analysis, file, name)
        value: Value
        if type(meaning) is Function or type(meaning) is External or type(meaning) is Class:
            value = meaning
        elif type(meaning) is Imported:
            value = self.imported_value(file, meaning)
        else:
            value = self._current_value(meaning)  # type: ignore[arg-type]
        if file.endswith(".java") and type(value) is External and (found := imported_member(self.analysis, file, name)):
            value = reduce(self.member, found[1], self.symbol_value(found[0]))
        self.globals[file, name] = value
        return value

    def _value_so_far(self, file: str, name: str) -> Value | None:
        """What a name that its module binds several times holds at the running statement. None: use its usual value.

        A function that the statement defines may run after the later bindings, so it gets only an import or a router.
        """
        is_building, is_direct = self.mode in (VALUE, EFFECTS), len(self.frames) == 1
        if not is_building and not (is_direct and self.mode is REQUESTS):
            return None
        unit = self.frames[0].unit
        above, below = bindings_around(self.analysis, file, name, unit)
        if above is None:
            return None
        is_in_decorator = is_direct and self.mode is EFFECTS
        is_run_in_place = is_in_decorator or definition_at(self.analysis, file, unit) is None
        if above.imported and is_run_in_place:
            return self.imported_value(file, above.imported)
        if below is None or (below.imported and above.imported):
            return None
        earlier = _value_before(self.analysis, Declared(file, name), below.unit)
        is_read_now = is_run_in_place and is_direct and not is_placeholder(earlier)
        return earlier if is_read_now or (is_building and routers_in(self, earlier)) else None

    def _is_set_by_running_loop(self, file: str, name: str) -> bool:
        """Its value would take running the same loop, which would ask for the name that is being worked out."""
        top = self.frames[0] if self.frames else None
        if top is None or top.file != file or not self.iterations:
            return False
        loop = self.analysis.unit(file, top.unit)
        targets = (one.target for one in ir.walk(loop) if type(one) is ir.Assign) if type(loop) is ir.Loop else ()
        return any(type(target) is ir.Name and target.id == name for target in targets)

    def _current_value(self, symbol: Symbol | None) -> Value:
        if type(symbol) is not Declared:
            return self.symbol_value(symbol)
        value = name_value(self.analysis, symbol)
        if is_placeholder(value) and is_reassigned(self.analysis, symbol):
            later = self.assigned(symbol.file, symbol.name, symbol.file)
            if self.mode not in (VALUE, EFFECTS):
                return join(
                    [*[one for one in later if not is_placeholder(one)], Unknown(f"`{symbol.name}`, which changes")]
                )
        elif type(value) is Record and self.mode is REQUESTS and is_reassigned(self.analysis, symbol):
            return with_blanks_unknown(variable_after_start(self, symbol, value))
        elif type(value) is Text and self.mode is REQUESTS and assigners(self.analysis, symbol.file, symbol.name):
            return variable_after_start(self, symbol, value)
        return value

    def symbol_value(self, symbol: Symbol | None) -> Value:
        if type(symbol) is Foreign and symbol.path != UNDEFINED:
            path, _, name = self.rules.canonical(symbol.path).rpartition(".")
            return self.external_member(path, name, None, None) if path else External(name)
        match symbol:
            case Declared():
                return name_value(self.analysis, symbol)
            case ModuleSymbol():
                if symbol.file.endswith(".json"):
                    return json_value(self.analysis, symbol.file)
                return Module(symbol.file, symbol.dotted)
            case Foreign():
                return NOTHING
        return Unknown("a name that no module defines")

    def imported_value(self, file: str, imported: Imported) -> Value:
        symbol = imported_symbol(self.analysis, file, imported)
        if symbol is None and (module := exported_whole(self.analysis, file, imported)):
            return self.module_member(module.file, "", imported.name)
        return self.symbol_value(symbol)

    def module_member(self, file: str, dotted: str, name: str) -> Value:
        symbol = member_symbol(self.analysis, ModuleSymbol(file, dotted), name)
        if symbol is None and language_of(file) == "typescript" and name != WHOLE_MODULE:
            whole = self.module_member(file, dotted, WHOLE_MODULE)
            return whole if name == "default" else self.member(whole, name)
        if symbol is None and (rule := self.rules.attributes.get(f"{MODULE}.{name}")):
            return self.apply(rule, f"{MODULE}.{name}", Module(file, dotted), None) or RUNTIME
        return self._current_value(symbol)

    def info(self, cls: Class) -> ClassInfo:
        found: ClassInfo | None = self.cache.get(cls)
        if found is None:
            self.cache[cls] = NO_CLASS
            found = self.cache[cls] = _class_info(self.analysis, cls) if cls.scope is None else self.describe(cls)
        return found

    def describe(self, cls: Class) -> ClassInfo:
        node = self.analysis.node(cls.at)
        if type(node) is not ir.ClassDef:
            return NO_CLASS
        frame = self.frame_at(cls.at, cls.scope)
        if "." in cls.at.unit and not cls.at.node:  # an inner class sees its siblings
            frame = self.class_frame(Class(Anchor(cls.at.file, cls.at.unit.rpartition(".")[0], 0)))
            frame.unit = cls.at.unit
        written = node.bases + (node.interfaces if frame.dialect.implicit_this else ())
        bases = tuple(self.type_of(base, frame) for base in written if type(base) is not ir.Keyword)
        bases += tuple(self._decorator_bases(node, frame)) if frame.dialect.explicit_self else ()
        lineage: list[Class] = [cls]
        externals: list[str] = []
        for base in (one for value in bases for one in base_classes(value)):
            info = self.info(base) if isinstance(base, Class) else ClassInfo(node, externals=(base,))
            # A shared ancestor comes after all that inherit from it.
            lineage = [known for known in lineage if known == cls or known not in info.lineage]
            lineage += [ancestor for ancestor in info.lineage if ancestor != cls]
            externals += info.externals
        if frame.dialect is JAVA:
            externals = [*(path for path in externals if path != OBJECT), OBJECT]
        return ClassInfo(node, bases, tuple(lineage), tuple(dict.fromkeys(externals)), declarations(node.members))

    def _decorator_bases(self, node: ir.ClassDef, frame: Frame) -> Iterator[Value]:
        for decorator in node.decorators:
            callee = self.evaluate(decorator.callee if type(decorator) is ir.Call else decorator, frame)
            if type(callee) is External and (rule := self.rules.functions.get(path := f"{callee.path}.{BASE}")):
                yield self.apply(rule, path, None, None) or RUNTIME

    def class_field(self, cls: Class, name: str) -> Value:
        if cls.scope is not None:
            return field_values.class_field(self, cls, name)
        return _class_field(self.analysis, cls, name)

    def module_level_properties(self, function: Anchor) -> Record | None:
        is_being_built = self.mode is VALUE and (self.entry.file, self.wanted) == (function.file, function.unit)
        return None if is_being_built else _module_level_properties(self.analysis, function)

    def result_of(self, invocation: Invocation) -> Value:
        shape = _result(self.analysis, invocation)
        return RUNTIME if shape is None else thaw(shape, self.token)

    def call_summary(self, function: Function, on_instance: bool) -> CallSummary:
        return _call_summary(self.analysis, function, on_instance)

    def shared_call(self, call: BlankCall) -> SharedCall | None:
        return _shared_call(self.analysis, call)

    def assigned(self, target: Identity | Anchor | str, name: str, near: str) -> list[Value]:
        last = name.rpartition(".")[2]
        if target == near:
            entries = variable_writers(self.analysis, near, last)
        elif type(target) is Identity and self.analysis.files.is_test(target.at.file):
            entries = ()  # assigners are sought in the application's code, which cannot reach a test's object
        else:
            made = target.at if isinstance(target, Identity) else target if isinstance(target, Anchor) else None
            holder = EntryPoint(made.file, made.unit) if made else None
            entries = field_writers(self.analysis, last, holder) if language_of(near) == "typescript" else ()
        found = self._logged(Assigned, entries)
        return [fact.value for fact in found if fact.name == name and fact.target == target]

    def effects(self, kind: type[SomeFact], word: str) -> list[SomeFact]:
        """The facts of this kind that this run, and every entry point that mentions the word, has logged."""
        return self._logged(kind, units_mentioning(self.analysis, self.dialect.language, word))

    def _logged(self, kind: type[SomeFact], entries: tuple[Mention, ...]) -> list[SomeFact]:
        own = [fact for fact in self.facts if isinstance(fact, kind)]
        if self.mode in (VALUE, EFFECTS):  # these feed the logs, so they cannot read them
            return own
        return [fact for entry in entries for fact in effects_of(self.analysis, entry).of(kind)] + own


@recursive_query(CYCLIC)
def name_value(analysis: Analysis, symbol: Declared) -> Value:
    """A module-level name, from just the statements that bind or mutate it."""
    if definition := sole_definition(analysis, symbol):
        return definition
    if (late := replacing_import(analysis, symbol)) and late.imported:
        return _value_after(analysis, symbol, units_around(analysis, symbol, late.unit)[1], late)
    return _value_after(analysis, symbol, module_scope(analysis, symbol.file).units.get(symbol.name, ()))


@recursive_query(CYCLIC)
def _value_before(analysis: Analysis, symbol: Declared, unit: str) -> Value:
    keys = units_around(analysis, symbol, unit)[0]
    return _value_after(analysis, symbol, keys) if keys else RUNTIME


def _imported_start(run: State, symbol: Declared, late: Binding | None) -> Value | None:
    """What an import gives a name before its module's statements change it."""
    analysis = run.analysis
    if late and late.imported:
        return run.imported_value(symbol.file, late.imported)
    inherited = lookup_import(analysis, symbol.file, symbol.name)
    # Modules that import each other with a star lead back to it. One that an import replaces has no start.
    if not inherited or inherited == symbol or replacing_import(analysis, symbol):
        return None
    if type(inherited) is Declared and (back := replacing_import(analysis, inherited)) and back.imported:
        is_mutual = imported_symbol(analysis, inherited.file, back.imported) == symbol
        return _value_before(analysis, inherited, back.unit) if is_mutual else run.symbol_value(inherited)
    return run.symbol_value(inherited)


def _value_after(analysis: Analysis, symbol: Declared, keys: Sequence[str], late: Binding | None = None) -> Value:
    file, name = symbol.file, symbol.name
    run = Interpreter(analysis, VALUE, Anchor(file, late.unit if late else keys[0], 0))
    run.wanted, run.quiet = name, 1
    variables = run.module_scope(file).variables
    if start := _imported_start(run, symbol, late):
        variables[name] = run.copy_of(start)

    def work_out() -> None:
        _run_statements(run, file, keys)
        configure_client(run, file, name)

    if failures := finish(run, work_out).of(Failure):
        return Unknown(f"lost to a fault: {failures[0].message}", cause=Cause.FAULT)
    return variables.get(name) or Unknown(f"`{name}`, which is bound on no path that we follow")


@recursive_query(None)
def _module_level_properties(analysis: Analysis, function: Anchor) -> Record | None:
    file, name = function.file, function.unit
    keys = [key for key in module_scope(analysis, file).units.get(name, ()) if key != name]
    if not keys:
        return None
    run = Interpreter(analysis, VALUE, function)
    run.wanted, run.quiet = name, 1
    is_class = type(definition_at(analysis, file, name)) is Class
    run.module_scope(file).variables[name] = Class(function) if is_class else Function(function)
    finish(run, lambda: _run_statements(run, file, keys))
    held: Record | None = run.cache.get((PROTOTYPE, function))
    return held


def _run_statements(run: State, file: str, keys: Sequence[str]) -> None:
    """Those of a module that bind or mutate the wanted name."""
    variables = run.module_scope(file).variables
    for key in keys:
        frame = new_frame(file, key, run.module_scope(file))
        run.frames[:] = [frame]
        node = run.analysis.unit(file, key)
        if found := definition_at(run.analysis, file, key):
            variables.setdefault(run.wanted, found)
        elif run.wanted not in variables or type(node) is not ir.Assign or node.declares != "type":
            run.execute((node,), frame)


@recursive_query(NO_CLASS)
def _class_info(analysis: Analysis, cls: Class) -> ClassInfo:
    return Interpreter(analysis, VALUE, cls.at).describe(cls)


@recursive_query(CYCLIC)
def _class_field(analysis: Analysis, cls: Class, name: str) -> Value:
    run = Interpreter(analysis, VALUE, cls.at)
    run.quiet = 1
    return field_values.class_field(run, cls, name)


@recursive_query(Outcome())
def effects_of(analysis: Analysis, entry: Mention) -> Outcome:
    """An entry point's ordered log of registrations and changes."""
    run = Interpreter(analysis, EFFECTS, Anchor(entry.file, entry.unit, 0))
    return finish(run, lambda: run_unit(run, body=entry.in_body))


@recursive_query(None)
def _shared_call(analysis: Analysis, call: BlankCall) -> SharedCall | None:
    run, result, outcome = _run_alone(analysis, call, None)
    return None if result is None or run.changes_arguments else shared_call_from(call, result, outcome)


@recursive_query(CallSummary())
def _call_summary(analysis: Analysis, function: Function, on_instance: bool) -> CallSummary:
    run, result, outcome = _run_alone(analysis, BlankCall(REQUESTS, function), PARAMETERS, on_instance=on_instance)
    if result is None:
        return CallSummary()
    node, is_script = run.node_of(function), dialect_of(function.at.file) is SCRIPT
    silent = silent_call_from(node, result, outcome, is_script=is_script, changes_arguments=run.changes_arguments)
    return CallSummary(silent, not run.changes_arguments and not holds(result, (Handle, Instance)), run.fills_arguments)


def _run_alone(
    analysis: Analysis, call: BlankCall, rest: Unknown | None, *, on_instance: bool = False
) -> tuple[State, Value | None, Outcome]:
    """The result is None after a fault."""
    function, results = call.function, list[Value]()
    run = Interpreter(analysis, call.mode, Anchor(function.at.file, "", 0))
    run.stack, run.limit, run.quiet = (function.at,), MAX_STEPS_PER_CALL, int(call.mode is VALUE)
    run.is_for_summary = True
    if on_instance and type(function.this) is Class:
        function = replace(function, this=Instance(function.this, run.token, None, PARAMETERS))
    outcome = finish(run, lambda: results.append(run.enter(function, call.arguments, dict(call.keywords), rest)))
    return run, next(iter(results), None), outcome


@recursive_query(None)
def _result(analysis: Analysis, invocation: Invocation) -> Shape | None:
    run = Interpreter(analysis, RESULT, invocation.callee.at)
    run.quiet = 1
    found: list[Shape | None] = []
    freezer = Freezer(run.refine, run.rules.query_keys, names=dialect_of(invocation.callee.at.file) is not PYTHON)
    finish(run, lambda: found.append(freezer.freeze(run_invocation(run, invocation))))
    return found[0] if found else None


@query
@stored
def summary(analysis: Analysis, invocation: Invocation) -> Outcome:
    """The tables that a call uses directly, and the calls that it makes."""
    run = Interpreter(analysis, SUMMARY, invocation.callee.at)
    outcome = finish(run, lambda: run_invocation(run, invocation))
    return Outcome(
        tuple(dict.fromkeys(fact for fact in outcome.facts if type(fact) is not Assigned)), 0, outcome.exhausted
    )


class Engine(Analysis):
    """A project with the interpreter that runs it."""

    def new_run(self, mode: Mode, at: Anchor, *, may_build_routes: bool = False) -> Context:
        return Interpreter(self, mode, at, may_build_routes=may_build_routes)

    def inspector(self, at: Anchor) -> Context:
        run = Interpreter(self, VALUE, at)
        run.quiet = 1
        run.frames.append(run.frame_at(at))
        return run

    def name_value(self, symbol: Declared) -> Value:
        return name_value(self, symbol)

    def effects_of(self, unit: Mention) -> Outcome:
        return effects_of(self, unit)
