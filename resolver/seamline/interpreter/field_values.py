"""What a field holds where no run was seen to set it: its initial value, or what other code assigns to it."""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_STEPS_PER_CALL
from seamline.domain.classes import ClassInfo
from seamline.domain.dialects import PYTHON
from seamline.domain.frames import EFFECTS, Frame
from seamline.domain.texts import with_blanks_unknown
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Class,
    Const,
    Function,
    Instance,
    Origin,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_placeholder,
    join,
    present,
)
from seamline.interpreter.shared_objects import assigned_in_run
from seamline.interpreter.start_up import field_after_start
from seamline.interpreter.state import CYCLIC, State
from seamline.rules.writers import assigning_methods, only_resets, own_setters
from seamline.syntax import ir
from seamline.syntax.lowering import changed_name


def key(run: State, record: Record, name: str) -> Value:
    found = record.fields.get(name)
    is_shared = record.owner is not run.token
    if is_shared and run.overwritten and (own := assigned_in_run(run, record, name)):
        return own
    if is_shared and record.identity and (found is None or is_placeholder(found)):
        later = run.assigned(record.identity, name, record.identity.at.file)
        found = join(later) if later else _assigned_by_own_methods(run, record, record.identity.at, name) or found
    elif is_shared and type(found) is Text:
        found = field_after_start(run, record, name, found)
    if record.tainted is not None and type(found) is not Function:
        return join([found or record.rest or NOTHING, record.tainted])
    return found or record.rest or NOTHING


def _assigned_by_own_methods(run: State, record: Record, made: Anchor, name: str) -> Value | None:
    """What the methods of a script's object store in `this.name`, as an `init` that makes its client does."""
    if not record.fields or not (setters := own_setters(run.analysis, made, name)):
        return None
    key = ("stored", record, name)
    if key not in run.cache:
        run.cache[key], stored = None, list[Value]()
        for method in (record.fields.get(one) for one in setters):
            if type(method) is Function:
                scratch = Record(dict(record.fields), run.token)
                run_for_fields(run, replace(method, this=scratch), RUNTIME)
                stored += [RUNTIME if is_placeholder(one) else one for one in present(scratch.fields.get(name))]
        run.cache[key] = join(stored) if stored else None
    found: Value | None = run.cache[key]
    return found


def class_field(run: State, cls: Class, name: str) -> Value:
    """What the body of this very class gives a field."""
    key = ("field", cls, name)
    if key in run.cache:
        return CYCLIC
    run.cache[key] = True
    with run.within(frame := run.class_frame(cls, cls)):
        result = _value_in_class_body(run, run.info(cls), name, frame)
    del run.cache[key]
    return result


def _value_in_class_body(run: State, info: ClassInfo, name: str, frame: Frame) -> Value:
    """A Python class's body is code: it may assign a name again, or go on to fill a list or a dict."""
    given = [one for one in info.members.get(name, ()) if type(one) is ir.Assign and one.value]
    is_python, variables = frame.dialect is PYTHON, frame.scope.variables
    if is_python and len(given) > 1:
        run.execute(_statements_with(info, lambda node: node in given or changed_name(node) == name), frame)
        return variables.get(name, RUNTIME)
    value = run.evaluate(given[-1].value, frame) if given and given[-1].value else RUNTIME
    may_be_filled = is_python and isinstance(value, Seq | Record)
    if may_be_filled and (changes := _statements_with(info, lambda node: changed_name(node) == name)):
        variables[name] = run.copy_of(value)
        run.execute(changes, frame)
        return variables[name]
    return run.typed(value, given[-1].type, frame) if given and type(value) is Unknown else value


def _statements_with(info: ClassInfo, is_wanted: Callable[[ir.Node], bool]) -> ir.Nodes:
    return tuple(one for one in info.node.members if type(one) is not ir.Func and any(map(is_wanted, ir.walk(one))))


