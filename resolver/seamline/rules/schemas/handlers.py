"""The kit for frameworks whose handlers declare nothing: the contract comes from running the handler.

The handler is given handles for the request's body and query. What it validates them with, what it looks up in them,
and what it answers become facts, which `observed_contract` puts together.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Literal

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Fact, Failure, Outcome
from seamline.domain.schemas import (
    ANY,
    OPEN,
    Contract,
    Encoding,
    Extra,
    Field,
    Object,
    OneOf,
    Schema,
    alternatives,
    one_of,
)
from seamline.domain.values import NOTHING, Choice, Const, External, Handle, Record, Value, options, present
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.schemas.library import FieldContext, field_run
from seamline.rules.schemas.literals import schema_of_value, written_keys

INPUT, REPLY, RESPONSE = "<request input>", "<reply>", "<made response>"
Source = Literal["query", "json", "form", "multipart"]


class Validated(Fact, frozen=True):
    source: Source
    schema: Schema
    is_conditional: bool = False


class LookedUp(Fact, frozen=True):
    source: Source
    name: str
    at: Anchor | None


class Leaked(Fact, frozen=True):
    """The raw input goes where any of its keys may be read."""

    source: Source


class Answered(Fact, frozen=True):
    """A successful response, sent through a reply object or returned."""

    schema: Schema
    status: int = 200


def raw_input(run: Context, source: Source) -> Handle:
    return run.new_handle(INPUT, {}, source)


def source_of(value: Value) -> Source | None:
    """Which raw input a value is, apart from defaults for its absence."""
    sources = [one.state for one in options(value) if type(one) is Handle and one.kind == INPUT]
    return sources[0] if len(set(sources)) == 1 else None


def leaks(*values: Value, depth: int = 2) -> Iterator[Fact]:
    """What follows from handing these to code that we do not follow."""
    for value in (option for given in values for option in options(given)):
        if type(value) is Handle and value.kind in (INPUT, REPLY):
            yield Leaked(value.state) if value.kind == INPUT else Answered(ANY)
        elif type(value) is Record and depth and value.rest is None:
            yield from leaks(*value.fields.values(), depth=depth - 1)


def holds_request(value: Value, depth: int = 2) -> bool:
    """Whether a value is, or holds, an input of the request or the means to answer it."""
    if type(value) is Handle and (value.kind in (INPUT, REPLY) or value.kind.endswith(".HttpRequest")):
        return True
    inner = (
        value.options if type(value) is Choice else value.fields.values() if isinstance(value, Record | Handle) else ()
    )
    return depth > 0 and any(holds_request(held, depth - 1) for held in inner)


def validate(call: Call, given: Value, schema: Schema) -> bool:
    """Record that a raw input must fit a schema. False if the value is none, and holds none as `{ body }` does."""
    source, run = source_of(given), field_run(call)
    if type(given) is Record and type(whole := run.expand(schema)) is Object:
        parts = [one for one in whole.fields if source_of(given.fields.get(one.name, NOTHING))]
        for part in parts:
            validate(call, given.fields[part.name], part.schema)
        return bool(parts)
    if source:
        is_changed = any(type(one) is Handle and one.fields for one in options(given))
        run.emit(Validated(source, schema, run.is_conditional or is_changed))
    return source is not None


def status_of(code: Value) -> int | None:
    """Of a number, or of a constant such as `status.HTTP_201_CREATED` or `HttpStatus.CREATED`."""
    if type(code) is Const:
        return code.value if type(code.value) is int else None
    name = code.path.rpartition(".")[2] if type(code) is External else ""
    if name in HTTPStatus.__members__:
        return HTTPStatus[name].value
    return int(name[5:8]) if name[5:8].isdigit() else None


def answer(run: Context, body: Value, code: Value, *places: Anchor) -> Answered | None:
    """None for a failure or a redirect. `places` are in the units where the body's keys may be written."""
    status = status_of(code) or 200
    literals = written_keys(run.project, *run.call_stack, *places)
    assert isinstance(run, FieldContext)
    return Answered(schema_of_value(body, literals, run.schema_of_object), status) if status < 300 else None


def made_response(call: Call, body: Value, code: Value) -> Handle:
    """A response object, which counts only if the handler returns it."""
    return call.run.new_handle(RESPONSE, {}, answer(call.run, body, code, call.at))


def returned_answers(returned: Value, plain: Callable[[Value], Answered | None]) -> list[Answered]:
    """`plain` says what the framework makes of a returned value that is no response object."""
    answers = (one.state if type(one) is Handle and one.kind == RESPONSE else plain(one) for one in present(returned))
    return [one for one in answers if one]


def observed_contract(run: FieldContext, outcome: Outcome, returned: list[Answered]) -> Contract:
    is_whole = not outcome.exhausted and not outcome.of(Failure)
    answers = list(dict.fromkeys((*outcome.of(Answered), *returned)))
    sources = [
        fact.source for fact in outcome.facts if isinstance(fact, Validated | LookedUp) and fact.source != "query"
    ]
    encoding: Encoding = (
        "json" if "json" in sources or not sources else "multipart" if "multipart" in sources else "form"
    )
    body = _input_schema(run, outcome, ("json", "form", "multipart"), is_whole)
    objects = [run.expand(option) for option in alternatives(run.expand(body))]
    return Contract(
        query=_input_schema(run, outcome, ("query",), is_whole),
        body=ANY if body == OPEN else body,
        encoding=encoding,
        needs_body=all(type(one) is Object and any(field.required for field in one.fields) for one in objects),
        response=one_of(one.schema for one in answers),
        status=answers[0].status if answers else 200,
        enforces_response=is_whole,
    )


def _input_schema(run: FieldContext, outcome: Outcome, sources: tuple[Source, ...], is_whole: bool) -> Schema:
    """Only a validator closes an input: middleware that we do not run may look up any key."""
    checks = list(dict.fromkeys(fact for fact in outcome.of(Validated) if fact.source in sources))
    looked_up = {fact.name: fact for fact in reversed(outcome.of(LookedUp)) if fact.source in sources}
    read = [Field(name, ANY, at=fact.at) for name, fact in reversed(looked_up.items())]
    if not checks:
        return Object(tuple(read), "open")
    is_sure = is_whole and not all(check.is_conditional for check in checks)
    is_leaked = any(fact.source in sources for fact in outcome.of(Leaked))

    def completed(schema: Schema) -> Schema:
        whole = run.expand(schema)
        if type(whole) is OneOf:
            return one_of(map(completed, whole.options))
        if type(whole) is not Object:
            return schema if is_sure else ANY
        extra: Extra = "open" if not is_sure else "accepted" if is_leaked and whole.extra == "ignored" else whole.extra
        further = tuple(field for field in read if whole.field(field.name) is None)
        return (
            schema
            if extra == whole.extra and not further
            else replace(whole, fields=whole.fields + further, extra=extra)
        )

    return one_of(completed(check.schema) for check in checks)
