"""Byte offsets, lines and columns of one file."""

from __future__ import annotations

import os
from array import array
from bisect import bisect_right
from io import BytesIO
from itertools import accumulate

from seamline.source.limits import MAX_FILE_BYTES


def read_text(path: str) -> bytes | None:
    """As UTF-8 with LF line ends and no BOM, cut just past the size limit. None if it is no regular file."""
    if not os.path.isfile(path):  # opening a named pipe would block
        return None
    with open(path, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(MAX_FILE_BYTES + 1).encode()


class Lines:
    """Over UTF-8 text with LF line ends. Columns count code points."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._starts = array("I", accumulate(map(len, BytesIO(text + b"\n")), initial=0))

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
