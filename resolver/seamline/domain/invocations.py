"""The part of a value that bears on tables, in a hashable form: the keys of call summaries."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.values import (
    RUNTIME,
    Choice,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Module,
    Piece,
    Record,
    Scope,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    text,
)
from seamline.syntax import ir
from seamline.syntax.search import cached_by_node

_MAX_DEPTH = 4
_MAX_WIDTH = 40
_MAX_ORDERED = 4  # a list this short may be a tuple, whose positions matter
_LOOKS_LIKE_SQL = re.compile(r"\b(select|from|join|insert|update|delete|truncate)\s", re.IGNORECASE).search
_STARTS_LIKE_SQL = re.compile(r"\s*(select|with|insert|update|delete|truncate)\s", re.IGNORECASE).match
_VAGUE_TYPES = frozenset({"Any", "object"})

_Fields: TypeAlias = "tuple[tuple[str, Shape | None], ...]"


class FunctionShape(Struct, frozen=True, cache_hash=True):
    at: Anchor
    owner: Class | None = None
    this: Shape | None = None
    captured: _Fields = ()


class ObjectShape(Struct, frozen=True, cache_hash=True):
    """An instance of a class, a library's handle of some kind, or with no kind a record."""

    kind: Class | str | None
    fields: _Fields = ()
    state: Any = None
    exact: bool = False


class GroupShape(Struct, frozen=True, cache_hash=True):
    members: tuple[Shape | None, ...]
    alternatives: bool = False
    more: Shape | None = None


Shape: TypeAlias = FunctionShape | ObjectShape | GroupShape | Class | Module | External | Text


class Invocation(Struct, frozen=True, cache_hash=True):
    """A call, by what matters in it. `via` names the library rule that makes it on the framework's behalf."""

    callee: FunctionShape | Class
    arguments: tuple[Shape | None, ...] = ()
    keywords: _Fields = ()
    via: str = ""


class Freezer:
    """`refine` looks behind declared types. With `names`, short strings count too, as they may select a model."""

    def __init__(self, refine: Callable[[Value], Value], query_keys: frozenset[str], *, names: bool) -> None:
        self._refine, self._query_keys, self._names = refine, query_keys, names

    def freeze(self, value: Value | None, depth: int = 0) -> Shape | None:
        if type(value) is Unknown:
            value = value.wraps or (self._refine(value) if value.declared and depth < 2 else None)
        if value is None or depth > _MAX_DEPTH or type(value) is Const or type(value) is Unknown:
            return None
        return self._shape(value, depth)

    def _shape(self, value: Value, depth: int) -> Shape | None:
        if type(value) is Text:
            return self._text(value, depth)
        if type(value) is Instance:
            exact = value.like is None
            return ObjectShape(Class(value.cls.at), self.fields(value.fields.items(), depth + 1), None, exact)
        if type(value) is Handle:
            return ObjectShape(value.kind, self.fields(value.fields.items(), depth + 1), value.state)
        if type(value) is Function:
            return self.function(value, depth)
        if type(value) is Class:
            return Class(value.at)
        if type(value) is Module:
            return value
        if type(value) is External:
            return value if value.receiver is None else None
        if type(value) is Record:
            outlined = self._query_keys.intersection(value.fields) if self._names else frozenset()
            fields = self.fields([one for one in value.fields.items() if one[0] not in outlined], depth + 1)
            fields += tuple([(key, kept) for key in sorted(outlined) if (kept := _outline(value.fields[key], 0))])
            return ObjectShape(None, fields) if fields else None
        if type(value) is Seq:
            members = tuple([self.freeze(item, depth + 1) for item in value.items[:_MAX_WIDTH]])
            more = self.freeze(value.more, depth + 1)
            if len(members) > 1 and (value.more is not None or len(members) > _MAX_ORDERED):
                # Order and repeats would give a function that calls itself with a longer list a new key each time.
                members = tuple(sorted({one for one in members if one and one != more}, key=repr))
            return GroupShape(members, False, more) if more or any(members) else None
        if type(value) is Choice:
            known = tuple(dict.fromkeys(filter(None, [self.freeze(one, depth) for one in value.options])))
            return GroupShape(known, True) if len(known) > 1 else known[0] if known else None
        return None

    def function(self, function: Function, depth: int = 0) -> FunctionShape:
        captured: dict[str, Value] = {}
        if function.scope is not None and function.node is not None:
            for name in _names_in(function.node):
                scope: Scope | None = function.scope
                while scope is not None and name not in scope.variables:
                    scope = scope.parent
                if scope is not None:
                    captured[name] = scope.variables[name]
        elif function.scope is not None and function.scope.parent is None and function.at.node:
            captured = function.scope.variables  # a closure from a summary's key, handed on
        owner = function.owner and Class(function.owner.at)
        known = self.fields(captured.items(), depth + 1) if depth < 2 else ()
        # A name that holds nothing of interest still hides the module's.
        blank = tuple([(name, None) for name in sorted(captured.keys() - dict(known).keys())]) if captured else ()
        return FunctionShape(function.at, owner, self.freeze(function.this, depth), known + blank)

    def fields(self, fields: Iterable[tuple[str, Value]], depth: int = 0) -> _Fields:
        if not fields or depth > _MAX_DEPTH:
            return ()
        frozen = [(name, shape) for name, value in fields if (shape := self.freeze(value, depth)) is not None]
        return tuple(frozen[:_MAX_WIDTH])

    def _text(self, value: Text, depth: int) -> Text | None:
        if any(type(part) is Piece and _LOOKS_LIKE_SQL(part.text) for part in value.parts):
            return Text(tuple([part if type(part) is Piece else RUNTIME for part in value.parts]))
        word = value.literal if self._names and not depth and not _has_secret(value) else None
        return text(word) if word and word.isidentifier() else None


