"""Which files belong to a workspace: not what is ignored, installed or built."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import rignore

from seamline.source.paths import folder_of, name_of

_INSTALLED = ("node_modules", "site-packages", "bower_components", "jspm_packages", "__pycache__")
_OUTPUT = frozenset({"dist", "build", "out", "target", "coverage", "storybook-static", "htmlcov"})
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts")


def walk(root: str, excludes: Sequence[str], only: Collection[str] | None = None) -> Iterator[str]:
    """The root's regular files; with `only`, just those at or below one of these paths."""

    @cache
    def is_left_out(folder: str) -> bool:
        return len(folder) > len(root) and (
            is_left_out(folder_of(folder)) or _is_generated(folder) or is_vendored(folder)
        )

    @cache
    def installed_in(folder: str) -> frozenset[str]:
        records = list(Path(folder).glob("*.dist-info"))
        is_unpacked_wheel = folder == root and len(records) == 1  # then that package is the project
        return frozenset() if is_unpacked_wheel else _installed_packages(records)

    def is_vendored(folder: str) -> bool:
        return os.path.exists(folder + "/__init__.py") and name_of(folder).lower() in installed_in(folder_of(folder))

    entries = rignore.walk(
        Path(root),
        require_git=False,
        read_parents_ignores=False,
        read_global_git_ignore=False,
        # As negated overrides, because `additional_ignores` has no effect.
        overrides=["!" + pattern for pattern in (*_INSTALLED, "*.min.js", *excludes)],
        should_exclude_entry=None if only is None else _beside(only),
    )
    while True:
        try:
            entry = next(entries, None)
        except (OSError, RuntimeError, ValueError):  # an unreadable or vanished folder; a name that is not UTF-8
            continue
        if entry is None:
            return
        path = entry.as_posix()
        if not is_left_out(folder_of(path)) and os.path.isfile(path):
            yield path


def is_installed(relative: str) -> bool:
    return any(part in _INSTALLED or part.startswith(".") for part in relative.split("/"))


def _beside(paths: Collection[str]) -> Callable[[Path], bool]:
    """A test for entries that are neither above nor below any of the paths."""
    wanted = frozenset(paths)
    above = {parent.as_posix() for path in wanted for parent in Path(path).parents}

    def is_beside(entry: Path) -> bool:
        path = entry.as_posix()
        if path in above:
            return False
        while path and path not in wanted:
            path = folder_of(path)
        return not path

    return is_beside


def _installed_packages(records: list[Path]) -> frozenset[str]:
    """Those that `pip install --target` has put into a folder. A copy of a library is still that library."""
    names: set[str] = set()
    for record in records:
        names.add(record.name.partition("-")[0])
        for listing in (record / "top_level.txt", record / "RECORD"):
            with suppress(OSError):
                names.update(line.partition("/")[0] for line in listing.read_text("utf-8", "replace").splitlines())
    return frozenset(map(str.lower, names))


def _is_generated(folder: str) -> bool:
    if os.path.exists(folder + "/pyvenv.cfg"):
        return True
    # A folder named `build` deep in a source tree is source; beside a manifest it is output.
    return (
        name_of(folder) in _OUTPUT
        and not os.path.exists(folder + "/__init__.py")
        and any(os.path.exists(f"{folder_of(folder)}/{manifest}") for manifest in _MANIFESTS)
    )
