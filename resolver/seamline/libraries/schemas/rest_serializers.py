"""The serializers of Django REST framework as schemas."""

from __future__ import annotations

from typing import Literal

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.schemas import ANY, INTEGER, NULL, Field, ListOf, Named, Object, Schema, one_of
from seamline.domain.values import (
    FALSE,
    NOTHING,
    TRUE,
    Class,
    Const,
    Piece,
    Seq,
    Text,
    Unknown,
    Value,
    is_nothing,
    items,
    literal,
    literals,
)
from seamline.libraries.orms.django.models import option
from seamline.libraries.orms.django.serializers import SERIALIZERS
from seamline.libraries.schemas.django_columns import FIELD_SCHEMAS, is_required, model_fields
from seamline.rules.declarations import Slot, annotation, fields, real_files
from seamline.rules.schemas.library import FieldContext, class_name
from seamline.rules.schemas.naming import camel_case
from seamline.syntax import ir

Use = Literal["request", "partial request", "response"]
_READ_ONLY = ("SerializerMethodField", "ReadOnlyField", "StringRelatedField", "HyperlinkedIdentityField")
_CHANGES_FIELDS = {"__init__", "__new__", "get_fields", "get_field_names", "fields", "get_extra_kwargs"}
_CHANGES_INPUT = {"to_internal_value", "run_validation", "is_valid"}
_PLAIN_BASES = ("django.db.models.Model", "builtins.object")


def is_serializer(run: FieldContext, value: Value) -> bool:
    return type(value) is Class and not set(SERIALIZERS).isdisjoint(run.info(value).externals)


def serializer_schema(cls: Class, use: Use, *, many: bool = False) -> Schema:
    suffix = {"request": "Request", "partial request": "Patch", "response": ""}[use]
    named = Named(
        (class_name(cls).removesuffix("Serializer") or "Serializer") + suffix, cls.at, _read_serializer, (cls, use)
    )
    return ListOf(named) if many else named


def _read_serializer(run: FieldContext, cls: Class, use: Use) -> Schema:
    info, model = run.info(cls), option(run, cls, "model")
    slots = {slot.name: slot for holder in reversed(info.lineage) for slot in fields(run, holder)}
    declared = {name: slot for name, slot in slots.items() if type(slot.written) is ir.Call}
    generated = _model_fields(run, model) if type(model) is Class else {}
    names, is_complete = _names(run, cls, model, [*generated, *declared])
    places, read_only = _listed_places(run, cls), literals(option(run, cls, "read_only_fields"))
    extras = run.merged(option(run, cls, "extra_kwargs"))
    built = []
    for name in dict.fromkeys(names):
        if name in declared:
            field, given = _declared_field(run, declared[name], use, generated)
        else:
            field, given = generated.get(name) or (Field(name, ANY), {"read_only": TRUE})  # a property, or a relation
            given = (
                given
                | ({"read_only": TRUE} if name in read_only else {})
                | run.merged(extras.fields.get(name, NOTHING)).fields
            )
            field = replace(field, at=places.get(name) or field.at)
        if applied := _as_used(field, given, use):
            built.append(applied)
    if real_files(run.project, "python", "djangorestframework_camel_case"):
        built = [
            replace(field, name=camel_case(field.name), attribute=field.name, aliases=(field.name,)) for field in built
        ]
    methods = {name: method for holder in info.lineage for name, method in run.methods(holder)}
    overrides = methods.keys() & (
        _CHANGES_FIELDS | ({"to_representation", "data"} if use == "response" else _CHANGES_INPUT)
    )
    is_foreign = any(
        base not in (*SERIALIZERS, *_PLAIN_BASES) and not base.startswith("typing.") for base in info.externals
    )
    if overrides or is_foreign or not is_complete or extras.rest or any(type(base) is Unknown for base in info.bases):
        return Object(tuple(built), "open")
    reads_raw = use != "response" and any(
        run.mentions(method, "initial_data", "request") for method in methods.values()
    )
    return Object(tuple(built), "accepted" if reads_raw else "ignored")


