"""Abstract values. What is not known is an `Unknown` with a reason, never an empty default."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from itertools import repeat
from typing import Any, TypeAlias

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_ALTERNATIVES
from seamline.syntax import ir


class Origin(IntEnum):
    """Who could know an unknown: nobody, the entry point's callers, or whoever builds its receiver."""

    NOWHERE = 0
    PARAMETER = 1
    RECEIVER = 2


class Cause(IntEnum):
    """Why something is unknown. Only `INPUT` is unknowable; the others are shortcomings of the analysis."""

    INPUT = 0
    UNMODELLED_CALL = 1
    UNMODELLED_SYNTAX = 2
    BUDGET = 3
    CYCLE = 4
    FAULT = 5
    UNKNOWN_CLIENT = 6  # the base URL of a call that only looks like a request


class Identity(Struct, frozen=True, gc=False):
    """An object is the call that made it, with the calls and loop turns that led there."""

    at: Anchor
    stack: tuple[Anchor, ...] = ()
    iterations: tuple[int, ...] = ()


class Scope(Struct, eq=False):
    """Variables. Names that no scope has may be members of `implicit`, as in a Java method.

    `born` is the step of its run at which it was made: what the branch that made it assigns in it is never undone.
    """

    parent: Scope | None
    owner: object
    implicit: Value | None = None
    born: int = 0
    variables: dict[str, Value] = {}


class DeclaredType(Struct, frozen=True):
    """An annotation, read only if someone looks inside the value."""

    node: ir.Node
    file: str
    unit: str
    scope: Scope | None = None


class Unknown(Struct, frozen=True):
    """A value that could not be worked out. `reason` is for people: code goes by `cause`.

    `at` is where it arose, and `library` the import path of the call with no model that returned it.
    `env` names an unset variable. `wraps` is a function or class that went into a call we cannot follow.
    """

    reason: str
    origin: Origin = Origin.NOWHERE
    declared: DeclaredType | None = None
    env: str = ""
    wraps: Value | None = None
    not_null: bool = False
    cause: Cause = Cause.INPUT
    at: Anchor | None = None
    library: str = ""

    def bare(self) -> Unknown:
        """The same unknown without its type or wrapped function, which do not survive an operation on it."""
        if self.declared is None and self.wraps is None and not self.not_null:
            return self
        return Unknown(self.reason, self.origin, None, self.env, None, False, self.cause, self.at, self.library)


class Const(Struct, frozen=True, gc=False):
    """`setting` names the variable that could change it. `is_null` tells a script's `null` from its `undefined`."""

    value: bool | int | float | None
    setting: str = ""
    is_null: bool = False


class Piece(Struct, frozen=True, gc=False):
    """Known text and the expression that it came from. `secret` text was read from a `.env` file."""

    text: str
    at: Anchor | None = None
    setting: str = ""
    secret: bool = False


class Text(Struct, frozen=True, gc=False):
    """`provenance` holds every expression that it flowed through; `when`, the tests under which it is the value."""

    parts: tuple[Piece | Unknown, ...]
    provenance: frozenset[Anchor] = frozenset()
    when: frozenset[tuple[str, bool]] = frozenset()

    @property
    def literal(self) -> str | None:
        text = ""
        for part in self.parts:
            if type(part) is not Piece:
                return None
            text += part.text
        return text


class Pattern(Struct, frozen=True, gc=False):
    source: str
    flags: str = ""


class Choice(Struct, frozen=True):
    options: tuple[Value, ...]


class Record(Struct, eq=False):
    """A dict or a plain object. `rest` is what any other key holds, if there may be others.

    Once it has been handed to code that we cannot follow, any key may also hold `tainted`.
    """

    fields: dict[str, Value]
    owner: object
    rest: Value | None = None
    identity: Identity | None = None
    tainted: Unknown | None = None
    is_state: bool = False  # a constructor made it, or what it copies: other code may have added keys since
    born: int | None = None  # as for a scope; None if it stands for an object that the run did not see made


class Seq(Struct, eq=False):
    """A list. `more` is what any further item is, if there may be more; `doubtful` are positions that may be absent."""

    items: list[Value]
    owner: object
    more: Value | None = None
    depth: int = 0  # how many undecided branches enclosed its making
    doubtful: frozenset[int] = frozenset()
    tainted: Unknown | None = None  # as for a record

    @property
    def every(self) -> list[Value]:
        return self.items if self.more is None else [*self.items, self.more]


class Class(Struct, frozen=True, cache_hash=True):
    at: Anchor
    scope: Scope | None = None


