"""Call summaries for the search for requests.

Most functions have nothing to do with requests. Each is run once with unknown arguments, and if that run sends nothing
and would not have been told more by a URL or a client among them, its result stands for every call that is handed
only plain data.
"""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from seamline.domain.classes import is_abstract, is_scalar
from seamline.domain.facts import Assigned, Fact, Failure, Outcome, Request
from seamline.domain.values import (
    INERT,
    NOTHING,
    RUNTIME,
    Choice,
    Class,
    Const,
    Function,
    Handle,
    Instance,
    Pattern,
    Piece,
    Record,
    Seq,
    Text,
    Unknown,
    Value,
    holds,
    origin_of,
    origin_within,
)
from seamline.interpreter.state import SilentCall, State
from seamline.syntax import ir


def summarised(run: State, function: Function, arguments: Sequence[Value], keywords: dict[str, Value]) -> Value | None:
    """The result of a call that need not be entered; None if it must be."""
    this = function.this
    if function.scope is not None or (type(this) is Instance and (this.like is None or this.fields)):
        return None
    given = (*arguments, *keywords.values())
    if not (node := run.node_of(function)).body or is_abstract(node):
        return None  # what it does depends on its receiver
    if isinstance(this, Record | Handle) or not all(is_plain_data(run, one) for one in given):
        return None
    if Instance in map(type, given) and not all(
        param.type for param in run.node_of(function).params[this is not None :]
    ):
        return None  # its methods would be called through a parameter with no type
    receiver = this.cls if type(this) is Instance else this if type(this) is Class else None
    silent = run.silent_call(Function(function.at, None, receiver, function.owner), type(this) is Instance)
    if silent is None:
        return None
    is_unwanted = (run.site, function.at) == run.unwanted
    # A known argument may choose among the results, or decide a flag.
    is_told_more = not all(type(one) is Unknown for one in given) and not _is_opaque(silent.result)
    if (silent.uses_arguments or is_told_more) and not is_unwanted:
        return None
    run.exhausted |= silent.exhausted
    result = silent.result
    if type(result) is Unknown and result.origin:
        return replace(result, origin=origin_of(this.like if type(this) is Instance and this.like else RUNTIME, *given))
    return run.own_copy(result) if type(result) is Instance else run.copy_of(result)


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


def _is_opaque(result: Value) -> bool:
    return result == NOTHING or (type(result) is Unknown and (result.declared is not None or not result.origin))


def _assigns_text(fact: Fact) -> bool:
    return type(fact) is Assigned and type(fact.value) is Text


def is_plain_data(run: State, value: Value, depth: int = 3) -> bool:
    """Whether it holds no path, no client and no function."""
    if type(value) is Unknown:
        return value.wraps is None and not value.env
    if type(value) is Text:
        return not any(type(part) is Piece and "/" in part.text for part in value.parts)
    if type(value) is Handle:
        return value.state == INERT or value.kind in run.rules.databases
    inside = value.options if type(value) is Choice else value.every if type(value) is Seq else None
    held = value.fields.values() if isinstance(value, Record | Instance) else inside
    if held is None:
        return isinstance(value, Const | Pattern)
    return depth > 0 and all(is_plain_data(run, one, depth - 1) for one in held)
