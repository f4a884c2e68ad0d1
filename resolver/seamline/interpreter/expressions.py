"""Evaluating expressions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import NoneType
from typing import Any

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.dialects import PYTHON, SCRIPT
from seamline.domain.frames import VALUE, Frame
from seamline.domain.texts import Flat, as_setting, concat, guarded, is_hole, is_in_query, map_texts, traced
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    SCRIPT_NULL,
    Cause,
    Choice,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Pattern,
    Piece,
    Record,
    Scope,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    key_name,
    present,
    text,
    unknown_from,
    unwrapped,
)
from seamline.interpreter.branches import explore, test_key
from seamline.interpreter.call_expressions import evaluate_call
from seamline.interpreter.decorators import decorate
from seamline.interpreter.names import read_name
from seamline.interpreter.operators import fallback, overloaded, strictly
from seamline.interpreter.presence import is_present
from seamline.interpreter.special_methods import entered
from seamline.interpreter.state import State
from seamline.interpreter.statements import delete, set_variable
from seamline.interpreter.wrapped_routers import router_behind_wrapper
from seamline.rules.library import JSX
from seamline.syntax import ir
from seamline.syntax.units import Imported

_TYPE_NAMES: dict[type, str] = {
    Text: "string", Function: "function", Class: "function", Record: "object", Seq: "object",
    NoneType: "undefined", bool: "boolean", int: "number", float: "number",
}  # fmt: skip


def evaluate(run: State, node: ir.Node, frame: Frame) -> Value:
    value = _EXPRESSIONS[type(node)](run, node, frame)
    if type(value) in run.noted_kinds:
        return _noted(run, value, node, frame)
    return value


def _noted(run: State, value: Value, node: ir.Node, frame: Frame) -> Value:
    """Add the expression to the trail of its text; and if it is watched, call the function that it yields."""
    if type(node) is ir.Str:  # its piece says where it came from, so it needs no trail
        return value
    if type(value) is Text or (type(value) is Choice and Text in map(type, value.options)):
        value = traced(value, Anchor(frame.file, frame.unit, node.n))
    if run.watched is not None and frame.at(node) in run.watched:
        for function in present(value):
            if (
                type(unwrapped(function)) is Function
                or (type(function) is Handle and run.rules.is_callable(function.kind))
                or (type(function) is External and type(function.receiver) is Handle)
            ):
                run.call(function, at=frame.at(node), rest=RUNTIME)
    return value


def _str(run: State, node: ir.Str, frame: Frame) -> Value:
    return Text((Piece(node.value, Anchor(frame.file, frame.unit, node.n)),))


def _lit(run: State, node: ir.Lit, frame: Frame) -> Value:
    return SCRIPT_NULL if node.value is None and frame.dialect is SCRIPT else Const(node.value)


def _regex(run: State, node: ir.Regex, frame: Frame) -> Value:
    return Pattern(node.pattern, node.flags)


def _template(run: State, node: ir.Template, frame: Frame) -> Value:
    return concat([run.textual(evaluate(run, part, frame)) for part in node.parts])


def _member(run: State, node: ir.Member, frame: Frame) -> Value:
    owner = evaluate(run, node.obj, frame)
    if type(owner) is Unknown and owner.declared is None and owner.wraps is None:
        return owner
    return run.member(owner, node.name, Anchor(frame.file, frame.unit, node.n))


def _index(run: State, node: ir.Index, frame: Frame) -> Value:
    container = evaluate(run, node.obj, frame)
    if type(node.key) is not ir.Slice:
        return run.index(container, evaluate(run, node.key, frame))
    start, stop = (evaluate(run, one, frame) if one else NOTHING for one in (node.key.start, node.key.stop))
    return run.sliced(container, start, stop)


def sliced(run: State, container: Value, start: Value, stop: Value) -> Value:
    if type(container) is Handle and (rule := run.rules.functions.get(path := f"{container.kind}.[:]")):
        return run.apply(rule, path, container, None) or unknown_from()
    bounds = [one.value for one in (start, stop) if type(one) is Const and not isinstance(one.value, float)]
    if len(bounds) < 2:
        return (
            run.seq((), join(container.every))
            if type(container) is Seq and container.every
            else unknown_from(container)
        )
    cut = slice(*bounds)
    if type(container) is Seq:
        return run.seq(container.items[cut], container.more)

    def cut_text(one: Text) -> Value:
        flat = Flat(one)
        if (cut.start or 0, cut.stop) == (0, -1) and is_hole(flat.string[-1:] or " ") and is_in_query(one):
            return one  # it trims a query's last separator, whatever that is
        head = flat.string[: max(cut.start or 0, cut.stop or 0)]
        tail = flat.string[min(cut.start or 0, cut.stop or 0, 0) or len(flat.string) :]
        return unknown_from(one) if any(map(is_hole, head + tail)) else flat.restore(flat.string[cut])

    return map_texts(container, cut_text)


def _binary(run: State, node: ir.Binary, frame: Frame) -> Value:
    if node.op in {"and", "or", "??"}:
        return _combine(run, node.op, evaluate(run, node.left, frame), node.right, frame)
    left, right = evaluate(run, node.left, frame), evaluate(run, node.right, frame)
    result = run.operate(node.op, left, right)
    return strictly(result, node.op, left, right) if node.is_strict and type(result) is Const else result


def _combine(run: State, op: str, left: Value, right: ir.Node, frame: Frame) -> Value:
    if op in ("or", "??"):
        if (either := fallback(run, op, left, partial(run.evaluate, right, frame))) is None and run.explores:
            explore(run, (right,), frame, "")
        return either or left
    if op != "and":
        return run.operate(op, left, evaluate(run, right, frame))
    holds, setting = run.decide(left)
    if holds is False and not setting and not run.explores:
        return left
    value = evaluate(run, right, frame)
    if holds is None:
        return value if run.decide(value) == (False, "") else join((value, NOTHING))
    return left if not holds else as_setting(value, setting) if setting and type(value) is Const else value


def _unary(run: State, node: ir.Unary, frame: Frame) -> Value:
    if node.op == "delete":
        delete(run, node.operand, frame)
        return RUNTIME
    value = evaluate(run, node.operand, frame)
    match node.op:
        case "not":
            holds, setting = run.decide(value)
            return RUNTIME if holds is None else Const(not holds, setting)
        case "-" if type(value) is Const and value.value is not None:
            return Const(-value.value)
        case "typeof":
            name = _TYPE_NAMES.get(type(value.value if type(value) is Const and not value.setting else value))
            return text("object") if value == SCRIPT_NULL else text(name) if name else RUNTIME
        case "void":
            return NOTHING
        case "with":
            value = run.refine(value)
            if type(value) is Seq:  # a generator that is a context manager
                return join(value.every)
            return entered(run, value, frame.at(node))
        case "::":
            return value
    return overloaded(run, value) or RUNTIME


def _cond(run: State, node: ir.Cond, frame: Frame) -> Value:
    holds, setting = run.decide(evaluate(run, node.test, frame))
    if holds is None and frame.given:
        holds = is_present(run, node.test, frame)
    if holds is None or (setting and run.explores):
        key, sense = test_key(node.test, frame)
        then, otherwise = evaluate(run, node.then, frame), evaluate(run, node.otherwise, frame)
        if holds is None or not present(then if holds else otherwise):
            return join((guarded(then, key, sense), guarded(otherwise, key, not sense)))
        return then if holds else otherwise
    if run.explores:
        explore(run, (node.otherwise if holds else node.then,), frame, "")
    value = evaluate(run, node.then if holds else node.otherwise, frame)
    return as_setting(value, setting) if setting else value


def _items(run: State, node: ir.Items, frame: Frame) -> Value:
    result = Seq([], run.token, None, run.doubt)
    for item in node.items:
        if type(item) is ir.Spread:
            run.extend(result, evaluate(run, item.value, frame))
        else:
            result.items.append(evaluate(run, item, frame))
    return result


def _fields(run: State, node: ir.Fields, frame: Frame) -> Value:
    record = run.newborn(Record({}, run.token, None, run.identity(frame.at(node)) if run.mode is VALUE else None))
    record.is_state = type(frame.this) is Instance and frame.unit.endswith(frame.dialect.constructor)
    for entry in node.entries:
        if type(entry) is ir.Spread:
            run.spread_into(record, evaluate(run, entry.value, frame))
        elif type(entry) is ir.Entry:
            key = entry.key
            name = key.value if type(key) is ir.Str else key_name(evaluate(run, key, frame))
            made = len(run.unrun)
            value = evaluate(run, entry.value, frame)
            if type(value) is Function and value.this is None and len(run.unrun) == made + 1:
                run.unrun[made] = replace(value, this=record)
            if name is None:
                record.rest = join([record.rest, value]) if record.rest else value
            else:
                record.fields[name] = value
    return record


def _captured(run: State, frame: Frame) -> Scope | None:
    """At a module's top level there is nothing to capture, unless a loop binds something."""
    is_top = frame.scope.parent is None and not run.iterations
    return None if is_top and run.mode is VALUE else frame.scope


