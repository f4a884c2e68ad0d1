"""Our own file watching, for editors that offer none."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence

from seamline_lsp.folders import Folders, uri_of

# Hidden folders are never read; of hidden files, `.env` and `.gitignore` are.
_NOISY_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__"})


def matters(folders: Folders, file: str) -> bool:
    ways = (file[len(root) + 1 :].split("/")[:-1] for root in folders.roots if file.startswith(root + "/"))
    return any(not any(name in _NOISY_FOLDERS or name.startswith(".") for name in way) for way in ways)


class Watcher:
    """Reports batches of URIs from a thread of its own, until it is stopped."""

    def __init__(
        self, roots: Sequence[str], changed: Callable[[Collection[str]], object], warn: Callable[[str], object]
    ) -> None:
        self._roots, self._changed, self._warn = roots, changed, warn
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        import watchfiles

        try:
            for batch in watchfiles.watch(
                *self._roots,
                watch_filter=None,
                stop_event=self._stopped,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                self._changed({uri_of(path) for _, path in batch})
        except (OSError, RuntimeError) as error:
            self._warn(f"Seamline cannot watch files, so it sees only what is changed in the editor: {error}")
