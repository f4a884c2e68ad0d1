"""The files that the tags of a Vue or Svelte template stand for."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.libraries.clients.nuxt_project import nuxt_home
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.names import resolve_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.semantics.users import all_imports
from seamline.syntax.units import pascal_case

library = Library("typescript")


@library.tags
def shown_by_tag(project: Project, file: str, name: str) -> list[str]:
    """A Nuxt page shows the pages of the folder that has its own name through an outlet."""
    if name in ("NuxtChild", "NuxtPage") and nuxt_home(project, file):
        return project.files.matching(rf"^{re.escape(file.removesuffix('.vue'))}/[^/]*(/index)?\.vue$")
    child = child_file(project, file, name)
    return [child] if child else []


@query
def child_file(project: Project, file: str, name: str) -> str | None:
    """The file that is imported under a tag's name, or that Nuxt imports by itself."""
    for one in all_imports(project, file):
        if one.name == "default" and pascal_case(one.local) == name:
            found = resolve_module(project, file, one.module)
            return found.file if type(found) is ModuleSymbol and found.file.endswith((".vue", ".svelte")) else None
    home = nuxt_home(project, file)
    return _nuxt_components(project, home).get(name) if home else None


@query
def _nuxt_components(project: Project, home: str) -> dict[str, str]:
    """A component's name is that of its folders and its file, unless the file's name already starts with them."""
    found = {}
    for file in project.files.matching(rf"^{re.escape(home)}/(app/)?components/.*\.vue$"):
        inside = file[len(home) :].partition("/components/")[2].removesuffix(".vue").removesuffix("/index")
        *folders, own = map(pascal_case, inside.split("/"))
        found[own if own.startswith("".join(folders)) else "".join((*folders, own))] = file
    return found
