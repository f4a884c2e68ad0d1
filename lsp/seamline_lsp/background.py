"""What the analysis thread does when nobody is waiting."""

from __future__ import annotations

from collections.abc import Iterator

from seamline_lsp.client import Client
from seamline_lsp.session import Session


class Background:
    def __init__(self, session: Session, client: Client) -> None:
        self._session, self._client = session, client
        self._problems: set[str] = set()

    def steps(self) -> Iterator[None]:
        """It may be dropped at any point and started again."""
        if not self._session.is_loaded:
            return
        self._show_setting_problems()
        yield from self._index()

    def _show_setting_problems(self) -> None:
        problems = list(map(str, self._session.workspace.setting_problems))
        for problem in problems:
            if problem not in self._problems:
                self._client.warn(f"Seamline left out a setting. {problem}")
        self._problems = set(problems)

    def _index(self) -> Iterator[None]:
        workspace = self._session.workspace
        is_first = workspace.status.state != "ready"
        try:
            for progress in workspace.index():
                if is_first:
                    self._client.progress(progress.stage, progress.done, progress.total)
                yield
        except Exception as error:
            self._client.end_progress()
            self._client.fault("indexing", error)
        self._client.end_progress()
