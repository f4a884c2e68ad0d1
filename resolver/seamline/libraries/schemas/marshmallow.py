"""marshmallow's schemas, also under the names that webargs, APIFlask and Flask-Marshmallow give them."""

from __future__ import annotations

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.classes import is_named
from seamline.domain.schemas import (
    ANY,
    BOOLEAN,
    FILE,
    INTEGER,
    NULL,
    NUMBER,
    STRING,
    Extra,
    Field,
    ListOf,
    MapOf,
    Named,
    Object,
    Scalar,
    Schema,
    one_of,
)
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    TRUE,
    Choice,
    Class,
    Function,
    Handle,
    Instance,
    Record,
    Seq,
    Unknown,
    Value,
    join,
    literal,
    literals,
    present,
)
from seamline.libraries.orms.flask_marshmallow import EXTENSION
from seamline.libraries.schemas.sqlalchemy import mapped_columns
from seamline.rules.call import Call
from seamline.rules.declarations import classes_in, fields, real_files
from seamline.rules.routers import library_of
from seamline.rules.schemas.handlers import made_response, validate
from seamline.rules.schemas.library import FieldContext, SchemaLibrary, class_name, field_run
from seamline.rules.schemas.literals import DESCRIBED, key_places, written_keys

_OF_MODELS = tuple(
    f"{holder}.SQLAlchemy{kind}Schema"
    for holder in ("marshmallow_sqlalchemy", "flask_marshmallow.sqla", EXTENSION)
    for kind in ("", "Auto")
)
_SCHEMAS = (*(f"{one}.Schema" for one in ("marshmallow", "apiflask", "flask_marshmallow", EXTENSION)), *_OF_MODELS)
_FIELD_HOLDERS = ("marshmallow.fields", "webargs.fields", "apiflask.fields", "flask_marshmallow.fields", EXTENSION)
_FIELD = "marshmallow.<field>"
_TYPES: dict[str, Schema] = {
    **dict.fromkeys(("String", "Str", "URLFor", "AbsoluteURLFor"), STRING),
    **dict.fromkeys(("Integer", "Int"), INTEGER),
    **dict.fromkeys(("Float", "Number", "Decimal", "TimeDelta"), NUMBER),
    **dict.fromkeys(("Boolean", "Bool"), BOOLEAN),
    **dict.fromkeys(("DateTime", "AwareDateTime", "NaiveDateTime"), Scalar("string", "date-time")),
    **dict.fromkeys(("URL", "Url"), Scalar("string", "uri")),
    **dict.fromkeys(("Dict", "Mapping", "Hyperlinks"), MapOf(ANY)),
    **dict.fromkeys(("Field", "Raw", "Enum", "Time", "Tuple", "Pluck", "Constant", "IP", "auto_field"), ANY),
    **dict.fromkeys(("Nested", "List", "DelimitedList", "Method", "Function"), ANY),
    "Date": Scalar("string", "date"),
    "Email": Scalar("string", "email"),
    "UUID": Scalar("string", "uuid"),
    "File": FILE,
}
_EXTRAS: dict[str, Extra] = {"raise": "rejected", "exclude": "ignored", "include": "accepted"}
_CHANGES_FIELDS = {"__init__", "on_bind_field", "OPTIONS_CLASS"}
_INSTANCE_OPTIONS = ("only", "exclude", "many", "partial", "unknown", "load_only", "dump_only")

library = SchemaLibrary("python", rereads=("marshmallow", "webargs.fields", "apiflask.fields"), remakes=_SCHEMAS)


@library.method(_FIELD_HOLDERS, *_TYPES)
@library.function("marshmallow_sqlalchemy.auto_field", "marshmallow_sqlalchemy.fields.Nested")
def make_field(call: Call) -> Value:
    given = {"<inner>": call.argument(0, "nested"), "<second>": call.argument(1, "deserialize")}
    return call.run.new_handle(_FIELD, {"data_key": call.keyword("data_key"), **call.keywords, **given}, call.name)


@library.function(*_SCHEMAS)
def make_schema(call: Call) -> Value:
    return call.run.new_handle(call.path, {f"<{name}>": call.keyword(name) for name in _INSTANCE_OPTIONS})


@library.method(_SCHEMAS, "load", "validate")
def load(call: Call) -> Value:
    validate(call, call.argument(0, "data"), schema_of(field_run(call), call.this, True, call.keywords))
    return RUNTIME


