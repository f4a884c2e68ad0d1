"""The graph as answers show it."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from seamline.base.anchors import Place

EdgeKind = Literal["call", "dispatch", "inject", "event", "http", "model-use", "maps-to"]
NodeKind = Literal["function", "method", "class", "module", "model", "table"]
Access = Literal["read", "write", "read-write", "unknown"]
Status = Literal["exact", "strong", "ambiguous", "no-match", "unsupported", "not-a-request"]


class Data(Struct, frozen=True, rename="camel"):
    """Part of an answer. Its fields, in camel case, are the protocol's."""


class Evidence(Data, frozen=True):
    text: str
    location: Place


class Node(Data, frozen=True):
    id: str
    kind: NodeKind
    name: str
    location: Place
    container: str | None = None


class Edge(Data, frozen=True):
    kind: EdgeKind
    source: str
    target: str
    confidence: float
    evidence_class: str
    evidence: tuple[Evidence, ...]
    # What to write on the arrow: the routes of an `http` edge, "reads" and "writes" on a `model-use`.
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.evidence:
            raise ValueError(f"a {self.kind} edge needs evidence")


def combined(first: Access, second: Access) -> Access:
    if first == second or second == "unknown":
        return first
    return second if first == "unknown" else "read-write"
