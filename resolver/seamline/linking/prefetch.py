"""The order in which files are worth parsing ahead of need."""

from __future__ import annotations

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.linking.clients import client_files


def parse_order(analysis: Analysis) -> list[str]:
    """Routes (backwards, since the analysis starts on them too), then clients, then what handlers may call."""
    servers = {
        file
        for library in analysis.rules.libraries
        for file in real_files(analysis, library.language, *library.server_words)
    }
    others = [file for file in analysis.files.sources() if not analysis.files.is_test(file)]
    return list(dict.fromkeys([*sorted(servers, reverse=True), *client_files(analysis), *others]))
