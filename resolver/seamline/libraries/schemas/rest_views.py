"""What Django's views, and those of its REST framework, take and return."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.classes import base_classes
from seamline.domain.invocations import thaw
from seamline.domain.schemas import ANY, INTEGER, NULL, Contract, Field, ListOf, Object, Scalar, Schema, one_of
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    Const,
    External,
    Function,
    Handle,
    Instance,
    Value,
    is_nothing,
    join,
    literal,
    literals,
    present,
    text,
)
from seamline.libraries.orms.django.serializers import SERIALIZERS
from seamline.libraries.schemas.rest_serializers import Use, is_serializer, serializer_schema
from seamline.libraries.servers.django.settings import imported, setting
from seamline.libraries.servers.django.view_bases import REST_VIEWS
from seamline.libraries.servers.django.views import REQUEST
from seamline.rules.call import Call
from seamline.rules.declarations import annotations_of
from seamline.rules.schemas.handlers import (
    RESPONSE,
    Answered,
    LookedUp,
    Source,
    answer,
    made_response,
    observed_contract,
    raw_input,
    returned_answers,
    validate,
)
from seamline.rules.schemas.library import (
    FieldContext,
    Operation,
    SchemaLibrary,
    field_run,
    ordinary_result,
)
from seamline.rules.schemas.literals import DESCRIBED

library = SchemaLibrary("python", response_words=("Response", "JsonResponse"))
_SOURCES: dict[str, Source] = {
    "data": "json",
    "POST": "form",
    "FILES": "multipart",
    "query_params": "query",
    "GET": "query",
}
_PAGE_PARAMETERS = {
    "PageNumberPagination": {"page_query_param": "page", "page_size_query_param": ""},
    "LimitOffsetPagination": {"limit_query_param": "limit", "offset_query_param": "offset"},
    "CursorPagination": {"cursor_query_param": "cursor", "page_size_query_param": ""},
}
_LINK = one_of((Scalar("string", "uri"), NULL))


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    if operation.framework != "Django" or not operation.handler.runs:
        return None
    invocation = operation.handler.runs[0]

    def serve(inner: FieldContext) -> Value:
        given = [thaw(shape, inner.seq().owner) for shape in (invocation.callee, *invocation.arguments)]
        if type(action := given[0]) is Function and type(action.this) is Instance:
            for mark in annotations_of(inner, action):  # `@action(serializer_class=...)` sets the view's attributes
                action.this.fields.update(mark.keywords if mark.path.endswith(".action") else {})
        return inner.call(External(invocation.via), given) if invocation.via else RUNTIME

    returned, outcome = run.observe(operation.handler.at, serve)
    observed = observed_contract(run, outcome, returned_answers(returned, lambda _: Answered(ANY)))
    renderers = literals(_rest_setting(run, "DEFAULT_RENDERER_CLASSES", operation.at.file))
    has_own_renderer = any(type(imported(run, text(path), operation.at)) is Class for path in renderers)
    return replace(observed, enforces_response=False) if has_own_renderer else observed


def _rest_setting(run: FieldContext, name: str, near: str) -> Value:
    configured = run.merged(setting(run, "REST_FRAMEWORK", near) or NOTHING)
    return configured.fields.get(name) or configured.rest or NOTHING


@library.attribute(REQUEST, *_SOURCES)
def request_input(call: Call) -> Value:
    return raw_input(call.run, _SOURCES[call.name])


@library.function("rest_framework.response.Response", "django.http.JsonResponse")
def response(call: Call) -> Value:
    return made_response(
        call, call.argument(0, "data"), call.argument(1 if call.name == "Response" else None, "status")
    )


@library.method(
    "django.http",
    *(f"HttpResponse{kind}" for kind in ("BadRequest", "Forbidden", "NotFound", "NotAllowed", "ServerError")),
)
def failure(call: Call) -> Value:
    return made_response(call, NOTHING, Const(400))


# Serializers


@library.function(*SERIALIZERS)
def construct(call: Call) -> Value:
    state = ordinary_result(call) or RUNTIME
    if type(state) is Handle:
        state.fields.update(
            (f"<{name}>", call.argument(1 if name == "data" else None, name)) for name in ("data", "many", "partial")
        )
    return state


def _schema(call: Call, use: Use) -> Schema:
    many = call.handle.fields.get("<many>", RUNTIME)
    if type(call.this) is not Instance or type(many) is not Const:
        return ANY
    return serializer_schema(call.this.cls, use, many=bool(many.value))


@library.method(SERIALIZERS, "is_valid")
def is_valid(call: Call) -> Value:
    given = call.handle.fields
    use: Use = "request" if given.get("<partial>") in (NOTHING, FALSE) else "partial request"
    validate(call, given.get("<data>", NOTHING), _schema(call, use))
    return RUNTIME


@library.attribute(SERIALIZERS, "data")
def rendered(call: Call) -> Value:
    return call.run.new_handle(DESCRIBED, {}, Field("", _schema(call, "response")))


# Generic views


def _serializer(call: Call, use: Use) -> Schema:
    run = field_run(call)
    if run.has_member(call.this, "get_serializer"):
        made = [
            one.cls if type(one) is Instance else one
            for one in present(run.call(run.member(call.this, "get_serializer")))
        ]
    else:
        made = list(present(run.call(run.member(call.this, "get_serializer_class"))))
    schema = one_of(
        serializer_schema(one, use) if type(one) is Class and is_serializer(run, one) else ANY for one in made
    )
    return one_of((schema, ANY)) if run.has_member(call.this, "get_serializer") else schema


def _responded(call: Call, schema: Schema, status: int = 200) -> Value:
    return call.run.new_handle(RESPONSE, {}, Answered(schema, status))


@library.method(REST_VIEWS, "retrieve")
def retrieve(call: Call) -> Value:
    return _responded(call, _serializer(call, "response"))


@library.method(REST_VIEWS, "destroy")
def destroy(call: Call) -> Value:
    return _responded(call, NULL, 204)


@library.method(REST_VIEWS, "create", "update", "partial_update")
def write(call: Call) -> Value:
    run = call.run
    if call.name == "partial_update" and run.has_member(call.this, "update"):
        return run.call(run.member(call.this, "update"), call.arguments, {"partial": TRUE})
    verb = literal(run.member(run.member(call.this, "request"), "method"))
    is_partial = call.name == "partial_update" or verb == "PATCH" or call.keywords.get("partial", FALSE) != FALSE
    validate(call, raw_input(run, "json"), _serializer(call, "partial request" if is_partial else "request"))
    hook = "perform_create" if call.name == "create" else "perform_update"
    if run.has_member(call.this, hook):  # it may look into the request itself
        run.call(run.member(call.this, hook), [RUNTIME])
    return _responded(call, _serializer(call, "response"), 201 if call.name == "create" else 200)


@library.method(REST_VIEWS, "list")
def list_objects(call: Call) -> Value:
    run, listed = call.run, ListOf(_serializer(call, "response"))
    if run.has_member(call.this, "get_queryset"):
        run.call(run.member(call.this, "get_queryset"))
    return _page(call, listed)


@library.method(REST_VIEWS, "get_paginated_response")
def paginated(call: Call) -> Value:
    listed = answer(call.run, call.argument(0, "data"), NOTHING)
    return _page(call, listed.schema if listed else ANY)


def _page(call: Call, listed: Schema) -> Value:
    run, view = field_run(call), call.this
    configured = imported(run, _rest_setting(run, "DEFAULT_PAGINATION_CLASS", call.at.file), call.at)
    paginator = run.member(view, "pagination_class") if run.has_member(view, "pagination_class") else configured
    if is_nothing(paginator):
        return _responded(call, listed)
    bases = run.info(paginator).externals if type(paginator) is Class else base_classes(paginator)
    kind = next((name for base in bases if (name := str(base).rpartition(".")[2]) in _PAGE_PARAMETERS), None)
    if kind is None or run.has_member(view, "paginate_queryset") or run.has_member(view, "paginator"):
        return _responded(call, ANY)

    def own(name: str) -> Value:
        return run.member(paginator, name) if run.has_member(paginator, name) else NOTHING

    names = (literal(own(attribute)) or usual for attribute, usual in _PAGE_PARAMETERS[kind].items())
    run.emit(*(LookedUp("query", name, None) for name in names if name))
    sizes = (own("page_size"), own("default_limit"), _rest_setting(run, "PAGE_SIZE", call.at.file))
    unpaged = (
        []
        if any(map(present, sizes)) and not run.has_member(paginator, "paginate_queryset")
        else [_responded(call, listed)]
    )
    if type(paginator) is Class and run.has_member(paginator, "get_paginated_response"):
        results = run.new_handle(DESCRIBED, {}, Field("", listed))
        return join([run.call(run.member(run.instance_of(paginator), "get_paginated_response"), [results]), *unpaged])
    page = {"count": INTEGER, "next": _LINK, "previous": _LINK, "results": listed}
    fields = (
        Field(name, schema, True) for name, schema in page.items() if name != "count" or kind != "CursorPagination"
    )
    return join([_responded(call, Object(tuple(fields))), *unpaged])


@library.method(DESCRIBED, "update", "setdefault", "[]", "<each>")
@library.attribute(RESPONSE, "data")
def response_data(call: Call) -> Value:
    """Code that reaches into a response, or into what a serializer rendered, may add to it."""
    if call.handle.kind == RESPONSE or not call.handle.state.name:
        call.run.emit(Answered(ANY))
    return RUNTIME
