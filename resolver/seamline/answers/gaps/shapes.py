"""The answers of `doctor` and `requests`."""

from __future__ import annotations

from typing import Literal

from seamline.answers.shapes import Answer
from seamline.base.anchors import Place
from seamline.domain.edges import Data, Status

GapCode = Literal[
    "no-server",
    "unmodelled-library",
    "absent-client",
    "assumed-gateway",
    "assumed-host",
    "no-routes",
    "unmounted-router",
    "unread-routes",
    "unresolved-requests",
    "unfollowed-urls",
    "withheld-findings",
    "skipped-file",
    "unreadable-config",
    "budget",
    "fault",
]


class Gap(Data, frozen=True):
    """`count` is the requests that it costs; where those cannot be counted, the files or places that it covers."""

    code: GapCode
    message: str
    location: Place | None = None
    count: int = 1


class Coverage(Data, frozen=True):
    """Requests are counted outside tests. Each is `resolved`, `external` or `unresolved`."""

    files: int
    routes: int
    models: int
    requests: int
    resolved: int
    external: int
    unresolved: int


class DoctorAnswer(Answer, frozen=True):
    coverage: Coverage
    gaps: tuple[Gap, ...] = ()


class RequestRow(Data, frozen=True):
    """An `external` request is not meant for a handler of the workspace."""

    location: Place
    method: str | None
    url: str
    status: Status
    reason: str | None = None
    route: str | None = None
    external: bool = False
    test: bool = False


class RequestsAnswer(Answer, frozen=True):
    requests: tuple[RequestRow, ...] = ()


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
