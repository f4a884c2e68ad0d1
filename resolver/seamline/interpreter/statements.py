"""Running statements, and assignment."""

from __future__ import annotations

from collections.abc import Callable

from seamline.domain.facts import Assigned
from seamline.domain.frames import RESULT, SUMMARY, Frame
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Const,
    External,
    Handle,
    Instance,
    Record,
    Scope,
    Seq,
    Unknown,
    Value,
    defined,
    is_undefined,
    join,
    key_name,
    options,
    origin_of,
)
from seamline.interpreter.branches import LEAVE_FUNCTION, LEAVE_LOOP, NEXT, NEXT_ITERATION, OUTWARD, attempt, branch
from seamline.interpreter.entering import or_default
from seamline.interpreter.loops import loop
from seamline.interpreter.members import setter_of
from seamline.interpreter.shared_objects import note_captured_assignment
from seamline.interpreter.special_methods import call_special, set_through_descriptor
from seamline.interpreter.state import State
from seamline.rules.caches import keep_in_cache
from seamline.syntax import ir
from seamline.syntax.lowering import changed_name

_JUMPS = {"break": LEAVE_LOOP, "continue": NEXT_ITERATION}


def execute(run: State, body: ir.Nodes, frame: Frame) -> int:
    if frame.dialect.block_scopes:
        for node in body:
            if type(node) is ir.Func and node.name and "declared" in node.modifiers:  # hoisted
                run.evaluate(node, frame)
    for node in body:
        run.steps += 1
        frame.statement = node
        if type(node) in _STATEMENTS:
            if flow := _STATEMENTS[type(node)](run, node, frame):
                return flow
        elif run.wanted and not run.stack and not run.iterations and not _concerns(node, run.wanted):
            continue
        elif type(node) is ir.Assign:
            run.assign(node, frame)
        elif type(node) is ir.Call:
            run.evaluate_call(node, frame, True)
        elif type(node) is ir.Cond:  # as a statement it is there for its effects, which must be joined
            branch(run, ir.If(node.n, node.test, (node.then,), (node.otherwise,)), frame)
        elif type(node) is ir.Binary and node.op == "and":
            branch(run, ir.If(node.n, node.left, (node.right,)), frame)
        elif type(node) is ir.Binary and node.op == "or":
            branch(run, ir.If(node.n, node.left, (), (node.right,)), frame)
        elif type(node) is not ir.Func or not frame.dialect.block_scopes or "declared" not in node.modifiers:
            run.evaluate(node, frame)
    return NEXT


def _block(run: State, node: ir.Block, frame: Frame) -> int:
    if not frame.dialect.block_scopes:
        return execute(run, node.body, frame)
    outer, frame.scope = frame.scope, Scope(frame.scope, run.token, None, run.steps)
    flow = execute(run, node.body, frame)
    frame.scope = outer
    return flow


def _return(run: State, node: ir.Return, frame: Frame) -> int:
    value = NOTHING if node.value is None else run.evaluate(node.value, frame)
    if not frame.has_returned:
        frame.returns.append(value)
    return LEAVE_FUNCTION


def _jump(run: State, node: ir.Jump, frame: Frame) -> int:
    if node.value is not None and (not run.stack or run.mode is SUMMARY) and not run.wanted:
        for part in _evaluated_when_raised(node.value):
            run.evaluate(part, frame)
    return min(_JUMPS.get(node.kind, LEAVE_FUNCTION) + OUTWARD * node.outward, LEAVE_FUNCTION)


# Assignment


