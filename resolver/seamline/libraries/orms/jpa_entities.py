"""JPA's entities: their tables under the naming strategy in force, and their associations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.memo import query
from seamline.domain.classes import is_named
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.frames import Frame
from seamline.domain.values import NOTHING, TRUE, Applied, Class, External, Value, is_nothing, items, literal
from seamline.libraries.wiring.java_annotations import annotated_classes, find, find_among, inherited
from seamline.libraries.wiring.java_modules import application_of, boot_version, inherited_build_text
from seamline.libraries.wiring.java_properties import setting
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, Slot, annotation, fields, header_frame
from seamline.rules.library import Library
from seamline.source.paths import shared_depth
from seamline.syntax import ir

library = Library("java")

JPA = "jakarta.persistence"
_ENTITY, _TABLE, _INHERITANCE = f"{JPA}.Entity", f"{JPA}.Table", f"{JPA}.Inheritance"
_LINKS = (f"{JPA}.JoinTable", f"{JPA}.CollectionTable")
_ASSOCIATIONS = tuple(
    f"{JPA}.{name}" for name in ("OneToOne", "ManyToOne", "OneToMany", "ManyToMany", "ElementCollection")
)
_EMBEDDED, _EMBEDDABLE, _FORMULA = f"{JPA}.Embedded", f"{JPA}.Embeddable", "org.hibernate.annotations.Formula"
_SECONDARY = (f"{JPA}.SecondaryTable", f"{JPA}.SecondaryTables")
_JOIN_COLUMNS = (f"{JPA}.JoinColumn", f"{JPA}.JoinColumns")
_UNREAD = (f"{JPA}.Id", f"{JPA}.EmbeddedId", f"{JPA}.Transient")
# Other mappers that name a class's table, and by default turn its name into snake case.
_TABLE_NAMES = (
    "org.springframework.data.relational.core.mapping.Table",
    "com.baomidou.mybatisplus.annotation.TableName",
)
_STRATEGY_KEYS = (
    "spring.jpa.hibernate.naming.physical-strategy",
    "spring.jpa.properties.hibernate.physical_naming_strategy",
    "quarkus.hibernate-orm.physical-naming-strategy",
)

library.alias(JPA, "javax.persistence")
library.declare(_ENTITY, _TABLE, _INHERITANCE, *_LINKS, *_ASSOCIATIONS, *_JOIN_COLUMNS, *_UNREAD, *_TABLE_NAMES)
library.declare(_EMBEDDED, _EMBEDDABLE, _FORMULA, *_SECONDARY)
library.declare(f"{JPA}.FetchType", f"{JPA}.CascadeType", f"{JPA}.InheritanceType")


class Association(Struct, frozen=True):
    """`link` is its join or collection table. `cascades` holds `save` and `delete` where they reach the target."""

    target: Class | None
    is_many: bool
    link: str | None
    is_owner: bool
    is_eager: bool
    cascades: frozenset[str]


class Mapping(Struct, frozen=True):
    """`unread` are the fields that can be read with no query. `formulas` are SQL that is run with each row's.

    An embedded object's associations go by dotted names.
    """

    associations: dict[str, Association]
    unread: frozenset[str]
    secondary_tables: tuple[str, ...] = ()
    formulas: tuple[Value, ...] = ()


@library.models
def models(project: Project) -> Iterator[Model]:
    for cls in _entities(project):
        if model := model_of(project, cls):
            yield model


@query
def _entities(project: Project) -> tuple[Class, ...]:
    files = project.files
    used = (("persistence", _ENTITY), ("relational", _TABLE_NAMES[0]), ("baomidou", _TABLE_NAMES[1]))
    return tuple(
        cls for word, path in used if files.with_word("java", word) for cls in annotated_classes(project, path)
    )


@query
def _by_name(project: Project) -> dict[str, list[Class]]:
    found: dict[str, list[Class]] = {}
    for cls in _entities(project):
        for name in {_entity_name(project.inspector(cls.at), cls), cls.at.unit.rpartition(".")[2]}:
            found.setdefault(name, []).append(cls)
    return found


def entity_named(project: Project, name: str, near: str) -> Class | None:
    return max(_by_name(project).get(name, ()), key=lambda cls: shared_depth(cls.at.file, near), default=None)


def _entity_name(run: Context, cls: Class) -> str:
    entity = find(run, cls, _ENTITY)
    return (entity and literal(entity.argument(None, "name"))) or run.info(cls).name


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()


@query
def model_of(project: Project, cls: Class) -> Model | None:
    run = project.inspector(cls.at)
    info = run.info(cls)
    if not find(run, cls, _ENTITY):
        named = find(run, cls, *_TABLE_NAMES)
        given = named.argument(0, "value", "name") if named else NOTHING
        table = snake_case(info.name) if is_nothing(given) else literal(given)
        return Model(cls.at, info.name, table and table.strip('`"'), info.name_at(cls)) if named else None
    entities = [one for one in info.lineage if find(run, one, _ENTITY)]
    inheritance = inherited(run, info.lineage, _INHERITANCE)
    strategy = _constants(inheritance, "strategy")
    mapped = cls if strategy & {"JOINED", "TABLE_PER_CLASS"} else entities[-1]
    declared = find(run, mapped, _TABLE)
    table = _physical(project, cls, declared, _entity_name(run, mapped))
    is_stated = declared is not None and "name" in declared.keywords
    evidence = EvidenceClass.DECLARED if is_stated else EvidenceClass.CONVENTION
    also = tuple(one.at for one in entities[1:]) if "JOINED" in strategy else ()
    return Model(cls.at, info.name, table, info.name_at(cls), evidence, (), also)


def _constants(given: Annotation | None, name: str) -> set[str]:
    values = items(given.argument(None, name)) if given else []
    return {one.path.rpartition(".")[2] for one in values if type(one) is External}


@query
def _strategy(project: Project, module: str) -> str:
    """The physical naming strategy's class. Spring Boot sets one; Hibernate itself keeps names as they are."""
    if chosen := literal(setting(project, module, *_STRATEGY_KEYS)):
        return chosen.rpartition(".")[2]
    if (boot_version(project, module) or 0) >= 4:
        return "PhysicalNamingStrategySnakeCaseImpl"
    return "SpringPhysicalNamingStrategy" if _is_spring_boot(project, module) else "PhysicalNamingStrategyStandardImpl"


