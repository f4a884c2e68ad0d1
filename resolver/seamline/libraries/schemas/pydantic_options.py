"""The options of Pydantic's fields and models, and the names on the wire that follow from them."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from seamline.domain.values import (
    NOTHING,
    TRUE,
    Choice,
    Class,
    External,
    Handle,
    Record,
    Text,
    Unknown,
    Value,
    is_nothing,
    items,
    literal,
    text,
)
from seamline.rules.call import Call
from seamline.rules.declarations import fields, header_frame
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.rules.schemas.naming import camel_case, pascal_case, snake_case
from seamline.syntax import ir

# SQLModel's paths are aliases of SQLAlchemy's.
library = SchemaLibrary("python", rereads=("sqlalchemy.Field",))
FIELD = "pydantic.<field>"
_ALIAS_CHOICES, _ALIAS_GENERATOR = "pydantic.AliasChoices", "pydantic.AliasGenerator"
_HAS_DEFAULT = "<has default>"
_GENERATORS = {
    **dict.fromkeys(("to_camel", "camelize", "to_lower_camel"), camel_case),
    **dict.fromkeys(("to_pascal", "pascalize"), pascal_case),
    **dict.fromkeys(("to_snake", "decamelize"), snake_case),
}
_BY_NAME = ("populate_by_name", "validate_by_name", "allow_population_by_field_name")
_VERSION_1_WORDS = ("orm_mode", "root_validator", "validator", "parse_obj", "from_orm", "update_forward_refs")
_VERSION_2_WORDS = ("model_config", "model_dump", "model_validate", "field_validator", "from_attributes")


class Options(Struct):
    """Keyword arguments, merged. `is_partial`: some could not be evaluated."""

    given: dict[str, Value]
    is_partial: bool = False
    is_version_1: bool = False

    def get(self, name: str) -> Value:
        return self.given.get(name, NOTHING)

    @property
    def has_default(self) -> bool:
        return _HAS_DEFAULT in self.given


@library.function("pydantic.Field", "pydantic.fields.Field", "pydantic.v1.Field", "dataclasses.field", "ninja.Field")
@library.function("sqlalchemy.Field", "sqlalchemy.Relationship")
def marker(call: Call) -> Value:
    """A handle that keeps the keywords. Its state is the called name: `Field`, or FastAPI's `Query` and its kin."""
    node = call.run.project.node(call.at)
    written = node.args if type(node) is ir.Call else ()
    says_required = any(is_ellipsis(one.value if type(one) is ir.Keyword else one) for one in written)
    is_given = call.arguments or call.rest or {"default", "default_factory"} & call.keywords.keys()
    default: dict[str, Value] = {_HAS_DEFAULT: TRUE} if is_given and not says_required else {}
    return call.run.new_handle(FIELD, call.keywords | default, call.name)


@library.function(_ALIAS_CHOICES, _ALIAS_GENERATOR)
def alias_rule(call: Call) -> Value:
    return call.run.new_handle(call.path, {**call.keywords, "<names>": call.run.seq(call.arguments)})


def is_ellipsis(node: ir.Node) -> bool:
    return type(node) is ir.Other and node.kind == "ellipsis"


def is_marker(value: Value) -> bool:
    return type(value) is Handle and value.kind == FIELD


def field_options(values: Iterable[Value]) -> Options:
    """Of the markers among these; a later one overrides."""
    markers = [value for value in values if type(value) is Handle and is_marker(value)]
    return Options({name: value for marker in markers for name, value in marker.fields.items()})


def model_options(run: FieldContext, cls: Class) -> Options:
    """`model_config`, an inner `Config` and the class's own keywords, with those of its ancestors."""
    config = Options({}, is_version_1=_is_version_1(run, cls))
    for holder in reversed(run.info(cls).lineage):
        info = run.info(holder)
        if "Config" in info.members and type(inner := run.member(holder, "Config")) is Class:
            for ancestor in reversed(run.info(inner).lineage):
                config.given.update((name, run.member(inner, name)) for name in run.info(ancestor).members)
        for value in (slot.value() for slot in fields(run, holder) if slot.name == "model_config"):
            config.given.update(value.fields if type(value) is Record else {})
            config.is_partial |= type(value) is not Record or value.rest is not None
        for keyword in info.node.bases:
            if type(keyword) is ir.Keyword and (holder == cls or keyword.name != "total"):
                config.given[keyword.name] = run.evaluate(keyword.value, header_frame(run, holder))
    config.is_partial |= "fields" in config.given or "metaclass" in config.given
    config.is_partial |= isinstance(config.get("extra"), Unknown | Choice)
    return config


def _is_version_1(run: FieldContext, cls: Class) -> bool:
    """Both versions have the same import path, so this goes by which one's API the project uses."""
    if any(base.startswith("pydantic.v1") for base in run.info(cls).externals):
        return True
    uses = [
        any(run.project.files.with_word("python", word, tests=False) for word in words)
        for words in (_VERSION_1_WORDS, _VERSION_2_WORDS)
    ]
    return uses == [True, False]


def wire_names(run: FieldContext, attribute: str, own: Options, config: Options, is_request: bool) -> list[str]:
    """The usual name first. An empty one could not be worked out."""
    specific = "validation_alias" if is_request else "serialization_alias"
    alias = next((own.get(key) for key in (specific, "alias") if not is_nothing(own.get(key))), None)
    if type(alias) is Handle and alias.kind == _ALIAS_CHOICES:
        names = [literal(choice) or "" for choice in items(alias.fields["<names>"])] or [""]
    elif alias is not None:
        names = [literal(alias) or ""]
    else:
        names = [_generated(run, config.get("alias_generator"), attribute, specific)]
    by_name = is_request and any(config.get(option) == TRUE for option in _BY_NAME)
    return [""] if "" in names else list(dict.fromkeys([*names, attribute] if by_name else names))


def _generated(run: FieldContext, generator: Value, attribute: str, specific: str) -> str:
    if type(generator) is Handle and generator.kind == _ALIAS_GENERATOR:
        first = items(generator.fields["<names>"])[:1] or [NOTHING]
        generator = generator.fields.get(specific) or generator.fields.get("alias") or first[0]
    if is_nothing(generator):
        return attribute
    if type(generator) is External:
        convert = _GENERATORS.get(generator.path.rpartition(".")[2])
        return convert(attribute) if convert else ""
    result = run.call(generator, [text(attribute)])
    return result.literal or "" if type(result) is Text else ""


@library.method(("humps", "humps.main", "pydantic.alias_generators"), *_GENERATORS)
def converted_name(call: Call) -> Value | None:
    name = literal(call.argument(0))
    return None if name is None else text(_GENERATORS[call.name](name))
