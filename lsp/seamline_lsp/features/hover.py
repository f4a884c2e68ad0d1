"""Hovers for requests, routes, handlers, models and tables. Each leads with the answer, and fits without scrolling."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types

from seamline.answers import overviews, subjects
from seamline.answers.file_names import short_name
from seamline.answers.handler import callers_of, handler_answer
from seamline.answers.handler_names import full_name
from seamline.answers.shapes import HandlerAnswer, RouteRow, Table, TablesAnswer, Target
from seamline.base.anchors import Anchor, Place
from seamline.boundaries.http import cursor
from seamline.boundaries.http.routes import Route
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Evidence
from seamline.rules.analysis import Analysis
from seamline.syntax import ir
from seamline.workspace import Position
from seamline_lsp.features.feature import Feature
from seamline_lsp.features.wording import counted, some_of
from seamline_lsp.markdown import Markdown, PlainText
from seamline_lsp.session import Session

_CLASSES = {grade.label: grade for grade in EvidenceClass}
_REFUSALS = {"ambiguous": "ambiguous", "no-match": "no handler", "unsupported": "not followed"}
_JOINS_TEXT = (ir.Template, ir.Binary, ir.Call)
_MOST = 4
_WIDTH = 64  # of a line after its label. VS Code wraps at about 80 characters, and scrolls after 12 lines
_Paragraphs = list[list[str]]


def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    documents = session.capabilities.text_document
    formats = documents and documents.hover and documents.hover.content_format
    is_plain = bool(formats and types.MarkupKind.Markdown not in formats)
    style = PlainText() if is_plain else Markdown()
    paragraphs = _Writer(session, style).about(session.position(params.text_document.uri, params.position))
    kind = types.MarkupKind.PlainText if is_plain else types.MarkupKind.Markdown
    return types.Hover(types.MarkupContent(kind, style.paragraphs(paragraphs))) if paragraphs else None


def _is_name_inside_url(analysis: Analysis, file: str, offset: int, selection: cursor.Selection) -> bool:
    """Such a name is the language's own to explain. One that stands for the whole URL, or that sends it, is ours."""
    unit, path = analysis.path_to(file, offset)
    if not selection.requests or not path or not isinstance(path[-1], ir.Name | ir.Member):
        return False
    depth = len(path) - 1
    while depth and (
        type(outer := path[depth - 1]) is ir.Member or (type(outer) is ir.Call and outer.callee is path[depth])
    ):
        depth -= 1
    anchors = [Anchor(file, unit, node.n) for node in path]
    calls = {at for sent in selection.requests for at in sent.request.stack}
    url = {at for sent in selection.requests for link in sent.links for at in link.variant.provenance}
    around = (at for at, node in zip(anchors, path[:depth], strict=False) if isinstance(node, _JOINS_TEXT))
    return calls.isdisjoint(anchors[depth:]) and not url.isdisjoint(around)


