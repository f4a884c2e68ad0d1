"""Hovers for requests, routes, handlers, models and tables. Each leads with the answer, and fits without scrolling."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types

from seamline.answers import overviews, subjects
from seamline.answers.handler import callers_of
from seamline.answers.shapes import HandlerAnswer, RouteRow, TablesAnswer, Target
from seamline.base.anchors import Place
from seamline.boundaries.http.routes import Route
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Evidence
from seamline.source.paths import name_of
from seamline.workspace import Position
from seamline_lsp.features.feature import Feature
from seamline_lsp.features.wording import counted, some_of, table_access
from seamline_lsp.markdown import Markdown, PlainText
from seamline_lsp.session import Session

_CLASSES = {grade.label: grade for grade in EvidenceClass}
_REFUSALS = {"ambiguous": "ambiguous", "no-match": "no handler", "unsupported": "not followed"}
_MOST = 4
_Paragraphs = list[list[str]]


def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    documents = session.capabilities.text_document
    formats = documents and documents.hover and documents.hover.content_format
    is_plain = bool(formats and types.MarkupKind.Markdown not in formats)
    style = PlainText() if is_plain else Markdown()
    paragraphs = _Writer(session, style).about(session.position(params.text_document.uri, params.position))
    kind = types.MarkupKind.PlainText if is_plain else types.MarkupKind.Markdown
    return types.Hover(types.MarkupContent(kind, style.paragraphs(paragraphs))) if paragraphs else None


class _Writer:
    def __init__(self, session: Session, style: Markdown) -> None:
        self.session, self.style = session, style
        self.workspace, self.analysis = session.workspace, session.workspace.analysis

    def about(self, at: Position) -> _Paragraphs:
        located = self.workspace.locate(at)
        if routes := subjects.routes_named_at(*located):
            return self._handler(routes)
        answer = self.workspace.handler(at)
        if answer.status != "not-a-request":
            return self._request(answer, at) if answer.targets else self._refusal(answer)
        mapped = overviews.mapped_at(*located)
        return self._table(mapped) if mapped else []

    # Subjects

    def _request(self, answer: HandlerAnswer, at: Position) -> _Paragraphs:
        found = self.session.unless_slow(lambda: self.workspace.tables(at))
        tables, caveats = self._tables(found), self._caveats(answer.caveats + (found.caveats if found else ()))
        first, *others = answer.targets
        if not others:
            meaning = self.style.text(_CLASSES[first.evidence_class].meaning)
            confidence = f"{_confidence(first.evidence_class)} · {meaning}"
            return [[self._heading(first), tables, confidence, self._evidence(first.evidence)], caveats]
        lines = [f"{self._heading(one)} · {_confidence(one.evidence_class)}" for one in answer.targets[:_MOST]]
        more = f"and {counted(len(answer.targets) - _MOST, 'more handler')}" if len(answer.targets) > _MOST else ""
        return [[*lines, more, tables], caveats]

    def _refusal(self, answer: HandlerAnswer) -> _Paragraphs:
        sent = self.style.strong(f"{answer.method or 'request to'} {answer.url}")
        reason = [f"{sent} · {_REFUSALS[answer.status]}", self.style.sentence(answer.reason or "")]
        label = "candidate" if answer.status == "ambiguous" else "nearest"
        return [
            reason,
            [f"{label}: {self._heading(one)}" for one in answer.candidates[:_MOST]],
            self._caveats(answer.caveats),
        ]

    def _handler(self, routes: list[Route]) -> _Paragraphs:
        served, style = overviews.served(self.analysis, routes), self.style
        lines = [
            self._route(row.method, row.path, row.name, row.location)
            + (f" · only if {style.code(row.condition)}" if row.condition else "")
            for row in served.routes[:_MOST]
        ]
        lines += [f"and {counted(len(served.routes) - _MOST, 'more route')}"] if len(served.routes) > _MOST else []
        tables = self.session.unless_slow(lambda: overviews.route_tables(self.analysis, routes))
        callers = self.session.unless_slow(lambda: callers_of(self.analysis, routes))
        names = [f"{style.code(one.node.name)} {self._place(one.location)}" for one in callers or ()]
        called = f"called from {some_of(names, _MOST, ' · ')}" if names else "no request to it was found"
        lines += [self._tables(tables), "still looking for callers" if callers is None else called]
        return [[*lines, self._evidence(served.evidence)], self._caveats(tables.caveats if tables else ())]

    def _table(self, mapped: overviews.Mapped) -> _Paragraphs:
        style, table = self.style, mapped.table
        model = "no model maps it"
        if mapped.model and mapped.location:
            model = f"model {style.code(mapped.model)} · {self._place(mapped.location)}"
        if table is None:
            return [[f"{model} · no table of its own is known"]]
        users = self.session.unless_slow(lambda: overviews.table_users(self.analysis, table))
        lines = ["still looking for the routes that use it"]
        if users is not None:
            lines = [self._users("written", users.writers), self._users("read", users.readers)]
        grounds = [
            f"confidence {mapped.confidence:.2f} (prior)" if mapped.confidence else "",
            self._evidence(mapped.evidence),
        ]
        used = lines if any(lines) else ["no route was found that uses it"]
        return [[f"table {style.strong(table)} · {model}", *used, " · ".join(filter(None, grounds))]]

    # Lines

    def _heading(self, target: Target) -> str:
        return self._route(target.method, target.route, target.name, target.location)

    def _route(self, method: str, path: str, name: str, place: Place) -> str:
        return f"{self.style.strong(f'{method} {path}')} → {self.style.code(name)} · {self._place(place)}"

    def _tables(self, found: TablesAnswer | None) -> str:
        if found is None:
            return "still looking for tables"
        return table_access(found.tables, lambda one: self._link(self.style.code(one.name), one.location), _MOST + 2)

    def _users(self, verb: str, rows: Sequence[RouteRow]) -> str:
        routes = [self._link(self.style.code(f"{row.method} {row.path}"), row.location) for row in rows]
        return f"{verb} by {some_of(routes, _MOST, ' · ')}" if routes else ""

    def _evidence(self, evidence: Sequence[Evidence]) -> str:
        """The registration only repeats the heading."""
        telling = [one for one in evidence if not one.text.startswith("registered as")]
        return some_of(list(dict.fromkeys(map(self._clue, telling))), 2 * _MOST, " · ")

    def _clue(self, clue: Evidence) -> str:
        joint = "from" if clue.text.startswith("`") and clue.text.endswith(("`", "`)")) else "at"
        return f"{self.style.sentence(clue.text.removesuffix(' here'))} {joint} {self._place(clue.location)}"

    def _caveats(self, caveats: Sequence[str]) -> list[str]:
        distinct = list(dict.fromkeys(map(self.style.sentence, caveats)))
        return [f"not followed: {some_of(distinct, 2, '; ')}"] if distinct else []

    def _place(self, place: Place) -> str:
        return self._link(self.style.text(f"{name_of(place.file)}:{place.line + 1}"), place)

    def _link(self, written: str, place: Place) -> str:
        return self.style.link(written, self.session.uri(place.file), place.line)


def _confidence(label: str) -> str:
    grade = _CLASSES[label]
    return f"confidence {grade.confidence:.2f} ({'measured' if grade.is_measured else 'prior'})"


FEATURES = [Feature(types.TEXT_DOCUMENT_HOVER, hover)]
