"""The evaluator, and the memoised values that its runs share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from seamline.binding.java.names import foreign_candidates, imported_member
from seamline.binding.names import lookup, lookup_import, member_of, module_scope, resolve_import
from seamline.binding.program import headers
from seamline.binding.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.binding.users import Mention, mentions
from seamline.evaluation.classes import NO_CLASS, ClassInfo, base_classes, declarations
from seamline.evaluation.dialects import JAVA, SCRIPT, dialect_of
from seamline.evaluation.expressions import Expressions
from seamline.evaluation.facts import Assigned, Fact, Failure, Request
from seamline.evaluation.library import ARGUMENTS, BASE, OBJECT, ROOT, Analysis
from seamline.evaluation.machine import MAX_STEPS_PER_CALL, Frame, Mode
from seamline.evaluation.members import is_placeholder
from seamline.evaluation.shapes import Freezer, Invocation, Shape, thaw, thawed
from seamline.evaluation.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    Const,
    External,
    Function,
    Handle,
    Identity,
    Instance,
    Module,
    Origin,
    Record,
    Seq,
    Unknown,
    Value,
    holds,
    is_blank,
    join,
    origin_of,
    text,
)
from seamline.graph.anchors import Anchor
from seamline.memo import query, recursive_query
from seamline.source import words
from seamline.source.formats import read_json
from seamline.source.paths import Language, language_of
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE, Imported

PARAMETERS = Unknown("a parameter", Origin.PARAMETER)
_CYCLIC = Unknown("a value that is defined in terms of itself")
_MAX_EFFECT_FILES = 40

SomeFact = TypeVar("SomeFact", bound=Fact)


class Outcome(Struct, frozen=True):
    """What running a root found. `lacks` is who would know a receiver that it called and could not."""

    facts: tuple[Fact, ...] = ()
    lacks: int = 0
    spent: bool = False
    handles_routers: bool = False

    def of(self, kind: type[SomeFact]) -> list[SomeFact]:
        return [fact for fact in self.facts if isinstance(fact, kind)]


class Evaluator(Expressions):
    """One run. Make a new one for each root, or to inspect declarations: `Evaluator(analysis, Mode.VALUE, at)`."""

    # Names

    def global_value(self, file: str, name: str) -> Value:
        if name == self.wanted and self.root and file == self.root.file:
            return self.module_scope(file).variables.get(name, _CYCLIC)
        key = (file, name)
        value: Value | None = self._cache.get(key)
        if value is None:
            value = self._current_value(_global_symbol(self.analysis, file, name))
            if type(value) is External and (imported := _java_member(self.analysis, file, name)):
                value = reduce(self.member, imported[1], self.symbol_value(imported[0]))
            self._cache[key] = value
        return value

    def _current_value(self, symbol: Symbol | None) -> Value:
        value = self.symbol_value(symbol)
        if type(symbol) is Declared and is_placeholder(value) and _is_reassigned(self.analysis, symbol):
            later = self.assigned(symbol.file, symbol.name, symbol.file)
            if self.mode not in (Mode.VALUE, Mode.EFFECTS):
                return join(
                    [*[one for one in later if not is_placeholder(one)], Unknown(f"`{symbol.name}`, which changes")]
                )
        return value

    def symbol_value(self, symbol: Symbol | None) -> Value:
        match symbol:
            case Declared():
                return name_value(self.analysis, symbol)
            case ModuleSymbol():
                if symbol.file.endswith(".json"):
                    return _json_value(self.analysis, symbol.file)
                return Module(symbol.file, symbol.dotted)
            case Foreign(path="globalThis.undefined"):
                return NOTHING
            case Foreign():
                path, _, name = self.rules.canonical(symbol.path).rpartition(".")
                return self.external_member(path, name, None, None) if path else External(name)
        return Unknown("a name that no module defines")

    def imported_value(self, file: str, imported: Imported) -> Value:
        return self.symbol_value(_imported_symbol(self.analysis, file, imported))

    def module_member(self, file: str, dotted: str, name: str) -> Value:
        symbol = _member_symbol(self.analysis, ModuleSymbol(file, dotted), name)
        if symbol is None and language_of(file) == "typescript" and name != WHOLE_MODULE:
            whole = self.module_member(file, dotted, WHOLE_MODULE)
            return whole if name == "default" else self.member(whole, name)
        return self._current_value(symbol)

    # Classes

    def info(self, cls: Class) -> ClassInfo:
        found: ClassInfo | None = self._cache.get(cls)
        if found is None:
            self._cache[cls] = NO_CLASS
            found = self._cache[cls] = _class_info(self.analysis, cls) if cls.scope is None else self.describe(cls)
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
        return _class_field(self.analysis, cls, name) if cls.scope is None else self.evaluate_field(cls, name)

    def evaluate_field(self, cls: Class, name: str) -> Value:
        key = ("field", cls, name)
        if key in self._cache:
            return _CYCLIC
        self._cache[key] = True
        frame = self.class_frame(cls, cls)
        self.frames.append(frame)
        result: Value = RUNTIME
        for declared in self.info(cls).members.get(name, ()):
            if type(declared) is ir.Assign and declared.value is not None:
                result = self.evaluate(declared.value, frame)
                result = self.typed(result, declared.type, frame) if type(result) is Unknown else result
        self.frames.pop()
        del self._cache[key]
        return result

    # Other roots

    def result_of(self, invocation: Invocation) -> Value:
        shape = _result(self.analysis, invocation)
        return RUNTIME if shape is None else thaw(shape, self.token)

    def shared_call(self, function: Function, arguments: Sequence[Value], rest: Unknown | None) -> Value | None:
        if rest is not None or not all(map(is_blank, arguments)):
            return None
        # A counter would give a recursive function a new key at every turn.
        given = tuple(
            [one if one in (NOTHING, TRUE, FALSE) else Unknown("an argument", origin_of(one)) for one in arguments]
        )
        params = self.node_of(function).params
        if any(
            type(one) is Unknown and one.declared and not param.type
            for one, param in zip(arguments, params, strict=False)
        ):
            return None
        shared = _shared_call(self.analysis, function.at, given)
        if shared is None:
            return None
        result, outcome = shared
        for fact in outcome.facts:
            self.emit(replace(fact, stack=self.stack + fact.stack) if type(fact) is Request else fact)
        self.spent |= outcome.spent
        return (
            self.merged(result)
            if type(result) is Record
            else self.seq(result.items, result.more)
            if type(result) is Seq
            else result
        )

    def assigned(self, target: Identity | Anchor | str, name: str, near: str) -> list[Value]:
        last = name.rpartition(".")[2]
        if target == near:
            roots = _assigners(self.analysis, near, last)
        else:
            roots = _member_assigners(self.analysis, last) if language_of(near) == "typescript" else ()
        found = self._logged(Assigned, roots)
        return [fact.value for fact in found if fact.name == name and fact.target == target]

    def effects(self, kind: type[SomeFact], word: str) -> list[SomeFact]:
        """The facts of this kind that this run, and every root that mentions the word, has logged."""
        return self._logged(kind, roots_mentioning(self.analysis, self.dialect.language, word))

    def _logged(self, kind: type[SomeFact], roots: tuple[Mention, ...]) -> list[SomeFact]:
        own = [fact for fact in self.facts if isinstance(fact, kind)]
        if self.mode in (Mode.VALUE, Mode.EFFECTS):  # these feed the logs, so they cannot read them
            return own
        return [fact for root in roots for fact in effects_of(self.analysis, root).of(kind)] + own

    def mentions(self, function: Function, *wanted: str) -> bool:
        return _mentions_any(self.analysis, function.at.file, function.at.unit, wanted)

    def overrides(self, cls: Class, name: str) -> tuple[Function, ...]:
        from seamline.evaluation.declarations import overrides  # it reads hierarchies with an evaluator

        return overrides(self.analysis, cls, name)

    # Roots

    def run_unit(self, *, body: bool = True, receiver: Value | None = None) -> None:
        """Run the root with unknown parameters, and then the closures in it that nothing called."""
        assert self.root
        node, frame = self.analysis.unit(self.root.file, self.root.unit), self.frame_at(self.root)
        definition = definition_at(self.analysis, self.root.file, self.root.unit)
        if type(definition) is Function and definition.owner:
            frame = self.class_frame(definition.owner)
            frame.unit = self.root.unit
        self.frames.append(frame)
        if type(definition) is Function and type(node) is ir.Func:
            self.decorate(node, definition, frame)
            if body:
                this = (
                    self._receiver(receiver, receiver.cls, node, receiver.cls) if type(receiver) is Instance else None
                )
                function = self.bound(Function(definition.at, None, this, definition.owner))
                self._announce(function, frame)
                self.enter(*self.as_expected(function), self._supplied(function, frame), PARAMETERS)
        elif type(definition) is Class and type(node) is ir.ClassDef:
            self.decorate(node, definition, frame)
            if body:
                self._run_fields(definition, node, receiver)
        elif type(node) is ir.Assign:
            self._announce(self.evaluate(node, frame), frame)
        else:
            self.execute((node,), frame)
        self.run_unrun(self._unrun, PARAMETERS)
        self.frames.pop()

    def _supplied(self, function: Function, frame: Frame) -> dict[str, Value]:
        rule = self.rules.functions.get(ARGUMENTS) if frame.dialect.explicit_self else None
        found = rule and self.apply(rule, ARGUMENTS, None, self.root, function)
        return found.fields if type(found) is Record else {}

    def _announce(self, value: Value, frame: Frame) -> None:
        if frame.dialect is SCRIPT and frame.owner is None and (rule := self.rules.functions.get(ROOT)):
            self.apply(rule, ROOT, None, self.root, value)

    def _run_fields(self, cls: Class, node: ir.ClassDef, receiver: Value | None) -> None:
        frame = self.class_frame(cls, receiver or Instance(cls, self.token, None, Unknown("`this`", Origin.RECEIVER)))
        for member in node.members:
            if type(member) is ir.Assign and member.value is not None:
                self.evaluate(member.value, frame)
            elif type(member) in (ir.Func, ir.Other) and node.kind != "interface":
                self.evaluate(member, frame)

    def run_invocation(self, invocation: Invocation) -> Value:
        callee = thaw(invocation.callee, self.token)
        arguments = [thaw(shape, self.token) for shape in invocation.arguments]
        keywords = thawed(invocation.keywords, self.token)
        self.frames.append(self.frame_at(invocation.callee.at))
        if invocation.via:
            result = self.call(External(invocation.via), [callee, *arguments], keywords)
        elif type(callee) is Function:
            result = self.enter(self.bound(callee), arguments, keywords, RUNTIME)
        else:
            result = self.call(callee, arguments, keywords, rest=RUNTIME)
        if self.mode is Mode.SUMMARY:
            self.run_unrun(self._unrun, RUNTIME)
            self.run_unrun(self.frames[-1].escaped, RUNTIME)
        return result

    def finish(self, work: Callable[[], object]) -> Outcome:
        """Do the work, turning a fault of ours into a fact. What was found before it stays."""
        try:
            work()
        except Exception as error:
            if self.analysis.strict:
                raise
            assert self.root
            self.facts.append(Failure(f"`{self.root.unit}` could not be analysed: {error!r}", self.root))
        return Outcome(tuple(self.facts), self.lacks, self.spent, self.handles_routers)


@query
def definition_at(analysis: Analysis, file: str, unit: str) -> Function | Class | None:
    """The function, method or class that a unit is."""
    header = headers(analysis, file).get(unit)
    if header is None or header.kind not in ("function", "method", "class"):
        return None
    at = Anchor(file, unit, 0)
    if header.kind == "class":
        return Class(at)
    return Function(at, owner=Class(Anchor(file, header.owner, 0)) if header.owner else None)


@query
def _mentions_any(analysis: Analysis, file: str, unit: str, wanted: tuple[str, ...]) -> bool:
    header = headers(analysis, file).get(unit)
    return header is not None and any(map(header.mentions, wanted))


@query
def _global_symbol(analysis: Analysis, file: str, name: str) -> Symbol:
    if symbol := lookup(analysis, file, name):
        for swap in analysis.rules.file_swaps:
            if type(symbol) is Declared and symbol.file != file and (served := swap(analysis, symbol.file)):
                return lookup(analysis, served, symbol.name) or symbol
        return symbol
    dialect = dialect_of(file)
    for library in analysis.rules.libraries:
        for resolve in library.ambient_names if library.language == dialect.language else ():
            if symbol := resolve(analysis, file, name):
                return symbol
    if dialect is JAVA:  # which of the packages imported with a star has it, only a library's model can tell
        known = (path for path in foreign_candidates(analysis, file, name) if analysis.rules.knows(path))
        return Foreign(next(known, name if name.islower() else f"{dialect.builtins}.{name}"))
    return Foreign(f"{dialect.builtins}.{name}")


def _java_member(analysis: Analysis, file: str, name: str) -> tuple[Declared, tuple[str, ...]] | None:
    return imported_member(analysis, file, name) if file.endswith(".java") else None


@query
def _member_symbol(analysis: Analysis, module: ModuleSymbol, name: str) -> Symbol | None:
    return member_of(analysis, module, name)


@query
def _imported_symbol(analysis: Analysis, file: str, imported: Imported) -> Symbol | None:
    return resolve_import(analysis, file, imported)


@recursive_query(_CYCLIC)
def name_value(analysis: Analysis, symbol: Declared) -> Value:
    """A module-level name, from just the statements that bind or mutate it."""
    file, name = symbol.file, symbol.name
    scope = module_scope(analysis, file)
    keys = scope.units.get(name, ())
    definitions = [found for key in keys if (found := definition_at(analysis, file, key))]
    statements = (
        [key for key in keys if name in headers(analysis, file)[key].binds]
        if len(keys) > len(definitions) > 0
        else keys
    )
    if definitions and len(statements) == len(definitions):
        return definitions[-1] if type(definitions[-1]) is Function else definitions[0]
    run = Evaluator(analysis, Mode.VALUE, Anchor(file, keys[0], 0))
    run.wanted, run.quiet = name, 1
    variables = run.module_scope(file).variables
    if inherited := lookup_import(analysis, file, name):
        first = run.symbol_value(inherited)
        variables[name] = (
            run.seq(first.items, first.more)
            if type(first) is Seq
            else run.merged(first)
            if type(first) is Record
            else first
        )

    def work() -> None:
        for key in keys:
            frame = Frame(file, key, run.module_scope(file))
            run.frames[:] = [frame]
            node = analysis.unit(file, key)
            if found := definition_at(analysis, file, key):
                variables.setdefault(name, found)
            elif name not in variables or type(node) is not ir.Assign or node.declares != "type":
                run.execute((node,), frame)

    run.finish(work)
    return variables.get(name) or Unknown(f"`{name}`, which is bound on no path that we follow")


@recursive_query(NO_CLASS)
def _class_info(analysis: Analysis, cls: Class) -> ClassInfo:
    return Evaluator(analysis, Mode.VALUE, cls.at).describe(cls)


@recursive_query(_CYCLIC)
def _class_field(analysis: Analysis, cls: Class, name: str) -> Value:
    run = Evaluator(analysis, Mode.VALUE, cls.at)
    run.quiet = 1
    return run.evaluate_field(cls, name)


@query
def _json_value(analysis: Analysis, file: str) -> Value:
    def converted(data: Any) -> Value:
        if isinstance(data, dict):
            return Record({key: converted(inner) for key, inner in data.items()}, None)
        if isinstance(data, list):
            return Seq(list(map(converted, data)), None)
        return text(data, Anchor.in_text(file)) if isinstance(data, str) else Const(data)

    small = len(analysis.files.text(file) or b"") < 20_000  # larger ones are translations and fixtures
    return converted(read_json(analysis.files, file)) if small else RUNTIME


@recursive_query(Outcome())
def effects_of(analysis: Analysis, root: Mention) -> Outcome:
    """A root's ordered log of registrations and changes."""
    run = Evaluator(analysis, Mode.EFFECTS, Anchor(root.file, root.unit, 0))
    return run.finish(lambda: run.run_unit(body=root.in_body))


