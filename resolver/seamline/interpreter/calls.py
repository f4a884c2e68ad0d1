"""Calling any value: a function, a class, or something of a library's."""

from __future__ import annotations

from collections.abc import Sequence

from seamline.base.anchors import Anchor
from seamline.base.limits import MAX_STEPS_PER_CALL
from seamline.domain.classes import is_named
from seamline.domain.dialects import JAVA, PYTHON, SCRIPT, dialect_of
from seamline.domain.facts import Failure
from seamline.domain.frames import EFFECTS, VALUE
from seamline.domain.values import (
    NATIVE,
    NOTHING,
    RUNTIME,
    Applied,
    Cause,
    Choice,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Record,
    Super,
    Unknown,
    Value,
    join,
    options,
    origin_of,
    present,
    unknown_from,
    unwrapped,
)
from seamline.interpreter.callees import call_function
from seamline.interpreter.declared_types import is_enum
from seamline.interpreter.entering import note_missing_receiver
from seamline.interpreter.overloads import chosen_overload
from seamline.interpreter.signatures import result_by_type
from seamline.interpreter.state import State
from seamline.interpreter.wrapped_routers import router_made_for_wrapper
from seamline.rules.call import Call, Rule
from seamline.rules.library import CALLED
from seamline.syntax import ir

_UNMODELLED = Cause.UNMODELLED_CALL  # reading a member from its enum takes as long as a call
_BUILDING = (EFFECTS, VALUE)
_CALLED_BY_TYPE = frozenset({Handle, Class, External})


def call(
    run: State,
    callee: Value,
    arguments: Sequence[Value] = (),
    keywords: dict[str, Value] | None = None,
    at: Anchor | None = None,
    rest: Unknown | None = None,
) -> Value:
    """With `at`, the call goes on the stack. A rule that calls back leaves it out: its own call is there."""
    stack, limit = run.stack, run.limit
    if at is not None:
        run.stack = (*stack, at)
        if not stack and (own_limit := run.steps + MAX_STEPS_PER_CALL * run.scale) < limit:
            run.limit = own_limit
    run.steps += 1
    try:
        result = _dispatch(run, callee, arguments, keywords or {}, rest)
        if run.handed_over is not None and type(result) is Unknown:
            run.handed_over += [one for given in arguments for one in present(given) if type(one) is Record]
        return result
    finally:
        run.stack, run.limit = stack, limit


def is_callable(run: State, value: Value) -> bool:
    return any(isinstance(unwrapped(one), Function | External) for one in present(value))


