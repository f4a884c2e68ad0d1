"""What the analysis thread knows: the workspace, the open documents, and how the client counts positions."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any, TypeVar

from lsprotocol import types
from msgspec import Struct

from seamline.answers.shapes import StatusAnswer
from seamline.base.anchors import Place
from seamline.base.memo import Cancelled
from seamline.workspace import Position, Workspace
from seamline_lsp.buffers import Buffer, Encoding
from seamline_lsp.folders import Folders, uri_of
from seamline_lsp.scheduler import Scheduler

Result = TypeVar("Result")
_BOM = "\ufeff"
_PATIENCE_SECONDS = 1.5


class Session:
    """For the analysis thread, but for `supports` and `status`. A change returns False if it changed nothing."""

    workspace: Workspace

    def __init__(self, capabilities: types.ClientCapabilities, encoding: str, scheduler: Scheduler) -> None:
        self.capabilities = capabilities
        self.buffers: dict[str, Buffer] = {}
        self.diagnostics: dict[str, list[types.Diagnostic]] = {}  # as last published, by URI
        self.folders = Folders(())
        self.is_loaded = False
        self.warn: Callable[[str], None] = lambda _: None  # shows a message in the editor
        self._encoding = Encoding(encoding)
        self._scheduler = scheduler
        self._settings: Mapping[str, Any] = {}

    def supports(self, capability: str) -> bool:
        """For a dotted path into `ClientCapabilities`."""
        top: object = self.capabilities
        return bool(reduce(lambda at, name: getattr(at, name, None), capability.split("."), top))

    def status(self) -> dict[str, object]:
        status = self.workspace.status if self.is_loaded else StatusAnswer()
        skipped = [{"uri": uri_of(one.file), "reason": one.reason} for one in status.skipped]
        return {**self.as_json(status), "skipped": skipped}

    def unless_slow(self, work: Callable[[], Result]) -> Result | None:
        """For a hover's extras: Neovim shows no hover until every server has answered. Slow work goes on later."""
        deadline, should_stop = time.monotonic() + _PATIENCE_SECONDS, self._scheduler.should_stop
        self.workspace.cancel_when(lambda: should_stop() or time.monotonic() > deadline)
        try:
            return work()
        except Cancelled:
            if should_stop():
                raise
            self._scheduler.ask(work, patient=True)
            return None
        finally:
            self.workspace.cancel_when(should_stop)

    # Changes

    def load(self, folders: Folders, settings: Mapping[str, Any] | None = None) -> None:
        self.close()
        self.folders, self._settings = folders, self._settings if settings is None else settings
        self.workspace = Workspace(folders.roots, self._settings)
        self.workspace.cancel_when(self._scheduler.should_stop)
        self.is_loaded = True
        self.buffers = {folders.file(buffer.uri): buffer for buffer in self.buffers.values()}
        for file, buffer in self.buffers.items():
            self.workspace.set_buffer(file, buffer.text)

    def close(self) -> None:
        if self.is_loaded:
            self.is_loaded = False
            self.workspace.close()

    def configure(self, settings: Mapping[str, Any]) -> bool:
        if settings == self._settings:
            return False
        self._settings = settings
        self.workspace.configure(settings)
        return True

    def opened(self, document: types.TextDocumentItem) -> bool:
        if file := self.file(document.uri):
            self.buffers[file] = Buffer(document.uri, document.version, document.text)
            self.workspace.set_buffer(file, document.text)
        return bool(file)

    def edited(self, params: types.DidChangeTextDocumentParams) -> bool:
        file = self.file(params.text_document.uri)
        if buffer := self.buffers.get(file):
            buffer.apply(params.content_changes, self._encoding)
            buffer.version = params.text_document.version
            self.workspace.set_buffer(file, buffer.text)
        return bool(buffer)

    def closed(self, uri: str) -> bool:
        file = self.file(uri)
        if buffer := self.buffers.pop(file, None):
            self.workspace.set_buffer(file, None)
        return bool(buffer)

    def changed_on_disk(self, files: Collection[str]) -> bool:
        """A log or a build's output may change all the time, and must not keep restarting the indexing."""
        workspace = self.workspace
        before = (workspace.analysis.memo.revision, workspace.setting_problems)
        workspace.changed_on_disk(files)
        return (workspace.analysis.memo.revision, workspace.setting_problems) != before

    # From the client's terms

    def file(self, uri: str) -> str:
        return self.folders.file(uri)

    def position(self, uri: str, at: types.Position) -> Position:
        file = self.file(uri)
        units = max(0, at.character - self._hidden_units(file, at.line))
        return Position(file, at.line, self._encoding.column(self.workspace.line(file, at.line), units))

    # To the client's terms

    def uri(self, file: str) -> str:
        buffer = self.buffers.get(file)
        return buffer.uri if buffer else uri_of(file)

    def range(self, place: Place) -> types.Range:
        start, end = self._characters(place)
        return types.Range(types.Position(place.line, start), types.Position(place.end_line, end))

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(place.file), self.range(place))

    def as_json(self, answer: Any) -> Any:
        """An answer of the workspace, with each `Place` as a `Location`. Anything else is left as it is."""
        if type(answer) is Place:
            start, end = self._characters(answer)
            span = {
                "start": {"line": answer.line, "character": start},
                "end": {"line": answer.end_line, "character": end},
            }
            return {"uri": self.uri(answer.file), "range": span}
        if isinstance(answer, Struct):
            names = zip(answer.__struct_encode_fields__, answer.__struct_fields__, strict=True)
            return {key: self.as_json(getattr(answer, name)) for key, name in names}
        if isinstance(answer, tuple | list):
            return [self.as_json(one) for one in answer]
        return answer

    def _characters(self, place: Place) -> tuple[int, int]:
        file = place.file
        return self._units(file, place.line, place.column), self._units(file, place.end_line, place.end_column)

    def _units(self, file: str, line: int, column: int) -> int:
        return self._hidden_units(file, line) + self._encoding.units(self.workspace.line(file, line)[:column])

    def _hidden_units(self, file: str, line: int) -> int:
        """The workspace drops a BOM. A client that sends one counts it."""
        buffer = self.buffers.get(file)
        return self._encoding.units(_BOM) if not line and buffer and buffer.text.startswith(_BOM) else 0
