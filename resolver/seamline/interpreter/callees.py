"""What becomes of a call of the project's own function: entered, shared, or summarised."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from operator import attrgetter

from seamline.domain.classes import is_abstract, is_scalar
from seamline.domain.dialects import JAVA, SCRIPT, dialect_of
from seamline.domain.facts import Called
from seamline.domain.frames import EFFECTS, REQUESTS, RESULT, SUMMARY, VALUE
from seamline.domain.invocations import Freezer, Invocation, adds_nothing
from seamline.domain.values import (
    RUNTIME,
    Choice,
    Class,
    Function,
    Instance,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    present,
)
from seamline.interpreter.entering import RECEIVER
from seamline.interpreter.enums import choosing_member
from seamline.interpreter.fruitless import enter_unless_fruitless
from seamline.interpreter.presence import given_parameters
from seamline.interpreter.python_generics import instance_of_type_variable
from seamline.interpreter.state import State
from seamline.interpreter.summaries import without_entering
from seamline.rules.declarations import overrides
from seamline.rules.handlers import captured
from seamline.syntax import ir

_MAX_IMPLEMENTATIONS = 3
_IS_OPTIONAL = attrgetter("optional")


def call_function(
    run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    is_own_closure = function.node is not None and function.scope is not None and function.scope.owner is run.token
    if is_own_closure and run.mode is REQUESTS and not run.quiet:
        return enter_unless_fruitless(run, function, arguments, keywords, rest)
    if is_own_closure or run.inlines:
        return run.enter(function, arguments, keywords, rest)
    if run.mode not in (SUMMARY, RESULT) or _is_constructing(run, function):
        if type(function.this) is not Instance or not function.this.like:
            return _shared_or_entered(run, function, arguments, keywords, rest)
        return join(
            [_shared_or_entered(run, one, arguments, keywords, rest) for one in _implementations(run, function)]
        )
    if _is_made_by_factory(function):
        return run.enter(function, arguments, keywords, rest)
    is_unwanted = (run.site, function.at) == run.unwanted
    if is_unwanted and run.quiet:
        return RUNTIME
    invocation = run.invocation(function, arguments, keywords)
    this = function.this
    run.emit(Called(invocation, run.site, "call", this.cls if type(this) is Instance and this.like else None))
    if is_unwanted:
        return RUNTIME
    returns = run.node_of(function).returns
    if is_scalar(returns):
        return RUNTIME
    declared = run.typed(RUNTIME, returns, run.frame_at(function.at))
    result = declared if _return_type_is_sufficient(run, run.refine(declared)) else run.result_of(invocation)
    if run.dialect.explicit_self and (type(result) is Unknown or is_nothing(result)):
        result = instance_of_type_variable(run, function, returns) or result
    return declared if type(result) is Unknown else result


def _is_made_by_factory(function: Function) -> bool:
    """A script's closure over a table's name or other such closures, which a summary's key would not keep."""
    if function.node is None or not _is_nested(function) or dialect_of(function.at.file) is not SCRIPT:
        return False
    held = (captured(function.scope, node.id) for node in ir.walk(function.node) if type(node) is ir.Name)
    return any(type(one) is Text or (type(one) is Record and any(map(_is_nested, one.fields.values()))) for one in held)


def _is_nested(value: Value) -> bool:
    return type(value) is Function and value.scope is not None and value.scope.parent is not None


def _return_type_is_sufficient(run: State, returned: Value) -> bool:
    """Whether a declared result is data: a model, a library's data class, or a collection of such."""
    if isinstance(returned, Seq | Record | Choice):
        inside = (
            returned.every
            if type(returned) is Seq
            else present(returned.rest if type(returned) is Record else returned)
        )
        return run.dialect.explicit_self and all(
            type(one) is Unknown or _return_type_is_sufficient(run, one) for one in inside
        )
    if type(returned) is not Instance or not run.dialect.explicit_self:
        return type(returned) is Text
    return any(not base.startswith(("typing.", "abc.")) for base in run.info(returned.cls).externals)


def _is_data(run: State, cls: Class) -> bool:
    return not run.rules.data_bases.isdisjoint(run.info(cls).externals)


def _implementations(run: State, function: Function) -> list[Function]:
    """On a receiver known only by type: those of an abstract method, and any override that builds routes."""
    this = function.this
    if type(this) is not Instance or not this.like or run.mode is VALUE or run.quiet:
        return [function]
    node = run.node_of(function)
    is_root = this.like is RECEIVER  # such an entry point runs once for each subclass anyway
    if is_root or not node.name or not (is_abstract(node) or run.mode is EFFECTS):
        return [function]
    found = overrides(run.analysis, this.cls, node.name.id)
    if not is_abstract(node):
        found = tuple(one for one in found if run.mentions(one, *run.rules.server_words))
    if not 0 < len(found) <= _MAX_IMPLEMENTATIONS:
        return [function]
    # An annotated Java interface may be a library's to implement, beside the project's own fallback.
    is_supplied = run.mode is REQUESTS and node.decorators and dialect_of(function.at.file) is JAVA
    return [function][is_abstract(node) and not is_supplied :] + [run.bound(one) for one in found]


def _shared_or_entered(
    run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    if function.scope is None and (run.mode is REQUESTS or run.mode is VALUE):
        node = run.node_of(function)
        has_optional = arguments and any(map(_IS_OPTIONAL, node.params))
        may_share = rest is None and not (has_optional and given_parameters(run, node, arguments))
        if (result := without_entering(run, function, arguments, keywords, may_share=may_share)) is not None:
            return result
    if run.mode is REQUESTS and not run.quiet and not _is_constructing(run, function):
        return enter_unless_fruitless(run, function, arguments, keywords, rest)
    return run.enter(function, arguments, keywords, rest)


def _is_constructing(run: State, function: Function) -> bool:
    return type(function.this) is Instance and function.at.unit.partition("#")[0].endswith(
        "." + dialect_of(function.at.file).constructor
    )


def invocation(
    run: State,
    callee: Function | Class,
    arguments: Sequence[Value] = (),
    keywords: dict[str, Value] | None = None,
    via: str = "",
) -> Invocation:
    freezer = Freezer(run.refine, run.rules.query_keys, names=bool(via) or dialect_of(callee.at.file) is SCRIPT)
    frozen = [freezer.freeze(argument) or choosing_member(run, argument, callee.at.file) for argument in arguments]
    named = freezer.fields(given := sorted((keywords or {}).items()))
    members = ((key, choosing_member(run, one, callee.at.file)) for key, one in given)
    named += tuple([(key, member) for key, member in members if member and key not in dict(named)])
    # What a parameter's type says anyway need not tell calls apart.
    if type(callee) is Function and not via and (named or any(frozen)):
        params = run.node_of(callee).params[callee.this is not None and dialect_of(callee.at.file).explicit_self :]
        types = {ir.dotted(param.target): param.type for param in params}
        positional = [param.type for param in takewhile(lambda param: not param.kind, params)]
        frozen = [
            None if at < len(positional) and adds_nothing(one, positional[at], partial(_is_data, run)) else one
            for at, one in enumerate(frozen)
        ]
        named = tuple(
            [(name, one) for name, one in named if not adds_nothing(one, types.get(name), partial(_is_data, run))]
        )
    while frozen and frozen[-1] is None:
        frozen.pop()
    shape = freezer.function(callee) if isinstance(callee, Function) else Class(callee.at)
    return Invocation(shape, tuple(frozen), named, via)
