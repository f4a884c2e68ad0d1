"""Running statements: branches, loops and assignment."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from seamline.evaluation.facts import Assigned
from seamline.evaluation.machine import MAX_STEPS, REQUESTS, SUMMARY, Frame
from seamline.evaluation.operators import Operators, key_name
from seamline.evaluation.texts import guarded
from seamline.evaluation.values import (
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
    options,
    present,
    text,
    unknown_from,
)
from seamline.syntax import ir
from seamline.syntax.lowering import changed_name

NEXT, LEAVE_LOOP, NEXT_TURN, LEAVE_FUNCTION = range(4)
MAX_TURNS = 400
_JUMPS = {"break": LEAVE_LOOP, "continue": NEXT_TURN}

_Changes = dict[tuple[int, str], tuple[dict[str, Value], Value]]


class Statements(Operators):
    def execute(self, body: ir.Nodes, frame: Frame) -> int:
        if frame.dialect.block_scopes:
            for node in body:
                if type(node) is ir.Func and node.name and "declared" in node.modifiers:  # hoisted
                    self.evaluate(node, frame)
        for node in body:
            self.steps += 1
            frame.statement = node
            if (run := _STATEMENTS.get(type(node))) is not None:
                if flow := run(self, node, frame):
                    return flow
            elif self.wanted and not self.stack and not self.turns and not _concerns(node, self.wanted):
                continue
            elif type(node) is ir.Call:
                self.discard(node, frame)
            elif type(node) is not ir.Func or not frame.dialect.block_scopes or "declared" not in node.modifiers:
                self.evaluate(node, frame)
        return NEXT

    def discard(self, node: ir.Call, frame: Frame) -> None:
        """A call whose result is not used."""
        self.evaluate(node, frame)

    def _block(self, node: ir.Block, frame: Frame) -> int:
        if not frame.dialect.block_scopes:
            return self.execute(node.body, frame)
        outer, frame.scope = frame.scope, self.inner_scope(frame.scope)
        flow = self.execute(node.body, frame)
        frame.scope = outer
        return flow

    def _return(self, node: ir.Return, frame: Frame) -> int:
        value = NOTHING if node.value is None else self.evaluate(node.value, frame)
        if not frame.settled:
            frame.returns.append(value)
        return LEAVE_FUNCTION

    def _jump(self, node: ir.Jump, frame: Frame) -> int:
        if node.value is not None and (not self.stack or self.mode is SUMMARY) and not self.wanted:
            for part in _evaluated_when_raised(node.value):
                self.evaluate(part, frame)
        return _JUMPS.get(node.kind, LEAVE_FUNCTION)

    # Branches

    def _if(self, node: ir.If, frame: Frame) -> int:
        holds, setting = self.decide(self.evaluate(node.test, frame))
        if holds is None:
            return self.either(frame, (node.then, node.otherwise), node.test)
        taken, other = (node.then, node.otherwise) if holds else (node.otherwise, node.then)
        if not setting and not self.explores:
            return self.execute(taken, frame)
        # Values follow the default; what the other arm registers or sends still counts.
        other_flow = self.explore(other, frame, setting)
        flow = self.execute(taken, frame)
        if flow == LEAVE_FUNCTION and other_flow != LEAVE_FUNCTION:
            frame.settled, self.condition = bool(frame.returns), setting or self.condition
            return NEXT
        return flow

    @property
    def explores(self) -> bool:
        """The root's own code all runs: a variable that looks constant here may be changed by a callback."""
        return not self.stack and self.mode in (REQUESTS, SUMMARY)

    def explore(self, arm: ir.Nodes, frame: Frame, setting: str) -> int:
        """Run an arm that is not taken by default, and keep none of its values but lists and new names."""
        saved = self.condition, frame.settled
        self.condition, frame.settled = setting or self.condition, True
        flow, changes = self._undone(arm, frame)
        self.condition, frame.settled = saved
        for (_, name), (slots, value) in changes.items() if flow != LEAVE_FUNCTION else ():
            before = slots.get(name)
            if before is None or (type(value) is Seq and Seq in map(type, options(before))):
                self.write(slots, name, join([before, value]) if before else value)
        return flow

    def _undone(self, arm: ir.Nodes, frame: Frame) -> tuple[int, _Changes]:
        journal: list[tuple[dict[str, Value], str, Value | None]] = []
        outer = self._journal, self.arm
        self._journal, self.arm = journal, self.steps + 1
        self.doubt += 1
        flow = self.execute(arm, frame)
        self.doubt -= 1
        self._journal, self.arm = outer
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

    def either(self, frame: Frame, arms: Sequence[ir.Nodes], test: ir.Node | None = None) -> int:
        """Run each arm from the same state, and join the states of those that go on."""
        outcomes: list[tuple[bool, _Changes]] = []
        changed: _Changes = {}
        first_flow = LEAVE_FUNCTION
        for position, arm in enumerate(arms):
            flow, changes = self._undone(arm, frame) if arm else (NEXT, {})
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
            self.write(slots, key[1], join(after))
        return first_flow

    def _try(self, node: ir.Try, frame: Frame) -> int:
        flow = self.either(frame, (node.body, *[(handler,) for handler in node.handlers]))
        return self.execute(node.final, frame) or flow

    # Loops

    def elements(self, value: Value) -> tuple[Sequence[Value], Value | None]:
        value = self.refine(value)
        if type(value) is Seq:
            return value.items, value.more
        if type(value) is Record:
            return [text(key) for key in value.fields], value.rest and RUNTIME
        if type(value) is Choice:
            known: list[Value] = []
            others: list[Value] = []
            for items, more in map(self.elements, present(value)):
                known += [item for item in items if item not in known]
                others += [more] if more else []
            return known, join(others) if others else None
        if type(value) is Class and self.is_enum(value):
            return options(self.instance_of(value)), None
        if type(value) is Handle and (rule := self.rules.functions.get(value.kind + ".<each>")):
            found = self.apply(rule, value.kind + ".<each>", value, None) or RUNTIME
            return self.elements(found) if type(found) is Seq else ((), found)
        return (), unknown_from(value)

    def _loop(self, node: ir.Loop, frame: Frame) -> int:
        source = self.evaluate(node.source, frame)
        known, more = self.elements(source) if node.target else ((), RUNTIME)
        if node.keys and type(source) is not Record:
            known, more = (), unknown_from(source)
        known = list(known[:MAX_TURNS])
        if not known and more is None and self.explores:
            more = RUNTIME
        turns, outer, flow = self.turns, frame.scope, NEXT
        for turn, item in enumerate([*known, more] if more else known):
            if turn and self.steps > min(self.limit, MAX_STEPS):
                self.spent = True
                break
            self.turns = (*turns, turn)
            frame.scope = self.inner_scope(outer) if frame.dialect.block_scopes else outer
            if node.target is not None:
                self.bind(
                    node.target, self.typed(item, node.type, frame) if type(item) is Unknown else item, frame, True
                )
            flow = self.execute(node.body, frame) if turn < len(known) else self.either(frame, (node.body, ()))
            if flow in (LEAVE_LOOP, LEAVE_FUNCTION):
                break
        self.turns, frame.scope = turns, outer
        return flow if flow == LEAVE_FUNCTION else NEXT

    # Assignment

    def bind(self, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None:
        if type(target) is ir.Name:
            self.set_variable(target.id, value, frame, declares)
        else:
            self._bind_pattern(target, value, frame, declares)

    def _bind_pattern(self, target: ir.Node, value: Value, frame: Frame, declares: bool) -> None:
        match target:
            case ir.Fields():
                self._bind_fields(target, value, frame, declares)
            case ir.Items():
                for position, item in enumerate(target.items):
                    if type(item) is ir.Spread:
                        known, more = self.elements(value)
                        self.bind(item.value, self.seq(known[position:], more), frame, declares)
                    else:
                        self.bind(item, self.index(value, Const(position)), frame, declares)
            case ir.Default():
                given = [
                    self.or_default(one, target.value, frame) if type(one) is Unknown else one for one in present(value)
                ]
                if any(map(is_nothing, options(value))):
                    given.append(self.evaluate(target.value, frame))
                self.bind(target.target, join(given), frame, declares)
            case ir.Member():
                if not self.set_member(self._place(target.obj, frame), target.name, value):
                    self.escape(value)
            case ir.Index():
                container, name = self._place(target.obj, frame), key_name(self.evaluate(target.key, frame))
                if name is None and type(container) is Record and container.owner is self.token:
                    container.rest = join([container.rest, value]) if container.rest else value
                elif name is None or not self.set_member(container, name, value):
                    self.escape(value)
            case ir.Cast():
                self.bind(target.value, value, frame, declares)

    def _place(self, node: ir.Node, frame: Frame) -> Value:
        """What is assigned into. A library's member stays a path, even where reading it has a rule."""
        if type(node) is ir.Member:
            owner = self._place(node.obj, frame)
            if type(owner) is External and self.mode is not SUMMARY:
                return External(self.rules.canonical(f"{owner.path}.{node.name}"), owner.receiver)
            held = self.member(owner, node.name, frame.at(node))
            return self.refine(held) if self.mode is SUMMARY else held
        value = self.evaluate(node, frame)
        return self.refine(value) if self.mode is SUMMARY else value

    def _bind_fields(self, target: ir.Fields, value: Value, frame: Frame, declares: bool) -> None:
        taken = set()
        for entry in target.entries:
            if type(entry) is ir.Entry:
                name = entry.key.value if type(entry.key) is ir.Str else key_name(self.evaluate(entry.key, frame))
                taken.add(name)
                self.bind(entry.value, self.member(value, name, frame.at(entry)) if name else RUNTIME, frame, declares)
            elif type(entry) is ir.Spread:
                rest = self.merged(value)
                rest.fields = {name: held for name, held in rest.fields.items() if name not in taken}
                self.bind(entry.value, rest, frame, declares)

    def set_variable(self, name: str, value: Value, frame: Frame, declares: bool) -> None:
        scope: Scope | None = frame.scope
        if name in frame.outer or (not declares and frame.dialect.block_scopes):
            while scope is not None and name not in scope.variables:
                if scope.implicit is not None and self.has_member(scope.implicit, name):
                    self.set_member(scope.implicit, name, value)
                    return
                scope = scope.parent
            if scope is None or scope.parent is None:
                scope = self.module_scope(frame.file)
                self.emit(Assigned(frame.file, name, value))
        if scope is None or scope.owner is not self.token:
            return
        if scope.arm == self.arm:
            scope.variables[name] = value
        else:
            self.write(scope.variables, name, value)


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
    ir.Return: Statements._return,
    ir.If: Statements._if,
    ir.Block: Statements._block,
    ir.Loop: Statements._loop,
    ir.Try: Statements._try,
    ir.Jump: Statements._jump,
}
