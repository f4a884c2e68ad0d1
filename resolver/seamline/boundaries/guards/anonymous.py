"""Following one of the project's guards for a request that has no credential, to see whether it can get through."""

from __future__ import annotations

from collections.abc import Sequence
from types import NoneType
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.boundaries.guards import signs
from seamline.boundaries.guards.checks import PREDICATES, Check, is_super, role_of, target_at
from seamline.boundaries.guards.signs import ABSENT, OTHER, REQUEST, Closure, Fields, Sign, Signs, only, truth, union
from seamline.domain.guards import Role
from seamline.domain.values import Function
from seamline.rules.analysis import Analysis
from seamline.syntax import ir

_TOUCHED = (Sign.REQUEST, Sign.STATE, Sign.HEADERS, Sign.QUERY, Sign.EMPTY, Sign.ABSENT, Sign.NEXT, Sign.WRAPPED)
_MAX_DEPTH, _MAX_DEPTH_UNTOUCHED = 7, 2  # of calls that are handed the request or a credential, and of others
_TESTS_FOR_NOTHING = ("isEmpty", "isNil", "isNull", "isUndefined", "isBlank", "isNullOrEmpty", "is_blank", "is_empty")
_REFUSED = "<refused>"  # a variable that is true once a refusal has been sent
_Variables: TypeAlias = dict[str, Signs]


class Fate(Struct):
    """What may become of the request. `result` is what the guard returns if it lets the request through."""

    passes: bool = False
    refuses: bool = False
    reads: bool = False  # it looked for a credential
    decides: bool = False  # the lack of one chose a branch, or made a library refuse
    is_unsure: bool = False  # it may refuse for a reason that could not be read
    result: Signs = OTHER

    def absorb(self, inner: Fate) -> None:
        self.passes |= inner.passes
        self.refuses |= inner.refuses
        self.reads |= inner.reads
        self.decides |= inner.decides
        self.is_unsure |= inner.is_unsure


class _Raised(Exception):
    """No path goes on from here."""


@query
def fate_of(analysis: Analysis, check: Check) -> Fate:
    return _Trial(analysis, check).run()


@query
def _followed(
    analysis: Analysis, callee: Check, arguments: tuple[tuple[str, Signs], ...], depth: int
) -> tuple[list[Signs], Fate]:
    """What a function that a guard calls may return. An argument's key is its name, `*` if it is spread, or empty."""
    trial, node = _Trial(analysis, callee), analysis.node(callee.at)
    assert type(node) is ir.Func
    body, variables = _Body(trial, callee.at, None, depth), _Variables()
    named, listed = dict(arguments), [value for key, value in arguments if not key]
    for position, parameter in enumerate(
        one for one in node.params if ir.dotted(one.target) not in ("self", "cls", "this")
    ):
        given = named.get(ir.dotted(parameter.target) or "<pattern>") or (
            listed[position] if position < len(listed) else None
        )
        is_left_out = (
            "*" not in named and not parameter.kind.startswith("*") and type(parameter.default) in (ir.Lit, NoneType)
        )
        default = only(Sign.TRUE if type(parameter.default) is ir.Lit and parameter.default.value else Sign.NULL)
        body.bind(parameter.target, given or (default if is_left_out else OTHER), variables)
    return body.ends(node, variables), trial.fate


class _Trial:
    def __init__(self, analysis: Analysis, check: Check) -> None:
        self.analysis, self.check, self.fate = analysis, check, Fate()

    def run(self) -> Fate:
        check, fate = self.check, self.fate
        variables, node, calls_onward = check.prepared(self.analysis)
        for name, needed in check.inputs(self.analysis):
            if isinstance(needed, Role):
                demands = needed is Role.DEMANDS
                given = Fate(not demands, demands, reads=True, decides=demands, result=ABSENT)
            else:
                given = fate_of(self.analysis, needed)
            fate.absorb(replace(given, passes=False))
            if given.decides and not given.passes:
                return fate
            variables[name] = given.result
        ends = _Body(self, check.at, check, 0).ends(node, variables)
        kept = [sign for result in ends for sign in result if not self._is_refusal(sign, calls_onward)]
        fate.refuses |= len(kept) < sum(map(len, ends)) and not calls_onward
        fate.passes |= bool(kept)
        fate.decides |= check.is_predicate and fate.reads
        fate.result = frozenset(kept) or OTHER
        return fate

    def _is_refusal(self, result: Sign | Fields | Closure, calls_onward: bool) -> bool:
        """Where a guard must call something to let the request through, any other ending refuses it."""
        return calls_onward or result is Sign.REFUSAL or (self.check.is_predicate and truth(only(result)) is False)


