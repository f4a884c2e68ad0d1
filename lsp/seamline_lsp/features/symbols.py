"""Routes and tables as workspace symbols."""

from __future__ import annotations

from lsprotocol import types

from seamline.answers.search import search
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session

_KINDS = {"route": types.SymbolKind.Function, "table": types.SymbolKind.Struct}


def symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    query = params.query.strip()
    return [
        types.SymbolInformation(
            location=session.location(match.location),
            # Editors filter by name once more, and would drop a route whose name lacks the pasted URL.
            name=f"{match.name} ← {query}" if match.by_url and query.lower() not in match.name.lower() else match.name,
            kind=_KINDS[match.kind],
            container_name=match.owner,
        )
        for match in search(session.workspace.analysis, query)
    ]


FEATURES = [Feature(types.WORKSPACE_SYMBOL, symbols)]
