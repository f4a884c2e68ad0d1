"""What becomes of a call of the project's own function: entered under a budget, shared, or summarised."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from seamline.evaluation.classes import is_abstract
from seamline.evaluation.dialects import JAVA, SCRIPT, dialect_of
from seamline.evaluation.entering import RECEIVER
from seamline.evaluation.facts import Called
from seamline.evaluation.machine import (
    EFFECTS,
    MAX_STEPS_ASIDE,
    MAX_STEPS_QUICK,
    REQUESTS,
    RESULT,
    SUMMARY,
    VALUE,
)
from seamline.evaluation.overloads import Overloads
from seamline.evaluation.shapes import Freezer, Invocation, adds_nothing
from seamline.evaluation.values import (
    RUNTIME,
    Choice,
    Class,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    join,
    present,
)
from seamline.graph.anchors import Anchor
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir

_MAX_IMPLEMENTATIONS = 3
_NOWHERE = Anchor("", "", 0)
_SCALAR_TYPES = frozenset(
    {"bool", "int", "float", "bytes", "UUID", "Decimal", "date", "datetime", "timedelta"}
    | {"boolean", "number", "void", "long"}
)


class Callees(Overloads):
    @property
    def site(self) -> Anchor:
        """The call being made; outside any call, the statement being run."""
        if self.stack:
            return self.stack[-1]
        frame = self.frames[-1] if self.frames else None
        return frame.at(frame.statement) if frame and frame.statement else self.root or _NOWHERE

    def _call_function(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        is_own_closure = function.node is not None and function.scope is not None and function.scope.owner is self.token
        if is_own_closure:
            return self.enter(function, arguments, keywords, rest)
        if self.mode not in (SUMMARY, RESULT) or self._is_constructing(function):
            return join([self._budgeted(one, arguments, keywords, rest) for one in self._implementations(function)])
        is_unwanted = (self.site, function.at) == self.unwanted
        if is_unwanted and self.quiet:
            return RUNTIME
        invocation = self.invocation(function, arguments, keywords)
        this = function.this
        self.emit(Called(invocation, self.site, "call", this.cls if type(this) is Instance and this.like else None))
        if is_unwanted:
            return RUNTIME
        returns = self.node_of(function).returns
        if _is_scalar(returns):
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

    def _is_data(self, cls: Class) -> bool:
        return not self.rules.data_bases.isdisjoint(self.info(cls).externals)

    def _implementations(self, function: Function) -> list[Function]:
        """On a receiver known only by type: those of an abstract method, and any override that builds routes."""
        this = function.this
        if type(this) is not Instance or not this.like or self.mode is VALUE or self.quiet:
            return [function]
        node = self.node_of(function)
        is_root = this.like.reason == RECEIVER.reason  # such a root runs once for each subclass anyway
        if is_root or not node.name or not (is_abstract(node) or self.mode is EFFECTS):
            return [function]
        found = self.overrides(this.cls, node.name.id)
        if not is_abstract(node):
            found = tuple(one for one in found if self.mentions(one, *self.rules.server_words))
        if not 0 < len(found) <= _MAX_IMPLEMENTATIONS:
            return [function]
        # An annotated Java interface may be a library's to implement, beside the project's own fallback.
        is_supplied = self.mode is REQUESTS and node.decorators and dialect_of(function.at.file) is JAVA
        return [function][is_abstract(node) and not is_supplied :] + [self.bound(one) for one in found]

    def _budgeted(
        self, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
    ) -> Value:
        is_plain = self.mode is REQUESTS and function.scope is None and function.this is None and not keywords
        is_script = dialect_of(function.at.file) is SCRIPT
        if self.mode is VALUE and "log" in self.wanted.lower() and self.mentions(function, "getLogger"):
            return RUNTIME  # nearly every module makes a logger, and none leads to a route or a table
        if is_plain and is_script and (shared := self.shared_call(function, arguments, rest)) is not None:
            return shared
        limit = self.limit
        if self.mode is EFFECTS or (self.mode is VALUE and not is_script):
            handed = (one for value in (*arguments, *keywords.values()) for one in present(value))
            routing = any(map(self.is_router, handed)) or self.mentions(
                function, *self.rules.server_words, *self.rules.route_words
            )
            most = MAX_STEPS_ASIDE * (3 if is_script else 1)
            if is_script and self.steps > MAX_STEPS_QUICK and not self.handles_routers:
                most = -1
            self.limit = self.allowance if routing else min(limit, self.steps + most)
        elif (
            self.mode is REQUESTS and not is_script and not self.mentions(function, PATH_TEXT, *self.rules.client_words)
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
        # What a parameter's type says anyway need not tell calls apart.
        if type(callee) is Function and not via and (named or any(frozen)):
            params = self.node_of(callee).params[callee.this is not None and dialect_of(callee.at.file).explicit_self :]
            types = {ir.dotted(param.target): param.type for param in params}
            positional = [param.type for param in takewhile(lambda param: not param.kind, params)]
            frozen = [
                None if at < len(positional) and adds_nothing(one, positional[at], self._is_data) else one
                for at, one in enumerate(frozen)
            ]
            named = tuple([(name, one) for name, one in named if not adds_nothing(one, types.get(name), self._is_data)])
        while frozen and frozen[-1] is None:
            frozen.pop()
        shape = freezer.function(callee) if isinstance(callee, Function) else Class(callee.at)
        return Invocation(shape, tuple(frozen), named, via)


def _is_scalar(declared: ir.Node | None) -> bool:
    """A type whose values can be neither SQL nor an object that leads to a table."""
    if type(declared) is ir.Binary and declared.op == "|":
        return _is_scalar(declared.left) and _is_scalar(declared.right)
    return declared.value is None if type(declared) is ir.Lit else ir.dotted(declared) in _SCALAR_TYPES
