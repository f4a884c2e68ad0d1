"""What an entry point sends with each request, and what it reads of the response."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Outcome, Request
from seamline.domain.frames import Mode
from seamline.domain.schemas import ANY, NULL, OPEN, STRING, Field, Object, Schema, alternatives, one_of
from seamline.domain.texts import as_text
from seamline.domain.values import (
    RUNTIME,
    Handle,
    Origin,
    Piece,
    Record,
    Text,
    Unknown,
    Value,
    options,
    origin_of,
    present,
)
from seamline.index.field_runs import FieldRun
from seamline.interpreter.entry_points import finish, run_unit
from seamline.rules.analysis import Analysis
from seamline.rules.callers import EntryPoint
from seamline.rules.schemas.exchanges import FORM, HELD, Kept, Read, Sent, Steps, Typed, holds_response
from seamline.rules.schemas.literals import WrittenKeys, schema_of_value, written_keys
from seamline.rules.schemas.typescript import declared_schema
from seamline.syntax import ir

_HOLE = "\0"
_CHAINED = ("then", "catch", "finally", "json", "data", "pipe", "toPromise")


class FieldRead(Struct, frozen=True):
    """The client reads the part of the response that `steps` lead to. If `is_sure`, it is of no other value."""

    steps: Steps
    at: Anchor
    is_sure: bool


class ClientType(Struct, frozen=True):
    """A type that the client declares for the part of the response that `steps` lead to, or for one near it."""

    steps: Steps
    schema: Schema
    members: Steps = ()


class Exchange(Struct, frozen=True):
    """In `query` and `body`, a named schema is a declared type and anything else is written out."""

    request: Request
    query: Schema = OPEN
    body: Schema = ANY
    reads: tuple[FieldRead, ...] = ()
    types: tuple[ClientType, ...] = ()


class Exchanges(Struct, frozen=True):
    """`involves_callers`: they supply a payload, or are handed a response."""

    exchanges: tuple[Exchange, ...] = ()
    involves_callers: bool = False


@query
def exchanges_of(analysis: Analysis, entry: EntryPoint) -> Exchanges:
    run, outcome = _run(analysis, entry, [])
    if any(holds_response(fact.value) for fact in outcome.of(Kept)):
        run, outcome = _run(analysis, entry, outcome.of(Kept))
    exchanges = [
        exchange for request in dict.fromkeys(outcome.of(Request)) for exchange in _exchanges(run, outcome, request)
    ]
    waits = any(_is_given_by_callers(value) for sent in outcome.of(Sent) for value in (sent.body, sent.parameters))
    return Exchanges(tuple(dict.fromkeys(exchanges)), waits or run.returns_response)


def _run(analysis: Analysis, entry: EntryPoint, kept: list[Kept]) -> tuple[FieldRun, Outcome]:
    run = FieldRun(analysis, Mode.REQUESTS, Anchor(entry.file, entry.unit, 0))
    run.facts += kept
    return run, finish(run, lambda: run_unit(run))


def _is_given_by_callers(value: Value) -> bool:
    rests = [option.rest for option in options(value) if type(option) is Record and option.rest]
    return origin_of(value, *rests) is Origin.PARAMETER


def _exchanges(run: FieldRun, outcome: Outcome, request: Request) -> Iterator[Exchange]:
    reads = [read for read in outcome.of(Read) if request in read.part.requests]
    uses = (
        FieldRead(read.part.steps, read.at, not (read.off_course or read.part.is_mixed))
        for read in reads
        if read.part.steps
    )
    typed = (fact for fact in outcome.of(Typed) if request in fact.part.requests)
    types = [ClientType(fact.part.steps, declared_schema(fact.at), fact.members) for fact in typed]
    types += [
        ClientType(read.part.steps, schema)
        for read in reads
        if not read.off_course
        for schema in _types_around(run.analysis, read.at, ())
    ]
    own_calls = [at for at in request.stack if (at.file, at.unit) == (run.entry.file, run.entry.unit)]
    if own_calls and _writes_url(request, own_calls[-1]):
        types += [ClientType((), schema) for schema in _types_around(run.analysis, own_calls[-1], _CHAINED)]
    received = Exchange(request, reads=tuple(dict.fromkeys(uses)), types=tuple(dict.fromkeys(types)))
    sends = [sent for sent in outcome.of(Sent) if request in sent.requests]
    literals = written_keys(run.analysis, *request.stack) if sends else []
    for sent in sends:
        parameters, body = (
            _payload(run, *pair, literals) for pair in zip((sent.parameters, sent.body), sent.live, strict=True)
        )
        yield replace(received, query=_query(sent.url, parameters), body=body)
    if not sends:
        yield received


def _writes_url(request: Request, call: Anchor) -> bool:
    """Whether the unit of this call gives part of the URL. Its types are then those of this very request."""
    pieces = (part.at for variant in request.variants for part in variant.url if type(part) is Piece and part.at)
    places = {*pieces, *(at for variant in request.variants for at in variant.provenance)}
    return any((at.file, at.unit) == (call.file, call.unit) for at in places)


def _types_around(analysis: Analysis, at: Anchor, chained: tuple[str, ...]) -> Iterator[Schema]:
    """The types that are written for an expression's value, looking past these members and calls of them."""
    *around, node = analysis.nodes_down_to(at) or [ir.Other(0, "missing")]
    written: list[ir.Node | None] = list(node.types[:1]) if type(node) is ir.Call else []
    for position, parent in reversed(list(enumerate(around))):
        match parent:
            case ir.Cast():
                written.append(parent.type)
            case ir.Member() if parent.name in chained:
                pass
            case ir.Call(callee=ir.Member(name=name)) if (
                parent.callee is node and name in chained and _keeps_fields(parent)
            ):
                written += parent.types[:1]
            case ir.Assign() if parent.value is node and type(parent.target) is ir.Name:
                written.append(parent.type)
                break
            case ir.Return() if chained:
                written += [holder.returns for holder in around[:position] if type(holder) is ir.Func][-1:]
                break
            case _:
                break
        node = parent
    return (declared_schema(Anchor(at.file, at.unit, one.n)) for one in written if one)