def _names(run: FieldContext, cls: Class, model: Value, every: list[str]) -> tuple[list[str], bool]:
    """The fields that `Meta` chooses, and whether they are surely all."""
    listed, excluded = option(run, cls, "fields"), option(run, cls, "exclude")
    if is_nothing(model):
        return every, True
    if is_nothing(listed) or literal(listed) == "__all__":
        is_plain = type(model) is Class and all(base in _PLAIN_BASES for base in run.info(model).externals)
        return [name for name in every if name not in literals(excluded)], is_plain
    is_known = type(listed) is Seq and all(map(literal, listed.every))
    return literals(listed), is_known and not _runs_statements(run, cls)


def _runs_statements(run: FieldContext, cls: Class) -> bool:
    """Whether the body of a `Meta` does more than assign. We do not run it, and it may add to a list of names."""
    metas = (run.member(holder, "Meta") for holder in run.info(cls).lineage if "Meta" in run.info(holder).members)
    members = (member for meta in metas if type(meta) is Class for member in run.info(meta).node.members)
    return any(
        isinstance(member, ir.If | ir.Loop | ir.Try | ir.Call) or (type(member) is ir.Assign and member.op)
        for member in members
    )


def _listed_places(run: FieldContext, cls: Class) -> dict[str, Anchor]:
    texts = (item for item in items(option(run, cls, "fields")) if type(item) is Text)
    return {piece.text: piece.at for item in texts for piece in item.parts if type(piece) is Piece and piece.at}


def _model_fields(run: FieldContext, model: Class) -> dict[str, tuple[Field, dict[str, Value]]]:
    """What a `ModelSerializer` makes of each: the field, and the keywords that it would be declared with."""
    declared = model_fields(run, model)
    has_key = any(given.keywords.get("primary_key") == TRUE for _, _, given in declared.values())
    generated: dict[str, tuple[Field, dict[str, Value]]] = (
        {} if has_key else {"id": (Field("id", INTEGER), {"read_only": TRUE})}
    )
    for name, (slot, kind, given) in declared.items():
        keywords = given.keywords
        is_fixed = kind.endswith("AutoField") or keywords.get("editable") == FALSE or "through" in keywords
        is_fixed |= TRUE in (keywords.get("auto_now"), keywords.get("auto_now_add"))
        schema = FIELD_SCHEMAS.get(kind, ANY)
        schema = one_of((schema, NULL)) if keywords.get("null") == TRUE else schema
        field = Field(name, schema, at=slot.at, column=slot.at)
        generated[name] = field, {"read_only": Const(is_fixed), "required": Const(is_required(kind, given))}
    return generated


def _declared_field(
    run: FieldContext, slot: Slot, use: Use, generated: dict[str, tuple[Field, dict[str, Value]]]
) -> tuple[Field, dict[str, Value]]:
    assert slot.written
    made = annotation(run, slot.written, slot.frame)
    given, callee = dict(made.keywords), made.callee
    bases = run.info(callee).externals if type(callee) is Class else (made.path,)
    kind = next((base.rpartition(".")[2] for base in bases if base.startswith("rest_framework")), "")
    many = given.get("many") == TRUE
    if type(callee) is Class and is_serializer(run, callee):
        schema = serializer_schema(callee, use, many=many)
    else:
        schema = ListOf(ANY) if many else FIELD_SCHEMAS.get(kind, ANY)
    if kind in _READ_ONLY:
        given["read_only"] = TRUE
    if kind == "HiddenField":
        given["read_only"] = given["write_only"] = TRUE
    # A field class of the project, or of another package, may give itself any option.
    if (type(callee) is Class and run.declaration(callee, "__init__")) or not kind or kind == "BooleanField":
        given.setdefault("required", FALSE)
    source = generated.get(literal(given.get("source")) or slot.name)
    return Field(
        slot.name, schema, at=slot.at, column=source[0].column if source and kind not in _READ_ONLY[:1] else None
    ), given


def _as_used(field: Field, given: dict[str, Value], use: Use) -> Field | None:
    if use == "response":
        return None if given.get("write_only") == TRUE else replace(field, required=True)
    if given.get("read_only", FALSE) != FALSE:
        return replace(field, hidden=True)
    return replace(field, required=use == "request" and given.get("required", TRUE) == TRUE and "default" not in given)
