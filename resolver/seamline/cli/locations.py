"""Places as the command line gives them, and answers as JSON data."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from seamline.base.anchors import Place
from seamline.source.paths import root_name

_SCALARS = frozenset({str, int, float, bool, type(None)})


@cache
def _split(file: str, roots: tuple[str, ...]) -> tuple[str, str]:
    root = max((root for root in roots if file.startswith(root + "/")), key=len, default="")
    return root, file[len(root) + 1 :] if root else file


@dataclass(frozen=True)
class Locations:
    """Paths are relative to their root, and lines and columns count from 1."""

    roots: tuple[str, ...]

    def split(self, file: str) -> tuple[str, str]:
        """The root and the rest."""
        return _split(file, self.roots)

    def file(self, file: str) -> str:
        """With several roots, it starts with its root's name."""
        root, relative = self.split(file)
        return f"{root_name(root, self.roots)}/{relative}" if root and len(self.roots) > 1 else relative

    def text(self, place: Place) -> str:
        """In the form that commands take."""
        return f"{self.file(place.file)}:{place.line + 1}:{place.column + 1}"

    def data(self, value: object) -> Any:
        """Any answer, or part of one, as the dicts and lists of its JSON."""
        if type(value) in _SCALARS:
            return value
        if isinstance(value, Place):
            root, relative = self.split(value.file)
            named_root = {"root": root_name(root, self.roots)} if len(self.roots) > 1 else {}
            return {**named_root, "file": relative, "line": value.line + 1, "column": value.column + 1}
        if isinstance(value, Struct):
            fields = zip(value.__struct_encode_fields__, astuple(value), strict=True)
            return {key: item if type(item) in _SCALARS else self.data(item) for key, item in fields}
        if isinstance(value, dict):
            return {key: self.data(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [self.data(item) for item in value]
        return value
