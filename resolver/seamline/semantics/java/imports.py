"""The workspace's Java classes, as each file sees them through its package and imports."""

from __future__ import annotations

from functools import cached_property

from seamline.base.anchors import Anchor
from seamline.semantics.java import names
from seamline.semantics.java.classes import SourceClass
from seamline.semantics.java.model import Class, foreign, inner_of
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.shipped import shipped_class
from seamline.semantics.program import Program
from seamline.semantics.symbols import Declared
from seamline.syntax import ir


class Classes:
    """One object for each class, so that symbols compare by identity. It must not outlive an edit."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._files: dict[str, JavaFile] = {}
        self._tops: dict[Declared, SourceClass | None] = {}

    def file(self, path: str) -> JavaFile:
        if path not in self._files:
            self._files[path] = JavaFile(self, path)
        return self._files[path]

    def top(self, declared: Declared) -> SourceClass | None:
        if declared not in self._tops:
            file = self.file(declared.file)
            node = file.unit(declared.name)
            scope = Scope(file, declared.name)
            self._tops[declared] = SourceClass(node, scope) if isinstance(node, ir.ClassDef) else None
        return self._tops[declared]


class JavaFile:
    def __init__(self, classes: Classes, path: str) -> None:
        self._classes, self._program, self._path = classes, classes.program, path
        self._scope = names.file_scope(self._program, path)
        self.package = self._scope.package
        self._named: dict[str, Class | None] = {}

    def unit(self, key: str) -> ir.Node:
        return self._program.unit(self._path, key)

    def anchor(self, unit: str, node: ir.Node) -> Anchor:
        return Anchor(self._path, unit, node.n)

    def class_named(self, name: str) -> Class | None:
        if name not in self._named:
            self._named[name] = self._find(name)
        return self._named[name]

    def _find(self, name: str) -> Class | None:
        if name in self._scope.types:
            return self._classes.top(Declared(self._path, name))
        for dotted in self._scope.imports.get(name, ()):
            if found := self._qualified(dotted):
                return found
            if not names.qualified(self._program, self._path, dotted):
                return foreign(dotted)
        if found := self.class_in(self.package, name):
            return found
        for dotted, owner in self._on_demand.items():
            if found := inner_of(owner, name) if owner else self.class_in(dotted, name):
                return found
        return shipped_class(f"java.lang.{name}")

    def class_in(self, package: str, name: str) -> Class | None:
        if declared := names.top_type(self._program, self._path, package, name):
            return self._classes.top(declared)
        return shipped_class(f"{package}.{name}")

    def _qualified(self, dotted: str) -> Class | None:
        package, *parts = dotted.split(".")
        found = None
        for part in parts:
            if found and not inner_of(found, part):
                return None
            found, package = inner_of(found, part) if found else self.class_in(package, part), f"{package}.{part}"
        return found

    @cached_property
    def _on_demand(self) -> dict[str, Class | None]:
        """None for a package."""
        return {dotted: self._qualified(dotted) for dotted in self._scope.on_demand}

    def imported_from(self, name: str) -> list[Class]:
        owners = [self._qualified(dotted.rpartition(".")[0]) for dotted in self._scope.imports.get(name, ())]
        return [owner for owner in (*owners, *self._on_demand.values()) if owner]

    def could_name(self, written: str) -> tuple[str, ...]:
        if "." in written:
            return (written,)
        return self._scope.imports.get(written) or names.foreign_candidates(self._program, self._path, written)
