"""The methods that syntax calls without naming them: Python's `__getitem__` and its like, and Java's `iterator`."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.dialects import JAVA, PYTHON, dialect_of
from seamline.domain.frames import SUMMARY
from seamline.domain.values import NOTHING, RUNTIME, Class, Instance, Value
from seamline.interpreter.state import State
from seamline.syntax import ir


def call_special(run: State, value: Value, name: str, *arguments: Value, at: Anchor | None = None) -> Value | None:
    """The result of the method, if the value is an object whose class in the project has it."""
    if type(value) is not Instance or not run.declaration(value.cls, name):
        return None
    return run.call(run.member(value, name), arguments, at=at)


def get_through_descriptor(run: State, field: Value, this: Value, cls: Class, at: Anchor | None) -> Value:
    """What reading a class's field gives: for a descriptor, the result of its `__get__`."""
    return call_special(run, field, "__get__", this if type(this) is Instance else NOTHING, cls, at=at) or field


def set_through_descriptor(run: State, instance: Instance, name: str, value: Value, at: Anchor) -> bool:
    """Returns whether the class has a descriptor of this name, whose `__set__` then took the value."""
    found = run.declaration(instance.cls, name) if run.dialect is PYTHON else None
    if found is None or type(found[1]) is not ir.Assign or type(found[1].value) is not ir.Call:
        return False
    return call_special(run, run.class_field(found[0], name), "__set__", instance, value, at=at) is not None


def iterated(run: State, instance: Instance) -> Value:
    """What a loop goes through in the object's place. An iterator of the project's own is not stepped."""
    dialect = dialect_of(instance.cls.at.file)
    names = ("__iter__", "__aiter__") if dialect is PYTHON else ("iterator",) if dialect is JAVA else ()
    found = next(filter(None, (call_special(run, instance, name) for name in names)), instance)
    return RUNTIME if found is not instance and type(run.refine(found)) is Instance else found


def entered(run: State, manager: Value, at: Anchor) -> Value:
    """What `with` yields. Its end is run at once, and only for tables, where order does not matter."""
    for name in ("__exit__", "__aexit__") if run.mode is SUMMARY else ():
        call_special(run, manager, name, RUNTIME, RUNTIME, RUNTIME, at=at)
    return call_special(run, manager, "__enter__", at=at) or call_special(run, manager, "__aenter__", at=at) or manager
