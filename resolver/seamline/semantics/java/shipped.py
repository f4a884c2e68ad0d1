"""The classes of the JDK, and a few others, whose signatures we ship.

Each entry of a file in `signatures/` is a qualified name and a declaration, which indented lines continue.
`@Partial` marks a class of which not all members are listed.
"""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from seamline.semantics.java.classes import SourceClass
from seamline.semantics.java.model import Class, Type, foreign
from seamline.semantics.java.scopes import Scope
from seamline.syntax import ir, units
from seamline.syntax.parsing import parse

_ENTRY = re.compile(r"^(\w[\w.]+)\s(.*(?:\n .*)*)", re.MULTILINE)
_BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.title() for name in ("boolean", "byte", "short", "long", "float", "double")
}


@cache
def _declarations() -> dict[str, str]:
    folder = files(__package__) / "signatures"
    texts = ((folder / name).read_text(encoding="utf-8") for name in ("jdk.txt", "libraries.txt"))
    return {dotted: declaration for text in texts for dotted, declaration in _ENTRY.findall(text)}


@cache
def _by_simple_name() -> dict[str, str]:
    return {dotted.rpartition(".")[2]: dotted for dotted in reversed(_declarations())}


def shipped_class(dotted: str) -> Class | None:
    return _loaded(dotted) if dotted in _declarations() else None


def builtin(name: str, *args: Type | None) -> Type:
    return Type(_loaded(f"java.lang.{name}"), args)


def boxed(value: Type) -> Type:
    return builtin(_BOXES[value.head.name]) if value.head.kind == "primitive" and value.head.name in _BOXES else value


def primitive_name(value: Type | None) -> str:
    """Of a primitive or its box; else empty."""
    if value is None or value.head.kind == "primitive":
        return value.head.name if value else ""
    return next((name for name, box in _BOXES.items() if box == value.head.name and not value.head.at), "")


@cache
def _loaded(dotted: str) -> Class:
    package, _, name = dotted.rpartition(".")
    entry = _Entry(package, parse("java", _declarations()[dotted].encode()).units)
    node = entry.unit(name)
    assert isinstance(node, ir.ClassDef)
    return SourceClass(node, Scope(entry, name))


class _Entry:
    """The surroundings of one listed class, in which every other goes by its simple name."""

    def __init__(self, package: str, packed: dict[str, bytes]) -> None:
        self.package, self._packed = package, packed

    def unit(self, key: str) -> ir.Node:
        return units.unpack(self._packed[key])

    def anchor(self, unit: str, node: ir.Node) -> None:
        return None

    def class_named(self, name: str) -> Class:
        return shipped_class(_by_simple_name().get(name, "")) or foreign(name)

    def class_in(self, package: str, name: str) -> Class | None:
        return shipped_class(f"{package}.{name}")

    def imported_from(self, name: str) -> list[Class]:
        return []

    def could_name(self, written: str) -> tuple[str, ...]:
        return ()
