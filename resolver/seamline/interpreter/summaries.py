"""Call summaries for the search for requests.

Most functions have nothing to do with requests. Each is run once with unknown arguments, and if that run sends nothing
and would not have been told more by a URL or a client among them, its result stands for every call that is handed
only plain data. A function that does send is shared too, among the calls whose arguments say nothing at all.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from seamline.domain.classes import is_abstract, is_scalar
from seamline.domain.dialects import dialect_of
from seamline.domain.facts import Assigned, Fact, Failure, Outcome, Request
from seamline.domain.frames import REQUESTS, VALUE
from seamline.domain.values import (
    FALSE,
    INERT,
    NOTHING,
    RUNTIME,
    SCRIPT_NULL,
    TRUE,
    Choice,
    Class,
    Const,
    Function,
    Handle,
    Instance,
    Origin,
    Pattern,
    Piece,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    holds,
    is_blank,
    is_nothing,
    join,
    options,
    origin_of,
    origin_within,
)
from seamline.interpreter.shared_objects import has_assigned_to_module
from seamline.interpreter.state import BlankCall, CallSummary, SharedCall, SilentCall, State
from seamline.syntax import ir

_FLAGS = (NOTHING, SCRIPT_NULL, TRUE, FALSE)
_UNKNOWN_ARGUMENTS = {origin: Unknown("an argument", origin) for origin in Origin}


def without_entering(
    run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value], *, may_share: bool
) -> Value | None:
    """The result of a call that need not be entered; None if it must be."""
    if run.is_for_summary and function.at == run.stack[0]:
        return None  # it calls itself, and asking for its summary would be a cycle
    given = (*arguments, *keywords.values())
    summary = _summary_for(run, function, given) if run.mode is REQUESTS else None
    if run.is_for_summary and run.analysis.memo.is_in_cycle:
        return RUNTIME  # functions that call each other get no summary, so this run's result is not used
    if summary is None or summary.fills_arguments:
        if _has_own_collection(run, given):
            return None
        run.fills_arguments |= summary is not None and bool(origin_of(*given))
    silent = summary.silent if summary else None
    if run.overwritten and has_assigned_to_module(run) and (silent is None or holds(silent.result, (Text,))):
        return None
    result = _silent_result(run, function, silent, given) if silent else None
    if result is None and may_share and (summary is None or summary.is_worth_sharing):
        return _shared(run, function, arguments, keywords)
    return result


def _has_own_collection(run: State, given: Sequence[Value]) -> bool:
    for one in given:  # noqa: SIM110 (a generator is slow, and this runs for every call)
        if (type(one) is Seq or type(one) is Record) and one.owner is run.token:
            return True
    return False


def _summary_for(run: State, function: Function, given: Sequence[Value]) -> CallSummary | None:
    """None if the call holds more than a summary knows."""
    this = function.this
    if type(this) is Instance and (this.like is None or this.fields):
        return None
    if type(this) in (Record, Handle) or not are_plain_data(run, given):
        return None
    if not (node := run.node_of(function)).body or is_abstract(node):
        return None  # what it does depends on its receiver
    if Instance in map(type, given) and not all(param.type for param in node.params[this is not None :]):
        return None  # its methods would be called through a parameter with no type
    receiver = this.cls if type(this) is Instance else this if type(this) is Class else None
    return run.call_summary(Function(function.at, None, receiver, function.owner), type(this) is Instance)


def _silent_result(run: State, function: Function, silent: SilentCall, given: Sequence[Value]) -> Value | None:
    this, result = function.this, silent.result
    if (silent.uses_arguments or _may_narrow(result, given)) and (run.site, function.at) != run.unwanted:
        return None
    run.exhausted |= silent.exhausted
    if type(result) is Unknown and result.origin:
        origin = origin_of(this.like if type(this) is Instance and this.like else RUNTIME, *given)
        return replace(result, origin=origin, reason=_reason_for_caller(run, function, result))
    return run.own_copy(result) if type(result) is Instance else run.copy_of(result)


def _reason_for_caller(run: State, function: Function, result: Unknown) -> str:
    """To the summary a parameter was unknown, but this caller may well have passed something known."""
    name = run.node_of(function).name
    return result.reason if result.cause else f"the result of `{name.id if name else function.at.unit}`"


def _shared(run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value | None:
    """The result of a call whose arguments say nothing, from a run that all such calls share; or None."""
    this, given = function.this, (*arguments, *keywords.values())
    if (this is not None and type(this) is not Class) or not all(map(is_blank, given)):
        return None
    # A neighbour of the name that is being worked out may read it, and only this run knows what it holds so far.
    if run.mode is VALUE and function.at.file == run.entry.file:
        return None
    params = run.node_of(function).params[this is not None and dialect_of(function.at.file).explicit_self :]
    if any(type(one) is Unknown and one.declared for one in given) and not all(param.type for param in params):
        return None  # the argument's type would be lost
    named = tuple([(name, _blanked(one)) for name, one in keywords.items()])
    call = BlankCall(
        run.mode, Function(function.at, None, this, function.owner), tuple(map(_blanked, arguments)), named
    )
    if (found := run.shared_call(call)) is None:
        return None
    # Options with no text still tell which keys they lack, and a copy of an unknown does not.
    if Record in map(type, given) and any(type(one) is Record and one.rest for one in options(found.result)):
        return None
    for fact in found.outcome.facts:
        run.emit(Request(fact.variants, run.stack + fact.stack, fact.direct) if type(fact) is Request else fact)
    run.exhausted |= found.outcome.exhausted
    return _made_here(run, found.result) if run.mode is VALUE else run.copy_of(found.result)


def _made_here(run: State, shared_result: Value) -> Value:
    made: list[Value] = []
    for one in options(shared_result):
        if type(one) is Instance and one.identity:
            one = Instance(one.cls, run.token, run.identity(run.site), None, dict(one.fields))
            run.instances.append(one)
        made.append(one)
    return join(made)


def _blanked(argument: Value) -> Value:
    """A counter would give a recursive function a new key at every turn."""
    return argument if argument in _FLAGS else _UNKNOWN_ARGUMENTS[origin_within(argument)]


def shared_call_from(call: BlankCall, result: Value, outcome: Outcome) -> SharedCall | None:
    """None if the result holds an object that the caller might go on to configure: it needs its own."""
    is_shareable = all(map(_is_flat, options(result))) if call.mode is VALUE else not holds(result, (Handle, Instance))
    if not is_shareable:
        return None
    if any(type(fact) is Assigned and _assigns_text(fact) and type(fact.target) is str for fact in outcome.facts):
        return None
    kept = (fact for fact in outcome.facts if isinstance(fact, Request | Failure))
    facts = tuple(replace(fact, stack=fact.stack[1:]) if type(fact) is Request else fact for fact in kept)
    return SharedCall(result, Outcome(facts, 0, outcome.exhausted))


def _is_flat(value: Value) -> bool:
    """Whether a copy of it shares nothing that can be changed, as with the logger that each module makes."""
    if type(value) is Instance:
        return all(type(one) is Const or (type(one) is Unknown and not one.wraps) for one in value.fields.values())
    return type(value) in (Text, Const) or (type(value) is Unknown and not value.wraps)


def silent_call_from(
    function: ir.Func, result: Value, outcome: Outcome, *, is_script: bool, changes_arguments: bool
) -> SilentCall | None:
    """Judge a run with unknown arguments."""
    is_silent = not any(isinstance(fact, Request | Failure) or _assigns_text(fact) for fact in outcome.facts)
    if not is_silent or outcome.lacks or changes_arguments or holds(result, (Function,)):
        return None
    if type(result) is Unknown and (result.declared or is_scalar(function.returns)):
        return SilentCall(result, False, outcome.exhausted)
    is_configurable = holds(result, (Handle, Instance)) and is_script
    return SilentCall(result, bool(origin_within(result)) or is_configurable, outcome.exhausted)


def _may_narrow(result: Value, given: Sequence[Value]) -> bool:
    """Whether a known argument may choose among the results, decide a flag, or end up in an object's field."""
    if all(type(one) is Unknown for one in given) or is_nothing(result):
        return False
    if type(result) is Unknown:
        return result.declared is None and bool(result.origin)
    return holds(result, (Text, Const)) or (holds(result, (Instance, Handle, Class)) and any(map(_says_much, given)))


