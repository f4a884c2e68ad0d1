"""Byte offsets, lines and columns of one file."""

from __future__ import annotations

import os
from array import array
from bisect import bisect_right
from itertools import accumulate

from seamline.source.limits import MAX_FILE_BYTES

_MOST_BYTES = 2 * MAX_FILE_BYTES + 8  # still past the limit once its line ends are LF


def read_text(path: str) -> bytes | None:
    """As UTF-8 with LF line ends and no BOM, cut somewhere past the size limit. None if it is no regular file."""
    if not os.path.isfile(path):  # opening a named pipe would block
        return None
    with open(path, "rb") as stream:
        size = os.fstat(stream.fileno()).st_size or _MOST_BYTES  # asking for the most would allocate it each time
        return normalised(stream.read(min(size, _MOST_BYTES)).decode(errors="replace"))


def normalised(text: str) -> bytes:
    text = text.removeprefix("\ufeff")
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode(errors="replace")


class Lines:
    """Over UTF-8 text with LF line ends. Columns count code points."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._starts = array("I", accumulate([len(line) + 1 for line in text.split(b"\n")], initial=0))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def line(self, number: int) -> str:
        if not 0 <= number < len(self):
            return ""
        return self.text[self._starts[number] : self._starts[number + 1] - 1].decode()

    def offset(self, line: int, column: int) -> int:
        """A position past the end of its line, or of the file, is that end."""
        if line >= len(self):
            return len(self.text)
        return self._starts[line] + len(self.line(line)[:column].encode())

    def position(self, offset: int) -> tuple[int, int]:
        starts = self._starts
        line = bisect_right(starts, offset, 0, len(starts) - 1) - 1
        return line, len(self.text[starts[line] : offset].decode("utf-8", "ignore"))
