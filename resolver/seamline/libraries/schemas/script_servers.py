"""How the script frameworks hand a request to a handler, and take its response."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.domain.schemas import ANY, Contract, Schema, one_of
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    Const,
    External,
    Function,
    Handle,
    Piece,
    Record,
    Text,
    Value,
    items,
    literal,
    text,
    unwrapped,
)
from seamline.libraries.schemas.json_schema import from_json_schema
from seamline.libraries.schemas.openapi_validator import with_validated_inputs
from seamline.rules.call import Call
from seamline.rules.library import CALLED
from seamline.rules.schemas.exchanges import HELD, serialised
from seamline.rules.schemas.handlers import (
    INPUT,
    REPLY,
    Answered,
    Leaked,
    LookedUp,
    Source,
    Validated,
    answer,
    made_response,
    observed_contract,
    raw_input,
    returned_answers,
    source_of,
)
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary, schema_in
from seamline.rules.schemas.ports import port_in_calls
from seamline.rules.schemas.validators import with_extra
from seamline.rules.slices import value_at
from seamline.syntax import ir

library = SchemaLibrary("typescript", response_words=("Response", "NextResponse"))
_GETTER, _ADDRESS, _VALIDATOR, _HONO_JSON = "<input getter>", "<request url>", "<validator>", "hono.<json>"
_REGISTERED = ("Express", "Fastify", "Koa", "Hono", "Elysia")
_EXPORTED = ("Next.js", "SvelteKit", "Astro", "Nitro")
_H3 = ("h3", "globalThis", "#imports", "nitropack/runtime")


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    if operation.framework not in (*_REGISTERED, *_EXPORTED):
        return None
    documented: list[Schema] = []

    def serve(inner: FieldContext) -> Value:
        chain = list(_chain(inner, operation))
        apply = _apply_hooks if operation.framework == "Elysia" else _apply_options
        documented.extend(filter(None, (apply(inner, one) for one in chain if type(one) is Record)))
        arguments = _arguments(inner, operation)
        result: Value = RUNTIME
        for step in (one for one in chain if type(one) is not Record):
            result = (
                inner.call(step, arguments, rest=RUNTIME)
                if type(step) is Handle or inner.is_callable(step)
                else RUNTIME
            )
        context = arguments[0]
        return (
            context.fields.get("body", RUNTIME) if operation.framework == "Koa" and type(context) is Record else result
        )

    def plain(value: Value) -> Answered | None:
        if operation.framework == "Express" or (type(value) is Handle and value.kind == REPLY):
            return None
        is_body = operation.framework in ("Fastify", "Koa", "Nitro", "Elysia")
        return (
            answer(run, value, NOTHING, operation.handler.at)
            if is_body
            else None
            if _is_paged(operation)
            else Answered(ANY)
        )

    returned, outcome = run.observe(operation.handler.at, serve)
    observed = observed_contract(run, outcome, returned_answers(returned, plain))
    if operation.framework == "Express":
        return with_validated_inputs(run, operation, observed)
    return replace(observed, response=documented[0], enforces_response=True) if documented else observed


def _is_paged(operation: Operation) -> bool:
    """A route of Next.js's pages router is served as Express would."""
    return operation.framework == "Next.js" and not operation.at.file.rpartition("/")[2].startswith("route.")


def _chain(run: FieldContext, operation: Operation) -> Iterator[Value]:
    """The options, middleware and handler of the registration, or else the handler alone."""
    at, handler = operation.at, operation.function(run)
    registration = run.project.node(at)
    if operation.framework in _EXPORTED:
        name = "default" if operation.framework == "Nitro" or _is_paged(operation) else operation.method
        steps = [run.module_member(at.file, "", name)]
    else:
        written = registration.args if type(registration) is ir.Call else ()
        steps = [
            step
            for node in written
            if type(node) is not ir.Str
            for step in items(value_at(run, replace(at, node=node.n)))
        ]
    yield from steps
    last = steps[:1] if operation.framework == "Elysia" else steps[-1:]  # its options follow the handler
    if not any(type(unwrapped(step)) is Function for step in last):
        yield run.bound(handler) if handler else RUNTIME


def _arguments(run: FieldContext, operation: Operation) -> list[Value]:
    method = text(operation.method) if operation.method != "*" else RUNTIME
    query, body = raw_input(run, "query"), raw_input(run, "json")
    if operation.framework in ("Express", "Fastify") or _is_paged(operation):
        return [
            run.record({"method": method, "query": query, "body": body}, RUNTIME),
            run.new_handle(REPLY, {}, NOTHING),
        ]
    if operation.framework == "Elysia":
        return [run.record({"query": query, "body": body}, RUNTIME)]
    if operation.framework == "Koa":
        return [
            run.record(
                {"method": method, "query": query, "request": run.record({"query": query, "body": body}, RUNTIME)},
                RUNTIME,
            )
        ]
    address = run.record({"searchParams": query}, RUNTIME)
    getters = {
        "json": body,
        "formData": raw_input(run, "multipart"),
        "parseBody": raw_input(run, "form"),
        "query": query,
    }
    request = run.record({name: run.new_handle(_GETTER, {HELD: held}) for name, held in getters.items()}, RUNTIME)
    request.fields |= {"method": method, "url": run.new_handle(_ADDRESS, {HELD: address}), "nextUrl": address}
    request.fields["clone"] = run.new_handle(_GETTER, {HELD: request})
    if operation.framework == "Hono":
        return [run.record({"req": request, "json": run.new_handle(_HONO_JSON, {})}, RUNTIME)]
    is_in_context = operation.framework in ("SvelteKit", "Astro")
    return [run.record({"request": request, "url": address}, RUNTIME) if is_in_context else request]


