"""Calling any value: a function, a class, or something of a library's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from seamline.evaluation.callees import Callees
from seamline.evaluation.dialects import SCRIPT, dialect_of
from seamline.evaluation.facts import Failure
from seamline.evaluation.library import CALLED, Call, Rule
from seamline.evaluation.machine import (
    EFFECTS,
    MAX_STEPS,
    MAX_STEPS_ASIDE,
    MAX_STEPS_PER_CALL,
)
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
    Super,
    Unknown,
    Value,
    is_path_text,
    join,
    origin_of,
    present,
    unwrapped,
)
from seamline.graph.anchors import Anchor
from seamline.syntax import ir

if TYPE_CHECKING:
    from seamline.evaluation.evaluator import Evaluator


class Calls(Callees):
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
                share = self.steps + MAX_STEPS_PER_CALL * (4 if self.mode is EFFECTS else 1)
                is_handed_path = self.steps > self.allowance - MAX_STEPS_ASIDE and any(map(is_path_text, arguments))
                self.limit = min(share, MAX_STEPS if is_handed_path else self.allowance)
        self.steps += 1
        try:
            return self._dispatch(callee, arguments, keywords or {}, rest)
        finally:
            self.stack, self.limit = stack, limit

    def is_callable(self, value: Value) -> bool:
        return any(isinstance(unwrapped(one), Function | External) for one in present(value))

    def _dispatch(
        self, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        # The commonest kinds first: a `case` that fails costs more than this test does.
        if type(callee) is External:
            return self._call_external(callee, arguments, keywords, rest)
        if type(callee) is Function:
            callee = callee if callee.owner is None else self._overload(callee, arguments)
            return self._call_function(callee, arguments, keywords, rest)
        if type(callee) is Unknown:
            if callee.wraps is not None and type(unwrapped(callee)) is Function:
                return self._dispatch(callee.wraps, arguments, keywords, rest)
            if callee.declared and type(refined := self.refine(callee)) in (Handle, Class):
                return self._dispatch(refined, arguments, keywords, rest)
            self._note_lack(callee.origin, arguments)
            return self._opaque(callee, arguments, keywords)
        match callee:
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
        if name in ("bind", "call") and self.dialect is SCRIPT and base in self.rules.functions:
            method = External(base, receiver)
            if name == "call":
                return self._call_external(method, arguments[1:], keywords, rest)
            if len(arguments) < 2:
                return method
        origin = origin_of(receiver or RUNTIME)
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
        if isinstance(constructor, Function | External | Handle):
            self._dispatch(constructor, arguments, keywords, rest)
        if type(constructor) is Handle:  # a generated one
            self.escape(*arguments)
        elif type(constructor) is not Function:  # a data class takes its fields as arguments
            declared = [
                name
                for holder in (reversed(info.lineage) if arguments and dialect is not SCRIPT else ())
                for name, (first, *_) in self.info(holder).members.items()
                if type(first) is ir.Assign and first.type is not None and "static" not in first.modifiers
            ]
            instance.fields.update(zip(declared, arguments, strict=False))
            instance.fields.update(keywords if instance.native is None else ())
            self.escape(*arguments)
            if self.declaration(cls, "__post_init__"):
                self._dispatch(self.member(instance, "__post_init__"), (), {}, RUNTIME)
        return instance
