"""Definition, implementation and references."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lsprotocol import types

from seamline.answers.references import References
from seamline.answers.usages import find_usages
from seamline.base.anchors import Place
from seamline_lsp.features.feature import Feature, Later
from seamline_lsp.session import Session


def definition(session: Session, params: types.DefinitionParams) -> list[Place] | None:
    return session.workspace.definition(session.position(params.text_document.uri, params.position)) or None


def implementation(session: Session, params: types.ImplementationParams) -> list[Place] | None:
    answer = session.workspace.handler(session.position(params.text_document.uri, params.position))
    return [target.location for target in answer.targets] or None


def references(session: Session, params: types.ReferenceParams) -> object:
    wanted = session.workspace.settings.references
    return None if wanted == "off" else _search(session, params, _as_locations, in_language=wanted == "all")


def explained_references(session: Session, params: types.ReferenceParams) -> object:
    """Nothing else answers this request, so the setting does not narrow it."""
    return _search(session, params, lambda _, found: found, in_language=True)


def _search(
    session: Session, params: types.ReferenceParams, show: Callable[[Session, References], object], *, in_language: bool
) -> object:
    at = session.workspace.locate(session.position(params.text_document.uri, params.position))
    usages = find_usages(*at, include_declaration=params.context.include_declaration, in_language=in_language)
    return Later(usages.finished, show) if usages.must_wait else show(session, usages.finished())


def _as_locations(session: Session, found: References) -> list[dict[str, Any]]:
    return [{**session.as_json(one.location), "approximate": True} for one in found.references]


FEATURES = [
    Feature(types.TEXT_DOCUMENT_DEFINITION, definition),
    Feature(types.TEXT_DOCUMENT_IMPLEMENTATION, implementation),
    Feature(types.TEXT_DOCUMENT_REFERENCES, references, patient=True),
    Feature("seamline/references", explained_references, types.ReferenceParams, patient=True),
]
