"""The façade: apply changes, ask questions. It is for one thread, but for `status` and `cancelled`."""

from __future__ import annotations

import gc
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct

from seamline.answers import listings, subjects, trace
from seamline.answers.export import export
from seamline.answers.handler import callers_of, handler_answer, handler_at
from seamline.answers.setting_problems import setting_problems
from seamline.answers.shapes import (
    Caller,
    GraphAnswer,
    HandlerAnswer,
    ModelsAnswer,
    RoutesAnswer,
    Skipped,
    StatusAnswer,
    TablesAnswer,
)
from seamline.answers.tables import tables_at
from seamline.base.anchors import Anchor, Place
from seamline.base.memo import Cancelled
from seamline.base.stack import run_deep
from seamline.boundaries.http import clients, cursor
from seamline.boundaries.http.folding import outline_of
from seamline.boundaries.http.routes import route_table
from seamline.boundaries.named.sites import named_files, named_sites
from seamline.boundaries.sql.tables import models
from seamline.index.client_entry_points import client_files_in_turn, likely_test_clients, real_client_files
from seamline.index.prefetch import other_scripts, prefetch_servers, prefetch_tests
from seamline.index.project import IndexedProject
from seamline.index.stored_routes import store_routes, work_out_routes
from seamline.libraries.catalogue import all_rules
from seamline.rules.analysis import Analysis
from seamline.semantics.program import parsed
from seamline.source.cache import code_version, key_of
from seamline.source.settings import Problem, Settings
from seamline.source.stored_results import StoredResults
from seamline.syntax import units
from seamline.syntax.store import parser_version

_CHANGES_BETWEEN_TIDYING = 300
_STACK_BYTES = 256 * 1024 * 1024


class Position(Struct, frozen=True):
    """0-based; the column counts code points."""

    file: str
    line: int
    column: int


class Progress(Struct, frozen=True):
    stage: str
    done: int = 0
    total: int = 0


def analysis_thread(work: Callable[[], object]) -> threading.Thread:
    """Start a thread with room for deep syntax and long chains of queries. A workspace is used from one."""
    gc.set_threshold(50_000, 50, 1_000)  # most of what is allocated is kept
    before = threading.stack_size(_STACK_BYTES)
    thread = threading.Thread(target=run_deep, args=(work,), name="analysis", daemon=True)
    thread.start()
    threading.stack_size(before)
    return thread


