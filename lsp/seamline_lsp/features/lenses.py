"""Code lenses on handlers and models, and inlay hints at requests. What is slow to count waits for `resolve`."""

from __future__ import annotations

from typing import Any

import msgspec
from lsprotocol import types
from msgspec import Struct

from seamline.answers import overviews, subjects
from seamline.answers.requests_shown import reached_from
from seamline.base.anchors import Place
from seamline.workspace import Position
from seamline_lsp.features.feature import Feature
from seamline_lsp.features.wording import counted, some_of, table_access
from seamline_lsp.session import Session

_MOST = 3


class _Pending(Struct):
    """A lens's `data`."""

    uri: str
    shows: str


def lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri, analysis = params.text_document.uri, session.workspace.analysis
    if not session.workspace.settings.code_lens:
        return []

    def pending(place: Place, shows: str) -> types.CodeLens:
        return types.CodeLens(_start(session, place), data={"uri": uri, "shows": shows})

    found = []
    for served in overviews.handlers_in(analysis, session.file(uri)):
        place = served.routes[0].location
        span, title = _start(session, place), some_of([f"{row.method} {row.path}" for row in served.routes], _MOST)
        route = types.CodeLens(span, _command(title, "seamline.showTrace", uri, span, direction="down"))
        found += [route, pending(place, "callers"), pending(place, "tables")]
    models = overviews.models_in(analysis, session.file(uri))
    return found + [pending(model.location, "routes") for model in models if model.location and model.table]


def resolve(session: Session, lens: types.CodeLens) -> types.CodeLens:
    if lens.command is None:
        data = msgspec.convert(lens.data, _Pending)
        title, command, extra = _resolved(session, data.shows, session.position(data.uri, lens.range.start))
        lens.command = _command(title, command, data.uri, lens.range, **extra)
    return lens


def _resolved(session: Session, shows: str, at: Position) -> tuple[str, str, dict[str, str]]:
    workspace = session.workspace
    if shows == "callers":
        callers = workspace.callers(at)
        tests = sum(caller.test for caller in callers)
        title = counted(len(callers) - tests, "caller") + (f", {counted(tests, 'test')}" if tests else "")
        return title, "seamline.showCallers", {}
    if shows == "tables":
        tables = overviews.route_tables(workspace.analysis, subjects.routes_named_at(*workspace.locate(at)))
        none = "tables unknown" if tables.caveats else "no tables"
        return table_access(tables.tables, lambda table: table.name, _MOST) or none, "seamline.findTables", {}
    mapped = overviews.mapped_at(*workspace.locate(at))
    title = "no routes"  # the model moved since the lens was listed
    if mapped and mapped.table:
        users = overviews.table_users(workspace.analysis, mapped.table)
        title = (
            f"{mapped.table}: written by {counted(len(users.writers), 'route')}, read by {len(users.readers) or 'none'}"
        )
    return title, "seamline.showTrace", {"direction": "up"}


def _start(session: Session, place: Place) -> types.Range:
    """A lens may not span lines, as an anonymous handler does."""
    span = session.range(place)
    return span if place.line == place.end_line else types.Range(span.start, span.start)


def _command(title: str, name: str, uri: str, span: types.Range, **extra: Any) -> types.Command:
    position = {"line": span.start.line, "character": span.start.character}
    return types.Command(title, name, arguments=[{"textDocument": {"uri": uri}, "position": position, **extra}])


def inlay_hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    if not session.workspace.settings.inlay_hints:
        return []
    hints = []
    for site in reached_from(session.workspace.analysis, session.file(params.text_document.uri)):
        if params.range.start.line <= site.location.end_line <= params.range.end.line:
            (name, place), *others = site.handlers
            label = [types.InlayHintLabelPart("→ "), types.InlayHintLabelPart(name, location=session.location(place))]
            label += [types.InlayHintLabelPart(f" and {len(others)} more")] if others else []
            hints.append(types.InlayHint(session.range(site.location).end, label, padding_left=True))
    return hints


FEATURES = [
    Feature(types.TEXT_DOCUMENT_CODE_LENS, lenses, options=types.CodeLensOptions(resolve_provider=True), patient=True),
    Feature(types.CODE_LENS_RESOLVE, resolve, patient=True),
    Feature(types.TEXT_DOCUMENT_INLAY_HINT, inlay_hints, patient=True),
]
