"""A Nuxt project's layout: its configuration, and the names that it imports by itself."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.domain.values import NOTHING, Value
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.names import member_of, resolve_module
from seamline.semantics.script_modules import dependencies, package_folder
from seamline.semantics.symbols import Foreign, ModuleSymbol, Symbol
from seamline.semantics.users import all_imports, nodes_mentioning
from seamline.source.paths import folder_of
from seamline.syntax import ir

library = Library("typescript")
NUXT = "nuxt"
_FROM_VUE = (
    *("ref", "shallowRef", "computed", "reactive", "shallowReactive", "readonly", "markRaw", "toRaw", "toRef"),
    *("toRefs", "toValue", "unref", "provide", "inject", "defineComponent", "getCurrentInstance", "Ref", "ComputedRef"),
)
_FROM_NUXT = (
    *("useFetch", "useLazyFetch", "useRequestFetch", "useNuxtApp", "useRuntimeConfig", "useAppConfig", "useState"),
    *("useAsyncData", "useLazyAsyncData", "defineNuxtConfig", "defineAppConfig", "defineNuxtPlugin"),
)
_BUILT_IN = {
    **{name: f"vue.{name}" for name in _FROM_VUE},
    **{name: f"pinia.{name}" for name in ("defineStore", "storeToRefs")},
    **{name: f"{NUXT}.{name}" for name in _FROM_NUXT},
    "defineNuxtComponent": "vue.defineComponent",
}
library.alias(NUXT, "#app", "nuxt/app", "nuxt/config", "nuxt3", "@nuxtjs/composition-api", "@nuxt/types")
for _name, _path in _BUILT_IN.items():
    library.alias(_path, f"{NUXT}.{_name}")
_SCANNED = re.compile(r"/(?:composables|utils|stores)/(?P<nested>.+/)?[^/]+$")
_CAPITAL = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


def words_of(name: str) -> list[str]:
    """Those of a name in camel case."""
    return _CAPITAL.split(name)


def script_at(project: Project, stem: str) -> str | None:
    return next(filter(project.files.exists, (f"{stem}.{ending}" for ending in ("ts", "js", "mjs"))), None)


def config_file(project: Project, file: str) -> str | None:
    return _config_above(project, folder_of(file))


@query
def _config_above(project: Project, folder: str) -> str | None:
    found = (script_at(project, above + "/nuxt.config") for above in project.files.folders_above(folder + "/"))
    return next(filter(None, found), None)


def nuxt_home(project: Project, file: str) -> str | None:
    config = config_file(project, file)
    return config and folder_of(config)


@query
def host_project(project: Project, file: str) -> str | None:
    """For a module that lies outside every Nuxt project, the one whose files it imports."""
    if (home := nuxt_home(project, file)) or not project.files.matching(r"/nuxt\.config\.m?[jt]s$"):
        return home
    imported = (resolve_module(project, file, one.module) for one in all_imports(project, file))
    return next(filter(None, (nuxt_home(project, one.file) for one in imported if type(one) is ModuleSymbol)), None)


def configuration(call: Call) -> Value:
    file = config_file(call.run.project, call.at.file)
    return call.run.module_member(file, "", "default") if file else NOTHING


@query
def _importing_home(project: Project, folder: str) -> str | None:
    """Vite's auto-import plugin follows the same conventions."""
    if home := nuxt_home(project, folder + "/"):
        return home
    return package_folder(project, folder) if "unplugin-auto-import" in dependencies(project, folder) else None


def auto_imported(project: Project, file: str, name: str) -> Symbol | None:
    home = _importing_home(project, folder_of(file))
    if home is None:
        return None
    own = _scanned_export(project, home, name, file.startswith(home + "/server/"))
    return own or (Foreign(_BUILT_IN[name]) if name in _BUILT_IN else None)


library.ambient(auto_imported)


@query
def _listed_folders(project: Project, home: str) -> re.Pattern[str]:
    """The files of the folders that the configuration writes out under `imports.dirs`, or the plugin's `dirs`."""
    folders = []
    for config in filter(None, (script_at(project, f"{home}/{tool}.config") for tool in ("nuxt", "vite"))):
        for node in nodes_mentioning(project, config, "dirs"):
            entries = written_entries(node)
            is_plugin = "/vite.config" in config and "imports" in entries
            listed = (entries if is_plugin else written_entries(entries.get("imports"))).get("dirs")
            folders += [one.value for one in listed.items if type(one) is ir.Str] if type(listed) is ir.Items else []
    starts = (re.escape(one.partition("*")[0].strip("~@./")) + ("/.+" if "*" in one else r"/[^/]+") for one in folders)
    return re.compile(rf"{re.escape(home)}/(?:src/|app/)?(?:{'|'.join(starts) or '(?!)'})$")


@query
def _scanned_export(project: Project, home: str, name: str, on_server: bool) -> Symbol | None:
    for file in project.files.with_word("typescript", name):
        scanned = _SCANNED.search(file, len(home)) if file.startswith(home + "/") else None
        # Deeper folders are scanned only if the configuration says so; a composable's name shows that it does.
        is_usual = scanned and (not scanned["nested"] or name.startswith("use"))
        if not (is_usual or _listed_folders(project, home).match(file)) or project.files.is_test(file):
            continue
        is_visible = file.startswith(home + "/shared/") or file.startswith(home + "/server/") == on_server
        if is_visible and (symbol := member_of(project, ModuleSymbol(file), name)):
            return symbol
    # A default export goes by its file's name.
    folders = ("server/utils",) if on_server else ("composables", "utils", "app/composables", "app/utils")
    stems = dict.fromkeys((name, "-".join(words_of(name)).lower()))
    files = (script_at(project, f"{home}/{folder}/{stem}") for folder in folders for stem in stems)
    found = next(filter(None, files), None)
    return member_of(project, ModuleSymbol(found), "default") if found else None


@library.attribute("#imports", "*")
def imported_by_name(call: Call) -> Value | None:
    """The same names, imported for the reader's sake."""
    symbol = auto_imported(call.run.project, call.at.file, call.name)
    return call.run.symbol_value(symbol) if symbol else None
