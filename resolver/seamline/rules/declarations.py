"""Reading declarations without running them: decorators, parameters, fields and class hierarchies."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import base_classes, is_abstract
from seamline.domain.frames import Frame
from seamline.domain.values import NOTHING, Class, External, Function, Value
from seamline.rules.context import Context, Project
from seamline.rules.definitions import definition_at
from seamline.semantics.names import module_scope
from seamline.semantics.program import headers
from seamline.semantics.symbols import Declared
from seamline.semantics.users import mentions, mentions_of_imported, users
from seamline.source import words
from seamline.source.paths import Language, language_of
from seamline.syntax import ir


class Annotation(Struct, frozen=True):
    """A decorator or annotation, with its arguments evaluated but itself not called."""

    callee: Value
    arguments: tuple[Value, ...]
    keywords: dict[str, Value]
    at: Anchor

    @property
    def path(self) -> str:
        return self.callee.path if type(self.callee) is External else ""

    def argument(self, position: int | None, *names: str) -> Value:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in names if name in self.keywords), NOTHING)


class Slot(Struct, frozen=True):
    """A parameter or a field. Its parts are evaluated only when asked for."""

    run: Context
    frame: Frame
    node: ir.Param | ir.Assign

    @property
    def name(self) -> str:
        return ir.dotted(self.node.target)

    @property
    def at(self) -> Anchor:
        return self.frame.at(self.node.target)

    @property
    def written(self) -> ir.Node | None:
        return self.node.default if isinstance(self.node, ir.Param) else self.node.value

    def declared(self) -> Value:
        """The type, as `Evaluator.type_of` gives it."""
        return self.run.type_of(self.node.type, self.frame) if self.node.type else NOTHING

    def value(self) -> Value:
        """The default or initial value."""
        return self.run.evaluate(self.written, self.frame) if self.written else NOTHING

    def annotations(self) -> list[Annotation]:
        return [annotation(self.run, one, self.frame) for one in self.node.decorators]


def annotation(run: Context, node: ir.Node, frame: Frame) -> Annotation:
    """Also reads any other call as data, such as a field's `Column(...)`."""
    if type(node) is not ir.Call:
        return Annotation(run.evaluate(node, frame), (), {}, frame.at(node))
    arguments, keywords, _ = run.evaluate_arguments(node.args, frame)
    return Annotation(run.evaluate(node.callee, frame), tuple(arguments), keywords, frame.at(node))


def annotations_of(run: Context, definition: Function | Class) -> list[Annotation]:
    node = run.node_of(definition) if isinstance(definition, Function) else run.info(definition).node
    frame = header_frame(run, definition) if node.decorators else None
    return [annotation(run, one, frame) for one in node.decorators] if frame else []


def header_frame(run: Context, definition: Function | Class) -> Frame:
    """Where a definition's decorators, defaults and types are evaluated."""
    if isinstance(definition, Class):
        sees_own_constants = language_of(definition.at.file) == "java"
        return run.class_frame(definition) if sees_own_constants else run.frame_at(definition.at, definition.scope)
    if definition.owner is None or definition.scope is not definition.owner.scope:
        return run.frame_at(definition.at, definition.scope)
    frame = run.class_frame(definition.owner)
    frame.unit = definition.at.unit
    return frame


def parameters(run: Context, function: Function) -> list[Slot]:
    frame = header_frame(run, function)
    return [Slot(run, frame, param) for param in run.node_of(function).params]


def fields(run: Context, cls: Class) -> list[Slot]:
    """Those that this very class declares; walk `run.info(cls).lineage` for the inherited ones."""
    frame = run.class_frame(cls)
    declared = (one for found in run.info(cls).members.values() for one in found)
    return [Slot(run, frame, one) for one in declared if type(one) is ir.Assign]


def name_of(run: Context, definition: Function | Class) -> tuple[str, Anchor]:
    """Its name and where that is written; for an anonymous function, the variable that holds it, if any."""
    at = definition.at
    node = run.node_of(definition) if isinstance(definition, Function) else run.info(definition).node
    if node.name is not None:
        return node.name.id, Anchor(at.file, at.unit, node.name.n)
    for holder in ir.walk(run.project.unit(at.file, at.unit)):
        if isinstance(holder, ir.Assign | ir.Entry) and holder.value is not None and holder.value.n == node.n:
            name = holder.target if isinstance(holder, ir.Assign) else holder.key
            written = name.value if type(name) is ir.Str else ir.dotted(name)
            if written and written != "default":
                return written.rpartition(".")[2], Anchor(at.file, at.unit, name.n)
    return "<anonymous>", at


def real_files(project: Project, language: Language, *wanted: str) -> list[str]:
    """The files outside tests that hold any of these words."""
    searched = (*wanted, *_aliased_words(project, wanted))
    return sorted({file for word in searched for file in project.files.with_word(language, word, tests=False)})


