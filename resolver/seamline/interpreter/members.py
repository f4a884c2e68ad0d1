"""Reading and writing members."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.classes import Declaration, is_abstract, is_decorated, is_getter, is_setter
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT, dialect_of
from seamline.domain.facts import Assigned
from seamline.domain.frames import REQUESTS, RESULT, SUMMARY, VALUE, Frame, new_frame
from seamline.domain.texts import with_blanks_unknown
from seamline.domain.values import (
    NATIVE,
    NOTHING,
    RUNTIME,
    Applied,
    Choice,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Module,
    Origin,
    Pattern,
    Record,
    Scope,
    Seq,
    Super,
    Text,
    Unknown,
    Value,
    holds,
    is_nothing,
    is_placeholder,
    join,
    origin_of,
    present,
    text,
)
from seamline.interpreter.field_values import (
    assigned_by_methods,
    current_value,
    declared_field,
    run_for_fields,
    set_for_subclass,
)
from seamline.interpreter.gathered_text import with_gathered
from seamline.interpreter.prototypes import PROTOTYPE, own_properties, properties
from seamline.interpreter.script_generics import bind_type_parameters
from seamline.interpreter.shared_objects import assigned_in_run, note_assignment
from seamline.interpreter.special_methods import get_through_descriptor
from seamline.interpreter.start_up import field_after_start
from seamline.interpreter.state import State
from seamline.rules.analysis import Analysis
from seamline.rules.call import Call
from seamline.rules.library import ANY_BASE, FUNCTION, SET
from seamline.rules.queries import note_inherited_call
from seamline.rules.writers import assigners
from seamline.syntax import ir

_NOT_SOUGHT: Any = object()
_COSTLY_STEPS = 100
_GATHERING = frozenset({Seq, Text})
_FUNCTION_METHODS = ("call", "apply", "bind")
_PROMISE_METHODS = frozenset({"then", "catch", "finally"})


def member(run: State, value: Value, name: str, at: Anchor | None = None) -> Value:
    if name in _PROMISE_METHODS and type(value) is not Unknown and _may_be_promise(run, value, name):
        return External("Promise." + name, value)
    return _READERS[type(value)](run, value, name, at)


def _may_be_promise(run: State, value: Value, name: str) -> bool:
    """`await` is dropped, so any value of a script may be one."""
    has_rule = type(value) is Handle and f"{value.kind}.{name}" in run.rules.functions
    return run.dialect is SCRIPT and not has_rule and not run.has_member(value, name)


def _unknown_member(run: State, value: Unknown, name: str, at: Anchor | None) -> Value:
    if value.declared is not None:
        refined = run.refine(value)
        return refined if type(refined) is Unknown else member(run, refined, name, at)
    if value.wraps is None:
        return value
    return member(run, value.wraps, name, at) if run.has_member(value.wraps, name) else RUNTIME


def _library_member(run: State, value: External, name: str, at: Anchor | None) -> Value:
    if name == "default" and value.receiver is None and "." not in value.path and run.dialect is SCRIPT:
        return value  # a package's default export has the package's path
    return run.external_member(value.path, name, value.receiver, at)


def _handle_member(run: State, value: Handle, name: str, at: Anchor | None) -> Value:
    return value.fields.get(name) or run.external_member(value.kind, name, value, at)


def _class_member(run: State, cls: Class, name: str, at: Anchor | None) -> Value:
    if name == PROTOTYPE and run.dialect is SCRIPT and not cls.at.node:
        return own_properties(run, Function(cls.at)).fields[PROTOTYPE]
    if later := assigned_in_run(run, cls, name):
        return later
    if run.dialect is PYTHON and (given := set_for_subclass(run, cls, name)):
        return given
    found = run.declaration(cls, name) if run.dialect is SCRIPT else None
    if found is None or type(found[1]) is not ir.Assign:
        return declared_member(run, cls, cls, name, at) or _inherited(run, cls, cls, name, at)
    initial = _replaced_later(run, cls, found[0], name) or declared_member(run, cls, cls, name, at)
    return field_after_start(run, cls, name, initial or RUNTIME)


def _replaced_later(run: State, cls: Class, holder: Class, name: str) -> Value | None:
    """What a script's statements assign to a static field, on the class that declares it or on a subclass."""
    lineage = run.info(cls).lineage
    changed = [one for one in lineage[: lineage.index(holder) + 1] if assigners(run.analysis, one.at.file, name)]
    return _added_later(run, cls, changed, name)


