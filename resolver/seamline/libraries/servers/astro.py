"""Astro's endpoints: the scripts among its pages."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Fact, Matching
from seamline.domain.values import Value
from seamline.libraries.proxies.config_scripts import SCRIPT, files_named
from seamline.libraries.servers import file_routes
from seamline.libraries.servers.file_routes import VERBS, Probe, RouteFile
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.source.paths import folder_of

library = Library("typescript")
MATCHING = Matching("Astro", "specificity", "ignored", method_first=False, head="fallback")
_TOP = "/src/pages/"


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for config in files_named(project, r"/astro\.config" + SCRIPT):
        home = folder_of(config)
        files = files_named(project, rf"^{re.escape(home + _TOP)}(?!(.*/)?_).*\.[jt]s$")
        if facts := [fact for file in files for fact in _routes_in(project, home, file)]:
            yield file_routes.application(home, MATCHING, file_routes.base_path(project, config, "base"))
            yield from facts


@query
def _routes_in(project: Project, home: str, file: str) -> tuple[Fact, ...]:
    patterns = file_routes.folder_patterns(file_routes.segments_of(file, home + _TOP), empty_rest=True)
    route = RouteFile(project, file, home, patterns, _arguments)
    exports = {**{verb: verb for verb in VERBS}, "ALL": ANY_METHOD}
    return tuple(dict.fromkeys(fact for name, method in exports.items() for fact in route.serve(name, (method,))))


def _arguments(probe: Probe) -> list[Value]:
    return [probe.record(url=probe.url, params=probe.params(), request=probe.record(url=probe.href))]
