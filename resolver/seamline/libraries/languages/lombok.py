"""The accessors, builders and constructors that Lombok generates."""

from __future__ import annotations

import re

from seamline.evaluation.classes import is_named
from seamline.evaluation.declarations import Slot, fields
from seamline.evaluation.dialects import JAVA
from seamline.evaluation.evaluator import Evaluator
from seamline.evaluation.library import CALLED, MEMBER, OBJECT, Call, Library
from seamline.evaluation.values import NOTHING, RUNTIME, Class, Handle, Instance, Unknown, Value
from seamline.syntax import ir

library = Library("java")

_GENERATED = "lombok.Generated"
_BUILDER = "lombok.Builder"
_ORIGINAL = "<original>"
_ACCESSOR = re.compile(r"(get|is|set|with)([A-Z]\w*)")


@library.attribute(OBJECT, MEMBER)
def generated(call: Call) -> Value | None:
    """Code that compiles calls only what exists, so an accessor that nobody wrote needs no annotation to prove it."""
    run, this, name = call.run, call.this, call.name
    cls = this.cls if type(this) is Instance else this
    if type(cls) is not Class:
        return None
    if (accessor := _ACCESSOR.fullmatch(name)) and not run.declaration(cls, name):
        for field in (accessor[2][0].lower() + accessor[2][1:], accessor[2], "is" + accessor[2]):
            found = run.declaration(cls, field)
            if found and type(found[1]) is ir.Assign:
                return call.make(_GENERATED, ("get" if accessor[1] == "is" else accessor[1], field), this=this)
    is_builder = name in ("builder", "toBuilder") and _carries(run, cls, "Builder", "SuperBuilder")
    if is_builder and not run.declaration(cls, name):
        return call.make(_GENERATED, (name, ""), this=cls if name == "builder" else this)
    if name == JAVA.constructor and type(this) is Instance and not _is_written(call, cls):
        return call.make(_GENERATED, (name, ""), this=this) if _constructed_fields(run, cls) else None
    return None


def _carries(run: Evaluator, cls: Class, *names: str) -> bool:
    return any(is_named(one, *names) for one in run.info(cls).node.decorators)


def _is_written(call: Call, cls: Class) -> bool:
    """Whether this call reaches a written constructor: in `super(...)`, one above the class being constructed."""
    run = call.run
    lineage, written = run.info(cls).lineage, run.analysis.node(call.at)
    caller = run.frames[-1].owner if run.frames else None
    if caller in lineage and type(written) is ir.Call and ir.dotted(written.callee) == "super":
        lineage = lineage[lineage.index(caller) + 1 :]
    return any(JAVA.constructor in run.info(holder).members for holder in lineage)


def _constructed_fields(run: Evaluator, cls: Class) -> list[list[Slot]]:
    """The parameters of each generated constructor."""
    found = []
    for holder in run.info(cls).lineage:
        every = [slot for slot in fields(run, holder) if "static" not in slot.node.modifiers]
        if _carries(run, holder, "RequiredArgsConstructor", "Data"):
            found.append([slot for slot in every if "final" in slot.node.modifiers and not slot.written])
        if _carries(run, holder, "AllArgsConstructor", "Value"):
            found.append([slot for slot in every if not ("final" in slot.node.modifiers and slot.written)])
    return found


@library.method(_GENERATED, CALLED)
def call_generated(call: Call) -> Value:
    run, (kind, field), this = call.run, call.handle.state, call.handle.fields.get("this", RUNTIME)
    if kind == "get":
        if type(this) is Class:  # a method reference
            this = call.argument(0) if type(call.argument(0)) is Instance else run.instance_of(this)
        return run.member(this, field, call.at)
    if kind == "set":
        run.set_member(this, field, call.argument(0))
        return this
    if type(this) is Class:
        return call.make(_BUILDER, this) if kind == "builder" else RUNTIME
    if kind in ("toBuilder", "with") and type(this) is Instance:
        return (
            call.make(_BUILDER, this.cls, **{_ORIGINAL: this})
            if kind == "toBuilder"
            else _copy(call, this, {field: call.argument(0)})
        )
    constructors = _constructed_fields(run, this.cls) if type(this) is Instance else []
    slots = next((slots for slots in constructors if len(slots) == len(call.arguments)), [])
    for slot, argument in zip(slots, call.arguments, strict=False):
        if type(run.refine(argument)) is not Unknown:  # else the field's own type tells more
            run.set_member(this, slot.name, argument)
    return NOTHING


def _copy(call: Call, original: Instance, changes: dict[str, Value]) -> Instance:
    made = Instance(original.cls, call.run.token, call.run.identity(call.at), original.like)
    made.fields.update({**original.fields, **changes})
    return made


@library.method(_BUILDER, "*")
def build(call: Call) -> Value | None:
    builder = call.handle
    if type(builder.state) is not Class:
        return None
    given = {name.removeprefix(":"): value for name, value in builder.fields.items()}
    if call.name == "build" and type(original := given.pop(_ORIGINAL, None)) is Instance:
        return _copy(call, original, given)
    if call.name == "build":
        made = Instance(builder.state, call.run.token, call.run.identity(call.at))
        made.fields.update(given)
        return made
    # Under their own names, the fields would hide the builder's methods.
    return Handle(_BUILDER, {**builder.fields, ":" + call.name: call.argument(0)}, call.run.token, None, builder.state)