@library.method(_SCHEMAS, "dump", "jsonify")
def dump(call: Call) -> Value:
    dumped = call.run.new_handle(DESCRIBED, {}, Field("", schema_of(field_run(call), call.this, False, call.keywords)))
    return dumped if call.name == "dump" else made_response(call, dumped, NOTHING)


def is_schema(run: FieldContext, value: Value) -> bool:
    cls = value.cls if type(value) is Instance else value
    return type(cls) is Class and not set(_SCHEMAS).isdisjoint(run.info(cls).externals)


def schema_of(run: FieldContext, given: Value, is_request: bool, overrides: dict[str, Value]) -> Schema:
    """Of a schema's class or instance. `overrides` are the options of one call, or of the field that nests it."""
    cls = given.cls if type(given) is Instance else given
    if type(cls) is not Class or not is_schema(run, cls):
        return ANY
    state = given.native if type(given) is Instance else Handle("", {}, None, None)
    if type(state) is not Handle:
        return ANY
    settings = {name.strip("<>"): value for name, value in state.fields.items() if present(value)} | overrides
    many = settings.get("many") or _meta(run, cls, "many")
    named = Named(class_name(cls) + "Request" * is_request, cls.at, _read_schema, (cls, is_request))
    chosen = {name: settings[name] for name in _INSTANCE_OPTIONS if name != "many" and name in settings}
    schema = _narrowed(run.expand(named), chosen, is_request) if chosen else named
    return ListOf(schema) if many == TRUE else schema if many in (FALSE, NOTHING) else ANY


def _meta(run: FieldContext, cls: Class, name: str) -> Value:
    meta = run.member(cls, "Meta") if run.declaration(cls, "Meta") else NOTHING
    return run.member(meta, name) if type(meta) is Class and run.declaration(meta, name) else NOTHING


def _read_schema(run: FieldContext, cls: Class, is_request: bool) -> Schema:
    info, declared = run.info(cls), _generated(run, cls)
    for slot in (slot for holder in reversed(info.lineage) for slot in fields(run, holder)):
        declared[slot.name] = _field(run, slot.name, slot.value(), slot.at, is_request)
    listed = _meta(run, cls, "fields")
    names = literals(listed) if present(listed) else [*declared, *literals(_meta(run, cls, "additional"))]
    kept = list(filter(None, (declared.get(name, Field(name, ANY)) for name in dict.fromkeys(names))))
    is_generated = any(base.endswith("AutoSchema") for base in info.externals)
    is_listed = _is_names(listed) if present(listed) else not is_generated and not present(_meta(run, cls, "include"))
    is_closed = is_listed and all(one.name for one in kept) and not _is_reshaped(run, cls, is_request)
    whole = Object(tuple(one for one in kept if one.name), "rejected" if is_closed else "open")
    options = {name: _meta(run, cls, name) for name in ("exclude", "load_only", "dump_only", "unknown")}
    return _narrowed(whole, {name: value for name, value in options.items() if present(value)}, is_request)


def _generated(run: FieldContext, cls: Class) -> dict[str, Field | None]:
    """The columns of an automatic schema. Which it leaves out or requires is not worked out, so it stays open."""
    model = _meta(run, cls, "model")
    if type(model) is not Class or not any(base.endswith("AutoSchema") for base in run.info(cls).externals):
        return {}
    columns = mapped_columns(run, model)
    return {one.attribute: Field(one.attribute, one.schema, at=one.at, column=one.at) for one in columns}


def _is_names(value: Value) -> bool:
    return type(value) is Seq and all("." not in (literal(one) or ".") for one in value.every)


def _is_reshaped(run: FieldContext, cls: Class, is_request: bool) -> bool:
    """Whether a base, a hook or an override may change which keys there are."""
    info = run.info(cls)
    own = _CHANGES_FIELDS | ({"load", "_deserialize"} if is_request else {"dump", "_serialize"})
    hook = "pre_load" if is_request else "post_dump"
    methods = [method for holder in info.lineage for _, method in run.methods(holder)]
    return (
        any(base not in _SCHEMAS and not base.startswith(("typing.", "builtins.")) for base in info.externals)
        or any(type(base) is Unknown for holder in info.lineage for base in run.info(holder).bases)
        or any(run.declaration(cls, name) for name in own)
        or any(run.info(holder).node.decorators for holder in info.lineage)
        or any(is_named(one, hook) for method in methods for one in run.node_of(method).decorators)
        or (is_request and any(run.mentions(method, "pass_original") for method in methods))
    )


