"""The results of queries from the last command, each of which still holds while all that it read is unchanged.

Every input that a command reads is given a bit, and the memo ors together the bits beneath each query. The next command
looks at each input once, and drops the results that have a changed one's bit.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import wraps
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec import Struct

from seamline.source.cache import DiskCache
from seamline.source.files import Files
from seamline.source.packing import NotPackableError, packed, unpacked

_BITS = 4_096  # beyond this many, inputs share bits: that only drops more results
_WORTH_STORING = 0.05  # of the results: fewer new ones cost less to work out again than to store
_LISTING = ("listing",)


class _Stored(Struct, array_like=True):
    inputs: list[tuple[Any, ...]] = []
    fingerprints: list[bytes] = []
    results: list[tuple[bytes, bytes, bytes]] = []  # the query with its argument, its value, and its bits


class StoredResults:
    """For a workspace that is not edited while it is open. Make it before any query runs."""

    def __init__(self, files: Files, cache: DiskCache, key: bytes) -> None:
        self._files, self._cache, self._key = files, cache, key
        self._stored = _Stored()
        with suppress(msgspec.DecodeError):
            self._stored = msgspec.msgpack.decode(cache.get(key) or b"", type=_Stored)
        self._bits = {key: 1 << (number % _BITS) for number, key in enumerate(self._stored.inputs)}
        self._kept: dict[Hashable, tuple[bytes, bytes, bytes]] | None = None
        self._fresh: dict[Hashable, tuple[object, int]] = {}
        files.memo.bit_of = self._bit_of

    def _bit_of(self, key: tuple[Hashable, ...]) -> int:
        key = _LISTING if key[0] == "exists" else key  # there are many, and files are seldom added
        return self._bits.get(key) or self._bits.setdefault(key, 1 << (len(self._bits) % _BITS))

    def load(self) -> None:
        """Start to answer. A recalled result tells the memo nothing of what it read, so the memo must be sealed."""
        stored, changed = self._stored, 0
        for key, fingerprint in zip(stored.inputs, stored.fingerprints, strict=False):
            changed |= self._bits[key] if self._files.fingerprint([key]) != fingerprint else 0
        self._kept = {}
        with suppress(NotPackableError):
            self._kept = {unpacked(row[0]): row for row in stored.results if not int.from_bytes(row[2]) & changed}

    def recall(self, question: Hashable, compute: Callable[[], Any]) -> Any:
        """Call it as the whole body of a query."""
        memo = self._files.memo
        if self._kept is None:
            return compute()
        if row := self._kept.get(question):
            with suppress(NotPackableError):
                value = unpacked(row[1])
                memo.sources |= int.from_bytes(row[2])
                return value
        value = compute()
        self._fresh[question] = value, memo.sources
        return value

    def save(self) -> None:
        if self._kept is None:
            return
        unread = sum(
            {self._bits.get(("text", file), 0) for file in self._files.skipped}
        )  # so that it is reported again
        rows = []
        for question, (value, sources) in self._fresh.items():
            with suppress(NotPackableError):
                if not sources & unread:
                    rows.append((packed(question), packed(value), sources.to_bytes((sources.bit_length() + 7) // 8)))
        if len(rows) > _WORTH_STORING * len(self._kept):
            inputs = list(self._bits)
            stored = _Stored(inputs, [self._files.fingerprint([key]) for key in inputs], [*self._kept.values(), *rows])
            self._cache.put(self._key, msgspec.msgpack.encode(stored))


class _HasStoredResults(Protocol):
    stored_results: StoredResults | None


Owner = TypeVar("Owner", bound=_HasStoredResults)
Argument = TypeVar("Argument", bound=Hashable)
Result = TypeVar("Result")


def stored(compute: Callable[[Owner, Argument], Result]) -> Callable[[Owner, Argument], Result]:
    """Put it beneath `@query`, on one that is costly, is part of no cycle, and returns immutable values."""

    @wraps(compute)
    def recalled(owner: Owner, argument: Argument) -> Result:
        if owner.stored_results is None:
            return compute(owner, argument)
        result: Result = owner.stored_results.recall((compute.__name__, argument), lambda: compute(owner, argument))
        return result

    return recalled
