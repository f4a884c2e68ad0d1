"""Python's annotations as schemas: Pydantic's and SQLModel's models, dataclasses, `TypedDict` and enums."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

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
    Field,
    ListOf,
    MapOf,
    Named,
    Object,
    Scalar,
    Schema,
    alternatives,
    constant,
    one_of,
)
from seamline.domain.values import (
    FALSE,
    RUNTIME,
    TRUE,
    Applied,
    Choice,
    Class,
    Const,
    External,
    Handle,
    Piece,
    Text,
    Unknown,
    Value,
    literal,
)
from seamline.libraries.schemas.ninja_models import MODEL_SCHEMAS, generated_fields
from seamline.libraries.schemas.pydantic_options import (
    FIELD,
    Options,
    field_options,
    is_ellipsis,
    is_marker,
    model_options,
    wire_names,
)
from seamline.rules.call import Call
from seamline.rules.declarations import Slot, annotations_of, fields, header_frame
from seamline.rules.schemas.library import FieldContext, SchemaLibrary, class_name
from seamline.syntax import ir

library = SchemaLibrary("python", rereads=("typing", "pydantic"))

Direction = Literal["request", "response", "response by attribute"]
Bindings = tuple[tuple[str, Schema], ...]  # what each type variable stands for

_VARIABLE = "<variable>."
_MAX_DEPTH = 12
# The tables below go by last name: the standard library, `typing_extensions` and Pydantic agree on these.
_MODEL_BASES = frozenset({"BaseModel", "BaseSettings", "GenericModel", "SQLModel", "TypedDict", "Schema"})
_MODEL_BASES |= {"FilterSchema", "ModelSchema"}
_EMPTY_BASES = frozenset({"Generic", "ABC", "object", "Protocol"})
_WRAPPERS = frozenset({"Annotated", "Required", "NotRequired", "ReadOnly", "Final", "SkipJsonSchema", "SkipValidation"})
_WRAPPERS |= {"SerializeAsAny", "Mapped", "InstanceOf", "Awaitable"}
_LISTS = frozenset(
    {"list", "List", "set", "Set", "frozenset", "FrozenSet", "Sequence", "Iterable", "Collection", "deque"}
)
_MAPS = frozenset({"dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "OrderedDict"})
_SCALARS: dict[str, Schema] = {
    **dict.fromkeys(("str", "StrictStr", "SecretStr", "bytes", "Path", "Decimal"), STRING),
    **dict.fromkeys(("int", "StrictInt", "PositiveInt", "NonNegativeInt", "NegativeInt", "NonPositiveInt"), INTEGER),
    **dict.fromkeys(("float", "StrictFloat", "PositiveFloat", "NonNegativeFloat", "FiniteFloat"), NUMBER),
    **dict.fromkeys(("bool", "StrictBool"), BOOLEAN),
    **dict.fromkeys(("UUID", "UUID1", "UUID4", "UUID5", "UUID7"), Scalar("string", "uuid")),
    **dict.fromkeys(("datetime", "DateTime", "AwareDatetime", "NaiveDatetime"), Scalar("string", "date-time")),
    **dict.fromkeys(("date", "PastDate", "FutureDate"), Scalar("string", "date")),
    **dict.fromkeys(("AnyUrl", "HttpUrl", "AnyHttpUrl"), Scalar("string", "uri")),
    "time": Scalar("string", "time"),
    "timedelta": Scalar("string", "duration"),
    "EmailStr": Scalar("string", "email"),
    "UploadFile": FILE,
    "UploadedFile": FILE,
}
_ENUM_BASES = frozenset({"Enum", "StrEnum", "IntEnum", "TextChoices", "IntegerChoices"})
_INSPECTORS = ("isinstance", "hasattr", "getattr", "setattr")  # none of them touches a dict's keys
_TAKES_ANY_INPUT = ("__init__", "model_validate", "__get_pydantic_core_schema__", "__get_validators__")


@library.function("typing.TypeVar", "typing_extensions.TypeVar")
def type_variable(call: Call) -> Value:
    return External(_VARIABLE + (literal(call.argument(0)) or ""))


@library.function("typing.NewType", "typing.TypeAliasType", "typing_extensions.TypeAliasType")
def aliased_type(call: Call) -> Value:
    return call.argument(1)


@library.method("pydantic", "constr", "conint", "confloat", "condecimal", "conlist", "conset")
def constrained_type(call: Call) -> Value:
    plain = External("builtins." + call.name.removeprefix("con").replace("decimal", "float"))
    return Applied(plain, (call.argument(0, "item_type"),)) if call.name in ("conlist", "conset") else plain


def last_name(value: Value) -> str:
    """Of a library's type, with or without type arguments; empty for anything else."""
    value = value.generic if type(value) is Applied else value
    return value.path.rpartition(".")[2] if type(value) is External else ""


