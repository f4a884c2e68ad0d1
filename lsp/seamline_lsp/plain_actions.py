"""Code actions for a client that has not declared their literals. It understands only commands."""

from __future__ import annotations

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from seamline_lsp.session import Session

_APPLY_EDIT = "seamline.applyEdit"
_LITERALS = "text_document.code_action.code_action_literal_support"


def prepare_for(session: Session, server: LanguageServer) -> None:
    """Call it before the server's capabilities are worked out."""
    if session.supports(_LITERALS):
        return
    server.protocol.fm.feature_options.pop(types.TEXT_DOCUMENT_CODE_ACTION, None)

    def apply_edit(params: types.ApplyWorkspaceEditParams) -> None:
        server.workspace_apply_edit(params)

    if session.supports("workspace.apply_edit"):
        server.command(_APPLY_EDIT)(apply_edit)


def as_understood(session: Session, actions: list[types.CodeAction]) -> list[types.CodeAction] | list[types.Command]:
    """A command has the server ask for the edit. A client that applies no such edits is offered nothing."""
    if session.supports(_LITERALS):
        return actions
    return [
        types.Command(action.title, _APPLY_EDIT, arguments=[types.ApplyWorkspaceEditParams(action.edit, action.title)])
        for action in actions
        if action.edit and session.supports("workspace.apply_edit")
    ]
