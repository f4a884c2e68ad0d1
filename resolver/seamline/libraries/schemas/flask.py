"""What a Flask view looks up in the request, and the dicts that it returns."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.schemas import STRING, Contract, Field, Object
from seamline.domain.values import NOTHING, RUNTIME, Handle, Record, Seq, Value
from seamline.libraries.schemas.flask_decorators import declared_inputs, declared_response, may_be_wrapped
from seamline.libraries.schemas.raw_requests import keys_looked_up
from seamline.libraries.servers.flask_restful import NAMESPACE, RESTX_API
from seamline.rules.call import Call
from seamline.rules.schemas.handlers import (
    INPUT,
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


@library.method(INPUT, "to_dict", "dict")
def as_dict(call: Call) -> Value:
    return call.receiver


@library.attribute((RESTX_API, NAMESPACE), "payload")
def payload(call: Call) -> Value:
    return raw_input(call.run, "json")


@library.function("flask.jsonify", "flask.json.jsonify")
def jsonify(call: Call) -> Value:
    body = call.argument(0) if call.arguments else call.run.record(dict(call.keywords), call.rest)
    return made_response(call, body, NOTHING)


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    view = operation.function(run)
    if not operation.framework.startswith("Werkzeug") or view is None:
        return None
    inputs, declared = declared_inputs(run, view), declared_response(run, view, RUNTIME)
    plain_bodies: list[Value] = []

    def serve(inner: FieldContext) -> Value:
        inner.emit(*inputs)
        return inner.enter(inner.bound(view), (), {}, RUNTIME)

    def plain(value: Value) -> Answered | None:
        is_pair = type(value) is Seq and len(value.items) > 1 and type(value.items[1]) is not Record
        body, code = value.items[:2] if type(value) is Seq and is_pair else (value, NOTHING)
        if type(body) is Handle and body.kind == RESPONSE:
            status = status_of(code) or 200
            return replace(body.state, status=status) if status < 300 else None
        plain_bodies.append(body)
        is_failure = (status_of(code) or 200) >= 300
        return declared_response(run, view, body) if declared and not is_failure else answer(run, body, code, view.at)

    returned, outcome = run.observe(view.at, serve)
    answers = returned_answers(returned, plain) or list(filter(None, [declared]))
    observed = _with_tolerated(run, observed_contract(run, outcome, answers))
    if declared:
        return replace(observed, enforces_response=not may_be_wrapped(run, view))
    # A decorator, or the base of a class-based view, may put plain data into an envelope.
    is_decorated = view.owner is not None or len(run.node_of(view).decorators) > 1
    return replace(observed, enforces_response=False) if plain_bodies and is_decorated else observed


def _with_tolerated(run: FieldContext, observed: Contract) -> Contract:
    """A hook that runs before every view may read a parameter that the view's schema ignores."""
    query = run.expand(observed.query)
    if type(query) is not Object or query.extra != "ignored":
        return observed
    tolerated = (Field(name, STRING, hidden=True) for name in keys_looked_up(run.project, "args"))
    further = tuple(one for one in tolerated if not query.field(one.name))
    return replace(observed, query=replace(query, fields=query.fields + further))
