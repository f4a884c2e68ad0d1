"""The order in which files are worth parsing ahead of need."""

from __future__ import annotations

from itertools import filterfalse

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.linking.client_roots import client_files, real_client_files
from seamline.memo import query
from seamline.source.paths import language_of


def parsed_first(analysis: Analysis) -> list[str]:
    """Routes, backwards since the analysis starts on them too; then clients."""
    libraries = analysis.rules.libraries
    servers = {file for library in libraries for file in real_files(analysis, library.language, *library.server_words)}
    return list(dict.fromkeys([*sorted(servers, reverse=True), *real_client_files(analysis)]))


def parsed_later(analysis: Analysis, *, everything: bool) -> list[str]:
    """Tests that send requests; then, for questions yet to come, other scripts and what handlers may call."""
    files, first = analysis.files, set(parsed_first(analysis))
    others = (*other_scripts(analysis), *filterfalse(files.is_test, files.sources())) if everything else ()
    return [file for file in dict.fromkeys((*client_files(analysis), *others)) if file not in first]


@query
def other_scripts(analysis: Analysis) -> tuple[str, ...]:
    """Outside tests, those that show no sign of a request."""
    scripts = {file for file in analysis.files.sources() if language_of(file) == "typescript"}
    others = filterfalse(analysis.files.is_test, scripts.difference(client_files(analysis)))
    return tuple(sorted(file for file in others if not file.endswith(".d.ts")))
