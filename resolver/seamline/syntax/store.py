"""Parsed files, by content."""

from __future__ import annotations

from seamline.syntax.parsing import parse
from seamline.syntax.units import Parsed


class ParseStore:
    def parsed(self, path: str, text: bytes) -> Parsed:
        return parse(path.rpartition(".")[2], text)

    def close(self) -> None:
        """Nothing is held open."""
