"""The files that the tags of a Vue or Svelte template stand for."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.libraries.clients.nuxt_project import nuxt_home
from seamline.libraries.clients.vue_scanning import scanned_component
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.names import lookup, module_scope, resolve_module
from seamline.semantics.script_modules import package_folder
from seamline.semantics.symbols import Declared, ModuleSymbol, Symbol
from seamline.semantics.users import nodes_mentioning
from seamline.source.paths import folder_of
from seamline.syntax import ir
from seamline.syntax.units import pascal_case

library = Library("typescript")
_SINGLE_FILE = (".vue", ".svelte")
_REGISTRATION = re.compile(rb"\.component\(")


@library.tags
def shown_by_tag(project: Project, file: str, name: str) -> list[str]:
    """A Nuxt page shows the pages of the folder that has its own name through an outlet."""
    if name in ("NuxtChild", "NuxtPage") and nuxt_home(project, file):
        return list(project.files.matching(rf"^{re.escape(file.removesuffix('.vue'))}/[^/]*(/index)?\.vue$"))
    child = child_file(project, file, name)
    return [child] if child else []


@query
def child_file(project: Project, file: str, name: str) -> str | None:
    """The file's own component of that name; failing that, one that a build tool finds or the application registers."""
    if written := _listed_components(project, file).get(name):
        return _file_of(project, file, written)
    scope = module_scope(project, file)
    imported = next((local for local in scope.imports if pascal_case(local) == name), None)
    if own := imported or (name in scope.bound and name):
        return _file_named(project, lookup(project, file, own))
    if not file.endswith(".vue"):
        return None
    registered = _global_components(project, package_folder(project, folder_of(file)))
    return scanned_component(project, file, name) or registered.get(name)


@query
def _listed_components(project: Project, file: str) -> dict[str, ir.Node]:
    """The entries of Vue's option `components`."""
    listed = (written_entries(node).get("components") for node in nodes_mentioning(project, file, "components"))
    return {pascal_case(name): written for one in listed for name, written in written_entries(one).items()}


@query
def _global_components(project: Project, package: str) -> dict[str, str | None]:
    """Those of `app.component("BookList", BookList)`."""
    holders = project.files.with_word("typescript", "component", tests=False)
    files = (one for one in holders if one.startswith(f"{package}/"))
    found: dict[str, str | None] = {}
    for file in (one for one in files if _REGISTRATION.search(project.files.text(one) or b"")):  # this spares parsing
        for node in nodes_mentioning(project, file, "component"):
            match node:
                case ir.Call(callee=ir.Member(name="component"), args=(ir.Str(value=name), written)):
                    found[pascal_case(name)] = _file_of(project, file, written)
    return found


def _file_of(project: Project, file: str, written: ir.Node) -> str | None:
    """Of a component's name, or of code that loads one."""
    if type(written) is ir.Name:
        return _file_named(project, lookup(project, file, written.id))
    return _file_loaded(project, file, written)


def _file_named(project: Project, symbol: Symbol | None) -> str | None:
    if type(symbol) is Declared and symbol.name != module_scope(project, symbol.file).exports.get("default"):
        return _file_loaded(project, symbol.file, project.unit(symbol.file, symbol.name))
    return symbol.file if isinstance(symbol, Declared | ModuleSymbol) and symbol.file.endswith(_SINGLE_FILE) else None


def _file_loaded(project: Project, file: str, written: ir.Node) -> str | None:
    """As by `defineAsyncComponent(() => import("./BookList.vue"))`."""
    calls = (one for one in ir.walk(written) if type(one) is ir.Call and ir.dotted(one.callee) == "import")
    modules = [resolve_module(project, file, one.value) for call in calls for one in call.args if type(one) is ir.Str]
    return _file_named(project, modules[0]) if len(modules) == 1 else None
