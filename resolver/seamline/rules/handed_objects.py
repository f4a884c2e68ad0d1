"""Objects that a call with no model is handed in order to run them: tasks, listeners and partial functions."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.classes import is_decorated
from seamline.domain.dialects import JAVA, PYTHON
from seamline.domain.frames import Mode
from seamline.domain.values import Class, Function, Handle, Instance, Value
from seamline.rules.analysis import Rules
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.library import OBJECT

JAVA_TASKS = {
    "java.lang.Runnable": "run",
    "java.lang.Thread": "run",
    "java.util.TimerTask": "run",
    "java.util.concurrent.Callable": "call",
}
_OF_ANY_OBJECT = frozenset({"equals", "hashCode", "toString", "compareTo", "clone"})


def callbacks_in(run: Context, rules: Rules, value: Value) -> Iterator[Value]:
    """What whoever is handed the value is likely to call."""
    if type(value) is Handle and run.dialect is PYTHON:
        yield from [value] if rules.is_callable(value.kind) and Function in map(type, value.fields.values()) else []
    elif type(value) is Instance and run.dialect is PYTHON:
        yield from [value] if run.declaration(value.cls, "__call__") else []
    elif type(value) is Instance and run.dialect is JAVA:
        names = dict.fromkeys(_java_callbacks(run, value))
        yield from (run.member(value, name) for name in names if run.declaration(value.cls, name))


def run_started_thread(call: Call) -> Value | None:
    """For tables, `start` on one of the project's threads runs its `run`. None if nothing was run."""
    is_own = type(call.this) is Instance and call.run.mode is Mode.SUMMARY and call.run.has_member(call.this, "run")
    return call.run.call(call.run.member(call.this, "run")) if is_own else None


def _java_callbacks(run: Context, instance: Instance) -> Iterator[str]:
    """A task's one method; and of an object that was made for the purpose, all that override a library's."""
    info = run.info(instance.cls)
    yield from (JAVA_TASKS[base] for base in info.externals if base in JAVA_TASKS)
    if instance.like is None and info.externals != (OBJECT,):
        for holder in info.lineage:
            yield from (name for name, one in run.methods(holder) if _overrides_library(run, holder, name, one))


def _overrides_library(run: Context, holder: Class, name: str, method: Function) -> bool:
    is_marked = name not in _OF_ANY_OBJECT and is_decorated(run.node_of(method), "Override")
    return is_marked and run.declaration(holder, name, after=holder) is None
