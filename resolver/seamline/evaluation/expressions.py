"""Evaluating expressions."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from seamline.evaluation.dialects import JAVA, PYTHON, SCRIPT
from seamline.evaluation.library import JSX, MEMBER, OBJECT, UNFOLLOWED
from seamline.evaluation.machine import EFFECTS, REQUESTS, VALUE, Frame
from seamline.evaluation.operators import key_name
from seamline.evaluation.statements import Statements, test_key
from seamline.evaluation.texts import Flat, as_setting, concat, guarded, is_hole, map_texts, traced
from seamline.evaluation.values import (
    NOTHING,
    RUNTIME,
    Choice,
    Class,
    Const,
    External,
    Function,
    Instance,
    Pattern,
    Piece,
    Record,
    Scope,
    Seq,
    Super,
    Text,
    Unknown,
    Value,
    join,
    options,
    present,
    text,
    unknown_from,
    unwrapped,
)
from seamline.graph.anchors import Anchor
from seamline.syntax import ir
from seamline.syntax.units import Imported

_ADDRESSES = (Text, Choice, Record)
_TYPE_NAMES = {Text: "string", Function: "function", Class: "function", Record: "object", Seq: "object"}


class Expressions(Statements):
    @abstractmethod
    def imported_value(self, file: str, imported: Imported) -> Value: ...

    def evaluate(self, node: ir.Node, frame: Frame) -> Value:
        if type(node) is ir.Name:
            value = frame.scope.variables.get(node.id) or self._name(node, frame)
        elif type(node) is ir.Str:  # its piece says where it came from, so it needs no trail
            return Text((Piece(node.value, Anchor(frame.file, frame.unit, node.n)),))
        else:
            value = _EXPRESSIONS[type(node)](self, node, frame)
        if self.traces and (type(value) is Text or type(value) is Choice):
            value = traced(value, Anchor(frame.file, frame.unit, node.n))
        if self.watched is not None and self.watched == frame.at(node):
            for function in present(value):
                if type(unwrapped(function)) is Function:
                    self.call(function, at=self.watched, rest=RUNTIME)
        return value

    def _name(self, node: ir.Name, frame: Frame) -> Value:
        name = node.id
        scope: Scope | None = frame.scope
        while scope is not None:
            if name in scope.variables:
                return scope.variables[name]
            if scope.implicit is not None:
                if holder := self._holder(scope.implicit, name):
                    return self.member(holder, name, frame.at(node))
                if variable := self.type_variable(scope.implicit, name, frame):
                    return variable
            scope = scope.parent
        if name == "this" and frame.dialect is not PYTHON:
            return frame.this or Unknown("`this`")
        if name == "super" and frame.dialect is not PYTHON:
            return Super(frame.this, frame.owner) if frame.this and frame.owner else RUNTIME
        return self.global_value(frame.file, name)

    def _holder(self, implicit: Value, name: str) -> Value | None:
        """Which of an object and the classes around its class has this member."""
        cls = implicit.cls if type(implicit) is Instance else implicit
        if type(cls) is Class and self.dialect is PYTHON:  # a class body sees only its own earlier names
            return cls if name in self.info(cls).members and ("field", cls, name) not in self._cache else None
        if self.has_member(implicit, name):
            return implicit
        if type(cls) is not Class:
            return None
        if any(self.rules.functions.get(f"{base}.{name}") for base in self.info(cls).externals):
            return implicit
        generates = self.rules.attributes.get(f"{OBJECT}.{MEMBER}") if self.dialect is JAVA else None
        if generates and name[0].islower() and self.apply(generates, f"{OBJECT}.{name}", implicit, None):
            return implicit
        outer = cls.at.unit.rpartition(".")[0]
        return self._holder(Class(Anchor(cls.at.file, outer, 0)), name) if outer and not cls.at.node else None

    def _lit(self, node: ir.Lit, frame: Frame) -> Value:
        return Const(node.value)

    def _regex(self, node: ir.Regex, frame: Frame) -> Value:
        return Pattern(node.pattern, node.flags)

    def _template(self, node: ir.Template, frame: Frame) -> Value:
        return concat([self.textual(self.evaluate(part, frame)) for part in node.parts])

    def _member(self, node: ir.Member, frame: Frame) -> Value:
        owner = self.evaluate(node.obj, frame)
        if type(owner) is Unknown and owner.declared is None and owner.wraps is None:
            return owner
        return self.member(owner, node.name, Anchor(frame.file, frame.unit, node.n))

    def _index(self, node: ir.Index, frame: Frame) -> Value:
        container = self.evaluate(node.obj, frame)
        if type(node.key) is not ir.Slice:
            return self.index(container, self.evaluate(node.key, frame))
        start, stop = (self.evaluate(one, frame) if one else NOTHING for one in (node.key.start, node.key.stop))
        return self.slice(container, start, stop)

    def slice(self, container: Value, start: Value, stop: Value) -> Value:
        bounds = [one.value for one in (start, stop) if type(one) is Const and not isinstance(one.value, float)]
        if len(bounds) < 2:
            return (
                self.seq((), join(container.every))
                if type(container) is Seq and container.every
                else unknown_from(container)
            )
        cut = slice(*bounds)
        if type(container) is Seq:
            return self.seq(container.items[cut], container.more)

        def sliced(one: Text) -> Value:
            flat = Flat(one)
            head = flat.string[: max(cut.start or 0, cut.stop or 0)]
            tail = flat.string[min(cut.start or 0, cut.stop or 0, 0) or len(flat.string) :]
            return unknown_from(one) if any(map(is_hole, head + tail)) else flat.restore(flat.string[cut])

        return map_texts(container, sliced)

    def arguments(self, nodes: ir.Nodes, frame: Frame) -> tuple[list[Value], dict[str, Value], Unknown | None]:
        arguments: list[Value] = []
        keywords: dict[str, Value] = {}
        rest: Unknown | None = None
        for node in nodes:
            if type(node) is ir.Keyword:
                keywords[node.name] = self.evaluate(node.value, frame)
            elif type(node) is not ir.Spread:
                arguments.append(self.evaluate(node, frame))
            elif node.keyed:
                spread = self.merged(self.evaluate(node.value, frame))
                keywords.update(spread.fields)
                rest = unknown_from(spread.rest) if spread.rest else rest
            else:
                known, more = self.elements(self.evaluate(node.value, frame))
                arguments += known
                arguments += [more] if more and type(more) is not Unknown else []
                rest = unknown_from(more) if more else rest
        return arguments, keywords, rest

    def _call(self, node: ir.Call, frame: Frame, discarded: bool = False) -> Value:
        if frame.dialect is PYTHON and type(node.callee) is ir.Name and node.callee.id == "super":
            return Super(frame.this, frame.owner) if frame.this and frame.owner else RUNTIME
        callee = self.evaluate(node.callee, frame)
        arguments, keywords, rest = self.arguments(node.args, frame) if node.args else ([], {}, None)
        if frame.dialect is JAVA and not node.new:
            if ir.dotted(node.callee) == "this" and frame.owner:
                callee = self._declared_member(callee, frame.owner, JAVA.constructor, None) or RUNTIME
            elif not arguments and _is_data(callee):  # a record's accessor has its field's name
                return callee
        at = Anchor(frame.file, frame.unit, node.n)
        if discarded and type(callee) is Function:
            self.unwanted = (at, callee.at)
            if self.mode in (EFFECTS, VALUE) and self._cannot_register(callee, [*arguments, *keywords.values()]):
                return RUNTIME
        may_send = frame.dialect is SCRIPT and self.mode is REQUESTS and arguments and type(arguments[0]) in _ADDRESSES
        if may_send and self._is_unfollowed(callee):
            name = ir.dotted(node.callee) or (node.callee.name if type(node.callee) is ir.Member else "")
            self.call(External(UNFOLLOWED), [text(name), callee, *arguments], at=at)
        return self.call(callee, arguments, keywords, at, rest)

    def _is_unfollowed(self, callee: Value) -> bool:
        if type(callee) is External:
            return callee.receiver is None and self.rules.function(callee.path) is None
        return type(callee) is Unknown and callee.wraps is None and callee.declared is None

    def discard(self, node: ir.Call, frame: Frame) -> None:
        self._call(node, frame, True)

    def _cannot_register(self, callee: Function, arguments: list[Value]) -> bool:
        """A call that is handed no object can change only globals, and it is a root of its own for that."""
        if callee.scope is not None or callee.this is not None:
            return False
        return all(isinstance(one, Text | Const | Unknown) for argument in arguments for one in options(argument))

    def _binary(self, node: ir.Binary, frame: Frame) -> Value:
        return self._combine(node.op, self.evaluate(node.left, frame), node.right, frame)

    def _combine(self, op: str, left: Value, right: ir.Node, frame: Frame) -> Value:
        if op in ("or", "??"):
            return self.fallback(op, left, partial(self.evaluate, right, frame))
        if op != "and":
            return self.operate(op, left, self.evaluate(right, frame))
        holds, setting = self.decide(left)
        if holds is False and not setting and not self.explores:
            return left
        value = self.evaluate(right, frame)
        if holds is None:
            return value if self.decide(value) == (False, "") else join((value, NOTHING))
        return left if not holds else as_setting(value, setting) if setting and type(value) is Const else value

    def _unary(self, node: ir.Unary, frame: Frame) -> Value:
        value = self.evaluate(node.operand, frame)
        match node.op:
            case "not":
                holds, setting = self.decide(value)
                return RUNTIME if holds is None else Const(not holds, setting)
            case "-" if type(value) is Const and value.value is not None:
                return Const(-value.value)
            case "typeof":
                return (
                    text("undefined")
                    if value == NOTHING
                    else text(name)
                    if (name := _TYPE_NAMES.get(type(value)))
                    else RUNTIME
                )
            case "with":
                value = self.refine(value)
                if type(value) is Seq:  # a generator that is a context manager
                    return join(value.every)
                entering = next((name for name in ("__enter__", "__aenter__") if self.has_member(value, name)), None)
                return self.call(self.member(value, entering), at=frame.at(node)) if entering else value
            case "::":
                return value
        return self.overloaded(value) or RUNTIME

    def _cond(self, node: ir.Cond, frame: Frame) -> Value:
        holds, setting = self.decide(self.evaluate(node.test, frame))
        if holds is None or (setting and self.explores):
            key, sense = test_key(node.test, frame)
            then, otherwise = self.evaluate(node.then, frame), self.evaluate(node.otherwise, frame)
            if holds is None or not present(then if holds else otherwise):
                return join((guarded(then, key, sense), guarded(otherwise, key, not sense)))
            return then if holds else otherwise
        if self.explores:
            self.explore((node.otherwise if holds else node.then,), frame, "")
        value = self.evaluate(node.then if holds else node.otherwise, frame)
        return as_setting(value, setting) if setting else value

    def _items(self, node: ir.Items, frame: Frame) -> Value:
        result = self.seq()
        for item in node.items:
            if type(item) is ir.Spread:
                self.extend(result, self.evaluate(item.value, frame))
            else:
                result.items.append(self.evaluate(item, frame))
        return result

    def _fields(self, node: ir.Fields, frame: Frame) -> Value:
        record = Record({}, self.token, None, self.identity(frame.at(node)) if self.mode is VALUE else None)
        for entry in node.entries:
            if type(entry) is ir.Spread:
                self.spread_into(record, self.evaluate(entry.value, frame))
            elif type(entry) is ir.Entry:
                key = entry.key
                name = key.value if type(key) is ir.Str else key_name(self.evaluate(key, frame))
                made = len(self._unrun)
                value = self.evaluate(entry.value, frame)
                if type(value) is Function and value.this is None and len(self._unrun) == made + 1:
                    self._unrun[made] = replace(value, this=record)
                if name is None:
                    record.rest = join([record.rest, value]) if record.rest else value
                else:
                    record.fields[name] = value
        return record

    def _captured(self, frame: Frame) -> Scope | None:
        """At a module's top level there is nothing to capture, unless a loop binds something."""
        is_top = frame.scope.parent is None and not self.turns
        return None if is_top and self.mode is VALUE else frame.scope

    def _func(self, node: ir.Func, frame: Frame) -> Value:
        keeps_this = "arrow" in node.modifiers or frame.dialect is PYTHON
        this, owner = (frame.this, frame.owner) if keeps_this else (None, None)
        function = Function(frame.at(node), self._captured(frame), this, owner, node)
        root = self.root
        if root is not None and root.unit == frame.unit and root.file == frame.file and not self.quiet:
            self._unrun.append(function)
        return self._defined(node, function, frame)

    def _class(self, node: ir.ClassDef, frame: Frame) -> Value:
        cls = Class(frame.at(node), frame.scope if frame.scope.parent else None)
        self._defined(node, cls, frame)
        if self.root is not None and (self.root.file, self.root.unit) == (frame.file, frame.unit) and not self.stack:
            for _, method in self.methods(cls):
                self._unrun.append(self.bound(method))
                self.decorate(self.node_of(method), method, self.class_frame(cls))
        return cls

    def _defined(self, node: ir.Func | ir.ClassDef, value: Value, frame: Frame) -> Value:
        if node.name is not None and "declared" in node.modifiers:
            self.bind(node.name, value, frame, True)
        self.decorate(node, value, frame)
        return value

    def decorate(self, node: ir.Func | ir.ClassDef, value: Value, frame: Frame) -> None:
        """Python's decorators run for what they register. The name keeps the function that was written."""
        if node.decorators and frame.dialect is PYTHON and self.mode is EFFECTS:
            for decorator in reversed(node.decorators):
                self.call(self.evaluate(decorator, frame), (value,), at=frame.at(decorator))

    def _assign(self, node: ir.Assign, frame: Frame) -> Value:
        if node.declares == "type":
            value = self.type_of(node.type, frame) if node.type else RUNTIME
        elif node.value is None:
            if frame.dialect is PYTHON:
                return NOTHING
            value = NOTHING
        elif node.op:
            value = self.evaluate(node.target, frame)
            if node.op == "+" and type(value) is Seq and value.owner is self.token:
                self.extend(value, self.evaluate(node.value, frame))
                return value
            value = self._combine(node.op, value, node.value, frame)
        else:
            value = self.evaluate(node.value, frame)
        if type(value) is Unknown and node.type is not None and node.declares != "type":
            value = self.typed(value, node.type, frame)
        scope = frame.scope
        if type(node.target) is ir.Name and node.declares != "var":
            self.set_variable(node.target.id, value, frame, node.declares != "")
            return value
        if node.declares == "var":  # it belongs to its function, whichever block declares it
            frame.scope = frame.top
        self.bind(node.target, value, frame, bool(node.declares))
        frame.scope = scope
        return value

    def _comprehension(self, node: ir.Comprehension, frame: Frame) -> Value:
        saved = frame.yields, frame.scope
        result = frame.yields = self.seq()
        frame.scope = self.inner_scope(frame.scope)
        wanted, self.wanted = self.wanted, ""
        self.execute((node.loop,), frame)
        self.wanted, (frame.yields, frame.scope) = wanted, saved
        if not node.keyed:
            return result
        record = self.record({})
        for pair in result.items:
            assert type(pair) is Seq
            if (name := key_name(pair.items[0])) is None:
                record.rest = pair.items[1]
            else:
                record.fields[name] = pair.items[1]
        return record

    def _yield(self, node: ir.Yield, frame: Frame) -> Value:
        if frame.yields is None:
            frame.yields = self.seq()
        if type(node.value) is ir.Spread:
            self.extend(frame.yields, self.evaluate(node.value.value, frame))
        else:
            self.append(frame.yields, self.evaluate(node.value, frame) if node.value else NOTHING)
        return RUNTIME

    def _entry_pair(self, node: ir.Entry, frame: Frame) -> Value:
        return self.seq((self.evaluate(node.key, frame), self.evaluate(node.value, frame)))

    def _jsx(self, node: ir.Jsx, frame: Frame) -> Value:
        props = self.record({})
        for prop in node.props:
            if type(prop) is ir.Keyword:
                if prop.name != "className":
                    props.fields[prop.name] = self.evaluate(prop.value, frame)
            elif type(prop) is ir.Spread:
                self.spread_into(props, self.evaluate(prop.value, frame))
        children = [self.evaluate(child, frame) for child in node.children]
        if type(node.tag) is not ir.Str and (rule := self.rules.functions.get(JSX)):
            props.fields.setdefault("children", children[0] if len(children) == 1 else RUNTIME)
            written = node.tag.value if type(node.tag) is ir.Cast else node.tag
            tag = Function(frame.at(node), frame.scope, frame.this, frame.owner, _thunk(written))
            self.apply(rule, JSX, None, frame.at(node), tag, props)
        self.escape(props, *children)
        return RUNTIME

    def _cast(self, node: ir.Cast, frame: Frame) -> Value:
        value = self.evaluate(node.value, frame)
        return self.typed(value, node.type, frame) if type(value) is Unknown and value.declared is None else value

    def _import(self, node: ir.Import, frame: Frame) -> Value:
        if node.local and frame.scope.parent is not None:
            value = self.imported_value(frame.file, Imported(node.module, node.name, node.local))
            self.bind(ir.Name(node.n, node.local), value, frame, True)
        return NOTHING

    def _other(self, node: ir.Other, frame: Frame) -> Value:
        if node.kind in ("global_statement", "nonlocal_statement"):
            frame.outer += tuple(map(ir.dotted, node.children))
            return NOTHING
        values = [self.evaluate(child, frame) for child in node.children] if node.kind != "type" else []
        return values[-1] if node.kind == "sequence_expression" and values else unknown_from(*values)

    def _statement(self, node: ir.Node, frame: Frame) -> Value:
        self.execute((node,), frame)
        return RUNTIME

    def _wrapper(self, node: ir.Keyword | ir.Spread | ir.Default, frame: Frame) -> Value:
        return self.evaluate(node.value, frame)

    def _meaningless(self, node: ir.Node, frame: Frame) -> Value:
        return RUNTIME


