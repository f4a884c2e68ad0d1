"""Where a segment is written in the source, and the source with it replaced."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from seamline.base.anchors import TEXT_UNIT, Anchor, Place
from seamline.rules.analysis import Analysis
from seamline.syntax import ir

SEGMENT = re.compile(r"[\w.~-]+")


def occurrences(word: str, text: str) -> list[int]:
    """The offsets at which the word is no part of a longer one."""
    return [match.start() for match in re.finditer(rf"(?<![\w.~-]){re.escape(word)}(?![\w~-])", text)]


def word_in_string(analysis: Analysis, file: str, offset: int) -> Place | None:
    """What could be a segment, if the offset is on one inside a string literal."""
    paths = (analysis.path_to(file, at)[1] for at in (offset, offset - 1))
    if not any(path and type(path[-1]) is ir.Str for path in paths):
        return None
    lines = analysis.files.lines(file)
    line, column = lines.position(offset)
    spans = (match.span() for match in SEGMENT.finditer(lines.line(line)))
    return next((Place(file, line, start, line, end) for start, end in spans if start <= column <= end), None)


def text_at(analysis: Analysis, place: Place) -> str:
    return analysis.files.lines(place.file).line(place.line)[place.column : place.end_column]


def places_of(analysis: Analysis, word: str, within: Place) -> list[Place]:
    """Each occurrence of the word in a range."""
    lines = analysis.files.lines(within.file)
    return [
        Place(within.file, number, column, number, column + len(word))
        for number in range(within.line, within.end_line + 1)
        for column in occurrences(word, lines.line(number))
        if (within.line, within.column) <= (number, column) < (within.end_line, within.end_column)
    ]


def place_in_literal(analysis: Analysis, word: str, literal: Anchor, excerpt: str, offset: int) -> Place | None:
    """Where the word at `offset` of `excerpt`, which is the literal's value or a part of it, stands in the source."""
    is_markup = literal.unit == TEXT_UNIT or literal.span is not None
    node = None if is_markup else analysis.node(literal)
    if not is_markup and type(node) is not ir.Str:
        return None
    written = places_of(analysis, word, analysis.place(literal))
    if len(written) == 1:
        return written[0]
    lines = analysis.files.lines(literal.file)
    source = lines.text[slice(*literal.span)].decode() if literal.span else lines.line(literal.node)
    value = node.value if type(node) is ir.Str else source
    in_value, wanted = occurrences(word, value), value.find(excerpt) + offset
    is_aligned = excerpt in value and len(in_value) == len(written) and wanted in in_value
    return written[in_value.index(wanted)] if is_aligned else None


def replace_in_lines(lines: list[str], places: Iterable[Place], text: str) -> list[str]:
    """The lines of one file, with the text at each of the places."""
    edited = list(lines)
    for place in sorted(set(places), reverse=True):
        line = edited[place.line]
        edited[place.line] = line[: place.column] + text + line[place.end_column :]
    return edited


def by_file(places: Iterable[Place]) -> dict[str, list[Place]]:
    grouped: dict[str, list[Place]] = {}
    for place in sorted(places):
        grouped.setdefault(place.file, []).append(place)
    return grouped


@contextmanager
def on_trial(analysis: Analysis, places: Iterable[Place], text: str) -> Iterator[None]:
    """Inside this, the workspace has the text at each of the places. Anchors stay valid, but columns do not."""
    files = analysis.files
    originals: dict[str, str | None] = {}
    try:
        for file, in_file in by_file(places).items():
            original = (files.text(file) or b"").decode()
            originals[file] = original if files.is_open(file) else None
            files.set_buffer(file, "\n".join(replace_in_lines(original.split("\n"), in_file, text)))
        yield
    finally:
        for file, unsaved in originals.items():
            files.set_buffer(file, unsaved)
