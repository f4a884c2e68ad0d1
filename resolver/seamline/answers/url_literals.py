"""What completion must know of the string that a URL is being written in."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor, Place
from seamline.rules.analysis import Analysis
from seamline.semantics.program import parsed
from seamline.source.paths import language_of
from seamline.syntax import ir

_MOST_NEIGHBOURS = 8
_PYTHON_PREFIX = re.compile(rb"[a-zA-Z]*")
_PLAIN_PATH_TEMPLATE = re.compile(rb"""(?<!\w)["'][^"'`\s]*/\{\w+\}""")


def interpolation(
    analysis: Analysis, file: str, path: list[ir.Node], start: int, end: int
) -> tuple[str, tuple[tuple[Place, str], ...]]:
    """What opens a value in the string between two offsets, and the edits that its quotes need for that."""
    text, language = analysis.files.lines(file).text, language_of(file)
    written = text[start:end]
    if written.startswith(b"`"):
        return "${", ()
    # Some clients fill in `{name}` themselves: Java's do, and one whose other paths are written so.
    if language not in ("python", "typescript") or _PLAIN_PATH_TEMPLATE.search(text):
        return "{", ()
    if language == "python":
        prefix = _PYTHON_PREFIX.match(written)
        is_plain = prefix and prefix[0].lower() in (b"", b"r") and b"{" not in written
        return "{", ((analysis.place_between(file, start, start), "f"),) if is_plain else ()
    if written[:1] != written[-1:] or b"`" in written:
        return "{", ()
    is_attribute = len(path) > 2 and type(path[-3]) is ir.Jsx and text[start - 1 : start] == b"="
    first, last = analysis.place_between(file, start, start + 1), analysis.place_between(file, end - 1, end)
    return "${", ((first, "{`"), (last, "`}")) if is_attribute else ((first, "`"), (last, "`"))


def neighbours(analysis: Analysis, string: Anchor, offset: int) -> list[Anchor]:
    """For a stored string: the text of the file's nearest others that start with the same names as it does."""
    path, file = analysis.nodes_down_to(string), string.file
    if not _is_stored(path):
        return []
    parts = _parts(path)
    lead = [part for part in parts if type(part) is not ir.Str and _end(analysis, string, part) <= offset]
    names = [ir.dotted(part) for part in lead]
    if not names and any(type(part) is ir.Str and part.value and "/" not in part.value for part in parts[:1]):
        return []  # most likely a word, and no path
    alike = [
        Anchor(file, unit, text.n)
        for unit in parsed(analysis, file).spans
        for text in _texts_after(analysis.unit(file, unit), names)
        if unit != string.unit or all(text.n != part.n for part in parts)
    ]
    alike.sort(key=lambda at: (at.unit != string.unit, abs(analysis.span(at)[0] - offset)))
    return alike[:_MOST_NEIGHBOURS]


def _is_stored(path: list[ir.Node]) -> bool:
    """Whether the last node is a value of a table, a constant or a field, or what a function returns."""
    holders = (node for node in reversed(path[:-1]) if not isinstance(node, ir.Binary | ir.Cast))
    return isinstance(next(holders, None), ir.Entry | ir.Assign | ir.Return | ir.Func)


def _parts(path: list[ir.Node]) -> list[ir.Node]:
    """Those of the whole concatenation that the last node is in."""
    depth = len(path) - 1
    while depth and type(outer := path[depth - 1]) is ir.Binary and outer.op == "+":
        depth -= 1
    return _flattened(path[depth])


def _flattened(node: ir.Node) -> list[ir.Node]:
    if type(node) is ir.Binary and node.op == "+":
        return _flattened(node.left) + _flattened(node.right)
    return list(node.parts) if type(node) is ir.Template else [node]


def _end(analysis: Analysis, beside: Anchor, node: ir.Node) -> int:
    return analysis.span(Anchor(beside.file, beside.unit, node.n))[1]


def _texts_after(unit: ir.Node, names: list[str]) -> Iterator[ir.Str]:
    """In each concatenation that starts with these names, the piece of a path that follows them."""
    seen: set[int] = set()
    for node in ir.walk(unit):
        if node.n not in seen and isinstance(node, ir.Str | ir.Template | ir.Binary):
            parts = _flattened(node)
            if len(parts) > 1 or type(node) is not ir.Binary:
                seen.update(inner.n for inner in ir.walk(node))
            lead, rest = parts[: len(names)], parts[len(names) :]
            if rest and type(rest[0]) is ir.Str and "/" in rest[0].value and list(map(ir.dotted, lead)) == names:
                yield rest[0]
