"""SvelteKit's `+server` files."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Fact, Matching
from seamline.domain.values import External, Value
from seamline.libraries.clients.fetch import FETCH
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.servers import file_routes
from seamline.libraries.servers.file_routes import VERBS, Probe, RouteFile
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.names import module_scope

library = Library("typescript")
MATCHING = Matching("SvelteKit", "specificity", "redirect", method_first=False)
_TOP = "/src/routes/"


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    files = files_named(project, _TOP + r"(.*/)?\+server\.[jt]s$")
    for home in dict.fromkeys(file.rpartition(_TOP)[0] for file in files):
        if file_routes.is_project(project, home, "svelte", "@sveltejs/kit"):
            config = file_routes.config_file(project, home, "svelte")
            yield file_routes.application(
                home, MATCHING, file_routes.base_path(project, config, "kit", "paths", "base")
            )
            yield from (fact for file in files if file.startswith(home + _TOP) for fact in _routes_in(project, file))
            pages = files_named(project, _TOP + r"(.*/)?\+page\.server\.[jt]s$")
            yield from (fact for file in pages if file.startswith(home + _TOP) for fact in _form_posts(project, file))


@query
def _form_posts(project: Project, file: str) -> tuple[Fact, ...]:
    """A page with actions takes a POST. Its query chooses the action, so the path alone has no handler."""
    if "actions" not in module_scope(project, file).exports:
        return ()
    home, _, below = file.rpartition(_TOP)
    route = RouteFile(
        project, file, home, file_routes.folder_patterns(below.split("/")[:-1], empty_rest=True), _arguments
    )
    return tuple(route.endpoints(None, ("POST",), Anchor.in_text(file)))


@query
def _routes_in(project: Project, file: str) -> tuple[Fact, ...]:
    home, _, below = file.rpartition(_TOP)
    patterns = file_routes.folder_patterns(below.split("/")[:-1], empty_rest=True)
    route = RouteFile(project, file, home, patterns, _arguments)
    exports = {**{verb: verb for verb in VERBS}, "fallback": ANY_METHOD}
    return tuple(dict.fromkeys(fact for name, method in exports.items() for fact in route.serve(name, (method,))))


def _arguments(probe: Probe) -> list[Value]:
    fetch = External(FETCH)
    return [probe.record(url=probe.url, params=probe.params(), request=probe.record(url=probe.href), fetch=fetch)]