def _super_member(run: State, value: Super, name: str, at: Anchor | None) -> Value:
    this, after = value.this, value.after
    cls = this.cls if type(this) is Instance else this if type(this) is Class else after
    return declared_member(run, this, cls, name, at, after) or _inherited(run, this, cls, name, at)


def _function_member(run: State, function: Function, name: str, at: Anchor | None) -> Value:
    if run.dialect is SCRIPT and name not in _FUNCTION_METHODS:
        assigned = own_properties(run, function) if name == PROTOTYPE else properties(run, function)
        if assigned and name in assigned.fields:
            return assigned.fields[name]
    return run.external_member(FUNCTION, name, function, at)


def _member_of_each(run: State, value: Choice, name: str, at: Anchor | None) -> Value:
    held: list[Value] = []
    for one in value.options:
        if type(one) is Unknown and one.declared is None and one.wraps is None:
            held.append(one)
        elif type(one) is not Const or one.value is not None:
            held.append(run.member(one, name, at))
    # After `?.`, a missing object gives a missing text, which a default may replace.
    may_be_missing = len(held) < len(value.options) and run.dialect is SCRIPT and Text in map(type, held)
    return join([*held, NOTHING] if may_be_missing else held)


def _generic_member(run: State, value: Applied, name: str, at: Anchor | None) -> Value:
    return run.seq(value.arguments) if name == "__args__" else member(run, value.generic, name, at)


def external_member(run: State, path: str, name: str, receiver: Value | None, at: Anchor | None) -> Value:
    full, rule = run.rules.member(path, name)
    return (rule and run.apply(rule, full, receiver, at)) or External(full, receiver)


def has_member(run: State, value: Value, name: str) -> bool:
    if name in getattr(value, "fields", ()):
        return True
    cls = value.cls if type(value) is Instance else value
    return type(cls) is Class and run.declaration(cls, name) is not None


def _record_member(run: State, record: Record, name: str, at: Anchor | None) -> Value:
    dialect = run.dialect
    if not dialect.records_have_members or (name == "hasOwnProperty" and name not in record.fields):
        return run.external_member(dialect.record, name, record, at)
    found = run.key(record, name)
    if type(found) is Function and found.this is None and found.node and "arrow" not in found.node.modifiers:
        method = replace(found, this=record)
        return run.call(method, at=at) if "get" in found.node.modifiers else method
    return found


# Classes and instances


def declaration(run: State, cls: Class, name: str, after: Class | None = None) -> tuple[Class, Declaration] | None:
    """The class in the lineage that declares a member, and how. A bare annotation yields to a value."""
    key = ("declaration", cls, name, after)
    found: tuple[Class, Declaration] | None = run.cache.get(key, _NOT_SOUGHT)
    if found is _NOT_SOUGHT:
        found = _search_lineage(run, cls, name, after)
        if found or run.info(cls).lineage:  # a class that is still being described has none yet
            run.cache[key] = found
    return found


def _search_lineage(run: State, cls: Class, name: str, after: Class | None) -> tuple[Class, Declaration] | None:
    lineage, weak = run.info(cls).lineage, None
    if after is not None:
        lineage = lineage[lineage.index(after) + 1 :] if after in lineage else run.info(after).lineage[1:]
    for holder in lineage:
        for found in reversed(run.info(holder).members.get(name, ())):
            node = run.analysis.unit(holder.at.file, found.unit) if type(found) is ir.Deferred else found
            if type(node) is ir.Func and is_setter(node):
                continue
            if (type(node) is ir.Assign and node.value is None) or (type(node) is ir.Func and is_abstract(node)):
                weak = weak or (holder, found)
            else:
                return holder, found
    return weak


def definition(run: State, holder: Class, declared: Declaration) -> tuple[Anchor, ir.Node]:
    if type(declared) is ir.Deferred:
        return Anchor(holder.at.file, declared.unit, 0), run.analysis.unit(holder.at.file, declared.unit)
    return Anchor(holder.at.file, holder.at.unit, declared.n), declared


