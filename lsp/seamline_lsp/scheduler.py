"""The order of work on the analysis thread, the only one that touches the workspace."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

from seamline.base.memo import Cancelled

Result = TypeVar("Result")
_QUIET_SECONDS = 0.2  # after a change, before the background starts again
_BREATH_SECONDS = 0.01  # after a request, since the next often follows at once
_log = logging.getLogger(__name__)


class _Job:
    def __init__(self, work: Callable[[], Any], *, is_change: bool = False) -> None:
        self.work, self.is_change = work, is_change
        self.future: Future[Any] = Future()
        self.is_dropped = False  # cheaper to poll than the future, which takes a lock
        self.future.add_done_callback(lambda _: setattr(self, "is_dropped", True))


class Scheduler:
    """Changes and requests run in order of arrival. Then patient requests, newest first, and last the background.

    The last two give way at once to whatever arrives, and start again later: the workspace keeps what they had
    finished.
    """

    def __init__(self, background: Callable[[], Iterator[object]]) -> None:
        self._background = background
        self._steps: Iterator[object] | None = None
        self._is_background_due = False
        self._not_before = 0.0
        self._urgent: deque[_Job] = deque()
        self._patient: deque[_Job] = deque()
        self._arrival = threading.Condition()
        self._running: _Job | None = None
        self._gives_way = self._has_news = False

    def change(self, work: Callable[[], object]) -> Future[Any]:
        """It is never cancelled. Unless it returns False, the background then starts anew."""
        return self._submit(self._urgent, _Job(work, is_change=True))

    def ask(self, work: Callable[[], Result], *, patient: bool = False) -> Future[Result]:
        """Cancelling the future stops the work, even once it has begun."""
        return self._submit(self._patient if patient else self._urgent, _Job(work))

    def abandon_requests(self) -> None:
        with self._arrival:
            jobs = [self._running, *self._urgent, *self._patient]
        for job in jobs:
            if job and not job.is_change:
                job.is_dropped = True

    def should_stop(self) -> bool:
        """Polled by the work that is running."""
        job = self._running
        if job is None:
            return bool(self._urgent or self._patient)
        return (job.is_dropped and not job.is_change) or (self._gives_way and self._has_news)

    def run(self) -> None:
        while True:
            self._running = job = self._next()
            if job is None:
                self._step()
            elif job.is_change or not job.is_dropped:
                self._do(job)

    def _submit(self, lane: deque[_Job], job: _Job) -> Future[Any]:
        with self._arrival:
            lane.append(job)
            self._has_news = True
            self._arrival.notify()
        return job.future

    def _next(self) -> _Job | None:
        """None stands for a step of the background."""
        with self._arrival:
            while not self._urgent and not self._patient:
                wait = self._not_before - time.monotonic() if self._is_background_due else None
                if wait is not None and wait <= 0:
                    return None
                self._arrival.wait(wait)
            self._gives_way, self._has_news = not self._urgent, False
            return self._urgent.popleft() if self._urgent else self._patient.pop()

    def _do(self, job: _Job) -> None:
        result = None
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                result = job.work()
            except Cancelled:
                if not job.is_dropped:
                    with self._arrival:
                        self._patient.appendleft(job)
            except BaseException as error:  # a native library's panic is no Exception, and must not end this thread
                if job.is_change:
                    _log.exception("a change could not be applied")
                job.future.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))
            else:
                job.future.set_result(result)
        pause = _BREATH_SECONDS
        if job.is_change and result is not False:
            pause = _QUIET_SECONDS if self._not_before else 0
            self._steps, self._is_background_due = None, True
        self._not_before = max(self._not_before, time.monotonic() + pause)

    def _step(self) -> None:
        steps = self._steps = self._steps or self._background()
        try:
            next(steps)
        except Cancelled:
            self._steps = None
        except StopIteration:
            self._is_background_due = False
        except BaseException:
            _log.exception("the background work failed")
            self._is_background_due = False
