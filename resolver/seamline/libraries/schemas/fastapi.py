"""What a FastAPI route takes and returns: its handler's parameters, its dependencies', and its response model."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.classes import base_classes
from seamline.domain.invocations import thaw
from seamline.domain.schemas import (
    ANY,
    FILE,
    NULL,
    STRING,
    Contract,
    Credential,
    Encoding,
    Extra,
    Field,
    ListOf,
    MapOf,
    Named,
    Object,
    Scalar,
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
    Instance,
    Record,
    Unknown,
    Value,
    is_nothing,
    literal,
    literals,
    options,
    present,
    unwrapped,
)
from seamline.libraries.schemas.pydantic_options import FIELD, field_options, is_ellipsis, is_marker, marker
from seamline.libraries.schemas.python_types import TypeReader, is_model, last_name, unwrap
from seamline.libraries.schemas.raw_requests import keys_looked_up
from seamline.libraries.wiring.fastapi_depends import DEPENDS
from seamline.rules.call import Call
from seamline.rules.declarations import Slot, annotation, fields, header_frame, parameters
from seamline.rules.schemas.exchanges import HELD
from seamline.rules.schemas.handlers import status_of
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary
from seamline.rules.schemas.literals import schema_of_value, written_keys
from seamline.rules.schemas.ports import port_in_calls
from seamline.syntax import ir

library = SchemaLibrary("python", rereads=("fastapi",))
library.method("fastapi", "Query", "Path", "Body", "Form", "File", "Header", "Cookie")(marker)

_SCHEME, _MADE = "fastapi.<security scheme>", "fastapi.<json response>"
_JSON_RESPONSES = ("JSONResponse", "ORJSONResponse", "UJSONResponse")
_BEARER = Credential("header", "Authorization", "Bearer")
_SCHEMES = {
    **dict.fromkeys(("OAuth2PasswordBearer", "OAuth2AuthorizationCodeBearer", "HTTPBearer", "OpenIdConnect"), _BEARER),
    "HTTPBasic": Credential("header", "Authorization", "Basic"),
    "APIKeyHeader": Credential("header", ""),
    "APIKeyQuery": Credential("query", ""),
    "APIKeyCookie": Credential("cookie", ""),
}
_SUPPLIED = ("Response", "BackgroundTasks", "SecurityScopes", "WebSocket")
_REQUESTS = ("Request", "HTTPConnection")
_READS_QUERY, _READS_BODY = {"query_params", "url", "scope"}, {"json", "body", "form", "stream"}
_PASSWORD_FORM = ("grant_type", "username", "password", "scope", "client_id", "client_secret")
_RESPONSE_CLASS = re.compile(r"(fastapi|starlette)\..*Response")
_MAX_DEPENDENCIES = 200


@library.method([f"fastapi.security{module}" for module in ("", ".http", ".oauth2", ".api_key")], *_SCHEMES)
def security_scheme(call: Call) -> Value:
    credential = _SCHEMES[call.name]
    return call.run.new_handle(_SCHEME, {}, replace(credential, name=literal(call.keyword("name")) or credential.name))


@library.method(("fastapi.responses", "starlette.responses"), *_JSON_RESPONSES)
def json_response(call: Call) -> Value:
    """A failure says nothing of the response, and nor does `[]` of its items."""
    node = call.run.project.node(call.at)
    first = node.args[0] if type(node) is ir.Call and node.args else None
    written = first.value if type(first) is ir.Keyword and first.name == "content" else first
    if _is_error(call.argument(1, "status_code")) or (type(written) is ir.Items and not written.items):
        return NOTHING
    return call.run.new_handle(_MADE, {HELD: call.argument(0, "content")})


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    handler = operation.function(run)
    if operation.framework != "Starlette" or handler is None:
        return None
    registration = run.project.node(operation.at)
    called = ir.dotted(registration.callee).rpartition(".")[2] if type(registration) is ir.Call else ""
    if called in ("route", "add_route", "Route"):  # Starlette's own, which hand over the bare request
        return Contract()
    inputs = _Inputs(run, operation)
    inputs.add_function(handler, is_handler=True)
    for invocation in operation.injects:
        inputs.add_dependency(thaw(invocation.callee, None))
    return _with_response(run, inputs.contract(), handler, _route_options(run, operation, handler))


def _route_options(run: FieldContext, operation: Operation, handler: Function) -> dict[str, Value]:
    """The keywords of the registration; where a project's wrapper makes that, those of the handler's decorators."""
    at, decorators = operation.at, run.node_of(handler).decorators
    own = [one for one in decorators if Anchor(handler.at.file, handler.at.unit, one.n) == at]
    if own or decorators:
        frame = header_frame(run, handler)
        return {
            name: value for one in own or decorators for name, value in annotation(run, one, frame).keywords.items()
        }
    node = run.project.node(at)
    return annotation(run, node, run.frame_at(at)).keywords if node else {}


class _Inputs:
    """Gathers the parameters of a handler and of everything that it depends on."""

    def __init__(self, run: FieldContext, operation: Operation) -> None:
        self.run, self.path_names, self.types = run, operation.path_names, TypeReader(run, "request")
        self.places: dict[str, dict[str, Field]] = {
            place: {} for place in ("Path", "Query", "Header", "Cookie", "Body")
        }
        self.encoding: Encoding = "json"
        self.credential: Credential | None = None
        self.embeds = self.rejects_query = self.is_query_open = self.is_body_open = False
        self.seen: set[Value] = set()

    def contract(self) -> Contract:
        path, query, headers, _, body = (tuple(place.values()) for place in self.places.values())
        tolerated = (Field(name, STRING, hidden=True) for name in keys_looked_up(self.run.project, "query_params"))
        query += tuple(field for field in tolerated if field.name not in self.places["Query"])
        whole: Schema = Object(body, "open" if self.is_body_open else "ignored")
        if len(body) == 1 and not self.embeds and (self.encoding == "json" or type(body[0].schema) is Named):
            whole = body[0].schema
        extra: Extra = "open" if self.is_query_open else "rejected" if self.rejects_query else "ignored"
        needs_body = any(field.required for field in body)
        return Contract(
            Object(path),
            Object(query, extra),
            Object(headers),
            whole,
            self.encoding,
            needs_body,
            credential=self.credential,
        )

    def add_function(self, function: Function, *, is_handler: bool = False) -> None:
        run, slots = self.run, parameters(self.run, function)
        is_method = function.owner is not None and slots and slots[0].node.type is None and slots[0].written is None
        for slot in slots[bool(is_method) :]:
            self._add_parameter(slot, function, is_handler)
        for holder in run.info(function.owner).lineage if is_handler and function.owner else ():
            for slot in fields(run, holder):  # a class-based view's attributes
                if slot.node.type is not None and self._markers(slot)[1]:
                    self._add_parameter(slot, function, False)

    def add_dependency(self, dependency: Value) -> None:
        run, dependency = self.run, unwrapped(dependency)
        if dependency in self.seen:
            return
        self.seen.add(dependency)
        if type(dependency) is Instance and type(dependency.native) is Handle:
            self.add_dependency(dependency.native)
        if type(dependency) is Handle and dependency.kind == _SCHEME:
            self.credential = self.credential or dependency.state
        elif len(self.seen) > _MAX_DEPENDENCIES:
            self.is_query_open = self.is_body_open = True
        elif type(dependency) is Function:
            self.add_function(dependency)
        elif type(dependency) is Instance and run.has_member(dependency, "__call__"):
            self.add_dependency(run.member(dependency, "__call__"))
        elif type(dependency) is Class and run.declaration(dependency, "__init__"):
            self.add_dependency(run.member(dependency, "__init__"))
        elif type(dependency) is Class:
            self._add_fields_of(dependency)
        elif last_name(dependency).startswith("OAuth2PasswordRequestForm"):
            self.encoding, self.embeds = "form", True
            self.places["Body"].update(
                (name, Field(name, STRING, name in ("username", "password"))) for name in _PASSWORD_FORM
            )
        else:  # a library's dependency may take anything, but a body is the handler's business
            self.is_query_open = True
            self.is_body_open |= not self.places["Body"]

    def _add_fields_of(self, cls: Class) -> None:
        """A model or a dataclass as a dependency: its constructor takes its fields."""
        run = self.run
        declared = (
            run.expand(self.types.schema(cls))
            if is_model(run, cls)
            else Object(extra="open" if run.info(cls).externals else "ignored")
        )
        if type(declared) is not Object:
            return
        self.is_query_open |= declared.is_open
        slots = {slot.at: slot for holder in run.info(cls).lineage for slot in fields(run, holder)}
        for field in declared.fields:
            slot = slots.get(field.at) if field.at else None
            if slot and any(marker.state != "Field" for marker in self._markers(slot)[1]):
                self._add_parameter(slot, None, False)
            else:
                self.places[self._usual_place(field.name, field.schema)].setdefault(field.name, field)

    def _markers(self, slot: Slot) -> tuple[Value, list[Handle]]:
        declared, metadata = unwrap(slot.declared() if slot.node.type else RUNTIME)
        given = (*metadata, *options(slot.value()))
        return declared, [one for one in given if type(one) is Handle and one.kind in (FIELD, DEPENDS)]

    def _add_parameter(self, slot: Slot, function: Function | None, is_handler: bool) -> None:
        declared, markers = self._markers(slot)
        if type(slot.node) is ir.Param and slot.node.kind in ("*", "**"):
            self.is_query_open = self.is_body_open = True
        elif depends := [marker for marker in markers if marker.kind == DEPENDS]:
            for dependency in present(depends[-1].fields.get("dependency")) or (declared,):
                self.add_dependency(dependency)
        elif (kind := self._library_class(declared)) in _REQUESTS:
            self._note_raw_reads(slot.name, function, is_handler)
        elif kind not in _SUPPLIED and not markers and type(self.run.instance_of(declared)) is Handle:
            self.is_query_open = self.is_body_open = True  # a session or a client, which something unseen supplies
        elif kind not in _SUPPLIED and slot.name:
            self._add_input(slot, declared, markers)

    def _library_class(self, declared: Value) -> str:
        if type(declared) is Applied and last_name(declared) in ("Union", "Optional"):
            declared = declared.arguments[0]
        bases = self.run.info(declared).externals if type(declared) is Class else ()
        return bases[0].rpartition(".")[2] if bases else last_name(declared)

    def _add_input(self, slot: Slot, declared: Value, markers: list[Handle]) -> None:
        schema, own = self.types.schema(declared), field_options(markers)
        stated = [marker.state for marker in markers if marker.state != "Field"]
        is_file = any(FILE in (one, one.item if type(one) is ListOf else one) for one in alternatives(schema))
        place = stated[-1] if stated else "File" if is_file else self._usual_place(slot.name, schema)
        is_defaulted = slot.written is not None and not is_marker(slot.value()) and not is_ellipsis(slot.written)
        if is_defaulted and not markers and type(slot.value()) is Unknown:  # it may be a marker with an alias
            self.is_query_open = self.is_body_open = True
        required = not (own.has_default or is_defaulted)
        if not stated and place == "Query" and slot.node.type and schema == ANY:  # it may be a model or a dependency
            self.is_query_open = self.is_body_open = True
            required = False
        alias = next((own.get(key) for key in ("validation_alias", "alias") if not is_nothing(own.get(key))), None)
        name = literal(alias) if alias else slot.name.replace("_", "-") if place == "Header" else slot.name
        if name is None or (not stated and schema == ANY and self._is_plain_class(declared)):
            self.is_query_open = self.is_body_open = True
            return
        if place in ("Form", "File"):
            self.encoding = "multipart" if place == "File" or is_file or self.encoding == "multipart" else "form"
            place, schema = "Body", FILE if place == "File" and schema == STRING else schema
        self.embeds |= own.get("embed") == TRUE
        if place in ("Query", "Header") and type(model := self.run.expand(schema)) is Object:
            self.places[place].update((field.name, field) for field in model.fields)
            self.is_query_open |= model.is_open
            self.rejects_query |= place == "Query" and model.extra == "rejected"
            return
        hidden = own.get("include_in_schema") == FALSE
        self.places[place].setdefault(name, Field(name, schema, required, slot.at, slot.name, hidden=hidden))

    def _is_plain_class(self, declared: Value) -> bool:
        """FastAPI refuses one as an input, so something must replace the signature that has it."""
        cls = declared.generic if type(declared) is Applied else declared
        return (
            type(cls) is Class
            and all(base.endswith(".Generic") for base in self.run.info(cls).externals)
            and not any(
                self.run.declaration(cls, hook) for hook in ("__get_pydantic_core_schema__", "__get_validators__")
            )
        )

    def _usual_place(self, name: str, schema: Schema) -> str:
        if name in self.path_names:
            return "Path"
        return "Query" if all(type(one) is Scalar for one in alternatives(schema)) else "Body"

    def _note_raw_reads(self, name: str, function: Function | None, is_handler: bool) -> None:
        """Code that has the request itself may read anything. A dependency that hands it on mostly checks a token."""
        nodes = (
            [node for statement in self.run.node_of(function).body for node in ir.walk(statement)] if function else []
        )
        members = [node.name for node in nodes if type(node) is ir.Member and ir.dotted(node.obj) == name]
        is_handed_on = is_handler and sum(ir.dotted(node) == name for node in nodes) > len(members)
        self.is_query_open |= is_handed_on or not _READS_QUERY.isdisjoint(members)
        self.is_body_open |= is_handed_on or not _READS_BODY.isdisjoint(members)


# Responses


def _with_response(run: FieldContext, taken: Contract, handler: Function, given: dict[str, Value]) -> Contract:
    node, status = run.node_of(handler), status_of(given.get("status_code", NOTHING)) or 200
    by_attribute = given.get("response_model_by_alias") == FALSE
    types = TypeReader(run, "response by attribute" if by_attribute else "response")
    declared = given.get("response_model") or (
        run.type_of(node.returns, header_frame(run, handler)) if node.returns else RUNTIME
    )
    model = RUNTIME if "response_model" in given and is_nothing(declared) else declared
    own = list(_own_responses(run, handler))
    schema, enforced = types.schema(model), not own
    if documented := list(_documented_successes(types, given.get("responses", NOTHING))):
        schema, enforced = one_of(documented if schema == ANY else [schema, *documented]), False
    elif schema in (ANY, MapOf(ANY), ListOf(MapOf(ANY))) and (built := _built_response(run, handler, types)) != ANY:
        schema, enforced = built, True
    elif {"response_model_include", "response_model_exclude"} & given.keys():
        schema = _filtered(run.expand(schema), given)
    elif own and all(name in _JSON_RESPONSES for name in own):
        sent = _built_response(run, handler, types, only_made=True)
        if ANY not in alternatives(sent):
            taken, schema, enforced = replace(taken, documented=schema), one_of((schema, sent)), True
    if type(model) is Applied and type(model.generic) is External and types.schema(model) == ANY:
        taken = replace(taken, query=replace(taken.query, extra="open"))  # a library's page brings its own parameters
    return replace(taken, response=NULL if status == 204 else schema, status=status, enforces_response=enforced)


def _filtered(schema: Schema, given: dict[str, Value]) -> Schema:
    if type(schema) is not Object:
        return schema
    included, excluded = (literals(given.get(f"response_model_{option}")) for option in ("include", "exclude"))
    kept = (
        field
        for field in schema.fields
        if field.source_name not in excluded and field.source_name in (included or [field.source_name])
    )
    return replace(schema, fields=tuple(kept))


def _documented_successes(types: TypeReader, responses: Value) -> Iterator[Schema]:
    for status, response in responses.fields.items() if type(responses) is Record else ():
        if status.startswith("2") and type(response) is Record and "model" in response.fields:
            yield types.schema(response.fields["model"])


def _built_response(run: FieldContext, handler: Function, types: TypeReader, *, only_made: bool = False) -> Schema:
    """The literals and models that the handler returns; with `only_made`, those that it sends past its model."""

    def other(value: Value) -> Schema:
        refined = run.refine(value)
        return types.schema(refined.cls) if type(refined) is Instance else ANY

    returned = present(run.enter(run.bound(handler), (), {}, RUNTIME))
    made = [one for one in returned if type(one) is Handle and one.kind == _MADE]
    plain = [] if only_made else [one for one in returned if one not in made]
    bodies = (*plain, *(body for one in made for body in present(one.fields[HELD])))
    return one_of(schema_of_value(one, written_keys(run.project, handler.at), other) for one in bodies)


def _own_responses(run: FieldContext, handler: Function) -> Iterator[str]:
    """The classes of the successful responses that a handler makes itself. They go past the response model."""
    frame = header_frame(run, handler)
    for node in (node for statement in run.node_of(handler).body for node in ir.walk(statement)):
        if type(node) is ir.Call and node.args and ir.dotted(node.callee):
            callee = run.evaluate(node.callee, frame)
            paths = run.info(callee).externals if type(callee) is Class else base_classes(callee)
            is_response = any(_RESPONSE_CLASS.fullmatch(str(path)) for path in paths)
            if is_response and not _is_error(annotation(run, node, frame).argument(1, "status_code")):
                yield last_name(callee)


def _is_error(code: Value) -> bool:
    return (status_of(code) or 0) >= 400


@library.ports
def port(run: FieldContext, file: str) -> int | None:
    """As `uvicorn.run(app, port=...)` gives it. Flask's `app.run` has the same keyword."""

    def argument_of(call: ir.Call) -> ir.Node | None:
        return next((one.value for one in call.args if type(one) is ir.Keyword and one.name == "port"), None)

    return port_in_calls(run, file, "run", argument_of)
