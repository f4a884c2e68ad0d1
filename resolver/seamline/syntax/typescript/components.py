"""The code inside a Vue or Svelte file. All else is blanked, so that every offset stays true."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

ELEMENT = "<element>"  # the function that a child component's tag stands for
_SCRIPT = re.compile(rb"""<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^'">])*)>(.*?)</script\s*>""", re.DOTALL)
_STYLE = re.compile(rb"<style\b.*?</style\s*>", re.DOTALL)
_VUE_BINDING = re.compile(rb"""\s(@|v-on:|:|v-bind:)[\w.:-]+="([^"]*)"|\{\{([^{}]*)\}\}""")
_SVELTE_OPENING = re.compile(rb"=\{|\{#await\s")
_AWAITED_AS = re.compile(rb"\s(then|catch)(\s[^()]*)?$")
_BRACE = re.compile(rb"[{}]")
_QUOTED = rb""""[^"]*"|'[^']*'"""
_COMPONENT_TAG = re.compile(rb"""<([A-Z][\w-]*|[a-z]\w*-[\w-]+)(\s(?:%b|[^"'<>])*)>""" % _QUOTED)
_ATTRIBUTE = re.compile(rb"""([^\s"'=]+)(?:\s*=\s*(%b|\{_*\}))?""" % _QUOTED)
_PROP = re.compile(rb"(:|v-bind:|bind:)?(?!v-)([a-zA-Z][\w-]*)(?:\.sync)?")
_SVELTE_HOLE = re.compile(rb"(?<!\})\{([^{}]+)\}")
_SHORTHAND = re.compile(rb"\{(\w+)\}")


class Part(NamedTuple):
    """A range of a prop's value: code, or else plain text."""

    start: int
    end: int
    is_code: bool


class Element(NamedTuple):
    """The opening tag of a child component."""

    tag: str
    start: int
    end: int
    props: dict[str, list[Part]]


def pascal_case(name: str) -> str:
    """Vue takes `book-list`, `bookList` and `BookList` for one name."""
    return "".join(word[:1].upper() + word[1:] for word in name.split("-"))


def scripts(source: bytes) -> tuple[bytes, bool]:
    """The script blocks, and whether they may hold JSX."""
    kept, jsx = bytearray(b" " * len(source)), False
    for block in _SCRIPT.finditer(source):
        if block[2] is not None and b"json" not in block[1]:
            kept[block.start(2) : block.end(2) + 1] = block[2] + b"\n"
            jsx |= b"sx" in block[1]
    return bytes(kept), jsx


def markup_expressions(source: bytes, *, svelte: bool) -> bytes:
    """The markup's handlers and bindings, each as one statement."""
    markup, kept = _markup(source), bytearray(b" " * len(source))
    bindings = _svelte_attributes(markup) if svelte else _vue_bindings(markup)
    for element in elements(source, svelte=True) if svelte else ():
        bindings += [
            (part.start, part.end, False) for value in element.props.values() for part in value if part.is_code
        ]
    for start, end, statements in bindings:
        opening, closing = (b"\n{", b"}") if statements else (b";(", b")")
        kept[start - 2 : end + 1] = opening + markup[start:end] + closing
    return bytes(kept)


def _markup(source: bytes) -> bytes:
    return _STYLE.sub(_blank, _SCRIPT.sub(_blank, source))


def elements(source: bytes, *, svelte: bool) -> list[Element]:
    """The child components that are given props."""
    markup = bytearray(_markup(source))
    for start, end, _ in _svelte_attributes(bytes(markup)) if svelte else ():
        markup[start:end] = b"_" * (end - start)  # code may hold quotes and `>`
    return list(_elements(bytes(markup), svelte=svelte))


def _elements(markup: bytes, *, svelte: bool) -> Iterator[Element]:
    for tag in _COMPONENT_TAG.finditer(markup):
        props: dict[str, list[Part]] = {}
        for attribute in _ATTRIBUTE.finditer(markup, *tag.span(2)):
            if svelte and (short := _SHORTHAND.match(markup, *attribute.span())):
                props[short[1].decode()] = [Part(*short.span(1), True)]
            elif len(attribute[2] or b"") > len(b'""') and (prop := _PROP.fullmatch(attribute[1])):
                start, end = attribute.start(2) + 1, attribute.end(2) - 1
                if svelte and not attribute[2].startswith(b"{"):
                    props[prop[2].decode()] = _interpolated(markup, start, end)
                else:
                    props[prop[2].decode()] = [Part(start, end, svelte or bool(prop[1]))]
        if props:
            yield Element(tag[1].decode(), *tag.span(), props)


def _interpolated(markup: bytes, start: int, end: int) -> list[Part]:
    parts = []
    for hole in _SVELTE_HOLE.finditer(markup, start, end):
        parts += [Part(start, hole.start(), False), Part(*hole.span(1), True)]
        start = hole.end()
    return [part for part in (*parts, Part(start, end, False)) if part.start < part.end]


def _blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def _vue_bindings(markup: bytes) -> list[tuple[int, int, bool]]:
    found = []
    for match in _VUE_BINDING.finditer(markup):
        group = 3 if match[2] is None else 2
        if match[group].strip():
            found.append((*match.span(group), match[1] in (b"@", b"v-on:")))
    return found


def _svelte_attributes(markup: bytes) -> list[tuple[int, int, bool]]:
    found, end = [], 0
    while opening := _SVELTE_OPENING.search(markup, end):
        depth, end = 1, len(markup)
        for brace in _BRACE.finditer(markup, opening.end()):
            depth += 1 if brace[0] == b"{" else -1
            if not depth:
                binding = _AWAITED_AS.search(markup, opening.end(), brace.start()) if opening[0] != b"={" else None
                found.append((opening.end(), (binding or brace).start(), False))
                end = brace.end()
                break
    return found
