"""The server's life as a process: its streams, and the editor that it must not outlive."""

import os
import threading
import time
from collections.abc import Callable
from typing import BinaryIO

_POLL_SECONDS = 1.0


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Private copies of stdin and stdout, so that no `print` and no child process can enter the protocol."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def when_gone(pid: int, then: Callable[[], object]) -> None:
    """The end of stdin is not enough: another child of the editor may hold the pipe open."""

    def watch() -> None:
        while _is_alive(pid):
            time.sleep(_POLL_SECONDS)
        then()

    # On Windows signal 0 is Ctrl-C. From inside a container, the editor's process is not visible at all.
    if os.name == "posix" and pid > 0 and _is_alive(pid):
        threading.Thread(target=watch, name="watchdog", daemon=True).start()


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        return True
    return True
