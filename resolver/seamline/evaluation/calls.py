"""Calling functions, classes and library rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from seamline.evaluation.classes import is_abstract
from seamline.evaluation.dialects import JAVA, SCRIPT, dialect_of
from seamline.evaluation.facts import Called, Failure
from seamline.evaluation.library import ABSTRACT, CALLED, DECORATED, INJECTED, Call, Rule
from seamline.evaluation.machine import (
    MAX_DEPTH,
    MAX_STEPS,
    MAX_STEPS_ASIDE,
    MAX_STEPS_PER_CALL,
    MAX_STEPS_QUICK,
    SPENT,
    Frame,
    Mode,
)
from seamline.evaluation.members import Members, is_placeholder
from seamline.evaluation.shapes import Freezer, Invocation, adds_nothing
from seamline.evaluation.values import (
    NATIVE,
    NOTHING,
    RUNTIME,
    Applied,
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
    Super,
    Text,
    Unknown,
    Value,
    is_nothing,
    is_path_text,
    join,
    options,
    origin_of,
    present,
    unwrapped,
)
from seamline.graph.anchors import Anchor
from seamline.syntax import ir
from seamline.syntax.units import PATH_TEXT

if TYPE_CHECKING:
    from seamline.evaluation.evaluator import Evaluator

RECEIVER = Unknown("the receiver", Origin.RECEIVER)
_MAX_IMPLEMENTATIONS = 3
_NOWHERE = Anchor("", "", 0)
_RECURSIVE = Unknown("a recursive call")
_USELESS_RESULTS = frozenset({"bool", "int", "float", "boolean", "number", "void", "long"})


class Calls(Members):
    def call(
        self,
        callee: Value,
        arguments: Sequence[Value] = (),
        keywords: dict[str, Value] | None = None,
        at: Anchor | None = None,
        rest: Unknown | None = None,
    ) -> Value:
        """With `at`, the call goes on the stack. A rule that calls back leaves it out: its own call is there."""
        stack, limit = self.stack, self.limit
        if at is not None:
            self.stack = (*stack, at)
            if not stack:
                share = self.steps + MAX_STEPS_PER_CALL * (4 if self.mode is Mode.EFFECTS else 1)
                is_handed_path = self.steps > self.allowance - MAX_STEPS_ASIDE and any(map(is_path_text, arguments))
                self.limit = min(share, MAX_STEPS if is_handed_path else self.allowance)
        self.steps += 1
        try:
            return self._dispatch(callee, arguments, keywords or {}, rest)
        finally:
            self.stack, self.limit = stack, limit

    def is_callable(self, value: Value) -> bool:
        return any(isinstance(unwrapped(one), Function | External) for one in present(value))

    @property
    def site(self) -> Anchor:
        return self.stack[-1] if self.stack else self.root or _NOWHERE

    def _dispatch(
        self, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        match callee:
            case Unknown():
                if callee.wraps is not None and type(unwrapped(callee)) is Function:
                    return self._dispatch(callee.wraps, arguments, keywords, rest)
                if callee.declared and type(refined := self.refine(callee)) in (Handle, Class):
                    return self._dispatch(refined, arguments, keywords, rest)
                self._note_lack(callee.origin, arguments)
                return self._opaque(callee, arguments, keywords)
            case External():
                return self._call_external(callee, arguments, keywords, rest)
            case Function():
                return self._call_function(self._overload(callee, arguments), arguments, keywords, rest)
            case Class():
                return self.construct(callee, arguments, keywords, rest)
            case Choice():
                return join([self._dispatch(one, arguments, keywords, rest) for one in present(callee)])
            case Handle():
                return self._call_external(External(f"{callee.kind}.{CALLED}", callee), arguments, keywords, rest)
            case Instance():
                name = "__call__" if self.has_member(callee, "__call__") else CALLED
                return self._dispatch(self.member(callee, name), arguments, keywords, rest)
            case Super():
                constructor = self.member(callee, dialect_of(callee.after.at.file).constructor)
                return self._dispatch(constructor, arguments, keywords, rest)
            case Applied():
                return self._dispatch(callee.generic, arguments, keywords, rest)
        return self._opaque(RUNTIME, arguments, keywords)

    # Code that we cannot follow

    def _note_lack(self, origin: Origin, arguments: Sequence[Value]) -> None:
        """It matters who the receiver is only if it is handed what may be a URL."""
        if origin > self.lacks and arguments and not self.quiet:
            first = arguments[0]
            given = first.fields.values() if type(first) is Record else options(first)
            if any(map(is_path_text, given)) or (origin_of(first) == Origin.RECEIVER and len(self.frames) <= 2):
                self.lacks = origin

    def _opaque(self, result: Unknown, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
        self.escape(*arguments, *keywords.values())
        wraps = next((one for one in arguments if self._is_decorated(unwrapped(one))), None)
        origin = max(result.origin, origin_of(*arguments)) if arguments else result.origin
        if wraps is None and origin == result.origin and result.declared is None and result.wraps is None:
            return result
        return Unknown(result.reason, origin, None, result.env, wraps)

    def _is_decorated(self, value: Value) -> bool:
        if type(value) is Handle:
            return f"{value.kind}.{DECORATED}" in self.rules.kinds
        return isinstance(value, Function | Class)

    def escape(self, *values: Value) -> None:
        """Closures among these may be called at any time: they run once, when the current call ends."""
        if self.frames and self.mode not in (Mode.VALUE, Mode.RESULT) and not self.quiet:
            self.frames[-1].escaped.extend(self._closures(values, 0))

    def _closures(self, values: Sequence[Value], depth: int) -> Iterator[Function]:
        for value in values:
            if type(value) is Function:
                is_own = value.scope is not None and value.scope.owner is self.token and value.node is not None
                if is_own or self.mode is Mode.SUMMARY:
                    yield value
            elif type(value) is Choice:
                yield from self._closures(value.options, depth)
            elif depth < 2 and isinstance(value, Record | Seq) and value.owner is self.token:
                inside = list(value.fields.values()) if isinstance(value, Record) else value.items
                yield from self._closures(inside, depth + 1)

    def run_unrun(self, closures: list[Function], rest: Unknown) -> None:
        for closure in closures:  # the list may grow
            if (closure.scope, closure.at) not in self._called:
                self._call_function(*self.as_expected(closure), {}, rest)

    # Libraries

    def _call_external(
        self, callee: External, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        path, receiver = callee.path, callee.receiver
        base, _, name = path.rpartition(".")
        if type(receiver) is Instance and name in ("__init__", "constructor") and base in self.rules.functions:
            native = self._call_external(External(base), arguments, keywords, rest)
            self.set_member(receiver, NATIVE, native)
            return NOTHING
        if rule := self.rules.function(path):
            self.handles_routers |= path in self.rules.routers or base in self.rules.routers
            call = Call(cast("Evaluator", self), path, receiver, arguments, keywords, self.site, rest)
            if (result := self._guarded(rule, call)) is not None:
                return result
        origin = origin_of(receiver) if receiver else Origin.NOWHERE
        return self._opaque(Unknown(f"the result of `{name or path}`", origin), arguments, keywords)

    def apply(
        self, rule: Rule, path: str, receiver: Value | None, at: Anchor | None, *arguments: Value
    ) -> Value | None:
        return self._guarded(rule, Call(cast("Evaluator", self), path, receiver, arguments, {}, at or self.site))

    def _guarded(self, rule: Rule, call: Call) -> Value | None:
        try:
            return rule(call)
        except Exception as error:
            if self.analysis.strict or isinstance(error, RecursionError):
                raise
            self.facts.append(Failure(f"the model of `{call.path}` failed: {error!r}", call.at))
            return RUNTIME

    # The project's functions

    def _overload(self, function: Function, arguments: Sequence[Value]) -> Function:
        """Of Java's overloads, the one whose parameters fit best. In doubt, a method does not call itself."""
        if function.owner is None or function.at.node or dialect_of(function.at.file) is not JAVA:
            return function
        name = function.at.unit.rpartition(".")[2].partition("#")[0]
        candidates = []
        for holder in self.info(function.owner).lineage:
            for declared in self.info(holder).members.get(name, ()):
                at, node = self.definition(holder, declared)
                if type(node) is ir.Func:
                    fixed = sum(not param.kind for param in node.params)
                    if fixed == len(arguments) or fixed < min(len(node.params), len(arguments)):
                        candidates.append(Function(at, function.scope, function.this, holder))

        def fit(candidate: Function) -> tuple[int, bool, bool]:
            at, params = candidate.at, self.node_of(candidate).params
            frame = self.class_frame(candidate.owner or Class(at), candidate.this)
            pairs = zip((param for param in params if not param.kind), arguments, strict=False)
            is_current = any((one.file, one.unit) == (at.file, at.unit) for one in self.frames[-1:])
            score = sum(self._fits(self.refine(argument), param.type, frame) for param, argument in pairs)
            return score, not is_current, not any(param.kind for param in params)

        return max(candidates, key=fit) if len(candidates) > 1 else next(iter(candidates), function)

    def _fits(self, argument: Value, declared: ir.Node | None, frame: Frame) -> int:
        """Positive if the argument is of the type, negative if it cannot be."""
        given = next(iter(present(argument)), RUNTIME)
        if type(given) is Text and ir.dotted(declared) == "String":
            return 1
        wanted = self.refine(self.typed(RUNTIME, declared, frame))
        if type(given) is Instance and type(wanted) is Instance:
            return 1 if wanted.cls in self.info(given.cls).lineage else -1
        if isinstance(given, Instance | Seq | Text) and isinstance(wanted, Instance | Seq):
            return 1 if type(given) is type(wanted) else -1
        return 0

    def _call_function(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        is_own_closure = function.node is not None and function.scope is not None and function.scope.owner is self.token
        if is_own_closure:
            return self.enter(function, arguments, keywords, rest)
        if self.mode not in (Mode.SUMMARY, Mode.RESULT) or self._is_constructing(function):
            return join([self._budgeted(one, arguments, keywords, rest) for one in self._implementations(function)])
        invocation = self.invocation(function, arguments, keywords)
        this = function.this
        self.emit(Called(invocation, self.site, "call", this.cls if type(this) is Instance and this.like else None))
        node = self.node_of(function)
        returns = node.returns
        if (type(returns) is ir.Lit and returns.value is None) or (
            type(returns) is ir.Name and returns.id in _USELESS_RESULTS
        ):
            return RUNTIME
        declared = self.typed(RUNTIME, returns, self.frame_at(function.at))
        result = declared if self._says_it_all(self.refine(declared)) else self.result_of(invocation)
        return declared if type(result) is Unknown else result

    def _says_it_all(self, returned: Value) -> bool:
        """Whether a declared result is data: a model, a library's data class, or a collection of such."""
        if isinstance(returned, Seq | Record | Choice):
            inside = (
                returned.every
                if type(returned) is Seq
                else present(returned.rest if type(returned) is Record else returned)
            )
            return self.dialect.explicit_self and all(type(one) is Unknown or self._says_it_all(one) for one in inside)
        if type(returned) is not Instance or not self.dialect.explicit_self:
            return type(returned) is Text
        return any(not base.startswith(("typing.", "abc.")) for base in self.info(returned.cls).externals)

    def _implementations(self, function: Function) -> list[Function]:
        """On a receiver known only by type: those of an abstract method, and any override that builds routes."""
        this, node = function.this, self.node_of(function)
        if type(this) is not Instance or not this.like or not node.name or self.mode is Mode.VALUE or self.quiet:
            return [function]
        is_root = this.like.reason == RECEIVER.reason  # such a root runs once for each subclass anyway
        if is_root or not (is_abstract(node) or self.mode is Mode.EFFECTS):
            return [function]
        found = self.overrides(this.cls, node.name.id)
        if not is_abstract(node):
            found = tuple(one for one in found if self.mentions(one, *self.rules.server_words))
        if not 0 < len(found) <= _MAX_IMPLEMENTATIONS:
            return [function]
        # An annotated Java interface may be a library's to implement, beside the project's own fallback.
        is_supplied = self.mode is Mode.REQUESTS and node.decorators and dialect_of(function.at.file) is JAVA
        return [function][is_abstract(node) and not is_supplied :] + [self.bound(one) for one in found]

    def _budgeted(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        is_plain = self.mode is Mode.REQUESTS and function.scope is None and function.this is None and not keywords
        is_script = dialect_of(function.at.file) is SCRIPT
        if is_plain and is_script and (shared := self.shared_call(function, arguments, rest)) is not None:
            return shared
        limit = self.limit
        if self.mode is Mode.EFFECTS or (self.mode is Mode.VALUE and not is_script):
            handed = (one for value in (*arguments, *keywords.values()) for one in present(value))
            routing = any(map(self.is_router, handed)) or self.mentions(
                function, *self.rules.server_words, *self.rules.route_words
            )
            most = MAX_STEPS_ASIDE * (3 if is_script else 1)
            if is_script and self.steps > MAX_STEPS_QUICK and not self.handles_routers:
                most = -1
            self.limit = MAX_STEPS if routing else min(limit, self.steps + most)
        elif (
            self.mode is Mode.REQUESTS
            and not is_script
            and not self.mentions(function, PATH_TEXT, *self.rules.client_words)
        ):
            self.limit = min(limit, self.steps + MAX_STEPS_ASIDE // 4)
        result = self.enter(function, arguments, keywords, rest)
        self.limit = limit
        return result

    def is_router(self, value: Value | None) -> bool:
        value = value.native if type(value) is Instance else value
        return type(value) is Handle and value.kind in self.rules.routers

    def _is_constructing(self, function: Function) -> bool:
        return type(function.this) is Instance and function.at.unit.partition("#")[0].endswith(
            "." + dialect_of(function.at.file).constructor
        )

    def invocation(
        self,
        callee: Function | Class,
        arguments: Sequence[Value] = (),
        keywords: dict[str, Value] | None = None,
        via: str = "",
    ) -> Invocation:
        freezer = Freezer(self.refine, self.rules.query_keys, names=bool(via) or dialect_of(callee.at.file) is SCRIPT)
        frozen = [freezer.freeze(argument) for argument in arguments]
        named = freezer.fields(sorted((keywords or {}).items()))
        if type(callee) is Function and not via:  # what a parameter's type says anyway need not tell calls apart
            params = self.node_of(callee).params[callee.this is not None and dialect_of(callee.at.file).explicit_self :]
            types = {ir.dotted(param.target): param.type for param in params}
            positional = [param.type for param in takewhile(lambda param: not param.kind, params)]
            frozen = [
                None if at < len(positional) and adds_nothing(one, positional[at]) else one
                for at, one in enumerate(frozen)
            ]
            named = tuple([(name, one) for name, one in named if not adds_nothing(one, types.get(name))])
        while frozen and frozen[-1] is None:
            frozen.pop()
        shape = freezer.function(callee) if isinstance(callee, Function) else Class(callee.at)
        return Invocation(shape, tuple(frozen), named, via)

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
        scope = Scope(function.scope or self.module_scope(at.file), self.token)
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
                is_plain = ir.dotted(param.type) in ("number", "string") and type(param.default) is ir.Lit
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
                    value = self.typed(value, param.type, frame)
                value = self._injected(param, frame) or self.or_default(value, param.default, frame)
            elif value is None or (param.default and frame.dialect is SCRIPT and is_nothing(value)):
                value = self.evaluate(param.default, frame) if param.default else NOTHING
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

    # The project's classes

    def construct(
        self, cls: Class, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        dialect, info = dialect_of(cls.at.file), self.info(cls)
        if self.is_enum(cls):
            return arguments[0] if arguments and dialect.explicit_self else RUNTIME
        instance = Instance(cls, self.token, self.identity(self.site))
        self.instances.append(instance)
        constructor = self.member(Super(instance, cls), dialect.constructor)
        if dialect.constructor in info.members:
            constructor = self.member(instance, dialect.constructor)
        if isinstance(constructor, Function | External):
            self._dispatch(constructor, arguments, keywords, rest)
        if type(constructor) is not Function:  # a data class takes its fields as arguments
            declared = [
                name
                for holder in reversed(info.lineage)
                for name, (first, *_) in self.info(holder).members.items()
                if type(first) is ir.Assign and first.type is not None and "static" not in first.modifiers
            ]
            instance.fields.update(zip(declared if dialect is not SCRIPT else (), arguments, strict=False))
            instance.fields.update(keywords if instance.native is None else ())
            self.escape(*arguments)
            if self.declaration(cls, "__post_init__"):
                self._dispatch(self.member(instance, "__post_init__"), (), {}, RUNTIME)
        return instance

    def bound(self, function: Function) -> Function:
        """A method with any receiver of its class, for running it as a root."""
        if function.this is not None or function.owner is None:
            return function
        node, cls = self.node_of(function), function.owner
        this = cls if "static" in node.modifiers else Instance(cls, self.token, None, RECEIVER)
        return replace(function, this=self._receiver(this, cls, node, cls))
