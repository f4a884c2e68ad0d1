"""Paths in languages that Seamline does not read. A second server may be written in one."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.rules.analysis import Analysis

_UNREAD_SOURCE = r"(?<!_test)\.(go|rb|php|cs|rs|kt|scala|exs?)$"
# Routers take the path first: `api.GET("/books/:id", show)`, `get '/books'`.
_PATH_ARGUMENT = re.compile(rb"""\w(?:\(\s*| )["'](?:[A-Z]+ )?(/[^"'\s]+)["']""")


@query
def path_words_in_other_languages(analysis: Analysis) -> dict[str, str]:
    """Each segment of a path that is a call's first argument, with the first file that has it."""
    files = analysis.files
    found: dict[str, str] = {}
    for file in files.matching(_UNREAD_SOURCE):
        for path in _PATH_ARGUMENT.findall(b"" if files.is_test(file) else files.text(file) or b""):
            for word in filter(None, path.decode().split("/")):
                found.setdefault(word, file)
    return found
