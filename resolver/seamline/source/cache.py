"""The disk cache. It is disposable: whatever goes wrong with it costs only time."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import seamline

MAX_BYTES = 512 * 1024 * 1024
_FILE_NAME = "parsed.sqlite"
_SETTINGS = (
    "page_size = 16384",  # an entry is some 20 KB, and each page of it costs system calls
    "trusted_schema = OFF",
    "synchronous = OFF",
    "journal_mode = WAL",
    "wal_autocheckpoint = 100",  # pages: writing over a short log is faster than growing it
)
_IS_TOO_LARGE = (
    "SELECT (page_count - freelist_count) * page_size > ?"
    " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def cache_folder() -> Path:
    if given := os.environ.get("SEAMLINE_CACHE_DIR"):
        return Path(given)
    from platformdirs import user_cache_path

    return user_cache_path("seamline")


@cache
def code_version(*parts: str) -> bytes:
    """A digest of our own source in these files or folders, so that no entry outlives the code that made it."""
    places = [Path(seamline.__file__).parent / part for part in parts]
    sources = [file for place in places for file in ([place] if place.is_file() else sorted(place.rglob("*.py")))]
    return key_of(*(source.read_bytes() for source in sources))


def key_of(*parts: bytes) -> bytes:
    return hashlib.sha256(b"\0".join(parts)).digest()


class DiskCache:
    """SQLite gives atomic writes, and safety between the processes that share it. Values are plain bytes."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._path, self._max_bytes = cache_folder() / _FILE_NAME, max_bytes
        self._written = 0
        self._database = self._open() or self._open()  # a corrupt file is deleted by the first try

    @property
    def is_usable(self) -> bool:
        return self._database is not None

    def get(self, key: bytes) -> bytes | None:
        for value, checksum in self._run("SELECT value, checksum FROM entries WHERE key = ?", key):
            if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                return value
        return None

    def has(self, key: bytes) -> bool:
        return bool(self._run("SELECT 1 FROM entries WHERE key = ?", key))

    def put(self, key: bytes, value: bytes) -> None:
        self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", key, zlib.crc32(value), value)
        self._written += len(value)
        if self._written > self._max_bytes // 32:
            self._trim()

    def close(self) -> None:
        if self._written:
            self._trim()
        if self._database is not None:
            self._database.close()
            self._database = None

    def _trim(self) -> None:
        """Drop the oldest quarter until it fits. Their pages are reused, so the file stops growing."""
        self._written = 0
        for _ in range(8):
            if self._run(_IS_TOO_LARGE, self._max_bytes) != [(1,)]:
                break
            self._run(
                "DELETE FROM entries WHERE rowid <= (SELECT min(rowid) + (max(rowid) - min(rowid)) / 4 FROM entries)"
            )

    def _open(self) -> sqlite3.Connection | None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=1, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error):
            return None
        for setting in _SETTINGS:
            self._run(f"PRAGMA {setting}")
        self._run("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB)")
        return self._database

    def _run(self, statement: str, *values: object) -> list[tuple[object, ...]]:
        if self._database is None:
            return []
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.OperationalError:  # busy, read-only or full
            return []
        except sqlite3.Error:  # corrupt
            self._database.close()
            self._database = None
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    os.unlink(f"{self._path}{ending}")
            return []
