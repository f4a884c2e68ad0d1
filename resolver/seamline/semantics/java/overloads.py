"""Choosing among overloads, and inferring type arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from seamline.semantics.java.model import (
    ARRAY,
    NULL,
    PRIMITIVES,
    WILDCARD,
    Bindings,
    Class,
    Inherited,
    Type,
    as_super,
    element_of,
    erased,
    function_of,
    substituted,
)
from seamline.semantics.java.shipped import boxed, primitive_name

NUMERIC = ("byte", "short", "char", "int", "long", "float", "double")


class Fit(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


@dataclass
class Argument:
    """An expression whose type may depend on where it is passed.

    `type` is what is known before that. `finish`, if there is one, must be called once, with the type expected.
    A lambda or a method reference has no type, but says which functions it `suits`.
    """

    type: Type | None
    finish: Callable[[Type | None], Type | None] | None = None
    suits: Callable[[Inherited], bool] | None = None

    def settled(self, expected: Type | None) -> Type | None:
        finish, self.finish = self.finish, None
        if finish:
            self.type = finish(expected)
        return self.type


@dataclass(frozen=True)
class Choice:
    """A method, and the parameter that each argument goes to."""

    found: Inherited
    params: tuple[Type | None, ...]


def chosen(candidates: Sequence[Inherited], args: Sequence[Argument]) -> list[Choice]:
    """The overload that Java picks; several if that hangs on a type that we do not know."""
    plain = [Choice(one, _params(one)) for one in candidates if len(one.method.params) == len(args)]
    spread = [_spread(one, len(args)) for one in candidates if one.method.is_variadic]
    doubtful: list[Choice] = []
    for choices, boxing in ((plain, False), (plain, True), ([one for one in spread if one], True)):
        fits = [(choice, _fit_of_all(choice, args, boxing)) for choice in choices]
        applicable = [choice for choice, fit in fits if fit]
        best = [one for one in applicable if not any(_beats(other, one) for other in applicable)]
        certain = [choice for choice, fit in fits if fit is Fit.YES]
        if sure := [choice for choice in best if choice in certain]:
            return _distinct(doubtful + _value_first(sure, args)[:1])
        # A doubt about a library's class is settled for the overload that surely takes it, unless a type is missing.
        if certain and all(arg.type or arg.suits for arg in args) and not doubtful:
            return [one for one in certain if not any(_beats(other, one) for other in certain)][:1]
        doubtful += applicable
    return _distinct(doubtful)


def _distinct(choices: list[Choice]) -> list[Choice]:
    return list({choice.found.method: choice for choice in reversed(choices)}.values())[::-1]


def _params(found: Inherited) -> tuple[Type | None, ...]:
    return tuple(substituted(param, found.bindings) for param in found.method.params)


def _spread(found: Inherited, count: int) -> Choice | None:
    *fixed, rest = _params(found)
    return Choice(found, (*fixed, *[element_of(rest)] * (count - len(fixed)))) if count >= len(fixed) else None


def _value_first(choices: list[Choice], args: Sequence[Argument]) -> list[Choice]:
    """Of two functions that a lambda suits, Java prefers the one with a result."""

    def voids(choice: Choice) -> int:
        functions = (function_of(param) for param, arg in zip(choice.params, args, strict=True) if arg.suits)
        return sum(one is not None and one.method.returns == PRIMITIVES["void"] for one in functions)

    return sorted(choices, key=voids)


def _fit_of_all(choice: Choice, args: Sequence[Argument], boxing: bool) -> Fit:
    return min((_fit(arg, param, boxing) for arg, param in zip(args, choice.params, strict=True)), default=Fit.YES)


def _fit(arg: Argument, param: Type | None, boxing: bool) -> Fit:
    if not arg.suits:
        return assignable(arg.type, param, boxing)
    if function := function_of(param):
        return Fit.YES if arg.suits(function) else Fit.NO
    if param is None or param.head.kind in ("foreign", "variable"):
        return Fit.MAYBE
    return Fit.MAYBE if param.head.is_interface and any(head.is_partial for head in param.head.ancestors) else Fit.NO


def _beats(one: Choice, other: Choice) -> bool:
    return one is not other and _is_as_specific(one, other) and not _is_as_specific(other, one)


def _is_as_specific(one: Choice, other: Choice) -> bool:
    pairs = list(zip(one.params, other.params, strict=True))
    if one.found.method.is_variadic and other.found.method.is_variadic:
        pairs.append((_params(one.found)[-1], _params(other.found)[-1]))
    return all(assignable(erased(mine), theirs, False) is Fit.YES for mine, theirs in pairs)


def assignable(value: Type | None, target: Type | None, boxing: bool) -> Fit:
    """By erasure: overloads seldom differ in their type arguments alone."""
    target = erased(target)
    if target is None or value is None or value == WILDCARD:
        return Fit.YES if target and target.head.is_object else Fit.MAYBE
    head = target.head
    if head.kind == "primitive":
        name = primitive_name(erased(value)) if boxing or value.head.kind == "primitive" else ""
        widens = name in NUMERIC and head.name in NUMERIC and NUMERIC.index(name) < NUMERIC.index(head.name)
        return Fit.YES if name == head.name or (widens and head.name != "char") else Fit.NO
    if value.head.kind == "primitive":
        return assignable(boxed(value), target, False) if boxing and boxed(value) != value else Fit.NO
    if value == NULL or head.is_object:
        return Fit.YES
    if value.head is ARRAY:
        return _array_fit(element_of(value), target)
    return Fit.YES if head in value.head.ancestors else _unseen_fit(value.head, head)


def _array_fit(element: Type | None, target: Type) -> Fit:
    if target.head is not ARRAY:
        return Fit.YES if target.head.name in ("Serializable", "Cloneable") else Fit.NO
    wanted = element_of(target)
    if element and wanted and "primitive" in (element.head.kind, wanted.head.kind):
        return Fit.YES if element == wanted else Fit.NO
    return assignable(element, wanted, False)


def _unseen_fit(sub: Class, head: Class) -> Fit:
    """A library's class may have supertypes that we do not see, but none from the workspace."""
    unseen = [one for one in sub.ancestors if one.kind == "foreign"]
    if head.at or head is ARRAY or "final" in head.modifiers:
        return Fit.NO
    if any(one.name == head.name for one in unseen):
        return Fit.YES
    return Fit.MAYBE if unseen else Fit.NO


