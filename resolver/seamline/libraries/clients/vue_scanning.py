"""The components that Nuxt and unplugin-vue-components find in folders, and import under a name of their making."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from seamline.base.memo import query
from seamline.libraries.clients.nuxt_project import nuxt_home, script_at, words_of
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.context import Project
from seamline.semantics.names import module_scope
from seamline.semantics.script_modules import dependencies, package_folder
from seamline.semantics.users import nodes_mentioning
from seamline.source.paths import folder_of
from seamline.syntax import ir
from seamline.syntax.units import pascal_case

_PLUGIN = "unplugin-vue-components"
_SUFFIXES = re.compile(r"(\.(client|server|global|island|async)){0,2}\.vue$")


class _Folder(NamedTuple):
    """`path` is below the package or its folder of sources. With `has_path_prefix`, names start with their folders'."""

    path: str
    prefix: str = ""
    has_path_prefix: bool = True


def scanned_component(project: Project, file: str, name: str) -> str | None:
    """The file that a tag in this one stands for. In Nuxt, `Lazy` before a name only puts its loading off."""
    if home := nuxt_home(project, file):
        known = _nuxt_components(project, home)
        return known.get(name) or known.get(name.removeprefix("Lazy"))
    if _PLUGIN in dependencies(project, folder_of(file)):
        return _plugin_components(project, package_folder(project, folder_of(file))).get(name)
    return None


@query
def _nuxt_components(project: Project, home: str) -> dict[str, str]:
    config = script_at(project, f"{home}/nuxt.config")
    options = map(written_entries, nodes_mentioning(project, config, "components") if config else ())
    written = next((one["components"] for one in options if "components" in one), None)
    folders = list(_nuxt_folders(written)) or [_Folder("components/islands"), _Folder("components")]
    return _scan(project, home, [*folders, _Folder("components/global")])


def _nuxt_folders(written: ir.Node | None) -> Iterator[_Folder]:
    """Of the option `components`: a folder, an object with its `path` or with `dirs`, or a list of these."""
    entries = written_entries(written)
    path, prefix = entries.get("path", written), entries.get("prefix")
    if type(path) is ir.Str:
        has_path_prefix = getattr(entries.get("pathPrefix"), "value", True) is not False
        yield _Folder(path.value, prefix.value if type(prefix) is ir.Str else "", has_path_prefix)
    for one in written.items if type(written) is ir.Items else (entries["dirs"],) if "dirs" in entries else ():
        yield from _nuxt_folders(one)


@query
def _plugin_components(project: Project, home: str) -> dict[str, str]:
    options = _plugin_options(project, home)
    dirs = options.get("dirs")
    paths = [one.value for one in (dirs.items if type(dirs) is ir.Items else (dirs,)) if type(one) is ir.Str]
    if "globs" in options or getattr(options.get("directoryAsNamespace"), "value", False):
        return {}
    return _scan(project, home, [_Folder(path, "", False) for path in (paths if dirs else ["src/components"])])


def _plugin_options(project: Project, home: str) -> dict[str, ir.Node]:
    for config in filter(None, (script_at(project, f"{home}/{tool}.config") for tool in ("vite", "vue"))):
        imports = module_scope(project, config).imports.values()
        for name in (one.local for one in imports if one.module.startswith(_PLUGIN) and "resolvers" not in one.module):
            for node in nodes_mentioning(project, config, name):
                if type(node) is ir.Call and ir.dotted(node.callee) == name and node.args:
                    return written_entries(node.args[0])
    return {}


def _scan(project: Project, home: str, folders: list[_Folder]) -> dict[str, str]:
    """A file belongs to the deepest folder that has it, and a name to the first file that gets it."""
    names: dict[str, str] = {}
    for folder in sorted(folders, key=lambda one: -one.path.strip("~@./").count("/")):
        inside = re.compile(rf"^{re.escape(home)}/(?:src/|app/)?{re.escape(folder.path.strip('~@./'))}/(?=.*\.vue$)")
        for file in project.files.matching(inside.pattern):
            names.setdefault(file, _name_in(folder, _SUFFIXES.sub("", inside.sub("", file))))
    return {name: file for file, name in reversed(names.items())}


def _name_in(folder: _Folder, path: str) -> str:
    """The prefix and the folders, as far as the file's name does not repeat them; and then that name."""
    *folders, own = path.split("/")
    if own.lower() == "index":
        own = "" if folder.has_path_prefix or not folders else folders[-1]
    before = _words("-".join((folder.prefix, *(folders if folder.has_path_prefix else ()))))
    words = _words(own)
    repeated = next((at for at in range(len(before)) if before[at:] == words[: len(before) - at]), len(before))
    return "".join((*before[:repeated], *words))


def _words(name: str) -> list[str]:
    return [pascal_case(word) for part in re.split(r"[-_./]", name) for word in words_of(part) if word]
