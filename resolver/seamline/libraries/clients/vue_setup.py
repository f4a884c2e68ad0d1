"""Where a Vue application is put together: the statements that create it, and that give it plugins."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import Fact
from seamline.domain.frames import Mode
from seamline.rules.context import Context, Project
from seamline.rules.declarations import files_with_all
from seamline.semantics.users import Mention, mentions

_WORDS = ("createApp", "createSSRApp", "createPinia", "Vue", "$pinia")
# The last two are for names that an import changes.
_SETS_UP = re.compile(
    rb"""\b(?:createApp|createSSRApp|createPinia|new Vue|Vue\.use)\(|\$pinia\b"""
    rb"""|\b(?:createApp|createSSRApp|createPinia) as |\bimport (?!Vue\b)\w+ from ["']vue["']"""
)


def set_up_with(run: Context, *words: str) -> Iterator[Fact]:
    """What those statements log that mention one of the words. Their own runs cannot read that."""
    for word in words if run.mode is not Mode.EFFECTS else ():
        for unit in _units(run.project, word):
            yield from run.project.effects_of(unit).facts


@query
def _units(project: Project, word: str) -> tuple[Mention, ...]:
    holding = files_with_all(project, "typescript", _WORDS, word)
    setting_up = (file for file in holding if _SETS_UP.search(project.files.text(file) or b""))
    return tuple(unit for file in setting_up for unit in mentions(project, file, word))
