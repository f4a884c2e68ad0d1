"""The source and configuration files that could not be read."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.answers.gaps.shapes import Gap
from seamline.answers.setting_problems import setting_problems
from seamline.base.anchors import Place
from seamline.rules.analysis import Analysis
from seamline.source.paths import language_of


def file_gaps(analysis: Analysis) -> Iterator[Gap]:
    """One for each reason that source was skipped for, and one for each file of configuration."""
    workers, files = analysis.store.workers, analysis.files
    by_reason: dict[str, list[str]] = {}
    for file, reason in sorted((workers.interrupted | workers.crashed | files.skipped).items()):
        if language_of(file):
            by_reason.setdefault(reason, []).append(file)
        else:
            message = f"`{files.relative(file)}` is {reason}; whatever it sets is taken as unset"
            yield Gap("unreadable-config", message, _start_of(file))
    for reason, (first, *others) in by_reason.items():
        subject = f"`{files.relative(first)}` " + (f"and {len(others)} more were" if others else "was")
        message = f"{subject} skipped ({reason}); what is not your source belongs in the setting `exclude`"
        yield Gap("skipped-file", message, _start_of(first), 1 + len(others))
    for problem in setting_problems(analysis):
        location = _start_of(problem.origin) if files.root_of(problem.origin) else None
        yield Gap("unreadable-config", f"a setting was left out: {problem.message}", location)


def _start_of(file: str) -> Place:
    return Place(file, 0, 0, 0, 0)
