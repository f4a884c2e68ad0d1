"""Completion of paths inside a request's URL."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from lsprotocol import types
from msgspec.structs import replace

from seamline.answers.completion import PathOffer, PathOffers, path_offers
from seamline.domain.patterns import Parameter, Token
from seamline_lsp.features.feature import Feature
from seamline_lsp.session import Session


def completion(session: Session, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    found = path_offers(*session.workspace.locate(session.position(params.text_document.uri, params.position)))
    if found is None:
        return None
    return [_item(session, found, offer) for offer in found.offers]


def _item(session: Session, found: PathOffers, offer: PathOffer) -> types.CompletionItem:
    as_snippet = session.supports("text_document.completion.completion_item.snippet_support")
    replaced, tokens, others = found.location, offer.tokens, list[types.TextEdit]()
    for place, text in found.requoting if Parameter in map(type, tokens) else ():
        if place.line == replaced.line and place.column >= replaced.end_column:
            # As an edit of its own, the closing quote would move VS Code's cursor, and the offer with it.
            kept = session.workspace.line(place.file, place.line)[replaced.end_column : place.column]
            replaced, tokens = replace(replaced, end_column=place.end_column), (*tokens, kept + text)
        else:
            others.append(types.TextEdit(session.range(place), text))
    written = (_snippet if as_snippet else _written)(tokens, found.opening)
    return types.CompletionItem(
        label=_written(offer.tokens, "{"),
        kind=types.CompletionItemKind.Reference,
        detail=f"{' '.join(offer.methods)} {offer.route} → {offer.handler}",
        text_edit=types.TextEdit(session.range(replaced), written),
        additional_text_edits=others or None,
        insert_text_format=types.InsertTextFormat.Snippet if as_snippet else types.InsertTextFormat.PlainText,
    )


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
