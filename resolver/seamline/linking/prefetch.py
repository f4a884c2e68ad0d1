"""The order in which files are worth parsing ahead of need."""

from __future__ import annotations

from seamline.evaluation.declarations import real_files
from seamline.evaluation.library import Analysis
from seamline.linking.clients import client_order


def parse_order(analysis: Analysis) -> list[str]:
    """Routes (backwards, since the analysis starts on them too), then clients, then what handlers may call."""
    files, libraries = analysis.files, analysis.rules.libraries
    servers = {file for library in libraries for file in real_files(analysis, library.language, *library.server_words)}
    others = sorted(
        (file for file in files.sources() if not files.is_test(file)), key=lambda file: client_order(analysis, file)
    )
    return list(dict.fromkeys([*sorted(servers, reverse=True), *others]))
