"""What the handlers of Spring and JAX-RS take and return."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.domain.schemas import (
    ANY,
    FILE,
    INTEGER,
    STRING,
    Contract,
    Extra,
    Field,
    MapOf,
    Named,
    Object,
    Scalar,
    Schema,
    one_of,
)
from seamline.domain.values import NOTHING, TRUE, Function, Instance, literal, present
from seamline.libraries.schemas.jackson import Marks, TypeReader, Use, marks_of
from seamline.libraries.schemas.openapi_documents import contract_of_documented_route
from seamline.libraries.wiring.java_annotations import method_families
from seamline.libraries.wiring.java_modules import application_of
from seamline.libraries.wiring.java_properties import setting
from seamline.rules.declarations import Slot, header_frame, parameters, real_files
from seamline.rules.schemas.handlers import status_of
from seamline.rules.schemas.library import FieldContext, Operation, SchemaLibrary
from seamline.rules.schemas.ports import port_number
from seamline.rules.slices import value_at
from seamline.syntax import ir

library = SchemaLibrary("java")
_PLACES = {
    **dict.fromkeys(("PathVariable", "PathParam"), "path"),
    **dict.fromkeys(("RequestParam", "QueryParam"), "query"),
    **dict.fromkeys(("RequestHeader", "HeaderParam"), "header"),
    **dict.fromkeys(("RequestPart", "FormParam", "FormDataParam"), "form"),
}
_DESCRIPTIVE = frozenset(
    {"Valid", "Validated", "Parameter", "ApiParam", "ParameterObject", "ModelAttribute", "NotNull", "Nullable"}
)
_SUPPLIED = frozenset(
    {"Principal", "Authentication", "BindingResult", "Errors", "Locale", "HttpServletResponse", "UriComponentsBuilder"}
)
# Code that has the raw request, or wraps every body, may do so for any route.
_READS_PARAMETERS = (
    "getParameter",
    "getParameterMap",
    "getQueryParameters",
    "getQueryParams",
    "HandlerMethodArgumentResolver",
)
_RESHAPES_BODIES = (
    "ResponseBodyAdvice",
    "RequestBodyAdvice",
    "FastJsonHttpMessageConverter",
    "GsonHttpMessageConverter",
    "addMixIn",
)


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    handler = operation.function(run)
    if operation.framework not in ("Spring", "JAX-RS") or handler is None or handler.owner is None:
        return None
    is_reshaped = bool(real_files(run.project, "java", *_RESHAPES_BODIES))
    if declared_first := contract_of_documented_route(run, operation, "accepted" if is_reshaped else "ignored"):
        return replace(declared_first, enforces_response=not is_reshaped)
    family = next((one for one in method_families(run, handler.owner) if one[0].at == handler.at), [handler])
    inputs = _Inputs(run, operation)
    for slots in zip(*(parameters(run, method) for method in family), strict=True):
        inputs.add(slots[0], marks_of(tuple(node for slot in slots for node in slot.node.decorators)))
    node, reader = run.node_of(handler), TypeReader(run, header_frame(run, handler), "response")
    marks = marks_of(node.decorators)
    is_view = operation.framework == "Spring" and ir.dotted(node.returns) == "String"
    taken = inputs.contract()
    return replace(
        taken,
        body=one_of((taken.body, ANY)) if is_reshaped and type(taken.body) is Named else taken.body,
        response=ANY
        if is_view
        else declared
        if (declared := reader.schema(node.returns)) != ANY
        else _built_response(run, handler, reader),
        status=status_of(reader.given(marks, "ResponseStatus").argument(0, "value", "code")) or 200,
        enforces_response=not is_reshaped,
    )


def _built_response(run: FieldContext, handler: Function, reader: TypeReader) -> Schema:
    """For a handler that returns a bare `Response`: the classes of the entities that its `ok(...)` calls are given."""
    schemas = []
    for returned in (node.value for node in ir.walk(run.node_of(handler)) if type(node) is ir.Return and node.value):
        calls = {
            node.callee.name: node
            for node in ir.walk(returned)
            if type(node) is ir.Call and type(node.callee) is ir.Member
        }
        code = (
            value_at(run, replace(handler.at, node=calls["status"].args[0].n))
            if "status" in calls and calls["status"].args
            else NOTHING
        )
        if (status_of(code) or 0) >= 300:
            continue
        entities = [call.args[0] for name, call in calls.items() if name in ("ok", "entity", "body") and call.args]
        made = [run.refine(value_at(run, replace(handler.at, node=entity.n))) for entity in entities[:1]]
        schemas += [reader.of_class(one.cls) if type(one) is Instance else ANY for one in made] or [ANY]
    return one_of(schemas)


@library.ports
def port(run: FieldContext, file: str) -> int | None:
    return port_number(setting(run.project, application_of(run.project, file), "server.port", "quarkus.http.port"))


class _Inputs:
    def __init__(self, run: FieldContext, operation: Operation) -> None:
        self.run, self.is_spring, self.method = run, operation.framework == "Spring", operation.method
        self.places: dict[str, list[Field]] = {place: [] for place in ("path", "query", "header", "form")}
        self.body: Schema | None = None
        self.needs_body = False
        self.extra: Extra = "accepted" if real_files(run.project, "java", *_READS_PARAMETERS) else "ignored"

    def contract(self) -> Contract:
        path, query, headers, form = map(tuple, self.places.values())
        taken = Contract(
            Object(path), Object(query, self.extra), Object(headers), self.body or ANY, "json", self.needs_body
        )
        if self.body is not None or self.method in ("GET", "DELETE", "HEAD"):
            return taken
        # Spring takes a parameter from the query or from a form alike.
        files = tuple(field for field in query if FILE in (field.schema, getattr(field.schema, "item", None)))
        is_multipart = files or (form and self.is_spring) or any(field.schema == FILE for field in form)
        rest = Object(tuple(field for field in query if field not in files), "open" if self.is_spring else self.extra)
        return replace(
            taken, query=rest, body=Object(form + files, "open"), encoding="multipart" if is_multipart else "form"
        )

    def add(self, slot: Slot, marks: Marks) -> None:
        validated = marks.get("Valid") or marks.get("Validated")
        use: Use = (
            "validated request" if validated and not (type(validated) is ir.Call and validated.args) else "request"
        )
        reader, written = TypeReader(self.run, slot.frame, use), slot.node.type
        kind = ir.dotted(written.obj if type(written) is ir.Index else written).rpartition(".")[2]
        schema, mark = reader.schema(written), next((name for name in marks if name in _PLACES), None)
        if mark and type(schema) is not MapOf:
            given = reader.given(marks, mark)
            named = given.argument(0, "value", "name")
            required = (
                self.is_spring
                and kind != "Optional"
                and given.keywords.get("required", TRUE) == TRUE
                and "defaultValue" not in given.keywords
            )
            self.places[_PLACES[mark]].append(Field(literal(named) or slot.name, schema, required, slot.at, slot.name))
            if present(named) and literal(named) is None:
                self.extra = "open"
        elif "RequestBody" in marks or (not self.is_spring and marks.keys() <= _DESCRIPTIVE):
            self.body = schema
            self.needs_body = reader.given(marks, "RequestBody").keywords.get("required", TRUE) == TRUE
        elif kind in ("Pageable", "Sort"):
            self.places["query"] += [Field("page", INTEGER), Field("size", INTEGER), Field("sort", STRING)]
            self._accept_others()  # their names can be configured
        elif marks.keys() <= _DESCRIPTIVE and type(schema) is Scalar and schema != ANY:
            self.places["query"].append(Field(slot.name, schema, False, slot.at))
        elif (
            marks.keys() <= _DESCRIPTIVE
            and type(bound := self.run.expand(replace(reader, use="bound request").schema(written))) is Object
        ):
            self.places["query"] += bound.fields
            self._accept_others()  # nested properties are bound by dotted names
        elif kind not in _SUPPLIED and "AuthenticationPrincipal" not in marks:
            self._accept_others()

    def _accept_others(self) -> None:
        self.extra = "open" if self.extra == "open" else "accepted"