def unwrap(annotation: Value) -> tuple[Value, list[Value]]:
    """The type inside `Annotated` and its kin, and the metadata and wrappers around it, innermost first."""
    metadata: list[Value] = []
    while type(annotation) is Applied and annotation.arguments and last_name(annotation) in _WRAPPERS:
        metadata[:0] = (*annotation.arguments[1:], annotation.generic)
        annotation = annotation.arguments[0]
    return annotation, metadata


def is_model(run: FieldContext, cls: Class) -> bool:
    info = run.info(cls)
    if any(base.rpartition(".")[2] in (*_MODEL_BASES, "RootModel") for base in info.externals):
        return True
    return any(is_named(decorator, "dataclass") for one in info.lineage for decorator in run.info(one).node.decorators)


class TypeReader(Struct):
    """Reads annotations for one direction, inside a class whose type variables have these bindings."""

    run: FieldContext
    direction: Direction
    bindings: Bindings = ()

    def schema(self, annotation: Value, depth: int = 0) -> Schema:
        annotation = unwrap(annotation)[0] if depth < _MAX_DEPTH else RUNTIME
        match annotation:
            case Const(value=None):
                return NULL
            case Class():
                return self._class(annotation, ())
            case Choice():
                return one_of(self.schema(option, depth + 1) for option in annotation.options)
            case Text(parts=(Piece(at=Anchor() as at) as piece,)):  # a forward reference
                quoted = self.run.type_of(ir.Str(at.node, piece.text), self.run.frame_at(at))
                return self.schema(quoted, depth + 1)
            case Applied():
                return self._applied(annotation, depth + 1)
            case External():
                name = last_name(annotation)
                plain = ListOf(ANY) if name in (*_LISTS, "tuple") else MapOf(ANY) if name in _MAPS else ANY
                return dict(self.bindings).get(name) or _SCALARS.get(name, plain)
        return ANY

    def _applied(self, annotation: Applied, depth: int) -> Schema:
        name, generic = last_name(annotation), annotation.generic
        if name == "Literal":
            return one_of(map(_literal_schema, annotation.arguments))
        arguments = tuple(self.schema(argument, depth) for argument in annotation.arguments) or (ANY,)
        if type(generic) is Class:
            return self._class(generic, arguments)
        if type(generic) is Applied:  # a generic alias
            bound = zip(dict.fromkeys(_variables(generic)), arguments, strict=False)
            return TypeReader(self.run, self.direction, tuple(bound)).schema(generic, depth)
        if name in ("Union", "Optional"):
            return one_of((*arguments, NULL) if name == "Optional" else arguments)
        if name in _LISTS or name in ("tuple", "Tuple"):
            return ListOf(arguments[0] if arguments[1:] in ((), (ANY,)) else one_of(arguments))
        return MapOf(arguments[-1]) if name in _MAPS else ANY

    def _class(self, cls: Class, arguments: tuple[Schema, ...]) -> Schema:
        run = self.run
        bases = [base.rpartition(".")[2] for base in run.info(cls).externals]
        if _ENUM_BASES.intersection(bases):
            members = [_literal_schema(slot.value()) for slot in fields(run, cls) if not slot.name.startswith("_")]
            return one_of(members) if members and ANY not in members else STRING
        if is_model(run, cls):
            name = "_".join([class_name(cls), *(one.name for one in arguments if type(one) is Named)])
            return Named(name, cls.at, _read_model, (cls, arguments, self.direction))
        return next((_SCALARS[base] for base in bases if base in _SCALARS), ANY)


