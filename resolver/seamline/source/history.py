"""A folder's files as a git revision had them.

`git diff` and `git status` run a repository's filters, drivers and monitors, which may be workspace code. So git is
asked only for names and stored blobs, and the comparison is ours.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
from collections.abc import Callable
from typing import NamedTuple

from seamline.source.limits import MAX_FILE_BYTES
from seamline.source.paths import language_of

_OPTIONS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
# A partial clone would fetch a missing blob, through whatever transport its configuration names.
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_REGULAR = (b"100644", b"100755")
_ABSENT = 1 << 60  # the size given to a blob that a partial clone lacks, so that it is never read
_LARGE_FILE_POINTER = b"version https://git-lfs"


class HistoryError(Exception):
    """Says why there is nothing to compare with."""


class _Blob(NamedTuple):
    id: str
    size: int


def changed_since(root: str, revision: str, unsaved: set[str], wanted: Callable[[str], bool]) -> dict[str, str | None]:
    """The old text of each file that differs now, or may (`unsaved`); None if it is new. Untracked files count."""
    stored = {path: blob for path, blob in _stored(root, _commit(root, revision)).items() if wanted(path)}
    listed = _entries(_git(root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"))
    names = {f"{root}/{os.fsdecode(entry[2:])}": entry[:1] for entry in listed}
    found: dict[str, str | None] = {
        path: None for path in names if path not in stored and wanted(path) and _is_regular(path)
    }
    differing = [
        path
        for path, blob in stored.items()
        # A sparse checkout leaves out the files tagged `S`.
        if path in unsaved or not (_is_same(path, blob) or (names.get(path) == b"S" and not os.path.exists(path)))
    ]
    small = [path for path in differing if stored[path].size <= MAX_FILE_BYTES]
    found.update(dict.fromkeys(differing, ""))
    for path, content in zip(small, _contents(root, [stored[path] for path in small]), strict=True):
        found[path] = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        if (
            content.startswith(_LARGE_FILE_POINTER)
            and _is_regular(path)
            and _digest(path, "sha256").encode() in content
        ):
            del found[path]
    return dict(sorted(found.items()))


def _git(root: str, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", *_OPTIONS, "-C", root, *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=os.environ | _ENVIRONMENT)
    except (OSError, ValueError) as error:
        raise HistoryError(f"git could not be run: {error}") from error
    if done.returncode:
        raise HistoryError(done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout


def _commit(root: str, revision: str) -> str:
    try:
        _git(root, "rev-parse", "--show-toplevel")
    except HistoryError as error:
        if str(error).startswith("not a git repository"):
            raise HistoryError(f"{root} is not in a git repository, so it has no revisions to compare") from error
        raise
    try:
        return _git(root, "rev-parse", "--verify", "--end-of-options", revision + "^{commit}").decode().strip()
    except HistoryError as error:
        if revision == "HEAD":  # before the first commit, which a hook checks too, everything is new
            return _git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
        raise HistoryError(f"`{revision}` is not a revision of the git repository at {root}") from error


def _entries(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]


def _stored(root: str, commit: str) -> dict[str, _Blob]:
    found = {}
    for entry in _entries(_git(root, "ls-tree", "-r", "-l", "-z", commit)):
        facts, _, name = entry.partition(b"\t")
        mode, _, blob, size = facts.split()
        path = f"{root}/{os.fsdecode(name)}"
        if mode in _REGULAR and not size.isdigit() and language_of(path):
            raise HistoryError(f"this partial clone lacks the old {os.fsdecode(name)}: fetch that revision's files")
        if mode in _REGULAR:
            found[path] = _Blob(blob.decode(), int(size) if size.isdigit() else _ABSENT)
    return found


def _contents(root: str, blobs: list[_Blob]) -> list[bytes]:
    output = _git(root, "cat-file", "--batch", given="".join(f"{blob.id}\n" for blob in blobs).encode())
    found, start = [], 0
    for blob in blobs:
        start = output.index(b"\n", start) + 1
        found.append(output[start : start + blob.size])
        start += blob.size + 1
    return found


def _is_regular(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK)


def _is_same(path: str, blob: _Blob) -> bool:
    if not _is_regular(path) or os.path.getsize(path) != blob.size:
        return False
    return _digest(path, "sha1" if len(blob.id) == 40 else "sha256", b"blob %d\0" % blob.size) == blob.id


def _digest(path: str, algorithm: str, header: bytes = b"") -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.new(algorithm, header, usedforsecurity=False)).hexdigest()
