"""The code inside a Vue or Svelte file. All else is blanked, so that every offset stays true."""

from __future__ import annotations

import re

_SCRIPT = re.compile(rb"""<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^'">])*)>(.*?)</script\s*>""", re.DOTALL)
_STYLE = re.compile(rb"<style\b.*?</style\s*>", re.DOTALL)
_VUE_BINDING = re.compile(rb"""\s(@|v-on:|:|v-bind:)[\w.:-]+="([^"]*)"|\{\{([^{}]*)\}\}""")
_SVELTE_OPENING = re.compile(rb"=\{|\{#await\s")
_AWAITED_AS = re.compile(rb"\s(then|catch)(\s[^()]*)?$")
_BRACE = re.compile(rb"[{}]")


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
    markup = _STYLE.sub(_blank, _SCRIPT.sub(_blank, source))
    kept = bytearray(b" " * len(source))
    for start, end, statements in _svelte_attributes(markup) if svelte else _vue_bindings(markup):
        opening, closing = (b"\n{", b"}") if statements else (b";(", b")")
        kept[start - 2 : end + 1] = opening + markup[start:end] + closing
    return bytes(kept)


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
