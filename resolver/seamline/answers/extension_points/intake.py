"""Where a package takes in a value of a type, or the class itself."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from seamline.answers.extension_points.definitions import Definition, Method, Package
from seamline.answers.extension_points.registration import REGISTERS
from seamline.base.anchors import Anchor
from seamline.semantics.program import headers
from seamline.semantics.references.sites import last_name
from seamline.syntax import ir

_FACTORY = re.compile(r"_?(create|make|new|build)([_A-Z]\w*)?")


class Intake(NamedTuple):
    """`words` are those of the function and its class, which may keep the value and call it later."""

    name: str
    at: Anchor
    words: frozenset[str] = frozenset()


class Intakes:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.values: defaultdict[Definition, list[Intake]] = defaultdict(list)
        self.classes: defaultdict[Definition, list[Intake]] = defaultdict(list)
        # Parameters of methods that users write: the package makes these values, and users only receive them.
        self.handed_out: defaultdict[Definition, list[Intake]] = defaultdict(list)
        for definition in package.definitions:
            if not definition.is_sample:
                self._read(definition)

    def _read(self, owner: Definition) -> None:
        units = {owner.unit.key, *(method.at.unit for method in owner.methods)}
        known = headers(self._package.program, owner.unit.file)
        words = frozenset(word for key in units for word in known[key].words.split())
        inherited = {
            method.name for ancestor in owner.ancestors() for method in ancestor.methods if method.is_overridable
        }
        for one in (owner, *owner.twins):
            if isinstance(one.node, ir.Func):
                self._parameters(owner, one.node, Intake(one.name, one.at, words), is_open=one.kind == "interface")
            for method in one.methods:
                intake = Intake(f"{one.name}.{method.name}", method.at, words)
                if one.kind == "annotation":
                    self._annotation(owner, method.node.returns, intake, self.values)
                elif method.is_public:
                    is_open = method.body != "written" or method.name in inherited
                    self._parameters(
                        owner, method.node, intake, is_open=is_open and not REGISTERS.fullmatch(method.name)
                    )
                self._factory(method, intake)
            for member in one.node.members if isinstance(one.node, ir.ClassDef) else ():
                if isinstance(member, ir.Assign) and not (name := ir.dotted(member.target)).startswith("_"):
                    intake = Intake(f"{one.name}.{name}", Anchor(*one.unit, member.target.n), words)
                    if not self._class_value(member.value, intake):
                        self._annotation(owner, member.type, intake, defaultdict(list))

    def _parameters(self, owner: Definition, function: ir.Func, intake: Intake, *, is_open: bool) -> None:
        for param in function.params:
            if not self._class_value(param.default, intake):
                self._annotation(owner, param.type, intake, self.handed_out if is_open else self.values)

    def _annotation(
        self, owner: Definition, written: ir.Node | None, intake: Intake, values: dict[Definition, list[Intake]]
    ) -> None:
        for name, is_class in _types_in(written, False) if written else ():
            found = self._package.named(intake.at, name)
            if found and (is_class or found is not owner):
                (self.classes if is_class else values)[found].append(intake)

    def _class_value(self, value: ir.Node | None, intake: Intake) -> bool:
        found = self._package.named(intake.at, name) if (name := ir.dotted(value)) else None
        if found and found.kind == "class":
            self.classes[found].append(intake)
        return found is not None

    def _factory(self, method: Method, intake: Intake) -> None:
        """A method that does nothing but make one is there to be overridden."""
        if method.is_overridable and _FACTORY.fullmatch(method.name) and len(method.node.body) == 1:
            for node in ir.walk(method.node.body[0]):
                if isinstance(node, ir.Call):
                    self._class_value(node.callee, intake)


def _types_in(written: ir.Node, is_class: bool) -> Iterator[tuple[str, bool]]:
    """Each name in an annotation, and whether it stands for the class rather than an instance."""
    if name := ir.dotted(written):
        yield name, is_class
    elif isinstance(written, ir.Str):
        yield from ((word, is_class) for word in re.findall(r"[A-Za-z_][\w.]*", written.value))
    elif isinstance(written, ir.Index):
        yield from _types_in(written.obj, is_class)
        if last_name(written.obj) not in ("Callable", "Literal"):
            yield from _types_in(written.key, is_class or last_name(written.obj) in ("type", "Type", "Class"))
    elif not isinstance(written, ir.Func):
        for child in ir.children(written):
            yield from _types_in(child, is_class or (isinstance(written, ir.Unary) and written.op == "typeof"))