@recursive_query(None)
def _shared_call(analysis: Analysis, at: Anchor, arguments: tuple[Value, ...]) -> tuple[Value, Outcome] | None:
    """None if the result holds an object that the caller might go on to configure: it needs its own."""
    run, results = Evaluator(analysis, Mode.REQUESTS, Anchor(at.file, "", 0)), list[Value]()
    run.stack, run.limit = (at,), MAX_STEPS_PER_CALL
    outcome = run.finish(lambda: results.append(run.enter(Function(at), arguments, {}, None)))
    if not results or holds(results[0], (Handle, Instance)):
        return None
    kept = (fact for fact in outcome.facts if isinstance(fact, Request | Failure))
    facts = tuple(replace(fact, stack=fact.stack[1:]) if type(fact) is Request else fact for fact in kept)
    return results[0], Outcome(facts, 0, outcome.spent)


@recursive_query(None)
def _result(analysis: Analysis, invocation: Invocation) -> Shape | None:
    run = Evaluator(analysis, Mode.RESULT, invocation.callee.at)
    run.quiet = 1
    found: list[Shape | None] = []
    freezer = Freezer(run.refine, run.rules.query_keys, names=dialect_of(invocation.callee.at.file) is SCRIPT)
    run.finish(lambda: found.append(freezer.freeze(run.run_invocation(invocation))))
    return found[0] if found else None


