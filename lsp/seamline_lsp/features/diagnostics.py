"""Findings as diagnostics, with their quick fixes."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from seamline.answers.finding_shapes import Finding
from seamline.answers.findings import findings
from seamline.answers.silencing import SILENCER
from seamline.base.anchors import Anchor
from seamline.syntax import ir
from seamline.workspace import Position, Workspace
from seamline_lsp import plain_actions
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session

_SOURCE = "seamline"


def diagnostics_by_uri(session: Session) -> dict[str, list[types.Diagnostic]]:
    """Of closed files too: editing a route breaks calls in files that nobody has open."""
    found: dict[str, list[types.Diagnostic]] = {}
    for finding in findings(session.workspace.analysis).findings:
        found.setdefault(session.uri(finding.location.file), []).append(_diagnostic(session, finding))
    return found


def _diagnostic(session: Session, finding: Finding) -> types.Diagnostic:
    related = [types.DiagnosticRelatedInformation(session.location(one.location), one.text) for one in finding.related]
    return types.Diagnostic(
        session.range(finding.location),
        finding.message,
        types.DiagnosticSeverity.Warning,
        finding.code,
        source=_SOURCE,
        related_information=related or None,
    )


def code_actions(session: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Editors ask at every move of the cursor, so a file in which nothing was reported costs nothing."""
    file, span, wanted = session.file(params.text_document.uri), params.range, params.context.only
    is_reported = session.uri(file) in session.diagnostics or any(
        one.source == _SOURCE for one in params.context.diagnostics
    )
    if not is_reported or (wanted and types.CodeActionKind.QuickFix not in wanted):
        return []

    def in_range(*, with_history: bool) -> list[Finding]:
        in_file = findings(session.workspace.analysis, file, with_history=with_history).findings
        return [
            one for one in in_file if one.location.line <= span.end.line and span.start.line <= one.location.end_line
        ]

    here = in_range(with_history=False) and in_range(with_history=True)
    return [action for finding in here for action in _actions(session, finding)]


def _actions(session: Session, finding: Finding) -> Iterator[types.CodeAction]:
    def action(title: str, file: str, edit: types.TextEdit, *, is_preferred: bool) -> types.CodeAction:
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            [_diagnostic(session, finding)],
            is_preferred,
            edit=types.WorkspaceEdit({session.uri(file): [edit]}),
        )

    if fix := finding.fix:
        yield action(
            fix.title, fix.location.file, types.TextEdit(session.range(fix.location), fix.text), is_preferred=True
        )
    file, number = finding.location.file, finding.location.line
    if _has_room_for_comment(session.workspace, file, number):
        line, start = session.workspace.line(file, number), types.Position(number, 0)
        comment = f"{line[: len(line) - len(line.lstrip())]}{'#' if file.endswith('.py') else '//'} {SILENCER}"
        edit = types.TextEdit(types.Range(start, start), f"{comment} {finding.code}\n")
        yield action(f"Ignore `{finding.code}` here", file, edit, is_preferred=False)


def _has_room_for_comment(workspace: Workspace, file: str, number: int) -> bool:
    """In markup or a text of several lines a comment would show, and after a backslash it would end the statement."""
    if file.endswith((".vue", ".svelte")) or workspace.line(file, number).lstrip().startswith(("<", "{")):
        return False
    if workspace.line(file, number - 1).endswith("\\"):
        return False
    analysis, _, offset = workspace.locate(Position(file, number, 0))
    unit, path = analysis.path_to(file, offset)
    texts = (analysis.span(Anchor(file, unit, node.n)) for node in path if isinstance(node, ir.Str | ir.Template))
    return not any(start < offset < end for start, end in texts)


FEATURES = [
    Feature(
        types.TEXT_DOCUMENT_CODE_ACTION,
        lambda session, params: plain_actions.as_understood(session, code_actions(session, params)),
        options=types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix]),
        patient=True,
    )
]