class _Writer:
    def __init__(self, session: Session, style: Markdown) -> None:
        self.session, self.style = session, style
        self.workspace, self.analysis = session.workspace, session.workspace.analysis

    def about(self, at: Position) -> _Paragraphs:
        located = self.workspace.locate(at)
        if routes := subjects.routes_named_at(*located):
            return self._handler(routes, at.file)
        selection = cursor.select(*located)
        if _is_name_inside_url(*located, selection):
            return []
        answer = handler_answer(self.analysis, selection)
        if answer.status != "not-a-request":
            return self._request(answer, at, selection) if answer.targets else self._refusal(answer)
        if (doubtful := self.workspace.handler(at)).candidates:
            return self._refusal(doubtful)
        mapped = overviews.mapped_at(*located)
        return self._table(mapped) if mapped else []

    # Subjects

    def _request(self, answer: HandlerAnswer, at: Position, selection: cursor.Selection) -> _Paragraphs:
        found = self.session.unless_slow(lambda: self.workspace.tables(at))
        tables, caveats = self._tables(found), self._caveats(answer.caveats + (found.caveats if found else ()))
        first, *others = answer.targets
        if not others:
            meaning = self.style.text(_CLASSES[first.evidence_class].meaning)
            confidence = self._labelled("Confidence", f"{_confidence(first.evidence_class)} · {meaning}")
            fields = self._fields(selection) if found else []
            return [[self._heading(first), *tables, *fields], [confidence, self._evidence(first.evidence), caveats]]
        lines = [
            f"{self._heading(one)} · confidence {_confidence(one.evidence_class)}" for one in answer.targets[:_MOST]
        ]
        more = f"and {counted(len(answer.targets) - _MOST, 'more handler')}" if len(answer.targets) > _MOST else ""
        return [[*lines, more, *tables], [caveats]]

    def _refusal(self, answer: HandlerAnswer) -> _Paragraphs:
        sent = self.style.strong(f"{answer.method or 'request to'} {answer.url}")
        reason = [f"{sent} · {_REFUSALS[answer.status]}", self.style.sentence(answer.reason or "")]
        label = "candidate" if answer.status == "ambiguous" else "nearest"
        return [
            reason,
            [f"{label}: {self._heading(one)}" for one in answer.candidates[:_MOST]],
            [self._caveats(answer.caveats)],
        ]

    def _handler(self, routes: list[Route], asked_in: str) -> _Paragraphs:
        served, style = overviews.served(self.analysis, routes), self.style
        lines = [
            self._route(row.method, row.path, full_name(row.name, row.container), row.location, asked_in)
            + (f" · only if {style.code(row.condition)}" if row.condition else "")
            for row in served.routes[:_MOST]
        ]
        lines += [f"and {counted(len(served.routes) - _MOST, 'more route')}"] if len(served.routes) > _MOST else []
        tables = self.session.unless_slow(lambda: overviews.route_tables(self.analysis, routes))
        callers = self.session.unless_slow(lambda: callers_of(self.analysis, routes))
        # There is often room for one only, and a page tells more than a script of the server's.
        ranked = sorted(callers or (), key=lambda one: (one.test, one.location.file.endswith((".py", ".java"))))
        names = [f"{style.code(one.node.name)} {self._place(one.location)}" for one in ranked]
        called = "still looking" if callers is None else self._fitted(names, " · ") or "no request to it was found"
        grounds = [self._evidence(served.evidence), self._caveats(tables.caveats if tables else ())]
        return [[*lines, *self._tables(tables), self._labelled("Callers", called)], grounds]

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
            lines = [self._users("Written by", users.writers), self._users("Read by", users.readers)]
        confidence = self._labelled("Confidence", f"{mapped.confidence:.2f} (prior)" if mapped.confidence else "")
        used = lines if any(lines) else ["no route was found that uses it"]
        return [[f"table {style.strong(table)} · {model}", *used], [confidence, self._evidence(mapped.evidence)]]

    # Lines

    def _heading(self, target: Target) -> str:
        return self._route(target.method, target.route, full_name(target.name, target.container), target.location)

    def _route(self, method: str, path: str, name: str, place: Place, asked_in: str = "") -> str:
        where = "" if place.file == asked_in else f" · {self._place(place)}"
        return f"{self.style.strong(f'{method} {path}')} → {self.style.code(name)}{where}"

    def _fields(self, selection: cursor.Selection) -> list[str]:
        from seamline.answers.fields.summary import takes_and_returns

        link = next(link for sent in selection.requests for link in sent.links if link.route)
        lines = self.session.unless_slow(
            lambda: link.route and takes_and_returns(self.analysis, link.route, link.method)
        )
        labelled = zip(("Takes", "Returns"), lines or (), strict=False)
        return [self._labelled(label, self.style.code(line)) for label, line in labelled if line]

    def _labelled(self, label: str, line: str) -> str:
        return line and f"{self.style.strong(label + ':')} {line}"

    def _fitted(self, items: Sequence[str], joint: str, width: int = _WIDTH) -> str:
        """As many as there is room for, and at least one."""
        texts = (some_of(items, most, joint) for most in range(min(len(items), 2 * _MOST), 1, -1))
        return next((text for text in texts if self.style.width(text) <= width), some_of(items, 1, joint))

    def _tables(self, found: TablesAnswer | None) -> list[str]:
        """The main table comes first. What only a dependency, an event or the ORM adds is kept to one line."""
        if found is None:
            return [self._labelled("Tables", "still looking")]
        by_label: dict[str, list[str]] = {label: [] for label in ("Writes", "Reads", "Uses", "Indirectly")}
        for table in found.tables:
            by_label[_label_of(table)].append(self._link(self.style.code(table.name), table.location))
        return [self._labelled(label, self._fitted(names, ", ")) for label, names in by_label.items()]

    def _users(self, label: str, rows: Sequence[RouteRow]) -> str:
        routes = [self._link(self.style.code(f"{row.method} {row.path}"), row.location) for row in rows]
        return self._labelled(label, self._fitted(routes, " · "))

    def _evidence(self, evidence: Sequence[Evidence]) -> str:
        """One step for each line of source. The registration only repeats the heading."""
        telling = [one for one in evidence if not one.text.startswith("registered as")]
        first_on_line = {(one.location.file, one.location.line): one for one in reversed(telling)}
        clues = [self._clue(one) for one in telling if one in first_on_line.values()]
        return self._labelled("Evidence", self._fitted(list(dict.fromkeys(clues)), " · ", 2 * _WIDTH))

    def _clue(self, clue: Evidence) -> str:
        joint = "from" if clue.text.startswith("`") and clue.text.endswith(("`", "`)")) else "at"
        return f"{self.style.sentence(clue.text.removesuffix(' here'))} {joint} {self._place(clue.location)}"

    def _caveats(self, caveats: Sequence[str]) -> str:
        distinct = list(dict.fromkeys(map(self.style.sentence, caveats)))
        return self._labelled("Not followed", some_of(distinct, 1))

    def _place(self, place: Place) -> str:
        return self._link(self.style.text(f"{short_name(self.analysis, place.file)}:{place.line + 1}"), place)

    def _link(self, written: str, place: Place) -> str:
        return self.style.link(written, self.session.uri(place.file), place.line)


def _label_of(table: Table) -> str:
    return "Indirectly" if table.remark else {"read": "Reads", "unknown": "Uses"}.get(table.access, "Writes")


def _confidence(label: str) -> str:
    grade = _CLASSES[label]
    return f"{grade.confidence:.2f} ({'measured' if grade.is_measured else 'prior'})"


FEATURES = [Feature(types.TEXT_DOCUMENT_HOVER, hover)]