def _narrowed(whole: Schema, options: dict[str, Value], is_request: bool) -> Schema:
    """Under `only`, `exclude` and their kin. A name with a dot in it reaches into a nested schema, and is not read."""
    if type(whole) is not Object:
        return whole
    dropping = [options[name] for name in ("exclude", "dump_only" if is_request else "load_only") if name in options]
    only, partial = options.get("only"), options.get("partial", FALSE)
    if not all(map(_is_names, (*dropping, *filter(None, [only])))):
        return ANY
    dropped = {name for one in dropping for name in literals(one)}
    chosen = (one for one in whole.fields if only is None or one.source_name in literals(only))
    kept = [one for one in chosen if one.source_name not in dropped]
    if partial != FALSE and is_request:
        excused = literals(partial) if _is_names(partial) else None
        kept = [_excused(one) if excused is None or one.source_name in excused else one for one in kept]
    policy = options.get("unknown")
    stated = (literal(policy) or library_of(policy).rpartition(".")[2]).lower() if policy else ""
    extra = whole.extra if whole.is_open else _EXTRAS.get(stated, "open") if policy else whole.extra
    return Object(tuple(kept), extra if is_request or whole.is_open else "ignored")


def _excused(field: Field) -> Field:
    """`partial` also reaches the nested schemas."""
    return replace(field, required=False, schema=field.schema if type(field.schema) is Scalar else ANY)


def _field(run: FieldContext, name: str, value: Value, at: Anchor | None, is_request: bool) -> Field | None:
    """None if it is no field in this direction. The name is empty if it cannot be worked out."""
    made = value.native if type(value) is Instance else value
    if type(made) is not Handle or made.kind != _FIELD:
        return Field("", ANY) if isinstance(value, Unknown | Choice | Instance) else None
    given = made.fields
    is_computed = made.state in ("Method", "Function") and not present(given.get("<second>"))
    is_linked = made.state in ("URLFor", "AbsoluteURLFor", "Hyperlinks")
    skipped = given.get("dump_only" if is_request else "load_only", FALSE)
    if skipped == TRUE or (is_request and (is_computed or is_linked)):
        return None
    keys = [key for name in ("data_key", "load_from" if is_request else "dump_to") for key in present(given.get(name))]
    schema = ANY if type(value) is Instance else _value_schema(run, made, is_request)
    schema = one_of((schema, NULL)) if given.get("allow_none") == TRUE else schema
    required = given.get("required") == TRUE and skipped == FALSE if is_request else True
    return Field(literal(join(keys)) or "" if keys else name, schema, required, at, name)


def _value_schema(run: FieldContext, made: Handle, is_request: bool) -> Schema:
    inner = made.fields.get("<inner>", NOTHING)
    if made.state in ("List", "DelimitedList"):
        is_field = type(inner) is Handle and inner.kind == _FIELD
        return ListOf(_value_schema(run, inner, is_request) if type(inner) is Handle and is_field else ANY)
    if made.state != "Nested":
        return _TYPES[made.state]
    if type(inner) is Function:
        inner = run.call(inner)
    elif written := literal(inner):  # marshmallow's registry goes by the class's name
        name = written.rpartition(".")[2]
        classes = (one for file in real_files(run.project, "python", name) for one in classes_in(run.project, file))
        found = [one for one in classes if class_name(one) == name and is_schema(run, one)]
        inner = found[0] if len(found) == 1 else RUNTIME
    overrides = {name: value for name, value in made.fields.items() if name in ("only", "exclude", "many", "unknown")}
    return schema_of(run, inner, is_request, overrides)


def schema_of_dict(run: FieldContext, given: Record, at: Anchor, overrides: dict[str, Value]) -> Schema:
    """Of the dict of fields that webargs takes in place of a schema."""
    places = key_places(given, written_keys(run.project, at))
    made = [_field(run, name, value, places.get(name), True) for name, value in given.fields.items()]
    is_closed = given.rest is None and all(one.name for one in made if one)
    whole = Object(tuple(one for one in made if one and one.name), "rejected" if is_closed else "open")
    return _narrowed(whole, overrides, True)
