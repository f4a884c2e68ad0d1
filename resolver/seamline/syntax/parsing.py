"""From a file's text to its units."""

from __future__ import annotations

import re
import threading
from bisect import bisect_left
from functools import cache, lru_cache

import tree_sitter_html
import tree_sitter_java
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Parser, Range
from tree_sitter import Node as Syntax

from seamline.source import limits
from seamline.syntax.java.definitions import JavaLowering
from seamline.syntax.java.repair import repaired
from seamline.syntax.lowering import Lowering, named
from seamline.syntax.markup.angular import angular_template
from seamline.syntax.markup.html import scripts
from seamline.syntax.markup.lowering import lower_template
from seamline.syntax.markup.parts import Span
from seamline.syntax.markup.svelte import svelte_template
from seamline.syntax.markup.vue import vue_template
from seamline.syntax.python.statements import PythonLowering
from seamline.syntax.reuse import Reusable
from seamline.syntax.typescript.modules import ScriptLowering
from seamline.syntax.units import Parsed

_GRAMMARS = {
    "html": tree_sitter_html.language,
    "java": tree_sitter_java.language,
    "python": tree_sitter_python.language,
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
}
_DEFINITION_START = re.compile(
    rb"^(?:@\w|(?:export|import|from|def|class|async|function|const|let|var|interface)\b|\w+ = )", re.MULTILINE
)
_INLINE_TEMPLATE = re.compile(rb"""(?<![\w.])template:\s*([`'"])(.*?)(?<!\\)\1""", re.DOTALL)
_LONGEST_ISLAND = 20_000
_TEXT_WITH_AMPERSAND = re.compile(rb"\s*&(?!&)[^<{]*")
_BEFORE_JSX_TEXT = ("jsx_text", "jsx_opening_element", "jsx_expression", "html_character_reference")
_MOST_MENDS = 10


class _GarbageError(Exception):
    pass


def parse(suffix: str, source: bytes, reusable: Reusable | None = None) -> Parsed:
    if reason := limits.refusal(source, suffix):
        return Parsed(refusal=reason)
    try:
        return _lowered(suffix, source, reusable).finish()
    except RecursionError:
        return Parsed(refusal=f"nested over {limits.MAX_NESTING:,} levels deep")
    except _GarbageError:
        return Parsed(refusal="too many syntax errors to be source")


def _lowered(suffix: str, source: bytes, reusable: Reusable | None) -> Lowering:
    if suffix == "py":
        python = PythonLowering(source, reusable)
        python.top_level(_statements("python", source))
        return python
    if suffix == "java":
        java = JavaLowering(source, reusable)
        java.top_level(_statements("java", source))
        return java
    script = ScriptLowering(source, reusable)
    if suffix in ("vue", "svelte"):
        code, has_jsx = scripts(source)
        script.top_level(_statements("tsx" if has_jsx else "typescript", code))
        lower_template(script, (vue_template if suffix == "vue" else svelte_template)(_Grammars(source)))
    elif suffix == "html":
        lower_template(script, angular_template(_Grammars(source), Span(0, len(source))))
    else:
        script.top_level(_statements("typescript" if suffix in ("ts", "mts", "cts") else "tsx", source))
        inline = list(_INLINE_TEMPLATE.finditer(source)) if b"@angular/core" in source else []
        if len(inline) == 1:
            lower_template(script, angular_template(_Grammars(source), Span(*inline[0].span(2))))
    return script


class _Grammars:
    """Reads the parts of one template. Each island is parsed where it stands, so that its offsets are the file's."""

    def __init__(self, source: bytes) -> None:
        self.source, self._scratch = source, bytearray(source + b" ")
        self._parser = Parser(_language("typescript"))

    def html(self, markup: bytes) -> Syntax:
        return _bounded_parse("html", markup)

    def expression(self, start: int, end: int) -> Syntax | None:
        statement = self._enclosed(b"()", start, end)
        inside = named(named(statement)[0]) if statement and not statement.has_error else []
        return inside[0] if len(inside) == 1 and named(statement)[0].type == "parenthesized_expression" else None

    def statements(self, start: int, end: int) -> list[Syntax]:
        return [one for one in named(self._enclosed(b"{}", start, end)) if not one.has_error]

    def _enclosed(self, brackets: bytes, start: int, end: int) -> Syntax | None:
        """The one statement that these bytes are, with a bracket in place of the byte on each side."""
        if not 0 < start < end <= start + _LONGEST_ISLAND:
            return None
        scratch = self._scratch
        before, after = scratch[start - 1], scratch[end]
        scratch[start - 1], scratch[end] = brackets
        self._parser.included_ranges = [Range((0, start - 1), (0, end + 1), start - 1, end + 1)]
        whole = self._parser.parse(scratch).root_node
        scratch[start - 1], scratch[end] = before, after
        _check_nesting(whole)
        return whole.named_children[0] if whole.named_child_count == 1 else None