def files_with_all(project: Project, language: Language, *wanted: str | tuple[str, ...]) -> list[str]:
    """The files outside tests that hold each word, or one word of each tuple. The rarest should come first."""
    first, *others = ((one,) if isinstance(one, str) else one for one in wanted)
    files = set(real_files(project, language, *first))
    for alternatives in others if files else ():
        files.intersection_update(real_files(project, language, *alternatives))
    return sorted(files)


def script_units_mentioning(project: Project, names: Iterable[str]) -> Iterator[Anchor]:
    """Outside tests. A client often arrives through a hook or a field, so its callers are found by the names alone."""
    for name in sorted({name for name in names if re.fullmatch(r"[\w$]+", name)}):
        for file in real_files(project, "typescript", name):
            yield from (Anchor(file, mention.unit, 0) for mention in mentions(project, file, name))


def _aliased_words(project: Project, wanted: tuple[str, ...]) -> list[str]:
    """A file that uses an alias from the settings counts as holding the words of what it stands for."""
    aliases = project.files.settings.aliases.items()
    fitting = (alias for alias, target in aliases if not set(re.findall(r"[\w$]+", target)).isdisjoint(wanted))
    return [word for alias in fitting for word in re.findall(r"[\w$]+", alias)[-1:]]


@query
def classes_in(project: Project, file: str) -> tuple[Class, ...]:
    """Top-level and inner ones, but not those inside functions."""
    return tuple(
        Class(Anchor(file, key, 0)) for key, header in headers(project, file).items() if header.kind == "class"
    )


@query
def classes_mentioning(project: Project, language: Language, word: str) -> tuple[Class, ...]:
    """Outside tests: the classes whose decorators, bases, fields or methods mention a word."""
    found: dict[Class, None] = {}
    names = [word, *_aliased_words(project, (word,))]
    for file in real_files(project, language, word):
        for mention in (mention for name in names for mention in mentions_of_imported(project, file, name)):
            definition = definition_at(project, file, mention.unit)
            if cls := definition.owner if isinstance(definition, Function) else definition:
                found[cls] = None
    return tuple(found)


@query
def supertypes(project: Project, cls: Class) -> tuple[Class | str, ...]:
    """The classes and interfaces that a class names as its own bases."""
    run = project.inspector(cls.at)
    info = run.info(cls)
    interfaces = [run.type_of(one, run.frame_at(cls.at)) for one in info.node.interfaces]
    return tuple(dict.fromkeys(one for base in (*info.bases, *interfaces) for one in base_classes(base)))


@query
def direct_subclasses(project: Project, cls: Class) -> tuple[Class, ...]:
    """Outside tests. Implementations of an interface count."""
    file, language = cls.at.file, language_of(cls.at.file)
    name = cls.at.unit.rpartition(".")[2].partition("#")[0]
    if language is None or cls.scope is not None:
        return ()
    candidates = [
        Class(Anchor(holder, mention.unit, 0))
        for holder in real_files(project, language, words.extended(name))
        for mention in mentions_of_imported(project, holder, name)
    ]
    if module_scope(project, file).exports.get("default") == name:  # imported under any name
        candidates += [Class(Anchor(user.file, user.unit, 0)) for user in users(project, Declared(file, name), False)]
    classes = [one for one in dict.fromkeys(candidates) if definition_at(project, one.at.file, one.at.unit) == one]
    return tuple(one for one in classes if one != cls and cls in supertypes(project, one))


def with_subclasses(project: Project, classes: Iterable[Class]) -> list[Class]:
    found = list(dict.fromkeys(classes))
    seen = set(found)
    for cls in found:
        fresh = [one for one in direct_subclasses(project, cls) if one not in seen]
        seen.update(fresh)
        found += fresh
    return found


def classes_below(project: Project, base: str, *wanted: str, language: Language = "python") -> list[Class]:
    """The classes that extend a library's class. The search starts in the files that hold one of the words."""
    declared = (cls for file in real_files(project, language, *wanted) for cls in classes_in(project, file))
    return with_subclasses(project, (cls for cls in declared if base in project.inspector(cls.at).info(cls).externals))


@query
def overrides(project: Project, cls: Class, name: str) -> tuple[Function, ...]:
    """With a body, as subclasses and implementations have them. `owner` is the class that has each."""
    found: dict[Anchor, Function] = {}
    run = project.inspector(cls.at)
    above = run.info(cls).lineage
    for below in with_subclasses(project, [cls])[1:]:
        holder = (run.declaration(below, name) or (cls,))[0]
        for member, method in run.methods(holder) if holder not in above else ():
            if member == name and not is_abstract(run.node_of(method)):
                found.setdefault(method.at, Function(method.at, owner=below))
    return tuple(found.values())
