"""What a Nest handler takes and returns: DTOs, with class-validator, class-transformer and the mapped types."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.schemas import (
    ANY,
    FILE,
    OPEN,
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
    NOTHING,
    RUNTIME,
    TRUE,
    Class,
    External,
    Function,
    Instance,
    Seq,
    Text,
    Value,
    items,
    join,
    literal,
    literals,
    present,
)
from seamline.rules.call import Call
from seamline.rules.context import Project
from seamline.rules.declarations import (
    Annotation,
    Slot,
    annotation,
    annotations_of,
    fields,
    header_frame,
    parameters,
    real_files,
)
from seamline.rules.schemas.handlers import answer, status_of
from seamline.rules.schemas.library import (
    FieldContext,
    Operation,
    SchemaLibrary,
    class_name,
    field_run,
    schema_in,
    schema_value,
)
from seamline.rules.schemas.literals import described
from seamline.rules.schemas.typescript import TypeReader, declared_schema, intersection, reshaped
from seamline.semantics.users import mentions
from seamline.syntax import ir

library = SchemaLibrary("typescript")
_COMMON, _VALIDATOR = "@nestjs/common.", "class-validator."
_MAPPERS = ("@nestjs/swagger", "@nestjs/mapped-types")
_MAX_BASES = 8
_MAPPED = {"PartialType": "partial", "PickType": "pick", "OmitType": "omit"}
_EXCUSES = ("IsOptional", "ValidateIf", "Transform", "IsEmpty")
_ALLOWS_ABSENCE = ("Allow", "ValidateNested", "Validate", "NotEquals", "IsNotIn")


@library.contracts
def contract(run: FieldContext, operation: Operation) -> Contract | None:
    handler = operation.function(run)
    if operation.framework != "NestJS" or handler is None:
        return None
    parts: dict[str, list[Schema]] = {"Param": [], "Query": [], "Body": []}
    encoding: Encoding = "json"
    decorators = {one.path.rpartition(".")[2]: one for one in annotations_of(run, handler)}
    has_reply = False
    for slot in parameters(run, handler):
        for marker in slot.annotations():
            name = marker.path.removeprefix(_COMMON)
            if name in parts:
                parts[name].append(_parameter_schema(run, slot, marker))
            elif name in ("UploadedFile", "UploadedFiles"):
                encoding = "multipart"
                parts["Body"].append(Object(tuple(Field(name, FILE) for name in _file_fields(run, handler)), "open"))
            elif name in ("Req", "Request") or type(marker.callee) is not External:  # it may read any key
                for place in ("Query", "Body"):
                    parts[place].append(Object((), "accepted"))
            has_reply |= name in ("Res", "Response")
    body, query_schema, path = (_merged(run, parts[place]) for place in ("Body", "Query", "Param"))
    if (
        type(whole := run.expand(query_schema)) is Object
        and whole.extra == "ignored"
        and real_files(run.project, "typescript", "NestInterceptor", "CanActivate", "NestMiddleware")
    ):
        query_schema = replace(whole, extra="accepted")  # these see the request too
    code = status_of(decorators["HttpCode"].argument(0)) if "HttpCode" in decorators else None
    response, is_enforced, documented = (ANY, False, None) if has_reply else _response(run, handler, decorators)
    needs_body = type(taken := run.expand(body)) is Object and any(field.required for field in taken.fields)
    return Contract(
        path if type(path) is Object else OPEN, query_schema, OPEN, body, encoding, needs_body, response,
        code or (201 if operation.method == "POST" else 200), is_enforced, _credential(run, handler), documented,
    )  # fmt: skip


def _file_fields(run: FieldContext, handler: Function) -> Iterator[str]:
    for node in (node for decorator in run.node_of(handler).decorators for node in ir.walk(decorator)):
        match node:
            case ir.Call(callee=ir.Name(id="FileInterceptor" | "FilesInterceptor"), args=(ir.Str(value=name), *_)):
                yield name


def _credential(run: FieldContext, handler: Function) -> Credential | None:
    """Swagger's `@ApiBearerAuth`, or Passport's guard with its JWT strategy."""
    holders: list[ir.Func | ir.ClassDef] = [
        run.node_of(handler),
        *([run.info(handler.owner).node] if handler.owner else []),
    ]
    for node in (node for holder in holders for decorator in holder.decorators for node in ir.walk(decorator)):
        match node:
            case ir.Name(id="ApiBearerAuth") | ir.Call(callee=ir.Name(id="AuthGuard"), args=(ir.Str(value="jwt"),)):
                return Credential("header", "Authorization", "Bearer")
    return None


def _parameter_schema(run: FieldContext, slot: Slot, marker: Annotation) -> Schema:
    written, name = slot.node.type, literal(marker.argument(0))
    declared = TypeReader(run, slot.at).schema(written)
    if name:  # nothing checks that it is there
        key = marker.arguments[0]
        return Object((Field(name, declared, at=key.parts[0].at if type(key) is Text else slot.at),))
    if piped := next(filter(None, map(_piped_schema, marker.arguments)), None):
        return piped
    cls = slot.declared()
    if type(cls) is Class and run.info(cls).node.kind == "class":
        return _dto_schema(cls)
    unchecked = run.expand(declared)
    return replace(unchecked, extra="open") if type(unchecked) is Object else ANY


def _piped_schema(pipe: Value) -> Schema | None:
    """The zod schema that a project's own validation pipe was made with."""
    return next(filter(None, map(schema_in, pipe.fields.values())), None) if type(pipe) is Instance else None


