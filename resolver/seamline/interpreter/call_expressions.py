"""Evaluating a call as it is written: its callee and arguments, `new`, and tags. `calls.py` then makes it."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT
from seamline.domain.frames import EFFECTS, REQUESTS, VALUE, Frame
from seamline.domain.texts import concat
from seamline.domain.values import (
    RUNTIME,
    Choice,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Super,
    Text,
    Unknown,
    Value,
    is_path_text,
    options,
    origin_of,
    text,
    unknown_from,
)
from seamline.interpreter.members import declared_member
from seamline.interpreter.prototypes import construct_from_function
from seamline.interpreter.state import State
from seamline.rules.library import UNFOLLOWED
from seamline.rules.writers import uses_router_variable
from seamline.syntax import ir
from seamline.syntax.lowering import changed_name

_ADDRESSES = frozenset({Text, Choice, Record})


def evaluate_arguments(
    run: State, nodes: ir.Nodes, frame: Frame
) -> tuple[list[Value], dict[str, Value], Unknown | None]:
    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    rest: Unknown | None = None
    for node in nodes:
        if type(node) is ir.Keyword:
            keywords[node.name] = run.evaluate(node.value, frame)
        elif type(node) is not ir.Spread:
            arguments.append(run.evaluate(node, frame))
        elif node.keyed:
            spread = run.merged(run.evaluate(node.value, frame))
            keywords.update(spread.fields)
            rest = unknown_from(spread.rest) if spread.rest else rest
        else:
            known, more = run.elements(run.evaluate(node.value, frame))
            arguments += known
            arguments += [more] if more and type(more) is not Unknown else []
            rest = unknown_from(more) if more else rest
    return arguments, keywords, rest


def evaluate_call(run: State, node: ir.Call, frame: Frame, discarded: bool = False) -> Value:
    dialect = frame.dialect
    if dialect is PYTHON and type(node.callee) is ir.Name and node.callee.id == "super":
        named = run.evaluate(node.args[0], frame) if node.args else None
        after = named if type(named) is Class else frame.owner
        return Super(frame.this, after) if frame.this and after else RUNTIME
    callee = run.evaluate(node.callee, frame)
    if node.tagged and type(callee) is Function and type(node.args[0]) is ir.Template:
        return run.call(callee, _tag_arguments(run, node.args[0], frame), at=frame.at(node))
    arguments, keywords, rest = run.evaluate_arguments(node.args, frame) if node.args else ([], {}, None)
    if node.new:
        if type(callee) is Function and dialect is SCRIPT:
            return construct_from_function(run, callee, arguments, frame.at(node), rest)
    elif dialect is JAVA:
        if ir.dotted(node.callee) == "this" and frame.owner:
            callee = declared_member(run, callee, frame.owner, JAVA.constructor, None) or RUNTIME
        elif not arguments and _is_data(callee):  # a record's accessor has its field's name
            return callee
    at = Anchor(frame.file, frame.unit, node.n)
    if run.is_for_summary and not run.fills_arguments and (changed := changed_name(node)):
        run.fills_arguments |= bool(origin_of(run.evaluate(ir.Name(node.n, changed), frame)))
    if discarded and type(callee) is Function:
        run.unwanted = (at, callee.at)
        if run.mode in (EFFECTS, VALUE) and _cannot_register(run, callee, [*arguments, *keywords.values()]):
            return RUNTIME
    if dialect is SCRIPT and arguments and type(arguments[0]) in _ADDRESSES and _may_send_unseen(run, callee):
        name = ir.dotted(node.callee) or (node.callee.name if type(node.callee) is ir.Member else "")
        if type(url := run.call(External(UNFOLLOWED), [text(name), callee, *arguments], at=at)) is Text:
            return url
    if type(callee) is Unknown and dialect is SCRIPT and arguments and _only_waits(node):
        return run.call(arguments[0], at=at)
    return run.call(callee, arguments, keywords, at, rest)


def _only_waits(node: ir.Call) -> bool:
    """As `ready().then(() => client)` does: its result is known whatever it waits for."""
    if type(node.callee) is not ir.Member or node.callee.name != "then":
        return False
    match node.args:
        case (ir.Func(params=(), body=(ir.Return(value=ir.Name() | ir.Member()),)),):
            return True
    return False


def _tag_arguments(run: State, template: ir.Template, frame: Frame) -> list[Value]:
    """A tag is given the texts between the substitutions, and then their values."""
    texts: list[Value] = [text("")]
    values: list[Value] = []
    for part in template.parts:
        if type(part) is ir.Str:
            texts[-1] = concat((texts[-1], run.evaluate(part, frame)))
        else:
            values.append(run.evaluate(part, frame))
            texts.append(text(""))
    return [run.seq(texts), *values]


def _may_send_unseen(run: State, callee: Value) -> bool:
    """Whether requests are sought, and nothing is known of what the callee does."""
    if run.mode is not REQUESTS:
        return False
    if type(callee) is External:
        return callee.receiver is None and run.rules.function(callee.path) is None
    return type(callee) is Unknown and callee.wraps is None and callee.declared is None


def _cannot_register(run: State, callee: Function, arguments: list[Value]) -> bool:
    """A call with no path, and no object but a database's, can change only globals: it is an entry point for that."""
    if callee.scope is not None or callee.this is not None:
        return False
    if run.mode is EFFECTS and uses_router_variable(run.analysis, callee.at, run.rules.server_words):
        return False
    return all(
        isinstance(one, Const | Unknown)
        or (type(one) is Text and not is_path_text(one))
        or (type(one) is Handle and one.kind in run.rules.databases)
        for argument in arguments
        for one in options(argument)
    )


def _is_data(value: Value) -> bool:
    return any(
        bool(one.declared) if type(one) is Unknown else isinstance(one, Text | Instance | Seq | Record)
        for one in options(value)
    )
