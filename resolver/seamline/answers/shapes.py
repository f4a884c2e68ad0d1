"""The answers, as the protocol and the command line give them."""

from __future__ import annotations

from typing import Literal

from msgspec import field

from seamline.base.anchors import Place
from seamline.domain.edges import Access, Data, Edge, Evidence, Node, Status


class Answer(Data, frozen=True, kw_only=True):
    """Static analysis is never certain, so every answer says so. `caveats` is what could not be analysed."""

    approximate: bool = True
    caveats: tuple[str, ...] = ()


class Target(Data, frozen=True):
    name: str
    location: Place
    method: str
    route: str
    confidence: float
    evidence_class: str
    evidence: tuple[Evidence, ...]
    container: str | None = None  # the class that serves the route


class HandlerAnswer(Answer, frozen=True):
    status: Status
    reason: str | None = None
    method: str | None = None
    url: str | None = None
    targets: tuple[Target, ...] = ()
    candidates: tuple[Target, ...] = ()


class Table(Data, frozen=True):
    """`location` is the model's name; for a table that no model maps, the SQL that names it."""

    name: str
    access: Access
    model: str | None
    location: Place
    confidence: float
    injected: bool
    deferred: bool
    path: tuple[Edge, ...]
    implicit: bool = False  # only the ORM adds it: by a cascade, an eager load, a join table or the like

    @property
    def remark(self) -> str:
        """How it is reached, where that is not directly."""
        if self.injected:
            return "through a dependency"
        return "deferred" if self.deferred else "implicit" if self.implicit else ""


class TablesAnswer(Answer, frozen=True):
    tables: tuple[Table, ...] = ()


class GuardRow(Data, frozen=True):
    name: str
    location: Place


class RouteRow(Data, frozen=True):
    method: str
    path: str
    name: str
    location: Place
    condition: str | None = None
    protocol: str = "http"
    container: str | None = None  # the class that serves it


class GuardedRouteRow(RouteRow, frozen=True):
    guards: tuple[GuardRow, ...] = ()
    guarded: str = "unknown"


class RoutesAnswer(Answer, frozen=True):
    routes: tuple[RouteRow, ...] = ()


class ModelRow(Data, frozen=True):
    name: str
    table: str | None
    location: Place


class ModelsAnswer(Answer, frozen=True):
    models: tuple[ModelRow, ...] = ()


IndirectWay = Literal["injected", "deferred", "implicit"]


class TracedTable(Data, frozen=True):
    """`node` is its id in the graph; `depth` counts the calls from the handler to the use."""

    node: str
    name: str
    access: Access
    injected: bool
    deferred: bool
    implicit: bool
    depth: int
    indirect_write: IndirectWay | None = None  # how it is written, if the handler's own code only reads it


class TracedRoute(Data, frozen=True):
    """A route of a graph, with the calls between left out. `handler`, `screens` and `tests` are ids of nodes."""

    id: str
    method: str
    path: str
    name: str
    handler: str
    screens: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    tables: tuple[TracedTable, ...] = ()


class GraphAnswer(Answer, frozen=True):
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    routes: tuple[TracedRoute, ...] = ()


class Caller(Data, frozen=True):
    """A request site that reaches a handler."""

    location: Place
    node: Node
    method: str | None
    url: str
    confidence: float
    evidence_class: str
    test: bool
    kind: Literal["request", "link"] = "request"


class Skipped(Data, frozen=True):
    file: str
    reason: str


class StatusAnswer(Data, frozen=True):
    state: Literal["indexing", "ready"] = "indexing"
    files: int = 0
    skipped: tuple[Skipped, ...] = ()
    requests: dict[str, int] = field(default_factory=dict)