def _literal_schema(value: Value) -> Schema:
    if type(value) is Const:
        return constant(value.value)
    return ANY if (known := literal(value)) is None else constant(known)


def _variables(annotation: Value) -> Iterator[str]:
    """The type variables in an annotation. One declared in brackets reads as a built-in that does not exist."""
    if type(annotation) is Applied:
        for argument in annotation.arguments[: 1 if last_name(annotation) == "Annotated" else None]:
            yield from _variables(argument)
    elif type(annotation) is External:
        name = last_name(annotation)
        if annotation.path.startswith(_VARIABLE) or (annotation.path.startswith("builtins.") and name[0].isupper()):
            yield name


def _bases(run: FieldContext, cls: Class) -> list[Value]:
    frame = header_frame(run, cls)
    return [run.type_of(base, frame) for base in run.info(cls).node.bases if type(base) is not ir.Keyword]


def _readers(reader: TypeReader, cls: Class, arguments: tuple[Schema, ...], found: dict[Class, TypeReader]) -> None:
    """Add a reader for the class and each of its ancestors, with the type arguments that each is given."""
    run, bases = reader.run, _bases(reader.run, cls)
    declared = [ir.dotted(param.target) for param in run.info(cls).node.type_params]
    listed = [base for base in bases if last_name(base) == "Generic"] or bases
    variables = declared or dict.fromkeys(name for base in listed for name in _variables(base))
    own = found[cls] = TypeReader(run, reader.direction, tuple(zip(variables, arguments, strict=False)))
    for base in bases:
        parent = base.generic if type(base) is Applied else base
        if type(parent) is Class and parent not in found:
            _readers(own, parent, tuple(map(own.schema, base.arguments)) if type(base) is Applied else (), found)


def _read_model(run: FieldContext, cls: Class, arguments: tuple[Schema, ...], direction: Direction) -> Schema:
    info, config = run.info(cls), model_options(run, cls)
    readers: dict[Class, TypeReader] = {}
    _readers(TypeReader(run, direction), cls, arguments, readers)
    is_open = _is_open(run, cls, direction) or config.is_partial
    declared: dict[str, Field | None] = {}
    for holder in reversed(info.lineage):
        reader = readers.get(holder) or TypeReader(run, direction)
        for base in _bases(run, holder):
            if type(base) is Applied and last_name(base) == "RootModel":
                declared["root"] = Field("root", reader.schema(base.arguments[0]))
        declared.update(generated_fields(run, holder, by_alias=direction != "response by attribute"))
        is_total = model_options(run, holder).get("total") != FALSE
        for slot in fields(run, holder):
            if slot.node.type is not None and (not slot.name.startswith("_") or slot.name == "__root__"):
                declared[slot.name] = _declared_field(reader, slot, config, is_total)
        if direction != "request":
            declared.update(_computed_fields(reader, holder, config))
    is_root = any(base.endswith(".RootModel") for base in info.externals)
    if root := declared.get("root" if is_root else "__root__"):
        return root.schema
    kept = [field for field in declared.values() if field]
    extra = literal(config.get("extra")) or last_name(config.get("extra"))
    if is_open or (extra == "allow" and direction != "request") or any(not field.name for field in kept):
        return Object(tuple(field for field in kept if field.name), "open")
    return Object(tuple(kept), "rejected" if extra == "forbid" else "accepted" if extra == "allow" else "ignored")


