"""Which files hold a word, known without parsing them."""

from __future__ import annotations

from array import array
from collections import defaultdict, deque
from itertools import repeat

import msgspec
from msgspec import Struct

from seamline.source import limits
from seamline.source.contents import Content
from seamline.source.paths import Language
from seamline.source.words import words_of


class _Entry(Struct, array_like=True, gc=False):
    number: int
    digest: bytes = b""
    words: bytes = b""
    refusal: str = ""


_Stored = tuple[dict[str, _Entry], dict[bytes, bytes]]


class WordIndex:
    """For some files of one language. A word's files are packed numbers, so that a stored index loads at once."""

    def __init__(self, language: Language, packed: bytes | None = None) -> None:
        self._language = language
        try:
            stored: _Stored = msgspec.msgpack.decode(packed or b"", type=_Stored)
        except msgspec.DecodeError:
            stored = ({}, {})
        self._entries, self._holders = stored
        self._gained: defaultdict[bytes, list[int]] = defaultdict(list)  # not packed yet, as a list grows faster
        self._paths = {entry.number: path for path, entry in self._entries.items()}
        self._next_number = max(self._paths, default=0) + 1
        self.changes = 0

    def pack(self) -> bytes:
        self._settle()
        return msgspec.msgpack.encode((self._entries, self._holders))

    def files(self) -> list[str]:
        return list(self._entries)

    def files_with(self, word: str) -> list[str]:
        self._settle()
        return list(map(self._paths.__getitem__, array("I", self._holders.get(word.encode(), b""))))

    def digest(self, file: str) -> bytes | None:
        return entry.digest if (entry := self._entries.get(file)) else None

    def refusal(self, file: str) -> str:
        return entry.refusal if (entry := self._entries.get(file)) else ""

    def replace(self, file: str, content: Content) -> set[bytes]:
        """No text removes the file. Returns the words that it gained or lost."""
        text, digest = content.text, content.digest
        if digest == self.digest(file):
            return set()
        self.changes += 1
        entry = self._entries.get(file) or self._add(file)
        entry.refusal = limits.refusal(text or b"", file.rpartition(".")[2]) or ""
        words = words_of(text, self._language) if text and not entry.refusal else set()
        before = set(entry.words.split())
        gained = map(self._gained.__getitem__, words - before if before else words)
        deque(map(list.append, gained, repeat(entry.number)), maxlen=0)  # it stays in C, for millions of turns
        for word in before - words:
            self._remove(word, entry.number)
        if digest is None:
            del self._entries[file], self._paths[entry.number]
        else:
            entry.digest, entry.words = digest, b" ".join(words)
        return words ^ before if before else words

    def _add(self, file: str) -> _Entry:
        entry = self._entries[file] = _Entry(self._next_number)
        self._paths[entry.number] = file
        self._next_number += 1
        return entry

    def _settle(self) -> None:
        while self._gained:
            word, numbers = self._gained.popitem()
            self._holders[word] = self._holders.get(word, b"") + array("I", numbers).tobytes()

    def _remove(self, word: bytes, number: int) -> None:
        self._settle()
        numbers = array("I", self._holders.pop(word))
        numbers.remove(number)
        if numbers:
            self._holders[word] = numbers.tobytes()
