"""Running a function's body: its frame, its parameters, and the closures that it lets escape."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from seamline.base.limits import MAX_DEPTH
from seamline.domain.classes import is_abstract
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT, dialect_of
from seamline.domain.facts import Loss
from seamline.domain.frames import EFFECTS, REQUESTS, RESULT, SUMMARY, VALUE, Frame
from seamline.domain.values import (
    INERT,
    NOTHING,
    RUNTIME,
    Cause,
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
    Text,
    Unknown,
    Value,
    defined,
    is_path_text,
    is_placeholder,
    is_undefined,
    join,
    may_be_absent,
    options,
    or_if_absent,
    origin_of,
    unwrapped,
)
from seamline.interpreter.decorators import (
    has_own_decorators,
    record_wrappers_as_dependencies,
    wrapped_in_own_decorators,
)
from seamline.interpreter.early_returns import join_early_writes
from seamline.interpreter.field_values import reset_fields_of_subclasses
from seamline.interpreter.made_functions import note_leaving, note_made_functions
from seamline.interpreter.members import receiver_of
from seamline.interpreter.presence import given_parameters
from seamline.interpreter.script_generics import bind_type_parameters
from seamline.interpreter.shared_objects import assignments_forgotten
from seamline.interpreter.signatures import expect_callbacks
from seamline.interpreter.state import EXHAUSTED, State
from seamline.interpreter.summaries import are_plain_data
from seamline.rules.call import Call
from seamline.rules.library import ABSTRACT, DECORATED, INJECTED
from seamline.rules.queries import unfollowed_call
from seamline.rules.routers import routers_in
from seamline.rules.writers import outer_variables_set
from seamline.source.words import PATH_TEXT
from seamline.syntax import ir

RECEIVER = Unknown("the receiver", Origin.RECEIVER)
_MAY_HOLD_CLOSURES = frozenset({Function, Choice, Record, Seq})
_WITH_ORIGIN = frozenset({Unknown, Text, Choice})
_MAY_BE_DECORATED = frozenset({Unknown, Function, Class, Handle})
_RECURSIVE = Unknown("a recursive call", cause=Cause.CYCLE)


def enter(
    run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    """Run a function's body, in any mode."""
    at, frames = function.at, run.frames
    if run.steps > run.limit and run.scale > 1 and _is_given_router(run, arguments, keywords):
        run.extend_for_routes()
    if (run.steps > run.limit and run.is_out_of_steps()) or len(frames) > MAX_DEPTH:
        run.exhausted = True
        _lose_routes_below(run, (*arguments, *keywords.values()) if run.mode is EFFECTS else ())
        return run.give_up(EXHAUSTED, arguments, keywords)
    active = run.cache.get(at, 0)
    if active > 1 or (
        active and at not in run.undecorated and not _may_go_elsewhere(run, function, arguments, keywords)
    ):
        return _RECURSIVE
    node = run.node_of(function)
    if node.decorators and at not in run.undecorated and has_own_decorators(run, function, node):
        return _enter_through_decorators(run, function, node, arguments, keywords, rest)
    if not run.quiet or at in run.undecorated:
        run.called.add((function.scope, at))
    frame = _function_frame(run, function, node)
    if function.owner and frame.dialect.explicit_self:
        if function.this is None:
            frame.this = arguments[0] if arguments else None  # `Base.method(self)`
        elif function.scope is function.owner.scope:
            arguments = (function.this, *arguments)
    if is_abstract(node) or (not node.body and node.returns):
        rule = run.rules.functions.get(ABSTRACT) if frame.dialect is JAVA else None
        if rule and (supplied := run.apply(rule, ABSTRACT, function.this, None, function, *arguments)):
            return run.typed(supplied, node.returns, frame) if type(supplied) is Unknown else supplied
        like = function.this.like if type(function.this) is Instance else None
        note_missing_receiver(run, like.origin if like else Origin.NOWHERE, arguments)
        unknown = Unknown("the result of an abstract method", like.origin if like else Origin.NOWHERE)
        expect_callbacks(run, node, frame, arguments if frame.dialect is SCRIPT else ())
        run.escape(*arguments)
        return run.typed(unknown, node.returns, frame)
    run.cache[at] = active + 1
    condition, stack, quiet = run.condition, run.stack, run.quiet
    if node.decorators and not active:  # its wrappers are no steps on the way to it
        run.stack, run.quiet = run.undecorated.get(at, (stack, quiet))
    frames.append(frame)
    try:
        _bind_parameters(run, node, frame, arguments, keywords, rest)
        if node.params and node.params[-1].optional:
            frame.given = _given_values(run, node, frame, arguments)
        if not run.execute(node.body, frame) and not frame.has_returned and frame.returns:
            frame.returns.append(NOTHING)
        if frame.left_behind:
            join_early_writes(run, frame)
        if frame.escaped:
            run.run_unrun(frame.escaped, RUNTIME)
    finally:
        frames.pop()
        run.cache[at], run.condition, run.stack, run.quiet = active, condition, stack, quiet
    if "constructor" in node.modifiers and frame.dialect is SCRIPT and type(frame.this) is Instance and frame.owner:
        reset_fields_of_subclasses(run, frame.this, frame.owner)
    result = frame.yields or (frame.returns[0] if len(frame.returns) == 1 else join(frame.returns))
    if type(result) is Unknown and result.declared is None:
        return run.typed(result, node.returns, frame)
    if type(result) is Record and run.mode is REQUESTS and not quiet and _is_given_client(run, function, arguments):
        _gather_closures(run, (result,), 0, run.unrun)
    if len(stack) < 2 and run.mode is REQUESTS and not quiet and frame.dialect is SCRIPT:
        if stack:
            note_made_functions(run, function, arguments, result)
        else:
            note_leaving(run, result)
    return result


