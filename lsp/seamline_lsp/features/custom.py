"""The `seamline/*` requests. One entry in `FEATURES` adds another."""

from typing import Literal

import attrs
from lsprotocol import types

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
class Url:
    url: str


@attrs.define
class Name:
    name: str


FEATURES = [
    Feature("seamline/goToHandler", lambda session, at: session.workspace.handler(at.within(session)), At),
    Feature("seamline/findTables", lambda session, at: session.workspace.tables(at.within(session)), At),
    Feature("seamline/trace", lambda session, at: session.workspace.trace(at.within(session), at.direction), Trace),
    Feature("seamline/traceUrl", lambda session, params: session.workspace.trace_url(params.url), Url),
    Feature("seamline/traceTable", lambda session, params: session.workspace.trace_table(params.name), Name),
    Feature("seamline/routes", lambda session, _: session.workspace.routes(), NoParams),
    Feature("seamline/models", lambda session, _: session.workspace.models(), NoParams),
]
