"""What the analysis thread does when nobody is waiting."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from seamline_lsp.client import Client
from seamline_lsp.features.diagnostics import diagnostics_by_uri
from seamline_lsp.session import Session


class Background:
    def __init__(self, session: Session, client: Client) -> None:
        self._session, self._client = session, client
        self._problems: set[str] = set()
        self._announced: object = None

    def steps(self) -> Iterator[None]:
        """It may be dropped at any point and started again."""
        if not self._session.is_loaded:
            return
        self._show_setting_problems()
        try:
            yield from self._index()
            self._announce()
            yield
            self._publish_diagnostics()
        except Exception as error:
            self._client.end_progress()
            self._client.fault("indexing", error)

    def _show_setting_problems(self) -> None:
        problems = list(map(str, self._session.workspace.setting_problems))
        for problem in problems:
            if problem not in self._problems:
                self._client.warn(f"Seamline left out a setting. {problem}")
        self._problems = set(problems)

    def _index(self) -> Iterator[None]:
        workspace = self._session.workspace
        is_first = workspace.status.state != "ready"
        for progress in workspace.index():
            if is_first:
                self._client.progress(progress.stage, progress.done, progress.total)
            yield
        self._client.end_progress()

    def _announce(self) -> None:
        session = self._session
        state = (session.workspace, session.workspace.analysis.memo.revision)
        if state != self._announced:
            self._announced = state
            self._client.notify("seamline/graphChanged", session.status())
            if session.supports("workspace.code_lens.refresh_support"):
                self._client.request(types.WORKSPACE_CODE_LENS_REFRESH)
            if session.supports("workspace.inlay_hint.refresh_support"):
                self._client.request(types.WORKSPACE_INLAY_HINT_REFRESH)

    def _publish_diagnostics(self) -> None:
        session = self._session
        before, session.diagnostics = session.diagnostics, diagnostics_by_uri(session)
        # What is withdrawn goes first: opening a file may change only the spelling of its URI.
        for uri in [*(before.keys() - session.diagnostics.keys()), *session.diagnostics]:
            found = session.diagnostics.get(uri, [])
            if found != before.get(uri):
                self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, types.PublishDiagnosticsParams(uri, found))
