"""Folders and positions, as users type them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from seamline.source.paths import root_name, takes_cursor

if TYPE_CHECKING:
    from seamline.source.files import Files
    from seamline.workspace import Position, Workspace

_POSITION = re.compile(r"(.+):([0-9]{1,9}):([0-9]{1,9})")
_ON_A_LINE = re.compile(r"(.+?\.\w+):(\d{1,9}):(?!\d+$)(.+)")
_BY_NAME = re.compile(r"(.+\.\w+):(?!\d)([\w$][\w$.]*)")


class InputError(Exception):
    """The user's mistake, told in one line."""


def absolute_roots(typed: Sequence[str] | None) -> list[str]:
    for root in typed or ():
        if not os.path.isdir(root or "."):  # unlike `Path`'s tests, these never raise
            raise InputError(f"the root {root} {'is not a folder' if os.path.exists(root) else 'does not exist'}")
    return list(dict.fromkeys(Path(root).resolve().as_posix() for root in typed or ["."]))


def one_format(**asked: bool) -> None:
    if sum(asked.values()) > 1:
        raise InputError("choose one of " + " and ".join(f"--{name}" for name in asked))


def position(workspace: Workspace, typed: str) -> Position:
    """From `FILE:LINE:COL`, `FILE:LINE:TEXT` or `FILE:NAME`. The file is relative to the current folder or a root."""
    if on_line := _ON_A_LINE.fullmatch(typed):
        return _text_on_line(workspace, *on_line.groups())
    if named := _BY_NAME.fullmatch(typed):
        return _declaration(workspace, *named.groups())
    return _line_and_column(workspace, typed)


def _text_on_line(workspace: Workspace, typed_file: str, line: str, text: str) -> Position:
    from seamline.workspace import Position

    start = _line_and_column(workspace, f"{typed_file}:{line}:1")
    column = workspace.line(start.file, start.line).find(text)
    if column < 0:
        raise InputError(f"line {line} of {typed_file} does not hold `{text}`")
    return Position(start.file, start.line, column)


def _declaration(workspace: Workspace, typed_file: str, name: str) -> Position:
    from seamline.base.anchors import Anchor
    from seamline.semantics.program import headers
    from seamline.syntax import ir
    from seamline.workspace import Position

    analysis, file = workspace.analysis, _line_and_column(workspace, f"{typed_file}:1:1").file
    known = headers(analysis, file)
    keys = [name] if name in known else [key for key, header in known.items() if header.name == name]
    if len(keys) > 1:
        raise InputError(f"{typed_file} declares `{name}` more than once: choose from {', '.join(keys)}")
    match analysis.unit(file, keys[0]) if keys else None:
        case ir.Func(name=ir.Name(n=node)) | ir.ClassDef(name=ir.Name(n=node)) | ir.Assign(target=ir.Name(n=node)):
            place = analysis.place(Anchor(file, keys[0], node))
            return Position(file, place.line, place.column)
    raise InputError(f"{typed_file} declares no `{name}` at its top level or in a class: write FILE:LINE:TEXT")


def _line_and_column(workspace: Workspace, typed: str) -> Position:
    from seamline.workspace import Position

    parts = _POSITION.fullmatch(typed)
    if parts is None:
        raise InputError(f"{typed} is not a position: write FILE:LINE:COL, such as src/api.ts:12:5, or FILE:NAME")
    name, line, column = parts[1], int(parts[2]), int(parts[3])
    if line < 1 or column < 1:
        raise InputError(f"{typed}: lines and columns count from 1")
    file = _source_file(workspace.analysis.files, name)
    lines = workspace.analysis.files.lines(file)
    last = len(lines) - lines.text.endswith(b"\n")
    if line > last:
        raise InputError(f"{name} ends at line {last}")
    if column > (width := len(lines.line(line - 1))) + 1:
        raise InputError(f"line {line} of {name} ends at column {width}")
    return Position(file, line - 1, column - 1)


def _source_file(files: Files, name: str) -> str:
    places = [Path(name), *(Path(root, name) for root in files.roots)]
    if len(files.roots) > 1:  # results then start with the root's name
        places += [Path(root.removesuffix(root_name(root, files.roots)), name) for root in files.roots]
    found = list(dict.fromkeys(place.resolve().as_posix() for place in places if os.path.isfile(place)))
    inside = [file for file in found if files.root_of(file)]
    if not inside:
        raise InputError(
            f"{name} is outside the workspace: name its folder with --root" if found else f"no file {name}"
        )
    if len(inside) > 1 and not os.path.isfile(name):
        raise InputError(f"{name} is in more than one root: start it with the root's name")
    file = inside[0]
    if not takes_cursor(file):
        raise InputError(f"{name} is not Python, Java, TypeScript or JavaScript source, a template or GraphQL")
    if file in files.skipped or not files.exists(file):
        raise InputError(f"{name} is not analysed: {files.skipped.get(file, 'it is ignored or excluded')}")
    return file