def methods(run: State, holder: Class, this: Value | None = None) -> Iterator[tuple[str, Function]]:
    """Those that this very class declares, overloads included."""
    for name, found in run.info(holder).members.items():
        for declared in found:
            at, node = run.definition(holder, declared)
            if type(node) is ir.Func:
                yield name, Function(at, holder.scope, this, holder, node if node is declared else None)


def _instance_member(run: State, instance: Instance, name: str, at: Anchor | None) -> Value:
    if name == "constructor" and run.dialect is SCRIPT and run.frames and run.frames[-1].this is instance:
        return instance.cls
    if instance.owner is run.token:
        found = _own_or_declared(run, instance, name, at)
        may_gather = instance.like is not None and run.mode is REQUESTS and type(found) in _GATHERING
        return with_gathered(run, instance, name, found) if may_gather else found
    if later := assigned_in_run(run, instance, name):
        return later
    initial = _own_or_declared(run, instance, name, at)
    return initial if type(initial) is Function else field_after_start(run, instance, name, initial)


def _own_or_declared(run: State, instance: Instance, name: str, at: Anchor | None) -> Value:
    if name not in instance.fields and instance.like and not instance.built and not _is_method(run, instance, name):
        instance = _built(run, instance)
    if name in instance.fields:
        found = instance.fields[name]
        return current_value(run, instance, name, found) if is_placeholder(found) else found
    return (
        declared_member(run, instance, instance.cls, name, at)
        or assigned_by_methods(run, instance, name)
        or _inherited(run, instance, instance.cls, name, at)
    )


def _is_method(run: State, instance: Instance, name: str) -> bool:
    found = declaration(run, instance.cls, name)
    return found is not None and type(found[1]) in (ir.Deferred, ir.Func)


def own_copy(run: State, instance: Instance) -> Instance:
    """One that this run may change."""
    if instance.owner is run.token:
        return instance
    key = ("copy", instance)
    if key not in run.cache:
        copy = run.cache[key] = Instance(instance.cls, run.token, instance.identity, instance.like)
        copy.fields, copy.built = dict(instance.fields), instance.built
    found: Instance = run.cache[key]
    return found


def _built(run: State, instance: Instance) -> Instance:
    """An instance known only by type runs its own constructor when a field is first needed."""
    instance = run.own_copy(instance)
    if not instance.built:
        instance.built, given = True, dict(instance.fields)
        name = dialect_of(instance.cls.at.file).constructor
        found = run.declaration(instance.cls, name)
        # Of a Java class's several constructors, none is known to have run.
        if found and (name != JAVA.constructor or len(run.info(found[0]).members[name]) == 1):
            origin = Origin.RECEIVER if instance.like and instance.like.origin else Origin.NOWHERE
            _run_constructor(run, instance, name, origin)
        if dialect_of(instance.cls.at.file) is SCRIPT:
            instance.fields.update({field: with_blanks_unknown(value) for field, value in instance.fields.items()})
        instance.fields.update(given)
    return instance


def _run_constructor(run: State, instance: Instance, name: str, origin: Origin) -> None:
    """A costly one runs once: a service that is handed to every controller would use up the budget for routes."""
    key, steps, is_blank = ("constructed", instance.cls, origin), run.steps, not instance.fields
    if is_blank and key in run.cache:
        instance.fields.update((field, run.copy_of(value)) for field, value in run.cache[key].items())
        return
    constructor = declared_member(run, instance, instance.cls, name, None) or RUNTIME
    run_for_fields(run, constructor, Unknown("an argument of the constructor", origin))
    if is_blank and run.steps - steps > _COSTLY_STEPS:
        run.cache[key] = {field: run.copy_of(value) for field, value in instance.fields.items()}


def _library_bases(run: State, instance: Instance) -> tuple[str, ...]:
    """With the kind of the state that a library keeps in an object of a plain class."""
    bases, native = run.info(instance.cls).externals, instance.fields.get(NATIVE)
    return (*bases, native.kind) if type(native) is Handle and native.kind not in bases else bases


