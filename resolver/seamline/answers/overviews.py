"""What a hover or a lens says of a route or a table."""

from __future__ import annotations

from seamline.answers import subjects
from seamline.answers.graph import GraphBuilder, evidence
from seamline.answers.listings import route_rows
from seamline.answers.shapes import RouteRow, TablesAnswer
from seamline.answers.tables import route_starts, route_steps, tables_from, touches
from seamline.base.anchors import Place
from seamline.base.memo import query
from seamline.boundaries.http.routes import Route, route_table
from seamline.boundaries.sql.tables import Step, models
from seamline.domain.edges import Access, Data, Evidence
from seamline.domain.facts import Model
from seamline.rules.analysis import Analysis


class Served(Data, frozen=True):
    """A handler's routes, and where the first one's path was written."""

    routes: tuple[RouteRow, ...]
    evidence: tuple[Evidence, ...]


class Mapped(Data, frozen=True):
    """A table and its model. Either may be missing: an abstract model has no table."""

    table: str | None
    model: str | None
    location: Place | None
    confidence: float | None = None
    evidence: tuple[Evidence, ...] = ()


class TableUsers(Data, frozen=True):
    """A writer is not among the readers. A route that needs the table only for a dependency is in neither."""

    writers: tuple[RouteRow, ...]
    readers: tuple[RouteRow, ...]


def served(analysis: Analysis, routes: list[Route]) -> Served:
    return Served(route_rows(analysis, routes), evidence(analysis, routes[0].clues))


def handlers_in(analysis: Analysis, file: str) -> list[Served]:
    """Less those whose every route is an alias, which no listing shows."""
    found = (served(analysis, routes) for at, routes in route_table(analysis).by_handler.items() if at.file == file)
    return [one for one in found if one.routes]


def route_tables(analysis: Analysis, routes: list[Route]) -> TablesAnswer:
    graph = GraphBuilder(analysis)
    return tables_from(graph, route_starts(graph, routes))


def models_in(analysis: Analysis, file: str) -> list[Mapped]:
    return [_mapped(analysis, model) for model in models(analysis).by_key.values() if model.at.file == file]


def mapped_at(analysis: Analysis, file: str, offset: int) -> Mapped | None:
    """On a model's name, on the text that names its table, or on a table's name in SQL."""
    if model := subjects.model_at(analysis, file, offset) or _naming(analysis, file, offset):
        return _mapped(analysis, model)
    if named := subjects.sql_table_at(analysis, file, offset):
        return _mapped(analysis, named[1]) if named[1] else Mapped(named[0], None, None)
    return None


def _naming(analysis: Analysis, file: str, offset: int) -> Model | None:
    model = subjects.model_at(analysis, file, offset, inside=True)
    path = analysis.path_to(file, offset)[1] if model else []
    return model if model and model.table and getattr(path[-1], "value", None) == model.table else None


def _mapped(analysis: Analysis, model: Model) -> Mapped:
    place = analysis.place(model.at)
    return Mapped(model.table, model.name, place, model.evidence.confidence, evidence(analysis, model.clues))


def table_users(analysis: Analysis, table: str) -> TableUsers:
    """The first call follows every route, which takes seconds in a large workspace."""
    found = _routes_by_table(analysis).get(table.lower(), [])
    writers = (route for route, access in found if "write" in access)
    readers = (route for route, access in found if "write" not in access)
    return TableUsers(route_rows(analysis, writers), route_rows(analysis, readers))


@query
def _routes_by_table(analysis: Analysis) -> dict[str, list[tuple[Route, Access]]]:
    found: dict[str, list[tuple[Route, Access]]] = {}
    for route in route_table(analysis).routes:
        for table, access in _own_tables(analysis, route_steps(route)) if route.handler and not route.alias else ():
            found.setdefault(table, []).append((route, access))
    return found


@query
def _own_tables(analysis: Analysis, steps: tuple[Step, ...]) -> tuple[tuple[str, Access], ...]:
    return tuple(
        (touch.name.lower(), touch.first[1].access) for touch in touches(analysis, steps) if not touch.first[0].injected
    )
