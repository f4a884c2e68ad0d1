"""The columns of JPA's entities, and of the classes that MyBatis-Plus maps."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Model
from seamline.domain.schemas import Column
from seamline.domain.values import FALSE, Class, literal
from seamline.libraries.schemas.jackson import TypeReader, marks_of
from seamline.rules.declarations import fields
from seamline.rules.schemas.library import FieldContext, SchemaLibrary
from seamline.rules.schemas.naming import snake_case

library = SchemaLibrary("java")
_NO_COLUMN = frozenset({"Transient", "OneToMany", "ManyToMany", "ElementCollection", "Embedded"})


@library.columns
def columns(run: FieldContext, model: Model) -> Iterator[Column]:
    """A column that is not named is taken to be in snake case, as Spring Boot and MyBatis-Plus have it."""
    for slot in (slot for holder in reversed(run.info(Class(model.key)).lineage) for slot in fields(run, holder)):
        marks, reader = marks_of(slot.node.decorators), TypeReader(run, slot.frame, "response")
        is_absent = reader.given(marks, "TableField").argument(None, "exist") == FALSE
        is_inverse = "mappedBy" in reader.given(marks, "OneToOne").keywords
        if marks.keys() & _NO_COLUMN or {"static", "transient"} & set(slot.node.modifiers) or is_absent or is_inverse:
            continue
        stated = (
            reader.given(marks, mark).argument(0, "name", "value")
            for mark in ("Column", "JoinColumn", "TableField", "TableId")
        )
        usual = snake_case(slot.name) + ("_id" if marks.keys() & {"ManyToOne", "OneToOne"} else "")
        yield Column(
            slot.name,
            next(filter(None, map(literal, stated)), usual).strip('"`'),
            slot.at,
            reader.schema(slot.node.type),
        )