def _merged(run: FieldContext, parts: list[Schema]) -> Schema:
    if len(parts) == 1:
        return parts[0]
    extras = {whole.extra for part in parts if type(whole := run.expand(part)) is Object}
    merged = intersection(run, parts)
    return (
        merged
        if merged.is_open
        else replace(
            merged, extra="rejected" if "rejected" in extras else "accepted" if "accepted" in extras else "ignored"
        )
    )


# DTOs


def _dto_schema(cls: Class) -> Named:
    return Named(class_name(cls), cls.at, _read_dto, (cls,))


@query
def _validation(project: Project) -> Extra | None:
    """What the global `ValidationPipe` does with other keys. None if there is no such pipe, or they differ."""
    policies: set[Extra] = set()
    for file in real_files(project, "typescript", "useGlobalPipes", "APP_PIPE"):
        for user in mentions(project, file, "ValidationPipe"):
            entries = (node for node in ir.walk(project.unit(file, user.unit)) if type(node) is ir.Entry)
            on = {
                entry.key.value
                for entry in entries
                if type(entry.key) is ir.Str and getattr(entry.value, "value", True) is not False
            }
            if on & {"skipMissingProperties", "skipUndefinedProperties", "groups"}:
                return None
            policies.add(
                "accepted" if "whitelist" not in on else "rejected" if "forbidNonWhitelisted" in on else "ignored"
            )
    return policies.pop() if len(policies) == 1 else None


def _read_dto(run: FieldContext, cls: Class) -> Schema:
    info, extra = run.info(cls), _validation(run.project)
    inherited = [_base_schema(run, run.type_of(base, header_frame(run, cls))) for base in info.node.bases]
    own = [_dto_field(run, slot, extra) for slot in fields(run, cls) if "static" not in slot.node.modifiers]
    if len(inherited) == 1 and not own and type(inherited[0]) is not Named:
        return inherited[0]
    whole = intersection(run, [*inherited, Object(tuple(own))])
    return replace(whole, extra="open" if whole.is_open or extra is None else extra)


def _base_schema(run: FieldContext, base: Value) -> Schema:
    return _dto_schema(base) if type(base) is Class else schema_in(base) or ANY


def _dto_field(run: FieldContext, slot: Slot, extra: Extra | None) -> Field:
    assert type(slot.node) is ir.Assign
    field, marks = TypeReader(run, slot.at).field(slot.node), slot.annotations()
    by_name = {mark.path.rpartition(".")[2]: mark for mark in marks}
    checks = [
        mark
        for mark in marks
        if mark.path.startswith(_VALIDATOR) and mark.path.removeprefix(_VALIDATOR) not in _ALLOWS_ABSENCE
    ]
    is_excused = by_name.keys() & {*_EXCUSES, ""} or any(
        "groups" in run.merged(*mark.arguments).fields for mark in checks
    )
    required = bool(checks) and not is_excused and slot.written is None
    name = literal(run.merged(*by_name["Expose"].arguments).fields.get("name")) if "Expose" in by_name else None
    schema = _unchecked(run, field.schema)
    if (
        "ValidateNested" in by_name
        and "Type" in by_name
        and type(nested := run.call(by_name["Type"].argument(0))) is Class
    ):
        schema = ListOf(_dto_schema(nested)) if type(field.schema) is ListOf else _dto_schema(nested)
    return replace(
        field,
        name=name or field.name,
        attribute=field.name,
        schema=schema,
        required=required if extra else field.required,
    )


def _unchecked(run: FieldContext, schema: Schema) -> Schema:
    """A nested object that nothing validates may hold anything."""
    inner = schema.item if type(schema) is ListOf else schema
    is_plain = all(type(run.expand(option)) is Scalar for option in alternatives(run.expand(inner)))
    return schema if is_plain else one_of((schema, ANY))