def _is_given_router(run: State, arguments: Sequence[Value], keywords: dict[str, Value]) -> bool:
    return any(routers_in(run, value) for value in (*arguments, *keywords.values()))


def _lose_routes_below(run: State, given: Sequence[Value]) -> None:
    message = "the evaluation budget ran out before a function that is handed a router"
    in_options = (held for value in given if type(value) is Record for held in value.fields.values())
    for router in (one for value in (*given, *in_options) for one in routers_in(run, value)):
        run.emit(Loss("routes", Cause.BUDGET, message, run.site, router.identity, entry=run.entry))


def _given_values(run: State, node: ir.Func, frame: Frame, arguments: Sequence[Value]) -> dict[str, Value]:
    return {name: frame.scope.variables[name] for name in given_parameters(run, node, arguments)}


def _is_given_client(run: State, function: Function, arguments: Sequence[Value]) -> bool:
    """A factory of requests, whose client only this caller knows: its parameter has no type."""
    given = zip(run.node_of(function).params, arguments, strict=False)
    has_client = any(
        not param.type and (type(one) is Instance or (type(one) is Handle and one.state != INERT))
        for param, one in given
    )
    return has_client and dialect_of(function.at.file) is SCRIPT and run.mentions(function, PATH_TEXT)


def _may_go_elsewhere(run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value]) -> bool:
    """Whether entering a function that is already running could find anything that the outer call does not."""
    if function.scope is not None or (function.this and not _is_running_on(run, function)):
        return True
    given = (*arguments, *keywords.values())
    if run.mode is VALUE:
        return not all(type(one) is Unknown and one.wraps is None for one in given)
    return run.mode is not REQUESTS or not are_plain_data(run, given)


def _is_running_on(run: State, method: Function) -> bool:
    return any(frame.unit == method.at.unit and frame.this is method.this for frame in run.frames)


def _enter_through_decorators(
    run: State,
    function: Function,
    node: ir.Func,
    arguments: Sequence[Value],
    keywords: dict[str, Value],
    rest: Unknown | None,
) -> Value:
    at, scope = function.at, run.inner_scope(run.module_scope(function.at.file))
    undecorated = Function(at, scope, None, function.owner, node)
    given = arguments if function.this is None else (function.this, *arguments)
    run.undecorated[at], quiet = (run.stack, run.quiet), run.quiet
    if run.mode is SUMMARY:  # the wrappers still run, for what they pass on
        record_wrappers_as_dependencies(run, function, given)
        run.quiet += 1
    try:
        wrapper = options(wrapped_in_own_decorators(run, function, undecorated))[0]
        if type(wrapper) is Function and type(wrapper.this) is Instance and not run.traces:  # or it would be summarised
            result = run.enter(wrapper, given, keywords, rest)
        else:
            result = run.call(wrapper, given, keywords, rest=rest)
        if type(result) is Unknown and (scope, at) not in run.called:  # the wrapper could not be followed to it
            result = enter(run, undecorated, given, keywords, rest)
    finally:
        del run.undecorated[at]
        run.quiet = quiet
    return result


def _function_frame(run: State, function: Function, node: ir.Func) -> Frame:
    at, this = function.at, function.this
    scope = Scope(function.scope or run.module_scope(at.file), run.token, None, run.steps)
    frame = Frame(at.file, at.unit, dialect_of(at.file), scope, scope, this, function.owner)
    if "implicit-this" in node.modifiers or (frame.dialect.implicit_this and "arrow" not in node.modifiers):
        scope.implicit = this or function.owner
    elif function.owner and "declared" in node.modifiers and run.info(function.owner).node.kind == "namespace":
        scope.implicit = function.owner
    elif frame.dialect.implicit_this and function.node is None:  # a lambda from a summary's key
        scope.parent = Scope(run.module_scope(at.file), run.token, this or function.owner)
        scope.parent.variables = function.scope.variables if function.scope else {}
    if not run.traces and frame.dialect is SCRIPT:
        bind_type_parameters(run, frame, node.type_params)
    return frame


