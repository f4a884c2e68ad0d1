"""The parts of an Angular template."""

from __future__ import annotations

import re

from tree_sitter import Node as Syntax

from seamline.syntax.markup.html import MUSTACHE, RAW_TEXT, RawAttribute, pieces, tags
from seamline.syntax.markup.parts import Attribute, Element, Reader, Span, Template

_BLOCK = rb"@(?:if|else\s+if|for|switch|case)\s*\((?P<test>[^{]{0,5000})\)\s*\{"
_ISLAND = re.compile(b"|".join((RAW_TEXT, MUSTACHE, _BLOCK)), re.DOTALL)
_LOOP_HEAD = re.compile(rb"\s*(?:let\s+)?\w+\s+of\s")
_PIPE_OR_CLAUSE = re.compile(rb";|(?<!\|)\|(?!\|)")


def angular_template(reader: Reader, markup: Span) -> Template:
    template, islands = Template(), list(_ISLAND.finditer(reader.source, *markup))
    holes = {one.start(): (one.end(), _expression(reader, *one.span("code"))) for one in islands if one["code"]}
    template.add(*(_expression(reader, *one.span("test")) for one in islands if one["test"]))
    for tag in tags(reader, markup, (Span(*one.span()) for one in islands)):
        attributes = (_attribute(reader, one, holes) for one in tag.attributes)
        template.elements.append(Element(tag.name, tag.span, list(filter(None, attributes))))
    template.add(*(code for _, code in holes.values()))
    return template


def _attribute(reader: Reader, written: RawAttribute, holes: dict[int, tuple[int, Syntax | None]]) -> Attribute | None:
    name, span, value = written
    if value is None:
        return None
    if name.startswith("("):
        return Attribute(name, span, [*reader.statements(*value)], True)
    if name.startswith(("[", "*")):
        code = _expression(reader, *value)
        return Attribute(name.strip("[()]").removeprefix("attr."), span, [code]) if code else None
    return Attribute(name, span, pieces(reader, value, holes))


def _expression(reader: Reader, start: int, end: int) -> Syntax | None:
    """Without what Angular adds to the language: a loop's variable, pipes, and clauses such as `; else other`."""
    head = _LOOP_HEAD.match(reader.source, start, end)
    start = head.end() if head else start
    endings = (*(one.start() for one in _PIPE_OR_CLAUSE.finditer(reader.source, start, end)), end)
    return next(filter(None, (reader.expression(start, one) for one in endings)), None)
