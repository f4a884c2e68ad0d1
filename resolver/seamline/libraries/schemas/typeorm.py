"""TypeORM's rows, and the columns of any model that is a class with a decorator on each column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from seamline.base.anchors import TEXT_UNIT
from seamline.domain.facts import Model
from seamline.domain.schemas import ANY, Column, Field, ListOf, Named, Object, Scalar, Schema, alternatives, one_of
from seamline.domain.values import FALSE, NATIVE, RUNTIME, Class, Instance, Record, literal, present
from seamline.libraries.orms.typeorm import RECORD
from seamline.libraries.orms.typeorm_entities import entities, relations
from seamline.rules.call import Call
from seamline.rules.declarations import Annotation, Slot, annotations_of, fields, real_files
from seamline.rules.schemas.library import FieldContext, SchemaLibrary, class_name
from seamline.rules.schemas.typescript import TypeReader

library = SchemaLibrary("typescript")
_RESHAPING = (".Expose", ".Transform")  # class-transformer's
_MAPPING_JOINS = (  # these name the property that they fill in text
    *(f"{side}JoinAndMap{size}" for side in ("left", "inner") for size in ("One", "Many")),
    *("loadRelationCountAndMap", "loadRelationIdAndMap"),
)
_DECORATORS = ("Column", "Property", "PrimaryKey", "Prop")


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    lineage = run.info(Class(model.key)).lineage if model.key.unit != TEXT_UNIT else ()
    for slot in (slot for holder in reversed(lineage) for slot in fields(run, holder)):
        for mark in [mark for mark in slot.annotations() if mark.path.endswith(_DECORATORS)][:1]:
            given = run.merged(*(argument for argument in mark.arguments if type(argument) is Record)).fields
            stated = next(filter(None, (literal(given.get(key)) for key in ("name", "field", "fieldName"))), None)
            usual = f"{slot.name}Id" if mark.path.endswith("JoinColumn") else slot.name
            yield Column(slot.name, stated or usual, slot.at, TypeReader(run, slot.at).schema(slot.node.type))


@library.instances
def entity(run: FieldContext, instance: Instance) -> Schema | None:
    """A row has at most what its class declares, since TypeScript lets no code add more."""
    is_entity = any(model.key == instance.cls.at for model in entities(run.project))
    if not is_entity or not instance.cls.at.file.endswith(".ts"):
        return None
    declared = _named(instance.cls)
    is_extended = any(not run.declaration(instance.cls, name) for name in instance.fields if name != NATIVE)
    return one_of((declared, ANY)) if is_extended else declared


@library.function("globalThis.Object.assign")
def assign_unknown_keys(call: Call) -> None:
    """Notes that `Object.assign` may give a row keys that its class lacks. The ordinary rule copies the known ones."""
    if call.rest or call.run.merged(*call.arguments[1:]).rest:
        for row in (one for one in present(call.argument(0)) if type(one) is Instance):
            call.run.set_member(row, "<further keys>", RUNTIME)


def _named(cls: Class) -> Named:
    return Named(class_name(cls), cls.at, _read_entity, (cls,))


def _read_entity(run: FieldContext, cls: Class) -> Schema:
    info, found = run.info(cls), dict[str, Field]()
    is_open = bool(set(info.externals) - {RECORD}) or bool(real_files(run.project, "typescript", *_MAPPING_JOINS))
    for holder in reversed(info.lineage):
        is_open |= any(
            name == "toJSON" or _is_marked(annotations_of(run, one), _RESHAPING) for name, one in run.methods(holder)
        )
        for slot in fields(run, holder):
            marks = slot.annotations()
            is_open |= _is_marked(marks, _RESHAPING)
            found[slot.name] = _field(run, cls, slot, marks)
    return Object(tuple(found.values()), "open" if is_open else "ignored")


def _field(run: FieldContext, cls: Class, slot: Slot, marks: Sequence[Annotation]) -> Field:
    """None is required: a query may select some columns only. One that is not loaded by default is hidden."""
    declared = TypeReader(run, slot.at).schema(slot.node.type)
    if relation := relations(run.project, cls.at).get(slot.name):
        row = _named(relation.target) if type(relation.target) is Class else ANY
        return Field(slot.name, ListOf(row) if type(declared) is ListOf else row, at=slot.at)
    given = run.merged(*(one for mark in marks for one in mark.arguments if type(one) is Record)).fields
    is_hidden = given.get("select") == FALSE or _is_marked(marks, (".Exclude",))
    is_plain = all(type(one) is Scalar for one in alternatives(run.expand(declared)))
    column = slot.at if _is_marked(marks, _DECORATORS) and not is_hidden else None
    return Field(slot.name, declared if is_plain else ANY, at=slot.at, hidden=is_hidden, column=column)


def _is_marked(marks: Iterable[Annotation], endings: tuple[str, ...]) -> bool:
    return any(mark.path.endswith(endings) for mark in marks)
