"""One question put to a workspace, on the analysis thread."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, TypeVar

from seamline.cli.inputs import InputError, absolute_roots
from seamline.cli.locations import Locations
from seamline.cli.output import warn

if TYPE_CHECKING:
    from seamline.workspace import Progress, Workspace

T = TypeVar("T")
# A finished run is young garbage. Nearly all that outlives it is needed until the answer, and then the process ends.
_YOUNG_OBJECTS_ONLY = (100_000, 1 << 30, 1 << 30)


def open_workspace(roots: Sequence[str]) -> Workspace:
    """Refuses a bad setting: a script has nobody to read a warning. The caller closes the workspace."""
    from seamline.workspace import Workspace

    workspace = Workspace(roots, lasting=False)
    problems = workspace.setting_problems
    if any(problem.stops_commands for problem in problems):
        workspace.close()
        raise InputError("; ".join(map(str, problems)))
    for problem in problems:
        warn(str(problem))
    return workspace


def ask(
    typed_roots: Sequence[str] | None, question: Callable[[Workspace], T], *, index: bool = False
) -> tuple[T, Locations]:
    """`index` is for a question that needs every request anyway: the bar can then tell how far it is."""
    roots = absolute_roots(typed_roots)
    from seamline.workspace import Progress, analysis_thread

    outcome: Future[T] = Future()
    interrupted = threading.Event()

    def work() -> None:
        gc.set_threshold(*_YOUNG_OBJECTS_ONLY)
        try:
            with closing(open_workspace(roots)) as workspace:
                workspace.cancel_when(interrupted.is_set)
                for progress in workspace.index() if index else ():
                    report(progress)
                report(Progress("the answer"))
                answer = question(workspace)
            outcome.set_result(answer)
        except BaseException as error:
            outcome.set_exception(error)

    with _progress_bar() as report:
        thread = analysis_thread(work)
        try:
            return outcome.result(), Locations(tuple(roots))
        finally:
            interrupted.set()
            thread.join(timeout=2)
            gc.freeze()  # or the interpreter would search all of it for garbage as it exits


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TaskProgressColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading files", total=None)

        def report(step: Progress) -> None:
            nonlocal task
            if step.done:
                bar.update(task, completed=step.done)
                return
            bar.remove_task(task)  # a task cannot go back to having no total
            task = bar.add_task(f"Finding {step.stage}", total=step.total or None)

        yield report