class Workspace:
    """Paths are absolute, with forward slashes. Any question may be asked at any time: `index` only prepares."""

    def __init__(
        self, roots: Sequence[str], client_settings: Mapping[str, Any] | None = None, *, lasting: bool = True
    ) -> None:
        """One that is not `lasting` answers one question: it parses nothing for later ones, and takes no changes."""
        self.analysis = IndexedProject(roots, all_rules())
        if not lasting:
            key = key_of(b"results", code_version(""), parser_version(), repr(tuple(roots)).encode())
            self.analysis.stored_results = StoredResults(self.analysis.files, self.analysis.cache, key)
        self.analysis.files.scan(client_settings or {}, partial(prefetch_servers, self.analysis))
        self.status = StatusAnswer()
        self._routes_stored_at: int | None = None
        self._tidied_at = 0
        self._is_lasting, self._has_prefetched = lasting, False
        self.analysis.store.prefetch(real_client_files(self.analysis))

    def close(self) -> None:
        self.cancel_when(lambda: True)  # routes that are out of date are not worth the wait
        with suppress(Cancelled):
            self._store_routes()
        if self.analysis.stored_results:
            self.analysis.stored_results.save()
        self.analysis.store.close()

    def _store_routes(self) -> None:
        if self._routes_stored_at != self.analysis.memo.revision:
            store_routes(self.analysis)
            self._routes_stored_at = self.analysis.memo.revision

    def cancel_when(self, cancelled: Callable[[], bool]) -> None:
        """Work stops with `memo.Cancelled` once this holds. What was finished is kept."""
        self.analysis.memo.cancelled = cancelled

    # Changes

    def set_buffer(self, file: str, text: str | None) -> None:
        """Unsaved contents; None goes back to the disk's."""
        self.analysis.files.set_buffer(file, text)

    def changed_on_disk(self, paths: Collection[str]) -> None:
        """Files or whole folders were created, changed or deleted."""
        self.analysis.files.changed_on_disk(paths)

    def configure(self, client_settings: Mapping[str, Any]) -> None:
        self.analysis.files.configure(client_settings)

    @property
    def settings(self) -> Settings:
        return self.analysis.files.settings

    @property
    def setting_problems(self) -> tuple[Problem, ...]:
        return setting_problems(self.analysis)

    def index(self) -> Iterator[Progress]:
        """Work out routes, models and requests in small steps, then refresh `status`. After a change, start it anew."""
        analysis = self.analysis
        yield Progress("routes")
        if analysis.stored_results:
            self._recall_results(analysis.stored_results)
        else:
            work_out_routes(analysis)
        route_table(analysis)
        if self._routes_stored_at is None:  # also now, in case the process is killed
            self._store_routes()
        yield Progress("models")
        models(analysis)
        yield Progress("tests")
        analysis.files.index_all()
        if not self._has_prefetched:
            prefetch_tests(analysis, everything=self._is_lasting)
            self._has_prefetched = True
        counts: dict[Anchor, str] = {}
        faults: dict[str, str] = {}
        total = len(real_client_files(analysis)) + len(likely_test_clients(analysis))
        for done, file in enumerate(client_files_in_turn(analysis)):
            yield Progress("requests", min(done, total), total)
            try:
                counts.update(clients.statuses_from(analysis, file))
            except Exception as error:  # one file's fault must not keep the workspace from becoming ready
                if analysis.strict:
                    raise
                faults[file] = f"its requests could not be analysed: {error!r}"
        for file in named_files(analysis):
            yield Progress("requests", total, total)
            counts.update((site.at, site.linked.links[0].status) for site in named_sites(analysis, file))
        for file in other_scripts(analysis) if self._is_lasting else ():  # to list those that the parser refuses
            yield Progress("requests", total, total)
            parsed(analysis, file)
        workers = analysis.store.workers
        reasons = faults | workers.interrupted | workers.crashed | analysis.files.skipped
        skipped = tuple(Skipped(*one) for one in sorted(reasons.items()))
        if self._is_lasting:
            self._tidy()
        self.status = StatusAnswer("ready", len(analysis.files.sources()), skipped, dict(Counter(counts.values())))

    def _recall_results(self, results: StoredResults) -> None:
        """The routes are among them, entry point by entry point, and are not stored whole as well."""
        self.analysis.trusts_stored_routes, self._routes_stored_at = False, self.analysis.memo.revision
        self.analysis.memo.seal()
        results.load(self.analysis)

    def _tidy(self) -> None:
        """Get ready for edits, and drop what earlier ones left behind."""
        memo = self.analysis.memo
        memo.link()
        if memo.revision > self._tidied_at + _CHANGES_BETWEEN_TIDYING:
            self._tidied_at = memo.revision
            for by_content in (units.unpack, units.numbered, outline_of):
                by_content.cache_clear()
        if memo.sweep():
            gc.collect()

    # Questions

    def line(self, file: str, number: int) -> str:
        return self.analysis.files.lines(file).line(number)

    def locate(self, at: Position) -> tuple[Analysis, str, int]:
        """The arguments with which the queries in `answers` take a position."""
        return self.analysis, at.file, self.analysis.files.lines(at.file).offset(at.line, at.column)

    def handler(self, at: Position) -> HandlerAnswer:
        return handler_at(*self.locate(at))

    def definition(self, at: Position) -> list[Place]:
        """Nothing on the project's own identifiers: those belong to the language's own server."""
        selection = cursor.select(*self.locate(at))
        if selection.requests and selection.is_ours:
            return [target.location for target in handler_answer(self.analysis, selection).targets]
        from seamline.answers.fields.navigation import server_fields_at  # slow to load, and seldom needed

        named = subjects.sql_table_at(*self.locate(at))
        return [self.analysis.place(named[1].at)] if named and named[1] else server_fields_at(*self.locate(at))

    def tables(self, at: Position) -> TablesAnswer:
        return tables_at(*self.locate(at))

    def callers(self, at: Position) -> list[Caller]:
        """The client sites of the handler or route that is named here."""
        routes = subjects.routes_named_at(*self.locate(at))
        return callers_of(self.analysis, routes) if routes else []

    def trace(self, at: Position, direction: trace.Direction = "down") -> GraphAnswer:
        return trace.trace_at(*self.locate(at), direction)

    def trace_url(self, pasted: str) -> GraphAnswer:
        return trace.trace_url(self.analysis, pasted)

    def trace_table(self, name: str) -> GraphAnswer:
        return trace.trace_table(self.analysis, name)

    def routes(self, *, with_guards: bool = False) -> RoutesAnswer:
        return listings.routes_answer(self.analysis, with_guards=with_guards)

    def models(self) -> ModelsAnswer:
        return listings.models_answer(self.analysis)

    def export(self) -> GraphAnswer:
        return export(self.analysis)
