"""Processes that parse ahead of need. They share nothing but the disk cache, so losing one costs only time."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue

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
        self._waiting: dict[int, deque[Sequence[str]]] = {}  # the batches of each worker that is running
        self._lock = threading.Lock()
        self._stopped = False

    def start(self, paths: Sequence[str]) -> None:
        """After the batches that came before."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        count = min(MAX_WORKERS, cores - 1)
        with self._lock:
            for share in range(count):
                if share not in self._waiting:
                    self._waiting[share] = deque()
                    self._threads.append(threading.Thread(target=self._supervise, args=(share,), daemon=True))
                    self._threads[-1].start()
                self._waiting[share].append(paths[share::count])

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self.processes:
                process.kill()
        self.wait()

    def _next_batch(self, share: int) -> Sequence[str] | None:
        with self._lock:
            if self._waiting[share] and not self._stopped:
                return self._waiting[share].popleft()
            del self._waiting[share]
            return None

    def _supervise(self, share: int) -> None:
        """A worker writes one byte for each file that it finishes, so a death tells which file it was on."""
        paths = self._next_batch(share)
        for _ in range(_MAX_DEATHS):
            process = None if paths is None else self._spawn()
            if process is None:
                return
            assert process.stdin and process.stdout
            with suppress(OSError), process:
                while paths is not None:
                    process.stdin.write(json.dumps(paths).encode() + b"\n")
                    process.stdin.flush()
                    if paths := paths[len(process.stdout.read(len(paths))) :]:
                        break
                    paths = self._next_batch(share)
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
    """A worker's life. It ends when its input closes, as that does if the parent is killed."""
    import gc

    from seamline.base.stack import run_deep
    from seamline.source.text import read_text
    from seamline.syntax.store import ParseStore

    batches: SimpleQueue[list[str]] = SimpleQueue()

    def listen() -> None:
        try:
            for line in sys.stdin.buffer:
                batches.put(json.loads(line))
        finally:
            os._exit(0)

    def parse_all() -> None:
        store = ParseStore()
        while True:
            for path in batches.get():
                with suppress(OSError):
                    if text := read_text(path):
                        store.warm(path, text)
                os.write(1, b".")

    threading.Thread(target=listen, daemon=True).start()
    gc.disable()  # lowering makes no cycles
    try:
        run_deep(parse_all)
    finally:
        os._exit(1)