def declared_member(
    run: State, this: Value, cls: Class, name: str, at: Anchor | None, after: Class | None = None
) -> Value | None:
    bases = run.info(cls).externals
    if type(this) is Instance and NATIVE in this.fields and type(native := this.fields[NATIVE]) is Handle:
        bases = (*bases, native.kind)
    for base, rule in run.rules.asked_first(bases, _asks_any_base(run)) if bases else ():
        if answer := run.apply(rule, f"{base}.{name}", this, at):
            return answer
    found = run.declaration(cls, name, after)
    if found is None:
        return None
    holder, declared = found
    if type(declared) is ir.Assign:
        field = declared_field(run, this, holder, name, declared)
        may_be_descriptor = type(field) is Instance and run.dialect is PYTHON
        return get_through_descriptor(run, field, this, cls, at) if may_be_descriptor else field
    where, node = run.definition(holder, declared)
    if type(node) is not ir.Func:
        return Class(where, _scope_of_inner_class(run, holder))
    method = Function(
        where, holder.scope, receiver_of(run, this, cls, node, holder), holder, node if node is declared else None
    )
    is_read = type(this) is Instance or ("static" in node.modifiers and "get" in node.modifiers)
    return run.call(method, at=at) if is_read and is_getter(node) else method


def _scope_of_inner_class(run: State, holder: Class) -> Scope | None:
    """What a namespace declares sees the namespace's other members."""
    if run.info(holder).node.kind != "namespace":
        return holder.scope
    scope: Scope = run.cache.setdefault(("namespace", holder), run.class_frame(holder).scope)
    return scope


def _asks_any_base(run: State) -> bool:
    if run.asks_any_base is None:
        run.asks_any_base = _is_any_base_claimed(run.analysis)
    return run.asks_any_base


@query
def _is_any_base_claimed(analysis: Analysis) -> bool:
    return any(one.claims_any_base(analysis) for one in analysis.rules.libraries if one.claims_any_base)


def receiver_of(run: State, this: Value, cls: Class, node: ir.Func, holder: Class) -> Value | None:
    if (not node.decorators and type(this) is not Class) or not dialect_of(holder.at.file).explicit_self:
        return this
    if is_decorated(node, "classmethod"):
        return cls
    return None if type(this) is Class or is_decorated(node, "staticmethod") else this


def class_frame(run: State, holder: Class, this: Value | None = None) -> Frame:
    """Where a class's fields and its members' decorators are evaluated."""
    at, dialect = holder.at, dialect_of(holder.at.file)
    sees_members = dialect is not SCRIPT or run.info(holder).node.kind != "class"
    implicit = (this if dialect.implicit_this and this else holder) if sees_members else None
    scope = Scope(holder.scope or run.module_scope(at.file), run.token, implicit)
    frame = new_frame(at.file, at.unit, scope, this, holder)
    if dialect is SCRIPT and not run.traces:
        bind_type_parameters(run, frame)
    return frame


def _inherited(run: State, this: Value, cls: Class, name: str, at: Anchor | None) -> Value:
    """A member that no class of the project declares: a library base's, or unknown."""
    info, rules = run.info(cls), run.rules
    is_script = run.dialect is SCRIPT
    if type(this) is Class and (name == "__name__" or (name == "name" and is_script)):
        return text(info.name, info.name_at(cls))
    if name in {"__class__", "class"}:
        return cls
    if name == "__dict__" and type(this) is Instance and not (this.like or info.externals) and run.owns(this):
        return run.record(this.fields, RUNTIME)  # the same table, so that a change to it sets a field
    if name == "__orig_bases__":  # only a class with a generic base has its own
        written = (run.info(one).bases for one in info.lineage)
        return next((run.seq(bases) for bases in written if Applied in map(type, bases)), RUNTIME)
    if name == "__subclasses__":
        return External("builtins.type.__subclasses__", cls)
    if is_script and (added := _added_later(run, this, info.lineage, name)):
        return added
    native = this.fields.get(NATIVE) if type(this) is Instance else None
    if type(native) is Handle and name in native.fields:
        return native.fields[name]
    bases = (native.kind, *info.externals) if type(native) is Handle else info.externals
    is_constructor = name == dialect_of(cls.at.file).constructor
    if base := rules.inherited_from(bases, name, is_constructor) if bases else None:
        is_made = is_constructor and base in rules.functions
        return External(f"{base}.{name}", this) if is_made else run.external_member(base, name, this, at)
    rule = rules.attributes.get(ANY_BASE + ".*") if info.externals and _asks_any_base(run) else None
    if rule and (answer := run.apply(rule, f"{ANY_BASE}.{name}", this, at)):
        return answer
    if type(this) is Instance and not name.startswith("_") and run.declaration(cls, "__getattr__"):
        return run.call(run.member(this, "__getattr__"), (text(name),), at=at)
    if at and info.externals and run.mode is SUMMARY:
        note_inherited_call(Call(run, f"{info.externals[0]}.{name}", this, (), {}, at), rules, info)
    like = this.like if type(this) is Instance else None
    return Unknown(f"the member `{name}`", like.origin if like else Origin.NOWHERE)


