"""Java's classes and records as Jackson writes and reads them, with Bean Validation's required fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.frames import Frame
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
)
from seamline.domain.values import NOTHING, TRUE, Class, External, literal, literals
from seamline.libraries.wiring.java_modules import application_of
from seamline.libraries.wiring.java_properties import setting
from seamline.rules.context import Project
from seamline.rules.declarations import Annotation, annotation, fields, real_files, with_subclasses
from seamline.rules.schemas.library import FieldContext, class_name
from seamline.syntax import ir

# A bound request is filled from parameters, by Java's own names. Only a validated one has required fields.
Use = Literal["response", "request", "validated request", "bound request"]
Marks = dict[str, ir.Node]  # annotations, by their last name

_SCALARS: dict[str, Schema] = {
    **dict.fromkeys(("String", "char", "Character"), STRING),
    **dict.fromkeys(("int", "long", "short", "Integer", "Long", "Short", "BigInteger"), INTEGER),
    **dict.fromkeys(("double", "float", "Double", "Float", "BigDecimal"), NUMBER),
    **dict.fromkeys(("boolean", "Boolean"), BOOLEAN),
    **dict.fromkeys(
        ("Instant", "Date", "Timestamp", "LocalDateTime", "OffsetDateTime", "ZonedDateTime"),
        Scalar("string", "date-time"),
    ),
    **dict.fromkeys(("void", "Void"), NULL),
    **dict.fromkeys(("MultipartFile", "FilePart"), FILE),
    "LocalDate": Scalar("string", "date"),
    "UUID": Scalar("string", "uuid"),
}
_LISTS = frozenset({"List", "Set", "Collection", "Iterable", "ArrayList", "SortedSet", "Stream", "Flux", "Array"})
_WRAPPERS = frozenset(
    {
        "Optional",
        "ResponseEntity",
        "HttpEntity",
        "Mono",
        "Uni",
        "CompletableFuture",
        "CompletionStage",
        "Callable",
        "DeferredResult",
    }
)
_NOT_NULL = frozenset({"NotNull", "NotBlank", "NotEmpty"})
_RESHAPING = frozenset({"JsonAnyGetter", "JsonAnySetter", "JsonUnwrapped", "JsonValue", "JsonTypeInfo", "JsonSubTypes"})
_RESHAPING |= {
    "JsonCreator",
    "JsonAppend",
    "JsonIdentityInfo",
    "JsonFilter",
    "JsonGetter",
    "JsonSetter",
    "JsonIncludeProperties",
    "JSONField",
    "SerializedName",
}
_CUSTOM = frozenset({"JsonSerialize", "JsonDeserialize"})
_HARMLESS_BASES = ("java.lang.", "java.io.Serializable")
# Unlike the other strategies, snake case takes a run of capitals for one word: `theWWWSite` is `the_wwwsite`.
_SNAKE_WORD_STARTS = re.compile(r"(?<=[^A-Z_])(?=[A-Z])")
_WORD_STARTS = re.compile(r"(?<=[^A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][^A-Z])")
_STRATEGIES: dict[str, Callable[[str], str]] = {
    "snakecase": lambda name: _SNAKE_WORD_STARTS.sub("_", name.removeprefix("_")).lower(),
    "uppersnakecase": lambda name: _SNAKE_WORD_STARTS.sub("_", name.removeprefix("_")).upper(),
    "kebabcase": lambda name: _WORD_STARTS.sub("-", name).lower(),
    "lowerdotcase": lambda name: _WORD_STARTS.sub(".", name).lower(),
    "uppercamelcase": lambda name: name[:1].upper() + name[1:],
    "lowercamelcase": str,
    "lowercase": str.lower,
    "": str,
}
_STRATEGY_SETTINGS = ("spring.jackson.property-naming-strategy", "quarkus.jackson.property-naming-strategy")
_ACCESSOR = re.compile(r"(get|is|set)(?=.)([A-Z]*)(.*)")


def marks_of(decorators: ir.Nodes) -> Marks:
    return {ir.dotted(node.callee if type(node) is ir.Call else node).rpartition(".")[2]: node for node in decorators}


class TypeReader(Struct):
    """Reads the types that are written in a frame. `bindings` are for type variables."""

    run: FieldContext
    frame: Frame
    use: Use
    bindings: dict[str, Schema] = {}

    def schema(self, node: ir.Node | None) -> Schema:
        generic = node.obj if type(node) is ir.Index else node
        written = () if type(node) is not ir.Index else node.key.items if type(node.key) is ir.Items else (node.key,)
        name, arguments = ir.dotted(generic).rpartition(".")[2], tuple(map(self.schema, written))
        if name in self.bindings or generic is None or not name:
            return self.bindings.get(name, ANY)
        if type(cls := self.run.type_of(generic, self.frame)) is Class:
            return self.of_class(cls, arguments)
        first = arguments[0] if arguments else ANY
        if name in ("Page", "Slice"):
            return Object((Field("content", ListOf(first), True),), "open")
        if name.endswith("Map"):
            return MapOf(arguments[-1] if arguments else ANY)
        return first if name in _WRAPPERS else ListOf(first) if name in _LISTS else _SCALARS.get(name, ANY)

    def of_class(self, cls: Class, arguments: tuple[Schema, ...] = ()) -> Schema:
        node = self.run.info(cls).node
        if node.kind == "enum":
            constants = (
                slot.name
                for slot in fields(self.run, cls)
                if "static" in slot.node.modifiers and ir.dotted(slot.node.type) == class_name(cls)
            )
            is_custom = any(marks_of(self.run.node_of(method).decorators) for _, method in self.run.methods(cls))
            return (
                ANY
                if is_custom or "JsonFormat" in marks_of(node.decorators)
                else Scalar("string", "", tuple(constants))
            )
        name = "_".join([class_name(cls), *(one.name for one in arguments if type(one) is Named)])
        return Named(name, cls.at, _read_class, (cls, arguments, self.use)) if len(name) < 200 else ANY

    def given(self, marks: Marks, name: str) -> Annotation:
        return (
            annotation(self.run, marks[name], self.frame)
            if name in marks
            else Annotation(NOTHING, (), {}, self.frame.at(ir.Other(0, "")))
        )


class _Property(Struct):
    """One property, gathered from its field and its accessors."""

    reader: TypeReader
    type: ir.Node | None
    at: Anchor
    marks: Marks
    is_visible: bool
    has_initial_value: bool = False


def _read_class(run: FieldContext, cls: Class, arguments: tuple[Schema, ...], use: Use) -> Schema:
    info, properties, class_marks = run.info(cls), dict[str, _Property](), Marks()
    readers = dict(_readers(run, cls, arguments, use))
    is_open = any(not base.startswith(_HARMLESS_BASES) for base in info.externals)
    for holder in reversed(info.lineage):
        class_marks |= (own_marks := marks_of(run.info(holder).node.decorators))
        reader = readers.get(holder) or TypeReader(run, run.class_frame(holder), use)
        ignoring = reader.given(own_marks, "JsonIgnoreProperties")
        is_allowed = ignoring.keywords.get("allowGetters" if use == "response" else "allowSetters") == TRUE
        ignored = [] if is_allowed else literals(ignoring.argument(0, "value"))
        is_open |= _add_properties(reader, holder, own_marks, properties)
        for name in properties.keys() & ignored:
            properties[name].is_visible = False
    rename = _naming(readers[cls], cls, class_marks)
    is_open |= rename is None or bool(class_marks.keys() & {*_RESHAPING, *_CUSTOM, "JsonFormat"})
    is_open |= use == "response" and info.node.kind == "interface"
    for subclass in with_subclasses(run.project, [cls])[1:] if use == "response" else ():  # one may be returned instead
        added: dict[str, _Property] = {}
        is_open |= _add_properties(TypeReader(run, run.class_frame(subclass), use), subclass, {}, added)
        properties |= {name: replace(one, is_visible=False) for name, one in added.items() if name not in properties}
    built = tuple(_field(name, one, rename or str, use) for name, one in properties.items())
    shown = tuple(field for field in built if use != "response" or not _is_never_written(properties[field.source_name]))
    return Object(shown, "open" if is_open else "ignored")


def _readers(
    run: FieldContext, cls: Class, arguments: tuple[Schema, ...], use: Use, depth: int = 0
) -> Iterator[tuple[Class, TypeReader]]:
    """For the class and its superclasses, each with the type arguments that it is given."""
    node = run.info(cls).node
    variables = [ir.dotted(param.target) for param in node.type_params]
    bindings = dict.fromkeys(variables, ANY) | dict(zip(variables, arguments, strict=False))
    reader = TypeReader(run, run.class_frame(cls), use, dict(bindings))
    yield cls, reader
    for base in map(reader.schema, node.bases if depth < 8 else ()):
        if type(base) is Named and type(parent := base.key[0]) is Class and type(passed := base.key[1]) is tuple:
            yield from _readers(run, parent, passed, use, depth + 1)


def _add_properties(reader: TypeReader, holder: Class, class_marks: Marks, properties: dict[str, _Property]) -> bool:
    """Returns whether an annotation on a member reshapes the whole."""
    run, is_response = reader.run, reader.use == "response"
    generated = (
        {"Data", "Value", "Getter", "JsonAutoDetect"}
        if is_response
        else {"Data", "Value", "Setter", "Getter", "JsonAutoDetect"}
    )
    seen: set[str] = set()
    own_fields, kind = set[str](), run.info(holder).node.kind
    for slot in fields(run, holder):
        marks, modifiers = marks_of(slot.node.decorators), set(slot.node.modifiers)
        seen.update(marks)
        if "static" not in modifiers:
            is_visible = bool(
                modifiers & {"public", "component"} or generated & {*class_marks, *marks} or "JsonProperty" in marks
            )
            properties[slot.name] = _Property(
                reader, slot.node.type, slot.at, marks, is_visible, slot.written is not None
            )
            own_fields.update([slot.name] if generated & {*class_marks, *marks} else [])
    for name, method in run.methods(holder):
        node, accessor = run.node_of(method), _ACCESSOR.fullmatch(name)
        marks = marks_of(node.decorators)
        seen.update(marks)
        if "constructor" in node.modifiers and not is_response:
            for param in node.params:  # Jackson may choose it as the creator
                given = _Property(reader, param.type, replace(method.at, node=param.target.n), {}, False)
                properties.setdefault(ir.dotted(param.target), given)
                seen.update(["JsonCreator"] if "JsonProperty" in marks_of(param.decorators) else [])
        is_setter, returned = bool(accessor and accessor[1] == "set"), ir.dotted(node.returns)
        if "static" in node.modifiers or not node.name or len(node.params) != is_setter:
            continue
        if not is_setter and (returned == "void" or (name.startswith("is") and returned.lower() != "boolean")):
            accessor = None
        if name in properties and kind == "record":  # a component's own accessor
            accessor = None
        if accessor or "JsonProperty" in marks:
            own = accessor[2].lower() + accessor[3] if accessor else name
            at = Anchor(method.at.file, method.at.unit, node.name.n)
            known = properties.setdefault(
                own, _Property(reader, node.params[0].type if is_setter else node.returns, at, {}, False)
            )
            known.marks = known.marks | marks  # a setter's name holds for the response too
            is_found = "public" in node.modifiers or kind == "interface" or "JsonProperty" in marks
            known.is_visible |= not is_response if is_setter else is_found and (is_response or known.at != at)
    for name in sorted(own_fields):
        properties.setdefault(_lombok_name(name, properties[name].type), replace(properties[name], marks={}))
    return bool(seen & _RESHAPING)


def _lombok_name(field: str, written: ir.Node | None) -> str:
    """The property of a generated accessor: `open` for `boolean isOpen`, and in Jackson 2 `xcoord` for `xCoord`."""
    is_flag = ir.dotted(written) == "boolean" and re.match("is[A-Z]", field)
    stem = field[2:] if is_flag else field[:1].upper() + field[1:]
    return re.sub("^[A-Z]+", lambda capitals: capitals[0].lower(), stem)


def _naming(reader: TypeReader, cls: Class, marks: Marks) -> Callable[[str], str] | None:
    """None if the strategy cannot be read."""
    if reader.use == "bound request":
        return str
    stated = marks.get("JsonNaming")
    written = [
        ir.dotted(node).removesuffix(".class").rpartition(".")[2]
        for node in (stated.args if type(stated) is ir.Call else ())
    ]
    strategy = (
        "SnakeCase"
        if "JsonSnakeCase" in marks
        else written[0] or "?"
        if written
        else _default_strategy(reader.run.project, cls.at.file)
    )
    return _STRATEGIES.get(strategy.replace("_", "").removesuffix("Strategy").lower())


@query
def _default_strategy(project: Project, file: str) -> str:
    configured = setting(project, application_of(project, file), *_STRATEGY_SETTINGS)
    if configured is not None:
        return literal(configured) or "?"
    return "?" if real_files(project, "java", "setPropertyNamingStrategy", "propertyNamingStrategy") else ""


def _is_never_written(one: _Property) -> bool:
    return "JsonIgnore" in one.marks and "JsonProperty" not in one.marks


def _field(name: str, one: _Property, rename: Callable[[str], str], use: Use) -> Field:
    reader = one.reader
    stated = reader.given(one.marks if use != "bound request" else {}, "JsonProperty")
    access = stated.argument(None, "access")
    is_barred = type(access) is External and access.path.endswith("WRITE_ONLY" if use == "response" else "READ_ONLY")
    hidden = is_barred or not one.is_visible or _is_never_written(one)
    checks = [reader.given(one.marks, mark) for mark in _NOT_NULL & one.marks.keys()]
    is_primitive = ir.dotted(one.type).islower()
    is_checked = (
        use == "validated request" and any("groups" not in check.keywords for check in checks) and not is_primitive
    )
    inner = replace(reader, use="request") if use == "validated request" and "Valid" not in one.marks else reader
    schema = ANY if one.marks.keys() & _CUSTOM else inner.schema(one.type)
    aliases = tuple(literals(reader.given(one.marks, "JsonAlias").argument(0, "value"))) if use != "response" else ()
    required = use == "response" or (is_checked and not one.has_initial_value and not hidden)
    return Field(literal(stated.argument(0, "value")) or rename(name), schema, required, one.at, name, aliases, hidden)
