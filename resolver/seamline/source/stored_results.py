"""The results of queries from the last command, each of which still holds while all that it read is unchanged.

Every input that a command reads is given a bit, and the memo ors together the bits beneath each query. The next command
looks at each input once, and drops the results that have a changed one's bit.

Some queries read nearly everything, yet seldom give another answer: a link rests on the whole route table. Such a query
is *rechecked*. It has a bit of its own, as an input does, and the next command asks it again and compares the answers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import msgspec
from msgspec import Struct

from seamline.base.memo import HasMemo, query
from seamline.source.cache import DiskCache
from seamline.source.files import Files
from seamline.source.packing import NotPackableError, digest_of, is_packable, packed, unpacked

_OWN_BITS, _SHARED_BITS = 12_000, 2_048  # later inputs share theirs: that only drops more results
_WORTH_STORING = 0.05  # of the results: fewer new ones cost less to work out again than to store
_LISTING = ("listing",)
_ANSWERS = "answers"  # opens the key of one group of a rechecked query's answers
_RECHECKED: dict[str, Callable[..., object]] = {}  # by name

_Key = tuple[Any, ...]
_Answers = dict[_Key, dict[tuple[Any, ...], object]]  # by their key, then by the query's arguments


class _Stored(Struct, array_like=True):
    inputs: list[_Key] = []
    fingerprints: list[bytes] = []
    results: dict[bytes, tuple[bytes, bytes]] = {}  # by the digest of a query and its argument: its value and its bits
    answers: bytes = b""


def _bit(number: int, key: _Key) -> int:
    """An answer shares none with a plain input, or recalling the routes could ask for a link."""
    shared = _OWN_BITS + number % _SHARED_BITS * 2 + (key[0] == _ANSWERS)
    return 1 << (number if number < _OWN_BITS else shared)


class StoredResults:
    """For a workspace that is not edited while it is open. Make it before any query runs."""

    def __init__(self, files: Files, cache: DiskCache, key: bytes) -> None:
        self._files, self._cache, self._key = files, cache, key
        self._stored = _Stored()
        with suppress(msgspec.DecodeError):
            self._stored = msgspec.msgpack.decode(cache.get(key) or b"", type=_Stored)
        self._bits = {key: _bit(number, key) for number, key in enumerate(self._stored.inputs)}
        self._changed = 0  # the bits of what is known to differ from the last command's
        self._unchecked: dict[int, list[_Key]] = {}  # the answers that have not been compared yet, by their bit's place
        self._unchecked_bits = 0
        self._answers: _Answers = defaultdict(dict)
        self._fresh: dict[bytes, tuple[object, int]] = {}
        self._owner: object = None
        files.memo.bit_of = self._bit_of

    def _bit_of(self, key: tuple[Hashable, ...]) -> int:
        key = _LISTING if key[0] == "exists" else key  # there are many, and files are seldom added
        return self._bits.get(key) or self._bits.setdefault(key, _bit(len(self._bits), key))

    def load(self, owner: object) -> None:
        """Start to answer. A recalled result tells the memo nothing of what it read, so the memo must be sealed.

        `owner` is the first argument of the queries.
        """
        self._owner = owner
        for key, fingerprint in zip(self._stored.inputs, self._stored.fingerprints, strict=False):
            if key[0] == _ANSWERS:
                self._unchecked.setdefault(self._bits[key].bit_length() - 1, []).append(key)
                self._unchecked_bits |= self._bits[key]
            elif self._files.fingerprint([key]) != fingerprint:
                self._changed |= self._bits[key]

    def recall(self, question: Hashable, compute: Callable[[], Any]) -> Any:
        """Call it as the whole body of a query."""
        if self._owner is None or (digest := digest_of(question)) is None:
            return compute()
        memo = self._files.memo
        if (row := self._stored.results.get(digest)) and self._still_holds(sources := int.from_bytes(row[1])):
            with suppress(NotPackableError):
                value = unpacked(row[0])
                memo.sources = sources
                return value
        value = compute()
        self._fresh[digest] = value, memo.sources
        return value

    def note_answer(self, name: str, group: Hashable, arguments: tuple[Any, ...], answer: object) -> None:
        """Call it last in the rechecked query. What rests on the answer then rests on nothing else that it read."""
        self._answers[_ANSWERS, name, group][arguments] = answer
        self._files.memo.sources = self._bit_of((_ANSWERS, name, group))

    def _still_holds(self, sources: int) -> bool:
        if not sources & self._changed and sources & self._unchecked_bits:
            self._files.memo.apart(lambda: self._recheck(sources))
        return not sources & self._changed

    def _recheck(self, wanted: int) -> None:
        due = wanted & self._unchecked_bits
        self._unchecked_bits ^= due
        while due:
            bit = due & -due  # the lowest
            due ^= bit
            if not all(map(self._is_answered_alike, self._unchecked.pop(bit.bit_length() - 1))):
                self._changed |= bit

    def _is_answered_alike(self, key: _Key) -> bool:
        earlier, ask = self._earlier_answers.get(key), _RECHECKED[key[1]]
        return earlier is not None and all(ask(self._owner, *given) == answer for given, answer in earlier.items())

    @cached_property
    def _earlier_answers(self) -> _Answers:
        with suppress(NotPackableError):
            answers: _Answers = unpacked(self._stored.answers)
            return answers
        return {}

    def save(self) -> None:
        if len(self._fresh) <= _WORTH_STORING * len(self._stored.results):
            return
        results = {
            digest: row for digest, row in self._stored.results.items() if self._still_holds(int.from_bytes(row[1]))
        }
        answers = self._packed_answers()
        # A result that met a skipped file is worked out each time, so that the file is reported again.
        unread = [("text", file) for file in self._files.skipped]
        left_out = [*unread, *(key for key in self._bits if key[0] == _ANSWERS and key not in self._answers)]
        refused = sum({self._bits.get(key, 0) for key in left_out})
        for digest, (value, sources) in self._fresh.items():
            with suppress(NotPackableError):
                if not sources & refused:
                    results[digest] = packed(value), sources.to_bytes((sources.bit_length() + 7) // 8)
        inputs = list(self._bits)
        fingerprints = [b"" if key[0] == _ANSWERS else self._files.fingerprint([key]) for key in inputs]
        self._cache.put(self._key, msgspec.msgpack.encode(_Stored(inputs, fingerprints, results, answers)))

    def _packed_answers(self) -> bytes:
        """All in one, as they share their routes. Those that hold a secret are forgotten."""
        try:
            return packed(dict(self._answers))
        except NotPackableError:
            self._answers = {key: answers for key, answers in self._answers.items() if is_packable(answers)}
            return packed(self._answers)


class _HasStoredResults(HasMemo, Protocol):
    stored_results: StoredResults | None


Owner = TypeVar("Owner", bound=_HasStoredResults)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def stored(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Put it beneath `@query`, on one that is costly, is part of no cycle, and returns immutable values."""
    name = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def recalled(owner: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if owner.stored_results is None:
            return compute(owner, *arguments, **keywords)
        result: Result = owner.stored_results.recall((name, arguments), lambda: compute(owner, *arguments, **keywords))
        return result

    return recalled


def rechecked_query(
    grouped_by: int,
) -> Callable[[Callable[Concatenate[Owner, Arguments], Result]], Callable[Concatenate[Owner, Arguments], Result]]:
    """A query that reads much and seldom changes. Answers share a bit if they share the text at this argument."""

    def decorate(
        compute: Callable[Concatenate[Owner, Arguments], Result],
    ) -> Callable[Concatenate[Owner, Arguments], Result]:
        name = f"{compute.__module__}.{compute.__name__}"

        @wraps(compute)
        def noted(owner: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            answer = compute(owner, *arguments, **keywords)
            if owner.stored_results:
                owner.stored_results.note_answer(name, arguments[grouped_by], arguments, answer)
            return answer

        _RECHECKED[name] = ask = query(noted)
        return ask

    return decorate