def _is_spring_boot(project: Project, module: str) -> bool:
    build = inherited_build_text(project, module)
    if not build.strip():
        return bool(project.files.with_word("java", "SpringBootApplication"))
    return "org.springframework.boot" in build


def _physical(project: Project, owner: Class, declared: Annotation | None, implicit: str | None) -> str | None:
    """None where the name is not a constant, or is left to a strategy of the project's own."""
    given = declared.argument(None, "name") if declared else NOTHING
    name = implicit if is_nothing(given) else literal(given)
    strategy = _strategy(project, application_of(project, owner.at.file))
    if name is None or name[:1] in '`"[':
        return name and name.strip('`"[]')
    if strategy == "PhysicalNamingStrategySnakeCaseImpl":
        return re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z\d])", "_", name.replace(".", "_")).lower()
    if re.match("SpringPhysical|CamelCaseToUnderscores", strategy):
        return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name.replace(".", "_")).lower()
    return name if strategy == "PhysicalNamingStrategyStandardImpl" or not is_nothing(given) else None


class _Attribute(Struct, frozen=True):
    decorators: ir.Nodes
    type: ir.Node | None
    frame: Frame


def _attributes(run: Context, cls: Class) -> dict[str, _Attribute]:
    """Mapped on fields or on getters."""
    found: dict[str, _Attribute] = {}
    for holder in reversed(run.info(cls).lineage):
        for name, method in run.methods(holder):
            if name.startswith("get") and (node := run.node_of(method)).decorators:
                found[name[3:4].lower() + name[4:]] = _Attribute(
                    node.decorators, node.returns, header_frame(run, method)
                )
        for slot in fields(run, holder):
            if slot.node.decorators or (slot.name not in found and _is_embeddable(run, slot)):
                found[slot.name] = _Attribute(slot.node.decorators, slot.node.type, slot.frame)
    return found


def _is_embeddable(run: Context, slot: Slot) -> bool:
    """A field of such a type is embedded with no annotation."""
    if slot.node.type is None or {"static", "transient"} & set(slot.node.modifiers):
        return False
    declared = run.type_of(slot.node.type, slot.frame)
    return type(declared) is Class and find(run, declared, _EMBEDDABLE) is not None


