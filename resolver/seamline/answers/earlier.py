"""The workspace as it was: at a git revision, or before the unsaved edits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from msgspec import to_builtins

from seamline.index.project import IndexedProject
from seamline.rules.analysis import Analysis
from seamline.source.history import changed_since

OldTexts = dict[str, str | None]
"""For each file that differs now, its earlier text; None if it is new."""


def texts_at_revision(analysis: Analysis, revision: str, wanted: Callable[[str], bool] = lambda _: True) -> OldTexts:
    """Unsaved and untracked files count. Raises `HistoryError`."""
    files = analysis.files
    unsaved = set(filter(files.is_open, files.sources()))
    old = {path: text for root in files.roots for path, text in changed_since(root, revision, unsaved, wanted).items()}
    return _differing(analysis, old)


def texts_on_disk(analysis: Analysis, wanted: Callable[[str], bool]) -> OldTexts:
    files = analysis.files
    saved = {path: files.saved_text(path) for path in files.sources() if files.is_open(path) and wanted(path)}
    return _differing(analysis, {path: text.decode() for path, text in saved.items() if text is not None})


def _differing(analysis: Analysis, old: OldTexts) -> OldTexts:
    return {path: text for path, text in old.items() if text is None or text.encode() != analysis.files.text(path)}


@contextmanager
def analysis_before(analysis: Analysis, old: OldTexts) -> Iterator[Analysis]:
    """A second analysis, with the same settings. It shares the disk cache, so unchanged files are not parsed again."""
    before = IndexedProject(analysis.files.roots, analysis.rules)
    with closing(before.store):
        before.memo.cancelled = analysis.memo.cancelled
        before.files.scan(to_builtins(analysis.files.settings))
        for path, text in old.items():
            before.files.set_buffer(path, text or "")
        yield before
