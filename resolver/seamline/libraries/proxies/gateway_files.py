"""Reading a gateway's configuration file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from seamline.base.anchors import Anchor
from seamline.domain.facts import Loss, Rewrite
from seamline.domain.values import Cause
from seamline.rules.context import Project

MAX_DEPTH = 16


class TooIntricateError(Exception):
    """The configuration is past a limit, which the message names."""


def rewrites_or_loss(file: str, read: Callable[[], Iterable[Rewrite]]) -> tuple[Rewrite | Loss, ...]:
    """All of a file's rules, or none: any that is left out could have come first."""
    try:
        return tuple(read())
    except TooIntricateError as error:
        return (Loss("requests", Cause.BUDGET, f"this proxy's rules are not applied: {error}", Anchor.in_text(file)),)


def check_depth(depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise TooIntricateError(f"they are nested {MAX_DEPTH} levels deep")


def text_of(project: Project, file: str) -> str:
    return (project.files.text(file) or b"").decode()


def line_with(project: Project, file: str, written: str) -> Anchor:
    before, found, _ = text_of(project, file).lower().partition(written.lower())
    return Anchor.in_text(file, before.count("\n") if found else 0)


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else []
