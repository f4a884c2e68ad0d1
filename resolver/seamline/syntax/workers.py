"""Processes that parse ahead of need. They share nothing but the disk cache, so losing one costs only time."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

MAX_WORKERS = 3
_MAX_DEATHS = 20
# Isolated, and with our own import path: the working folder is the workspace, whose modules must never load.
_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); import seamline.syntax.workers as w; w.serve()"
_PARSER_FAULTS = (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGILL, -signal.SIGFPE)


class Workers:
    def __init__(self) -> None:
        self.crashed: dict[str, str] = {}  # files that are not to be parsed again
        self.interrupted: dict[str, str] = {}  # files whose worker was killed from outside
        self.processes: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._stopped = False

    def start(self, paths: Sequence[str]) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        count = min(MAX_WORKERS, cores - 1)
        earlier = list(self._threads)
        for share in range(count):
            thread = threading.Thread(target=self._supervise, args=(paths[share::count], earlier), daemon=True)
            self._threads.append(thread)
            thread.start()

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self.processes:
                process.kill()
        self.wait()

    def _supervise(self, paths: Sequence[str], earlier: list[threading.Thread]) -> None:
        """A worker writes one byte for each file that it finishes, so a death tells which file it was on."""
        for thread in earlier:
            thread.join()
        for _ in range(_MAX_DEATHS):
            process = self._spawn()
            if process is None:
                return
            assert process.stdin and process.stdout
            with suppress(OSError), process:
                process.stdin.write(json.dumps(paths).encode() + b"\n")
                process.stdin.flush()
                paths = paths[len(process.stdout.read()) :]
            if not paths or self._stopped:
                return
            if process.returncode in _PARSER_FAULTS:
                self.crashed[paths[0]] = "the parser crashed on it"
            else:
                self.interrupted[paths[0]] = "a worker died while parsing it; it is parsed again when needed"
            paths = paths[1:]

    def _spawn(self) -> subprocess.Popen[bytes] | None:
        search_path = [entry for entry in sys.path if os.path.isabs(entry)]
        with self._lock, suppress(OSError):
            if not self._stopped:
                command = [sys.executable, "-I", "-S", "-c", _START, json.dumps(search_path)]
                pipe = subprocess.PIPE
                self.processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL))
                return self.processes[-1]
        return None


def serve() -> None:
    """A worker's life. Its input stays open while the parent lives, even if that ends by SIGKILL."""
    import gc

    from seamline.source.text import read_text
    from seamline.stack import run_deep
    from seamline.syntax.store import ParseStore

    paths = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    gc.disable()  # lowering makes no cycles
    store = ParseStore()

    def parse_all() -> None:
        for path in paths:
            with suppress(OSError):
                if text := read_text(path):
                    store.warm(path, text)
            os.write(1, b".")

    run_deep(parse_all)
    store.close()
    os._exit(0)