def _is_data(value: Value) -> bool:
    return any(
        bool(one.declared) if type(one) is Unknown else isinstance(one, Text | Instance | Seq | Record)
        for one in options(value)
    )


def _thunk(node: ir.Node) -> ir.Func:
    """A tag is handed over unevaluated: most components are never entered, so their files need not be read."""
    return ir.Func(node.n, None, (), (ir.Return(node.n, node),), modifiers=("arrow",))


_EXPRESSIONS: dict[type, Callable[[Expressions, Any, Frame], Value]] = {
    ir.Lit: Expressions._lit,
    ir.Regex: Expressions._regex,
    ir.Template: Expressions._template,
    ir.Member: Expressions._member,
    ir.Index: Expressions._index,
    ir.Call: Expressions._call,
    ir.Binary: Expressions._binary,
    ir.Unary: Expressions._unary,
    ir.Cond: Expressions._cond,
    ir.Items: Expressions._items,
    ir.Fields: Expressions._fields,
    ir.Entry: Expressions._entry_pair,
    ir.Func: Expressions._func,
    ir.ClassDef: Expressions._class,
    ir.Assign: Expressions._assign,
    ir.Comprehension: Expressions._comprehension,
    ir.Yield: Expressions._yield,
    ir.Jsx: Expressions._jsx,
    ir.Cast: Expressions._cast,
    ir.Import: Expressions._import,
    ir.Other: Expressions._other,
    **dict.fromkeys((ir.Keyword, ir.Spread, ir.Default), Expressions._wrapper),
    **dict.fromkeys((ir.Slice, ir.Param, ir.Deferred), Expressions._meaningless),
    **dict.fromkeys((ir.Return, ir.Jump, ir.If, ir.Loop, ir.Try, ir.Block), Expressions._statement),
}
