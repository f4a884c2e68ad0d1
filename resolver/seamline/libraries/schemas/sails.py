"""What an action of Sails takes and returns: the `inputs` beside its `fn`, and what that gives."""

from __future__ import annotations

import re

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.schemas import ANY, BOOLEAN, NUMBER, STRING, Contract, Extra, Field, Object, Schema
from seamline.domain.values import NOTHING, RUNTIME, TRUE, External, Record, Value, literal
from seamline.libraries.servers.sails.layout import exported, home_of, modules_in
from seamline.rules.context import Project
from seamline.rules.schemas.handlers import REPLY, answer, holds_request, observed_contract, returned_answers
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary
from seamline.rules.schemas.literals import key_places, written_keys

library = SchemaLibrary("typescript")
_TYPES: dict[str, Schema] = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN}
_READS_INPUTS = re.compile(rb"\.(?:body|query|param|allParams|file)\b|\b(?:body|query)\b[^;=]{0,200}\} = ").search


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    at = operation.handler.at
    action = exported(run, at.file) if operation.framework == "Sails" else None
    if type(action) is not Record or "fn" not in action.fields:
        return None

    def serve(inner: FieldContext) -> Value:
        reply = inner.new_handle(REPLY, {}, NOTHING)
        exits = inner.record({"success": External(f"{REPLY}.json", reply)}, RUNTIME)
        this = inner.record({"res": reply}, RUNTIME)
        return inner.call(inner.member(inner.merged(this, action), "fn"), (RUNTIME, exits))

    returned, outcome = run.observe(at, serve)
    answers = returned_answers(returned, lambda body: None if holds_request(body) else answer(run, body, NOTHING, at))
    observed = observed_contract(run, outcome, answers)
    success = run.merged(run.merged(action.fields.get("exits", NOTHING)).fields.get("success", NOTHING))
    is_sent_as_json = success.fields.keys().isdisjoint(("responseType", "viewTemplatePath")) and not success.rest
    inputs = _inputs(run, operation, run.merged(action.fields.get("inputs", NOTHING)))
    # An input is taken from the path, the body or the query, so only a request with no body must have it in its query.
    anywhere = replace(inputs, fields=tuple(replace(one, required=False) for one in inputs.fields))
    taken = (
        replace(observed, query=inputs)
        if operation.method == "GET"
        else replace(observed, query=_tolerated(anywhere), body=anywhere)
    )
    return replace(taken, needs_body=False, response=observed.response if is_sent_as_json else ANY)


def _tolerated(inputs: Object) -> Object:
    return replace(inputs, fields=tuple(replace(one, hidden=True) for one in inputs.fields))


def _inputs(run: FieldContext, operation: Operation, declared: Record) -> Object:
    at, fields = operation.handler.at, list[Field]()
    places = key_places(declared, written_keys(run.project, Anchor(at.file, at.unit, 0)))
    for name, held in declared.fields.items():
        given, is_in_path = run.merged(held).fields, name in operation.path_names
        schema, is_required = _TYPES.get(literal(given.get("type")) or "", ANY), given.get("required") == TRUE
        fields.append(Field(name, schema, is_required and not is_in_path, places.get(name), hidden=is_in_path))
    source = run.project.files.text(at.file) or b""
    is_shared = bool(_READS_INPUTS(source)) or _has_reading_policy(run.project, home_of(run.project, at.file) or "")
    extra: Extra = "open" if declared.rest else "accepted" if is_shared else "ignored"
    return Object(tuple(fields), extra)


@query
def _has_reading_policy(project: Project, home: str) -> bool:
    """Whether a policy may look up keys of its own."""
    return any(
        _READS_INPUTS(project.files.text(file) or b"") for file in modules_in(project, home, "policies").values()
    )
