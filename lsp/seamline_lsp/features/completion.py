"""Completion of paths inside a request's URL."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from lsprotocol import types

from seamline.answers.completion import path_offers
from seamline.domain.patterns import Parameter, Token
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session


def completion(session: Session, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    found = path_offers(*session.workspace.locate(session.position(params.text_document.uri, params.position)))
    if found is None:
        return None
    as_snippets = session.supports("text_document.completion.completion_item.snippet_support")
    span = session.range(found.location)
    requoting = [types.TextEdit(session.range(place), text) for place, text in found.requoting]
    return [
        types.CompletionItem(
            label=_written(offer.tokens, "{"),
            kind=types.CompletionItemKind.Reference,
            detail=f"{' '.join(offer.methods)} {offer.route} → {offer.handler}",
            text_edit=types.TextEdit(span, (_snippet if as_snippets else _written)(offer.tokens, found.opening)),
            additional_text_edits=(requoting or None) if Parameter in map(type, offer.tokens) else None,
            insert_text_format=types.InsertTextFormat.Snippet if as_snippets else types.InsertTextFormat.PlainText,
        )
        for offer in found.offers
    ]


def _written(tokens: Sequence[Token], opening: str) -> str:
    return "".join(f"{opening}{token.name}}}" if isinstance(token, Parameter) else str(token) for token in tokens)


def _snippet(tokens: Sequence[Token], opening: str) -> str:
    stops = itertools.count(1)
    return "".join(
        f"{_escaped(opening)}${{{next(stops)}:{_escaped(token.name)}}}\\}}"
        if isinstance(token, Parameter)
        else _escaped(str(token))
        for token in tokens
    )


def _escaped(text: str) -> str:
    return re.sub(r"[$}\\]", r"\\\g<0>", text)


FEATURES = [
    Feature(types.TEXT_DOCUMENT_COMPLETION, completion, options=types.CompletionOptions(trigger_characters=["/"]))
]
