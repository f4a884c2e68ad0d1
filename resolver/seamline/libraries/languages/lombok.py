"""The accessors, builders and constructors that Lombok generates."""

from __future__ import annotations

import re

from seamline.domain.classes import is_named
from seamline.domain.dialects import JAVA
from seamline.domain.values import NOTHING, RUNTIME, Class, Function, Instance, Unknown, Value
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import Slot, fields
from seamline.rules.library import CALLED, MEMBER, OBJECT, Library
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
    if not run.declaration(cls, name):
        if name in ("builder", "toBuilder") and _builder_of(run, cls):
            return call.make(_GENERATED, (name, ""), this=cls if name == "builder" else this)
        if type(this) is Class and name == _factory_name(run, cls):
            return call.make(_GENERATED, ("factory", ""), this=cls)
    if name == JAVA.constructor and type(this) is Instance and not _is_written(call, cls):
        return call.make(_GENERATED, (name, ""), this=this) if _constructors(run, cls) else None
    return None


def _marked(decorators: ir.Nodes, *names: str) -> ir.Node | None:
    return next((one for one in decorators if is_named(one, *names)), None)


def _setting(marker: ir.Node | None, *names: str) -> object:
    """An annotation's attribute. Lombok takes literals only."""
    given = (one for one in (marker.args if type(marker) is ir.Call else ()) if type(one) is ir.Keyword)
    return next(
        (one.value.value for one in given if one.name in names and isinstance(one.value, ir.Str | ir.Lit)), None
    )


# Constructors


def generated_constructors(run: Context, cls: Class) -> list[list[Slot]]:
    """The parameters of each. `@Data`, `@Value` and `@Builder` make one only for a class that has no other."""
    marks = run.info(cls).node.decorators
    all_final = _marked(marks, "Value") or _setting(_marked(marks, "FieldDefaults"), "makeFinal")

    def is_final(slot: Slot) -> bool:
        return "final" in slot.node.modifiers or bool(all_final and not _marked(slot.node.decorators, "NonFinal"))

    every = [slot for slot in fields(run, cls) if "static" not in slot.node.modifiers]
    settable = [one for one in every if not (is_final(one) and one.written) or _marked(one.node.decorators, "Default")]
    required = [one for one in every if not one.written and (is_final(one) or _marked(one.node.decorators, "NonNull"))]
    stated = {"NoArgsConstructor": [], "RequiredArgsConstructor": required, "AllArgsConstructor": settable}
    found = [slots for name, slots in stated.items() if _marked(marks, name)]
    if found or JAVA.constructor in run.info(cls).members:
        return found
    return [settable] if _marked(marks, "Value", "Builder") else [required] if _marked(marks, "Data") else []


def _constructors(run: Context, cls: Class) -> list[list[Slot]]:
    holders = (holder for holder in run.info(cls).lineage if run.info(holder).node.decorators)
    return [slots for holder in holders for slots in generated_constructors(run, holder)]


def _factory_name(run: Context, cls: Class) -> object:
    names = (_setting(one, "staticName", "staticConstructor") for one in run.info(cls).node.decorators)
    return next(filter(None, names), None)


def _is_written(call: Call, cls: Class) -> bool:
    """Whether this call reaches a written constructor: in `super(...)`, one above the class being constructed."""
    run = call.run
    lineage, written = run.info(cls).lineage, run.project.node(call.at)
    caller = run.frame.owner if run.frame else None
    if caller in lineage and type(written) is ir.Call and ir.dotted(written.callee) == "super":
        lineage = lineage[lineage.index(caller) + 1 :]
    return any(JAVA.constructor in run.info(holder).members for holder in lineage)


def _construct(call: Call, this: Instance) -> Instance:
    run = call.run
    slots = next((slots for slots in _constructors(run, this.cls) if len(slots) == len(call.arguments)), [])
    for slot, argument in zip(slots, call.arguments, strict=False):
        if type(run.refine(argument)) is not Unknown:  # else the field's own type tells more
            run.set_member(this, slot.name, argument)
    return this


# Calling what is generated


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
    if type(this) is Class and kind == "factory":
        return _construct(call, _new(call, this))
    if type(this) is not Instance:
        return call.make(_BUILDER, this) if kind == "builder" else RUNTIME
    if kind == "toBuilder":
        return call.make(_BUILDER, this.cls, **{_ORIGINAL: this})
    if kind == "with":
        return _copy(call, this, {field: call.argument(0)})
    _construct(call, this)
    return NOTHING


def _new(call: Call, cls: Class, like: Unknown | None = None) -> Instance:
    return call.run.new_instance(cls, like, call.at)


def _copy(call: Call, original: Instance, changes: dict[str, Value]) -> Instance:
    made = _new(call, original.cls, original.like)
    made.fields.update({**original.fields, **changes})
    return made


# Builders


def _builder_of(run: Context, cls: Class) -> tuple[ir.Node, Function | None] | None:
    """The annotation, and the constructor or method that carries it if the class does not."""
    if marker := _marked(run.info(cls).node.decorators, "Builder", "SuperBuilder"):
        return marker, None
    marked = ((_marked(run.node_of(method).decorators, "Builder"), method) for _, method in run.methods(cls, cls))
    return next(((marker, method) for marker, method in marked if marker), None)


@library.method(_BUILDER, "*")
def set_property(call: Call) -> Value | None:
    run, builder = call.run, call.handle
    if type(builder.state) is not Class or (found := _builder_of(run, builder.state)) is None:
        return None
    marker, target = found
    if call.name == (_setting(marker, "buildMethodName") or "build"):
        return _built(call, builder.state, target)
    name = call.name.removeprefix(str(_setting(marker, "setterPrefix") or ""))
    name = name if name == call.name else name[:1].lower() + name[1:]
    if not run.owns(builder):
        builder = call.make(_BUILDER, builder.state, **builder.fields)
    run.store(builder, ":" + name, call.argument(0))  # under its own name, it would hide the builder's method
    return builder


def _built(call: Call, cls: Class, target: Function | None) -> Value:
    run, given = call.run, {name.removeprefix(":"): value for name, value in call.handle.fields.items()}
    if type(original := given.pop(_ORIGINAL, None)) is Instance:
        return _copy(call, original, given)
    if target is None:
        return _copy(call, _new(call, cls), given)
    node = run.node_of(target)
    arguments = [given.get(ir.dotted(param.target), NOTHING) for param in node.params]
    return run.call(target if "static" in node.modifiers else cls, arguments)
