"""Changes to files that are no source, yet declare models or statements: a Prisma schema, a mapper's XML."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from seamline.answers.tables import route_steps
from seamline.base.anchors import TEXT_UNIT
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.sql.tables import Step, models, reach, uses
from seamline.domain.facts import Model, Use
from seamline.rules.analysis import Analysis
from seamline.source.text import Lines

_STATEMENT_FILES = (".xml", ".sql")


class Statement(NamedTuple):
    """A use of a table that is written in a changed file, and how a route gets to it."""

    route: Route
    step: Step
    use: Use


def changed_models(analysis: Analysis, file: str, old_text: str) -> list[Model]:
    declared = [
        model for model in models(analysis).by_key.values() if (model.at.file, model.at.unit) == (file, TEXT_UNIT)
    ]
    changed, lines = _changed_lines(analysis, file, old_text) if declared else set(), analysis.files.lines(file)
    return [model for model in declared if not changed.isdisjoint(_block(lines, model.at.node))]


def changed_statements(analysis: Analysis, file: str, old_text: str) -> list[Statement]:
    """A changed line outside all statements may be a fragment that any of them includes, so then all count."""
    if not file.endswith(_STATEMENT_FILES):
        return []
    written = [
        Statement(route, step, use)
        for route in route_table(analysis).routes
        if route.handler
        for step in reach(analysis, route_steps(route))
        for use in uses(analysis, step.invocation)
        if use.clue.at.file == file
    ]
    changed, lines = _changed_lines(analysis, file, old_text), analysis.files.lines(file)
    blocks = {start: _block(lines, start) for start in {statement.use.clue.at.node for statement in written}}
    if changed.difference(*blocks.values()):
        return written
    return [statement for statement in written if not changed.isdisjoint(blocks[statement.use.clue.at.node])]


def _changed_lines(analysis: Analysis, file: str, old_text: str) -> set[int]:
    """Of the new text. Removed lines count for the line that follows them, if that lies deeper or closes a block."""
    old, new = old_text.split("\n"), (analysis.files.text(file) or b"").decode().split("\n")
    changed: set[int] = set()
    for tag, _, _, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        while tag == "insert" and end < len(new) and new[start] == new[end]:
            start, end = start + 1, end + 1  # or an inserted block would begin with the last line of the one before
        if tag == "delete" and start < len(new) and new[start].startswith((" ", "\t", "}")):
            changed.add(start)
        elif tag != "equal":
            changed.update(number for number in range(start, end) if new[number].strip())
    return changed


def _block(lines: Lines, start: int) -> Iterable[int]:
    """From its first line to the one that closes it, by indentation."""
    depth = _indentation(lines.line(start))
    for number in range(start + 1, len(lines)):
        if (line := lines.line(number)).strip() and _indentation(line) <= depth:
            return range(start, number + _closes(line))
    return range(start, len(lines))


def _closes(line: str) -> bool:
    return line.lstrip().startswith(("}", "</"))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
