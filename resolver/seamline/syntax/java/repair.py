"""Confining what is half typed to its own method, so that the members after it are still read."""

from __future__ import annotations

import re

from seamline.base.scanning import enclosed

_TOKEN = re.compile(
    rb'''""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//[^\n]*|%b'''
    rb"""|(?P<code>[{}();]|"[^\n]*|[^\s{}();"'/]+)""" % enclosed(rb"/\*", rb"\*/", b"/*"),
    re.DOTALL,
)


def repaired(source: bytes) -> bytes:
    """Of the same length and lines, so that positions stay."""
    return _without_broken_statements(_without_unclosed_braces(source))


def _without_broken_statements(source: bytes) -> bytes:
    """A statement with an open string or parenthesis is blanked, up to the end of its block."""
    result = bytearray(source)
    blocks: list[tuple[int, int]] = []  # for each block around this one, `start` and `depth`
    start = depth = 0  # where the statement began, and how much of it is open
    for token in (token for token in _TOKEN.finditer(source) if token["code"]):
        if token[0] == b"{":
            blocks.append((start, depth))
            start, depth = token.end(), 0
        elif token[0] == b"}" and blocks:
            if depth > 0:
                result[start : token.start()] = re.sub(rb"[^\n]", b" ", source[start : token.start()])
            start, depth = blocks.pop()
        else:
            depth += token[0].startswith((b"(", b'"')) - (token[0] == b")")
        if token[0] in (b";", b"}") and not depth:
            start = token.end()
    return bytes(result)


def _without_unclosed_braces(source: bytes) -> bytes:
    """Each is turned into `;`.

    Indentation tells which they are: a statement follows that is no deeper than the one which holds the brace.
    """
    tokens = [token for token in _TOKEN.finditer(source) if token["code"]]
    excess = sum((token[0] == b"{") - (token[0] == b"}") for token in tokens)
    result = bytearray(source)
    opened: list[tuple[int, int]] = []  # each brace's position, and the indentation of its statement
    statement, previous = 0, b";"
    for token in tokens if excess > 0 else ():
        margin = source[source.rfind(b"\n", 0, token.start()) + 1 : token.start()]
        if not margin.strip() and (previous in b";{}" or token[0] == b"}") and token[0] not in (b"case", b"default:"):
            statement = len(margin)
            while excess and opened and statement < opened[-1][1] + (token[0] != b"}"):
                result[opened.pop()[0]] = ord(";")
                excess -= 1
        if token[0] == b"{":
            opened.append((token.start(), statement))
        elif token[0] == b"}" and opened:
            statement = opened.pop()[1]
        previous = token[0]
    return bytes(result)
