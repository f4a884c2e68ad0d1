"""Findings that the user has asked not to see."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import get_args

from seamline.answers.finding_shapes import Code
from seamline.base.anchors import Place
from seamline.rules.analysis import Analysis

SILENCER = "seamline-ignore"
_CODE = "|".join(get_args(Code))
_SILENCED = re.compile(rf"(?:#|//|/\*|<!--)\s*{SILENCER}(?![\w-])((?:[\s:,\[(]+(?:{_CODE}))*)")
_ONLY_COMMENT = re.compile(r"\s*+(\{?\s*+(#|/\*)|//|<!--)")


def is_silenced(analysis: Analysis, code: Code, places: Iterable[Place], path: str = "") -> bool:
    """By the code or a path's glob in the setting, or by a comment on the first line of a place or alone above it."""
    if any(entry == code or fnmatchcase(path, entry) for entry in analysis.files.settings.ignore_findings):
        return True
    for place in places:
        lines = analysis.files.lines(place.file)
        above = lines.line(place.line - 1)
        for line in (lines.line(place.line), above if _ONLY_COMMENT.match(above) else ""):
            if (comment := _SILENCED.search(line)) and (not comment[1] or code in comment[1]):
                return True
    return False
