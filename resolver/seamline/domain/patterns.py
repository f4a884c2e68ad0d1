"""Route patterns, in one form for every framework's dialect."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Protocol = Literal["http", "trpc", "orpc", "graphql", "action"]
ParameterType = Literal["number", "UUID"]


class Parameter(Struct, frozen=True, gc=False):
    """A variable part of a path.

    `regex` is what the text must match, if the framework checks that. A `rest` parameter may span
    slashes, and may be empty unless its regex forbids it. `weight` ranks converters where the most
    specific route wins: lower is tried first.
    """

    name: str
    regex: str | None = None
    rest: bool = False
    weight: int = 100

    def __str__(self) -> str:
        return f"{{{self.name}:path}}" if self.rest else f"{{{self.name}}}"


class Gap(Struct, frozen=True, gc=False):
    """A prefix that could not be evaluated. It is never taken for an empty one.

    `starts` are how some of its segments are known to begin, in order.
    """

    reason: str
    starts: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "/…"


Token = str | Parameter | Gap
Segment = tuple[Token, ...]


class RoutePattern(Struct, frozen=True, gc=False):
    """Text and parameters in order. A dialect's optional parts become several patterns."""

    tokens: tuple[Token, ...] = ()

    @staticmethod
    def of(*tokens: Token) -> RoutePattern:
        return RoutePattern(_merged(tokens))

    def __add__(self, other: RoutePattern) -> RoutePattern:
        if not self.tokens or not other.tokens:
            return other if other.tokens else self
        return RoutePattern(_merged(self.tokens + other.tokens))

    def __str__(self) -> str:
        text = "".join(map(str, self.tokens))
        return text if text.startswith("/") else "/" + text

    @property
    def protocol(self) -> Protocol:
        return "http"

    @property
    def gap(self) -> Gap | None:
        return next((token for token in self.tokens if isinstance(token, Gap)), None)

    def segments(self) -> tuple[Segment, ...]:
        """What follows the last gap, split at slashes. A trailing slash leaves an empty last segment."""
        found: list[list[Token]] = [[]]
        for token in self.tokens:
            if isinstance(token, Gap):
                found = [[]]
            elif isinstance(token, str):
                first, *others = token.split("/")
                found[-1] += [first] if first else []
                found += ([text] if text else [] for text in others)
            else:
                found[-1].append(token)
        return tuple(map(tuple, found[1:] if len(found) > 1 and not found[0] else found))


def _merged(tokens: Iterable[Token]) -> tuple[Token, ...]:
    merged: list[Token] = []
    for token in tokens:
        if isinstance(token, str) and merged and isinstance(merged[-1], str):
            merged[-1] += token
        elif token != "":
            merged.append(token)
    return tuple(merged)
