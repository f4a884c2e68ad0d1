"""Branches. An undecided one runs both ways from the same state, and the states are then joined."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from seamline.domain.frames import Frame
from seamline.domain.texts import guarded, is_unset
from seamline.domain.values import ABSENT, Choice, Record, Seq, Text, Value, join, options
from seamline.interpreter.early_returns import leave_arm
from seamline.interpreter.narrowing import narrowed_arms
from seamline.interpreter.presence import is_present
from seamline.interpreter.state import Journal, State
from seamline.syntax import ir

# How a statement ends, nearest first. A jump that is meant for a loop further out has `OUTWARD` added for each.
NEXT, NEXT_ITERATION, LEAVE_LOOP, LEAVE_FUNCTION = 0, 1, 2, 29
OUTWARD = 2

Changes = dict[tuple[int, str], tuple[dict[str, Value], Value, int]]
"""For each variable or field that an arm assigned: its table, its new value, and the step that made the table."""
_EMPTY_ARM: tuple[int, Changes] = NEXT, {}
_MAY_BE_TEXT = frozenset({Text, Choice})


def branch(run: State, node: ir.If, frame: Frame) -> int:
    holds, setting = run.decide(run.evaluate(node.test, frame))
    if holds is None and frame.given:
        holds = is_present(run, node.test, frame)
    then = _with_following_arms(node) if node.then and type(node.then[-1]) is ir.Other else node.then
    if holds is None:
        arms = (then, node.otherwise) if run.traces else narrowed_arms(run, node, then, frame)
        return either(run, frame, arms, node.test)
    taken, other = (then, node.otherwise) if holds else (node.otherwise, then)
    if not setting and not run.explores:
        return run.execute(taken, frame)
    # Values follow the default; what the other arm registers or sends still counts.
    other_flow = explore(run, other, frame, setting)
    flow = run.execute(taken, frame)
    if flow == LEAVE_FUNCTION and other_flow != LEAVE_FUNCTION:
        frame.has_returned, run.condition = bool(frame.returns), setting or run.condition
        return NEXT
    return flow


def _with_following_arms(arm: ir.If) -> ir.Nodes:
    last, following = arm.then[-1], arm.otherwise
    if type(last) is not ir.Other or last.kind != ir.FALLS_THROUGH:
        return arm.then
    is_case = following and type(following[0]) is ir.If and getattr(following[0].test, "op", "") == "among"
    return arm.then + (_with_following_arms(following[0]) if is_case and type(following[0]) is ir.If else following)


def explore(run: State, arm: ir.Nodes, frame: Frame, setting: str) -> int:
    """Run an arm that is not taken by default, and keep none of its values but lists and new names."""
    saved = run.condition, frame.has_returned, frame.may_have_left
    run.condition, frame.has_returned = setting or run.condition, True
    flow, changes = run_and_undo(run, arm, frame)
    run.condition, frame.has_returned, frame.may_have_left = saved
    for (_, name), (slots, value, born) in changes.items() if flow != LEAVE_FUNCTION else ():
        before = slots.get(name)
        if before is None or (type(value) is Seq and Seq in map(type, options(before))):
            run.write(slots, name, join([before, value]) if before else value, born)
    return flow


def run_and_undo(run: State, arm: ir.Nodes, frame: Frame, may_stop_early: bool = False) -> tuple[int, Changes]:
    """Run an arm, restore the state, and return how the arm ended and what it changed.

    With `may_stop_early`, a variable may also keep any text that it held on the way.
    """
    journal: Journal = []
    outer_journal, outer_arm, doubt = run.journal, run.arm, run.doubt
    run.journal, run.arm, run.doubt = journal, run.steps + 1, doubt + 1
    earlier, start = len(frame.returns), run.steps
    flow = run.execute(arm, frame)
    run.journal, run.arm, run.doubt = outer_journal, outer_arm, doubt
    changes: Changes = {}
    if not journal:
        return flow, changes
    for slots, name, before, born in journal if flow != LEAVE_FUNCTION else ():
        key = (id(slots), name)
        if key not in changes:
            if name in slots:
                changes[key] = slots, slots[name], born
        elif may_stop_early and before and type(before) in _MAY_BE_TEXT:
            changes[key] = slots, join([changes[key][1], before]), born
    if flow == LEAVE_FUNCTION and len(frame.returns) > earlier:
        leave_arm(run, frame, journal, earlier, start)
    for slots, name, before, _ in reversed(journal):
        if before is None:
            slots.pop(name, None)
        else:
            slots[name] = before
    return flow, changes


def either(
    run: State, frame: Frame, arms: Sequence[ir.Nodes], test: ir.Node | None = None, *, may_raise: bool = False
) -> int:
    """Run each arm from the same state, and join the states of those that go on."""
    outcomes: list[tuple[bool, Changes]] = []
    changed: Changes = {}
    first_flow = LEAVE_FUNCTION
    is_first = True
    for arm in arms:
        flow, changes = run_and_undo(run, arm, frame, may_raise and is_first) if arm else _EMPTY_ARM
        frame.may_have_left |= 1 << flow
        if flow != LEAVE_FUNCTION:
            outcomes.append((is_first, changes))
            changed |= changes
            first_flow = flow if flow < first_flow else first_flow
        is_first = False
    guard: tuple[str, bool] | None = None
    for key, (slots, _, born) in changed.items():
        before, after = slots.get(key[1]) or _while_absent(run, key), []
        for is_first, changes in outcomes:
            if value := changes[key][1] if key in changes else before:
                if test and type(value) in _MAY_BE_TEXT:
                    guard = guard or test_key(test, frame)
                    value = guarded(value, guard[0], guard[1] == is_first)
                after.append(value)
        run.write(slots, key[1], after[0] if len(after) == 1 else join(after), born)
    return first_flow


def _while_absent(run: State, key: tuple[int, str]) -> Value | None:
    """What an object holds in the arms that did not add this key to it."""
    holder, name = run.extended.get(key[0]), key[1]
    if holder is None or holder.born is None:
        return None
    if isinstance(holder, Record):
        return None if holder.rest else ABSENT
    declared = run.declaration(holder.cls, name)
    has_default = declared and type(declared[1]) is ir.Assign and declared[1].value is not None
    return run.member(holder, name) if has_default else None


def attempt(run: State, node: ir.Try, frame: Frame) -> int:
    before = len(frame.returns)
    flow = either(run, frame, (node.body, *[(handler,) for handler in node.handlers]), may_raise=bool(node.handlers))
    pending = len(frame.returns)
    if (final_flow := run.execute(node.final, frame)) == LEAVE_FUNCTION:  # `finally` has the last word
        del frame.returns[before:pending]
    return final_flow or flow


def test_key(test: ir.Node, frame: Frame) -> tuple[str, bool]:
    """A simple test as text, so that two branches on the same one stay in step."""
    if type(test) is ir.Unary and test.op == "not":
        key, holds = test_key(test.operand, frame)
        return key, not holds
    if type(test) is ir.Binary and test.op in ("==", "!="):
        subject, constant = ir.dotted(test.left), test.right
        if subject and (type(constant) is ir.Str or type(constant) is ir.Lit):
            return f"{frame.unit} {subject} {constant.value!r}", test.op == "=="
    subject = ir.dotted(test)
    return subject and f"{frame.unit} {subject}", True


def without_resets(run: State, callback: Callable[[], object]) -> None:
    """Run a callback that may never be called: what it blanks out keeps its value for the callbacks after it."""
    outer = run.journal, run.arm
    journal = run.journal = []
    run.arm = run.steps + 1
    try:
        callback()
    finally:
        run.journal, run.arm = outer
    if run.journal is not None:
        run.journal += ((slots, name, before, born) for slots, name, before, born in journal if born < run.arm)
    for slots, name, before, _ in journal:
        if before is not None and name in slots and is_unset(slots[name]):
            slots[name] = before
