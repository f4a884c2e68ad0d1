"""References across the boundary, joined with those inside a language."""

from __future__ import annotations

from dataclasses import dataclass, replace

from seamline.answers import subjects
from seamline.answers.handler import callers_of
from seamline.answers.references import Draft, Reference, References, find_references, finish
from seamline.evaluation.library import Analysis
from seamline.memo import Cancelled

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
    routes = subjects.routes_named_at(analysis, file, offset)
    callers = callers_of(analysis, routes) if routes else []
    across = [Reference(one.location, "call", one.confidence, one.evidence_class) for one in callers]
    draft = _drafted(analysis, file, offset, include_declaration) if in_language else _NOTHING
    # The framework calls a handler, so a look-alike on an untyped receiver is not worth seconds of jedi.
    return Usages(tuple(across), replace(draft, for_jedi=None) if routes else draft)


def _drafted(analysis: Analysis, file: str, offset: int, include_declaration: bool) -> Draft:
    search = find_references(analysis, file, offset, include_declaration)
    while not analysis.memo.cancelled():
        try:
            next(search)
        except StopIteration as end:
            draft: Draft = end.value
            return draft
    raise Cancelled