def _declared_field(reader: TypeReader, slot: Slot, config: Options, is_total: bool) -> Field | None:
    """None if the annotation declares no field on the wire. The name is empty if it cannot be worked out."""
    annotation, metadata = unwrap(slot.declared())
    default, wrappers = slot.value(), set(map(last_name, metadata))
    is_relationship = type(default) is Handle and default.kind == FIELD and default.state == "Relationship"
    if last_name(annotation) in ("ClassVar", "InitVar", "KW_ONLY") or is_relationship:
        return None
    own = field_options([*metadata, default])
    if reader.direction != "request" and own.get("exclude") == TRUE:
        return None
    schema = reader.schema(annotation)
    has_default = own.has_default or (
        slot.written is not None and not is_marker(default) and not is_ellipsis(slot.written)
    )
    required = (is_total or "Required" in wrappers) and "NotRequired" not in wrappers and not has_default
    if reader.direction == "request" and config.get("table") == TRUE:  # SQLModel does not validate a table's model
        required = False
    if config.is_version_1 and (NULL in alternatives(schema) or schema == ANY):
        required = False
    names = (
        [slot.name]
        if reader.direction == "response by attribute"
        else wire_names(reader.run, slot.name, own, config, reader.direction == "request")
    )
    hidden = "SkipJsonSchema" in wrappers
    return Field(names[0], schema, required, slot.at, slot.name, tuple(names[1:]), hidden)


def _computed_fields(reader: TypeReader, holder: Class, config: Options) -> Iterator[tuple[str, Field]]:
    run = reader.run
    for name, method in run.methods(holder):
        node = run.node_of(method)
        if node.name and any(is_named(decorator, "computed_field") for decorator in node.decorators):
            own = Options({key: value for one in annotations_of(run, method) for key, value in one.keywords.items()})
            returned = run.type_of(node.returns, header_frame(run, method)) if node.returns else RUNTIME
            at = Anchor(method.at.file, method.at.unit, node.name.n)
            wire = name if reader.direction == "response by attribute" else wire_names(run, name, own, config, False)[0]
            hidden = "SkipJsonSchema" in map(last_name, unwrap(returned)[1])
            yield name, Field(wire, reader.schema(returned), True, at, name, hidden=hidden)


def _is_open(run: FieldContext, cls: Class, direction: Direction) -> bool:
    """Whether an unknown base may add fields, or the model's own code may reshape the whole."""
    info = run.info(cls)
    if any(base.rpartition(".")[2] not in _MODEL_BASES | _EMPTY_BASES for base in info.externals):
        return True
    if any(base.endswith(".ModelSchema") and base not in MODEL_SCHEMAS for base in info.externals):
        return True
    for holder in info.lineage:
        if any(type(base) is Unknown for base in run.info(holder).bases):
            return True
        if not all(is_named(one, "dataclass", "final", "total_ordering") for one in run.info(holder).node.decorators):
            return True
        for name, method in run.methods(holder):
            is_resolver = name.startswith("resolve_") and any(base.startswith("ninja.") for base in info.externals)
            if direction == "request" and (name in _TAKES_ANY_INPUT or is_resolver):
                return True
            node = run.node_of(method)
            if any(_reshapes(decorator, direction) for decorator in node.decorators) and not _only_inspects(node):
                return True
    return False


def _reshapes(decorator: ir.Node, direction: Direction) -> bool:
    if direction != "request":
        return is_named(decorator, "model_serializer")
    written = decorator.args if type(decorator) is ir.Call else ()
    settings = [
        one.value.value for one in written if type(one) is ir.Keyword and isinstance(one.value, ir.Str | ir.Lit)
    ]
    return is_named(decorator, "model_validator", "root_validator") and any(
        one in ("before", "wrap", True) for one in settings
    )


def _only_inspects(validator: ir.Func) -> bool:
    """Whether a validator returns its input with the keys that it had, and looks none of them up."""
    given = ir.dotted(validator.params[1].target) if len(validator.params) == 2 else ""
    nodes = [node for statement in validator.body for node in ir.walk(statement)]
    returned = [node.value for node in nodes if type(node) is ir.Return]
    inspected = [
        node.args[0] for node in nodes if type(node) is ir.Call and node.args and ir.dotted(node.callee) in _INSPECTORS
    ]
    uses = sum(ir.dotted(node) == given for node in nodes)
    only_returns_it = all(ir.dotted(value) == given for value in returned)
    return (
        bool(given and returned)
        and only_returns_it
        and uses == sum(ir.dotted(node) == given for node in (*returned, *inspected))
    )
