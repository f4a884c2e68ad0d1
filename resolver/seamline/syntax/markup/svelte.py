"""The parts of a Svelte template."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node as Syntax

from seamline.syntax.markup.html import RAW_TEXT, RawAttribute, pieces, tags
from seamline.syntax.markup.parts import Attribute, Binding, Element, Reader, Span, Template

_OPENING = re.compile(RAW_TEXT + rb"|\{", re.DOTALL)
_BRACE = re.compile(rb"[{}]")
_KEYWORD = re.compile(rb"\s*(:else\s+if|[#:/@]\w+|\.\.\.|)\s*")
_EACH = re.compile(rb"(.*)\sas\s+(\w+|[{\[].{0,2000}?[}\]])\s*(?:[,(].*)?", re.DOTALL)
_AWAIT = re.compile(rb"(.*)\s(then|catch)(?:\s+([^()]*))?", re.DOTALL)
_MOST_ENDINGS = 8  # of the braces that are tried as the end of one expression

_Holes = dict[int, tuple[int, Syntax | None]]


def svelte_template(reader: Reader) -> Template:
    template, blocks = Template(), _Blocks(reader)
    islands: list[Span] = []
    holes: _Holes = {}
    while opening := _OPENING.search(reader.source, islands[-1].end if islands else 0):
        start, end = opening.span()
        if opening[0] == b"{":
            keyword = _KEYWORD.match(reader.source, end)
            assert keyword
            closing, code = _closing(reader, end, keyword)
            end = closing + 1
            holes[start] = (end, blocks.read(template, keyword[1], Span(keyword.end(), closing), code))
        islands.append(Span(start, min(end, len(reader.source))))
    for tag in tags(reader, Span(0, len(reader.source)), islands):
        attributes = (_attribute(reader, one, holes) for one in tag.attributes)
        template.elements.append(Element(tag.name, tag.span, list(filter(None, attributes))))
    template.add(*(code for _, code in holes.values()))
    return template


def _closing(reader: Reader, start: int, keyword: re.Match[bytes]) -> tuple[int, Syntax | None]:
    """The brace that ends an island, and its expression if it is one. A brace inside text or a regex ends nothing."""
    depth, balanced = 1, start - 1
    for brace in _BRACE.finditer(reader.source, start):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            balanced = brace.start()
            break
    if keyword[1].startswith(b"/") or keyword[1] in (b":else", b"#each", b"#await", b":then", b":catch"):
        return max(balanced, start), None
    for end in _endings(reader.source, start, balanced):
        if code := reader.expression(keyword.end(), end):
            return end, code
    return max(balanced, start), None


def _endings(source: bytes, start: int, balanced: int) -> Iterator[int]:
    yield balanced
    closing = (brace.start() for brace in _BRACE.finditer(source, start) if brace[0] == b"}")
    yield from islice(closing, _MOST_ENDINGS)


def _attribute(reader: Reader, written: RawAttribute, holes: _Holes) -> Attribute | None:
    name, span, value = written
    if value is None:  # `{title}` is short for `title={title}`
        is_short = name[0] == "{" and name[1:-1].isidentifier()
        return Attribute(name[1:-1], span, pieces(reader, span, holes)) if is_short else None
    return Attribute(name.removeprefix("bind:").partition("|")[0], span, pieces(reader, value, holes))


class _Blocks:
    """The blocks that are open. The names that each binds reach as far as its end."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._open: list[list[int]] = [[]]  # for each, the positions of its bindings in the template's list

    def read(self, template: Template, keyword: bytes, rest: Span, code: Syntax | None) -> Syntax | None:
        """Take in one island. Returns the expression that is left over from it."""
        reader = self._reader
        if keyword.startswith((b"/", b":")) and len(self._open) > 1:
            for position in self._open.pop():
                binding = template.bindings[position]
                template.bindings[position] = binding._replace(span=Span(binding.span.start, rest.start))
        if keyword.startswith((b"#", b":")):
            self._open.append([])
        match keyword:
            case b"#each" if each := _EACH.fullmatch(reader.source, *rest):
                return self._bind(
                    template, rest, reader.expression(*each.span(2)), reader.expression(*each.span(1)), True
                )
            case b"#await" if awaited := _AWAIT.fullmatch(reader.source, *rest):
                self._bind(template, rest, reader.expression(*awaited.span(3)) if awaited[3] else None)
                return reader.expression(*awaited.span(1))
            case b"#each" | b"#await":
                return reader.expression(*rest)
            case b":then" | b":catch":
                return self._bind(template, rest, reader.expression(*rest))
            case b"@const" if code and code.type == "assignment_expression":
                return self._bind(template, rest, code.child_by_field_name("left"), code.child_by_field_name("right"))
            case b"#snippet":
                parameters = code and code.child_by_field_name("arguments")
                for parameter in parameters.named_children if parameters else ():
                    self._bind(template, rest, parameter)
                return None
        return code

    def _bind(
        self, template: Template, at: Span, target: Syntax | None, source: Syntax | None = None, is_loop: bool = False
    ) -> Syntax | None:
        if target is None:
            return source
        self._open[-1].append(len(template.bindings))
        template.bindings.append(Binding(Span(at.start, len(self._reader.source)), target, source, is_loop))
        return None
