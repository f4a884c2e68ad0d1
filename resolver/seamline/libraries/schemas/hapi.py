"""What a route of hapi takes and returns: its `validate` options, and what its handler does."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.schemas import ANY, Contract
from seamline.domain.values import NOTHING, RUNTIME, Const, External, Handle, Record, Value, items, literal, literals
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED
from seamline.rules.schemas.handlers import (
    Answered,
    Source,
    Validated,
    answer,
    observed_contract,
    raw_input,
    returned_answers,
)
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary, schema_in
from seamline.rules.schemas.validators import with_extra
from seamline.rules.slices import value_at
from seamline.syntax import ir

library = SchemaLibrary("typescript")
_RESPOND, _RESPONSE = "@hapi/hapi.<respond>", "@hapi/hapi.<response>"
_SOURCES: dict[str, Source] = {"payload": "json", "query": "query"}


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    handler = operation.function(run)
    if operation.framework != "hapi" or handler is None:
        return None

    def serve(inner: FieldContext) -> Value:
        _validate(inner, _definition(inner, operation))
        request = inner.record({name: raw_input(inner, source) for name, source in _SOURCES.items()}, RUNTIME)
        toolkit = inner.record({"response": inner.new_handle(_RESPOND, {})}, RUNTIME)
        return inner.call(inner.bound(handler), (request, toolkit))

    def plain(value: Value) -> Answered | None:
        if type(value) is Handle and value.kind == _RESPONSE:
            return answer(run, value.fields["body"], value.fields.get("status", NOTHING), operation.handler.at)
        return answer(run, value, NOTHING, operation.handler.at)

    returned, outcome = run.observe(operation.handler.at, serve)
    observed = observed_contract(run, outcome, returned_answers(returned, plain))
    may_be_reshaped = real_files(run.project, "typescript", "onPreResponse", "onPostHandler")
    return replace(observed, enforces_response=False) if may_be_reshaped else observed


def _definition(run: FieldContext, operation: Operation) -> Value:
    """The object that declares the route. Its registration is that object, or the call that is given it."""
    node = run.project.node(operation.at)
    written = replace(operation.at, node=node.args[0].n) if type(node) is ir.Call and node.args else operation.at
    by_path = {
        path: one
        for one in items(value_at(run, written))
        if type(one) is Record
        and (path := literal(one.fields.get("path")))
        and operation.method in map(str.upper, literals(one.fields.get("method")))
    }
    return by_path.get(operation.longest_fitting(by_path) or "", NOTHING)


def _validate(run: FieldContext, definition: Value) -> None:
    """The server's defaults, which are not read, may let unknown keys or any failure pass."""
    given = run.merged(definition).fields
    rules = run.merged(run.merged(given.get("options") or given.get("config", NOTHING)).fields.get("validate", NOTHING))
    is_lenient = bool(real_files(run.project, "typescript", "allowUnknown", "stripUnknown"))
    may_pass = _may_ignore_failures(run.project)
    for name in _SOURCES.keys() & rules.fields.keys():
        schema = schema_in(run.call(External("joi.compile"), (rules.fields[name],))) or ANY
        run.emit(Validated(_SOURCES[name], with_extra(schema, "accepted") if is_lenient else schema, may_pass))


@query
def _may_ignore_failures(project: Project) -> bool:
    """Whether some `failAction` may let a request through that failed validation."""
    texts = (project.files.text(file) or b"" for file in real_files(project, "typescript", "failAction"))
    return any(re.search(rb"""failAction\W+(ignore|log)["']|\.continue\b""", text) for text in texts)


@library.method(_RESPOND, CALLED)
def respond(call: Call) -> Value:
    return call.run.new_handle(_RESPONSE, {"body": call.argument(0)})


@library.method(_RESPONSE, "*")
def change_response(call: Call) -> Value:
    status = call.argument(0) if call.name == "code" else Const(302) if call.name == "redirect" else None
    return call.run.new_handle(_RESPONSE, {**call.handle.fields, "status": status}) if status else call.receiver
