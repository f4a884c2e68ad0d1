"""The event loop's side: it turns messages into work for the analysis thread, and never waits for that work."""

from __future__ import annotations

import asyncio
import json
import os
import sys
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcInternalError
from pygls.lsp.server import LanguageServer

import seamline
from seamline.workspace import analysis_thread
from seamline_lsp import plain_actions
from seamline_lsp.background import Background
from seamline_lsp.client import Client
from seamline_lsp.features import (
    completion,
    custom,
    diagnostics,
    hierarchy,
    hover,
    impact,
    lenses,
    navigation,
    rename,
    symbols,
)
from seamline_lsp.features.feature import Feature, Later
from seamline_lsp.folders import Folders
from seamline_lsp.process import when_gone
from seamline_lsp.protocol import Protocol
from seamline_lsp.scheduler import Scheduler
from seamline_lsp.session import Session
from seamline_lsp.watching import Watcher, matters

_MODULES = (completion, custom, diagnostics, hierarchy, hover, impact, lenses, navigation, rename, symbols)
_FEATURES = [feature for module in _MODULES for feature in module.FEATURES]
_SECTION = "seamline"
_CLOSING_SECONDS = 5
# The loop needs the interpreter's lock several times for each message, and waits this long each time.
_SWITCH_SECONDS = 0.001


class Server(LanguageServer):
    protocol: Protocol
    _client: Client
    _session: Session
    _background: Background

    def __init__(self, editor_pid: int | None) -> None:
        super().__init__("seamline", seamline.__version__, protocol_cls=Protocol)
        self._editor_pid = editor_pid
        self._scheduler = Scheduler(lambda: self._background.steps())
        self._folders = Folders(())
        self._watcher: Watcher | None = None
        self._is_started = False
        self._load_failure: BaseException | None = None
        change = self._scheduler.change
        handlers: dict[str, Callable[[Any], object]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.TEXT_DOCUMENT_DID_OPEN: lambda params: change(lambda: self._session.opened(params.text_document)),
            types.TEXT_DOCUMENT_DID_CHANGE: lambda params: change(lambda: self._session.edited(params)),
            types.TEXT_DOCUMENT_DID_CLOSE: lambda params: change(
                lambda: self._session.closed(params.text_document.uri)
            ),
            types.TEXT_DOCUMENT_DID_SAVE: lambda params: self._changed_on_disk([params.text_document.uri]),
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda params: self._changed_on_disk(
                [event.uri for event in params.changes]
            ),
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._folders_changed,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._settings_changed,
            "seamline/status": lambda _: self._session.status(),
        }
        self.protocol.declare("seamline/status", custom.NoParams)
        for method, handler in handlers.items():
            self._handle(method, handler)
        for feature in _FEATURES:
            self._serve(feature)

    def end(self) -> NoReturn:
        """Leaves without tearing down the interpreter, which takes seconds on a large workspace."""
        if self._is_started:
            with suppress(Exception):
                self._scheduler.abandon_requests()
                self._scheduler.change(self._session.close).result(_CLOSING_SECONDS)
        os._exit(0 if self.protocol.was_shut_down else 1)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls has logged it, and would also raise a dialog."""
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            self.protocol.refuse_unreadable(error)

    # Requests

    def _handle(self, method: str, handler: Callable[[Any], object]) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.feature(method)(lambda params: handler(params))

    def _serve(self, feature: Feature) -> None:
        async def handler(params: Any) -> object:  # pygls cancels only async handlers
            result = await self._ask(feature.answer, params, feature.patient)
            if isinstance(result, Later):
                return await self._ask(result.answer, await asyncio.to_thread(result.wait), feature.patient)
            return result

        if feature.params:
            self.protocol.declare(feature.method, feature.params)
        self.feature(feature.method, feature.options)(handler)

    async def _ask(self, answer: Callable[[Session, Any], object], params: object, patient: bool) -> object:
        def work() -> object:
            if self._load_failure:
                raise JsonRpcInternalError(f"the workspace could not be read: {self._load_failure!r}")
            return self._session.as_json(answer(self._session, params))

        return await asyncio.wrap_future(self._scheduler.ask(work, patient=patient))

    # Starting

    def _initialize(self, params: types.InitializeParams) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        self._session = Session(params.capabilities, getattr(encoding, "value", encoding), self._scheduler)
        self._client = Client(self, shows_progress=self._session.supports("window.work_done_progress"))
        self._session.warn = self._client.warn
        self._background = Background(self._session, self._client)
        plain_actions.prepare_for(self._session, self)
        named = [folder.uri for folder in params.workspace_folders or ()] or [self.workspace.root_uri or ""]
        self._load(Folders(named), _ours(params.initialization_options) or {})
        analysis_thread(self._scheduler.run)
        self._is_started = True
        when_gone(self._editor_pid or params.process_id or 0, self.end)

    def _initialized(self, _: object) -> None:
        registrations = []
        if self._session.supports("workspace.did_change_watched_files.dynamic_registration"):
            # In VS Code the renaming of a folder reaches only this pattern.
            watchers = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            registrations.append(types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers))
        if self._session.supports("workspace.did_change_configuration.dynamic_registration"):
            method, options = types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"section": _SECTION}
            registrations.append(types.Registration("settings", method, options))
        if registrations:
            self.client_register_capability(types.RegistrationParams(registrations))
        self._pull_settings()

    def _load(self, folders: Folders, settings: Mapping[str, Any] | None = None) -> None:
        self._folders = folders
        if self._watcher:
            self._watcher.stop()
        if folders.roots and not self._session.supports("workspace.did_change_watched_files.dynamic_registration"):
            self._watcher = Watcher(folders.roots, self._changed_on_disk, self._client.warn)
        self._scheduler.change(lambda: self._session.load(folders, settings)).add_done_callback(self._loaded)

    def _loaded(self, loading: Future[None]) -> None:
        self._load_failure = loading.exception()
        if self._load_failure:
            self._client.fault("the reading of the workspace", self._load_failure)

    # Changes

    def _folders_changed(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = ([folder.uri for folder in some] for some in (params.event.added, params.event.removed))
        self._load(self._folders.changed(added, removed))

    def _changed_on_disk(self, uris: Collection[str]) -> None:
        folders = self._folders
        files = [file for file in map(folders.file, uris) if matters(folders, file)]
        if files:
            self._scheduler.change(lambda: self._session.changed_on_disk(files))

    def _settings_changed(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and _SECTION in params.settings:
            self._configure(params.settings)
        else:
            self._pull_settings()

    def _pull_settings(self) -> None:
        if self._session.supports("workspace.configuration"):
            wanted = types.ConfigurationParams([types.ConfigurationItem(section=_SECTION)])
            self.workspace_configuration(wanted, lambda replies: self._configure(replies and replies[0]))

    def _configure(self, sent: object) -> None:
        if (settings := _ours(sent)) is not None:
            self._scheduler.change(lambda: self._session.configure(settings))


def _ours(sent: object) -> Mapping[str, Any] | None:
    """Our section, whether or not it comes wrapped in its name. `server` and `trace` are the editor plugin's."""
    section = sent.get(_SECTION, sent) if isinstance(sent, dict) else None
    if not isinstance(section, dict):
        return None
    return {key: value for key, value in section.items() if key not in ("server", "trace") and value is not None}
