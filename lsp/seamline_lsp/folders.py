"""The workspace's folders, and the one path that each URI stands for."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from pygls import uris

NO_FILE = ""


def _path_of(uri: str) -> str:
    """Editors escape URIs differently, so files are keyed by path. `untitled:` and the like have none."""
    try:
        path = uris.to_fs_path(uri)
    except ValueError:
        return NO_FILE
    return posixpath.normpath(path.replace(os.sep, "/")) if path and "\0" not in path else NO_FILE


def _real(path: str) -> str:
    return os.path.realpath(path).replace(os.sep, "/")


@lru_cache(maxsize=4096)
def uri_of(path: str) -> str:
    """pygls's own conversion fails on a name that is not UTF-8."""
    before = "file:" if path.startswith("//") else "file://" if path.startswith("/") else "file:///"
    return before + quote(os.fsencode(path), safe="/:")


class Folders:
    """Never changed once made, so any thread may use it."""

    def __init__(self, folder_uris: Iterable[str]) -> None:
        self._by_target = {_real(path): path for path in map(_path_of, folder_uris) if path}
        self.roots = tuple(self._by_target.values())

    def changed(self, added: Iterable[str], removed: Iterable[str]) -> Folders:
        gone = set(map(_path_of, removed))
        return Folders([*(uri_of(root) for root in self.roots if root not in gone), *added])

    def file(self, uri: str) -> str:
        """A file that is reached by another way through symbolic links gets the spelling of its folder."""
        path = _path_of(uri)
        if not path or any(path.startswith(root + "/") for root in self.roots):
            return path
        real = _real(path)
        inside = (root + real[len(to) :] for to, root in self._by_target.items() if real.startswith(to + "/"))
        return next(inside, path)