def _bind_parameters(
    run: State,
    node: ir.Func,
    frame: Frame,
    arguments: Sequence[Value],
    keywords: dict[str, Value],
    rest: Unknown | None,
) -> None:
    position = 0
    if "reads-arguments" in node.modifiers:
        frame.scope.variables["arguments"] = run.seq(arguments, rest)
    unused = dict(keywords) if keywords else keywords
    for param in node.params:
        name = param.target.id if type(param.target) is ir.Name else ""
        value: Value | None = None
        if not param.kind and name not in unused and position < len(arguments):
            value, position = arguments[position], position + 1
            if param.default and type(value) is Unknown and not value.env and _is_tested_for_absence(param):
                value = replace(value, not_null=True)
        elif param.kind == "*":
            value, position = run.seq(arguments[position:], rest), len(arguments)
        elif param.kind == "**":
            value = run.record(dict(unused), rest)
        elif name in unused:
            value = unused.pop(name)
        elif name == "this":
            frame.this = frame.this or run.typed(RECEIVER, param.type, frame)
            continue
        elif rest is not None:
            value = Unknown(f"the parameter `{name}`" if name else "a parameter", rest.origin)
        if type(value) is Unknown:
            if param.type:
                value = _with_type_of_parameter(run, value, param.type, frame)
            if param.decorators or param.default:
                value = _injected(run, param, frame) or or_default(run, value, param.default, frame)
        elif value is None:
            value = run.evaluate(param.default, frame) if param.default else NOTHING
        elif param.default and frame.dialect is SCRIPT and any(map(is_undefined, options(value))):
            value = join([*defined(value), run.evaluate(param.default, frame)])
        elif param.default and keywords and name in keywords and may_be_absent(value):
            value = or_if_absent(value, run.evaluate(param.default, frame))
        elif type(value) is Choice and type(param.type) is ir.Index and ir.dotted(param.type.obj) == "Array":
            value = _each_typed(run, value, param.type, frame)
        if name:
            frame.scope.variables[name] = value
        else:
            run.bind(param.target, value, frame, True)
        if param.modifiers and frame.dialect is SCRIPT and frame.this:
            run.set_member(frame.this, name, value)


def _is_tested_for_absence(param: ir.Param) -> bool:
    """`url(id: number = null)` tests whether it was given an argument."""
    return type(param.default) is ir.Lit and ir.dotted(param.type) in ("number", "string")


def _with_type_of_parameter(run: State, argument: Unknown, declared: ir.Node, frame: Frame) -> Unknown:
    """Unless its own is at least as narrow: in Java it always is, and so is `Box<Book>` passed as a `Box<T>`.

    So is the class of a service that a script's subclass hands to its base's constructor.
    """
    if frame.dialect is PYTHON and (outer := frame.scope.parent):  # one parameter's name does not hide another's type
        return run.typed(argument, declared, Frame(frame.file, frame.unit, PYTHON, outer, outer))
    given = argument.declared.node if argument.declared else None
    if frame.dialect is JAVA:
        is_narrow = type(run.refine(argument)) is Instance
    elif given and frame.unit.endswith(SCRIPT.constructor) and type(service := run.refine(argument)) is Instance:
        is_narrow = run.info(service.cls).node.kind == "class"
    else:
        is_narrow = (
            type(given) is ir.Index and type(declared) is ir.Index and ir.dotted(given.obj) == ir.dotted(declared.obj)
        )
    return argument if is_narrow else run.typed(argument, declared, frame)


def _each_typed(run: State, value: Choice, declared: ir.Node, frame: Frame) -> Value:
    return join([run.typed(one, declared, frame) if type(one) is Unknown else one for one in value.options])


def _injected(run: State, param: ir.Param, frame: Frame) -> Value | None:
    for written in param.decorators:
        if type(written) is ir.Call and type(callee := run.evaluate(written.callee, frame)) is External:
            path = f"{callee.path}.{INJECTED}"
            if rule := run.rules.functions.get(path):
                return run.apply(rule, path, None, None, *[run.evaluate(one, frame) for one in written.args])
    return None


def or_default(run: State, unknown: Unknown, default: ir.Node | None, frame: Frame) -> Value:
    """A default is one of the things that an unknown argument may be, if it says anything."""
    if default is None or type(default) in (ir.Lit, ir.Fields, ir.Items):
        return unknown
    if type(default) is ir.Call and frame.dialect is not SCRIPT:
        return unknown
    value = run.evaluate(default, frame)
    return unknown if is_placeholder(value) else join((value, unknown))


