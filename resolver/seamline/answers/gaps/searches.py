"""Where the search for requests, or for models, was cut short."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.answers.gaps.routes import CODE_OF_CAUSE
from seamline.answers.gaps.shapes import Gap, counted
from seamline.base.anchors import Anchor
from seamline.boundaries.http.clients import sites_of
from seamline.boundaries.sql.tables import models
from seamline.domain.facts import Failure, Loss, Request
from seamline.index.client_entry_points import client_entry_points, client_files
from seamline.index.requests import requests_of
from seamline.rules.analysis import Analysis


def search_gaps(analysis: Analysis) -> Iterator[Gap]:
    exhausted: list[Anchor] = []
    problems: dict[Failure | Loss, None] = {}
    for file in client_files(analysis):
        for entry in () if analysis.files.is_test(file) else client_entry_points(analysis, file):
            outcome = requests_of(analysis, entry)
            sites = sites_of(analysis, entry) if outcome.of(Request) else ()
            is_cut_short = outcome.exhausted or any(site.linked.is_cut_short for site in sites)
            exhausted += [Anchor(entry.file, entry.unit, 0)] if is_cut_short else []
            problems.update(dict.fromkeys(outcome.of(Failure)))
            problems.update((loss, None) for loss in outcome.of(Loss) if loss.subject == "requests")
    if exhausted:
        message = (
            f"the evaluation budget ran out in {counted(len(exhausted), 'function')}: requests may be missing there"
        )
        yield Gap("budget", message, analysis.place(exhausted[0]), len(exhausted))
    by_message: dict[str, list[Failure | Loss]] = {}
    for problem in problems:
        by_message.setdefault(problem.message, []).append(problem)
    for message, (first, *others) in by_message.items():
        code = CODE_OF_CAUSE.get(first.cause, "unresolved-requests") if isinstance(first, Loss) else "fault"
        yield Gap(code, f"requests may be missing: {message}", analysis.place(first.at), 1 + len(others))
    for failure in dict.fromkeys(models(analysis).failures):
        yield Gap("fault", f"models may be missing: {failure.message}", analysis.place(failure.at))
