"""Which file a Python import means, with no interpreter to ask."""

from __future__ import annotations

import sys
from collections import defaultdict
from dataclasses import dataclass

from seamline.base.memo import query
from seamline.semantics.program import Program
from seamline.source.paths import folder_of, name_of, shared_depth


@dataclass(frozen=True)
class _Layout:
    modules: dict[str, str]  # a path without suffix -> its file, or the folder of a namespace package
    folders_named: dict[str, list[str]]
    names: frozenset[str]  # the last part of each of `modules`

    def is_package(self, folder: str) -> bool:
        return self.modules.get(folder, "").endswith("/__init__.py")


@query
def _layout(program: Program) -> _Layout:
    modules: dict[str, str] = {}
    folders: defaultdict[str, list[str]] = defaultdict(list)
    seen: set[str] = set()
    for file in program.files.matching(r"\.py$"):
        stem = file.removesuffix(".py").removesuffix("/__init__")
        if stem != file[:-3] or not modules.get(stem, "").endswith(".py"):
            modules[stem] = file
        for folder in program.files.folders_above(file):
            if folder in seen:
                break
            seen.add(folder)
            modules.setdefault(folder, folder)
            folders[name_of(folder)].append(folder)
    return _Layout(modules, dict(folders), frozenset(map(name_of, modules)))


@query
def submodule(program: Program, package: str, name: str) -> str | None:
    if package.endswith(".py") and not package.endswith("/__init__.py"):
        return None
    return _layout(program).modules.get(f"{package.removesuffix('/__init__.py')}/{name}")


@query
def python_module(program: Program, folder: str, dotted: str) -> str | None:
    """The file, or namespace folder, that code in `folder` imports by this name."""
    layout, relative = _layout(program), dotted.lstrip(".").replace(".", "/")
    if dotted.startswith("."):
        for _ in range(len(dotted) - len(dotted.lstrip(".")) - 1):
            folder = folder_of(folder)
        return layout.modules.get(f"{folder}/{relative}".rstrip("/"))
    top = dotted.partition(".")[0]
    if (top in sys.stdlib_module_names and top == dotted) or top not in layout.names:
        return None
    roots = _search_path(program, folder, top, top == dotted)
    found = [module for root in roots if (module := layout.modules.get(f"{root}/{relative}"))]
    return next((module for module in found if module.endswith(".py")), found[0] if found else None)


@query
def _search_path(program: Program, folder: str, top: str, is_alone: bool) -> tuple[str, ...]:
    """Any folder above the importer that is no package may be on its path; so may the home of any package."""
    layout, above = _layout(program), list(program.files.folders_above(folder + "/"))
    near = [root for one in above if not layout.is_package(one) for root in (one, one + "/src")]
    far = [
        folder_of(package)
        for package in layout.folders_named.get(top, ())
        if not layout.is_package(folder_of(package)) and (not is_alone or layout.is_package(package))
    ]
    far = [root for root in far if not program.files.is_test(root + "/") or folder.startswith(root)]
    far.sort(key=lambda root: (-shared_depth(root, folder), len(root), root))
    # A stray `__init__.py` often sits in the very folder that an application is started from.
    stray = [one for one in above if layout.is_package(one) and not layout.is_package(folder_of(one))]
    if is_alone:
        stray = [one for one in stray if _is_started_from(layout, one)]
    return tuple(root for root in near + far + stray if f"{root}/{top}" in layout.modules)


def _is_started_from(layout: _Layout, folder: str) -> bool:
    return any(f"{folder}/{script}" in layout.modules for script in ("main", "manage"))
