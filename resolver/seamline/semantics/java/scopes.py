"""What a simple name means at one place inside a Java file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from seamline.base.anchors import Anchor
from seamline.semantics.java.model import (
    PRIMITIVES,
    WILDCARD,
    Class,
    Inherited,
    Method,
    Type,
    Variable,
    array_of,
    field_of,
    foreign,
    inner_of,
    methods_of,
)
from seamline.syntax import ir


class Surroundings(Protocol):
    """What lies around a file's classes."""

    package: str

    def unit(self, key: str) -> ir.Node: ...

    def anchor(self, unit: str, node: ir.Node) -> Anchor | None: ...

    def class_named(self, name: str) -> Class | None: ...

    def class_in(self, package: str, name: str) -> Class | None: ...

    def imported_from(self, name: str) -> list[Class]:
        """The classes from which an import could bring a static member of this name."""

    def could_name(self, written: str) -> tuple[str, ...]:
        """The qualified names that a type from outside the workspace could have."""


class Scope:
    """One of a chain. A scope with an `owner` is the body of that class."""

    def __init__(self, file: Surroundings, unit: str, parent: Scope | None = None, owner: Class | None = None) -> None:
        self.file, self.unit, self.parent, self.owner = file, unit, parent, owner
        self.variables: dict[str, Variable] = {}
        self.types: dict[str, Class] = {}
        self.returns: Type | None = parent.returns if parent else None
        self.returned: list[Type | None] = parent.returned if parent else []

    def nested(self, unit: str = "", owner: Class | None = None) -> Scope:
        return Scope(self.file, unit or self.unit, self, owner)

    def of_function(self, returns: Type | None) -> Scope:
        inner = self.nested()
        inner.returns, inner.returned = returns, []
        return inner

    def anchor(self, node: ir.Node) -> Anchor | None:
        return self.file.anchor(self.unit, node)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def classes(self) -> Iterator[Class]:
        """Those around this place, from the innermost."""
        return (scope.owner for scope in self.outwards() if scope.owner)

    def may_call(self, method: Method) -> bool:
        if method.at is None or {"public", "protected"} & set(method.modifiers):
            return True
        if "private" in method.modifiers:
            return any(around.at and around.at.file == method.at.file for around in self.classes())
        return method.owner.package == self.file.package

    def builtin(self, name: str, *args: Type | None) -> Type:
        return Type(self.file.class_in("java.lang", name) or foreign(name), args)

    def declare_variables(self, params: tuple[ir.Param, ...]) -> tuple[Class, ...]:
        """Type variables."""
        return tuple(self._type_variable(param) for param in params)

    def _type_variable(self, param: ir.Param) -> Class:
        variable = Class(ir.dotted(param.target), "variable", self.anchor(param.target))
        variable.declared_supertypes = lambda: [*map(self.type, _joined(param.type)), self.builtin("Object")]
        self.types[variable.name] = variable
        return variable

    # Looking up

    def variable(self, name: str) -> tuple[Variable, Type | None] | None:
        for scope in self.outwards():
            if local := scope.variables.get(name):
                return local, local.type
            if scope.owner and (found := field_of(scope.owner.type, name)):
                return found
        return next((found for one in self.file.imported_from(name) if (found := field_of(Type(one), name))), None)

    def methods(self, name: str) -> tuple[Class | None, list[Inherited]]:
        """The innermost class that has a method of this name, and those methods; else the imported ones."""
        for owner in self.classes():
            if found := methods_of(owner.type, name):
                return owner, found
        imported = (found for one in self.file.imported_from(name) for found in methods_of(Type(one), name))
        return None, list({one.method: one for one in imported if "static" in one.method.modifiers}.values())

    def class_named(self, name: str) -> Class | None:
        for scope in self.outwards():
            if found := scope.types.get(name) or (scope.owner and inner_of(scope.owner, name)):
                return found
        return self.file.class_named(name)

    def class_of(self, node: ir.Node) -> Class | None:
        """What a simple or qualified name stands for as a type. None for a package, or an unknown simple name."""
        match node:
            case ir.Name(id=name):
                return PRIMITIVES[name].head if name in PRIMITIVES else self.class_named(name)
            case ir.Member(obj=obj, name=name):
                return self.class_within(self.class_of(obj) or ir.dotted(obj), name)
            case ir.Index(obj=obj):
                return self.class_of(obj)
        return None

    def class_within(self, outer: Class | str, name: str) -> Class | None:
        """Within a class or a package."""
        return self.file.class_in(outer, name) if isinstance(outer, str) else inner_of(outer, name)

    def type(self, node: ir.Node | None) -> Type | None:
        """A type as it is written."""
        match node:
            case ir.Index(key=key) if is_array(node):
                return array_of(self.type(key))
            case ir.Index(obj=obj, key=key):
                generic = self.type(obj)
                args = key.items if isinstance(key, ir.Items) else (key,)
                return generic and Type(generic.head, tuple(map(self.type, args)))
            case ir.Name() | ir.Member():
                return Type(self.class_of(node) or foreign(ir.dotted(node)))
            case ir.Binary(op=op):
                return self._combined(op, [one for one in map(self.type, _joined(node)) if one])
            case ir.Other(kind="wildcard"):
                return WILDCARD
        return None

    def _combined(self, op: str, parts: list[Type]) -> Type | None:
        if op == "|":  # the alternatives of a `catch`
            shared = (head for head in parts[0].head.ancestors if all(head in one.head.ancestors for one in parts))
            return Type(next(shared, self.builtin("Throwable").head))
        both = Class("&", "variable")
        both.declared_supertypes = lambda: parts
        return Type(both)


def _joined(node: ir.Node | None) -> list[ir.Node]:
    return [*_joined(node.left), node.right] if isinstance(node, ir.Binary) else [node] if node else []


def is_array(node: ir.Node) -> bool:
    """`T[]` and a class's `Array<T>` lower alike, but only in the first is the name numbered after its argument."""
    return isinstance(node, ir.Index) and ir.dotted(node.obj) == "Array" and node.obj.n > node.key.n
