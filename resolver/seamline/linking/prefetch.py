"""The order in which files are worth parsing ahead of need."""

from __future__ import annotations

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.linking.client_roots import client_files, real_client_files


def parsed_first(analysis: Analysis) -> list[str]:
    """Routes, backwards since the analysis starts on them too; then clients."""
    libraries = analysis.rules.libraries
    servers = {file for library in libraries for file in real_files(analysis, library.language, *library.server_words)}
    return list(dict.fromkeys([*sorted(servers, reverse=True), *real_client_files(analysis)]))


def parsed_later(analysis: Analysis, *, everything: bool) -> list[str]:
    """Tests that send requests; then, for questions yet to come, what handlers may call."""
    files, first = analysis.files, set(parsed_first(analysis))
    tests = [file for file in client_files(analysis) if file not in first]
    others = (file for file in files.sources() if file not in first and not files.is_test(file)) if everything else ()
    return [*tests, *others]
