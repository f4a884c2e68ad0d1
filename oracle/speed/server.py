"""A Seamline server under measurement. Its questions say whether the answer was right, since only those are timed."""

import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from oracle.crossstack.corpus import BenchmarkError
from oracle.crossstack.engine import server_command, wait_until_ready
from oracle.crossstack.keys import Site
from oracle.lsp_client import Json, LspClient

_TIMEOUT_SECONDS = 1800
_SAMPLING_SECONDS = 0.1
_PATH_LITERAL = re.compile(r"""(?<=["'])/""")


class Server(LspClient):
    def __init__(self, root: Path, cache: str) -> None:
        self._started = time.monotonic()
        super().__init__(server_command(), root, env={"SEAMLINE_CACHE_DIR": cache}, timeout=_TIMEOUT_SECONDS)
        self.peak_megabytes = 0.0
        threading.Thread(target=self._sample_memory, daemon=True).start()

    def age(self) -> float:
        return time.monotonic() - self._started

    def ready_after(self) -> float:
        wait_until_ready(self)
        return self.age()

    def megabytes(self) -> float:
        """Resident, in the server and all its descendants."""
        return sum(int(fields[21]) for fields in _statistics(self.process.pid)) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cpu_seconds(self) -> float:
        """Of the server and its descendants, living or reaped."""
        ticks = sum(int(field) for fields in _statistics(self.process.pid) for field in fields[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def _sample_memory(self) -> None:
        while self.process.returncode is None:
            self.peak_megabytes = max(self.peak_megabytes, self.megabytes())
            time.sleep(_SAMPLING_SECONDS)

    def ask(self, method: str, site: Site) -> Json:
        return dict(self.request(f"seamline/{method}", self.position(site.file, site.line, site.col)))

    def references(self, file: str, line: int, column: int) -> list[Json]:
        params = {**self.position(file, line, column), "context": {"includeDeclaration": False}}
        return self.request("textDocument/references", params) or []

    def finds_handler(self, site: Site) -> bool:
        return any(site.reaches(self.place(target["location"])) for target in self.ask("goToHandler", site)["targets"])

    def finds_table(self, site: Site) -> bool:
        return any(table["name"] in site.tables for table in self.ask("findTables", site)["tables"])

    def finds_caller(self, site: Site) -> bool:
        handler = site.handlers[0]
        column = self.text(handler.file).split("\n")[handler.line - 1].find(handler.name or "") + 1
        return any(self.place(found)[0] == site.file for found in self.references(handler.file, handler.line, column))

    def first_answer(self, sites: Sequence[Site]) -> tuple[Site, float]:
        """The first site that gets its handler, and the server's age by then."""
        for site in sites:
            if self.finds_handler(site):
                return site, self.age()
        raise BenchmarkError("no site got its handler")

    def with_route_moved(self, site: Site, prefix: str) -> str | None:
        """The text of the handler's file with its path changed. None unless its decorators hold just one path."""
        handler = site.handlers[0]
        lines = self.text(handler.file).splitlines(keepends=True)
        start, end = (handler.first_line or handler.line) - 1, handler.line - 1
        decorators, paths = _PATH_LITERAL.subn(f"/{prefix}/away/", "".join(lines[start:end]))
        return "".join([*lines[:start], decorators, *lines[end:]]) if paths == len(site.handlers) == 1 else None

    def edit_seconds(self, site: Site, turns: int) -> list[float]:
        """From an edit to its answer, as the route is moved away and back. Every text is new to the server."""
        file = site.handlers[0].file
        self.edit(file, self.text(file))
        self.finds_handler(site)
        seconds = []
        for turn in range(2 * turns):
            mark, is_served = f"edit{self._versions[file]}", bool(turn % 2)
            text = self.text(file) if is_served else self.with_route_moved(site, mark)
            start = time.monotonic()
            self.edit(file, f"{text}\n# {mark}\n")
            if self.finds_handler(site) != is_served:
                raise BenchmarkError(f"{site} got a stale answer after an edit of {file}")
            seconds.append(time.monotonic() - start)
        return seconds


@contextmanager
def serving(root: Path, cache: str | None = None, capabilities: Json | None = None) -> Iterator[Server]:
    """With an empty cache, unless one is given."""
    with tempfile.TemporaryDirectory() as empty, Server(root, cache or empty) as server:
        server.initialize(capabilities=capabilities)
        yield server


def right_answers(question: Callable[[Site], bool], sites: Sequence[Site]) -> dict[Site, float]:
    """The seconds that each took. A server that is mostly wrong has no speed worth reporting."""
    seconds = {}
    for site in sites:
        start = time.monotonic()
        if question(site):
            seconds[site] = time.monotonic() - start
    if not seconds or 2 * len(seconds) < len(sites):
        raise BenchmarkError(f"{question.__name__} was right at only {len(seconds)} of {len(sites)} sites")
    return seconds


def _statistics(pid: int) -> Iterator[list[str]]:
    """The fields of proc_pid_stat(5) that follow the command's name, for a process and each descendant."""
    with suppress(OSError):  # it has just ended
        yield Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                yield from _statistics(int(child))