def declared_field(run: State, this: Value, holder: Class, name: str, node: ir.Assign) -> Value:
    """The value of a field that the class `holder` declares, on the class or on an instance."""
    if type(this) is not Instance or "static" in node.modifiers:
        value = run.class_field(holder, name) if node.value else Unknown(f"the field `{name}`")
        later = run.assigned(holder.at, name, holder.at.file) if is_placeholder(value) or not node.value else ()
        return join(later) if later else value
    initial = run.initial_fields.setdefault(this, {})
    if name not in initial:
        frame = run.class_frame(holder, this)
        origin = this.like.origin if this.like else Origin.NOWHERE
        unknown = initial[name] = run.typed(Unknown(f"the field `{name}`", origin), node.type, frame)
        if node.value is None:
            is_primitive = unknown.declared is None or type(run.refine(unknown)) is Unknown
            value = (assigned_by_methods(run, this, name) if is_primitive else None) or unknown
        elif frame.dialect.explicit_self:
            value = run.class_field(holder, name)
            # An annotated default says little about an object that was filled from outside.
            if node.type is not None and (
                type(value) in (Unknown, Const)
                or (this.like and type(value) is not Class and (unknown.declared or is_placeholder(value)))
            ):
                value = unknown
        else:
            value = _initial(run, this, node.value, frame)
            if type(value) is Unknown and value.wraps is None and unknown.declared:
                value = unknown
            elif is_placeholder(value) and not {"readonly", "final"}.intersection(node.modifiers):
                value = unknown if node.decorators or type(value) is Const else value
                value = assigned_by_methods(run, this, name) or value
            elif this.like and "readonly" not in node.modifiers:
                value = with_blanks_unknown(value)
        initial[name] = value
    return initial[name]


def _initial(run: State, this: Instance, initialiser: ir.Node, frame: Frame) -> Value:
    """Evaluated on first access, yet with the identity that it would have had at construction."""
    saved, quiet = (run.stack, run.iterations), run.mode is not EFFECTS
    made = this.identity
    run.stack, run.iterations = ((*made.stack, made.at), made.iterations) if made else ((), ())
    run.quiet += quiet
    run.frames.append(frame)
    with run.as_if_earlier():
        value = run.evaluate(initialiser, frame)
    run.frames.pop()
    run.quiet -= quiet
    run.stack, run.iterations = saved
    return value


def current_value(run: State, instance: Instance, name: str, initial: Value) -> Value:
    """Of a field that starts blank: past the constructor, a method may have set it."""
    if run.frames and run.frames[-1].unit.endswith(run.dialect.constructor):
        return initial
    return assigned_by_methods(run, instance, name) or initial


def assigned_by_methods(run: State, instance: Instance, name: str) -> Value | None:
    """What methods other than the constructor store in a field."""
    key = ("stored", instance.cls, name)
    if key not in run.cache:
        run.cache[key] = None
        stored: list[Value] = []
        for holder in run.info(instance.cls).lineage:
            for method in assigning_methods(run.analysis, holder.at.file).get((holder.at.unit, name), ()):
                if only_resets(run.analysis, method, name):
                    stored += [] if RUNTIME in stored else [RUNTIME]
                elif len(stored) < 4:
                    scratch = Instance(instance.cls, run.token, instance.identity, instance.like)
                    scratch.fields.update(instance.fields)
                    run_for_fields(run, Function(method, None, scratch, holder), RUNTIME)
                    value = scratch.fields.get(name, RUNTIME)
                    stored += [RUNTIME if is_placeholder(one) else one for one in present(value) or [RUNTIME]]
        run.cache[key] = join(stored) if stored else None
    found: Value | None = run.cache[key]
    return found


def set_for_subclass(run: State, cls: Class, name: str) -> Value | None:
    """What a base's `__init_subclass__` assigns to a Python class that gives this attribute no value itself."""
    hook = run.declaration(cls, "__init_subclass__", after=cls)
    if hook is None or name in run.info(cls).members:
        return None
    at = run.definition(*hook)[0]
    if at not in assigning_methods(run.analysis, at.file).get((hook[0].at.unit, name), ()):
        return None
    stand_in = Instance(cls, run.token, None)  # it takes what is assigned, and reads as the class does
    stand_in.fields["__name__"] = run.member(cls, "__name__")
    run_for_fields(run, Function(at, None, stand_in, hook[0]), RUNTIME)
    return stand_in.fields.get(name)


def reset_fields_of_subclasses(run: State, instance: Instance, base: Class) -> None:
    """After a script's base constructor: what a subclass declares is initialised now, over what the base has set."""
    for name in list(instance.fields) if instance.cls != base and run.owns(instance) else ():
        match run.declaration(instance.cls, name):
            case (holder, ir.Assign() as field) if field.value and "static" not in field.modifiers:
                if base in run.info(holder).lineage[1:]:
                    del instance.fields[name]


def run_for_fields(run: State, function: Value, rest: Unknown) -> None:
    """Run a constructor or a setter only to fill its object's fields. It records no facts."""
    saved = run.journal, run.stack, run.doubt, run.limit
    run.journal, run.stack, run.doubt = None, (), 0
    run.limit = min(run.limit, run.steps + MAX_STEPS_PER_CALL)
    run.quiet += 1
    if type(function) is Function:
        with run.as_if_earlier():
            run.enter(function, (), {}, rest)
    run.quiet -= 1
    run.journal, run.stack, run.doubt, run.limit = saved
