"""What TypeORM does with an entity's relations: joining, eager and lazy loading, and cascades."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.domain.values import (
    FALSE,
    NATIVE,
    NOTHING,
    RUNTIME,
    Class,
    Handle,
    Instance,
    Record,
    Seq,
    Value,
    items,
    join,
    literal,
    present,
)
from seamline.libraries.orms.sql import run_fragment
from seamline.libraries.orms.typeorm_entities import SCHEMA, Relation, computed_columns, key_of, link_table, relations
from seamline.rules.call import Call
from seamline.rules.library import MEMBER, Library
from seamline.rules.queries import entries, is_summarised, use
from seamline.syntax import ir

_LAZY = "typeorm.<lazy>"  # the native part of a loaded entity that has lazy relations
_MAX_DEPTH = 5

library = Library("typescript")


def classes_of(call: Call, entity: Value) -> Iterator[Class]:
    for one in present(call.run.refine(entity)):
        for held in (held for item in (one.every if type(one) is Seq else [one]) for held in present(item)):
            held = call.run.refine(held)
            cls = held.cls if type(held) is Instance else held
            if type(cls) is Class:
                yield cls


def keys_of(call: Call, entity: Value) -> list[Anchor]:
    """An entity is given as its class, an object of it, its schema, its name or its table's."""
    if name := literal(entity):
        return [*filter(None, [key_of(call.run.project, name)])]
    schemas = [one.state for one in present(entity) if type(one) is Handle and one.kind == SCHEMA and one.state]
    return [*schemas, *(cls.at for cls in classes_of(call, entity))]


def loaded(call: Call, entity: Value) -> Value:
    rows = [call.run.new_instance(cls, RUNTIME) for cls in classes_of(call, entity)]
    for row in rows if is_summarised(call) else ():
        if any(relation.is_lazy for relation in relations(call.run.project, row.cls.at).values()):
            row.fields[NATIVE] = call.make(_LAZY)
    return join(rows or [RUNTIME])


@library.attribute(_LAZY, MEMBER)
def lazy_relation(call: Call) -> Value | None:
    if type(call.this) is not Instance:
        return None
    relation = relations(call.run.project, call.this.cls.at).get(call.name)
    if relation is None or not relation.is_lazy:
        return None
    target = read_relation(call, call.this.cls.at, call.name)
    row = loaded(call, Class(target)) if target and type(call.run.project.node(target)) is ir.ClassDef else RUNTIME
    return call.run.seq((), row) if relation.kind.endswith("Many") else row


def read_relation(call: Call, entity: Anchor, name: str, *, implicit: bool = False) -> Anchor | None:
    """Records that the relation is read, if it is one."""
    project, why = call.run.project, f"the relation `{name}`"
    relation = relations(project, entity).get(name)
    target = key_of(project, relation.target) if relation else None
    if target:
        use(call, [target], "read", why, implicit=implicit)
        use(call, filter(None, [link_table(project, entity, name)]), "read", why, implicit=True)
    return target


def load(call: Call, entity: Anchor, options: dict[str, Value]) -> None:
    """Follows what a `find` is told to load, and the eager relations of all that it loads."""
    pending = [entity, *_follow(call, entity, options.get("relations", NOTHING), 0)]
    for owner in pending:  # the list may grow
        for sql in computed_columns(call.run.project, owner):
            run_fragment(call, sql)
        for name, relation in relations(call.run.project, owner).items():
            is_loaded = relation.is_eager and options.get("loadEagerRelations") != FALSE
            target = read_relation(call, owner, name, implicit=True) if is_loaded else None
            pending += [target] if target and target not in pending else []


def _follow(call: Call, entity: Anchor, wanted: Value, depth: int) -> Iterator[Anchor]:
    """Relations are named by dotted paths, or by nested objects."""
    for one in items(wanted) if depth < _MAX_DEPTH else ():
        owner: Anchor | None = entity
        for name in (literal(one) or "").split("."):
            if owner := owner and read_relation(call, owner, name):
                yield owner
        for name, inner in entries(one):
            if inner != FALSE and (target := read_relation(call, entity, name)):
                yield target
                yield from _follow(call, target, inner, depth + 1)


def join_for(call: Call, entity: Anchor, condition: Value, depth: int = 0) -> None:
    """A condition or an ordering joins each relation that it looks inside."""
    for name, inner in entries(condition) if depth < _MAX_DEPTH else ():
        looks_inside = any(type(one) is Record for one in items(inner))
        if looks_inside and (target := read_relation(call, entity, name, implicit=True)):
            join_for(call, target, inner, depth + 1)


def relink(call: Call, entity: Anchor, name: str, relation: Relation, *, implicit: bool) -> None:
    """Relating two rows changes whichever table has the foreign key."""
    project = call.run.project
    holder = link_table(project, entity, name) or (entity if relation.holds_key else key_of(project, relation.target))
    use(call, filter(None, [holder]), "write", f"the relation `{name}`", implicit=implicit)


def cascade(call: Call, entity: Anchor, saved: Value, operation: str, seen: frozenset[Anchor] = frozenset()) -> None:
    """`operation` is `save` or `remove`. Where the content of what is saved is not known, every cascade counts."""
    objects = [one for item in items(call.run.refine(saved)) for one in present(call.run.refine(item))]
    is_open = operation == "remove" or not objects or any(map(_may_hold_more, objects))
    contents = [one.fields for one in objects if isinstance(one, Record | Instance)]
    for name, relation in relations(call.run.project, entity).items():
        given = [content[name] for content in contents if present(content.get(name))]
        target, cascades = key_of(call.run.project, relation.target), operation in relation.cascades
        if target is None or not (given or (is_open and cascades)):
            continue
        relink(call, entity, name, relation, implicit=True)
        if cascades and target not in seen:
            use(call, [target], "write", f"`{call.name}` cascades through `{name}`", implicit=True)
            cascade(call, target, join(given or [RUNTIME]), operation, seen | {entity, target})


def _may_hold_more(value: Value) -> bool:
    return value.like is not None if type(value) is Instance else type(value) is not Record or value.rest is not None
