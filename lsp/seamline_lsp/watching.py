"""Which changes on disk matter, and our own watching for editors that offer none."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Collection, Generator, Iterator, Sequence

from seamline.source.discovery import is_installed
from seamline_lsp.folders import Folders, uri_of

# inotify takes one of the user's limited watches for each folder, so there `node_modules` must not be entered.
_BY_FOLDER = sys.platform == "linux"
_IDLE_MILLISECONDS = 500


def matters(folders: Folders, file: str) -> bool:
    """Hidden folders are never read; hidden files, such as `.env`, may be."""
    ways = (file[len(root) + 1 :].rpartition("/")[0] for root in folders.roots if file.startswith(root + "/"))
    return not all(map(is_installed, ways))


class Watcher:
    """Reports batches of URIs from a thread of its own, until it is stopped."""

    def __init__(
        self, roots: Sequence[str], changed: Callable[[Collection[str]], object], warn: Callable[[str], object]
    ) -> None:
        self._roots, self._changed, self._warn = roots, changed, warn
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="watcher", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        try:
            batches, paths = self._begin()
            while not self._stopped.is_set():
                if _BY_FOLDER and any(
                    os.path.isdir(path) and not is_installed(os.path.basename(path)) for path in paths
                ):
                    # The old watch ends only once the new one has begun, so nothing falls between them.
                    older, (batches, first) = batches, self._begin()
                    self._changed(list(map(uri_of, paths)))
                    paths = first | next(older, set())
                    older.close()
                else:
                    self._changed(list(map(uri_of, paths)))
                    paths = next(batches, set())
        except (OSError, RuntimeError) as error:
            self._warn(f"Seamline cannot watch files, so it sees only what is changed in the editor: {error}")

    def _begin(self) -> tuple[Generator[set[str], None, None], set[str]]:
        """A watch that has begun, and its first batch."""
        while True:
            batches = self._batches()
            try:
                return batches, next(batches, set())
            except FileNotFoundError:  # a folder went between listing and watching
                self._stopped.wait(_IDLE_MILLISECONDS / 1000)

    def _batches(self) -> Generator[set[str], None, None]:
        import watchfiles

        for batch in watchfiles.watch(
            *(self._folders() if _BY_FOLDER else self._roots),
            recursive=not _BY_FOLDER,
            watch_filter=None,
            stop_event=self._stopped,
            rust_timeout=_IDLE_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            yield {path for _, path in batch}

    def _folders(self) -> Iterator[str]:
        for root in self._roots:
            for folder, inner, files in os.walk(root):
                inner[:] = [name for name in inner if not is_installed(name) and "pyvenv.cfg" not in files]
                yield folder
