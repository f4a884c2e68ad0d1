"""Static types. A `Type` is the alternatives that are known, so the empty one is unknown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from seamline.semantics.references.sites import Site
from seamline.semantics.symbols import Foreign, ModuleSymbol
from seamline.syntax import ir

_MAX_ALTERNATIVES = 64
_MAX_NESTING = 6


class Instance(Struct, frozen=True):
    """Of a class, an interface or an object literal. `only` and `without` are what `Pick` and `Omit` leave."""

    site: Site
    given: Given = ()
    only: frozenset[str] | None = None
    without: frozenset[str] = frozenset()


class Variable(Struct, frozen=True):
    """A type parameter. A class stands for its own `Self` or `this`."""

    site: Site


class ClassObject(Struct, frozen=True):
    of: Shape


class Super(Struct, frozen=True):
    cls: Site


class Function(Struct, frozen=True):
    """`bound` if its first parameter is already supplied."""

    overloads: tuple[Site, ...]
    given: Given = ()
    bound: bool = False


class Signature(Struct, frozen=True):
    """Python's `Callable`."""

    parameters: tuple[Type, ...]
    returns: Type


class Row(Struct, frozen=True):
    """A tuple, or a list that is written out."""

    items: tuple[Type, ...]


class Constant(Struct, frozen=True):
    """A literal, or the member of an enum."""

    value: str | float | Site


class Lookup(Struct, frozen=True):
    """TypeScript's `whole[key]`, while a type parameter in it is still open."""

    whole: Type
    key: Type


Shape: TypeAlias = (
    Instance | Variable | ClassObject | Super | Function | Signature | Row | Constant | Lookup | ModuleSymbol | Foreign
)
Type: TypeAlias = tuple[Shape, ...]
Given: TypeAlias = tuple[tuple[Site, Type], ...]  # what each type parameter stands for

ANY = Foreign("<any>")
PLAIN = Foreign("<plain>")  # a string, a number or the like: it has no member that the workspace declares


def union(types: Iterable[Type]) -> Type:
    return tuple(dict.fromkeys([shape for one in types for shape in one]))[:_MAX_ALTERNATIVES]


def substituted(type_: Type, given: Given, depth: int = 0) -> Type:
    if not given or not type_:
        return type_
    return union([_substituted(shape, given, depth + 1) for shape in type_]) if depth < _MAX_NESTING else ()


def _substituted(shape: Shape, given: Given, depth: int) -> Type:
    match shape:
        case Variable(site=site):
            return next((value for variable, value in given if variable is site), (shape,))
        case Instance() | Function():
            own = {variable: substituted(value, given, depth) for variable, value in shape.given}
            # A function or a nameless type may mention any type parameter around it.
            if isinstance(shape, Function) or not (isinstance(shape.site.node, ir.ClassDef) and shape.site.node.name):
                own = dict(given[::-1]) | own
            return (replace(shape, given=tuple(own.items())),)
        case ClassObject(of=inner):
            return tuple(map(ClassObject, substituted((inner,), given, depth)))
        case Lookup(whole=whole, key=key):
            return (Lookup(substituted(whole, given, depth), substituted(key, given, depth)),)
        case Row(items=items):
            return (Row(tuple(substituted(item, given, depth) for item in items)),)
        case Signature(parameters=parameters, returns=returns):
            inputs = tuple(substituted(parameter, given, depth) for parameter in parameters)
            return (Signature(inputs, substituted(returns, given, depth)),)
    return (shape,)
