"""The parts that run on a keyed Python application of the cross-stack corpus."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from oracle.crossstack.corpus import BenchmarkError
from oracle.crossstack.keys import Model, Site
from oracle.speed.figures import Figure, bare_parse, p95
from oracle.speed.server import right_answers, serving

_EDITED_FILES = 5
_TYPED = "    last_seen_by = mapped_column(String(40))"
_SECONDS_BETWEEN_REQUESTS = 0.1


class Subject(NamedTuple):
    root: Path
    # Only those that have a handler.
    sites: list[Site]
    models: list[Model]

    def largest_models_file(self) -> str:
        if not self.models:
            raise BenchmarkError(f"{self.root.name} has no key of tables")
        return max((model.file for model in self.models), key=lambda file: (self.root / file).stat().st_size)


def everyday(subject: Subject) -> Iterator[Figure]:
    """Starting, asking and editing."""
    root, sites = subject.root, subject.sites
    parse_before = bare_parse(root)
    with tempfile.TemporaryDirectory() as cache:
        with serving(root, cache) as server:
            first, cold = server.first_answer(sites)
            ready = server.ready_after()
            handlers = right_answers(server.finds_handler, sites)
            tables = right_answers(server.finds_table, [site for site in handlers if site.tables])
            callers = right_answers(server.finds_caller, list(handlers))
            movable = {site.handlers[0].file: site for site in handlers if server.with_route_moved(site, "trial")}
            if not movable:
                raise BenchmarkError("no handler has a decorator whose path can be edited")
            edits = [one for site in list(movable.values())[:_EDITED_FILES] for one in server.edit_seconds(site, 4)]
            file, site = next(iter(movable.items()))
            moved = server.with_route_moved(site, "export") or ""
        with serving(root, cache) as restarted:
            first_again, restart = restarted.first_answer(sites)
    if {first, first_again} != {next(iter(handlers))}:
        raise BenchmarkError("the answers during indexing differ from those after it")
    graph_cpu, again_cpu = _export_twice(root, file, moved, len(handlers))
    f = (parse_before + bare_parse(root)) / 2
    yield Figure("F", f, "s")
    yield Figure.in_f("first right answer, cold", cold, f, 1.5)
    yield Figure.in_f("first right answer, after a restart", restart, f, 0.5)
    yield Figure.in_f("ready", ready, f, 5)
    yield Figure.in_f("handler, p95", p95([*handlers.values()]), f, 0.005)
    yield Figure.in_f("tables, p95", p95([*tables.values()]), f, 0.05)
    yield Figure.in_f("callers of a handler, p95", p95([*callers.values()]), f, 0.05)
    yield Figure.in_f("edit to fresh answer, p95", p95(edits), f, 0.02)
    yield Figure.in_f("whole graph, CPU", graph_cpu, f, 10)
    yield Figure.in_f("whole graph again after one edit, CPU", again_cpu, f, 1.5)
    yield Figure("peak memory, all processes", server.peak_megabytes, "MB", 600)


def _export_twice(original: Path, file: str, edited: str, least_edges: int) -> tuple[float, float]:
    """The CPU of an export with an empty cache, and of the next once a file has changed. It works on a copy."""
    with tempfile.TemporaryDirectory() as scratch:
        root, kept, empty = (Path(scratch, name) for name in ("workspace", "kept", "empty"))
        shutil.copytree(original, root, symlinks=True)
        first, cold = _export(root, kept)
        if len(json.loads(first)["edges"]) < least_edges:
            raise BenchmarkError("the export lacks edges that the server found")
        (root / file).unlink()  # the corpus may be read-only, and the copy has its modes
        (root / file).write_text(edited, encoding="utf-8")
        second, again = _export(root, kept)
        if second == first or second != _export(root, empty)[0]:
            raise BenchmarkError("the export after an edit differs from that of a fresh start, or misses the edit")
    return cold, again


def _export(root: Path, cache: Path) -> tuple[bytes, float]:
    command = [str(Path(sys.executable).with_name("seamline")), "export", "--json", "--root", str(root)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    export = subprocess.run(command, env=os.environ | {"SEAMLINE_CACHE_DIR": str(cache)}, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if export.returncode:
        raise BenchmarkError(f"the export failed\n{export.stderr.decode()}")
    return export.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def typing(subject: Subject) -> Iterator[Figure]:
    """A column typed key by key into the largest models file, with two questions after each key."""
    file, f = subject.largest_models_file(), bare_parse(subject.root)
    models = [model for model in subject.models if model.file == file]
    its_tables = {model.table for model in models}
    with serving(subject.root) as server:
        server.ready_after()
        lines = server.text(file).split("\n")
        server.edit(file, server.text(file))
        reaching = [site for site in subject.sites if its_tables.intersection(site.tables)]
        site = next((site for site in reaching if server.finds_handler(site) and server.finds_table(site)), None)
        if site is None:
            raise BenchmarkError(f"no site leads to a table of {file}")
        header = models[len(models) // 2].line - 1
        body = next(number + 1 for number in range(header, len(lines)) if lines[number].endswith(":"))
        handlers, tables, lost = [], [], 0
        for typed in range(1, len(_TYPED) + 1):
            start = time.monotonic()
            server.edit(file, "\n".join([*lines[:body], _TYPED[:typed], *lines[body:]]))
            has_handler = server.finds_handler(site)
            handlers.append(time.monotonic() - start)
            lost += not (server.finds_table(site) and has_handler)
            tables.append(time.monotonic() - start)
    yield Figure("F", f, "s")
    yield Figure(f"lines of {file}", len(lines))
    yield Figure.in_f("keystroke to handler, p95", p95(handlers), f, 0.02)
    yield Figure.in_f("keystroke to handler and tables, p95", p95(tables), f, 0.07)
    yield Figure(f"keystrokes of {len(_TYPED)} that lost an answer", lost, limit=0)


def references(subject: Subject) -> Iterator[Figure]:
    """On a common name: once alone, and once in a new server that is asked for handlers meanwhile."""
    file, f = subject.largest_models_file(), bare_parse(subject.root)
    name, line, column = _commonest_field(subject.root, file)
    with serving(subject.root) as server:
        start = server.ready_after()
        alone = server.references(file, line, column)
        seconds = server.age() - start
    if not alone:
        raise BenchmarkError(f"`{name}` at {file}:{line} has no references")
    with serving(subject.root) as server, ThreadPoolExecutor(1) as thread:
        server.ready_after()
        site, start = server.first_answer(subject.sites)
        query, meanwhile = thread.submit(server.references, file, line, column), list[float]()
        while not meanwhile or not query.done():
            wait([query], _SECONDS_BETWEEN_REQUESTS)
            meanwhile += right_answers(server.finds_handler, [site]).values()
        interrupted = server.age() - start
        if query.result() != alone:
            raise BenchmarkError("other requests changed the references")
    yield Figure("F", f, "s")
    yield Figure(f"references to `{name}`", len(alone))
    yield Figure.in_f("the query, alone", seconds, f)
    yield Figure.in_f("the query, among other requests", interrupted, f)
    yield Figure.in_f("handler meanwhile, p95", p95(meanwhile), f, 0.02)
    yield Figure.in_f("handler meanwhile, slowest", max(meanwhile), f)


def _commonest_field(root: Path, file: str) -> tuple[str, int, int]:
    """Of the file's fields, the first whose name follows a dot most often in the application."""
    uses = Counter(word for path in root.rglob("*.py") for word in re.findall(rb"\.(\w+)", path.read_bytes()))
    fields = (
        (found[1].decode(), number, found.start(1) + 1)
        for number, text in enumerate((root / file).read_bytes().split(b"\n"), 1)
        if (found := re.match(rb" {4}(\w+)(?::.+)? = ", text))
    )
    return max(fields, key=lambda field: uses[field[0].encode()])
