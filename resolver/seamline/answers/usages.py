"""References across the boundary, joined with those inside a language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

from seamline.answers import subjects
from seamline.answers.handler import callers_of
from seamline.answers.overviews import mapped_at
from seamline.answers.references import Draft, Reference, References, find_references, finish
from seamline.base.anchors import Place
from seamline.base.memo import Cancelled
from seamline.domain.confidence import EvidenceClass
from seamline.rules.analysis import Analysis
from seamline.semantics.occurrences import OccurrenceKind
from seamline.source.paths import Language
from seamline.source.words import longest_word

_MAX_PAUSED = 4
_NOTHING = Draft((), (), (), None, ())


@dataclass(frozen=True)
class Usages:
    """`finished` touches no workspace. If it `must_wait` for jedi, call it off the analysis thread."""

    across: tuple[Reference, ...]
    draft: Draft

    @property
    def must_wait(self) -> bool:
        return self.draft.for_jedi is not None

    def finished(self) -> References:
        inside = finish(self.draft)
        return References((*self.across, *inside.references), caveats=inside.caveats)


def find_usages(analysis: Analysis, file: str, offset: int, *, include_declaration: bool, in_language: bool) -> Usages:
    from seamline.answers.fields.navigation import field_references

    routes = subjects.routes_named_at(analysis, file, offset)
    callers = callers_of(analysis, routes) if routes else []
    across = [Reference(one.location, "call", one.confidence, one.evidence_class) for one in callers]
    mapped = None if routes else mapped_at(analysis, file, offset)
    if mapped and mapped.table:
        grade = EvidenceClass.SQL_TEXT
        across += (Reference(at, "read", grade.confidence, grade.label) for at in _in_sql(analysis, mapped.table))
    for place in () if routes else field_references(analysis, file, offset):
        kind: OccurrenceKind = "read" if place.role.endswith("use") else "declaration"
        across.append(Reference(place.location, kind, place.confidence, place.evidence_class))
    draft = (
        bound_references(analysis, file, offset, include_declaration=include_declaration) if in_language else _NOTHING
    )
    # The framework calls a handler, so a look-alike on an untyped receiver is not worth seconds of jedi.
    return Usages(tuple(across), replace(draft, for_jedi=None) if routes else draft)


def bound_references(analysis: Analysis, file: str, offset: int, *, include_declaration: bool) -> Draft:
    """The search inside the language. Cancelled between files, it goes on from there if nothing has changed."""
    memo, paused = analysis.memo, analysis.files.paused
    key = (file, offset, include_declaration)
    search = paused.pop(key, None) or find_references(analysis, file, offset, include_declaration)
    cancelled, memo.cancelled = memo.cancelled, lambda: False  # raised inside the search, it would end it for good
    try:
        while not cancelled():
            next(search)
    except StopIteration as end:
        draft: Draft = end.value
        return draft
    finally:
        memo.cancelled = cancelled
    if len(paused) >= _MAX_PAUSED:
        del paused[next(iter(paused))]
    paused[key] = search
    raise Cancelled


def _in_sql(analysis: Analysis, table: str) -> Iterator[Place]:
    """Spelling finds the candidates; one counts only if its text is run as SQL that names the table."""
    clause = rb"(?i)\b(?:from|join|into|update|table|truncate|using)\s+(?:[\\\"`\w]+\.)?[\\\"`\[]*(%s)\b"
    named = re.compile(clause % re.escape(table.encode()))
    words = {longest_word(spelling) for spelling in (table, table.lower(), table.upper())}
    files = {file for one in get_args(Language) for word in words for file in analysis.files.with_word(one, word)}
    for file in sorted(files):
        for match in named.finditer(analysis.files.text(file) or b""):
            if subjects.sql_table_at(analysis, file, match.start(1)):
                yield analysis.place_between(file, *match.span(1))