class Function(Struct, frozen=True):
    """A top-level function carries no `node`, so that an edit of its body leaves this value equal.

    Calling such a function applies its Python decorators. `wraps` is the function that a decorator's result stands for.
    """

    at: Anchor
    scope: Scope | None = None
    this: Value | None = None
    owner: Class | None = None
    node: ir.Func | None = None
    wraps: Value | None = None


class Instance(Struct, eq=False):
    """`like` is the unknown that it stands for, if only its type is known; `native`, its library base's state."""

    cls: Class
    owner: object
    identity: Identity | None
    like: Unknown | None = None
    fields: dict[str, Value] = {}
    built: bool = False  # one that is known only by type has had its constructor run
    born: int | None = None  # as for a record

    @property
    def native(self) -> Value | None:
        return self.fields.get(NATIVE)


class Super(Struct, frozen=True):
    this: Value
    after: Class


class Module(Struct, frozen=True, gc=False):
    file: str
    dotted: str = ""


class External(Struct, frozen=True):
    """Something of a library's, by its path; a method also has its receiver."""

    path: str
    receiver: Value | None = None


class Handle(Struct, eq=False):
    """A library's object. Its methods are the rules `kind.name`. One known only by type has no identity.

    Code reads `fields` as members; `state` is the library module's own, and must be hashable.
    """

    kind: str
    fields: dict[str, Value]
    owner: object
    identity: Identity | None
    state: Any = None


class Applied(Struct, frozen=True):
    """A generic type with its arguments."""

    generic: Value
    arguments: tuple[Value, ...]


Value: TypeAlias = (
    Unknown | Const | Text | Pattern | Choice | Record | Seq | Class | Function | Instance | Super | Module
    | External | Handle | Applied
)  # fmt: skip

Decision = tuple[bool | None, str]
"""Whether a test holds, if that is known; and the setting that could change it."""

INERT = "<inert>"  # the state of a handle that can send nothing, and is not worth following
NATIVE = "<native>"
TYPE_ARGUMENTS = "<types>"  # the field of a typed handle that lists them
NOTHING, SCRIPT_NULL = Const(None), Const(None, is_null=True)
ABSENT = Const(None)  # among a key's values: a branch left the key out. It equals `NOTHING`, and is told by identity
TRUE, FALSE = Const(True), Const(False)
RUNTIME = Unknown("a value known only at run time")
SET_LATER = Unknown("a field that is blank until something sets it")
_TOO_MANY = Unknown("one of too many alternatives", cause=Cause.BUDGET)
UNION = External("typing.Union")
_PARTS, _NO_PARTS = repeat("parts"), repeat(None)  # for `getattr`, in a loop that stays in C


def text(literal: str, at: Anchor | None = None) -> Text:
    return Text((Piece(literal, at),))


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Choice else (value,)


def is_nothing(value: Value | None) -> bool:
    return value is None or (type(value) is Const and value.value is None)


def is_undefined(value: Value) -> bool:
    """Whether a default takes its place, as it does not that of a script's `null`."""
    return type(value) is Const and value.value is None and not value.is_null


def defined(value: Value) -> list[Value]:
    """The alternatives that no default replaces."""
    return [one for one in options(value) if not is_undefined(one)]


def present(value: Value | None) -> tuple[Value, ...]:
    """The alternatives that are not null."""
    if type(value) is Choice:
        return tuple([one for one in value.options if type(one) is not Const or one.value is not None])
    return () if value is None or (type(value) is Const and value.value is None) else (value,)


def literal(value: Value | None) -> str | None:
    """The one string that this is, ignoring alternatives that are null or unknown."""
    if type(value) is Choice:
        known = {literal(one) for one in present(value) if type(one) is not Unknown}
        return known.pop() if len(known) == 1 else None
    return value.literal if type(value) is Text else None


def items(value: Value | None) -> list[Value]:
    """The known items of a list, in any of its alternatives; anything else is its own one item."""
    found: list[Value] = []
    for one in present(value):
        found += [item for item in one.items if item not in found] if type(one) is Seq else [one]
    return found


def literals(value: Value | None) -> list[str]:
    """The known strings of a string or a list of them."""
    return [found for item in items(value) for one in options(item) if (found := literal(one)) is not None]


def holds(value: Value, kinds: tuple[type, ...], depth: int = 3) -> bool:
    """Whether a value of one of these kinds is this one, or lies inside it."""
    if type(value) in kinds:
        return type(value) is not Handle or value.state != INERT
    if type(value) is Unknown:
        return value.wraps is not None and holds(value.wraps, kinds, depth)
    inside = value.options if type(value) is Choice else value.every if type(value) is Seq else ()
    inner = value.fields.values() if type(value) is Record else inside
    return depth > 0 and bool(inner) and any(holds(one, kinds, depth - 1) for one in inner)


