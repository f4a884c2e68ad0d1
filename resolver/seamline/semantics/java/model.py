"""Java's static types and what they declare. Throughout, None is a type that we could not work out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from seamline.base.anchors import Anchor


class Class:
    """Whatever heads a type. Beyond the kinds of `ir.ClassDef` there are `variable`, `primitive`, `array`,
    `null`, `wildcard` and `foreign`. Only a class of the workspace has an anchor, which is that of its name.
    """

    def __init__(self, name: str, kind: str, at: Anchor | None = None, package: str = "") -> None:
        self.name, self.kind, self.at, self.package = name, kind, at, package
        self.modifiers: tuple[str, ...] = ()
        self.variables: tuple[Class, ...] = ()
        self.is_partial = kind == "foreign"  # it has members that we do not know
        self.is_local = False  # it is declared inside a method or an expression
        self.declared_supertypes: Callable[[], Iterable[Type | None]] = tuple
        self.inherited: dict[str, list[Method]] = {}  # what `methods_of` has found
        self._supertypes: tuple[Type, ...] | None = None

    def __repr__(self) -> str:
        return self.name

    @property
    def supertypes(self) -> tuple[Type, ...]:
        """The superclass first; for a type variable, its bounds. Empty while they are being resolved."""
        if self._supertypes is None:
            self._supertypes, found = (), None
            try:
                found = tuple(one for one in self.declared_supertypes() if one and one.head is not self)
            finally:
                self._supertypes = found
        return self._supertypes

    @cached_property
    def ancestors(self) -> dict[Class, Type]:
        """Itself, its superclasses, its interfaces and last `Object`, each as this class inherits it."""
        found, pending = {}, [self.type]
        for one in pending:
            if one.head not in found:
                found[one.head] = one
                pending += (substituted(above, one.bindings) or above for above in one.head.supertypes)
        order = sorted(found, key=lambda head: (head is not self, head.is_object, head.is_interface))
        return {head: found[head] for head in order}

    @property
    def type(self) -> Type:
        return Type(self, tuple(Type(variable) for variable in self.variables))

    @property
    def is_interface(self) -> bool:
        return self.kind in ("interface", "annotation")

    @property
    def is_object(self) -> bool:
        return self.name == "Object" and self.package == "java.lang"

    @property
    def fields(self) -> Mapping[str, Variable]:
        return {}

    def methods(self, name: str) -> list[Method]:
        """Those that it declares itself."""
        return []

    def method_names(self) -> Iterable[str]:
        return ()

    def inner(self, name: str) -> Class | None:
        return None


class Type(NamedTuple):
    head: Class
    args: tuple[Type | None, ...] = ()

    def __repr__(self) -> str:
        return f"{self.head}<{', '.join(map(repr, self.args))}>" if self.args else self.head.name

    @property
    def bindings(self) -> Bindings:
        """A raw type and a bare wildcard give a variable its bound."""
        if not self.head.variables:
            return {}
        args = self.args or (WILDCARD,) * len(self.head.variables)
        pairs = zip(self.head.variables, args, strict=False)
        return {variable: erased(Type(variable)) if arg == WILDCARD else arg for variable, arg in pairs}


Bindings = dict[Class, Type | None]


@dataclass(eq=False)
class Variable:
    """A field, if it has an owner; else a local or a parameter."""

    name: str
    type: Type | None
    at: Anchor | None
    owner: Class | None = None
    modifiers: tuple[str, ...] = ()


@dataclass(eq=False)
class Method:
    """A constructor is named `<init>`. The last parameter of a variadic method is an array.

    One that the compiler or Lombok generates has no anchor, and `accesses` its field if it is an accessor.
    One that a library's class must have, since it is called, has the modifier `unseen`.
    """

    name: str
    owner: Class = field(repr=False)
    params: tuple[Type | None, ...]
    returns: Type | None
    modifiers: tuple[str, ...] = ("public",)
    variables: tuple[Class, ...] = ()
    at: Anchor | None = None
    is_variadic: bool = False
    accesses: Variable | None = None

    def signature(self, bindings: Bindings) -> tuple[str, ...]:
        """Its erased parameters, by which overriding is decided."""
        return tuple(_erased_name(substituted(param, bindings)) for param in self.params)


class Inherited(NamedTuple):
    """A method, and what its class's variables stand for in the type on which it was found."""

    method: Method
    bindings: Bindings


