"""What the server tells the editor unasked."""

from __future__ import annotations

import asyncio
import logging
import uuid
from collections.abc import Callable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

_log = logging.getLogger(__name__)


class Client:
    """Made on the event loop. Any thread may call it: the messages are sent from the loop, in order."""

    def __init__(self, server: LanguageServer, *, shows_progress: bool) -> None:
        self._server, self._shows_progress = server, shows_progress
        self._loop = asyncio.get_running_loop()
        self._last_report: tuple[str, int] | None = None
        self._token: str | None = None
        self._has_begun = False
        self._faults: set[str] = set()

    def notify(self, method: str, params: object) -> None:
        self._soon(self._server.protocol.notify, method, params)

    def request(self, method: str, params: object = None) -> None:
        """For those whose reply is only an acknowledgement."""
        self._soon(self._server.protocol.send_request, method, params)

    def warn(self, message: str) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(types.MessageType.Warning, message))

    def fault(self, during: str, error: BaseException) -> None:
        """A fault of ours. It may recur at every keystroke, so the user hears of it once."""
        message = f"Seamline failed during {during}: {error!r}. Its log has the details."
        if message not in self._faults:
            self._faults.add(message)
            _log.error("%s failed", during, exc_info=error)
            self.warn(message)

    def progress(self, stage: str, done: int, total: int) -> None:
        """It never goes backwards, though the work behind it starts again after each interruption."""
        report = (stage, 100 * done // total if total else 0)
        last = self._last_report
        if self._shows_progress and report != last and (not last or report[1] >= last[1]):
            self._last_report = report
            self._soon(self._report, *report)

    def end_progress(self) -> None:
        if self._last_report:
            self._last_report = None
            self._soon(self._end)

    def _report(self, stage: str, percentage: int) -> None:
        bars = self._server.work_done_progress
        if self._token is None:
            token = self._token = str(uuid.uuid4())
            bars.create(token, lambda _: self._begin(token, stage))
        elif self._has_begun:
            bars.report(self._token, types.WorkDoneProgressReport(message=stage, percentage=percentage))

    def _begin(self, token: str, stage: str) -> None:
        bars = self._server.work_done_progress
        bars.begin(token, types.WorkDoneProgressBegin("Seamline: indexing", message=stage, percentage=0))
        self._has_begun = token == self._token
        if not self._has_begun:  # the work ended before the editor replied
            bars.end(token, types.WorkDoneProgressEnd())

    def _end(self) -> None:
        if self._token and self._has_begun:
            self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
        self._token, self._has_begun = None, False

    def _soon(self, send: Callable[..., object], *arguments: object) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(send, *arguments)