def _dispatch(
    run: State, callee: Value, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    # The commonest kinds first: a `case` that fails costs more than this test does.
    if type(callee) is External:
        return _call_external(run, callee, arguments, keywords, rest)
    if type(callee) is Function:
        if callee.owner is not None and dialect_of(callee.at.file) is JAVA:
            callee = chosen_overload(run, callee, arguments)
        return call_function(run, callee, arguments, keywords, rest)
    if type(callee) is Unknown:
        if callee.wraps is not None and type(unwrapped(callee)) is Function:
            return _dispatch(run, callee.wraps, arguments, keywords, rest)
        if callee.declared and _CALLED_BY_TYPE.issuperset(map(type, options(refined := run.refine(callee)))):
            made = _dispatch(run, refined, arguments, keywords, rest)
            if type(made) is Instance and type(refined) is Class:  # `type[Base]` may be any subclass
                made.like, made.built = callee.bare(), True
            return made
        if callee.declared and run.dialect is PYTHON and run.has_member(refined, "__call__"):
            return _dispatch(run, run.member(refined, "__call__"), arguments, keywords, rest)
        note_missing_receiver(run, callee.origin, arguments)
        if callee.declared and run.dialect is SCRIPT:
            return result_by_type(run, callee, arguments, keywords)
        return run.give_up(callee, arguments, keywords)
    if type(callee) is Choice:
        return _dispatch_each(run, callee, arguments, keywords, rest)
    if type(callee) is Class:
        return run.construct(callee, arguments, keywords, rest)
    match callee:
        case Handle():
            return _call_external(run, External(f"{callee.kind}.{CALLED}", callee), arguments, keywords, rest)
        case Instance():
            name = "__call__" if run.has_member(callee, "__call__") else CALLED
            return _dispatch(run, run.member(callee, name), arguments, keywords, rest)
        case Super():
            constructor = run.member(callee, dialect_of(callee.after.at.file).constructor)
            return _dispatch(run, constructor, arguments, keywords, rest)
        case Applied():
            return _dispatch(run, callee.generic, arguments, keywords, rest)
    return run.give_up(RUNTIME, arguments, keywords)


def _dispatch_each(
    run: State, callee: Choice, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    """Apart, since a comprehension slows every call of the function that holds it."""
    return join([_dispatch(run, one, arguments, keywords, rest) for one in present(callee)])


def _call_external(
    run: State, callee: External, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    path, receiver = callee.path, callee.receiver
    base, _, name = path.rpartition(".")
    if receiver is None and arguments and type(first := arguments[0]) is Instance and _is_base(run, base, first):
        receiver, arguments = first, arguments[1:]  # `Base.method(self)`
    if name in {"__init__", "constructor"} and type(receiver) is Instance and base in run.rules.functions:
        native = _call_external(run, External(base), arguments, keywords, rest)
        run.set_member(receiver, NATIVE, native)
        return NOTHING
    rules, site = run.rules, run.stack[-1] if run.stack else run.site
    if rule := rules.function(path):
        if path in rules.routers or base in rules.routers:
            run.handles_routers = True
        call = Call(run, path, receiver, arguments, keywords, site, rest)
        if (result := _guarded(run, rule, call)) is not None:
            return result
    if name in ("bind", "call", "apply") and run.dialect is SCRIPT and base in run.rules.functions:
        method = External(base, receiver)
        if name == "apply":
            known, more = run.elements(arguments[1]) if len(arguments) > 1 else ((), None)
            return _call_external(run, method, known, keywords, unknown_from(more) if more else None)
        if name == "call":
            return _call_external(run, method, arguments[1:], keywords, rest)
        if len(arguments) < 2:
            return method
    if run.mode in _BUILDING and arguments and (router := router_made_for_wrapper(run, path, arguments[0], site)):
        return router
    origin = origin_of(receiver) if receiver else RUNTIME.origin
    result = Unknown(f"the result of `{name or path}`", origin, cause=_UNMODELLED, at=site, library=path)
    return run.give_up(result, arguments, keywords)


def _is_base(run: State, path: str, instance: Instance) -> bool:
    return run.dialect.explicit_self and path in run.info(instance.cls).externals


def apply(
    run: State, rule: Rule, path: str, receiver: Value | None, at: Anchor | None, *arguments: Value
) -> Value | None:
    return _guarded(run, rule, Call(run, path, receiver, arguments, {}, at or run.site))


def _guarded(run: State, rule: Rule, call: Call) -> Value | None:
    try:
        return rule(call)
    except Exception as error:
        if run.analysis.strict or isinstance(error, RecursionError):
            raise
        run.facts.append(Failure(f"the model of `{call.path}` failed: {error!r}", call.at))
        return Unknown(f"the result of `{call.name}`, whose model failed", cause=Cause.FAULT, at=call.at)


def _is_instance_field(field: ir.Assign) -> bool:
    generic = field.type.obj if type(field.type) is ir.Index else field.type
    return generic is not None and not is_named(generic, "ClassVar") and "static" not in field.modifiers


def construct(
    run: State, cls: Class, arguments: Sequence[Value], keywords: dict[str, Value], rest: Unknown | None
) -> Value:
    dialect, info = dialect_of(cls.at.file), run.info(cls)
    if is_enum(run, cls):
        if not run.traces and dialect is PYTHON and any(run.methods(cls)):  # they may use tables
            return run.new_instance(cls, RUNTIME)
        return arguments[0] if arguments and dialect.explicit_self else RUNTIME
    instance = run.newborn(Instance(cls, run.token, run.identity(run.site)))
    run.instances.append(instance)
    constructor = run.member(Super(instance, cls), dialect.constructor)
    if dialect.constructor in info.members:
        constructor = run.member(instance, dialect.constructor)
    if type(constructor) in (Function, External, Handle):
        _dispatch(run, constructor, arguments, keywords, rest)
    if type(constructor) is Handle:  # a generated one
        run.escape(*arguments)
    elif type(constructor) is not Function:  # a data class takes its fields as arguments
        declared = {
            name: None  # one that a subclass declares again keeps its place
            for holder in (reversed(info.lineage) if arguments and dialect is not SCRIPT else ())
            for name, (first, *_) in run.info(holder).members.items()
            if type(first) is ir.Assign and _is_instance_field(first)
        }
        instance.fields.update(zip(declared, arguments, strict=False))
        instance.fields.update(keywords if instance.native is None else ())
        run.escape(*arguments)
        if run.declaration(cls, "__post_init__"):
            _dispatch(run, run.member(instance, "__post_init__"), (), {}, RUNTIME)
    return instance
