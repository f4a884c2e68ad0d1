"""A measured figure, and F: the unit that makes times comparable between machines."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tree_sitter_java
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Parser

_GRAMMARS = {
    ".java": tree_sitter_java.language,
    ".py": tree_sitter_python.language,
    ".ts": tree_sitter_typescript.language_typescript,
    ".tsx": tree_sitter_typescript.language_tsx,
}


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = ""
    limit: float | None = None
    # Of a time in F.
    seconds: float | None = None

    @classmethod
    def in_f(cls, name: str, seconds: float, f: float, limit: float | None = None) -> "Figure":
        return cls(name, seconds / f, "F", limit, seconds)

    @property
    def is_over(self) -> bool:
        return self.limit is not None and self.value > self.limit

    def __str__(self) -> str:
        limit = "" if self.limit is None else f"limit {self.limit:g}{'  OVER' * self.is_over}"
        seconds = "" if self.seconds is None else f"{self.seconds:.3g} s"
        return f"  {self.name:52} {round(self.value, 4):>10g} {self.unit:3} {seconds:>10}  {limit}".rstrip()


def source_files(root: Path) -> list[Path]:
    return [path for path in root.rglob("*") if path.suffix in _GRAMMARS and path.is_file()]


def bare_parse(root: Path) -> float:
    """F: the seconds that tree-sitter takes on one thread to parse every source file, reading them aside."""
    parsers = {suffix: Parser(Language(grammar())) for suffix, grammar in _GRAMMARS.items()}
    seconds = 0.0
    for path in source_files(root):
        source, start = path.read_bytes(), time.perf_counter()
        parsers[path.suffix].parse(source)
        seconds += time.perf_counter() - start
    return seconds


def p95(seconds: Sequence[float]) -> float:
    return sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1]
