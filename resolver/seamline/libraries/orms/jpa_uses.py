"""What JPA does with an entity: loading, joining, saving, and what a loaded one does when it is touched."""

from __future__ import annotations

from collections.abc import Iterable

from seamline.base.anchors import Anchor, Clue
from seamline.domain.confidence import EvidenceClass
from seamline.domain.edges import Access
from seamline.domain.facts import Use
from seamline.domain.frames import Mode
from seamline.domain.values import (
    RUNTIME,
    TYPE_ARGUMENTS,
    Class,
    External,
    Handle,
    Instance,
    Value,
    items,
    literal,
)
from seamline.libraries.languages.java_collections import contents
from seamline.libraries.orms.jpa_entities import mapping_of, model_of
from seamline.libraries.orms.sql import fragment_uses
from seamline.rules.call import Call
from seamline.rules.library import MEMBER, OBJECT, SET, Library
from seamline.syntax import ir

library = Library("java")

_STATE = "<persistence>"  # a field, so that it stays in a summary's key
_LOADED, _LAZY = External("jpa.loaded"), External("jpa.lazy")


def use(
    call: Call, target: Class | str, access: Access, why: str, at: Anchor | None = None, *, implicit: bool = False
) -> None:
    if call.run.mode is Mode.SUMMARY:
        key = target if isinstance(target, str) else target.at
        call.run.emit(Use(key, access, Clue(why, at or call.at), implicit=implicit))


def classes_of(call: Call, value: Value) -> list[Class]:
    """The classes that a class literal, a `Class<T>`, an object or a collection of objects stands for."""
    found = []
    for one in contents(call.run, value):
        given = items(one.fields.get(TYPE_ARGUMENTS)) if type(one) is Handle else [one]
        found += [
            held.cls if isinstance(held, Instance) else held for held in given if isinstance(held, Class | Instance)
        ]
    return list(dict.fromkeys(found))


def loaded(call: Call, cls: Class, *, is_proxy: bool = False) -> Value:
    """An object that the persistence context manages. A proxy's row is read only when a column is."""
    instance = call.run.new_instance(cls, RUNTIME)
    instance.fields[_STATE] = _LAZY if is_proxy else _LOADED
    return instance


def load(call: Call, cls: Class, why: str, at: Anchor | None = None) -> None:
    """With its eager associations, and theirs."""
    pending = [cls]
    use(call, cls, "read", why, at)
    for owner in pending:  # the list may grow
        mapping = mapping_of(call.run.project, owner)
        for table in mapping.secondary_tables:
            use(call, table, "read", "a secondary table holds some of its columns", at, implicit=True)
        for fact in (fact for sql in mapping.formulas for fact in fragment_uses(sql, at or call.at)):
            if type(fact) is Use and isinstance(fact.target, str):
                use(call, fact.target, "read", "a formula names it", at, implicit=True)
        for name, association in mapping.associations.items():
            eagerly = f"loads `{name}` eagerly"
            target = join_path(call, owner, [name], eagerly, at, implicit=True) if association.is_eager else None
            pending += [target] if target and target not in pending else []


def join_path(
    call: Call, cls: Class, path: Iterable[str], why: str, at: Anchor | None = None, *, implicit: bool = False
) -> Class | None:
    """Reads each association on a path of attributes; returns the entity at its end."""
    owner: Class | None = cls
    for name in path:
        association = mapping_of(call.run.project, owner).associations.get(name) if owner else None
        if association is None:
            return None
        for target in (association.link, association.target):
            if target is not None:
                is_link = isinstance(target, str) and association.target is not None
                use(call, target, "read", why, at, implicit=implicit or is_link)
        owner = association.target
    return owner


def compare_path(call: Call, cls: Class, path: list[str], why: str, at: Anchor | None = None) -> None:
    """A condition on an attribute joins the associations before it, unless a foreign key is enough."""
    project, joined, owner = call.run.project, list[str](), cls
    for position, name in enumerate(path):
        association = mapping_of(project, owner).associations.get(name)
        if association is None:
            break
        rest, target = path[position + 1 :], association.target
        is_key = not rest or (target is not None and rest[0] in mapping_of(project, target).unread)
        if association.is_many or not is_key:
            joined.append(name)
        if target is None or is_key:
            break
        owner = target
    join_path(call, cls, joined, why, at, implicit=True)


def change(call: Call, cls: Class, operation: str, why: str) -> None:
    """`operation` is `save` or `delete`. It reaches the entity's own join tables, and wherever it cascades."""
    pending = [cls]
    for owner in pending:  # the list may grow
        use(call, owner, "write", why if owner == cls else f"{why}, which cascades", implicit=owner != cls)
        for table in mapping_of(call.run.project, owner).secondary_tables:
            use(call, table, "write", f"{why}, with its secondary table", implicit=True)
        for name, association in mapping_of(call.run.project, owner).associations.items():
            if association.link and association.is_owner:
                use(call, association.link, "write", f"{why}, with its `{name}`", implicit=True)
            if operation in association.cascades and association.target and association.target not in pending:
                pending.append(association.target)


def _managed(call: Call, name: str) -> Instance | None:
    this = call.this
    if type(this) is not Instance or _STATE not in this.fields or not model_of(call.run.project, this.cls):
        return None
    found = call.run.declaration(this.cls, name)
    is_column = found and type(found[1]) is ir.Assign and not {"static", "transient"} & set(found[1].modifiers)
    return this if is_column and name not in mapping_of(call.run.project, this.cls).unread else None


@library.attribute(OBJECT, MEMBER)
def read_field(call: Call) -> Value | None:
    this = _managed(call, call.name)
    if this is None:
        return None
    if this.fields[_STATE] == _LAZY:
        use(call, this.cls, "read", f"reads `{call.name}` through an association or a reference")
    association = mapping_of(call.run.project, this.cls).associations.get(call.name)
    if association and association.is_many:
        join_path(call, this.cls, [call.name], f"reads the association `{call.name}`")
        return call.run.seq((), loaded(call, association.target) if association.target else RUNTIME)
    return loaded(call, association.target, is_proxy=True) if association and association.target else None


@library.method(OBJECT, SET)
def write_field(call: Call) -> None:
    name = literal(call.argument(0)) or ""
    if call.run.mode is Mode.SUMMARY and (this := _managed(call, name)):
        association = mapping_of(call.run.project, this.cls).associations.get(name)
        if association is None or association.is_owner:
            target = (association and association.link) or this.cls.at
            clue = Clue(f"changes `{name}` of a loaded entity, which a transaction flushes", call.at)
            call.run.emit(Use(target, "write", clue, EvidenceClass.CONVENTION))
