"""How a request is declared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from seamline_lsp.session import Session


@dataclass(frozen=True)
class Feature:
    """`answer` runs on the analysis thread, and returns LSP's types, an answer of the workspace, or `Later`.

    `params` is the attrs class of a custom request's parameters. A `patient` request is one that editors send
    unasked, or that may take long: it gives way to the others.
    """

    method: str
    answer: Callable[[Session, Any], object]
    params: type | None = None
    options: object = None
    patient: bool = False


@dataclass(frozen=True)
class Later:
    """`wait` runs off the analysis thread; `answer` gets its result back on it."""

    wait: Callable[[], object]
    answer: Callable[[Session, Any], object]