def _func(run: State, node: ir.Func, frame: Frame) -> Value:
    keeps_this = "arrow" in node.modifiers or frame.dialect is PYTHON
    this, owner = (frame.this, frame.owner) if keeps_this else (None, None)
    function = Function(frame.at(node), _captured(run, frame), this, owner, node)
    entry = run.entry
    if entry is not None and entry.unit == frame.unit and entry.file == frame.file and not run.quiet:
        run.unrun.append(function)
    return _defined(run, node, function, frame)


def _class(run: State, node: ir.ClassDef, frame: Frame) -> Value:
    cls = Class(frame.at(node), frame.scope if frame.scope.parent else None)
    _defined(run, node, cls, frame)
    if run.entry is not None and (run.entry.file, run.entry.unit) == (frame.file, frame.unit) and not run.stack:
        for _, method in run.methods(cls):
            run.unrun.append(run.bound(method))
            decorate(run, run.node_of(method), method, run.class_frame(cls))
        for member in node.members if node.kind == "namespace" else ():
            if type(member) is not ir.Func:
                evaluate(run, member, run.class_frame(cls))
    return cls


def _defined(run: State, node: ir.Func | ir.ClassDef, value: Value, frame: Frame) -> Value:
    if node.decorators:
        value = decorate(run, node, value, frame)
    if node.name is not None and "declared" in node.modifiers:
        run.bind(node.name, value, frame, True)
    return value


