"""The order in which files are worth parsing ahead of need."""

from __future__ import annotations

from itertools import filterfalse

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.linking.client_roots import likely_test_clients, real_client_files
from seamline.linking.registrations import server_words
from seamline.memo import query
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
