"""Parsed files, by content: from the disk cache, or parsed now and put there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata

import msgspec

from seamline.source.cache import DiskCache, code_version, key_of
from seamline.source.text import read_text
from seamline.syntax.parsing import parse
from seamline.syntax.reuse import Reusable
from seamline.syntax.units import Parsed, pack, unpack_file
from seamline.syntax.workers import Workers

_WORTH_WORKERS = 100  # files
_SAMPLE = 24


@cache
def parser_version() -> bytes:
    """Of everything that decides what a parse yields, so that no stale entry is ever read."""
    packages = ("tree-sitter", "tree-sitter-python", "tree-sitter-typescript", "tree-sitter-java", "tree-sitter-html")
    return key_of(
        code_version("syntax", "source/limits.py", "source/words.py"),
        *(metadata.version(name).encode() for name in packages),
    )


def _key(path: str, text: bytes) -> bytes:
    return key_of(parser_version(), path.rpartition(".")[2].encode(), text)


class ParseStore:
    def __init__(self, cache: DiskCache | None = None) -> None:
        self._cache = cache or DiskCache()
        self._typed_in, self._typed = "", Reusable()
        self._prefetched: set[str] = set()
        self.workers = Workers()

    def parsed(self, path: str, text: bytes, *, keep: bool = True) -> Parsed:
        """Unsaved text is not kept: there is a new one with every keystroke."""
        key = _key(path, text)
        if (packed := self._cache.get(key)) is not None:
            with suppress(msgspec.DecodeError):
                return unpack_file(packed)
        return self._parsed_now(path, text, key, keep)

    def _parsed_now(self, path: str, text: bytes, key: bytes, keep: bool) -> Parsed:
        suffix = path.rpartition(".")[2]
        if keep and path in self.workers.crashed:
            result = Parsed(refusal=self.workers.crashed[path])
        elif keep:
            result = parse(suffix, text)
        else:
            self._typed = Reusable(self._typed.now if self._typed_in == path else {})
            self._typed_in, result = path, parse(suffix, text, self._typed)
        if keep and not result.refusal:
            self._cache.put(key, pack(result))
        return result

    def warm(self, path: str, text: bytes) -> None:
        if not self._cache.has(key := _key(path, text)):
            self._parsed_now(path, text, key, True)

    def prefetch(self, paths: Sequence[str]) -> None:
        """Have other processes fill the cache, in this order."""
        paths = [path for path in paths if path not in self._prefetched]
        if len(paths) >= _WORTH_WORKERS and self._cache.is_usable and not self._seems_cached(paths):
            self._prefetched.update(paths)
            self.workers.start(paths)

    def _seems_cached(self, paths: Sequence[str]) -> bool:
        """By a sample. After a restart, a worker would only compete with the first answer."""
        try:
            texts = ((path, read_text(path)) for path in paths[:: len(paths) // _SAMPLE])
            return all(self._cache.has(_key(path, text)) for path, text in texts if text)
        except OSError:
            return False

    def close(self) -> None:
        self.workers.stop()
        self._cache.close()