def assign(run: State, node: ir.Assign, frame: Frame) -> Value:
    declares = node.declares
    if declares == "type":
        value = run.type_of(node.type, frame) if node.type else RUNTIME
    elif node.value is None:
        if frame.dialect is PYTHON:
            return NOTHING
        value = NOTHING
    elif node.op:
        value = evaluate(run, node.target, frame)
        if node.op == "+" and type(value) is Seq and value.owner is run.token:
            run.extend(value, evaluate(run, node.value, frame))
            return value
        if "postfix" in node.modifiers:
            run.bind(node.target, _combine(run, node.op, value, node.value, frame), frame, False)
            return value
        value = _combine(run, node.op, value, node.value, frame)
    else:
        value = evaluate(run, node.value, frame)
    if type(value) is Unknown:
        if value.library and not declares and (router := router_behind_wrapper(run, node, value, frame)):
            value = router
        elif node.type is not None and declares != "type":
            value = run.typed(value, node.type, frame)
    if type(node.target) is ir.Name and declares != "var":
        set_variable(run, node.target.id, value, frame, declares != "")
        return value
    scope = frame.scope
    if declares == "var":  # it belongs to its function, whichever block declares it
        frame.scope = frame.top
    run.bind(node.target, value, frame, declares != "")
    frame.scope = scope
    return value


def _comprehension(run: State, node: ir.Comprehension, frame: Frame) -> Value:
    saved = frame.yields, frame.scope
    result = frame.yields = run.seq()
    frame.scope = run.inner_scope(frame.scope)
    wanted, run.wanted = run.wanted, ""
    run.execute((node.loop,), frame)
    run.wanted, (frame.yields, frame.scope) = wanted, saved
    if not node.keyed:
        return result
    record = run.record({})
    for pair in result.items:
        assert type(pair) is Seq
        if (name := key_name(pair.items[0])) is None:
            record.rest = pair.items[1]
        else:
            record.fields[name] = pair.items[1]
    return record


