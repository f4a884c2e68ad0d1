"""The text of open documents, and columns in the encoding that was negotiated."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from lsprotocol import types

_LINE_END = re.compile(r"\r\n|\r|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Encoding:
    def __init__(self, name: str) -> None:
        self._codec, self._unit_bytes = _CODECS[name]

    def units(self, text: str) -> int:
        return len(text.encode(self._codec, "replace")) // self._unit_bytes

    def column(self, line: str, units: int) -> int:
        """In code points. Past the line's end is its end; inside a character is before it."""
        return len(line.encode(self._codec, "replace")[: units * self._unit_bytes].decode(self._codec, "ignore"))


@dataclass
class Buffer:
    """`uri` is spelled as the client spells it."""

    uri: str
    version: int
    text: str

    def apply(self, changes: Iterable[types.TextDocumentContentChangeEvent], encoding: Encoding) -> None:
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = sorted(self._index(at, encoding) for at in (change.range.start, change.range.end))
                self.text = self.text[:start] + change.text + self.text[end:]
            else:
                self.text = change.text

    def _index(self, at: types.Position, encoding: Encoding) -> int:
        text, start = self.text, 0
        if at.line:
            before = next(islice(_LINE_END.finditer(text), at.line - 1, None), None)
            start = before.end() if before else len(text)
        after = _LINE_END.search(text, start)
        return start + encoding.column(text[start : after.start() if after else None], at.character)
