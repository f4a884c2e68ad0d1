"""The prefix that a sample of a `.env` file gives to a base URL.

Such a file's host is a placeholder, and it is not loaded. Its path is still the best sign of what a real one holds.
"""

from __future__ import annotations

import re

from msgspec import Struct

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.rules.analysis import Analysis
from seamline.source.formats import read_node_env
from seamline.source.paths import name_of

_SAMPLES = (".env.example", ".env.sample", ".env.template", ".env.dist", ".env.local.example")
_WITH_PATH = re.compile(r"(?:https?://[^/]+)?((?:/[\w.-]+)+)/?")


class SamplePrefix(Struct, frozen=True):
    path: str
    clue: Clue


@query
def sample_prefix(analysis: Analysis, folder: str, variable: str) -> SamplePrefix | None:
    """From the nearest sample that has the variable, at or above the folder."""
    for file in (f"{above}/{name}" for above in analysis.files.folders_above(folder + "/") for name in _SAMPLES):
        if entry := read_node_env(analysis.files, file).get(variable):
            found = _WITH_PATH.fullmatch(entry[0])
            why = f"`{name_of(file)}` ends `{variable}` in `{found and found[1]}`"
            return SamplePrefix(found[1], Clue(why, Anchor.in_text(file, entry[1]))) if found else None
    return None