def _added_later(run: State, this: Value, classes: Sequence[Class], name: str) -> Value | None:
    """What a script's module puts on one of the classes, or on its prototype, after the definition."""
    for holder in classes:
        held = None if holder.at.node else properties(run, Function(holder.at))
        table = held.fields.get(PROTOTYPE) if held and type(this) is Instance else held
        if type(table) is Record and (found := table.fields.get(name)):
            is_method = type(found) is Function and "arrow" not in run.node_of(found).modifiers
            return replace(found, this=this) if is_method and type(found) is Function else found
    return None


# Writing


def setter_of(run: State, instance: Instance, name: str) -> Function | None:
    """The accessor or property's setter that runs when this member is assigned."""
    holder = next((one for one in run.info(instance.cls).lineage if name in run.info(one).members), None)
    if holder is None or run.mode is RESULT:
        return None
    for declared in run.info(holder).members[name]:
        at, node = run.definition(holder, declared)
        if type(node) is ir.Func and ("set" in node.modifiers or is_decorated(node, "setter")):
            return Function(at, holder.scope, instance, holder, node if node is declared else None)
    return None


def set_member(run: State, target: Value, name: str, value: Value) -> bool:
    """Returns whether the value went somewhere that we follow."""
    stands_for = target.like if type(target) is Instance else target
    if type(stands_for) is Unknown and stands_for.origin and not run.quiet:
        run.fills_arguments = True
        run.changes_arguments |= bool(origin_of(value)) or holds(value, (Text, Handle))
    if type(target) is Choice:
        return all([run.set_member(one, name, value) for one in present(target)])  # noqa: C419
    if type(target) is External and type(target.receiver) is Handle:
        inner = target.path.removeprefix(target.receiver.kind + ".")
        return run.set_member(target.receiver, f"{inner}.{name}", value)
    if type(target) is Class and run.mode is VALUE and (run.entry, run.wanted) == (target.at, target.at.unit):
        target = Function(target.at)  # what its module puts on it, after the definition
    if type(target) is Function and run.dialect is SCRIPT:
        run.write(own_properties(run, target).fields, name, value)
        return True
    for base in _library_bases(run, target) if type(target) is Instance else ():
        if rule := run.rules.functions.get(f"{base}.{SET}"):
            run.apply(rule, f"{base}.{SET}", target, None, text(name), value)
    if type(target) is Class or ((type(target) is Instance or type(target) is Record) and not run.owns(target)):
        note_assignment(run, target, name, value)
    if type(target) is Instance or type(target) is Record or type(target) is Handle:
        if type(target) is Handle and (rule := run.rules.functions.get(f"{target.kind}.{name}=")):
            run.apply(rule, f"{target.kind}.{name}=", target, None, value)
        elif target.owner is run.token:
            run.store(target, name, value)
        elif target.identity:
            run.emit(Assigned(target.identity, name, value, run.is_certain))
        return type(target) is not Handle
    if isinstance(target, External | Class):
        run.emit(Assigned(target.path if isinstance(target, External) else target.at, name, value, run.is_certain))
    return False


_READERS: dict[type, Callable[[State, Any, str, Anchor | None], Value]] = {
    Unknown: _unknown_member,
    Instance: _instance_member,
    External: _library_member,
    Record: _record_member,
    Choice: _member_of_each,
    Handle: _handle_member,
    Class: _class_member,
    Super: _super_member,
    Function: _function_member,
    Module: lambda run, module, name, _: run.module_member(module.file, module.dotted, name),
    Text: lambda run, value, name, at: run.external_member(run.dialect.text, name, value, at),
    Seq: lambda run, value, name, at: run.external_member(run.dialect.list, name, value, at),
    Pattern: lambda _, value, name, __: External("RegExp." + name, value),
    Applied: _generic_member,
    Const: lambda run, value, *_: (
        Const(None, value.setting) if is_nothing(value) and run.dialect is SCRIPT else RUNTIME
    ),
}
