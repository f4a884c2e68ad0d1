"""A package's classes, interfaces and functions, alike in every language."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from seamline.answers.lineage import UnitId, ancestry, defined_by, resolve
from seamline.base.anchors import Anchor
from seamline.base.memo import Cancelled
from seamline.domain.classes import is_abstract
from seamline.semantics.program import Program, headers
from seamline.semantics.references.sites import last_name
from seamline.semantics.script_modules import package_folder
from seamline.source.paths import folder_of, language_of
from seamline.syntax import ir

Body = Literal["abstract", "empty", "written"]

_SAMPLE = re.compile(r"(^|/)(examples?|samples?|demos?|docs?|benchmarks?|_?vendor(ed)?)/")
_JAVA_SOURCE_SET = re.compile(r"/(java|kotlin)/.*")
_BUILT = re.compile(r"(^|/)(dist|build|out|lib|esm?|cjs|umd)/")
_TYPINGS = (".d.ts", ".d.mts", ".d.cts")
_NOT_OVERRIDABLE = frozenset({"static", "private", "final", "constructor", "initializer", "staticmethod", "overload"})


@dataclass(frozen=True)
class Method:
    name: str
    at: Anchor
    node: ir.Func
    body: Body

    @property
    def marks(self) -> set[str]:
        return {*self.node.modifiers, *map(last_name, self.node.decorators)}

    @property
    def is_overridable(self) -> bool:
        is_special = self.name.startswith(("__", "#")) and self.name != "__call__"
        return not is_special and _NOT_OVERRIDABLE.isdisjoint(self.marks)

    @property
    def is_public(self) -> bool:
        is_hidden = self.name.startswith(("_", "#")) and not self.name.endswith("__")
        return not is_hidden and "private" not in self.node.modifiers


@dataclass(eq=False)
class Definition:
    """`at` is its name. `twins` are its typings and its other builds, which speak for it too."""

    name: str
    unit: UnitId
    at: Anchor
    node: ir.ClassDef | ir.Func
    methods: list[Method]
    is_sample: bool  # in a test or an example: it stands for a user's code
    twins: list[Definition] = field(default_factory=list)
    parents: list[Definition] = field(default_factory=list)
    children: list[Definition] = field(default_factory=list)

    @property
    def kind(self) -> str:
        if isinstance(self.node, ir.ClassDef):
            return self.node.kind
        return "interface" if self.node.name is None and "abstract" in self.node.modifiers else "function"

    def ancestors(self) -> list[Definition]:
        found = [self]
        for one in found:
            found += [parent for parent in one.parents if parent not in found]
        return found[1:]


class Package:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._by_unit = {one.unit: one for file in program.files.sources() for one in _read(program, file)}
        self._merge_twins()
        self.definitions = list(dict.fromkeys(self._by_unit.values()))
        for one in self.definitions:
            written = (base for twin in (one, *one.twins) for base in ancestry(program, twin.unit).parents)
            one.parents = [base for base in dict.fromkeys(map(self.at, written)) if base and base is not one]
            for parent in one.parents:
                parent.children.append(one)

    def at(self, unit: UnitId | None) -> Definition | None:
        return self._by_unit.get(unit) if unit else None

    def named(self, within: Anchor, dotted: str) -> Definition | None:
        return self.at(resolve(self.program, UnitId(within.file, within.unit), dotted))

    def _merge_twins(self) -> None:
        """A published script comes as several builds and their typings. The one nearest to the source stands."""
        namesakes = defaultdict(list)
        for one in self._by_unit.values():
            if language_of(one.unit.file) == "typescript" and not one.is_sample:
                namesakes[package_folder(self.program, folder_of(one.unit.file)), one.name].append(one)
        for group in namesakes.values():
            first, *others = sorted(group, key=self._remoteness)
            for other in others:
                if any(self._remoteness(other)) or other.unit.file == first.unit.file:
                    first.twins.append(other)
                    self._by_unit[other.unit] = first

    def _remoteness(self, one: Definition) -> tuple[bool, bool]:
        return one.unit.file.endswith(_TYPINGS), bool(_BUILT.search(self.program.files.relative(one.unit.file)))


def _read(program: Program, file: str) -> Iterator[Definition]:
    if program.memo.cancelled():
        raise Cancelled
    # A Java package may well be called `example`.
    is_sample = program.files.is_test(file) or bool(
        _SAMPLE.search(_JAVA_SOURCE_SET.sub("/", program.files.relative(file)))
    )
    known = headers(program, file)
    for header in known.values():
        unit = UnitId(file, header.key)
        node = defined_by(program, unit) if header.name and header.kind not in ("method", "imports") else None
        if node is None or "overload" in map(last_name, node.decorators):
            continue
        top = program.unit(*unit)
        written = node.name or (top.target if isinstance(top, ir.Assign) else node)
        name = node.name.id if node.name else header.name.removeprefix("exports.")
        methods = [*_methods(program, unit, node), *_prototype_methods(program, unit, node)]
        if isinstance(node, ir.Func) and methods:
            node = ir.ClassDef(node.n, node.name, (), ())
        yield Definition(name, unit, Anchor(*unit, written.n), node, methods, is_sample)


def _methods(program: Program, unit: UnitId, owner: ir.ClassDef | ir.Func) -> Iterator[Method]:
    for member in owner.members if isinstance(owner, ir.ClassDef) else ():
        key = member.unit if isinstance(member, ir.Deferred) else unit.key
        match program.unit(unit.file, key) if isinstance(member, ir.Deferred) else member:
            case ir.Func(name=ir.Name() as name) as node:
                yield Method(name.id, Anchor(unit.file, key, name.n), node, _body(unit.file, owner, node))
            case ir.Assign(target=ir.Name() as name, type=ir.Func() as node):
                yield Method(name.id, Anchor(unit.file, key, name.n), node, _body(unit.file, owner, node))


def _prototype_methods(program: Program, unit: UnitId, owner: ir.ClassDef | ir.Func) -> Iterator[Method]:
    if not isinstance(owner, ir.Func) or language_of(unit.file) != "typescript":
        return
    for header in headers(program, unit.file).values():
        match program.unit(unit.file, header.key) if unit.key in header.changes else None:
            case ir.Assign(target=ir.Member() as target, value=ir.Func() as node):
                if ir.dotted(target.obj) == f"{unit.key}.prototype":
                    yield Method(
                        target.name, Anchor(unit.file, header.key, target.n), node, _body(unit.file, owner, node)
                    )


def _body(file: str, owner: ir.ClassDef | ir.Func, method: ir.Func) -> Body:
    in_interface = isinstance(owner, ir.ClassDef) and owner.kind == "interface"
    if language_of(file) == "typescript" and not in_interface and method.modifiers.count("abstract") == 1:
        return "written"  # an overload or a typing: the keyword would be a second `abstract`
    if is_abstract(method):
        return "abstract"
    if in_interface:
        return "empty"  # a default method
    parameters = {ir.dotted(param.target) for param in method.params} - {"self"}
    match method.body:
        case () | (ir.Return(value=None | ir.Lit(value=None)),):
            return "empty"
        case (ir.Return(value=ir.Name(id=returned)),) if returned in parameters:
            return "empty"
    return "written"
