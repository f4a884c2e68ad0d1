"""All the evidence behind a hover, for an editor to list."""

from __future__ import annotations

from seamline.answers import overviews, subjects
from seamline.answers.handler import callers_of, handler_answer
from seamline.answers.shapes import Answer, Table
from seamline.answers.tables import tables_at
from seamline.boundaries.http.cursor import select
from seamline.domain.edges import Data, Evidence
from seamline.rules.analysis import Analysis


class Claim(Data, frozen=True):
    """One thing that is said of a position, and the steps that it rests on."""

    title: str
    evidence: tuple[Evidence, ...]


class EvidenceAnswer(Answer, frozen=True):
    claims: tuple[Claim, ...] = ()


def evidence_at(analysis: Analysis, file: str, offset: int) -> EvidenceAnswer:
    """For a handler, a request or a model."""
    caveats: tuple[str, ...] = ()
    if routes := subjects.routes_named_at(analysis, file, offset):
        served, tables = overviews.served(analysis, routes), overviews.route_tables(analysis, routes)
        calls = [
            Evidence(f"`{one.node.name}` asks for `{one.url}`", one.location) for one in callers_of(analysis, routes)
        ]
        title = ", ".join(f"{row.method} {row.path}" for row in served.routes)
        claims = [Claim(title, served.evidence), Claim("callers", tuple(calls))]
    else:
        handlers, tables = handler_answer(analysis, select(analysis, file, offset)), tables_at(analysis, file, offset)
        claims = [Claim(f"{one.method} {one.route} → {one.name}", one.evidence) for one in handlers.targets]
        caveats = handlers.caveats
    claims += map(_table_claim, tables.tables)
    return EvidenceAnswer(
        tuple(claim for claim in claims if claim.evidence), caveats=tuple(dict.fromkeys(caveats + tables.caveats))
    )


def _table_claim(table: Table) -> Claim:
    """The way from the handler on: that to the handler is a claim of its own."""
    crossing = max((index for index, edge in enumerate(table.path) if edge.kind == "http"), default=-1)
    steps = (step for edge in table.path[crossing + 1 :] for step in edge.evidence)
    access = () if table.access == "unknown" else (table.access,)
    return Claim(" · ".join(filter(None, (f"table {table.name}", *access, table.remark))), tuple(dict.fromkeys(steps)))
