"""The disk cache and the workers that fill it: whatever happens to them costs only time."""

import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import time
import zlib

import pytest

from seamline.source.cache import DiskCache
from seamline.syntax.parsing import parse
from seamline.syntax.store import ParseStore

SOURCE = b"def handler():\n    return 1\n"
needs_workers = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="workers need a second core"
)


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(tmp_path / "cache"))
    store = ParseStore()
    store.parsed("/a.py", SOURCE)
    store.close()
    return tmp_path / "cache/parsed.sqlite"


def parses_rightly():
    store = ParseStore()
    found = [store.parsed("/b.py", text) for text in (SOURCE, SOURCE + b"a = 1\n")]
    store.close()
    return found == [parse("py", SOURCE), parse("py", SOURCE + b"a = 1\n")]


def rows(database):
    with sqlite3.connect(database) as connection:
        return connection.execute("SELECT count(*) FROM entries").fetchone()[0]


def test_entries_are_keyed_by_content(database):
    assert parses_rightly()
    assert rows(database) == 2


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[::-1], lambda data: b""])
def test_a_damaged_file(database, damage):
    database.write_bytes(damage(database.read_bytes()))
    assert parses_rightly()
    assert parses_rightly()
    assert rows(database) == 2


def test_a_planted_entry_executes_nothing(database, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    planted = pickle.dumps(Trap())
    with sqlite3.connect(database) as connection:
        connection.execute("UPDATE entries SET value = ?, checksum = ?", (planted, zlib.crc32(planted)))
    assert parses_rightly()
    assert not (tmp_path / "sprung").exists()


def test_an_unwritable_folder(database, monkeypatch):
    monkeypatch.setenv("SEAMLINE_CACHE_DIR", str(database / "below-a-file"))
    assert parses_rightly()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file size limit")
def test_a_full_disk(database):
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
from seamline.syntax.store import ParseStore
store = ParseStore()
print(sum(len(store.parsed("/a.py", b"a = %d\\n" % n * 500).units) for n in range(20)))
store.close()
"""
    assert subprocess.check_output([sys.executable, "-B", "-c", script]) == b"10000\n"


def test_its_size_is_bounded(database):
    cache = DiskCache(max_bytes=1_000_000)
    for number in range(1_000):
        cache.put(b"%d" % number, os.urandom(10_000))
    assert cache.get(b"999") and not cache.get(b"0")
    cache.close()
    assert database.stat().st_size < 1_200_000


def test_two_processes_share_it(database):
    script = """
from seamline.syntax.store import ParseStore
store = ParseStore()
assert all(list(store.parsed("/a.py", b"a%d = 1" % n).units) == [f"a{n}"] for n in range(400))
store.close()
"""
    both = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert rows(database) == 401


def many_files(folder):
    paths = [folder / f"m{number}.py" for number in range(400)]
    for number, path in enumerate(paths):
        path.write_text(f"a = {number}\n" * 300)
    return list(map(str, paths))


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@needs_workers
def test_a_worker_that_dies_is_replaced_and_its_file_reported(database, tmp_path):
    store = ParseStore()
    store.prefetch(many_files(tmp_path))
    eventually(lambda: rows(database) > 5)
    store.workers.processes[0].send_signal(signal.SIGSEGV)
    store.workers.wait()
    ((path, reason),) = store.workers.crashed.items()
    assert rows(database) >= 400
    assert store.parsed(path, b"b = 1\n").refusal == reason
    store.close()


@needs_workers
def test_no_worker_outlives_a_killed_parent(database, tmp_path):
    script = """
import sys, time
from seamline.syntax.store import ParseStore
store = ParseStore()
store.prefetch(sys.argv[1:] * 200)
while not store.workers.processes:
    time.sleep(0.01)
print(store.workers.processes[0].pid, flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", script, *many_files(tmp_path)], stdout=subprocess.PIPE) as parent:
        status = f"/proc/{int(parent.stdout.readline())}/cmdline"
        eventually(lambda: rows(database) > 5)
        parent.kill()
    eventually(lambda: not os.path.exists(status) or not subprocess.getoutput(f"cat {status}"))
    assert rows(database) < 401
