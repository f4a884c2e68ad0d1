"""The parts that run on generated applications. A `scale` under 1 shrinks each for a trial."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from oracle.crossstack.keys import Site
from oracle.lsp_client import Json
from oracle.speed.application import FILES_PER_RESOURCE, generate, write
from oracle.speed.figures import Figure, bare_parse, p95, source_files
from oracle.speed.server import Server, right_answers, serving

_MID_SIZED = 40  # resources
_CHECKED_SITES = 40
_CHANGED = "seamline/graphChanged"
# Longer than the server's watcher gathers events, and than the server waits before it indexes again.
_QUIET_SECONDS = 2.5
_WATCHING_EDITOR = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


def _copies(root: Path, count: int, resources: float) -> list[Site]:
    sites = []
    for copy in range(count):
        files, its_sites = generate(f"shop{copy}", range(math.ceil(resources)))
        write(root, files)
        sites += its_sites
    return sites


def _sample(sites: Sequence[Site]) -> list[Site]:
    return random.Random(0).sample(sites, min(len(sites), _CHECKED_SITES))


def _wrong_answers(server: Server, sites: Sequence[Site]) -> int:
    return sum(not (server.finds_handler(site) and server.finds_table(site)) for site in _sample(sites))


def growth(scratch: Path, scale: float) -> Iterator[Figure]:
    """Ten renamed copies of a mid-sized application, against one."""
    costs = []
    for count in (1, 10):
        root = scratch / str(count)
        sites = _copies(root, count, _MID_SIZED * scale)
        f = bare_parse(root)
        with serving(root) as server:
            ready, cpu = server.ready_after(), server.cpu_seconds()
            wrong = _wrong_answers(server, sites)
            edit = median(seconds for site in _sample(sites)[:5] for seconds in server.edit_seconds(site, 4))
        costs.append((ready, cpu, server.peak_megabytes, edit))
        yield Figure(f"x{count}: source files", len(source_files(root)))
        yield Figure(f"x{count}: F", f, "s")
        yield Figure.in_f(f"x{count}: ready", ready, f)
        yield Figure(f"x{count}: CPU until ready", cpu, "s")
        yield Figure(f"x{count}: peak memory", server.peak_megabytes, "MB")
        yield Figure(f"x{count}: edit to fresh answer, median", edit, "s")
        yield Figure(f"x{count}: wrong answers", wrong, limit=0)
    limits = {"time until ready": 12, "CPU until ready": 12, "peak memory": 12, "time of an edit": 2}
    for (name, limit), one, ten in zip(limits.items(), *costs, strict=True):
        yield Figure(f"ten copies to one: {name}", ten / one, "x", limit)


def large(root: Path, scale: float) -> Iterator[Figure]:
    """Over 30,000 source files."""
    sites = _copies(root, math.ceil(30_000 * scale / FILES_PER_RESOURCE / _MID_SIZED), _MID_SIZED)
    f = bare_parse(root)
    yield Figure("source files", len(source_files(root)))
    yield Figure("F", f, "s")
    with serving(root) as server:
        _, first = server.first_answer(_sample(sites))
        was_ready = server.request("seamline/status", {})["state"] == "ready"
        yield Figure.in_f("first right answer", first, f)
        yield Figure("indexing ended before it (1 for yes)", was_ready, limit=0)
        yield Figure.in_f("ready", server.ready_after(), f)
        yield Figure("CPU until ready", server.cpu_seconds(), "s")
        yield Figure.in_f("handler, p95", p95([*right_answers(server.finds_handler, _sample(sites)).values()]), f)
        yield Figure("wrong answers", _wrong_answers(server, sites), limit=0)
    yield Figure("peak memory, all processes", server.peak_megabytes, "MB", 2000)


def endurance(root: Path, scale: float) -> Iterator[Figure]:
    """5,000 edits, each with its query, in ten stretches. The server indexes again after each stretch."""
    sites, chance = _sample(_copies(root, 1, _MID_SIZED * scale)), random.Random(0)
    megabytes, edits = [], list[list[float]]()
    with serving(root) as server:
        server.ready_after()
        for stretch in range(1, 11):
            edits.append([])
            while len(edits[-1]) < 500 * scale:
                site = chance.choice(sites)
                edits[-1] += server.edit_seconds(site, 2)
                right_answers(server.finds_table, [site])
                right_answers(server.finds_caller, [site])
                announced = len(server.notifications(_CHANGED))
                server.edit(site.handlers[0].file, server.text(site.handlers[0].file))
            _await_indexing(server, announced)
            megabytes.append(server.megabytes())
            yield Figure(f"memory after stretch {stretch}", megabytes[-1], "MB")
    yield Figure("edits", sum(map(len, edits)))
    yield Figure("edit to fresh answer, median", median(one for stretch in edits for one in stretch), "s")
    yield Figure("memory, at the end to halfway", megabytes[-1] / megabytes[4], "x", 1.05)
    yield Figure("time of an edit, last stretch to second", median(edits[-1]) / median(edits[1]), "x", 2)


def switch(scratch: Path, scale: float) -> Iterator[Figure]:
    """Another branch rewrites, deletes and adds over 1,000 files of one application, beside one that stays."""
    resources = math.ceil(1000 * scale / FILES_PER_RESOURCE)
    before, _ = generate("switched", range(resources))
    after, switched_sites = generate("switched", range(1, resources + 1), "next")
    changed = {name: text for name, text in after.items() if before.get(name) != text}
    deleted = before.keys() - after.keys()
    yield Figure("files changed", len(changed) + len(deleted))
    for watcher, capabilities in (("editor", _WATCHING_EDITOR), ("server", None)):
        root = scratch / watcher
        sites = [*_sample(switched_sites), *_sample(_copies(root, 1, _MID_SIZED * scale))]
        write(root, before)
        f = bare_parse(root)
        with serving(root, capabilities=capabilities) as server:
            _await_indexing(server, 0)
            _answers(server, [site for site in sites if site.file in before])
            announced, start = len(server.notifications(_CHANGED)), server.age()
            write(root, changed)
            for name in deleted:
                (root / name).unlink()
            if capabilities:
                kinds = {name: 2 if name in before else 1 for name in changed} | dict.fromkeys(deleted, 3)
                events = [{"uri": (server.root / name).as_uri(), "type": kind} for name, kind in kinds.items()]
                server.notify("workspace/didChangeWatchedFiles", {"changes": events})
            _await_indexing(server, announced)
            seconds = server.age() - start
            time.sleep(_QUIET_SECONDS)
            answers, wrong = _answers(server, sites), _wrong_answers(server, sites)
            rounds = len(server.notifications(_CHANGED)) - announced
        with serving(root) as fresh:
            ready = fresh.ready_after()
            differing = sum(one != other for one, other in zip(answers, _answers(fresh, sites), strict=True))
        label = f"the {watcher} watches:"
        yield Figure(f"{label} F", f, "s")
        yield Figure.in_f(f"{label} indexed again", seconds, f)
        yield Figure.in_f(f"{label} a fresh start", ready, f)
        yield Figure(f"{label} rounds of indexing", rounds, limit=1)
        yield Figure(f"{label} answers unlike a fresh start's", differing, limit=0)
        yield Figure(f"{label} wrong answers", wrong, limit=0)


def _await_indexing(server: Server, announced: int) -> None:
    server.await_notification(_CHANGED, lambda _: len(server.notifications(_CHANGED)) > announced)


def _answers(server: Server, sites: Sequence[Site]) -> list[Json]:
    listings = [server.request(f"seamline/{listing}", {}) for listing in ("routes", "models")]
    return [*listings, *(server.ask(method, site) for site in sites for method in ("goToHandler", "findTables"))]
