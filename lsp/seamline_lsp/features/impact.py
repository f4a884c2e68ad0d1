"""`seamline/impact`."""

import attrs
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from seamline.answers.impact import report
from seamline.answers.impact.shapes import ImpactAnswer
from seamline.source.history import HistoryError
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session


@attrs.define
class Subject:
    text_document: types.TextDocumentIdentifier | None = None
    position: types.Position | None = None
    url: str | None = None
    name: str | None = None
    since: str | None = None
    writes: bool = False


def _impact(session: Session, subject: Subject) -> ImpactAnswer:
    analysis, writes_only = session.workspace.analysis, subject.writes
    match subject:
        case Subject(types.TextDocumentIdentifier(uri=uri), types.Position() as position, None, None, None):
            return report.impact_at(*session.workspace.locate(session.position(uri, position)), writes_only=writes_only)
        case Subject(None, None, str(url), None, None):
            return report.impact_of_url(analysis, url, writes_only=writes_only)
        case Subject(None, None, None, str(name), None):
            return report.impact_of_name(analysis, name, writes_only=writes_only)
        case Subject(None, None, None, None, str(revision)):
            try:
                return report.impact_since(analysis, revision, writes_only=writes_only)
            except HistoryError as error:
                raise JsonRpcInvalidParams(str(error)) from error
    raise JsonRpcInvalidParams("seamline/impact takes one of: a text document position, `url`, `name`, `since`")


FEATURES = [Feature("seamline/impact", _impact, Subject)]
