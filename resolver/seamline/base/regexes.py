"""Regular expressions from a workspace, compiled only if they cannot backtrack without end."""

from __future__ import annotations

import re
import warnings
from functools import lru_cache

MAX_SUBJECT = 300
_MAX_REPEATS = 6
_NAMED_GROUP = re.compile(r"\(\?<(?=[A-Za-z_])")
_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
_REPEATS_IN_A_ROW = re.compile(r"(?:[*+]\??(?:\(\?:|[()]){0,4}[^()|]){3}[*+]")  # they may share a text out in any way


@lru_cache(maxsize=2048)
def compiled(source: str, flags: str = "") -> re.Pattern[str] | None:
    """JavaScript's and Java's named groups are accepted too. Apply it to at most `MAX_SUBJECT` characters."""
    if _may_explode(_ESCAPE_OR_SET.sub("x", source)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(_NAMED_GROUP.sub("(?P<", source), re.IGNORECASE if "i" in flags else 0)
    except (re.error, OverflowError, RecursionError):
        return None


def _may_explode(shape: str) -> bool:
    """Whether a repeated group holds a repeat or alternatives, or there are many open-ended repeats."""
    ambiguous = [False]
    for position, character in enumerate(shape):
        if character == "(":
            ambiguous.append(False)
        elif character == ")" and len(ambiguous) > 1:
            inner = ambiguous.pop()
            if inner and shape[position + 1 : position + 2] in ("*", "+", "{"):
                return True
            ambiguous[-1] |= inner
        elif character in "*+{|" or (character == "?" and shape[position - 1] != "("):
            ambiguous[-1] = True
    if _REPEATS_IN_A_ROW.search(shape) or shape.count("?") - shape.count("(?") > 2 * _MAX_REPEATS:
        return True
    return shape.count("*") + shape.count("+") + shape.count(",}") > _MAX_REPEATS
