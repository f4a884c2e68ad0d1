"""Renaming a segment of a route."""

from __future__ import annotations

import attrs
from lsprotocol import types

from seamline.answers.rename.plan import plan_rename, segment_at
from seamline.answers.rename.shapes import RenameAnswer
from seamline.answers.rename.spelling import by_file
from seamline.base.anchors import Place
from seamline_lsp.features.custom import At
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session

_MAX_PLACES_IN_MESSAGE = 5


@attrs.define
class Rename(At):
    new_name: str


def prepare_rename(session: Session, params: types.PrepareRenameParams) -> types.Range | None:
    place = segment_at(*session.workspace.locate(session.position(params.text_document.uri, params.position)))
    return session.range(place) if place else None


def planned_rename(session: Session, params: Rename | types.RenameParams) -> RenameAnswer:
    at = session.position(params.text_document.uri, params.position)
    return plan_rename(*session.workspace.locate(at), params.new_name)


def rename(session: Session, params: types.RenameParams) -> types.WorkspaceEdit | None:
    """An edit has no room for reasons, so a refusal, and what is left unchanged, go in a message."""
    answer = planned_rename(session, params)
    if answer.old_name is None:
        return None
    if answer.refusal:
        conflicts = [(conflict.location, conflict.text) for conflict in answer.conflicts]
        session.warn(_message(session, f"Seamline did not rename `{answer.old_name}`: {answer.refusal}.", conflicts))
        return None
    if answer.unchanged:
        left = [(unchanged.location, unchanged.reason) for unchanged in answer.unchanged]
        session.warn(_message(session, f"Seamline left these with `{answer.old_name}`:", left))
    return types.WorkspaceEdit(
        changes={
            session.uri(file): [types.TextEdit(session.range(place), answer.new_name) for place in places]
            for file, places in by_file(edit.location for edit in answer.edits).items()
        }
    )


def _message(session: Session, opening: str, places: list[tuple[Place, str]]) -> str:
    relative, more = session.workspace.analysis.files.relative, len(places) - _MAX_PLACES_IN_MESSAGE
    lines = [f"{relative(place.file)}:{place.line + 1}: {why}" for place, why in places[:_MAX_PLACES_IN_MESSAGE]]
    return "\n".join([opening, *lines, *([f"and {more} more, which `seamline rename` lists"] if more > 0 else [])])


FEATURES = [
    Feature(types.TEXT_DOCUMENT_PREPARE_RENAME, prepare_rename),
    Feature(types.TEXT_DOCUMENT_RENAME, rename),
    Feature("seamline/rename", planned_rename, Rename),
]
