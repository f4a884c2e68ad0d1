"""One workspace that outlives its questions, and is brought up to the disk before each."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue

from seamline.cli.inputs import InputError
from seamline.source import discovery
from seamline.source.paths import folder_of
from seamline.source.settings import FILE_NAMES
from seamline.workspace import Workspace, analysis_thread

Question = Callable[[Workspace], str]
Stamps = dict[str, tuple[int, int, int]]


class LiveWorkspace:
    """An agent asks the moment that it has written a file, before a watcher would report it. So files are compared."""

    def __init__(self, roots: Sequence[str]) -> None:
        self._roots = roots
        self._workspace: Workspace | None = None
        self._stamps: Stamps = {}
        self._questions: SimpleQueue[tuple[Question, Future[str], threading.Event] | None] = SimpleQueue()
        self._thread = analysis_thread(self._work)

    async def ask(self, question: Question) -> str:
        outcome, abandoned = Future[str](), threading.Event()
        self._questions.put((question, outcome, abandoned))
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            abandoned.set()

    def close(self) -> None:
        self._questions.put(None)
        self._thread.join(timeout=2)

    def _work(self) -> None:
        for question, outcome, abandoned in iter(self._questions.get, None):
            if outcome.set_running_or_notify_cancel():
                try:
                    workspace = self._current()
                    workspace.cancel_when(abandoned.is_set)
                    outcome.set_result(question(workspace))
                except BaseException as error:
                    outcome.set_exception(error)
        if self._workspace:
            self._workspace.close()

    def _current(self) -> Workspace:
        before = self._stamps
        stamps = _stamps(self._roots, self._workspace.settings.exclude if self._workspace else ())
        if self._workspace is None:
            self._workspace = Workspace(self._roots)
        elif changed := {path for path, _ in stamps.items() ^ before.items()}:
            self._workspace.cancel_when(lambda: False)
            self._workspace.changed_on_disk(changed)
        self._stamps = stamps
        if problems := [one for one in self._workspace.setting_problems if one.stops_commands]:
            raise InputError("; ".join(map(str, problems)))
        return self._workspace


def _stamps(roots: Sequence[str], excludes: Sequence[str]) -> Stamps:
    """Of the listed files, the hidden ones beside and above them such as `.env`, and settings, which may be ignored."""
    paths = [path for root in roots for path in discovery.walk(root, excludes)]
    folders = set(roots)
    for folder in set(map(folder_of, paths)):
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder_of(folder)
    paths += [f"{root}/{name}" for root in roots for name in FILE_NAMES]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            paths += [f"{folder}/{entry.name}" for entry in entries if entry.name.startswith(".") and entry.is_file()]
    stamps: Stamps = {}
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return stamps
