"""FastAPI's `Depends`: what the framework calls before a handler, and passes to it."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.facts import Called, Guard
from seamline.domain.frames import Mode
from seamline.domain.invocations import Invocation
from seamline.domain.values import (
    RUNTIME,
    Applied,
    Class,
    Function,
    Handle,
    Instance,
    Seq,
    Unknown,
    Value,
    items,
    join,
    present,
    unwrapped,
)
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import Slot, fields, parameters
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.syntax import ir

library = Library("python")
DEPENDS, SERVE = "fastapi.Depends", "fastapi.<serve>"


@library.function(DEPENDS, "fastapi.Security")
def depends(call: Call) -> Value:
    return call.make(DEPENDS, dependency=call.argument(0, "dependency"))


@library.method("fastapi.BackgroundTasks", "add_task")
def add_task(call: Call) -> Value:
    return call.run.call(call.argument(0, "func"), call.arguments[1:], call.keywords)


def providers(run: Context, markers: Value, declared: Value = RUNTIME) -> tuple[Invocation, ...]:
    """Of `Depends(...)` markers. One with no argument stands for the declared class."""
    found = []
    for marker in items(markers):
        if type(marker) is Handle and marker.kind == DEPENDS:
            for provider in map(unwrapped, present(marker.fields.get("dependency")) or (declared,)):
                if type(provider) is Instance and run.has_member(provider, "__call__"):
                    provider = run.member(provider, "__call__")
                if isinstance(provider, Function | Class):
                    found.append(run.invocation(provider, via=SERVE))
    return tuple(found)


def dependency_guards(run: Context, markers: Value, at: Anchor, declared: Value = RUNTIME) -> tuple[Guard, ...]:
    """The same markers as guards, with the libraries' own dependencies among them."""
    if run.mode not in (Mode.EFFECTS, Mode.VALUE):
        return ()
    held = (one for one in items(markers) if type(one) is Handle and one.kind == DEPENDS)
    given = [next(iter(present(one.fields.get("dependency"))), declared) for one in held]
    return guards_of(run, given, at, SERVE)


@library.function(SERVE)
def serve(call: Call) -> Value:
    """Call a handler or a provider as the framework does."""
    run, target = call.run, call.argument(0)
    if type(target) is Class:
        constructor = run.member(target, "__init__")
        slots = parameters(run, constructor) if type(constructor) is Function else _class_slots(run, target)
        return run.construct(target, (), dict(_injected(run, slots)), RUNTIME)
    if type(target) is not Function:
        return RUNTIME
    method = run.bound(target)
    if type(method.this) is Instance and method.this.like:  # a class-based view, whose fields are dependencies
        method.this.fields.update(_injected(run, _class_slots(run, method.this.cls)))
    result = run.enter(method, (), dict(_injected(run, parameters(run, target))), RUNTIME)
    is_generator = type(result) is Seq and any(type(node) is ir.Yield for node in ir.walk(run.node_of(target)))
    return join(result.every) if is_generator and type(result) is Seq else result


def _class_slots(run: Context, cls: Class) -> list[Slot]:
    return [slot for holder in run.info(cls).lineage for slot in fields(run, holder)]


def _injected(run: Context, slots: list[Slot]) -> Iterator[tuple[str, Value]]:
    for slot in slots:
        declared = slot.declared()
        markers = list(declared.arguments[1:]) if type(declared) is Applied else []
        markers += [slot.value()] if isinstance(slot.written, ir.Call | ir.Name | ir.Member) else []
        bare = declared.arguments[0] if type(declared) is Applied and declared.arguments else declared
        for provider in providers(run, run.seq(markers), bare):
            run.emit(Called(provider, slot.at, "inject"))
            if type(value := run.result_of(provider)) is not Unknown:
                typed = run.instance_of(declared)
                yield slot.name, typed if type(typed) is Handle else value
