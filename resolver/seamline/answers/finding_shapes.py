"""The answer of `check`."""

from __future__ import annotations

from typing import Literal

from seamline.answers.gaps.shapes import Gap
from seamline.answers.shapes import Answer
from seamline.base.anchors import Place
from seamline.domain.edges import Data, Evidence

Code = Literal[
    "no-route", "wrong-method", "shadowed-route", "proxy-bypass", "unknown-field", "missing-field", "absent-field"
]


class Fix(Data, frozen=True):
    """Replace what is at `location` by `text`."""

    title: str
    location: Place
    text: str


class Finding(Data, frozen=True):
    """`subject` says what is wrong in a way that survives edits, such as `GET /api/boks`.

    `prefix` is the start of the path under which no route lies. Findings that share one have one cause.
    """

    code: Code
    message: str
    location: Place
    fix: Fix | None = None
    related: tuple[Evidence, ...] = ()
    subject: str = ""
    prefix: str | None = None

    @property
    def identity(self) -> str:
        """The same for as long as the fault lasts, wherever its line moves."""
        return f"{self.code} {self.subject or self.message}"


class Withheld(Data, frozen=True):
    """Requests that reach no route, and get no finding for this reason. `location` is the first."""

    reason: str
    location: Place
    count: int


class FindingsAnswer(Answer, frozen=True):
    """`gaps` is filled only by a strict check."""

    findings: tuple[Finding, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    gaps: tuple[Gap, ...] = ()
