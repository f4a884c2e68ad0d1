"""ts-pattern: a match gives what one of its handlers does. Only a pattern that is text or a constant is decided."""

from __future__ import annotations

from seamline.domain.values import RUNTIME, Const, Text, Value, join
from seamline.rules.call import Call
from seamline.rules.library import Library

library = Library("typescript")
_MATCH, _INPUT, _RESULTS = "ts-pattern.<match>", "<input>", "<results>"
_MATCHED = "matched"


@library.function("ts-pattern.match")
def match(call: Call) -> Value:
    return call.make(_MATCH, **{_INPUT: call.argument(0), _RESULTS: call.run.seq()})


@library.method(_MATCH, "with", "when")
def case(call: Call) -> Value:
    *patterns, handler = call.arguments or [RUNTIME]
    verdicts = [_fits(call, one) for one in patterns]
    is_decided = call.name == "with" and None not in verdicts
    if call.handle.state == _MATCHED or (is_decided and not any(verdicts)):
        call.run.escape(handler)
        return call.receiver
    call.run.escape(*patterns)
    results = call.run.seq((*_results(call), _handled(call, handler, is_whole=is_decided)))
    return call.make(_MATCH, _MATCHED if is_decided else None, **{**call.handle.fields, _RESULTS: results})


@library.method(_MATCH, "returnType", "narrow")
def retyped(call: Call) -> Value:
    return call.receiver


@library.method(_MATCH, "otherwise", "exhaustive", "run")
def result(call: Call) -> Value:
    falls_through = call.arguments and call.handle.state != _MATCHED
    last = [_handled(call, call.argument(0), is_whole=True)] if falls_through else []
    call.run.escape(*call.arguments)
    return join([*_results(call), *last] or [RUNTIME])


def _fits(call: Call, pattern: Value) -> bool | None:
    is_plain = isinstance(pattern, Text | Const)
    return (
        call.run.decide(call.run.operate("==", call.handle.fields.get(_INPUT, RUNTIME), pattern))[0]
        if is_plain
        else None
    )


def _results(call: Call) -> list[Value]:
    return list(call.run.elements(call.handle.fields.get(_RESULTS, RUNTIME))[0])


def _handled(call: Call, handler: Value, *, is_whole: bool) -> Value:
    """Where a pattern may select a part of the input, the handler is given that part first."""
    given = call.handle.fields.get(_INPUT, RUNTIME)
    return call.run.call(handler, (given if is_whole else RUNTIME, given))