Symbol = Class | Method | Variable

ARRAY = Class("Array", "array")
NULL = Type(Class("null", "null"))
WILDCARD = Type(Class("?", "wildcard"))
PRIMITIVES = {
    name: Type(Class(name, "primitive"))
    for name in ("boolean", "byte", "short", "char", "int", "long", "float", "double", "void")
}


@cache
def foreign(dotted: str) -> Class:
    package, _, name = dotted.rpartition(".")
    return Class(name, "foreign", package=package)


def array_of(element: Type | None) -> Type:
    return Type(ARRAY, (element,))


def element_of(array: Type | None) -> Type | None:
    return array.args[0] if array and array.head is ARRAY else None


def substituted(written: Type | None, bindings: Bindings) -> Type | None:
    if written is None or not bindings:
        return written
    if not written.args:
        return bindings.get(written.head, written)
    return Type(written.head, tuple([substituted(arg, bindings) for arg in written.args]))


def erased(written: Type | None) -> Type | None:
    if written is None:
        return None
    if written.head is ARRAY:
        return array_of(erased(written.args[0]))
    return next((Type(head) for head in _with_bounds(written.head) if head.kind != "variable"), None)


def _with_bounds(head: Class) -> Iterator[Class]:
    seen = []
    while head not in seen:
        yield head
        seen.append(head)
        head = head.supertypes[0].head if head.supertypes else head


def _erased_name(written: Type | None) -> str:
    plain = erased(written)
    return "" if plain is None else _erased_name(plain.args[0]) + "[]" if plain.args else plain.head.name


def mentions_any(written: Type | None, variables: tuple[Class, ...]) -> bool:
    return bool(written and (written.head in variables or any(mentions_any(arg, variables) for arg in written.args)))


def as_super(sub: Type, head: Class) -> Type | None:
    """`ArrayList<String>` as an `Iterable` is `Iterable<String>`."""
    return sub if sub.head is head else substituted(sub.head.ancestors.get(head), sub.bindings)


def field_of(owner: Type, name: str) -> tuple[Variable, Type | None] | None:
    """The field, and its type there."""
    for head in owner.head.ancestors:
        if (found := head.fields.get(name)) and (head is owner.head or "private" not in found.modifiers):
            view = as_super(owner, head)
            return found, substituted(found.type, view.bindings if view else {})
    return None


def methods_of(owner: Type, name: str) -> list[Inherited]:
    """Declared and inherited, but for those that are overridden."""
    head = owner.head
    if name not in head.inherited:
        head.inherited[name] = _visible_methods(head, name)
    views = ((method, as_super(owner, method.owner)) for method in head.inherited[name])
    return [Inherited(method, view.bindings if view else {}) for method, view in views]


def _visible_methods(owner: Class, name: str) -> list[Method]:
    found: dict[Method, set[tuple[str, ...]]] = {}
    for head, inherited_as in owner.ancestors.items():
        hidden = set() if head is owner else {"private", "static"} if head.is_interface else {"private"}
        for method in head.methods(name):
            signatures = {method.signature(inherited_as.bindings), method.signature({})}
            rivals = [rival for rival in found if rival.owner is not head and found[rival] & signatures]
            if hidden.isdisjoint(method.modifiers) and all(rival.owner in head.ancestors for rival in rivals):
                found = {other: found[other] for other in found if other not in rivals} | {method: signatures}
    return list(found)


def inner_of(owner: Class, name: str, seen: frozenset[Class] = frozenset()) -> Class | None:
    """It keeps off `ancestors`, which must not be cached while a supertype is still being resolved."""
    if found := owner.inner(name):
        return found
    for above in () if owner in seen else owner.supertypes:
        if (found := inner_of(above.head, name, seen | {owner})) and "private" not in found.modifiers:
            return found
    return None


def function_of(interface: Type | None) -> Inherited | None:
    """The one abstract method of a functional interface."""
    if interface is None or not interface.head.is_interface:
        return None
    *interfaces, root = interface.head.ancestors
    abstract = [
        found
        for name in dict.fromkeys(name for head in interfaces for name in head.method_names())
        for found in methods_of(interface, name)
        if "abstract" in found.method.modifiers
        and not any(one.signature({}) == found.method.signature({}) for one in root.methods(name))
    ]
    return abstract[0] if len(abstract) == 1 else None
