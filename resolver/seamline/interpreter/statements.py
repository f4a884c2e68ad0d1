"""Running statements: branches, loops and assignment."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from seamline.domain.facts import Assigned
from seamline.domain.frames import SUMMARY, Frame
from seamline.domain.texts import guarded
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Choice,
    Class,
    Const,
    External,
    Handle,
    Record,
    Scope,
    Seq,
    Unknown,
    Value,
    is_nothing,
    join,
    key_name,
    options,
    present,
    text,
    unknown_from,
)
from seamline.interpreter.declared_types import is_enum
from seamline.interpreter.entering import or_default
from seamline.interpreter.state import MAX_STEPS, State
from seamline.syntax import ir
from seamline.syntax.lowering import changed_name

NEXT, LEAVE_LOOP, NEXT_ITERATION, LEAVE_FUNCTION = range(4)
MAX_ITERATIONS = 400
_JUMPS = {"break": LEAVE_LOOP, "continue": NEXT_ITERATION}

_Changes = dict[tuple[int, str], tuple[dict[str, Value], Value]]


def execute(run: State, body: ir.Nodes, frame: Frame) -> int:
    if frame.dialect.block_scopes:
        for node in body:
            if type(node) is ir.Func and node.name and "declared" in node.modifiers:  # hoisted
                run.evaluate(node, frame)
    for node in body:
        run.steps += 1
        frame.statement = node
        if (step := _STATEMENTS.get(type(node))) is not None:
            if flow := step(run, node, frame):
                return flow
        elif run.wanted and not run.stack and not run.iterations and not _concerns(node, run.wanted):
            continue
        elif type(node) is ir.Call:
            run.discard(node, frame)
        elif type(node) is not ir.Func or not frame.dialect.block_scopes or "declared" not in node.modifiers:
            run.evaluate(node, frame)
    return NEXT


def _block(run: State, node: ir.Block, frame: Frame) -> int:
    if not frame.dialect.block_scopes:
        return execute(run, node.body, frame)
    outer, frame.scope = frame.scope, run.inner_scope(frame.scope)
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
    return _JUMPS.get(node.kind, LEAVE_FUNCTION)


# Branches


def _if(run: State, node: ir.If, frame: Frame) -> int:
    holds, setting = run.decide(run.evaluate(node.test, frame))
    if holds is None:
        return either(run, frame, (node.then, node.otherwise), node.test)
    taken, other = (node.then, node.otherwise) if holds else (node.otherwise, node.then)
    if not setting and not run.explores:
        return execute(run, taken, frame)
    # Values follow the default; what the other arm registers or sends still counts.
    other_flow = explore(run, other, frame, setting)
    flow = execute(run, taken, frame)
    if flow == LEAVE_FUNCTION and other_flow != LEAVE_FUNCTION:
        frame.has_returned, run.condition = bool(frame.returns), setting or run.condition
        return NEXT
    return flow


def explore(run: State, arm: ir.Nodes, frame: Frame, setting: str) -> int:
    """Run an arm that is not taken by default, and keep none of its values but lists and new names."""
    saved = run.condition, frame.has_returned
    run.condition, frame.has_returned = setting or run.condition, True
    flow, changes = _undone(run, arm, frame)
    run.condition, frame.has_returned = saved
    for (_, name), (slots, value) in changes.items() if flow != LEAVE_FUNCTION else ():
        before = slots.get(name)
        if before is None or (type(value) is Seq and Seq in map(type, options(before))):
            run.write(slots, name, join([before, value]) if before else value)
    return flow


def _undone(run: State, arm: ir.Nodes, frame: Frame) -> tuple[int, _Changes]:
    journal: list[tuple[dict[str, Value], str, Value | None]] = []
    outer = run.journal, run.arm
    run.journal, run.arm = journal, run.steps + 1
    run.doubt += 1
    flow = execute(run, arm, frame)
    run.doubt -= 1
    run.journal, run.arm = outer
    changes: _Changes = {}
    if not journal:
        return flow, changes
    for slots, name, _ in journal if flow != LEAVE_FUNCTION else ():
        if name in slots:
            changes[id(slots), name] = slots, slots[name]
    for slots, name, before in reversed(journal):
        if before is None:
            slots.pop(name, None)
        else:
            slots[name] = before
    return flow, changes


def either(run: State, frame: Frame, arms: Sequence[ir.Nodes], test: ir.Node | None = None) -> int:
    """Run each arm from the same state, and join the states of those that go on."""
    outcomes: list[tuple[bool, _Changes]] = []
    changed: _Changes = {}
    first_flow = LEAVE_FUNCTION
    for position, arm in enumerate(arms):
        flow, changes = _undone(run, arm, frame) if arm else (NEXT, {})
        if flow != LEAVE_FUNCTION:
            outcomes.append((position == 0, changes))
            changed |= changes
            first_flow = min(first_flow, flow)
    subject, sense = test_key(test, frame) if changed and test else ("", True)
    for key, (slots, _) in changed.items():
        before, after = slots.get(key[1]), []
        for is_first, changes in outcomes:
            if value := changes[key][1] if key in changes else before:
                after.append(guarded(value, subject, sense == is_first) if subject else value)
        run.write(slots, key[1], join(after))
    return first_flow


def _try(run: State, node: ir.Try, frame: Frame) -> int:
    flow = either(run, frame, (node.body, *[(handler,) for handler in node.handlers]))
    return execute(run, node.final, frame) or flow


# Loops


def elements(run: State, value: Value) -> tuple[Sequence[Value], Value | None]:
    value = run.refine(value)
    if type(value) is Seq:
        return value.items, value.more
    if type(value) is Record:
        return [text(key) for key in value.fields], value.rest and RUNTIME
    if type(value) is Choice:
        known: list[Value] = []
        others: list[Value] = []
        for items, more in map(run.elements, present(value)):
            known += [item for item in items if item not in known]
            others += [more] if more else []
        return known, join(others) if others else None
    if type(value) is Class and is_enum(run, value):
        return options(run.instance_of(value)), None
    if type(value) is Handle and (rule := run.rules.functions.get(value.kind + ".<each>")):
        found = run.apply(rule, value.kind + ".<each>", value, None) or RUNTIME
        return run.elements(found) if type(found) is Seq else ((), found)
    return (), unknown_from(value)


def _loop(run: State, node: ir.Loop, frame: Frame) -> int:
    source = run.evaluate(node.source, frame)
    known, more = run.elements(source) if node.target else ((), RUNTIME)
    if node.keys and type(source) is not Record:
        known, more = (), unknown_from(source)
    known = list(known[:MAX_ITERATIONS])
    if not known and more is None and run.explores:
        more = RUNTIME
    iterations, outer, flow = run.iterations, frame.scope, NEXT
    for iteration, item in enumerate([*known, more] if more else known):
        if iteration and run.steps > min(run.limit, MAX_STEPS):
            run.exhausted = True
            break
        run.iterations = (*iterations, iteration)
        frame.scope = run.inner_scope(outer) if frame.dialect.block_scopes else outer
        if node.target is not None:
            bind(run, node.target, run.typed(item, node.type, frame) if type(item) is Unknown else item, frame, True)
        flow = execute(run, node.body, frame) if iteration < len(known) else either(run, frame, (node.body, ()))
        if flow in (LEAVE_LOOP, LEAVE_FUNCTION):
            break
    run.iterations, frame.scope = iterations, outer
    return flow if flow == LEAVE_FUNCTION else NEXT


# Assignment


def bind(run: State, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None:
    if type(target) is ir.Name:
        set_variable(run, target.id, value, frame, declares)
    else:
        _bind_pattern(run, target, value, frame, declares)


def _bind_pattern(run: State, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None:
    match target:
        case ir.Fields():
            _bind_fields(run, target, value, frame, declares)
        case ir.Items():
            for position, item in enumerate(target.items):
                if type(item) is ir.Spread:
                    known, more = run.elements(value)
                    bind(run, item.value, run.seq(known[position:], more), frame, declares)
                else:
                    bind(run, item, run.index(value, Const(position)), frame, declares)
        case ir.Default():
            given = [
                or_default(run, one, target.value, frame) if type(one) is Unknown else one for one in present(value)
            ]
            if any(map(is_nothing, options(value))):
                given.append(run.evaluate(target.value, frame))
            bind(run, target.target, join(given), frame, declares)
        case ir.Member():
            if not run.set_member(_place(run, target.obj, frame), target.name, value):
                run.escape(value)
        case ir.Index():
            container, name = _place(run, target.obj, frame), key_name(run.evaluate(target.key, frame))
            if name is None and type(container) is Record and container.owner is run.token:
                container.rest = join([container.rest, value]) if container.rest else value
            elif name is None or not run.set_member(container, name, value):
                run.escape(value)
        case ir.Cast():
            bind(run, target.value, value, frame, declares)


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
            run.emit(Assigned(frame.file, name, value))
    if scope is None or scope.owner is not run.token:
        return
    if scope.arm == run.arm:
        scope.variables[name] = value
    else:
        run.write(scope.variables, name, value)


def _evaluated_when_raised(node: ir.Node) -> list[ir.Node]:
    """An exception's arguments may read a table; its constructor is not worth entering."""
    parts: list[ir.Node] = []
    for one in node.children if type(node) is ir.Other else (node,):
        is_made = type(one) is ir.Call and (one.new or ir.dotted(one.callee).rpartition(".")[2][:1].isupper())
        parts += one.args if type(one) is ir.Call and is_made else (one,)
    return parts


def test_key(test: ir.Node, frame: Frame) -> tuple[str, bool]:
    """A simple test as text, so that two branches on the same one stay in step."""
    match test:
        case ir.Unary(op="not"):
            key, holds = test_key(test.operand, frame)
            return key, not holds
        case ir.Binary(op="==" | "!=", right=ir.Str() | ir.Lit() as constant) if subject := ir.dotted(test.left):
            return f"{frame.unit} {subject} {constant.value!r}", test.op == "=="
    subject = ir.dotted(test)
    return subject and f"{frame.unit} {subject}", True


def _concerns(node: ir.Node, name: str) -> bool:
    match node:
        case ir.Assign():
            binds = any(bound.id == name for bound in ir.bound_names(node.target))
            return binds or bool(node.declares) or changed_name(node) == name or type(node.value) is ir.Assign
        case ir.Func() | ir.ClassDef():
            return node.name is not None and node.name.id == name
    return changed_name(node) == name


_STATEMENTS: dict[type, Callable[..., int]] = {
    ir.Return: _return,
    ir.If: _if,
    ir.Block: _block,
    ir.Loop: _loop,
    ir.Try: _try,
    ir.Jump: _jump,
}
