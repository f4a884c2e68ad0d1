"""Celery's tasks. Their arguments cross a queue as plain data, so none is handed on."""

from __future__ import annotations

import re

from seamline.base.memo import query
from seamline.domain.classes import is_named
from seamline.domain.facts import Called
from seamline.domain.frames import Mode
from seamline.domain.values import RUNTIME, Function, Value, literal, options
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import header_frame, real_files
from seamline.rules.definitions import definition_at
from seamline.rules.library import FUNCTION, Library
from seamline.semantics.users import mentions_of_imported
from seamline.syntax import ir

library = Library("python")
SENDERS = ("delay", "apply_async", "delay_on_commit", "apply_async_on_commit", "s", "si", "signature", "subtask")
_APP = "celery.Celery"
_DECORATORS = ("task", "shared_task")
_DECORATED = re.compile(rb"@[\w.]*task\b").search


def _enqueue(call: Call, task: Function) -> None:
    call.run.emit(Called(call.run.invocation(task), call.at, "event"))


@library.attribute(FUNCTION, *SENDERS)
def sender(call: Call) -> Value | None:
    """A plain function has no such member, so any decorator must have made it a task, a project's own too.

    It counts where it is named, since it is often handed to `partial` or `on_commit`.
    """
    task, is_wanted = call.this, call.run.mode is Mode.SUMMARY
    if is_wanted and type(task) is Function and task.at.file.endswith(".py") and call.run.node_of(task).decorators:
        _enqueue(call, task)
    return None


@library.function(_APP)
def application(call: Call) -> Value:
    return call.make(_APP)


@library.method((_APP, "celery.current_app", "celery"), "send_task", "signature")
def send_by_name(call: Call) -> Value:
    project, is_wanted = call.run.project, call.run.mode is Mode.SUMMARY
    for name in filter(None, map(literal, options(call.argument(0, "name")))) if is_wanted else ():
        found = [
            task for known, task in _tasks(project) if known == name or known.endswith(f"/{name.replace('.', '/')}")
        ]
        if len(found) == 1:
            _enqueue(call, found[0])
    return RUNTIME


@query
def _tasks(project: Project) -> tuple[tuple[str, Function], ...]:
    files = real_files(project, "python", *_DECORATORS)
    return tuple(one for file in files for one in _tasks_in(project, file))


@query
def _tasks_in(project: Project, file: str) -> tuple[tuple[str, Function], ...]:
    """Each by its given name, or else by its path, with which its default name ends."""
    if not _DECORATED(project.files.text(file) or b""):  # `task` is too common a word to parse every holder
        return ()
    found = []
    for mention in dict.fromkeys(one for word in _DECORATORS for one in mentions_of_imported(project, file, word)):
        task = definition_at(project, file, mention.unit)
        if type(task) is Function and task.owner is None:
            run = project.inspector(task.at)
            for marker in (one for one in run.node_of(task).decorators if is_named(one, *_DECORATORS)):
                written = marker.args if type(marker) is ir.Call else ()
                given = [one.value for one in written if type(one) is ir.Keyword and one.name == "name"]
                default = f"{file.removesuffix('.py').removesuffix('/__init__')}/{task.at.unit}"
                found.append(
                    (literal(run.evaluate(given[0], header_frame(run, task))) or "" if given else default, task)
                )
    return tuple(found)


library.sends_events(("celery",), (*SENDERS, "send_task"))
