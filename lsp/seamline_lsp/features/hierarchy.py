"""A call hierarchy that crosses from requests to their handlers, and back."""

from __future__ import annotations

from lsprotocol import types

from seamline.answers import call_tree
from seamline.rules.analysis import Analysis
from seamline_lsp.features.feature import Feature
from seamline_lsp.features.wording import some_of
from seamline_lsp.session import Session

_KINDS = {"method": types.SymbolKind.Method, "class": types.SymbolKind.Class, "module": types.SymbolKind.Module}


def prepare(session: Session, params: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
    at = session.workspace.locate(session.position(params.text_document.uri, params.position))
    return [_item(session, member) for member in call_tree.members_at(*at)] or None


def incoming(session: Session, params: types.CallHierarchyIncomingCallsParams) -> list[types.CallHierarchyIncomingCall]:
    is_module = params.item.kind == types.SymbolKind.Module  # its range is only its first line
    context = tuple(map(str, params.item.data)) if isinstance(params.item.data, list) else ()
    return [
        types.CallHierarchyIncomingCall(_item(session, calls.member), list(map(session.range, calls.places)))
        for calls in (() if is_module else call_tree.incoming(*_located(session, params.item), context))
    ]


def outgoing(session: Session, params: types.CallHierarchyOutgoingCallsParams) -> list[types.CallHierarchyOutgoingCall]:
    return [
        types.CallHierarchyOutgoingCall(_item(session, calls.member), list(map(session.range, calls.places)))
        for calls in call_tree.outgoing(*_located(session, params.item))
    ]


def _located(session: Session, item: types.CallHierarchyItem) -> tuple[Analysis, str, int]:
    return session.workspace.locate(session.position(item.uri, item.selection_range.start))


def _item(session: Session, member: call_tree.Member) -> types.CallHierarchyItem:
    node = member.node
    location, kind = session.location(node.location), _KINDS.get(node.kind, types.SymbolKind.Function)
    detail = (
        some_of(member.routes, 2) or node.container or session.workspace.analysis.files.relative(node.location.file)
    )
    context = list(member.context) or None
    return types.CallHierarchyItem(
        node.name, kind, location.uri, location.range, location.range, detail=detail, data=context
    )


FEATURES = [
    Feature(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, prepare),
    Feature(types.CALL_HIERARCHY_INCOMING_CALLS, incoming),
    Feature(types.CALL_HIERARCHY_OUTGOING_CALLS, outgoing),
]
