"""The relations between Django models, in both directions."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from seamline.base.memo import query, recursive_query
from seamline.domain.values import NOTHING, TRUE, Class, External, Unknown, Value, literal, literals, present
from seamline.libraries.orms.django.models import (
    GROUP,
    PERMISSION,
    SHIPPED,
    USER,
    USER_BASES,
    ModelRef,
    declaration,
    field_kind,
    is_model,
    labelled,
    model_classes,
    option,
    table_of,
    user_model,
)
from seamline.rules.context import Project
from seamline.rules.declarations import Slot, fields
from seamline.syntax import ir

_KINDS = ("ForeignKey", "OneToOneField", "ManyToManyField", "GenericRelation", "ParentalKey")
_KEYS = ("pk", "id")
_LOOKUPS = frozenset({"in", "isnull", "exact", "gt", "gte", "lt", "lte", "range"})

Target = Class | str
"""A model of the project, or the name of a table that has none."""


class Relation(Struct, frozen=True):
    """`holds_key`: the near table has the foreign key. `through` is the table between two many-to-many models.

    `on_delete` is the key's, on the side that it refers to.
    """

    model: ModelRef
    many: bool = False
    holds_key: bool = False
    through: Target | None = None
    is_nullable: bool = False
    on_delete: str = ""


class _Edge(Struct, frozen=True):
    """A relation as `owner` has it: under one name on its objects, and one in look-ups."""

    owner: ModelRef
    accessor: str
    lookup: str
    relation: Relation


def target_of(model: ModelRef) -> Target:
    return SHIPPED[model] if isinstance(model, str) else model


def _argument(slot: Slot, name: str, position: int | None = None) -> Value:
    written = slot.written.args if type(slot.written) is ir.Call else ()
    for at, node in enumerate(written):
        if node.name == name if type(node) is ir.Keyword else at == position:
            return slot.run.evaluate(node, slot.frame)
    return NOTHING


def _referenced(project: Project, value: Value, cls: Class) -> ModelRef | None:
    for one in present(value):
        if name := literal(one):
            label = name if "." in name else f"{declaration(project, cls).label}.{name}"
            return cls if name == "self" else labelled(project, label, cls.at.file)
        if type(one) is Class and is_model(project, one):
            return one
        if type(one) is External and one.path in SHIPPED:
            return one.path
        if type(one) is Unknown and "AUTH_USER_MODEL" in one.reason:  # the setting has its default
            return user_model(project, cls.at.file)
    return None


@recursive_query(())
def _edges(project: Project, cls: Class) -> tuple[_Edge, ...]:
    """Of its own fields and those of its abstract bases."""
    run, own = project.inspector(cls.at), declaration(project, cls)
    inherited = {one for parent in own.parents if isinstance(parent, Class) for one in run.info(parent).lineage}
    holders = [one for one in reversed(run.info(cls).lineage) if one not in inherited and not own.is_proxy]
    slots = {slot.name: slot for holder in holders for slot in fields(run, holder)}
    found = [edge for slot in slots.values() for edge in _field_edges(project, cls, slot)]
    if not set(USER_BASES).isdisjoint(run.info(cls).externals) and not own.parents and not own.is_proxy:
        found += _user_edges(cls, own.table or "")
    if own.parents and not own.is_proxy:
        found.append(_Edge(own.parents[0], own.name.lower(), own.name.lower(), Relation(cls, on_delete="CASCADE")))
    return tuple(found)


def _field_edges(project: Project, cls: Class, slot: Slot) -> Iterator[_Edge]:
    path = field_kind(slot)
    kind = next((one for one in _KINDS if path.endswith(one)), None)
    other = _referenced(project, _argument(slot, "to", 0), cls) if kind else None
    if other is None:
        return
    own, through = declaration(project, cls), None
    if kind == "ManyToManyField":
        explicit = _referenced(project, _argument(slot, "through"), cls)
        implicit = literal(_argument(slot, "db_table")) or (own.table and f"{own.table}_{slot.name}")
        through = target_of(explicit) if explicit else None if present(_argument(slot, "through")) else implicit
    many = kind in ("ManyToManyField", "GenericRelation")
    is_nullable, on_delete = _argument(slot, "null") == TRUE, "CASCADE" if kind == "GenericRelation" else ""
    yield _Edge(cls, slot.name, slot.name, Relation(other, many, not many, through, is_nullable, on_delete))
    named = literal(_argument(slot, "related_name")) or literal(option(slot.run, cls, "default_related_name")) or ""
    if own.is_abstract or kind == "GenericRelation":
        return
    if named.endswith("+"):  # it has no accessor, but deletions still follow it
        named = f"{own.label}.{own.name}.{slot.name}+"
    given = _argument(slot, "on_delete", 1) if not many else NOTHING
    on_delete = given.path.rpartition(".")[2] if type(given) is External else "SET" if present(given) else ""
    name, is_single = own.name.lower(), kind == "OneToOneField"
    accessor, lookup = (
        one.replace("%(class)s", name).replace("%(model_name)s", name).replace("%(app_label)s", own.label)
        for one in (
            named or (name if is_single else f"{name}_set"),
            literal(_argument(slot, "related_query_name")) or named or name,
        )
    )
    yield _Edge(other, accessor, lookup, Relation(cls, not is_single, False, through, on_delete=on_delete))


def _user_edges(user: ModelRef, table: str) -> Iterator[_Edge]:
    for name, other in (("groups", GROUP), ("user_permissions", PERMISSION)):
        yield _Edge(user, name, name, Relation(other, True, False, f"{table}_{name}"))
        yield _Edge(other, "user_set", "user", Relation(user, True, False, f"{table}_{name}"))


@recursive_query({})
def _schema(project: Project) -> dict[ModelRef, dict[str, Relation]]:
    granted = _Edge(GROUP, "permissions", "permissions", Relation(PERMISSION, True, False, "auth_group_permissions"))
    declared = (edge for cls in model_classes(project) for edge in _edges(project, cls))
    found: dict[ModelRef, dict[str, Relation]] = {}
    for edge in (granted, *_user_edges(USER, table_of(project, USER) or ""), *declared):
        found.setdefault(edge.owner, {}).update({edge.accessor: edge.relation, f"__{edge.lookup}": edge.relation})
    return found


@recursive_query({})
def relations_of(project: Project, model: ModelRef) -> dict[str, Relation]:
    """By accessor; and by the name in look-ups, after two underscores."""
    owners: list[ModelRef] = [model]
    if isinstance(model, Class):
        info = project.inspector(model.at).info(model)
        owners = [*info.externals, *reversed(info.lineage)]
    schema = _schema(project)
    return {name: relation for owner in owners for name, relation in schema.get(owner, {}).items()}


def joined(project: Project, model: ModelRef, lookup: str, *, loads: bool = False) -> Iterator[Target]:
    """The tables that a look-up such as `author__team__name` joins. With `loads`, its last step is fetched too."""
    steps = lookup.lstrip("-").split("__")
    for position, step in enumerate(steps):
        known = relations_of(project, model)
        relation = known.get(f"__{step}") or known.get(step)
        if relation is None:
            return
        if relation.through:
            yield relation.through
        # Comparing only the far key needs no join where the near table, or the one between, holds it.
        only_key = all(one in _KEYS or one in _LOOKUPS for one in steps[position + 1 :])
        if loads or not only_key or not (relation.holds_key or relation.through):
            yield target_of(relation.model)
        model = relation.model


@query
def deleted_with(project: Project, model: ModelRef) -> tuple[Target, ...]:
    """What deleting its rows also changes: cascades, keys that are reset, and many-to-many links."""
    deleted, changed = [model], list[Target]()
    for owner in deleted:  # the list may grow
        for relation in relations_of(project, owner).values():
            if isinstance(relation.through, str):
                changed.append(relation.through)
            elif relation.on_delete == "CASCADE" and relation.model not in deleted:
                deleted.append(relation.model)
            elif relation.on_delete.startswith("SET"):
                changed.append(target_of(relation.model))
    return tuple(dict.fromkeys((*map(target_of, deleted[1:]), *changed)))


def required_relations(project: Project, model: ModelRef) -> Iterator[Target]:
    """What `select_related()` joins when it is given no names: the keys that cannot be null, and theirs."""
    joined_models = [model]
    for owner in joined_models:  # the list may grow
        for relation in relations_of(project, owner).values():
            if relation.holds_key and not relation.is_nullable and relation.model not in joined_models:
                joined_models.append(relation.model)
                yield target_of(relation.model)


@query
def joined_for_order(project: Project, model: ModelRef) -> tuple[Target, ...]:
    """The tables that `Meta.ordering` joins."""
    if not isinstance(model, Class):
        return ()
    lookups = literals(option(project.inspector(model.at), model, "ordering"))
    return tuple(table for lookup in lookups for table in joined(project, model, lookup))
