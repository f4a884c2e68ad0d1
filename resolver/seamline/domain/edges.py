"""The graph as answers show it."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from seamline.base.anchors import Place

EdgeKind = Literal["call", "dispatch", "inject", "event", "http", "link", "model-use", "maps-to"]
NodeKind = Literal["function", "method", "class", "module", "model", "table"]
Access = Literal["read", "write", "read-write", "unknown"]
Status = Literal["exact", "strong", "ambiguous", "no-match", "unsupported", "not-a-request"]


class Data(Struct, frozen=True, rename="camel"):
    """Part of an answer. Its fields, in camel case, are the protocol's."""


class Evidence(Data, frozen=True):
    text: str
    location: Place


class Screen(Data, frozen=True):
    """A component. `url` is that of the page which it is, or of the only page that shows it."""

    name: str
    url: str | None = None


class Node(Data, frozen=True):
    id: str
    kind: NodeKind
    name: str
    location: Place
    container: str | None = None
    screen: Screen | None = None  # the component that it is, or is a part of
    test: bool = False


class Edge(Data, frozen=True):
    kind: EdgeKind
    source: str
    target: str
    confidence: float
    evidence_class: str
    evidence: tuple[Evidence, ...]
    # What to write on the arrow: the routes of an `http` edge, "reads" and "writes" on a `model-use`.
    labels: tuple[str, ...] = ()
    route: str | None = None  # the one route of an `http` or `link` edge, as "METHOD /path"
    routes: tuple[str, ...] = ()  # the routes on whose paths it lies: a reader who keeps to one keeps its context
    triggers: tuple[Evidence, ...] = ()  # the elements' events that lead to it, such as a button's click

    def __post_init__(self) -> None:
        if not self.evidence:
            raise ValueError(f"a {self.kind} edge needs evidence")


def combined(first: Access, second: Access) -> Access:
    if first == second or second == "unknown":
        return first
    return second if first == "unknown" else "read-write"
