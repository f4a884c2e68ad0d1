"""The kit for what clients send and read.

A client's rule calls `exchange`, which records the body and query, and returns a handle that stands for the response's
body. Reading a member of that handle records the read, and gives a handle for that part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.facts import Fact, Request
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Choice,
    Handle,
    Identity,
    Record,
    Seq,
    Text,
    Value,
    join,
    options,
    unknown_from,
)
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.schemas.library import field_run, ordinary_result

PART, JSON_TEXT, FORM = "<response part>", "<json text>", "<form data>"
ITEM = "[]"  # the step from a list, or a map, to any of its items
HELD = "<held>"
FETCHED = "<fetched>"  # among a query's options: the response, where a library has made the request itself
Steps = tuple[str, ...]


class Part(Struct, frozen=True):
    """The place in the response to these requests that `steps` lead to."""

    requests: tuple[Request, ...]
    steps: Steps = ()
    is_mixed: bool = False  # it was kept where other values are kept too

    def step(self, name: str) -> Part:
        return Part(self.requests, (*self.steps, name), self.is_mixed)


class Sent(Fact, frozen=True):
    """`body` and `parameters` are copies made at the call. `live` are the originals, which may still change."""

    requests: tuple[Request, ...]
    url: Value
    parameters: Value
    body: Value
    live: tuple[Value, ...] = ()


class Read(Fact, frozen=True):
    """The expression `at` yields this part. It is `off_course` in code that runs only if the request failed."""

    part: Part
    at: Anchor
    off_course: bool = False


class Typed(Fact, frozen=True):
    """The client declares a type for a part: the one written `at`, or what `members` lead to inside that."""

    part: Part
    at: Anchor
    members: Steps = ()


class Kept(Fact, frozen=True):
    """A value goes into a component's state. If it is a response, the component runs again knowing it."""

    state: Identity
    value: Value


def exchange(call: Call, url: Value, body: Value, parameters: Value, wrap: Callable[[Value], Value]) -> Value:
    """Let the ordinary rule send the request. `wrap` makes the call's result from the response's body."""
    run, before = call.run, len(call.run.recorded)
    result = ordinary_result(call) or RUNTIME
    stack = run.call_stack or (call.at,)
    requests = tuple(fact for fact in run.recorded[before:] if type(fact) is Request and fact.stack == stack)
    if not requests:
        return result
    run.emit(Sent(requests, run.textual(url), snapshot(run, parameters), snapshot(run, body), (parameters, body)))
    return wrap(read(call, Part(requests)))


def snapshot(run: Context, value: Value, depth: int = 0) -> Value:
    """A copy that later changes leave alone. Form data stays a handle around its record."""
    if type(value) is Choice:
        return join([snapshot(run, option, depth) for option in value.options])
    if type(value) is Handle and value.kind == FORM:
        return run.new_handle(FORM, {HELD: snapshot(run, value.fields.get(HELD, RUNTIME))})
    if type(value) is not Record or depth > 3:
        return value
    return run.record({name: snapshot(run, held, depth + 1) for name, held in value.fields.items()}, value.rest)


def read(call: Call, part: Part) -> Handle:
    call.run.emit(Read(part, call.at, field_run(call).is_off_course))
    return handle_for(call.run, part)


def handle_for(run: Context, part: Part) -> Handle:
    return run.new_handle(PART, {}, part)


def parts_in(value: Value) -> Iterator[tuple[Part, Steps]]:
    """The parts of responses that a value is or holds, each with the members that lead to it."""
    return _parts_in(value, (), {})


def _parts_in(value: Value, members: Steps, seen: dict[tuple[int, Steps], Value]) -> Iterator[tuple[Part, Steps]]:
    """Nested library objects share their fields, so the ways to one part can be exponentially many."""
    if (id(value), members) in seen:
        return
    seen[id(value), members] = value
    if type(value) is Handle and value.kind == PART:
        yield value.state, members
    elif type(value) is Choice:
        for option in value.options:
            yield from _parts_in(option, members, seen)
    elif len(members) < 3 and isinstance(value, Record | Handle):
        for name, held in value.fields.items():
            yield from _parts_in(held, members if type(value) is Handle else (*members, name), seen)
    elif len(members) < 3 and type(value) is Seq:
        for held in value.every[:8]:
            yield from _parts_in(held, (*members, ITEM), seen)


def is_whole_response(value: Value) -> bool:
    """Code tests one to learn whether it has arrived, so it counts as true."""
    return type(value) is Handle and value.kind == PART and not value.state.steps


def holds_response(value: Value) -> bool:
    return next(parts_in(value), None) is not None


def serialised(body: Value) -> Value:
    """What a body holds, where it may be given as JSON text. Other text, and objects of libraries, are unknown."""

    def content(option: Value) -> Value:
        if type(option) is Handle and option.kind == JSON_TEXT:
            return option.fields[HELD]
        return RUNTIME if type(option) is Text else option

    return join([content(option) for option in options(body)])


def setting(run: Context, configs: Sequence[Value], name: str) -> Value:
    """A key of these option objects, merged. It is unknown if one of them may hold keys that we do not see."""
    merged = run.merged(*configs)
    return merged.fields.get(name) or (unknown_from(merged.rest) if merged.rest else NOTHING)