def is_path_text(value: Value) -> bool:
    known = "".join([part.text for part in value.parts if type(part) is Piece]) if type(value) is Text else ""
    return "/" in known and " " not in known


def is_blank(value: Value) -> bool:
    """Whether it holds nothing that a request could be made of."""
    return not holds(value, (Text, Function, Class, Instance, Handle, External, Module, Pattern, Applied))


def unwrapped(value: Value) -> Value:
    """The function or class behind decorators, whether or not we can follow them."""
    while (type(value) is Unknown or type(value) is Function) and value.wraps is not None:
        value = value.wraps
    return value


def join(values: Iterable[Value]) -> Value:
    """Any of these. Unknown alternatives merge into the most telling one, and never erase a known one."""
    if type(values) is list and values and values[0] is values[-1] and len(values) <= 2:
        only: Value = values[0]
        return only
    known: list[Value] = []
    parts: list[object] = []  # of each known one that is text, at its position. It is filled when a text needs it
    unknown: Unknown | None = None
    for value in values:
        if type(value) is not Choice:
            alternatives: tuple[Value, ...] = (value,)
        elif known or unknown:
            alternatives = value.options
        else:  # they are distinct already, and only the last may be unknown
            known, alternatives = list(value.options), value.options[-1:]
            del known[-1]
        for one in alternatives:
            if type(one) is Unknown and one.wraps is None:
                if (
                    unknown is None
                    or one.origin > unknown.origin
                    or (one.declared and not unknown.declared and one.origin == unknown.origin)
                ):
                    unknown = one
            elif type(one) is Text and known:
                if len(parts) < len(known):
                    parts += map(getattr, known[len(parts) :], _PARTS, _NO_PARTS)
                if one.parts in parts:
                    position = parts.index(one.parts)
                    known[position] = _either_text(known[position], one)
                elif len(known) <= MAX_ALTERNATIVES:
                    known.append(one)
                    parts.append(one.parts)
            elif len(known) <= MAX_ALTERNATIVES and one not in known:
                known.append(one)
    if not known:
        return unknown or NOTHING
    if len(known) > MAX_ALTERNATIVES:
        known, unknown = known[:MAX_ALTERNATIVES], unknown or _TOO_MANY
    if unknown is not None:
        known.append(unknown)
    return known[0] if len(known) == 1 else Choice(tuple(known))


def _either_text(old: Value, new: Text) -> Value:
    """One for two that have the same parts."""
    if old is new or type(old) is not Text:
        return old
    provenance = old.provenance if old.provenance is new.provenance else old.provenance | new.provenance
    return Text(old.parts, provenance, old.when & new.when)


def may_be_absent(held: Value) -> bool:
    return held is ABSENT or (type(held) is Choice and any(one is ABSENT for one in held.options))


def or_if_absent(held: Value, other: Value) -> Value:
    """What a key holds, with `other` for where it is not there."""
    return join([other if one is ABSENT else one for one in options(held)]) if may_be_absent(held) else held


def origin_of(*values: Value) -> Origin:
    """Whether a caller or a constructor could supply any unknown part of these values."""
    found = RUNTIME.origin
    for value in values:
        if type(value) is Unknown:
            if value.origin > found:
                found = value.origin
        elif type(value) is Text:
            for part in value.parts:
                if type(part) is Unknown and part.origin > found:
                    found = part.origin
        elif type(value) is Choice:
            found = max(found, origin_of(*value.options))
    return found


def origin_within(value: Value, depth: int = 3) -> Origin:
    """As `origin_of`, and also for what a list or a record holds."""
    inside = value.every if type(value) is Seq else value.options if type(value) is Choice else ()
    held = (*value.fields.values(), *present(value.rest)) if type(value) is Record else inside
    return max([origin_within(one, depth - 1) for one in held]) if held and depth else origin_of(value)


def unknown_from(*values: Value) -> Unknown:
    """The result of an operation that we do not follow."""
    for value in values:
        if type(value) is Unknown and (value.origin or value.env):
            return value.bare()
    origin = origin_of(*values)
    return Unknown(RUNTIME.reason, origin) if origin else RUNTIME


def is_placeholder(value: Value) -> bool:
    """An initial value that is plainly there to be replaced."""
    return type(value) is Const or (type(value) is Text and value.literal == "")


def key_name(key: Value) -> str | None:
    """The name under which a record stores this key; None if it is not known."""
    if type(key) is Const and key.value is not None:
        return str(key.value)
    return literal(key) if type(key) is Text else None
