"""The `seamline/*` requests. One entry in `FEATURES` adds another."""

from typing import Literal

import attrs
from lsprotocol import types

from seamline.answers.explanations import evidence_at
from seamline.answers.extension_points.ranking import extension_points
from seamline.answers.findings import findings
from seamline.answers.gaps.callers import caller_caveats
from seamline.answers.gaps.report import doctor
from seamline.answers.gaps.requests import requests_answer
from seamline.answers.requests_shown import CurlAnswer, curl_at
from seamline.answers.search import find_routes
from seamline.answers.shapes import Answer, Caller
from seamline.answers.subjects import routes_named_at
from seamline.answers.unused.report import unused
from seamline.workspace import Position
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session


@attrs.define
class NoParams:
    pass


@attrs.define
class At:
    text_document: types.TextDocumentIdentifier
    position: types.Position

    def within(self, session: Session) -> Position:
        return session.position(self.text_document.uri, self.position)


@attrs.define
class Trace(At):
    direction: Literal["down", "up"] = "down"


@attrs.define
class Curl(At):
    origin: str | None = None
    route: str | None = None


@attrs.define
class Url:
    url: str


@attrs.define
class Query:
    query: str = ""


@attrs.define
class Name:
    name: str


@attrs.define
class Requests:
    unresolved: bool = False


class CallersAnswer(Answer, frozen=True):
    callers: tuple[Caller, ...] = ()


def _callers(session: Session, at: At) -> CallersAnswer:
    workspace, position = session.workspace, at.within(session)
    callers, routes = workspace.callers(position), routes_named_at(*workspace.locate(position))
    return CallersAnswer(tuple(callers), caveats=caller_caveats(workspace.analysis, routes, has_callers=bool(callers)))


def _field_lineage(session: Session, at: At) -> Answer:
    from seamline.answers.fields.lineage import lineage_at

    return lineage_at(*session.workspace.locate(at.within(session)))


def _curl(session: Session, at: Curl) -> CurlAnswer:
    return curl_at(*session.workspace.locate(at.within(session)), at.origin, at.route)


def _requests(session: Session, params: Requests) -> Answer:
    return requests_answer(session.workspace.analysis, only_unresolved=params.unresolved)


FEATURES = [
    Feature("seamline/goToHandler", lambda session, at: session.workspace.handler(at.within(session)), At),
    Feature("seamline/findTables", lambda session, at: session.workspace.tables(at.within(session)), At),
    Feature("seamline/trace", lambda session, at: session.workspace.trace(at.within(session), at.direction), Trace),
    Feature("seamline/traceUrl", lambda session, params: session.workspace.trace_url(params.url), Url),
    Feature("seamline/traceTable", lambda session, params: session.workspace.trace_table(params.name), Name),
    Feature("seamline/routes", lambda session, _: session.workspace.routes(with_guards=True), NoParams),
    Feature(
        "seamline/findRoutes", lambda session, sought: find_routes(session.workspace.analysis, sought.query), Query
    ),
    Feature("seamline/evidence", lambda session, at: evidence_at(*session.workspace.locate(at.within(session))), At),
    Feature("seamline/models", lambda session, _: session.workspace.models(), NoParams),
    Feature("seamline/callers", _callers, At),
    Feature("seamline/curl", _curl, Curl),
    Feature("seamline/fieldLineage", _field_lineage, At, patient=True),
    Feature("seamline/extensionPoints", lambda session, _: extension_points(session.workspace.analysis), NoParams),
    Feature("seamline/unused", lambda session, _: unused(session.workspace.analysis), NoParams),
    Feature("seamline/doctor", lambda session, _: doctor(session.workspace.analysis), NoParams, patient=True),
    Feature("seamline/requests", _requests, Requests, patient=True),
    Feature("seamline/findings", lambda session, _: findings(session.workspace.analysis, with_history=True), NoParams),
]