def _yield(run: State, node: ir.Yield, frame: Frame) -> Value:
    if frame.yields is None:
        frame.yields = run.seq()
    if type(node.value) is ir.Spread:
        run.extend(frame.yields, evaluate(run, node.value.value, frame))
    else:
        run.append(frame.yields, evaluate(run, node.value, frame) if node.value else NOTHING)
    return RUNTIME


def _entry_pair(run: State, node: ir.Entry, frame: Frame) -> Value:
    return run.seq((evaluate(run, node.key, frame), evaluate(run, node.value, frame)))


def _jsx(run: State, node: ir.Jsx, frame: Frame) -> Value:
    props = run.record({})
    for prop in node.props:
        if type(prop) is ir.Keyword:
            if prop.name != "className":
                props.fields[prop.name] = evaluate(run, prop.value, frame)
        elif type(prop) is ir.Spread:
            run.spread_into(props, evaluate(run, prop.value, frame))
    children = [evaluate(run, child, frame) for child in node.children]
    if type(node.tag) is not ir.Str and (rule := run.rules.functions.get(JSX)):
        props.fields.setdefault("children", children[0] if len(children) == 1 else RUNTIME)
        written = node.tag.value if type(node.tag) is ir.Cast else node.tag
        tag = Function(frame.at(node), frame.scope, frame.this, frame.owner, _thunk(written))
        run.apply(rule, JSX, None, frame.at(node), tag, props)
    run.escape(props, *children)
    return RUNTIME


def _cast(run: State, node: ir.Cast, frame: Frame) -> Value:
    value = evaluate(run, node.value, frame)
    return run.typed(value, node.type, frame) if type(value) is Unknown and value.declared is None else value


def _import(run: State, node: ir.Import, frame: Frame) -> Value:
    if node.local and frame.scope.parent is not None:
        value = run.imported_value(frame.file, Imported(node.module, node.name, node.local))
        run.bind(ir.Name(node.n, node.local), value, frame, True)
    return NOTHING


def _other(run: State, node: ir.Other, frame: Frame) -> Value:
    if node.kind in ("global_statement", "nonlocal_statement"):
        frame.outer += tuple(map(ir.dotted, node.children))
        return NOTHING
    values = [evaluate(run, child, frame) for child in node.children] if node.kind != "type" else []
    if node.kind == "sequence_expression" and values:
        return values[-1]
    result = unknown_from(*values)
    if result is not RUNTIME or not values:
        return result
    return Unknown("the value of syntax that has no model", cause=Cause.UNMODELLED_SYNTAX, at=frame.at(node))


def _statement(run: State, node: ir.Node, frame: Frame) -> Value:
    run.execute((node,), frame)
    return RUNTIME


def _wrapper(run: State, node: ir.Keyword | ir.Spread | ir.Default, frame: Frame) -> Value:
    return evaluate(run, node.value, frame)


def _meaningless(run: State, node: ir.Node, frame: Frame) -> Value:
    return RUNTIME


def _thunk(node: ir.Node) -> ir.Func:
    """A tag is handed over unevaluated: most components are never entered, so their files need not be read."""
    return ir.Func(node.n, None, (), (ir.Return(node.n, node),), modifiers=("arrow",))


_EXPRESSIONS: dict[type, Callable[[State, Any, Frame], Value]] = {
    ir.Name: read_name,
    ir.Str: _str,
    ir.Lit: _lit,
    ir.Regex: _regex,
    ir.Template: _template,
    ir.Member: _member,
    ir.Index: _index,
    ir.Call: evaluate_call,
    ir.Binary: _binary,
    ir.Unary: _unary,
    ir.Cond: _cond,
    ir.Items: _items,
    ir.Fields: _fields,
    ir.Entry: _entry_pair,
    ir.Func: _func,
    ir.ClassDef: _class,
    ir.Assign: assign,
    ir.Comprehension: _comprehension,
    ir.Yield: _yield,
    ir.Jsx: _jsx,
    ir.Cast: _cast,
    ir.Import: _import,
    ir.Other: _other,
    **dict.fromkeys((ir.Keyword, ir.Spread, ir.Default), _wrapper),
    **dict.fromkeys((ir.Slice, ir.Param, ir.Deferred), _meaningless),
    **dict.fromkeys((ir.Return, ir.Jump, ir.If, ir.Loop, ir.Try, ir.Block), _statement),
}