def _apply_options(run: FieldContext, given: Record) -> Schema | None:
    """Fastify's `schema`: it validates the inputs, and filters the response. Returns the response's."""
    schemas = run.merged(given.fields.get("schema", NOTHING)).fields
    sources: dict[str, Source] = {"body": "json", "querystring": "query", "query": "query"}
    for name in sources.keys() & schemas.keys():
        run.emit(Validated(sources[name], from_json_schema(run, schemas[name])))
    responses = run.merged(schemas.get("response", NOTHING)).fields
    statuses = [status for status in responses if status.startswith("2")] or list(responses.keys() & {"default"})
    successes = [from_json_schema(run, responses[status], is_response=True) for status in statuses]
    return one_of(successes) if successes else None


def _apply_hooks(run: FieldContext, given: Record) -> Schema | None:
    """Elysia's options. A guard around the route may have a schema for further keys, so none is reported."""
    sources: dict[str, Source] = {"body": "json", "query": "query"}
    for name, source in sources.items():
        if schema := schema_in(given.fields.get(name)):
            run.emit(Validated(source, with_extra(schema, "accepted")))
    response = given.fields.get("response")
    return schema_in(response.fields.get("200") if type(response) is Record else response)


@library.ports
def port(run: FieldContext, file: str) -> int | None:
    """As `listen(3000)` or `listen({ port })` gives it."""

    def argument_of(call: ir.Call) -> ir.Node | None:
        entries = (entry for given in call.args[:1] for entry in ir.children(given) if type(entry) is ir.Entry)
        named = (entry.value for entry in entries if type(entry.key) is ir.Str and entry.key.value == "port")
        return next(named, call.args[0] if call.args else None)

    return port_in_calls(run, file, "listen", argument_of)


# Inputs


@library.method(_GETTER, CALLED)
def get_input(call: Call) -> Value:
    held = call.handle.fields[HELD]
    return look_up(call, held) if call.arguments else held


@library.function("globalThis.URL")
def parse_address(call: Call) -> Value | None:
    given = call.argument(0)
    return given.fields[HELD] if type(given) is Handle and given.kind == _ADDRESS else None


@library.function("globalThis.Object.fromEntries")
def from_entries(call: Call) -> Value | None:
    return call.argument(0) if source_of(call.argument(0)) else None


@library.method(INPUT, "entries")
def entries(call: Call) -> Value:
    return call.receiver


@library.method(INPUT, "<each>")
def each(call: Call) -> Value:
    call.run.emit(Leaked(call.handle.state))
    return RUNTIME


@library.attribute(INPUT, "*")
def member(call: Call) -> Value:
    """In Python, any member but the ones for looking up a key is a method that reads them all."""
    is_key = call.run.dialect.records_have_members
    call.run.emit(LookedUp(call.handle.state, call.name, call.at) if is_key else Leaked(call.handle.state))
    return RUNTIME


@library.method(INPUT, "get", "getAll", "getlist", "has", "pop", "[]")
def look_up(call: Call, held: Value | None = None) -> Value:
    source, key = source_of(held or call.receiver), call.argument(0)
    written = next((part.at for part in key.parts if type(part) is Piece), None) if type(key) is Text else None
    if source:
        name = literal(key)
        call.run.emit(LookedUp(source, name, written or call.at) if name else Leaked(source))
    return RUNTIME


@library.method(_H3, "readBody", "getQuery", "readValidatedBody", "getValidatedQuery")
def read_event(call: Call) -> Value:
    given = raw_input(call.run, "json" if call.name.endswith("Body") else "query")
    return call.run.call(call.argument(1), (given,)) if "Validated" in call.name else given


@library.function("@hono/valibot-validator.vValidator", "@hono/typebox-validator.tbValidator")
@library.function("@hono/zod-validator.zValidator", "@hono/standard-validator.sValidator", "hono-openapi.validator")
def validator(call: Call) -> Value | None:
    source, schema = literal(call.argument(0)), schema_in(call.argument(1))
    return (
        call.run.new_handle(_VALIDATOR, {}, (source, schema))
        if schema and source in ("json", "query", "form")
        else None
    )


@library.method(_VALIDATOR, CALLED)
def run_validator(call: Call) -> Value:
    call.run.emit(Validated(*call.handle.state))
    return RUNTIME


# Responses


@library.function("globalThis.Response.json", "next/server.NextResponse.json", "@sveltejs/kit.json")
@library.function("globalThis.Response", "next/server.NextResponse")
def web_response(call: Call) -> Value:
    body = call.argument(0) if call.name == "json" else serialised(call.argument(0))
    return made_response(call, body, call.run.merged(call.argument(1)).fields.get("status", NOTHING))


@library.method(_HONO_JSON, CALLED)
def hono_response(call: Call) -> Value:
    return made_response(call, call.argument(0), call.argument(1))


@library.method(REPLY, "status", "code")
def with_status(call: Call) -> Value:
    return call.run.new_handle(
        REPLY, {}, call.argument(0) if isinstance(call.argument(0), Const | External) else NOTHING
    )


@library.method(REPLY, "json", "send")
def send_reply(call: Call) -> Value:
    if sent := answer(call.run, serialised(call.argument(0)), call.handle.state, call.at):
        call.run.emit(sent)
    return call.receiver


@library.method(REPLY, "*")
def other_reply(call: Call) -> Value:
    if call.name in ("end", "write", "jsonp") and call.arguments:
        call.run.emit(Answered(ANY))
    return call.receiver
