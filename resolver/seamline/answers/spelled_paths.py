"""Text in scripts that looks like a route's path, found without evaluating anything.

It never makes an edge. It only casts doubt on "nobody calls this": `unused` and `doctor` use it to notice requests
that the analysis did not find.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from seamline.base.anchors import Place
from seamline.base.memo import query
from seamline.boundaries.http.routes import Route, route_table
from seamline.domain.patterns import Segment
from seamline.rules.analysis import Analysis
from seamline.source.words import longest_word

_INTERPOLATION = rb"\$\{(?:[^{}]|\{[^{}]*\})*\}"
_CONCATENATED = rb"""["']\s*\+\s*[\w.$()\[\]]+(?:\s*\+\s*["'])?"""
_ANY_SEGMENT = rb"(?:%s|%s|\{\w+\}|:\w+)" % (_INTERPOLATION, _CONCATENATED)
_END = rb"""/?(?:[?#"'`]|\$\{|(?<![\w/-])|(?=\s*[,;)]))"""
_NO_URL = re.compile(rb"""\s*(//|/?\*|import\b|export\b.*\bfrom\s|\} from\s)|.*\b(import|require)\(["'`]?$""")
_MOST_LEFT_OUT = 3


class Spelling(NamedTuple):
    """`is_whole`: it has the entire path, or enough of it to be told from a page's URL."""

    location: Place
    is_whole: bool


def spelling_of(analysis: Analysis, route: Route) -> Spelling | None:
    """Leading segments may be left out, as they come from a client's base URL."""
    segments = route.outline.segments
    words = [_static(segment) for segment in segments]
    if not any(words):
        return None
    first_parameter = words.index("") if "" in words else len(words) - 1
    starts = range(min(_MOST_LEFT_OUT, max(0, first_parameter - ("" in words))) + 1)
    files = _scripts_with(analysis, longest_word(route.outline.last_static))
    for start in starts:
        pattern, wanted = _pattern(segments[start:]), [word.encode() for word in words[start:] if word]
        for file in files:
            text = analysis.files.text(file) or b""
            for match in pattern.finditer(text) if all(word in text for word in wanted) else ():
                if not _NO_URL.match(text, text.rfind(b"\n", 0, match.start(1)) + 1, match.start(1)):
                    return Spelling(analysis.place_between(file, *match.span(1)), start == 0 or len(wanted) > 1)
    return None


def _static(segment: Segment) -> str:
    return segment[0] if len(segment) == 1 and isinstance(segment[0], str) else ""


def _pattern(segments: tuple[Segment, ...]) -> re.Pattern[bytes]:
    """From the start of a text or the end of an interpolation. A lone word needs a slash, or it is just a word."""
    parts = [re.escape(word.encode()) if (word := _static(segment)) else _ANY_SEGMENT for segment in segments]
    slash = b"/" if len(segments) == 1 else b"/?"
    return re.compile(rb"""["'`}](%s%s)%s""" % (slash, b"/".join(parts), _END))


def _scripts_with(analysis: Analysis, word: str) -> list[str]:
    registering = _registering_files(analysis)
    holders = analysis.files.with_word("typescript", word, tests=False)
    return [file for file in holders if file not in registering and not file.endswith(".d.ts")]


@query
def _registering_files(analysis: Analysis) -> frozenset[str]:
    """A server spells its own paths where it registers them."""
    routes = route_table(analysis).routes
    return frozenset(at.file for route in routes for at in (route.endpoint.at, *(clue.at for clue in route.clues)))
