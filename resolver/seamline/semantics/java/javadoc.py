"""The names that Javadoc comments link to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from seamline.semantics.java.model import (
    PRIMITIVES,
    Class,
    Inherited,
    Symbol,
    Type,
    array_of,
    field_of,
    foreign,
    methods_of,
)
from seamline.semantics.java.overloads import Argument, chosen
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.uses import Use
from seamline.syntax import ir
from seamline.syntax.java.definitions import CONSTRUCTOR

_WORD = rb"[\w$\x80-\xff]+"
_COMMENT = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LEXEME = re.compile(_COMMENT + rb'|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'', re.DOTALL)
_GAP = re.compile(rb"(?:\s+|" + _COMMENT + rb")*+", re.DOTALL)
_MARGIN = re.compile(rb"^[ \t]*\*+|\A/\*\*", re.MULTILINE)
_LITERAL = re.compile(rb"\{@(?:code|literal|snippet)\b(?:[^{}]|\{[^{}]*\})*+\}")
_TAG = re.compile(
    rb"(?:\{@(?:link|linkplain|value)|^[ \t]*@(?:see|throws|exception))\s+"
    rb"(?P<type>[\w$.\x80-\xff]*)(?:\#(?P<member>" + _WORD + rb")(?:\((?P<params>[^()]*)\))?)?"
    rb"|^[ \t]*@param\s+(?P<angle><?)(?P<param>" + _WORD + rb")",
    re.MULTILINE,
)
_PARAMETER = re.compile(rb"(" + _WORD + rb"(?:\." + _WORD + rb")*)([^,]*)")

Link = tuple[int, int, Use]  # with the byte range of its name


def comments(text: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each Javadoc comment starts and ends, and where the code that it describes starts."""
    for lexeme in _LEXEME.finditer(text):
        if lexeme[0].startswith(b"/**") and (gap := _GAP.match(text, lexeme.end())):
            yield lexeme.start(), lexeme.end(), gap.end()


def links(text: bytes, start: int, end: int, scope: Scope) -> Iterator[Link]:
    comment = text[start:end]
    for noise in (_MARGIN, _LITERAL):
        comment = noise.sub(lambda match: b" " * len(match[0]), comment)
    for tag in _TAG.finditer(comment):
        found: list[Link] = []
        if tag["param"]:
            name = tag["param"].decode()
            symbol = scope.class_named(name) if tag["angle"] else scope.variables.get(name)
            found += [(*tag.span("param"), _use(name, symbol))] if symbol else []
        else:
            _reference(tag, scope, found)
        yield from ((start + first, start + last, use) for first, last, use in found)


def _reference(tag: re.Match[bytes], scope: Scope, found: list[Link]) -> None:
    owners = [_class(tag["type"], tag.start("type"), scope, found)] if tag["type"] else list(scope.classes())
    if not tag["member"]:
        return
    name = tag["member"].decode()
    args = []
    for param in _PARAMETER.finditer(tag["params"] or b""):
        declared = Type(_class(param[1], tag.start("params") + param.start(), scope, found))
        for _ in range(param[2].count(b"[") + param[2].count(b"...")):
            declared = array_of(declared)
        args.append(Argument(declared))
    for owner in owners:
        if use := _field(owner, name) if tag["params"] is None else _method(owner, name, args, scope):
            found.append((*tag.span("member"), use))
            return


def _class(written: bytes, start: int, scope: Scope, found: list[Link]) -> Class:
    """Also notes each class on the way to it."""
    outer: Class | str = ""
    for part in written.split(b"."):
        name = part.decode()
        head = scope.class_within(outer, name) if outer else scope.class_named(name)
        found += [(start, start + len(part), _use(name, head))] if head else []
        outer, start = head or f"{outer}.{name}".lstrip("."), start + len(part) + 1
    return outer if isinstance(outer, Class) else PRIMITIVES[outer].head if outer in PRIMITIVES else foreign(outer)


def _field(owner: Class, name: str) -> Use | None:
    found = field_of(owner.type, name)
    return found and _use(name, found[0])


def _method(owner: Class, name: str, args: list[Argument], scope: Scope) -> Use | None:
    """From within a subclass, a link means that very method, as a call on `super` does."""
    is_inherited = any(owner in inside.ancestors for inside in islice(scope.classes(), 1))
    candidates = methods_of(owner.type, name)
    if not candidates and name == owner.name:
        candidates = [Inherited(method, {}) for method in owner.methods(CONSTRUCTOR)]
    for choice in chosen(candidates, args)[:1]:
        return Use(
            ir.Name(0, name), (choice.found.method,), "doc", None if is_inherited else owner, choice.found.bindings
        )
    return None


def _use(name: str, symbol: Symbol) -> Use:
    return Use(ir.Name(0, name), (symbol,), "doc")
