"""What an operation of Django Ninja takes and returns: its view's parameters, its `response`, and its pagination."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.schemas import (
    ANY,
    FILE,
    INTEGER,
    NULL,
    STRING,
    Contract,
    Encoding,
    Extra,
    Field,
    ListOf,
    Named,
    Object,
    Schema,
    alternatives,
    one_of,
)
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Applied,
    Class,
    External,
    Function,
    Handle,
    Record,
    Unknown,
    literal,
    present,
)
from seamline.libraries.schemas.pydantic_options import field_options, is_ellipsis, is_marker, marker
from seamline.libraries.schemas.python_types import Direction, TypeReader, last_name, unwrap
from seamline.libraries.schemas.raw_requests import keys_looked_up
from seamline.libraries.servers.django.settings import imported, setting
from seamline.rules.context import Project
from seamline.rules.declarations import Annotation, Slot, annotations_of, files_with_all, parameters, real_files
from seamline.rules.routers import library_of
from seamline.rules.schemas.handlers import answer, returned_answers
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary
from seamline.rules.schemas.typescript import reshaped
from seamline.semantics.users import nodes_mentioning
from seamline.syntax import ir

_PLACES = ("Query", "Path", "Body", "Form", "File", "Header", "Cookie")
_PAGINATE, _PAGINATION = "ninja.pagination.paginate", "ninja.pagination."
_COUNTED = (Field("items", ANY, True), Field("count", INTEGER, True))
_LINKED = (*(Field(name, one_of((STRING, NULL)), True) for name in ("previous", "next")), Field("results", ANY, True))
_PAGES = {  # the parameters of each, the fields of its page, and the one that holds the items
    "PaginationBase": ((), _COUNTED, "items"),
    "LimitOffsetPagination": ((Field("limit", INTEGER), Field("offset", INTEGER)), _COUNTED, "items"),
    "PageNumberPagination": ((Field("page", INTEGER), Field("page_size", INTEGER)), _COUNTED, "items"),
    "CursorPagination": ((Field("page_size", INTEGER), Field("cursor", STRING)), _LINKED, "results"),
}
_USUAL_PAGE = "LimitOffsetPagination"
_ADDS_OPERATIONS = ("api_operation", "add_api_operation")

library = SchemaLibrary("python", rereads=("ninja",))
library.method(("ninja", "ninja.params"), *_PLACES)(marker)


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    view = operation.function(run)
    if operation.framework != "Django Ninja" or view is None:
        return None
    marks = annotations_of(run, view)
    own = next((one for one in marks if one.at == operation.at), None)
    paginators = [one for one in marks if one.path == _PAGINATE]
    others = [one for one in marks if one is not own and one not in paginators]
    whole = _with_response(run, _inputs(run, operation, view, is_wrapped=bool(others)), view, own)
    if paginators:
        return _paginated(run, whole, paginators[0])
    may_paginate = type(whole.response) is ListOf and real_files(run.project, "python", "RouterPaginated")
    return _unsure(whole) if may_paginate or any(one.path.startswith("ninja_extra") for one in others) else whole


def _unsure(whole: Contract) -> Contract:
    """Where a library adds parameters of its own, and may reshape the response."""
    query = replace(whole.query, extra="open") if type(whole.query) is Object else whole.query
    return replace(whole, query=query, enforces_response=False)


# Inputs


def _inputs(run: FieldContext, operation: Operation, view: Function, *, is_wrapped: bool) -> Contract:
    slots = parameters(run, view)[bool(view.owner) :]
    found = [one for slot in slots if slot.name != "request" for one in _parameter(run, operation, slot)]

    def placed(*places: str) -> list[Field]:
        return [field for place, field in found if place in places]

    is_open = not all(field.name for _, field in found)
    # Whoever has the request may look up further keys, but cannot excuse a required one.
    is_shared = is_wrapped or view.owner is not None or _uses_request(run, view)
    extra: Extra = "open" if is_open else "accepted" if is_shared else "ignored"
    query = _flattened(run, placed("Query"), extra)
    tolerated = (Field(name, STRING, hidden=True) for name in keys_looked_up(run.project, "GET"))
    query = replace(query, fields=(*query.fields, *(one for one in tolerated if not query.field(one.name))))
    encoding: Encoding = "multipart" if placed("File") else "form" if placed("Form") else "json"
    parts = placed("Body")
    if encoding != "json":
        form = _flattened(run, placed("Form"), extra)
        body: Schema = replace(form, fields=(*form.fields, *placed("File"), *parts))
    else:
        body = ANY if is_open or not parts else parts[0].schema if len(parts) == 1 else Object(tuple(parts))
    needs_body = any(one.required for one in (body.fields if type(body) is Object else parts))
    path, headers = (_flattened(run, placed(place), "ignored") for place in ("Path", "Header"))
    return Contract(path, query, headers, body, encoding, needs_body)


def _parameter(run: FieldContext, operation: Operation, slot: Slot) -> Iterator[tuple[str, Field]]:
    """Its place and its field, whose name is empty if either cannot be worked out."""
    declared, metadata = unwrap(slot.declared())
    if (type(slot.node) is ir.Param and slot.node.kind in ("*", "**")) or last_name(declared) == "HttpResponse":
        return
    default, shortcut = slot.value(), last_name(declared).removesuffix("Ex") if type(declared) is Applied else ""
    markers = [one for one in (*metadata, default) if type(one) is Handle and is_marker(one)]
    stated = [one for one in (*(one.state for one in markers), shortcut) if one in _PLACES]
    if type(declared) is Applied and shortcut in (*_PLACES, "PatchDict"):
        declared = declared.arguments[0]
    schema, own = TypeReader(run, "request").schema(declared) if slot.node.type else STRING, field_options(markers)
    if shortcut == "PatchDict":
        schema = reshaped(run.expand(schema), "partial")
    is_file = any(FILE in (one, one.item if type(one) is ListOf else one) for one in alternatives(schema))
    is_simple = not any(isinstance(one, ListOf | Named | Object) for one in alternatives(schema))
    usual = "Path" if slot.name in operation.path_names else "File" if is_file else "Query" if is_simple else "Body"
    place = stated[-1] if stated else usual
    name = slot.name.replace("_", "-") if place == "Header" else slot.name
    name = literal(own.get("alias")) or "" if present(own.get("alias")) else name
    is_defaulted = slot.written is not None and not is_marker(default) and not is_ellipsis(slot.written)
    is_unclear = (place == "Query" and ANY in alternatives(schema)) or (is_defaulted and type(default) is Unknown)
    required = not (own.has_default or is_defaulted)
    yield place, Field("" if is_unclear else name, schema, required, slot.at, slot.name)


def _flattened(run: FieldContext, given: list[Field], extra: Extra, above: tuple[Schema, ...] = ()) -> Object:
    """Outside a JSON body, the fields of a schema stand in its place, at any depth."""
    flat: list[Field] = []
    for field in (one for one in given if one.name):
        named = next((one for one in alternatives(field.schema) if type(one) is Named and one not in above), None)
        model = run.expand(named) if named else ANY
        if named and type(model) is Object:
            inner = _flattened(run, list(model.fields), "open" if model.is_open else extra, (*above, named))
            flat += (replace(one, required=one.required and field.required) for one in inner.fields)
            extra = inner.extra
        else:
            flat.append(field)
    return Object(tuple(flat), extra)


def _uses_request(run: FieldContext, view: Function) -> bool:
    """For more than its user. A key in the query may also be what signs the caller in."""
    nodes = [node for statement in run.node_of(view).body for node in ir.walk(statement)]
    names = [ir.dotted(node) for node in nodes]
    is_used = names.count("request") > names.count("request.user") + names.count("request.auth")
    return is_used or bool(real_files(run.project, "python", "APIKeyQuery"))


# Responses


def _with_response(run: FieldContext, taken: Contract, view: Function, own: Annotation | None) -> Contract:
    """`own` is the decorator that registers the view. Without it, its options are not known."""
    if own is None:
        return taken
    declared, by_alias = own.keywords.get("response"), own.keywords.get("by_alias")
    returned, _ = run.observe(view.at, lambda inner: inner.enter(inner.bound(view), (), {}, RUNTIME))
    if declared is None:
        answers = returned_answers(returned, lambda body: answer(run, body, NOTHING, view.at))
        return replace(taken, response=one_of(one.schema for one in answers))
    types = TypeReader(run, "response" if by_alias == TRUE else "response by attribute")
    by_status = declared.fields if type(declared) is Record else {"200": declared}
    successes = {int(code): one for code, one in by_status.items() if code.isdigit() and code.startswith("2")}
    schemas = [types.schema(one) for one in successes.values()]
    schemas += (one.schema for one in returned_answers(returned, lambda _: None))  # they go past the schema
    is_whole = type(declared) is not Record or declared.rest is None
    is_named = by_alias in (TRUE, FALSE) or not _may_use_aliases(run.project)
    status = next(iter(successes), 200)
    return replace(taken, response=one_of(schemas), status=status, enforces_response=is_whole and is_named)


@query
def _may_use_aliases(project: Project) -> bool:
    """A router can set `by_alias` for all of its operations, and so can a subclass of one."""
    files = files_with_all(project, "python", "by_alias", ("Router", "NinjaAPI", "NinjaExtraAPI"))
    calls = (node for file in files for node in nodes_mentioning(project, file, "by_alias") if type(node) is ir.Call)
    given = (one for one in calls if any(type(arg) is ir.Keyword and arg.name == "by_alias" for arg in one.args))
    has_subclass = any(files_with_all(project, "python", "by_alias", word) for word in _ADDS_OPERATIONS)
    return has_subclass or any(type(one.callee) is ir.Name for one in given)


def _paginated(run: FieldContext, whole: Contract, mark: Annotation) -> Contract:
    configured = setting(run, "NINJA_PAGINATION_CLASS", mark.at.file) or NOTHING
    usual = imported(run, configured, mark.at) if present(configured) else External(_PAGINATION + _USUAL_PAGE)
    paginator = mark.arguments[0] if mark.arguments else usual
    bases = run.info(paginator).externals if type(paginator) is Class else (library_of(paginator),)
    kind = bases[0].removeprefix(_PAGINATION).removeprefix("Async") if len(bases) == 1 else ""
    if kind not in _PAGES or type(whole.query) is not Object:
        return _unsure(whole)
    taken, given, holder = _PAGES[kind]

    def overridden(name: str, direction: Direction, inherited: tuple[Field, ...]) -> Schema:
        if type(paginator) is not Class or not run.declaration(paginator, name):
            return Object(inherited)
        return run.expand(TypeReader(run, direction).schema(run.member(paginator, name)))

    if type(paginator) is Class and run.declaration(paginator, "items_attribute"):
        holder = literal(run.member(paginator, "items_attribute")) or ""
    inputs, page = overridden("Input", "request", taken), overridden("Output", "response by attribute", given)
    if type(inputs) is not Object or inputs.is_open or type(page) is not Object or not holder:
        return _unsure(whole)
    others = (one for one in page.fields if one.name != holder)
    response = replace(page, fields=(Field(holder, whole.response, True), *others))
    # A paginator of the project's is given the request.
    extra = "accepted" if type(paginator) is Class and not whole.query.is_open else whole.query.extra
    fields = {one.name: one for one in (*whole.query.fields, *inputs.fields)}
    return replace(whole, query=Object(tuple(fields.values()), extra), response=response)