@cached_by_node
def _names_in(function: ir.Func) -> list[str]:
    return sorted({node.id for node in ir.walk(function) if type(node) is ir.Name})


def _outline(value: Value, depth: int) -> Shape | None:
    """The keys of nested objects, and the strings of a list, without the rest."""
    if depth > 2 * _MAX_DEPTH or type(value) is Unknown or (type(value) is Const and not value.value):
        return None
    if type(value) is Record:
        found = [(key, kept) for key, held in value.fields.items() if (kept := _outline(held, depth + 1))]
        return ObjectShape(None, tuple(found[:_MAX_WIDTH]))
    if isinstance(value, Seq | Choice):
        members = value.items if isinstance(value, Seq) else value.options
        names = [text(one.literal) for one in members if type(one) is Text and one.literal and not _has_secret(one)]
        inner = [_outline(one, depth + 1) for one in members if type(one) is not Text]
        return GroupShape(tuple([*names, *filter(None, inner)][:_MAX_WIDTH]), type(value) is Choice)
    return ObjectShape(None)


def _has_secret(value: Text) -> bool:
    return any(type(part) is Piece and part.secret for part in value.parts)


def adds_nothing(shape: Shape | None, declared: ir.Node | None, is_data: Callable[[Class], bool]) -> bool:
    """Whether an annotation says as much: this is just some object of the class that it names, or plain data."""
    if shape is None or declared is None or type(shape) is Text:
        return False
    while type(declared) is ir.Binary:  # `A | None`
        declared = declared.left
    written = ir.dotted(declared)
    if type(shape) is ObjectShape and shape.kind is not None and not shape.fields and not shape.state:
        name = shape.kind if isinstance(shape.kind, str) else shape.kind.at.unit
        if type(declared) is ir.Name and written == name.rpartition(".")[2]:
            return True
    return written not in _VAGUE_TYPES and _is_plain(shape, is_data)


def _is_plain(shape: Shape | None, is_data: Callable[[Class], bool]) -> bool:
    """Records of a validation library, with nothing inside that could run or name a table."""
    if type(shape) is GroupShape:
        return all(type(one) is not Text and _is_plain(one, is_data) for one in (*shape.members, shape.more))
    if type(shape) is not ObjectShape or type(shape.kind) is not Class or not is_data(shape.kind):
        return shape is None
    return all(_is_prose(one) or _is_plain(one, is_data) for _, one in shape.fields)


def _is_prose(shape: Shape | None) -> bool:
    if type(shape) is GroupShape:
        return all(one is None or _is_prose(one) for one in (*shape.members, shape.more))
    return type(shape) is Text and not any(type(part) is Piece and _STARTS_LIKE_SQL(part.text) for part in shape.parts)


def thaw(shape: Shape | None, owner: object) -> Value:
    """A fresh value of this shape."""
    match shape:
        case None:
            return RUNTIME
        case FunctionShape():
            scope = None
            if shape.captured:
                scope = Scope(None, owner)
                scope.variables = thawed(shape.captured, owner)
            return Function(shape.at, scope, thaw(shape.this, owner) if shape.this else None, shape.owner)
        case ObjectShape(kind=Class() as cls):
            instance = Instance(cls, owner, None, None if shape.exact else RUNTIME)
            instance.fields = thawed(shape.fields, owner)
            return instance
        case ObjectShape(kind=str() as kind):
            return Handle(kind, thawed(shape.fields, owner), owner, None, shape.state)
        case ObjectShape():
            return Record(thawed(shape.fields, owner), owner, RUNTIME)
        case GroupShape():
            members = [thaw(member, owner) for member in shape.members]
            return join(members) if shape.alternatives else Seq(members, owner, thaw(shape.more, owner))
    return shape


def thawed(fields: _Fields, owner: object) -> dict[str, Value]:
    return {name: thaw(shape, owner) for name, shape in fields}
