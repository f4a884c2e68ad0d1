"""Our own immutable values as bytes, for the disk cache. Unpacking builds our structs and enums, and nothing else."""

from __future__ import annotations

import hashlib
import io
import pickle
import sys
from collections.abc import Callable
from enum import Enum
from functools import cache
from operator import attrgetter
from typing import Any

from msgspec import Struct


class NotPackableError(Exception):
    """The value holds something mutable or secret; or the data is not ours."""


def packed(value: object) -> bytes:
    data = io.BytesIO()
    try:
        _Packer(data, pickle.HIGHEST_PROTOCOL).dump(value)
    except (pickle.PicklingError, RecursionError) as error:
        raise NotPackableError from error
    return data.getvalue()


def is_packable(value: object) -> bool:
    try:
        packed(value)
    except NotPackableError:
        return False
    return True


def digest_of(value: object) -> bytes | None:
    """The same in any process for an equal value that holds no set. None if it cannot be packed."""
    data = io.BytesIO()
    packer = _Packer(data, pickle.HIGHEST_PROTOCOL)
    packer.fast = True  # or the bytes would tell which equal parts are also one object
    try:
        packer.dump(value)
    except (NotPackableError, pickle.PicklingError, RecursionError, ValueError):
        return None
    return hashlib.blake2b(data.getbuffer(), digest_size=16).digest()


def unpacked(data: bytes) -> Any:
    try:
        return _Unpacker(io.BytesIO(data)).load()
    except (pickle.UnpicklingError, EOFError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise NotPackableError from error


class _Reducers(dict[type, Callable[[Any], Any]]):
    """Pickle asks about everything but numbers, text and its own collections. Most then never leave C."""

    def __missing__(self, cls: type) -> Callable[[Any], Any]:
        if type in cls.__mro__:  # a class, which goes by its name
            self[cls] = attrgetter("__qualname__")
        elif not _is_ours(cls):
            raise NotPackableError(cls)
        elif issubclass(cls, Enum):
            self[cls] = {one: (cls, (one.value,)) for one in cls}.__getitem__
        else:
            self[cls] = _unless_secret if hasattr(cls, "secret") else cls.__reduce__
        return self[cls]


def _unless_secret(value: Any) -> Any:
    if value.secret is True:
        raise NotPackableError(type(value))
    return value.__reduce__()


class _Packer(pickle.Pickler):
    dispatch_table = _Reducers()


class _Unpacker(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return _our_class(module, name)


@cache
def _our_class(module: str, name: str) -> type:
    cls = getattr(sys.modules.get(module), name, None)
    if not isinstance(cls, type) or not _is_ours(cls):
        raise pickle.UnpicklingError(f"{module}.{name} is none of our values")
    return cls


@cache
def _is_ours(cls: type) -> bool:
    is_immutable = cls.__struct_config__.frozen if issubclass(cls, Struct) else issubclass(cls, Enum)
    return is_immutable and cls.__module__.startswith("seamline.")
