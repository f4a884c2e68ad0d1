"""Running a function's body: its frame, its parameters, and the closures that it lets escape."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from seamline.evaluation.classes import is_abstract
from seamline.evaluation.dialects import JAVA, PYTHON, SCRIPT
from seamline.evaluation.library import ABSTRACT, DECORATED, INJECTED
from seamline.evaluation.machine import (
    MAX_DEPTH,
    MAX_STEPS_PER_CALL,
    RESULT,
    SPENT,
    SUMMARY,
    VALUE,
    Frame,
)
from seamline.evaluation.members import Members, is_placeholder
from seamline.evaluation.values import (
    NOTHING,
    RUNTIME,
    Choice,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Origin,
    Record,
    Scope,
    Seq,
    Unknown,
    Value,
    is_nothing,
    is_path_text,
    join,
    options,
    origin_of,
    unwrapped,
)
from seamline.syntax import ir

RECEIVER = Unknown("the receiver", Origin.RECEIVER)
_MAY_HOLD_CLOSURES = frozenset({Function, Choice, Record, Seq})
_RECURSIVE = Unknown("a recursive call")


class Entering(Members):
    def enter(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        """Run a function's body, in any mode."""
        at, frames = function.at, self.frames
        if self.steps > self.limit or len(frames) > MAX_DEPTH:
            self.spent |= self.steps > min(self.allowance, MAX_STEPS_PER_CALL)  # cutting a side call short is no news
            return self._opaque(SPENT, arguments, keywords)
        active = self._cache.get(at, 0)
        if active > 1:
            return _RECURSIVE
        node = self.node_of(function)
        if not self.quiet:
            self._called.add((function.scope, at))
        frame = self._function_frame(function, node)
        is_method = function.owner is not None and function.scope is function.owner.scope
        if frame.dialect.explicit_self and function.this is not None and is_method:
            arguments = (function.this, *arguments)
        if is_abstract(node) or (not node.body and node.returns):
            rule = self.rules.functions.get(ABSTRACT) if frame.dialect is JAVA else None
            if rule and (supplied := self.apply(rule, ABSTRACT, function.this, None, function, *arguments)):
                return self.typed(supplied, node.returns, frame) if type(supplied) is Unknown else supplied
            like = function.this.like if type(function.this) is Instance else None
            self._note_lack(like.origin if like else Origin.NOWHERE, arguments)
            unknown = Unknown("the result of an abstract method", like.origin if like else Origin.NOWHERE)
            self.escape(*arguments)
            return self.typed(unknown, node.returns, frame)
        self._cache[at] = active + 1
        condition = self.condition
        frames.append(frame)
        try:
            self._bind_parameters(node, frame, arguments, keywords, rest)
            if not self.execute(node.body, frame) and not frame.settled and frame.returns:
                frame.returns.append(NOTHING)
            if frame.escaped:
                self.run_unrun(frame.escaped, RUNTIME)
        finally:
            frames.pop()
            self._cache[at], self.condition = active, condition
        result = frame.yields or (frame.returns[0] if len(frame.returns) == 1 else join(frame.returns))
        if type(result) is Unknown and result.declared is None:
            return self.typed(result, node.returns, frame)
        return result

    def _function_frame(self, function: Function, node: ir.Func) -> Frame:
        at, this = function.at, function.this
        scope = self.inner_scope(function.scope or self.module_scope(at.file))
        frame = Frame(at.file, at.unit, scope, this, function.owner)
        if "implicit-this" in node.modifiers or (frame.dialect.implicit_this and "arrow" not in node.modifiers):
            scope.implicit = this or function.owner
        elif frame.dialect.implicit_this and function.node is None:  # a lambda from a summary's key
            scope.parent = Scope(self.module_scope(at.file), self.token, this or function.owner)
            scope.parent.variables = function.scope.variables if function.scope else {}
        return frame

    def _bind_parameters(
        self, node: ir.Func, frame: Frame, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> None:
        position = 0
        unused = dict(keywords) if keywords else keywords
        # In Python, one parameter's name does not hide another's type.
        around = self.frame_at(frame.at(node), frame.scope.parent) if frame.dialect is PYTHON and node.params else frame
        for param in node.params:
            name = param.target.id if type(param.target) is ir.Name else ""
            value: Value | None = None
            if param.kind == "*":
                value, position = self.seq(arguments[position:], rest), len(arguments)
            elif param.kind == "**":
                value = self.record(dict(unused), rest)
            elif name in unused:
                value = unused.pop(name)
            elif not param.kind and position < len(arguments):
                value, position = arguments[position], position + 1
                # `url(id: number = null)` tests whether it was given an argument, and it was.
                is_plain = type(param.default) is ir.Lit and ir.dotted(param.type) in ("number", "string")
                if is_plain and type(value) is Unknown and not value.env:
                    value = replace(value, not_null=True)
            elif name == "this":
                continue
            if value is None and rest is not None:
                value = Unknown(f"the parameter `{name}`" if name else "a parameter", rest.origin)
            if type(value) is Unknown:
                # In Java, an argument's own type is at least as narrow as its parameter's.
                is_narrow = frame.dialect is JAVA and type(self.refine(value)) is Instance
                # So is `Box<Book>` that is passed as a `Box<T>`.
                given = value.declared.node if value.declared else None
                if type(given) is ir.Index and type(param.type) is ir.Index and frame.dialect is SCRIPT:
                    is_narrow = ir.dotted(given.obj) == ir.dotted(param.type.obj)
                if not is_narrow and (value.declared is None or param.type is not None):
                    value = self.typed(value, param.type, around)
                if param.decorators or param.default:
                    value = self._injected(param, frame) or self.or_default(value, param.default, frame)
            elif value is None or (param.default and frame.dialect is SCRIPT and is_nothing(value)):
                value = self.evaluate(param.default, frame) if param.default else NOTHING
            if name:
                frame.scope.variables[name] = value
            else:
                self.bind(param.target, value, frame, True)
            if param.modifiers and frame.dialect is SCRIPT and frame.this:
                self.set_member(frame.this, name, value)

    def _injected(self, param: ir.Param, frame: Frame) -> Value | None:
        for written in param.decorators:
            if type(written) is ir.Call and type(callee := self.evaluate(written.callee, frame)) is External:
                path = f"{callee.path}.{INJECTED}"
                if rule := self.rules.functions.get(path):
                    return self.apply(rule, path, None, None, *[self.evaluate(one, frame) for one in written.args])
        return None

    def or_default(self, unknown: Unknown, default: ir.Node | None, frame: Frame) -> Value:
        """A default is one of the things that an unknown argument may be, if it says anything."""
        if default is None or isinstance(default, ir.Lit | ir.Fields | ir.Items):
            return unknown
        if type(default) is ir.Call and frame.dialect is not SCRIPT:
            return unknown
        value = self.evaluate(default, frame)
        return unknown if is_placeholder(value) else join((value, unknown))

    def bound(self, function: Function) -> Function:
        """A method with any receiver of its class, for running it as a root."""
        if function.this is not None or function.owner is None:
            return function
        node, cls = self.node_of(function), function.owner
        this = cls if "static" in node.modifiers else Instance(cls, self.token, None, RECEIVER)
        return replace(function, this=self._receiver(this, cls, node, cls))

    # Code that we cannot follow

    def _note_lack(self, origin: Origin, arguments: Sequence[Value]) -> None:
        """It matters who the receiver is only if it is handed what may be a URL."""
        if origin > self.lacks and arguments and not self.quiet:
            first = arguments[0]
            given = first.fields.values() if type(first) is Record else options(first)
            if any(map(is_path_text, given)) or (origin_of(first) == Origin.RECEIVER and len(self.frames) <= 2):
                self.lacks = origin

    def _opaque(self, result: Unknown, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        if arguments or keywords:
            self.escape(*arguments, *keywords.values())
        origin, wraps = result.origin, None
        for one in arguments:
            if type(one) is Unknown and one.wraps is None:
                origin = max(origin, one.origin)
                continue
            origin = max(origin, origin_of(one))
            if wraps is None and self._is_decorated(unwrapped(one)):
                wraps = one
        if wraps is None and origin == result.origin and result.declared is None and result.wraps is None:
            return result
        return Unknown(result.reason, origin, None, result.env, wraps)

    def _is_decorated(self, value: Value) -> bool:
        if type(value) is Handle:
            return f"{value.kind}.{DECORATED}" in self.rules.kinds
        return type(value) is Function or type(value) is Class

    def escape(self, *values: Value) -> None:
        """Closures among these may be called at any time: they run once, when the current call ends."""
        if self.frames and self.mode is not VALUE and self.mode is not RESULT and not self.quiet:
            self._gather_closures(values, 0, self.frames[-1].escaped)

    def _gather_closures(self, values: Iterable[Value], depth: int, found: list[Function]) -> None:
        for value in values:
            if type(value) not in _MAY_HOLD_CLOSURES:
                continue
            if type(value) is Function:
                is_own = value.scope is not None and value.scope.owner is self.token and value.node is not None
                if is_own or self.mode is SUMMARY:
                    found.append(value)
            elif type(value) is Choice:
                self._gather_closures(value.options, depth, found)
            elif type(value) is Record and depth < 2 and value.owner is self.token:
                self._gather_closures(value.fields.values(), depth + 1, found)
            elif type(value) is Seq and depth < 2 and value.owner is self.token:
                self._gather_closures(value.items, depth + 1, found)

    def run_unrun(self, closures: list[Function], rest: Unknown) -> None:
        for closure in closures:  # the list may grow
            if (closure.scope, closure.at) not in self._called:
                self.call(*self.as_expected(closure), rest=rest)