def infer(formal: Type | None, actual: Type | None, free: tuple[Class, ...], bindings: Bindings) -> None:
    """Bind the free variables in `formal` so that it matches `actual`."""
    if formal is None or actual is None or actual in (NULL, PRIMITIVES["void"]):
        return
    if formal.head in free:
        actual = erased(Type(formal.head)) if actual == WILDCARD else boxed(actual)
        bindings[formal.head] = common(bindings.get(formal.head), actual)
    elif formal.args:
        if formal.head is not actual.head:
            formal, actual = as_super(formal, actual.head) or formal, as_super(actual, formal.head) or actual
        if formal.head is actual.head:
            for inner, given in zip(formal.args, actual.args, strict=False):
                infer(inner, given, free, bindings)


def common(one: Type | None, other: Type | None) -> Type | None:
    """The nearest supertype of both. An unknown one is taken to be like the other."""
    if one is None or one == NULL or other is None or other == NULL:
        return other if one is None or (one == NULL and other) else one
    if one.head is other.head:
        return one if one.args and None not in one.args else other if other.args else one
    if primitive_name(one) in NUMERIC and primitive_name(other) in NUMERIC and one.head.kind == "primitive":
        return PRIMITIVES[max(primitive_name(one), primitive_name(other), key=NUMERIC.index)]
    one, other = boxed(one), boxed(other)
    shared = [head for head in one.head.ancestors if head in other.head.ancestors]
    nearest = (head for head in shared if not any(below is not head and head in below.ancestors for below in shared))
    return next((as_super(one, head) for head in nearest), None)