@query
def mapping_of(project: Project, cls: Class) -> Mapping:
    run = project.inspector(cls.at)
    associations, unread = dict[str, Association](), set[str]()
    formulas: list[Value] = []
    for name, attribute in _attributes(run, cls).items():
        if found := find_among(run, attribute.decorators, attribute.frame, *_ASSOCIATIONS):
            associations[name] = _association(run, cls, name, attribute, found)
        elif find_among(run, attribute.decorators, attribute.frame, *_UNREAD):
            unread.add(name)
        elif formula := find_among(run, attribute.decorators, attribute.frame, _FORMULA):
            formulas.append(formula.argument(0, "value"))
        elif attribute.type:
            embedded = run.type_of(attribute.type, attribute.frame)
            is_marked = find_among(run, attribute.decorators, attribute.frame, _EMBEDDED)
            if type(embedded) is not Class or not (is_marked or find(run, embedded, _EMBEDDABLE)):
                continue
            for inner, held in _attributes(run, embedded).items():
                if found := find_among(run, held.decorators, held.frame, *_ASSOCIATIONS):
                    associations[f"{name}.{inner}"] = _association(run, cls, inner, held, found)
    return Mapping(associations, frozenset(unread), tuple(_secondary_tables(run, cls)), tuple(formulas))


def _secondary_tables(run: Context, cls: Class) -> Iterator[str]:
    for holder in run.info(cls).lineage:
        for node in (node for written in run.info(holder).node.decorators for node in ir.walk(written)):
            if type(node) is ir.Call and is_named(node, "SecondaryTable"):
                declared = annotation(run, node, run.class_frame(holder))
                yield from filter(None, [_physical(run.project, cls, declared, None)])


def target_of(project: Project, cls: Class, path: list[str]) -> Class | None:
    """The entity at the end of a path of attributes, if all are associations."""
    found: Class | None = cls
    for name in path:
        association = mapping_of(project, found).associations.get(name) if found else None
        found = association.target if association else None
    return found


def _association(run: Context, cls: Class, name: str, attribute: _Attribute, kind: Annotation) -> Association:
    declared: Value = run.type_of(attribute.type, attribute.frame) if attribute.type else NOTHING
    declared = kind.keywords.get("targetEntity") or (declared.arguments[-1] if type(declared) is Applied else declared)
    target = declared if type(declared) is Class and model_of(run.project, declared) else None
    mapped_by = literal(kind.argument(None, "mappedBy"))
    link = None
    if not mapped_by:
        link = _link(run, cls, name, attribute, target)
    elif target and (owning := _attributes(run, target).get(mapped_by)):
        link = _link(run, target, mapped_by, owning, cls)
    named = _constants(kind, "cascade")
    saves = bool(named & {"ALL", "PERSIST", "MERGE"})
    deletes = bool(named & {"ALL", "REMOVE"}) or kind.keywords.get("orphanRemoval") == TRUE
    cascades = frozenset(["save"] * saves + ["delete"] * deletes)
    is_eager = "EAGER" in (
        _constants(kind, "fetch") - {"DEFAULT"} or {"EAGER" if kind.path.endswith("One") else "LAZY"}
    )
    return Association(target, not kind.path.endswith("One"), link, not mapped_by, is_eager, cascades)


def _link(run: Context, owner: Class, name: str, attribute: _Attribute, target: Class | None) -> str | None:
    project, nodes, frame = run.project, attribute.decorators, attribute.frame
    kind, declared = find_among(run, nodes, frame, *_ASSOCIATIONS), find_among(run, nodes, frame, *_LINKS)
    if kind is None or (not declared and (kind.path.endswith("One") or find_among(run, nodes, frame, *_JOIN_COLUMNS))):
        return None
    own, other = (model_of(project, one) if one else None for one in (owner, target))
    if kind.path.endswith("ElementCollection"):
        parts = (_entity_name(run, owner), name)
    elif _is_spring_boot(project, application_of(project, owner.at.file)):
        parts = ((own and own.table) or "", name)
    else:
        parts = ((own and own.table) or "", (other and other.table) or "")
    return _physical(project, owner, declared, "_".join(parts) if all(parts) else None)
