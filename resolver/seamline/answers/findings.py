"""`check`: everything that is certainly wrong, from each source of findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec.structs import replace

from seamline.answers.broken.report import broken_requests, withheld_findings
from seamline.answers.earlier import analysis_before, texts_at_revision
from seamline.answers.finding_shapes import Finding, FindingsAnswer
from seamline.answers.gaps.caveats import route_caveats
from seamline.answers.gaps.shapes import counted
from seamline.answers.graph import evidence
from seamline.answers.shadowing import shadowed_routes
from seamline.answers.silencing import is_silenced
from seamline.rules.analysis import Analysis


def findings(analysis: Analysis, file: str | None = None, *, with_history: bool = False) -> FindingsAnswer:
    """Of one file, or of the workspace.

    `with_history` lets fixes follow a route that was renamed since the last save or commit. That reads the old routes,
    which is too slow for every keystroke.
    """
    raised = [*broken_requests(analysis, file, with_history=with_history)]
    raised += (finding for source in _SOURCES for finding in source(analysis))
    shown = (
        finding
        for finding in dict.fromkeys(raised)
        if file in (None, finding.location.file) and not is_silenced(analysis, finding.code, [finding.location])
    )
    withheld = withheld_findings(analysis)
    notes = (f"{counted(group.count, 'finding')} withheld: {group.reason}" for group in withheld)
    ordered = sorted(shown, key=lambda finding: (finding.location, finding.message))
    return FindingsAnswer(tuple(ordered), withheld, caveats=(*notes, *route_caveats(analysis)))


def findings_since(analysis: Analysis, revision: str) -> FindingsAnswer:
    """Those that the revision did not have. One that has only moved is not new. Raises `HistoryError`."""
    old_texts, answer = texts_at_revision(analysis, revision), findings(analysis, with_history=True)
    if not old_texts or not answer.findings:
        return replace(answer, findings=())
    with analysis_before(analysis, old_texts) as before:
        old = findings(before).findings
    new = answer.findings
    for key in (attrgetter("identity", "location.file"), attrgetter("identity")):
        new, old = _unmatched(new, old, key), _unmatched(old, new, key)
    return replace(answer, findings=new)


def _unmatched(
    these: Sequence[Finding], others: Sequence[Finding], key: Callable[[Finding], object]
) -> tuple[Finding, ...]:
    """Each of `others` cancels one of `these` that has its key."""
    left = Counter(map(key, others))
    unmatched = []
    for finding in these:
        left[key(finding)] -= 1
        unmatched += [finding] if left[key(finding)] < 0 else []
    return tuple(unmatched)


def _field_findings(analysis: Analysis) -> Iterator[Finding]:
    from seamline.answers.fields.findings import field_findings  # or a server's start would wait for it

    return field_findings(analysis)


def _proxy_bypasses(analysis: Analysis) -> Iterator[Finding]:
    sources = (source for library in analysis.rules.libraries for source in library.bypass_sources)
    for bypass in (bypass for source in sources for bypass in source(analysis)):
        related = evidence(analysis, [bypass.advice] if bypass.advice else [])
        yield Finding("proxy-bypass", bypass.fault.text, analysis.place(bypass.fault.at), None, related)


_SOURCES: tuple[Callable[[Analysis], Iterable[Finding]], ...] = (shadowed_routes, _field_findings, _proxy_bypasses)