def bound(run: State, function: Function) -> Function:
    """A method with any receiver of its class, for running it as an entry point."""
    if function.this is not None or function.owner is None:
        return function
    node, cls = run.node_of(function), function.owner
    this = cls if "static" in node.modifiers else Instance(cls, run.token, None, RECEIVER)
    return replace(function, this=receiver_of(run, this, cls, node, cls))


# Code that we cannot follow


def note_missing_receiver(run: State, origin: Origin, arguments: Sequence[Value]) -> None:
    """It matters who the receiver is only if it is handed what may be a URL."""
    if origin > run.lacks and arguments and not run.quiet:
        first = arguments[0]
        given = first.fields.values() if type(first) is Record else options(first)
        if any(map(is_path_text, given)) or (origin_of(first) == Origin.RECEIVER and len(run.frames) <= 2):
            run.lacks = origin


def give_up(run: State, result: Unknown, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value:
    if run.mode is SUMMARY or run.mode is RESULT:
        call = Call(run, result.library, None, arguments, keywords, run.site)
        outer, run.guessed_at = run.guessed_at, run.site
        query = unfollowed_call(call, run.rules, result, may_guess=outer != run.site)
        run.guessed_at = outer
        if query is not None:
            return query
    if arguments or keywords:
        given = (*arguments, *keywords.values())
        if not _MAY_HOLD_CLOSURES.isdisjoint(map(type, given)):
            run.escape(*given)
            if run.traces and not run.rules.is_harmless(result.library):
                _taint(run, given, result)
    origin, wraps = result.origin, None
    for one in arguments:
        if type(one) is Unknown and one.wraps is None:
            origin = one.origin if one.origin > origin else origin
            continue
        if type(one) in _WITH_ORIGIN:
            origin = max(origin, origin_of(one))
        if wraps is None and type(one) in _MAY_BE_DECORATED and _is_decorated(run, unwrapped(one)):
            wraps = one
    if wraps is None and origin == result.origin and result.declared is None and result.wraps is None:
        return result
    return Unknown(result.reason, origin, None, result.env, wraps, False, result.cause, result.at, result.library)


def _taint(run: State, arguments: Sequence[Value], result: Unknown) -> None:
    for value in arguments:
        if (type(value) is Record or type(value) is Seq) and value.owner is run.token and value.tainted is None:
            cause = result.cause or Cause.UNMODELLED_CALL
            reason = "whatever a call that could not be followed made of it"
            value.tainted = Unknown(reason, cause=cause, at=run.site, library=result.library)
        elif type(value) is Function and value.scope is not None and value.scope.owner is run.token:
            _doubt_variables(run, value)


def _doubt_variables(run: State, callback: Function) -> None:
    """It may have run by the time that the call returns."""
    for name in outer_variables_set(run.node_of(callback), callback.at.file):
        scope = callback.scope
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        if scope is not None and scope.owner is run.token and type(held := scope.variables[name]) is not Unknown:
            later = Unknown(f"what a callback sets `{name}` to", cause=Cause.UNMODELLED_CALL, at=run.site)
            run.write(scope.variables, name, join((held, later)), scope.born)


def _is_decorated(run: State, value: Value) -> bool:
    if type(value) is Handle:
        return f"{value.kind}.{DECORATED}" in run.rules.kinds
    return type(value) is Function or type(value) is Class


def escape(run: State, *values: Value) -> None:
    """Closures among these may be called at any time: they run once, when the current call ends."""
    if run.frames and run.mode is not VALUE and run.mode is not RESULT and not run.quiet:
        _gather_closures(run, values, 0, run.frames[-1].escaped)


def _gather_closures(
    run: State, values: Iterable[Value], depth: int, found: list[Function], seen: set[tuple[int, int]] | None = None
) -> None:
    """Alternatives mostly share their parts, so `seen` has what was looked into, and at which depth."""
    for value in values:
        if type(value) not in _MAY_HOLD_CLOSURES:
            continue
        if type(value) is Function:
            is_own = value.scope is not None and value.scope.owner is run.token and value.node is not None
            if is_own or run.mode is SUMMARY:
                found.append(value)
            continue
        if seen is not None:
            if (id(value), depth) in seen:
                continue
            seen.add((id(value), depth))
        if type(value) is Choice:
            _gather_closures(run, value.options, depth, found, set() if seen is None else seen)
        elif type(value) is Record and depth < 2 and value.owner is run.token:
            _gather_closures(run, value.fields.values(), depth + 1, found, seen)
        elif type(value) is Seq and depth < 2 and value.owner is run.token:
            _gather_closures(run, value.items, depth + 1, found, seen)


def run_unrun(run: State, closures: list[Function], rest: Unknown) -> None:
    for closure in closures:  # the list may grow
        if (closure.scope, closure.at) not in run.called:
            with assignments_forgotten(run):
                run.call(*run.as_expected(closure), rest=rest)
