"""Our own immutable values as plain data, for the disk cache. Unpacking builds our structs, and nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import Any, cast

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

_PLAIN = (str, int, float, bool, type(None))
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "frozenset": frozenset}

_Row = str | int | float | bool | None | tuple[str, list[int]]  # a plain value, or a class and its parts' rows


class NotPackableError(Exception):
    """The value holds something mutable or secret; or the data is not ours."""


def packed(value: object) -> bytes:
    """A table with one row for each distinct object, so that what is shared stays shared."""
    rows: list[_Row] = []
    numbers: dict[int, int] = {}

    def row_of(one: Any) -> int:
        if id(one) not in numbers:
            rows.append(one if type(one) in _PLAIN else (_name(type(one)), list(map(row_of, _parts(one)))))
            numbers[id(one)] = len(rows) - 1
        return numbers[id(one)]

    row_of(value)
    return msgspec.msgpack.encode(rows)


def unpacked(data: bytes) -> Any:
    built: list[Any] = []
    try:
        for row in msgspec.msgpack.decode(data, type=list[_Row]):
            if type(row) is not tuple:
                built.append(row)
            elif row[0] in _COLLECTIONS:
                built.append(_COLLECTIONS[row[0]](map(built.__getitem__, row[1])))
            else:
                built.append(_classes()[row[0]](*map(built.__getitem__, row[1])))
        return built[-1]
    except (msgspec.DecodeError, LookupError, TypeError, ValueError) as error:
        raise NotPackableError from error


def _parts(value: Any) -> Any:
    if type(value) in _COLLECTIONS.values():
        return value
    if _classes().get(_name(type(value))) is not type(value) or getattr(value, "secret", False):
        raise NotPackableError(type(value))
    return (int(value),) if isinstance(value, IntEnum) else astuple(cast(Struct, value))


def _name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}".removeprefix("builtins.")


@cache
def _classes() -> dict[str, type]:
    def below(cls: type[object]) -> Iterator[type]:
        for inner in cls.__subclasses__():
            yield from (inner, *below(inner))

    frozen = (cls for cls in below(Struct) if issubclass(cls, Struct) and cls.__struct_config__.frozen)
    return {_name(cls): cls for cls in (*frozen, *below(IntEnum)) if cls.__module__.startswith("seamline.")}
