"""Short names for files, where there is no room for their paths."""

from __future__ import annotations

from seamline.base.memo import query
from seamline.rules.analysis import Analysis
from seamline.source.paths import name_of, root_name


def short_name(analysis: Analysis, file: str) -> str:
    """The file's name, after as many folders as tell it from the other source files of that name."""
    namesakes = _sources_by_name(analysis).get(name_of(file), ())
    return root_name(file, namesakes) if file in namesakes else name_of(file)


@query
def _sources_by_name(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    by_name: dict[str, list[str]] = {}
    for file in analysis.files.sources():
        by_name.setdefault(name_of(file), []).append(file)
    return {name: tuple(files) for name, files in by_name.items()}
