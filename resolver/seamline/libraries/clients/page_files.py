"""The pages of the frameworks whose folders are their routes: Next.js, Nuxt and SvelteKit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.domain.facts import Page
from seamline.libraries.clients.nuxt_project import nuxt_home
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.script_modules import dependencies, package_folder
from seamline.source.paths import folder_of

library = Library("typescript")
_LAYOUTS = {
    "next": re.compile(r"/(?:src/)?(?:app(/.*)?/page|pages(?!/api/|/_)(/.*?)(?:/index)?)\.[jt]sx?"),
    "nuxt": re.compile(r"/(?:src/|app/)?pages(/.*?)(?:/index)?\.vue"),
    "@sveltejs/kit": re.compile(r"/src/routes(/.*)?/\+page(?:@[^/]*)?\.(?:svelte|(?:server\.)?[jt]s)"),
}
_PARAMETER = re.compile(r"\[+(?:\.\.\.)?(\w+)(?:=\w+)?\]+")


@library.pages
def file_pages(project: Project) -> Iterator[Page]:
    for file in project.files.matching(r"/pages/.*\.(vue|[jt]sx?)$|/\+?page(@[^/]*)?\.(svelte|(server\.)?[jt]sx?)$"):
        nuxt = nuxt_home(project, file)
        home, used = nuxt or package_folder(project, folder_of(file)), dependencies(project, folder_of(file))
        for framework, layout in _LAYOUTS.items():
            is_used = bool(nuxt) if framework == "nuxt" else framework in used
            if is_used and not project.files.is_test(file) and (found := layout.fullmatch(file, len(home))):
                yield Page(file, "", _url("".join(filter(None, found.groups())), is_nuxt=bool(nuxt)))


def _url(path: str, *, is_nuxt: bool) -> str:
    """Groups and slots are no part of it. Nuxt 2 marks a parameter with an underscore."""
    segments = [one for one in path.removesuffix("/index").split("/") if one and one[0] not in "(@"]
    named = (f"[{one[1:]}]" if is_nuxt and one[0] == "_" and one[1:] else one for one in segments)
    return "/" + _PARAMETER.sub(r"{\1}", "/".join(named))
