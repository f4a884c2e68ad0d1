"""The decorators with which Flask's extensions validate a view's input, and serialise what it returns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from seamline.domain.facts import Fact
from seamline.domain.schemas import ANY, ListOf, Object, Schema
from seamline.domain.values import (
    FALSE,
    TRUE,
    Class,
    Function,
    Record,
    Value,
    literal,
    present,
    text,
)
from seamline.libraries.schemas import marshmallow, restx
from seamline.libraries.schemas.python_types import TypeReader
from seamline.rules.declarations import Annotation, annotations_of, parameters, real_files
from seamline.rules.schemas.handlers import Answered, Leaked, LookedUp, Source, Validated, status_of
from seamline.rules.schemas.library import FieldContext
from seamline.rules.schemas.validators import with_extra
from seamline.syntax import ir

_LOCATIONS: dict[str, Source] = {
    **dict.fromkeys(("query", "querystring"), "query"),
    **dict.fromkeys(("files", "form_and_files"), "multipart"),
    "json": "json",
    "form": "form",
}
_SERIALISERS = ("response", "output", "marshal_with", "marshal_list_with")
_MODEL_PLACES: dict[str, Source] = {"query": "query", "body": "json", "form": "form"}


def _marks(run: FieldContext, view: Function) -> Iterator[tuple[str, Annotation]]:
    """Each with the name that it has in its library. One of the project's own has none."""
    for node, mark in zip(run.node_of(view).decorators, annotations_of(run, view), strict=True):
        written = ir.dotted(node.callee if type(node) is ir.Call else node)
        yield "" if isinstance(mark.callee, Function | Class) else (mark.path or written).rpartition(".")[2], mark


def declared_inputs(run: FieldContext, view: Function) -> list[Fact]:
    """Schemas that read one place are put together."""
    facts = [fact for name, mark in _marks(run, view) for fact in _inputs(run, view, name, mark)]
    checks = [fact for fact in facts if type(fact) is Validated]
    merged = {one.source: _merged(run, [other.schema for other in checks if _is_beside(other, one)]) for one in checks}
    return [*(fact for fact in facts if fact not in checks), *(Validated(*pair) for pair in merged.items())]


def _is_beside(first: Validated, second: Validated) -> bool:
    return (first.source == "query") == (second.source == "query")


def _merged(run: FieldContext, schemas: list[Schema]) -> Schema:
    if len(schemas) == 1:
        return schemas[0]
    parts = [one for one in map(run.expand, schemas) if type(one) is Object]
    is_closed = len(parts) == len(schemas) and not any(one.is_open for one in parts)
    return Object(tuple(field for one in parts for field in one.fields), "accepted" if is_closed else "open")


def _inputs(run: FieldContext, view: Function, name: str, mark: Annotation) -> Iterator[Fact]:
    given = mark.argument(0)
    if type(mark.callee) is Function and run.mentions(mark.callee, "request"):
        yield from (Leaked("query"), Leaked("json"))
    elif name in ("arguments", "input", "use_args", "use_kwargs") and mark.keywords.get("validation", TRUE) == TRUE:
        written = mark.argument(1 if name == "input" else None, "location")
        source = _LOCATIONS.get(literal(written) or "") if present(written) else "json"
        schema = _argument_schema(run, mark, source) if source else ANY
        yield from [Validated(source, schema)] if source and schema != ANY else (Leaked("query"), Leaked("json"))
    elif name == "paginate":
        yield from (LookedUp("query", key, None) for key in ("page", "page_size"))
    elif name == "expect" and (model := restx.expected(given)):
        yield Validated("json", model if mark.keywords.get("validate") == TRUE else with_extra(model, "open"))
    elif mark.path.startswith("flask_pydantic.") and name == "validate":
        annotated = {slot.name: slot.declared() for slot in parameters(run, view)}
        for key, place in _MODEL_PLACES.items():
            for cls in present(annotated.get(key)) or present(mark.keywords.get(key)):
                schema = TypeReader(run, "request").schema(cls)
                is_many = key == "body" and mark.keywords.get("request_body_many", FALSE) != FALSE
                yield Validated(place, ListOf(schema) if is_many else schema)


def _argument_schema(run: FieldContext, mark: Annotation, source: Source) -> Schema:
    """webargs ignores unknown keys in a query and among files, unless its parser is told otherwise."""
    given, stated = mark.argument(0, "schema", "argmap"), mark.keywords.get("unknown")
    usual = text("exclude") if source in ("query", "multipart") else None
    has_own_parser = real_files(run.project, "python", "DEFAULT_UNKNOWN_BY_LOCATION", "load_json", "ARGUMENTS_PARSER")
    policy = text("include") if has_own_parser else stated or usual
    overrides: dict[str, Value] = {"unknown": policy} if policy and present(policy) else {}
    if type(given) is Record:
        return marshmallow.schema_of_dict(run, given, mark.at, overrides)
    if marshmallow.is_schema(run, given):
        return marshmallow.schema_of(run, given, True, overrides)
    return TypeReader(run, "request").schema(given)


def declared_response(run: FieldContext, view: Function, data: Value) -> Answered | None:
    """What a decorator makes of the plain data that the view returns."""
    for name, mark in _marks(run, view):
        if name == "response" and marshmallow.is_schema(run, given := mark.argument(1, "schema")):
            status = status_of(mark.argument(0, "status_code"))
            return Answered(marshmallow.schema_of(run, given, False, {}), status or 200)
        if name == "response" or name not in _SERIALISERS:
            continue
        given = mark.argument(0, "schema", "fields")
        code = mark.argument(1, "status_code") if name == "output" else mark.argument(None, "code")
        if (status := status_of(code) or 200) >= 300:
            continue
        if marshmallow.is_schema(run, given):
            return Answered(marshmallow.schema_of(run, given, False, {}), status)
        if name == "output":
            return Answered(TypeReader(run, "response").schema(given), status)
        is_list = name == "marshal_list_with" or mark.keywords.get("as_list") == TRUE
        envelope = mark.argument(None, "envelope")
        return Answered(restx.marshalled(run, run.seq() if is_list else data, given, envelope, mark.at), status)
    return None


def may_be_wrapped(run: FieldContext, view: Function) -> bool:
    """Whether the application, or a decorator of the project's, may put a declared response into an envelope."""
    has_setting = real_files(run.project, "python", "BASE_RESPONSE_SCHEMA", "_prepare_response_content")
    above = takewhile(lambda one: one[0] not in _SERIALISERS, _marks(run, view))
    own = (mark.callee for name, mark in above if not name)
    responds = (type(one) is not Function or run.mentions(one, "jsonify", "make_response") for one in own)
    return bool(has_setting) or any(responds)