def bind(run: State, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None:
    if type(target) is ir.Name:
        set_variable(run, target.id, value, frame, declares)
    elif type(target) is ir.Member:
        _set_member(run, target, value, frame)
    elif type(target) is ir.Index:
        _set_entry(run, target, value, frame)
    elif type(target) is ir.Items:
        _bind_items(run, target, value, frame, declares)
    elif type(target) is ir.Fields:
        _bind_fields(run, target, value, frame, declares)
    elif type(target) is ir.Default:
        bind(run, target.target, _with_default(run, value, target.value, frame), frame, declares)
    elif type(target) is ir.Cast:
        bind(run, target.value, value, frame, declares)


def _bind_items(run: State, target: ir.Items, value: Value, frame: Frame, declares: bool) -> None:
    shift = 0  # after a starred name, positions count from the end
    for position, item in enumerate(target.items):
        if type(item) is ir.Spread:
            known, more = run.elements(value)
            shift, names_after = len(target.items), len(target.items) - position - 1
            end = -names_after if names_after and not more else None
            bind(run, item.value, run.seq(known[position:end], more), frame, declares)
        else:
            bind(run, item, run.index(value, Const(position - shift)), frame, declares)


def _with_default(run: State, value: Value, default: ir.Node, frame: Frame) -> Value:
    given = [or_default(run, one, default, frame) if type(one) is Unknown else one for one in defined(value)]
    if any(map(is_undefined, options(value))):
        given.append(run.evaluate(default, frame))
    return join(given)


def _set_member(run: State, target: ir.Member, value: Value, frame: Frame) -> None:
    holder = _place(run, target.obj, frame)
    if type(holder) is Seq and target.name == "length":
        size = value.value if type(value) is Const and type(value.value) is int else None
        run.rearrange(holder, None if size is None else lambda items: items.__delitem__(slice(size, None)))
    elif type(holder) is Instance and (setter := setter_of(run, holder, target.name)):
        run.call(setter, (value,), at=frame.at(target))
        if run.mode is SUMMARY:  # it was not entered, and the object may be a row that this changes
            run.set_member(holder, target.name, value)
    elif type(holder) is Instance and set_through_descriptor(run, holder, target.name, value, frame.at(target)):
        if run.mode in (SUMMARY, RESULT):  # these do not enter `__set__`, so nothing has stored the value
            run.set_member(holder, target.name, value)
    elif not run.set_member(holder, target.name, value):
        run.escape(value)


def _set_entry(run: State, target: ir.Index, value: Value, frame: Frame) -> None:
    container, key = _place(run, target.obj, frame), run.evaluate(target.key, frame)
    name = key_name(key)
    call_special(run, container, "__setitem__", key, value, at=frame.at(target))
    if type(container) is Seq:
        _set_item(run, container, name, value)
    elif type(container) is Handle and (rule := run.rules.functions.get(path := f"{container.kind}.[]=")):
        run.apply(rule, path, container, frame.at(target), value, key)
    elif name is None and type(container) is Record and container.owner is run.token:
        container.rest = join([container.rest, value]) if container.rest else value
        container.tainted = Unknown("a key that an unknown one may have replaced", at=frame.at(target))
    elif name is None or not run.set_member(container, name, value):
        run.escape(value)
        if type(container) is Record:
            keep_in_cache(run, container, value)


def _set_item(run: State, seq: Seq, key: str | None, value: Value) -> None:
    position = _position(seq, key)
    run.rearrange(seq, None if position is None else lambda items: items.__setitem__(position, value), (value,))


def _position(seq: Seq, key: str | None) -> int | None:
    is_number = key is not None and key.removeprefix("-").isdecimal()
    return int(key) if key and is_number and -len(seq.items) <= int(key) < len(seq.items) else None


def delete(run: State, target: ir.Node, frame: Frame) -> None:
    """`delete` and `del`."""
    if not isinstance(target, ir.Member | ir.Index):
        for item in target.items if type(target) is ir.Items else ():
            delete(run, item, frame)
        return
    holder = run.evaluate(target.obj, frame)
    name = target.name if isinstance(target, ir.Member) else key_name(run.evaluate(target.key, frame))
    run.fills_arguments |= bool(origin_of(holder))
    if type(holder) is Seq:
        position = _position(holder, name)
        run.rearrange(holder, None if position is None else lambda items: items.pop(position))
    elif type(holder) is Record and name is not None:
        run.remove_key(holder, name)
    elif type(holder) is Record and run.owns(holder):
        holder.tainted = Unknown("a key that may have been deleted", at=frame.at(target))


def _place(run: State, node: ir.Node, frame: Frame) -> Value:
    """What is assigned into. A library's member stays a path, even where reading it has a rule."""
    if type(node) is ir.Member:
        owner = _place(run, node.obj, frame)
        if type(owner) is External and run.mode is not SUMMARY:
            return External(run.rules.canonical(f"{owner.path}.{node.name}"), owner.receiver)
        held = run.member(owner, node.name, frame.at(node))
        return run.refine(held) if run.mode is SUMMARY else held
    value = run.evaluate(node, frame)
    return run.refine(value) if run.mode is SUMMARY else value


def _bind_fields(run: State, target: ir.Fields, value: Value, frame: Frame, declares: bool) -> None:
    taken = set()
    for entry in target.entries:
        if type(entry) is ir.Entry:
            name = entry.key.value if type(entry.key) is ir.Str else key_name(run.evaluate(entry.key, frame))
            taken.add(name)
            bind(run, entry.value, run.member(value, name, frame.at(entry)) if name else RUNTIME, frame, declares)
        elif type(entry) is ir.Spread:
            rest = run.merged(value)
            rest.fields = {name: held for name, held in rest.fields.items() if name not in taken}
            bind(run, entry.value, rest, frame, declares)


def set_variable(run: State, name: str, value: Value, frame: Frame, declares: bool) -> None:
    scope: Scope | None = frame.scope
    if name in frame.outer or (not declares and frame.dialect.block_scopes):
        while scope is not None and name not in scope.variables:
            if scope.implicit is not None and run.has_member(scope.implicit, name):
                run.set_member(scope.implicit, name, value)
                return
            scope = scope.parent
        if scope is None or scope.parent is None:
            scope = run.module_scope(frame.file)
            run.emit(Assigned(frame.file, name, value, run.is_certain))
    if scope is None:
        return
    if scope.owner is not run.token:
        note_captured_assignment(run, scope, name, value)
    elif scope.born >= run.arm:
        scope.variables[name] = value
    else:
        run.write(scope.variables, name, value, scope.born)


def _evaluated_when_raised(node: ir.Node) -> list[ir.Node]:
    """An exception's arguments may read a table; its constructor is not worth entering."""
    parts: list[ir.Node] = []
    for one in node.children if type(node) is ir.Other else (node,):
        is_made = type(one) is ir.Call and (one.new or ir.dotted(one.callee).rpartition(".")[2][:1].isupper())
        parts += one.args if type(one) is ir.Call and is_made else (one,)
    return parts


def _concerns(node: ir.Node, name: str) -> bool:
    match node:
        case ir.Assign():
            binds = any(bound.id == name for bound in ir.bound_names(node.target))
            return binds or bool(node.declares) or changed_name(node) == name or type(node.value) is ir.Assign
        case ir.Call(callee=ir.Member(name="forEach" | "each")):
            return name in map(changed_name, ir.walk(node))
        case ir.Func() | ir.ClassDef():
            return node.name is not None and node.name.id == name
    return changed_name(node) == name


_STATEMENTS: dict[type, Callable[..., int]] = {
    ir.Return: _return,
    ir.If: branch,
    ir.Block: _block,
    ir.Loop: loop,
    ir.Try: attempt,
    ir.Jump: _jump,
}
