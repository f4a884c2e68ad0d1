"""The columns of Django's models, and the schemas of field classes, whose names the REST framework shares."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Model
from seamline.domain.schemas import ANY, BOOLEAN, FILE, INTEGER, NUMBER, STRING, Column, ListOf, MapOf, Scalar, Schema
from seamline.domain.values import FALSE, Class, External, literal
from seamline.libraries.orms.django.models import field_kind, is_model
from seamline.rules.declarations import Annotation, Slot, annotation, fields
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.syntax import ir

library = SchemaLibrary("python")
FIELD_SCHEMAS: dict[str, Schema] = {
    **dict.fromkeys(("CharField", "TextField", "SlugField", "DecimalField", "RegexField", "ChoiceField"), STRING),
    **{f"{size}IntegerField": INTEGER for size in ("", "Big", "Small", "Positive", "PositiveSmall", "PositiveBig")},
    **dict.fromkeys(("AutoField", "BigAutoField", "SmallAutoField"), INTEGER),
    **dict.fromkeys(("FileField", "ImageField"), FILE),
    **dict.fromkeys(("ListField", "ManyToManyField", "MultipleChoiceField"), ListOf(ANY)),
    "FloatField": NUMBER,
    "BooleanField": BOOLEAN,
    "DictField": MapOf(ANY),
    "DateField": Scalar("string", "date"),
    "DateTimeField": Scalar("string", "date-time"),
    "EmailField": Scalar("string", "email"),
    "URLField": Scalar("string", "uri"),
    "UUIDField": Scalar("string", "uuid"),
}
TO_ONE = ("ForeignKey", "OneToOneField")


def model_fields(run: FieldContext, model: Class) -> dict[str, tuple[Slot, str, Annotation]]:
    """By attribute, inherited ones too: the declaration, the name of its field class, and its arguments."""
    declared = {}
    for slot in (slot for holder in reversed(run.info(model).lineage) for slot in fields(run, holder)):
        kind = field_kind(slot).rpartition(".")[2]
        if type(slot.written) is ir.Call and kind.endswith(("Field", "ForeignKey")) and kind != "GenericForeignKey":
            declared[slot.name] = slot, kind, annotation(run, slot.written, slot.frame)
    return declared


def is_required(kind: str, given: Annotation) -> bool:
    """Whether a serializer asks for it. Any of these options, even with a value that we cannot read, may excuse it."""
    excuses = ("blank", "null", "auto_now", "auto_now_add")
    is_excused = (
        any(given.keywords.get(name, FALSE) != FALSE for name in excuses)
        or {"default", "db_default"} & given.keywords.keys()
    )
    return not is_excused and not kind.endswith(("AutoField", "BooleanField")) and type(given.callee) is External


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    cls = Class(model.key)
    for name, (slot, kind, given) in model_fields(run, cls).items() if is_model(run.project, cls) else ():
        if kind != "ManyToManyField":
            sql_name = literal(given.argument(None, "db_column")) or (f"{name}_id" if kind in TO_ONE else name)
            yield Column(name, sql_name, slot.at, FIELD_SCHEMAS.get(kind, ANY))