@cache
def _language(grammar: str) -> Language:
    return Language(_GRAMMARS[grammar]())


@lru_cache(maxsize=2 * len(_GRAMMARS))
def _parser(grammar: str, _thread: int) -> Parser:
    """One that has parsed before is faster, but no two threads may share it."""
    return Parser(_language(grammar))


def _bounded_parse(grammar: str, source: bytes) -> Syntax:
    """Recovering from errors can take minutes on text that is no code, so those steps are counted."""
    parser = _parser(grammar, threading.get_ident())
    parser.reset()  # or it would resume a parse that was stopped
    if len(source) < limits.SMALL_FILE_BYTES:
        return parser.parse(source).root_node
    exhausted = 0

    def should_stop(_offset: int, in_error: bool) -> bool:
        nonlocal exhausted
        exhausted += in_error
        return exhausted > limits.MAX_ERROR_RECOVERY

    try:  # the binding reports progress only when it reads through a callback
        return parser.parse(lambda at, _: source[at : at + 65_536], progress_callback=should_stop).root_node
    except ValueError as error:
        raise _GarbageError from error


def _statements(grammar: str, source: bytes) -> list[Syntax]:
    whole = _bounded_parse(grammar, source)
    for _ in range(_MOST_MENDS if grammar == "tsx" else 0):
        if not whole.has_error or (mended := _without_bare_ampersands(source, whole)) == source:
            break
        source, whole = mended, _bounded_parse(grammar, mended)
    _check_nesting(whole)
    statements = [whole] if whole.is_error else whole.named_children
    if not whole.has_error:
        return statements
    if grammar == "java" and (mended := repaired(source)) != source:
        return _statements(grammar, mended)
    # One unclosed bracket can swallow every later definition. Parsing each apart confines the damage,
    # and unlike keeping the last good tree, it gives what a fresh start would.
    apart: list[Syntax] = []
    starts = [statement.start_byte for statement in statements]
    for piece in _definition_ranges(source):
        inside = statements[bisect_left(starts, piece.start_byte) : bisect_left(starts, piece.end_byte)]
        is_sound = inside and inside[0].start_byte == piece.start_byte and inside[-1].end_byte <= piece.end_byte
        if not is_sound or any(statement.has_error for statement in inside):
            inside = Parser(_language(grammar), included_ranges=[piece]).parse(source).root_node.named_children
        apart += inside
    _check_nesting(*apart)
    return max(statements, apart, key=_sound_bytes)


def _without_bare_ampersands(source: bytes, whole: Syntax) -> bytes:
    """JSX allows `a?b=1&c=2` as text, but the grammar takes every `&` there for the start of an entity."""
    mended, broken = bytearray(source), [whole]
    for holder in broken:  # the list grows
        for child in holder.named_children:
            if child.type in _BEFORE_JSX_TEXT and (text := _TEXT_WITH_AMPERSAND.match(source, child.end_byte)):
                mended[text.start() : text.end()] = text[0].replace(b"&", b" ")
            broken += [child] if child.has_error else []
    return bytes(mended)


def _check_nesting(*tops: Syntax) -> None:
    """The interpreter's own limit would depend on who asked. Only a subtree with many nodes can be deep."""
    level = list(tops)
    for room in range(limits.MAX_NESTING, 0, -1):
        level = [child for syntax in level if syntax.descendant_count > room for child in _nested_in(syntax)]
        if not level:
            return
    raise RecursionError


def _nested_in(syntax: Syntax) -> list[Syntax]:
    """The arms of a union of types count as one level, as lowering flattens them."""
    children = syntax.named_children
    while syntax.type == "union_type" and children and children[0].type == "union_type":
        children[:1] = children[0].named_children
    return children


def _definition_ranges(source: bytes) -> list[Range]:
    starts, decorated = [0], False
    for match in _DEFINITION_START.finditer(source):
        if match.start() and not decorated:
            starts.append(match.start())
        decorated = match[0].startswith(b"@")
    ranges, row = [], 0
    for start, end in zip(starts, [*starts[1:], len(source)], strict=True):
        last = row + source.count(b"\n", start, end)
        ranges.append(Range((row, 0), (last, end - source.rfind(b"\n", 0, end) - 1), start, end))
        row = last
    return ranges


def _sound_bytes(statements: list[Syntax]) -> int:
    return sum(statement.end_byte - statement.start_byte for statement in statements if not statement.has_error)
