"""Loops. Iterations that are known run one by one; any further ones run once, for all of them."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.limits import MAX_COUNTED_ITERATIONS, MAX_STEPS_PER_CALL
from seamline.domain.frames import Frame
from seamline.domain.texts import is_in_query
from seamline.domain.values import (
    RUNTIME,
    Cause,
    Choice,
    Class,
    Const,
    Handle,
    Instance,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    options,
    present,
    text,
    unknown_from,
)
from seamline.interpreter.branches import (
    LEAVE_FUNCTION,
    LEAVE_LOOP,
    NEXT,
    NEXT_ITERATION,
    OUTWARD,
    either,
    run_and_undo,
)
from seamline.interpreter.declared_types import is_enum
from seamline.interpreter.special_methods import iterated
from seamline.interpreter.state import State
from seamline.syntax import ir

_MAY_HAVE_RETURNED = 1 << LEAVE_FUNCTION
_MAY_HAVE_BROKEN = _MAY_HAVE_RETURNED - (1 << LEAVE_LOOP)
_ENDS_HERE = 1 << NEXT_ITERATION | 1 << LEAVE_LOOP


def elements(run: State, value: Value) -> tuple[Sequence[Value], Value | None]:
    value = run.refine(value)
    if type(value) is Instance:
        value = run.refine(iterated(run, value))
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


def loop(run: State, node: ir.Loop, frame: Frame) -> int:
    outer = run.iterations, frame.scope, frame.may_have_left
    frame.may_have_left = 0
    flow = _while(run, node, frame) if node.target is None else _for_each(run, node, node.target, frame)
    run.iterations, frame.scope = outer[:2]
    left = frame.may_have_left
    further = ((left | 1 << flow) & _MAY_HAVE_BROKEN & ~_ENDS_HERE) >> OUTWARD
    frame.may_have_left = outer[2] | further | (left & _MAY_HAVE_RETURNED)
    if flow == LEAVE_FUNCTION:
        return flow
    return flow - OUTWARD if flow > LEAVE_LOOP and not left & _ENDS_HERE else NEXT


def _for_each(run: State, node: ir.Loop, target: ir.Node, frame: Frame) -> int:
    source = run.evaluate(node.source, frame)
    known, more = run.elements(source)
    if node.keys and type(source) is not Record:
        known, more = (), unknown_from(source)
    if not known and more is None and run.explores:
        more = RUNTIME
    iterations, scope, flow = run.iterations, frame.scope, NEXT
    for number, item in enumerate([*known, more] if more else list(known)):
        if number and run.is_out_of_steps():
            break
        run.iterations = (*iterations, number)
        frame.scope = run.inner_scope(scope) if frame.dialect.block_scopes else scope
        if frame.may_have_left & _MAY_HAVE_RETURNED and type(item) is Const:  # a retry: counting on tells nothing
            item = more = RUNTIME
        run.bind(target, run.typed(item, node.type, frame) if type(item) is Unknown else item, frame, True)
        if item is more:
            _widen(run, node, node.body, frame)
            break
        flow = (
            either(run, frame, (node.body, ()))
            if frame.may_have_left & _MAY_HAVE_BROKEN
            else run.execute(node.body, frame)
        )
        if flow >= LEAVE_LOOP:
            break
    return flow


def _while(run: State, node: ir.Loop, frame: Frame) -> int:
    steps, body = node.body[: node.steps], node.body[node.steps :]
    iterations, scope = run.iterations, frame.scope
    number, most, facts, costly_at = 0, run.most_iterations, len(run.facts), run.steps + MAX_STEPS_PER_CALL
    while True:
        run.iterations, frame.scope = (*iterations, number), scope
        holds = True if node.tests_last and not number else run.decide(run.evaluate(node.source, frame))[0]
        if holds is False and (number or not run.explores):
            return NEXT
        frame.scope = run.inner_scope(scope) if frame.dialect.block_scopes else scope
        may_have_left = frame.may_have_left & (_MAY_HAVE_BROKEN | _MAY_HAVE_RETURNED)
        if not holds or may_have_left or number >= most or (number and run.is_out_of_steps()):
            break
        if number >= MAX_COUNTED_ITERATIONS and run.steps > costly_at and len(run.facts) == facts:
            break  # it is at work, and registers nothing
        if (flow := run.execute(body, frame)) >= LEAVE_LOOP:
            return flow
        run.execute(steps, frame)
        number += 1
    for counter in _counters(node):
        run.bind(counter, RUNTIME, frame, False)
    _widen(run, node, node.body[node.steps :] + steps, frame)
    return NEXT


def _counters(node: ir.Loop) -> list[ir.Node]:
    """The variables that each iteration steps by a number."""
    stepped = (one for one in node.body if type(one) is ir.Assign and one.op and type(one.value) is ir.Lit)
    return [one.target for one in stepped if type(one.target) is ir.Name]


def _widen(run: State, node: ir.Loop, body: ir.Nodes, frame: Frame) -> None:
    """Run the body for any number of iterations: text or a number that it adds to may grow further."""
    flow, changes = run_and_undo(run, body, frame)
    frame.may_have_left |= 1 << flow
    for (_, name), (slots, after, born) in changes.items():
        before = slots.get(name)
        values = [after, before] if before else [after]
        if before and _grows(before, after):
            values.append(Unknown("built by a loop of unknown length", cause=Cause.CYCLE, at=frame.at(node)))
        run.write(slots, name, join(values), born)


def _grows(before: Value, after: Value) -> bool:
    old = options(before)
    if any(type(one) is Const and type(one.value) is int and one not in old for one in options(after)):
        return True
    starts = [one.parts for one in old if type(one) is Text]
    paths = [one.parts for one in options(after) if type(one) is Text and not is_in_query(one)]
    return any(
        start in (parts[: len(start)], parts[-len(start) :])
        for parts in paths
        if parts not in starts
        for start in starts
    )
