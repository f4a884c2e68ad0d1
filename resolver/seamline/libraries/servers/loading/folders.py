"""The workspace's files, as a program that lists its own folders would see them."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase

from seamline.base.memo import query
from seamline.domain.values import Value, literal
from seamline.rules.call import Call
from seamline.rules.context import Project


def current_file(call: Call) -> str:
    """The file whose code is running."""
    return call.run.frame.file if call.run.frame else call.at.file


def in_workspace(project: Project, path: Value) -> str | None:
    """A path in its normal form, if it is known and lies under a root."""
    written = literal(path)
    normal = posixpath.normpath(written) if written else ""
    return normal if project.files.root_of(normal + "/") else None


@query
def files_below(project: Project, folder: str) -> tuple[str, ...]:
    """At any depth, relative to the folder."""
    return tuple(file[len(folder) + 1 :] for file in project.files.matching(f"^{re.escape(folder)}/"))


def is_folder(project: Project, path: str) -> bool:
    return not project.files.exists(path) and bool(files_below(project, path))


def entries(project: Project, folder: str, *, recursive: bool = False) -> list[str]:
    """Its files and folders, relative to it."""
    parts = [file.split("/") for file in files_below(project, folder)]
    return sorted({"/".join(path[:end]) for path in parts for end in range(1, len(path) + 1 if recursive else 2)})


def globbed(project: Project, folder: str, pattern: str) -> list[str]:
    """The paths that a pattern matches, relative to the folder. It may have `**` and `{a,b}`."""
    wanted = [one.removeprefix("./").split("/") for one in _expanded(pattern)]
    listed = entries(project, folder, recursive=True)
    return [path for path in listed if any(_matches(one, path.split("/")) for one in wanted)]


def split_glob(pattern: str) -> tuple[str, str]:
    """The folder that is written out, and the pattern below it."""
    folder = re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0]
    return folder, pattern[len(folder) :].lstrip("/")


def _expanded(pattern: str) -> list[str]:
    if choice := re.search(r"\{([^{}]*)\}", pattern):
        head, tails = pattern[: choice.start()], _expanded(pattern[choice.end() :])
        return [head + one + tail for one in choice[1].split(",") for tail in tails][:32]
    return [pattern]


def _matches(pattern: list[str], path: list[str]) -> bool:
    if pattern[:1] == ["**"]:
        return any(_matches(pattern[1:], path[start:]) for start in range(len(path) + 1))
    if not pattern or not path:
        return not pattern and not path
    return fnmatchcase(path[0], pattern[0]) and _matches(pattern[1:], path[1:])
