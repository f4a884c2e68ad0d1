"""A template's tags, and the scripts beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node as Syntax

from seamline.base.scanning import HTML_COMMENT, up_to
from seamline.syntax.markup.parts import Reader, Span

# HTML's raw text: nothing inside it is markup.
RAW_TEXT = rb"""%b|<(script|style)(?=[\s>])((?:"[^"]*+"|'[^']*+'|[^'"<>])*+)(?<!/)>(%b)</\1\s*>""" % (
    HTML_COMMENT,
    up_to(rb"</\1\s*>", rb"<\1\b", b"<"),
)
MUSTACHE = rb"\{\{(?P<code>(?:(?!\{\{).)*?)\}\}"
_RAW_TEXT = re.compile(RAW_TEXT, re.DOTALL)
_HOLDERS = ("document", "element", "ERROR")


class RawAttribute(NamedTuple):
    """`value` is without its quotes."""

    name: str
    span: Span
    value: Span | None


class Tag(NamedTuple):
    """`span` is the opening tag; `end` is where its element ends."""

    name: str
    span: Span
    end: int
    attributes: list[RawAttribute]


def scripts(source: bytes) -> tuple[bytes, bool]:
    """The script blocks, with all else blanked so that every offset stays true; and whether they may hold JSX."""
    kept, has_jsx = bytearray(b" " * len(source)), False
    for block in _RAW_TEXT.finditer(source):
        if block[1] == b"script" and b"json" not in block[2]:
            kept[block.start(3) : block.end(3) + 1] = block[3] + b"\n"
            has_jsx |= b"sx" in block[2]
    return bytes(kept), has_jsx


def tags(reader: Reader, markup: Span, islands: Iterable[Span]) -> Iterator[Tag]:
    """The opening tags of a part of the file. The grammar sees plain letters in place of each island."""
    text = bytearray(b" " * markup.start + reader.source[markup.start : markup.end])
    for start, end in islands:
        text[start:end] = b"_" * (end - start)
    pending = [reader.html(bytes(text))]
    while pending:
        holder = pending.pop()
        for child in holder.named_children:
            if child.type in _HOLDERS:
                pending.append(child)
            elif child.type in ("start_tag", "self_closing_tag"):
                name, *written = child.named_children
                attributes = [_attribute(reader.source, one) for one in written if one.type == "attribute"]
                end = holder.end_byte if holder.type == "element" else child.end_byte
                yield Tag(_text(reader.source, name), Span(*child.byte_range), end, attributes)


def pieces(reader: Reader, value: Span, holes: dict[int, tuple[int, Syntax | None]]) -> list[Span | Syntax]:
    """An attribute's text and expressions. Those are taken out of `holes`, which has each one's end by its start."""
    found: list[Span | Syntax] = []
    start = value.start
    while (opening := reader.source.find(b"{", start, value.end)) in holes:
        end, code = holes.pop(opening)
        if code is None:
            return []
        found += [Span(start, opening), code]
        start = end
    return [one for one in (*found, Span(start, value.end)) if type(one) is not Span or one.start < one.end]


def _attribute(source: bytes, attribute: Syntax) -> RawAttribute:
    name, *values = attribute.named_children
    quotes = bool(values) and values[0].type == "quoted_attribute_value"
    value = Span(values[0].start_byte + quotes, values[0].end_byte - quotes) if values else None
    return RawAttribute(_text(source, name), Span(*attribute.byte_range), value)


def _text(source: bytes, syntax: Syntax) -> str:
    return source[syntax.start_byte : syntax.end_byte].decode(errors="replace")