@recursive_query(Outcome())
def summary(analysis: Analysis, invocation: Invocation) -> Outcome:
    """The tables that a call uses directly, and the calls that it makes."""
    run = Evaluator(analysis, Mode.SUMMARY, invocation.callee.at)
    outcome = run.finish(lambda: run.run_invocation(invocation))
    return Outcome(tuple(dict.fromkeys(fact for fact in outcome.facts if type(fact) is not Assigned)), 0, outcome.spent)


def _real_files(analysis: Analysis, language: Language, word: str) -> Iterator[str]:
    files = analysis.files.with_word(language, word, tests=False)
    return iter(files if len(files) <= _MAX_EFFECT_FILES else ())


@query
def roots_mentioning(analysis: Analysis, language: Language, word: str) -> tuple[Mention, ...]:
    """Outside tests; none for a word too common to mean one thing."""
    return tuple(found for file in _real_files(analysis, language, word) for found in mentions(analysis, file, word))


@query
def _assigners(analysis: Analysis, file: str, name: str) -> tuple[Mention, ...]:
    return tuple(Mention(file, key, True) for key, header in headers(analysis, file).items() if name in header.assigns)


@query
def _member_assigners(analysis: Analysis, name: str) -> tuple[Mention, ...]:
    files = _real_files(analysis, "typescript", words.assigned(name))
    found = (root for file in files for root in _assigners(analysis, file, name))
    return tuple(root for root in found if not _is_never_called(analysis, root))


def _is_never_called(analysis: Analysis, root: Mention) -> bool:
    """A named setter that only tests use changes nothing. A default export may be a framework's to call."""
    header = headers(analysis, root.file)[root.unit]
    if header.kind != "function" or module_scope(analysis, root.file).exports.get("default") == header.name:
        return False
    holders = analysis.files.with_word("typescript", header.name, tests=False)
    return holders == [root.file] and set(mentions(analysis, root.file, header.name)) <= {root}


def _is_reassigned(analysis: Analysis, symbol: Declared) -> bool:
    # In Svelte, markup and parents change a `let` with no assignment to show for it.
    node = analysis.unit(symbol.file, symbol.name) if symbol.file.endswith(".svelte") else None
    return (type(node) is ir.Assign and node.declares == "let") or bool(_assigners(analysis, symbol.file, symbol.name))
