"""Where a field's name stands inside the node that holds it."""

from __future__ import annotations

import re

from seamline.base.anchors import TEXT_UNIT, Anchor, Place
from seamline.rules.analysis import Analysis
from seamline.syntax import ir


def name_place(analysis: Analysis, at: Anchor, name: str) -> Place:
    """In a quoted key, a member's expression, a query string or a line of text. Failing that, the whole node."""
    if at.unit == TEXT_UNIT:
        match = re.search(rf"\b{re.escape(name)}\b", analysis.files.lines(at.file).line(at.node))
        return Place(at.file, at.node, match.start(), at.node, match.end()) if match else analysis.place(at)
    word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()))
    text = analysis.files.text(at.file) or b""
    matches = list(word.finditer(text, *analysis.span(at)))
    if not matches:
        return analysis.place(at)
    parameters = [match for match in matches if text[match.end() : match.end() + 1] == b"="]
    chosen = matches[-1] if type(analysis.node(at)) is ir.Member else (parameters or matches)[0]
    return analysis.place_between(at.file, *chosen.span())