class _Body:
    """One call of a function. Both sides of an undecided branch are followed, and their variables are merged."""

    def __init__(self, trial: _Trial, at: Anchor, check: Check | None, depth: int) -> None:
        self.trial, self.fate, self.at, self.check, self.depth = trial, trial.fate, at, check, depth
        self.is_python = at.file.endswith(".py")
        self.returned: list[Signs] = []
        self.jumped: list[_Variables] = []

    def ends(self, function: ir.Func, variables: _Variables) -> list[Signs]:
        """What it may return. Empty if it always raises."""
        if (after := self._block(function.body, variables)) is not None:
            self._return(only(Sign.NULL), after)
        return self.returned

    def _return(self, result: Signs, variables: _Variables) -> None:
        self.returned.append(only(Sign.REFUSAL) if truth(variables.get(_REFUSED, OTHER)) and not self.depth else result)

    # Statements

    def _block(self, body: ir.Nodes, variables: _Variables) -> _Variables | None:
        """The variables after it; None if no path gets there."""
        state: _Variables | None = variables
        for node in body:
            try:
                state = state if state is None else self._statement(node, state)
            except _Raised:
                return None
        return state

    def _statement(self, node: ir.Node, variables: _Variables) -> _Variables | None:
        match node:
            case ir.If():
                holds = self._decide(node.test, variables)
                arms = [arm for arm, side in ((node.then, True), (node.otherwise, False)) if holds in (side, None)]
                return _merged([self._block(arm, dict(variables)) for arm in arms])
            case ir.Block(body=(ir.Unary(operand=ir.Call(callee=made)), *_)) if self._role_of(made) is Role.SUPPRESSES:
                return self._try(ir.Try(node.n, node.body, (ir.Block(node.n, ()),)), variables)
            case ir.Block():
                return self._block(node.body, variables)
            case ir.Return():
                self._return(self._value(node.value, variables) if node.value else only(Sign.NULL), variables)
                return None
            case ir.Jump(kind="raise"):
                self.fate.refuses = True
                self.fate.is_unsure |= bool(node.value) and signs.has_refusing_status([node])
                return None
            case ir.Jump():
                self.jumped.append(variables)
                return None
            case ir.Loop():
                source = self._value(node.source, variables)
                inside = dict(variables)
                self.bind(node.target, ABSENT if source == ABSENT else OTHER, inside)
                return _merged([variables, self._block(node.body, inside), *self.jumped])
            case ir.Try():
                return self._try(node, variables)
            case ir.Func(name=ir.Name(id=name)):
                variables[name] = only(Closure(node))
            case _:
                if self._value(node, variables) == only(Sign.REFUSAL) and type(node) is ir.Call:
                    variables[_REFUSED] = only(Sign.TRUE)
        return variables

    def _decide(self, test: ir.Node, variables: _Variables) -> bool | None:
        value = self._value(test, variables)
        is_about_credential = any(Sign.ABSENT in variables.get(ir.dotted(one), OTHER) for one in ir.walk(test))
        self.fate.decides |= truth(value) is not None and (self.fate.reads or is_about_credential)
        return truth(value)

    def _try(self, node: ir.Try, variables: _Variables) -> _Variables | None:
        """Any handler may run, with the variables as they were before or after."""
        inside, raised = dict(variables), self.fate.refuses
        after = self._block(node.body, inside)
        self.fate.refuses = raised if node.handlers else self.fate.refuses
        start = _merged([variables, inside]) or {}
        state = _merged([after, *(self._block((handler,), dict(start)) for handler in node.handlers)])
        return state if state is None else self._block(node.final, state)

    def bind(self, target: ir.Node | None, value: Signs, variables: _Variables) -> None:
        match target:
            case ir.Name(id=name):
                variables[name] = value
            case ir.Default():
                self.bind(
                    target.target, value if truth(value) else value | self._value(target.value, variables), variables
                )
            case ir.Fields(entries=parts) | ir.Items(items=parts):
                for position, part in enumerate(parts):
                    key = self._key(part.key) if type(part) is ir.Entry else str(position)
                    self.bind(
                        part.value if isinstance(part, ir.Entry | ir.Spread) else part,
                        self._member(value, key),
                        variables,
                    )
            case ir.Member() if written := ir.dotted(target):
                variables[written] = value

    # Expressions

    def _value(self, node: ir.Node, variables: _Variables) -> Signs:
        match node:
            case ir.Lit(value=constant):
                return only(Sign.NULL) if constant is None else signs.of_truth(bool(constant))
            case ir.Str(value=""):
                return only(Sign.FALSE)
            case ir.Name() | ir.Member() if ir.dotted(node) in variables:
                return variables[ir.dotted(node)]
            case ir.Name(id="undefined"):
                return only(Sign.NULL)
            case ir.Name():
                return self._global(node)
            case ir.Member():
                owner = self._value(node.obj, variables)
                is_own_request = ir.dotted(node) in ("self.request", "this.request")
                if owner == OTHER and ir.dotted(node) and _root(node) not in variables:
                    return self._global(node)
                return REQUEST if is_own_request else self._member(owner, node.name)
            case ir.Index():
                return self._member(self._value(node.obj, variables), self._key(node.key))
            case ir.Cast(value=inner) | ir.Keyword(value=inner) | ir.Spread(value=inner):
                return self._value(inner, variables)
            case ir.Assign():
                value = self._value(node.value, variables) if node.value else only(Sign.NULL)
                self.bind(node.target, OTHER if node.op else value, variables)
                return value
            case ir.Unary():
                operand = self._value(node.operand, variables)
                holds = truth(operand)
                if node.op == "not":
                    return signs.of_truth(None if holds is None else not holds)
                return ABSENT if operand == ABSENT else OTHER
            case ir.Binary():
                return self._binary(node, variables)
            case ir.Cond():
                holds = self._decide(node.test, variables)
                arms = [arm for arm, side in ((node.then, True), (node.otherwise, False)) if holds in (side, None)]
                return union(
                    self._maybe(arm, variables) if holds is None else self._value(arm, variables) for arm in arms
                )
            case ir.Fields() | ir.Items():
                return self._written_out(node, variables)
            case ir.Func():
                return only(Closure(node))
            case ir.Call():
                return self._call(node, variables)
            case ir.Yield():
                self._return(self._value(node.value, variables) if node.value else OTHER, variables)
                raise _Raised
        for child in ir.children(node) if type(node) is not ir.ClassDef else ():
            self._value(child, variables)
        return OTHER

    def _maybe(self, node: ir.Node, variables: _Variables) -> Signs:
        """For an expression that not every path evaluates."""
        try:
            return self._value(node, variables)
        except _Raised:
            return frozenset()

    def _member(self, owner: Signs, name: str | None) -> Signs:
        result = signs.member(owner, name, is_python=self.is_python)
        self.fate.reads |= Sign.ABSENT in result and Sign.NULL not in owner
        # What middleware left there may do the checking.
        self.fate.is_unsure |= Sign.STATE in owner and result == OTHER and self.trial.check.is_handler
        return result

    def _key(self, node: ir.Node) -> str | None:
        if isinstance(node, ir.Str | ir.Lit):
            return str(node.value)
        return target_at(self.trial.analysis, self._anchor(node)).text if ir.dotted(node) else None

    def _anchor(self, node: ir.Node) -> Anchor:
        return Anchor(self.at.file, self.at.unit, node.n)

    def _global(self, node: ir.Node) -> Signs:
        """Python's frameworks offer the request, the session and the user as names to import."""
        role = self._role_of(node)
        return REQUEST if role is Role.REQUEST else only(Sign.EMPTY) if role is Role.ANONYMOUS else OTHER

    def _role_of(self, node: ir.Node) -> Role | None:
        """That of a name which Python code imports from a library."""
        if not self.is_python or not ir.dotted(node):
            return None
        return role_of(self.trial.analysis, target_at(self.trial.analysis, self._anchor(node), False).library)

    def _written_out(self, node: ir.Fields | ir.Items, variables: _Variables) -> Signs:
        entries = [
            (self._key(part.key) or "", self._value(part.value, variables))
            if type(part) is ir.Entry
            else (str(position), self._value(part, variables))
            for position, part in enumerate(ir.children(node))
        ]
        if self.is_python and type(node) is ir.Items and signs.has_refusing_status(node.items[1:2]):
            self.fate.is_unsure = True
            return only(Sign.REFUSAL)
        return only(Fields(tuple(entries))) if entries else OTHER

    def _binary(self, node: ir.Binary, variables: _Variables) -> Signs:
        left = self._value(node.left, variables)
        if node.op in ("and", "or", "??"):
            goes_on = node.op == "and"
            if left == ABSENT and not goes_on and (blank := _blank(node.right)):
                return blank
            decided = [one for one in left if truth(only(one)) is not goes_on]
            if node.op == "??":
                decided = [one for one in left if one not in (Sign.NULL, Sign.ABSENT)]
            if all(truth(only(one)) is (not goes_on) for one in left):
                return left
            right = self._maybe(node.right, variables) if decided else self._value(node.right, variables)
            settled = [
                Sign.FALSE if goes_on else Sign.TRUE if node.op == "or" and one is Sign.OTHER else one
                for one in decided
            ]
            return frozenset(settled) | right
        right = self._value(node.right, variables)
        if node.op in ("in", "not in"):
            is_missing = left == ABSENT or self._member(right, self._key(node.left)) == ABSENT
            return signs.of_truth(node.op == "not in" if is_missing else None)
        if node.op not in ("==", "!="):
            return OTHER
        nothing = (ABSENT, only(Sign.NULL), ABSENT | only(Sign.NULL))
        if left not in nothing and right not in nothing:
            return OTHER
        other, written = (right, node.right) if left in nothing else (left, node.left)
        is_null = (
            other in nothing or other == only(Sign.FALSE) or (type(written) is ir.Str and written.value == "undefined")
        )
        if not is_null and ABSENT not in (left, right) and Sign.OTHER in other:
            return OTHER
        if not is_null and not other.isdisjoint((Sign.NULL, Sign.ABSENT)):
            return OTHER
        if not is_null and node.op == "==" and ABSENT in (left, right):
            return ABSENT  # false; and as a query's condition it finds nothing
        return signs.of_truth(is_null == (node.op == "=="))

    # Calls

    def _call(self, node: ir.Call, variables: _Variables) -> Signs:
        written = node.callee
        if type(written) is ir.Member and written.name in ("call", "apply") and type(written.obj) is ir.Name:
            written = written.obj
        owner = self._value(written.obj, variables) if type(written) is ir.Member else OTHER
        if type(written) is ir.Member:
            callee = signs.member(owner, written.name, is_python=self.is_python)
        else:
            callee = variables.get(written.id, OTHER) if type(written) is ir.Name else self._value(written, variables)
        arguments = [self._value(one, variables) for one in node.args]
        name = written.name if type(written) is ir.Member else ir.dotted(written)
        if captured := self.check and dict(self.check.captured).get(ir.dotted(written)):
            return self._inner_guard(captured)
        if Sign.WRAPPED in callee or (Sign.NEXT in callee and _is_no_error(node)):
            self.fate.passes = True
            return OTHER
        if Sign.NEXT in callee:
            self.fate.refuses = True
            self.fate.is_unsure |= signs.has_refusing_status(node.args)
            return only(Sign.REFUSAL)
        if closures := [one.node for one in callee if isinstance(one, Closure)]:
            return union(self._callback(one, arguments, variables) for one in closures)
        if callee == only(Sign.DEMANDING) or (owner == REQUEST and name == "jwtVerify"):
            return self._demanded()
        if owner == REQUEST and name == "send" and not self.trial.check.is_handler:  # an answer ends a hook's request
            return only(Sign.REFUSAL)
        if (owner == REQUEST and callee != OTHER) or callee <= {Sign.HEADERS, Sign.QUERY, Sign.EMPTY}:
            return self._entry(node, callee, arguments)
        is_local = owner != OTHER or (type(written) is ir.Name and name in variables)
        target = None if is_local else target_at(self.trial.analysis, self._anchor(written))
        if target and target.function and (result := self._follow(target.function, node, arguments)):
            return result
        if type(written) is ir.Member and is_super(written.obj) and name in PREDICATES:
            return self._inherited_decision()
        role = role_of(self.trial.analysis, target.library) if target else None
        if role is Role.DEMANDS and REQUEST not in arguments:
            # Its options may make the credential optional. In a script, the call only makes the middleware.
            role = role_of(self.trial.analysis, target_at(self.trial.analysis, self._anchor(node)).library)
            if role is Role.DEMANDS and not self.is_python:
                return only(Sign.DEMANDING)
            self.fate.is_unsure |= role is None
        return self._foreign(node, name, role, owner, arguments, variables)

    def _inherited_decision(self) -> Signs:
        """What a library's guard, which the project's extends, makes of the request. A script's raises an error."""
        analysis, cls = self.trial.analysis, self.check and self.check.owner
        bases = analysis.inspector(cls.at).info(cls).externals if cls else ()
        if not any(role_of(analysis, base) is Role.DEMANDS for base in bases):
            self.fate.is_unsure = True
            return OTHER
        if not self.is_python:
            return self._demanded()
        self.fate.reads = self.fate.decides = True
        return only(Sign.FALSE)

    def _entry(self, node: ir.Call, holder: Signs, arguments: list[Signs]) -> Signs:
        """`headers.get(name)`, `req.get(name)` and their kin; with no argument, what the member stands for."""
        if not node.args:
            self.fate.reads |= holder == ABSENT
            return holder
        key = self._key(node.args[0])
        entry = self._member(holder, key)
        if holder == REQUEST and entry == OTHER:
            entry = self._member(only(Sign.HEADERS), key)
        has_default = len(arguments) > 1 and truth(arguments[1]) is not False
        return entry | arguments[1] if has_default else entry

    def _inner_guard(self, check: Check) -> Signs:
        """A guard that this one was made around."""
        self.fate.absorb(fate_of(self.trial.analysis, check))
        return OTHER

    def _demanded(self) -> Signs:
        self.fate.reads = self.fate.decides = self.fate.refuses = True
        raise _Raised

    def _follow(self, function: Function, call: ir.Call, arguments: Sequence[Signs]) -> Signs | None:
        is_touched = any(not one.isdisjoint(_TOUCHED) or signs.is_lacking(one) for one in arguments)
        most = _MAX_DEPTH if is_touched else _MAX_DEPTH_UNTOUCHED
        node = self.trial.analysis.node(function.at) if self.depth < most else None
        if (
            type(node) is not ir.Func
            or not node.body
            or any(isinstance(sign, Closure) for one in arguments for sign in one)
        ):
            return None
        keys = [one.name if type(one) is ir.Keyword else "*" * (type(one) is ir.Spread) for one in call.args]
        own = Check(function.at, is_handler=self.trial.check.is_handler, metadata=self.trial.check.metadata)
        results, inner = _followed(self.trial.analysis, own, tuple(zip(keys, arguments, strict=True)), self.depth + 1)
        self.fate.absorb(inner)
        if not results:
            raise _Raised
        return frozenset(Sign.OTHER if isinstance(one, Closure) else one for one in union(results))

    def _callback(self, function: ir.Func, arguments: Sequence[Signs], variables: _Variables) -> Signs:
        if self.depth >= _MAX_DEPTH:
            self.fate.passes = True
            return OTHER
        body, inside = _Body(self.trial, self.at, self.check, self.depth + 1), dict(variables)
        for position, parameter in enumerate(function.params):
            body.bind(parameter.target, arguments[position] if position < len(arguments) else OTHER, inside)
        return union(body.ends(function, inside))

    def _foreign(
        self, node: ir.Call, name: str, role: Role | None, owner: Signs, arguments: list[Signs], variables: _Variables
    ) -> Signs:
        """A call that is not followed. What is looked up by a missing credential is taken to be missing too."""
        lacks = owner == ABSENT or any(map(signs.is_lacking, arguments))
        callbacks = [one.node for argument in arguments for one in argument if isinstance(one, Closure)]
        fails = role is Role.VERIFIES and lacks
        if role is Role.DEMANDS or (fails and not callbacks):
            return self._demanded()
        self.fate.reads |= role in (Role.READS, Role.ANONYMOUS)
        given = ABSENT if lacks or role is Role.READS else OTHER
        results = [self._callback(one, [only(Sign.TRUE) if fails else given, given], variables) for one in callbacks]
        if name != "catch" and any(not one.isdisjoint((Sign.NEXT, Sign.WRAPPED)) for one in arguments):
            self.fate.passes = self.fate.is_unsure = True
        is_refusal = signs.has_refusing_status((node.callee, *node.args))
        self.fate.is_unsure |= is_refusal
        is_redirect = name.lower().endswith(("redirect", "redirectresponse", "redirect_to_login"))
        if is_redirect and self.trial.check.is_handler:  # that is also how a handler ends when all went well
            self.fate.is_unsure |= self.fate.decides
            return OTHER
        if role is Role.ABORTS:
            self.fate.refuses = True
            raise _Raised
        if is_refusal or is_redirect:
            return only(Sign.REFUSAL)
        if role is Role.METADATA:
            key, known = self._key(node.args[0]) if node.args else None, self.trial.check.metadata
            return OTHER if key is None or known is None or key in known else only(Sign.NULL)
        if role is Role.ANONYMOUS or role is Role.READS:
            return only(Sign.EMPTY) if role is Role.ANONYMOUS else ABSENT
        if name in ("bool", "Boolean") and len(arguments) == 1:
            return signs.of_truth(truth(arguments[0]))
        if name == "getattr" and len(arguments) > 1:
            return self._member(arguments[0], self._key(node.args[1])) | (
                arguments[2] if len(arguments) > 2 and truth(arguments[2]) is not False else frozenset()
            )
        if lacks and name in _TESTS_FOR_NOTHING:
            return only(Sign.TRUE)
        is_construction = node.new or (name[:1].isupper() and self.is_python)
        return union(results) if results and name == "then" else ABSENT if lacks and not is_construction else OTHER


def _blank(default: ir.Node) -> Signs | None:
    """A default that is as good as no credential."""
    if isinstance(default, ir.Items | ir.Fields) and not ir.children(default):
        return only(Sign.EMPTY)
    return ABSENT if type(default) is ir.Str and not default.value else None


def _root(node: ir.Node) -> str:
    return ir.dotted(node).partition(".")[0]


def _is_no_error(call: ir.Call) -> bool:
    """Whether `next` is called with nothing, or with a word such as `"route"`, or as in Koa's and tRPC's middleware."""
    return len(call.args) != 1 or isinstance(call.args[0], ir.Str | ir.Lit | ir.Fields)


def _merged(states: Sequence[_Variables | None]) -> _Variables | None:
    reached = [state for state in states if state is not None]
    if len(reached) < 2:
        return reached[0] if reached else None
    names = {name for state in reached for name in state}
    return {name: union(state.get(name, OTHER) for state in reached) for name in names}
