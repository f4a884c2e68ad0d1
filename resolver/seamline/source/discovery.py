"""Which files belong to a workspace: not what is ignored, installed or built."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import rignore

_INSTALLED = frozenset({"node_modules", "site-packages", "bower_components", "jspm_packages", "__pycache__"})
_OUTPUT = frozenset({"dist", "build", "out", "target", "coverage", "storybook-static", "htmlcov"})
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts")


def walk(root: str, excludes: Sequence[str], only: Collection[str] | None = None) -> Iterator[str]:
    """The root's regular files; with `only`, just those at or below one of these paths."""
    wanted = frozenset(only or ())
    above = {parent.as_posix() for path in wanted for parent in Path(path).parents}

    def is_left_out(entry: Path) -> bool:
        if only is not None and not _leads_to(entry, wanted, above):
            return True
        return not entry.suffix and _is_generated_folder(entry)

    for entry in rignore.walk(
        Path(root),
        require_git=False,
        read_parents_ignores=False,
        read_global_git_ignore=False,
        additional_ignores=list(excludes),
        should_exclude_entry=is_left_out,
    ):
        if os.path.isfile(entry):
            yield entry.as_posix()


def is_installed(relative: str) -> bool:
    return any(part in _INSTALLED or part.startswith(".") for part in relative.split("/"))


def _leads_to(entry: Path, wanted: frozenset[str], above: set[str]) -> bool:
    path = entry.as_posix()
    return path in above or path in wanted or any(parent.as_posix() in wanted for parent in entry.parents)


def _is_generated_folder(folder: Path) -> bool:
    if folder.name in _INSTALLED or os.path.exists(folder / "pyvenv.cfg"):
        return True
    # A folder named `build` deep in a source tree is source; beside a manifest it is output.
    return (
        folder.name in _OUTPUT
        and not os.path.exists(folder / "__init__.py")
        and any(os.path.exists(folder.parent / manifest) for manifest in _MANIFESTS)
    )