@library.method(_MAPPERS, *_MAPPED, "IntersectionType")
def mapped_type(call: Call) -> Value:
    run = field_run(call)
    if call.name == "IntersectionType":
        return schema_value(run, _merged(run, [_base_schema(run, base) for base in call.arguments]))
    return schema_value(run, _mapped(call.name, run.expand(_base_schema(run, call.argument(0))), call.argument(1)))


def _mapped(mapping: str, whole: Schema, keys: Value) -> Schema:
    names = () if mapping == "PartialType" else literals(keys) if type(keys) is Seq and keys.more is None else None
    return reshaped(whole, _MAPPED[mapping], names)


# Responses


@library.method("class-transformer", "plainToClass", "plainToInstance")
def transformed(call: Call) -> Value:
    """With `excludeExtraneousValues`, the result has just the exposed fields."""
    run, cls = field_run(call), call.argument(0)
    if type(cls) is not Class or run.merged(call.argument(2)).fields.get("excludeExtraneousValues") != TRUE:
        return RUNTIME
    exposed = _exposed(run, cls)
    result = described(run, exposed.fields, RUNTIME if exposed.is_open else None)
    return run.seq((), result) if type(call.argument(1)) is Seq else result


def _exposed(run: FieldContext, cls: Value, depth: int = 0) -> Object:
    if type(cls) is not Class or depth > _MAX_BASES:
        return OPEN
    frame, own, inherited = header_frame(run, cls), list[Field](), list[Schema]()
    for base in run.info(cls).node.bases:
        if type(base) is ir.Call:
            inherited.append(_exposed_by_mapping(run, annotation(run, base, frame), depth + 1))
        else:
            inherited.append(_exposed(run, run.type_of(base, frame), depth + 1))
    for slot in fields(run, cls):
        is_exposed = slot.written or any(mark.path.endswith(".Expose") for mark in slot.annotations())
        if type(slot.node) is ir.Assign and is_exposed:
            field = TypeReader(run, slot.at).field(slot.node)
            own.append(replace(field, schema=_unchecked(run, field.schema)))
    has_getters = any(run.node_of(method).decorators for _, method in run.methods(cls))
    return intersection(run, [*inherited, Object(tuple(own), "open" if has_getters else "ignored")])


def _exposed_by_mapping(run: FieldContext, mapping: Annotation, depth: int) -> Schema:
    """A mapped type exposes what the class that it is made from does."""
    package, _, name = mapping.path.rpartition(".")
    if package not in _MAPPERS or name not in (*_MAPPED, "IntersectionType"):
        return OPEN
    if name == "IntersectionType":
        return intersection(run, [_exposed(run, one, depth) for one in mapping.arguments])
    return _mapped(name, _exposed(run, mapping.argument(0), depth), mapping.argument(1))


def _response(
    run: FieldContext, handler: Function, decorators: dict[str, Annotation]
) -> tuple[Schema, bool, Schema | None]:
    """A declared type only documents: the value may have more. What the handler builds is sent as it is."""
    returned, outcome = run.observe(handler.at, lambda inner: inner.enter(inner.bound(handler), (), {}, RUNTIME))
    built = answer(run, join(present(returned) or [RUNTIME]), NOTHING, handler.at)
    schema = built.schema if built else ANY
    is_known = all(option not in (ANY, ListOf(ANY), MapOf(ANY)) for option in alternatives(schema))
    written = run.node_of(handler).returns
    declared = [*_documented(run, decorators), *([TypeReader(run, handler.at).schema(written)] if written else [])]
    if not is_known and declared:
        return declared[0], False, None
    documented = next((one for one in declared if run.expand(one) not in (ANY, MapOf(ANY), ListOf(ANY))), None)
    return schema, not outcome.exhausted and not _reshapes_responses(run.project), documented


def _documented(run: FieldContext, decorators: dict[str, Annotation]) -> Iterator[Schema]:
    for name in ("ApiOkResponse", "ApiCreatedResponse", "ApiResponse"):
        given = run.merged(*decorators[name].arguments).fields if name in decorators else {}
        for cls in items(given.get("type")) if (status_of(given.get("status", NOTHING)) or 200) < 300 else ():
            if type(cls) is Class:
                schema = declared_schema(cls.at, class_name(cls))
                yield ListOf(schema) if type(given["type"]) is Seq or given.get("isArray") == TRUE else schema


@query
def _reshapes_responses(project: Project) -> bool:
    """Whether the project has an interceptor that maps what handlers return."""
    return any(mentions(project, file, "map") for file in real_files(project, "typescript", "NestInterceptor"))
