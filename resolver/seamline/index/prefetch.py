"""The order in which files are worth parsing ahead of need."""

from __future__ import annotations

from itertools import filterfalse

from seamline.base.memo import query
from seamline.index.client_entry_points import likely_test_clients, real_client_files
from seamline.index.server_entry_points import server_words
from seamline.rules.analysis import Analysis
from seamline.rules.declarations import real_files
from seamline.source.paths import Language, language_of


def prefetch_servers(analysis: Analysis, language: Language) -> None:
    """Backwards, since the analysis starts on them too."""
    analysis.store.prefetch(real_files(analysis, language, *server_words(analysis, language))[::-1])


def prefetch_tests(analysis: Analysis, *, everything: bool) -> None:
    """Those that may send requests; then, for questions yet to come, other scripts and what handlers may call."""
    files = analysis.files
    others = (*other_scripts(analysis), *filterfalse(files.is_test, files.sources())) if everything else ()
    analysis.store.prefetch([*likely_test_clients(analysis), *others])


@query
def other_scripts(analysis: Analysis) -> tuple[str, ...]:
    """Outside tests, those that show no sign of a request."""
    scripts = {file for file in analysis.files.sources() if language_of(file) == "typescript"}
    others = filterfalse(analysis.files.is_test, scripts.difference(real_client_files(analysis)))
    return tuple(sorted(file for file in others if not file.endswith(".d.ts")))
