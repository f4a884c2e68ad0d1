"""Every problem with the settings, including those that take the libraries or the findings to tell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import get_args

from seamline.answers.finding_shapes import Code
from seamline.answers.gaps.shapes import GapCode
from seamline.rules.aliases import modelling
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of
from seamline.source.settings import Problem


def setting_problems(analysis: Analysis) -> tuple[Problem, ...]:
    files = analysis.files
    idle = (
        Problem(files.origin_of_setting(written), message, stops_commands=False)
        for written, message in _without_effect(analysis)
    )
    return (*files.setting_problems, *idle)


def _without_effect(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Each value that is valid and does nothing, and why."""
    settings, rules = analysis.files.settings, analysis.rules
    for alias, target in settings.aliases.items():
        if not modelling(rules.libraries, rules.canonical(target)):
            yield alias, f"`aliases`: `{target}` is not the import path of anything that has a model"
    codes = (*get_args(Code), *get_args(GapCode))
    for entry in settings.ignore_findings:
        if entry not in codes and not entry.startswith(("/", "*", "?", "[")):
            yield entry, f"`ignoreFindings`: `{entry}` is neither a path nor a code (known: {', '.join(codes)})"
    for entry in settings.entry_points:
        path, _, name = entry.partition(":")
        for file in filter(analysis.files.exists, (f"{root}/{path}" for root in analysis.files.roots)):
            if not language_of(file):
                yield entry, f"`entryPoints`: `{path}` is not a source file"
            elif name and not _has_word(analysis.files.text(file), name):
                yield entry, f"`entryPoints`: `{path}` does not define `{name}`"


def _has_word(text: bytes | None, name: str) -> bool:
    """Nothing is parsed: this is asked at every change on disk."""
    return all(re.search(rb"(?<![\w$])%b(?![\w$])" % re.escape(word.encode()), text or b"") for word in name.split("."))
