"""Python code that is started by another name than its own: threads, commands, and queues other than Celery."""

from __future__ import annotations

import re

from seamline.domain.facts import Called
from seamline.domain.values import NOTHING, RUNTIME, Class, Function, Value, literal, unwrapped
from seamline.libraries.servers.django.settings import imported
from seamline.libraries.wiring.celery import sender
from seamline.rules.call import Call
from seamline.rules.handed_objects import run_started_thread
from seamline.rules.library import FUNCTION, Library
from seamline.rules.queries import lose_tables, records_tables

library = Library("python")
_SENDERS = {
    "dramatiq": ("send", "send_with_options"),
    "procrastinate": ("defer", "defer_async", "batch_defer", "batch_defer_async"),
    "taskiq": ("kiq", "kicker"),
    "django": ("enqueue", "aenqueue"),
}
library.attribute(FUNCTION, *(name for names in _SENDERS.values() for name in names))(sender)
library.sends_events(("django_q",), ("async_task",))
for _package, _names in _SENDERS.items():
    library.sends_events((_package,), _names)


@library.method(("threading.Thread", "multiprocessing.Process"), "start")
def start_thread(call: Call) -> Value:
    run_started_thread(call)
    return NOTHING


@library.function("django_q.tasks.async_task")
def django_q_task(call: Call) -> Value:
    """It takes a function, or its dotted name."""
    if records_tables(call):
        task = unwrapped(imported(call.run, call.argument(0, "func"), call.at))
        if type(task) is Function:
            call.run.emit(Called(call.run.invocation(task), call.at, "event"))
        else:
            lose_tables(call, "a task that is not known is queued", task)
    return RUNTIME


@library.function("django.core.management.call_command")
def management_command(call: Call) -> Value:
    run, name = call.run, literal(call.argument(0, "command_name"))
    if not records_tables(call):
        return RUNTIME
    files = run.project.files.matching(rf"/management/commands/{re.escape(name)}\.py$") if name else []
    command = run.module_member(files[0], "", "Command") if len(files) == 1 else None
    if type(command) is Class and run.has_member(command, "handle"):
        return run.call(run.member(run.new_instance(command), "handle"), rest=RUNTIME)
    lose_tables(call, "a management command that could not be followed is run")
    return RUNTIME