def _says_much(value: Value, depth: int = 3) -> bool:
    """Whether it holds any text or flag, even in an object's field."""
    if type(value) is Text or type(value) is Const:
        return not is_nothing(value)
    held = _held_by(value)
    return bool(held) and (not depth or any(_says_much(one, depth - 1) for one in held or ()))


def _held_by(value: Value) -> Collection[Value] | None:
    """None if it is no container."""
    if type(value) is Record or type(value) is Instance:
        return value.fields.values()
    return value.options if type(value) is Choice else value.every if type(value) is Seq else None


def _assigns_text(fact: Fact) -> bool:
    return type(fact) is Assigned and type(fact.value) is Text


def are_plain_data(run: State, values: Iterable[Value], depth: int = 3) -> bool:
    """Whether they hold no path, no client and no function."""
    for value in values:
        if type(value) is Unknown:
            is_plain = value.wraps is None and not value.env
        elif type(value) is Text:
            is_plain = not [part for part in value.parts if type(part) is Piece and "/" in part.text]
        elif type(value) is Const or type(value) is Pattern:
            is_plain = True
        elif type(value) is Handle:
            is_plain = value.state == INERT or value.kind in run.rules.databases
        else:
            is_plain = depth > 0 and (held := _held_by(value)) is not None and are_plain_data(run, held, depth - 1)
        if not is_plain:
            return False
    return True
