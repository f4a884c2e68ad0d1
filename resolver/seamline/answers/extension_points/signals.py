"""The evidence that a definition is there to be extended. No signal knows a library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from seamline.answers.extension_points import prose
from seamline.answers.extension_points.definitions import Definition, Method, Package
from seamline.answers.extension_points.intake import Intake, Intakes
from seamline.answers.extension_points.registration import is_registering_decorator, is_registrar, registering_methods
from seamline.answers.lineage import ancestry
from seamline.base.anchors import Anchor, Place
from seamline.semantics.references.sites import last_name
from seamline.syntax import ir

# What the authors say or show counts double; what the structure only allows counts once.
STATED, STRUCTURAL = 2.0, 1.0

_DATA_BASES = frozenset({"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "TypedDict", "NamedTuple"})
_ERRORS = ("Error", "Exception", "Warning", "Throwable")
_LOADER_BASES = ("Loader", "Finder")


class Signal(NamedTuple):
    weight: float
    text: str
    location: Place


class Signals:
    def __init__(self, package: Package) -> None:
        self._program = package.program
        self._intakes, self._examples = Intakes(package), prose.Examples(package.program)

    def of(self, one: Definition) -> list[Signal]:
        """None at all for what can be neither extended nor registered with."""
        ways = list(self._registration(one))
        if self._can_be_extended(one):
            ways += self._extension(one)
        return [*ways, *self._invitation(one)] if ways else []

    def is_shown_extended(self, one: Definition) -> bool:
        return bool(self._shown_extended(one))

    def _shown_extended(self, one: Definition) -> list[Place | Anchor]:
        return [*self._examples.extended[one.name], *(child.at for child in one.children if child.is_sample)]

    def _can_be_extended(self, one: Definition) -> bool:
        if one.kind not in ("class", "interface"):
            return False
        if not {"final", "sealed"}.isdisjoint((*one.node.modifiers, *map(last_name, one.node.decorators))):
            return False
        foreign = ancestry(self._program, one.unit).foreign
        if foreign & _DATA_BASES or any(base.endswith(_ERRORS + _LOADER_BASES) for base in foreign):
            return False
        return not _is_option_bag(one)

    def _signal(self, weight: float, count: int, text: str, at: Anchor | Place) -> Signal:
        """The first case gives half the weight, and no number gives all: a large class must not win by size."""
        return Signal(weight * count / (count + 1), text, at if isinstance(at, Place) else self._program.place(at))

    def _methods(self, weight: float, text: str, methods: Sequence[Method | Intake]) -> Iterator[Signal]:
        if names := list(dict.fromkeys(method.name for method in methods)):
            yield self._signal(weight, len(names), f"{text} {_listed(names)}", methods[0].at)

    def _extension(self, one: Definition) -> Iterator[Signal]:
        methods = [method for twin in (one, *one.twins) for method in twin.methods if method.is_overridable]
        inherited = {method.name for ancestor in one.ancestors() for method in ancestor.methods}
        replaced = {method.name for child in one.children for method in child.methods}
        unwritten = [
            method
            for method in methods
            if method.body == "abstract" or (method.body == "empty" and method.name not in inherited)
        ]
        overridden = [
            method for method in methods if method.name in replaced and method.body == "written" and method.is_public
        ]
        yield from self._methods(STRUCTURAL, "leaves abstract or empty", [one for one in unwritten if one.is_public])
        yield from self._methods(STRUCTURAL, "its subtypes override", overridden)
        if own := [child for child in one.children if not child.is_sample]:
            names = _listed(child.name for child in own)
            yield self._signal(STRUCTURAL, len(own), f"extended in the package by {names}", own[0].at)
        elif any(method.body == "abstract" for method in unwritten) or (one.kind == "interface" and unwritten):
            yield self._signal(STRUCTURAL, 1, "nothing in the package implements it", one.at)
        if shown := self._shown_extended(one):
            yield self._signal(STATED, len(shown), f"documentation or tests extend it ({len(shown)}x)", shown[0])
        elif told := self._examples.told[one.name]:
            yield self._signal(STRUCTURAL, len(told), f"documentation tells of extending it ({len(told)}x)", told[0])
        if refined := [child for child in own if child.kind == "interface" and child.methods]:
            text = f"refined for implementers by {_listed(child.name for child in refined)}"
            yield self._signal(STRUCTURAL, len(refined), text, refined[0].at)
        invited = [
            method for method in methods if _asks_for_override(prose.invitations(self._program, method.at, method.node))
        ]
        yield from self._methods(STRUCTURAL, "documented for overriding:", invited)
        if unwritten or shown:
            yield from self._way_in(one)
        yield from self._intake(one, {method.name for method in (*unwritten, *overridden, *invited)})

    def _way_in(self, one: Definition) -> Iterator[Signal]:
        """What is accepted for a base is accepted for its subtypes."""
        if not self._intakes.classes[one]:
            ways = [intake for base in one.ancestors() for intake in self._intakes.classes[base]]
            yield from self._methods(STRUCTURAL, "plugged in as its base is, through", ways)

    def _intake(self, one: Definition, open_methods: set[str]) -> Iterator[Signal]:
        taken, handed_out = self._intakes.values[one], self._intakes.handed_out[one]
        called = [intake for intake in taken if intake.words & open_methods or isinstance(one.node, ir.Func)]
        yield from self._methods(STRUCTURAL, "accepted and called by", called)
        yield from self._methods(STRUCTURAL, "a class of the user's can replace it through", self._intakes.classes[one])
        if not one.children:
            yield from self._methods(-STRUCTURAL, "but the package hands it to", handed_out)

    def _registration(self, one: Definition) -> Iterator[Signal]:
        at = one.at
        if isinstance(one.node, ir.Func) and is_registering_decorator(one.node):
            yield Signal(STATED, "a decorator that records what it is given", self._program.place(at))
        elif isinstance(one.node, ir.Func) and not one.node.decorators and is_registrar(one.name, one.node):
            yield self._signal(STATED, 1, "registers what it is given", at)
        elif one.kind == "annotation" and any(_takes_a_subtype(method.node) for method in one.methods):
            yield self._signal(STRUCTURAL, 1, "an annotation that names a class of the user's", at)
        else:
            yield from self._methods(STATED, "registers users' code through", registering_methods(one))
            return
        if shown := self._examples.applied[one.name]:
            yield self._signal(STATED, len(shown), f"documentation applies it ({len(shown)}x)", shown[0])

    def _invitation(self, one: Definition) -> Iterator[Signal]:
        said = (prose.invitations(self._program, twin.at, twin.node) for twin in (one, *one.twins))
        if words := max(said, key=len):
            yield self._signal(STATED, len(words), f"its documentation speaks of {', '.join(words)}", one.at)


def _asks_for_override(words: list[str]) -> bool:
    return "overriding" in words or "subclassing" in words


def _is_option_bag(one: Definition) -> bool:
    """Mostly data, and nothing implements it."""
    if not isinstance(one.node, ir.ClassDef) or one.kind != "interface" or one.unit.file.endswith(".java"):
        return False
    is_data = 2 * len(one.methods) < len(one.node.members) or not one.methods
    is_implemented = any(child.kind == "class" for child in one.children)
    return not is_implemented and (is_data or one.name.endswith(("Options", "Config", "Configuration", "Props")))


def _takes_a_subtype(element: ir.Func) -> bool:
    names = {node.id for node in ir.walk(element.returns) if isinstance(node, ir.Name)} if element.returns else set()
    return "Class" in names and bool(names - {"Class", "Array", "Throwable", "Annotation", "?"})


def _listed(names: Iterable[str]) -> str:
    first, *others = (f"`{name}`" for name in names)
    return ", ".join((first, *others[:2])) + (f" and {len(others) - 2} more" if len(others) > 2 else "")
