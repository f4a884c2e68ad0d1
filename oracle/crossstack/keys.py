"""The answer keys: their rows, and their digests."""

import hashlib
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from oracle.crossstack.corpus import HERE

KEYS = HERE / "keys"
Place = tuple[str, int]
Row = TypeVar("Row")


class Handler(msgspec.Struct, frozen=True, kw_only=True):
    file: str
    line: int
    first_line: int | None = msgspec.field(name="from", default=None)
    name: str | None = None
    also: tuple["Handler", ...] = ()

    def is_at(self, place: Place) -> bool:
        file, line = place
        here = file == self.file and (self.first_line or self.line) <= line <= self.line
        return here or any(other.is_at(place) for other in self.also)


class Site(msgspec.Struct, frozen=True):
    file: str
    line: int
    col: int
    expect: Literal["handler", "none", "undecidable"]
    method: str | None = None
    route: str | None = None
    idiom: str | None = None
    handlers: tuple[Handler, ...] = ()
    tables: tuple[str, ...] = ()
    not_tables: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.col}"

    def reaches(self, place: Place) -> bool:
        return any(handler.is_at(place) for handler in self.handlers)


class Route(Handler, frozen=True, kw_only=True):
    method: str
    path: str


class Screens(msgspec.Struct, frozen=True):
    """A handler, the files of all the components that can trigger it, and near misses."""

    method: str
    route: str
    file: str
    line: int
    col: int
    components: frozenset[str]
    not_components: frozenset[str] = frozenset()


class Model(msgspec.Struct, frozen=True):
    model: str
    file: str
    line: int
    table: str


def key_file(kind: str, application: str) -> Path:
    return KEYS / kind / f"{application}.jsonl"


def read(key: Path, row: type[Row]) -> list[Row]:
    """No rows where there is no such key."""
    return msgspec.json.Decoder(row).decode_lines(key.read_bytes()) if key.exists() else []


def digest(key: Path) -> str | None:
    """With LF line ends, as in the repository. None where there is no such key."""
    return hashlib.sha256(key.read_bytes().replace(b"\r\n", b"\n")).hexdigest() if key.exists() else None
