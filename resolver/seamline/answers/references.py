"""The answer to `seamline/references`, in two steps: the binder's search, then jedi's second opinion."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass

from seamline.answers.jedi_check import DEADLINE_SECONDS, ask_jedi, request_for
from seamline.answers.jedi_worker import Request
from seamline.base.anchors import Place
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Data
from seamline.semantics.occurrences import Basis, OccurrenceKind
from seamline.semantics.program import Program
from seamline.semantics.references.search import search_references
from seamline.source.paths import language_of, shared_depth

_CLASSES: dict[Basis, EvidenceClass] = {
    "scope": EvidenceClass.SCOPE,
    "declared-type": EvidenceClass.DECLARED_TYPE,
    "inferred-type": EvidenceClass.INFERRED_TYPE,
    "unresolved": EvidenceClass.JEDI,  # once it is confirmed
}


class Reference(Data, frozen=True):
    location: Place
    kind: OccurrenceKind
    confidence: float
    evidence_class: str


class References(Data, frozen=True):
    references: tuple[Reference, ...] = ()
    approximate: bool = True
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draft:
    """What the binder found. `doubts` have the right name and a receiver of unknown type."""

    bound: tuple[Reference, ...]
    doubts: tuple[Reference, ...]
    declarations: tuple[Place, ...]
    for_jedi: Request | None
    caveats: tuple[str, ...]


def find_references(
    program: Program, file: str, offset: int, include_declaration: bool
) -> Generator[None, None, Draft]:
    """For the analysis thread. It yields between files; after an edit it must be dropped and started again."""
    bound, doubts, declarations = [], [], []
    last_file = ""
    for one in (yield from search_references(program, file, offset)):
        if one.file != last_file:
            last_file = one.file
            yield
        place, evidence = program.place_between(one.file, one.start, one.end), _CLASSES[one.basis]
        reference = Reference(place, one.kind, evidence.confidence, evidence.label)
        if one.basis == "unresolved":
            doubts.append(reference)
            continue
        if one.kind in ("declaration", "write"):
            declarations.append(place)
        if include_declaration or one.kind != "declaration":
            bound.append(reference)
    request = None
    if doubts and declarations and language_of(file) == "python":
        # jedi may not reach them all, so the likeliest go first.
        doubts.sort(key=lambda doubt: -shared_depth(doubt.location.file, declarations[0].file))
        request = request_for(program, [doubt.location for doubt in doubts], declarations)
    return Draft(tuple(bound), tuple(doubts), tuple(declarations), request, _unread(program, file))


def finish(draft: Draft, deadline: float = DEADLINE_SECONDS) -> References:
    """For any other thread, since it may wait for jedi until the deadline. It touches no `Program`."""
    replies, failure = ask_jedi(draft.for_jedi, deadline) if draft.for_jedi else ([], "")
    declared = {(place.file, place.line, place.column) for place in draft.declarations}
    confirmed = [doubt for doubt, reply in zip(draft.doubts, replies, strict=False) if declared.intersection(reply)]
    caveats = list(draft.caveats)
    if undecided := len(draft.doubts) - sum(map(bool, replies)):
        uses = "1 use of this name is" if undecided == 1 else f"{undecided} uses of this name are"
        caveats.append(f"{uses} left out, because the type of the receiver is unknown")
    if failure and len(replies) < len(draft.doubts):
        caveats.append(f"{failure}; it checked {len(replies)} of {len(draft.doubts)} uses")
    found = sorted((*draft.bound, *confirmed), key=lambda reference: reference.location)
    return References(tuple(found), caveats=tuple(caveats))


def _unread(program: Program, file: str) -> tuple[str, ...]:
    files = program.files
    skipped = sorted(path for path in files.skipped if language_of(path) and language_of(path) == language_of(file))
    if not skipped:
        return ()
    first = file if file in skipped else skipped[0]
    others = f"; nor were {len(skipped) - 1} more files" if len(skipped) > 1 else ""
    return (f"{files.relative(first)} was not searched ({files.skipped[first]}){others}",)