def _keeps_fields(call: ir.Call) -> bool:
    """Whether a call in a promise's chain passes the response on, at most unwrapped."""
    if not call.args or ir.dotted(call.callee).endswith(("catch", "finally")):
        return True
    match call.args:
        case (ir.Func(body=(ir.Return(value=ir.Name() | ir.Member() | ir.Call(callee=ir.Member(name="json"))),)),):
            return True
    return False


# What is sent


def _payload(run: FieldRun, value: Value, live: Value, literals: WrittenKeys) -> Schema:
    """A callback that runs later for us may have run before the request, so what it adds leaves the payload open."""

    def other(held: Value) -> Schema:
        if type(held) is Handle and held.kind == FORM:
            return schema_of_value(held.fields.get(HELD, RUNTIME), literals, other)
        declared = held.declared if type(held) is Unknown else None
        return declared_schema(Anchor(declared.file, declared.unit, declared.node.n)) if declared else ANY

    then, now = (Object() if _is_empty(one) else schema_of_value(one, literals, other) for one in (value, live))
    return then if _names(now) <= _names(then) else _opened(then)


def _is_empty(value: Value) -> bool:
    return type(value) is Record and not value.fields and value.rest is None


def _names(schema: Schema) -> set[str]:
    objects = [option for option in alternatives(schema) if type(option) is Object]
    return {field.name for option in objects for field in option.fields} | {
        _HOLE for option in objects if option.is_open
    }


def _opened(schema: Schema) -> Schema:
    return one_of(replace(option, extra="open") if type(option) is Object else ANY for option in alternatives(schema))


def _query(url: Value, parameters: Schema) -> Schema:
    """The parameters in the URL's text, together with those that are given apart."""
    in_url = [_query_in(as_text(option)) for option in present(url)] or [OPEN]
    if all(written == Object() for written in in_url):
        return Object() if parameters == NULL else parameters
    given = [option for option in alternatives(parameters) if option != NULL]
    objects = [*in_url, *(option if type(option) is Object else OPEN for option in given)]
    merged = {field.name: field for option in objects for field in option.fields}
    return Object(tuple(merged.values()), "open" if any(option.is_open for option in objects) else "ignored")


def _query_in(url: Text) -> Object:
    flat = "".join(part.text if type(part) is Piece else _HOLE for part in url.parts).partition("#")[0]
    path, _, written = flat.partition("?")
    # An unknown that is a whole segment, or a whole value, is taken to hold no more than that.
    is_open = re.search(f"(^|[^/]){_HOLE}$", path) is not None and not written
    fields = []
    for pair in filter(None, written.split("&")):
        name, _, value = pair.partition("=")
        is_open |= _HOLE in name or _HOLE in value[1:]
        pieces = [
            part
            for part in url.parts
            if type(part) is Piece and re.search(rf"(^|[?&]){re.escape(name)}(=|&|$)", part.text)
        ]
        if _HOLE not in name and not any(piece.secret for piece in pieces):
            fields.append(Field(name, STRING, True, pieces[0].at if pieces else None))
    return Object(tuple(fields), "open" if is_open else "ignored")
