"""The files of a workspace, as the inputs of every memoised query."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, get_args

import msgspec

from seamline.base.memo import Memo
from seamline.source import discovery
from seamline.source.cache import DiskCache, code_version, key_of
from seamline.source.contents import Content, DiskTexts
from seamline.source.paths import NAMED_LIKE_TEST, Language, folder_of, language_of, looks_like_test
from seamline.source.settings import CLIENT, FILE_NAMES, Problem, Settings, read_settings
from seamline.source.text import Lines
from seamline.source.word_index import WordIndex

_KEPT_LINE_TABLES = 2_048
_WORTH_STORING = 0.05  # of an index's files: fewer changes cost less to index again than to store


class Files:
    """Every method that reads records the dependency; every method that changes invalidates it."""

    def __init__(self, memo: Memo, roots: Sequence[str], cache: DiskCache) -> None:
        self.memo, self._cache = memo, cache
        self.roots = tuple(roots)
        self._innermost_first = sorted(roots, key=len, reverse=True)
        self.skipped: dict[str, str] = {}
        self.paused: dict[Hashable, Iterator[None]] = {}  # searches that gave way; any change ends them
        self.setting_problems: tuple[Problem, ...] = ()
        self._settings = Settings()
        self._setting_texts: dict[str, str] = {}
        self._client_settings: Mapping[str, Any] = {}
        self._listed: set[str] = set()
        self._matches: dict[str, tuple[str, ...]] = {}  # of the listed files, by regex
        self._buffers: dict[str, bytes] = {}
        self._indexes: dict[tuple[Language, bool], WordIndex] = {}  # by language, and whether in test folders
        self._disk = DiskTexts()
        self._first_seen: dict[str, bytes | None] = {}  # digests, since a file may change with no word to us
        self._lines: dict[str, Lines] = {}  # by path: by text, it would keep every keystroke's
        self._is_test_by_path = lru_cache(maxsize=None)(lambda path: looks_like_test(self.relative(path)))

    # Reading

    def text(self, path: str) -> bytes | None:
        """UTF-8 with LF line ends and no BOM; None if unreadable. An open buffer wins over the disk."""
        self.memo.depend("text", path)
        if path in self._buffers:
            return self._buffers[path]
        content = self._read(path)
        self._first_seen.setdefault(path, content.digest)
        return content.text

    def saved_text(self, path: str) -> bytes | None:
        """What the disk holds, even if a buffer is open. No query may read it."""
        return self._disk.read(path).text

    def lines(self, path: str) -> Lines:
        text, lines = self.text(path) or b"", self._lines.get(path)
        if lines is None or lines.text != text:
            if len(self._lines) >= _KEPT_LINE_TABLES:
                del self._lines[next(iter(self._lines))]
            lines = self._lines[path] = Lines(text)
        return lines

    def exists(self, path: str) -> bool:
        self.memo.depend("exists", path)
        return path in self._listed

    def with_word(self, language: Language, word: str, *, tests: bool = True) -> list[str]:
        """Test folders are often half of a repository, and are read only once someone asks about them."""
        found = self._holders(language, False, word)
        if tests:
            return sorted(found + self._holders(language, True, word))
        return sorted([file for file in found if "test" not in file or not self.is_test(file)])

    def _holders(self, language: Language, in_tests: bool, word: str) -> list[str]:
        self.memo.depend("word", language, in_tests, word.encode())
        return self._index(language, in_tests).files_with(word)

    def matching(self, pattern: str) -> tuple[str, ...]:
        """Listed files in whose path this regex is found."""
        self.memo.depend("listing")
        if pattern not in self._matches:
            self._matches[pattern] = tuple(sorted(filter(re.compile(pattern).search, self._listed)))
        return self._matches[pattern]

    def sources(self) -> list[str]:
        self.memo.depend("listing")
        return sorted(filter(language_of, self._listed))

    @property
    def settings(self) -> Settings:
        self.memo.depend("settings")
        return self._settings

    def is_open(self, path: str) -> bool:
        return path in self._buffers

    def root_of(self, path: str) -> str | None:
        for root in self._innermost_first:
            if path.startswith(root + "/"):
                return root
        return None

    def relative(self, path: str) -> str:
        root = self.root_of(path)
        return path[len(root) + 1 :] if root else path

    def is_test(self, path: str) -> bool:
        if self._is_test_by_path(path):
            return True
        # `speed_test.py` outside any test folder may well be a feature.
        return "test" in path and bool(NAMED_LIKE_TEST(path)) and b"def test" in (self.text(path) or b"")

    def folders_above(self, path: str) -> Iterator[str]:
        """From the file's own folder up to its root."""
        root, folder = self.root_of(path), folder_of(path)
        yield folder
        while root and len(folder) > len(root):
            folder = folder_of(folder)
            yield folder

    # Inputs, by the keys under which reading records them

    def fingerprint(self, inputs: Iterable[tuple[Any, ...]]) -> bytes:
        """A digest of what they hold, or held when a query first read them. This reads them."""
        return key_of(msgspec.msgpack.encode([self._state(*key) for key in inputs]))

    def _state(self, kind: str, *subject: Any) -> object:
        self.memo.depend(kind, *subject)
        if kind == "text":
            (path,) = subject
            if path in self._first_seen:
                return self._first_seen[path]
            return ((index := self._index_of(path)) and index.digest(path)) or Content.of(self.text(path)).digest
        if kind == "word":
            return sorted(self._index(*subject[:2]).files_with(subject[2].decode()))
        if kind == "exists":
            return self.exists(*subject)
        return sorted(self._listed) if kind == "listing" else self._settings

    def has_unsaved_text(self, inputs: Iterable[tuple[Any, ...]]) -> bool:
        paths = (key[1] for key in inputs if key[0] == "text")
        return any(path in self._buffers and self._buffers[path] != self._disk.read(path).text for path in paths)

    # Changing

    def scan(
        self, client_settings: Mapping[str, Any] | None = None, indexed: Callable[[Language], None] = lambda _: None
    ) -> None:
        """List the files and index their words. `indexed` is told as soon as a language can be searched."""
        self._client_settings = client_settings or {}
        self._load_settings()
        self._relist(None)
        for language in get_args(Language):
            self._index(language, False)
            indexed(language)

    def configure(self, client_settings: Mapping[str, Any]) -> None:
        self._client_settings = client_settings
        self._disk.forget()
        if self._load_settings():
            self._relist(None)

    def set_buffer(self, path: str, text: str | None) -> None:
        """Give a file unsaved contents, or with None go back to the disk's."""
        if text is None:
            self._buffers.pop(path, None)
            self.changed_on_disk([path])
            return
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        before, self._buffers[path] = self.text(path), text.encode(errors="replace")
        if path not in self._listed:
            self.changed_on_disk([path])
        elif before != self._buffers[path]:
            self._reindex(path, is_keystroke=True)

    def changed_on_disk(self, paths: Collection[str]) -> None:
        """Files or whole folders were created, changed or deleted."""
        self._disk.forget()
        self.paused.clear()
        for path in paths:
            self._first_seen.pop(path, None)
            self.memo.invalidate("text", path)
        rules_changed = any(
            path.endswith((".gitignore", ".ignore", "pyvenv.cfg")) or ".dist-info" in path for path in paths
        )
        if any(path.endswith(FILE_NAMES) for path in paths):
            rules_changed |= self._load_settings()
        self._relist(paths)
        if rules_changed:
            self._relist(None)

    def _relist(self, only: Collection[str] | None) -> None:
        found = {path for root in self.roots for path in discovery.walk(root, self._settings.exclude, only)}
        found.update(path for path in self._buffers if self._is_unsaved_source(path))
        before = self._listed
        if only is not None:
            folders = tuple(path + "/" for path in only if path not in before and path not in found)
            before = {path for path in only if path in before}
            before.update(path for path in (self._listed if folders else ()) if path.startswith(folders))
        added, removed = found - self._listed, before - found
        if added or removed:
            self._listed, self._matches = (self._listed - removed) | added, {}
        if not self._indexes:  # the first scan: nothing has been asked yet
            return
        for path in added | removed:
            self.memo.invalidate("exists", path)
        if added or removed:
            self.memo.invalidate("listing")
        for path in sorted(added | removed if only is None else found | removed):
            self._reindex(path)

    def _is_unsaved_source(self, path: str) -> bool:
        return bool(self.root_of(path)) and not os.path.exists(path) and not discovery.is_installed(self.relative(path))

    def _reindex(self, path: str, *, is_keystroke: bool = False) -> None:
        self.paused.clear()
        self._first_seen.pop(path, None)
        self.memo.invalidate("text", path, is_keystroke=is_keystroke)
        if index := self._index_of(path):  # no query has seen the words of one that is not built yet
            for word in self._update(index, path, self._buffers.get(path)):
                self.memo.invalidate("word", language_of(path), self._is_test_by_path(path), word)

    def _index_of(self, path: str) -> WordIndex | None:
        language = language_of(path)
        return self._indexes.get((language, self._is_test_by_path(path))) if language else None

    def index_all(self) -> None:
        for language in get_args(Language):
            self._index(language, True)

    def _index(self, language: Language, in_tests: bool) -> WordIndex:
        """Built on first use: from the stored one, with every file whose content differs indexed again."""
        if index := self._indexes.get((language, in_tests)):
            return index
        paths = {one for one in self._listed if language_of(one) == language and self._is_test_by_path(one) == in_tests}
        key = key_of(code_version("source"), repr((self.roots, language, in_tests)).encode())
        index = self._indexes[language, in_tests] = WordIndex(language, self._cache.get(key) if paths else None)
        for path in sorted(paths.union(index.files())):
            self._update(index, path, None)
        if index.changes > _WORTH_STORING * len(paths):
            self._cache.put(key, index.pack())
        for path in paths & self._buffers.keys():  # only now, as unsaved text is never stored
            self._update(index, path, self._buffers[path])
        return index

    def _update(self, index: WordIndex, path: str, unsaved: bytes | None) -> set[bytes]:
        self.skipped.pop(path, None)
        content = Content()
        if path in self._listed:
            keep = not self._is_test_by_path(path)  # most tests are never read again
            content = self._read(path, keep=keep) if unsaved is None else Content.of(unsaved)
        changed = index.replace(path, content)
        if reason := index.refusal(path):
            self.skipped[path] = reason
        return changed

    def _read(self, path: str, *, keep: bool = True) -> Content:
        content = self._disk.read(path, keep=keep)
        if content.failure:
            self.skipped[path] = content.failure
        return content

    def origin_of_setting(self, written: str) -> str:
        """The file that holds this value, or else the client."""
        return next((path for path, text in self._setting_texts.items() if written in text), CLIENT)

    def _misread_path(self, pattern: str) -> str | None:
        """Why an existing path, given as a pattern, does not match itself."""
        if any(pattern.startswith(root + "/") for root in self.roots):
            return f"`{pattern}` matches nothing: a pattern is relative to the root"
        if "[" in pattern and any(os.path.exists(f"{root}/{pattern}") for root in self.roots):
            return f"`{pattern}` does not match the path of that name: write its brackets as `\\[` and `\\]`"
        return None

    def _load_settings(self) -> bool:
        """Returns whether the excludes changed."""
        paths = (f"{root}/{name}" for root in self.roots for name in FILE_NAMES)
        texts = {path: text.decode() for path in paths if (text := self._read(path).text) is not None}
        before = self._settings
        self._settings, self.setting_problems = read_settings(texts, self._client_settings)
        self._setting_texts = texts
        for pattern in self._settings.exclude:
            if message := self._misread_path(pattern):
                problem = Problem(self.origin_of_setting(pattern), f"`exclude`: {message}", stops_commands=False)
                self.setting_problems += (problem,)
        for entry in self._settings.entry_points:
            if not any(os.path.isfile(f"{root}/{entry.partition(':')[0]}") for root in self.roots):
                origin = self.origin_of_setting(entry)
                self.setting_problems += (Problem(origin, f"`entryPoints`: no file is at `{entry}`"),)
        if self._settings != before:
            self.memo.invalidate("settings")
        return self._settings.exclude != before.exclude
