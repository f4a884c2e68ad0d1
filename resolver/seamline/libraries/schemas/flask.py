"""What a Flask view looks up in the request, and the dicts that it returns."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.schemas import Contract
from seamline.domain.values import NOTHING, RUNTIME, Handle, Record, Seq, Value
from seamline.rules.call import Call
from seamline.rules.schemas.handlers import (
    RESPONSE,
    Answered,
    Source,
    answer,
    made_response,
    observed_contract,
    raw_input,
    returned_answers,
    status_of,
)
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary

library = SchemaLibrary("python", response_words=("jsonify",))
_REQUESTS = ("flask.request", "flask.Request")
_SOURCES: dict[str, Source] = {
    "json": "json",
    "get_json": "json",
    "form": "form",
    "files": "multipart",
    "args": "query",
}


@library.attribute(_REQUESTS, "json", "form", "files", "args")
@library.method(_REQUESTS, "get_json")
def request_input(call: Call) -> Value:
    return raw_input(call.run, _SOURCES[call.name])


@library.function("flask.jsonify", "flask.json.jsonify")
def jsonify(call: Call) -> Value:
    body = call.argument(0) if call.arguments else call.run.record(dict(call.keywords), call.rest)
    return made_response(call, body, NOTHING)


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    view = operation.function(run)
    if not operation.framework.startswith("Werkzeug") or view is None:
        return None
    returned, outcome = run.observe(view.at, lambda inner: inner.enter(inner.bound(view), (), {}, RUNTIME))
    plain_bodies: list[Value] = []

    def plain(value: Value) -> Answered | None:
        is_pair = type(value) is Seq and len(value.items) > 1 and type(value.items[1]) is not Record
        body, code = value.items[:2] if type(value) is Seq and is_pair else (value, NOTHING)
        if type(body) is Handle and body.kind == RESPONSE:
            status = status_of(code) or 200
            return replace(body.state, status=status) if status < 300 else None
        plain_bodies.append(body)
        return answer(run, body, code, view.at)

    observed = observed_contract(run, outcome, returned_answers(returned, plain))
    # A decorator, or the base of a class-based view, may put plain data into an envelope.
    may_be_wrapped = plain_bodies and (view.owner is not None or len(run.node_of(view).decorators) > 1)
    return replace(observed, enforces_response=False) if may_be_wrapped else observed
