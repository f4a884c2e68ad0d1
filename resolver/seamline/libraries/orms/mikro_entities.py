"""MikroORM's decorated entities: their tables and their relations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import recursive_query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import NOTHING, TRUE, Class, Function, Value, literal
from seamline.libraries.orms.row_relations import Relation, decorated_relations
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, annotations_of, classes_mentioning, files_with_all, real_files
from seamline.rules.library import Library
from seamline.rules.queries import entries
from seamline.syntax import ir

CORE = "@mikro-orm/core"
ENTITY = f"{CORE}.Entity"
_KINDS = tuple(f"{CORE}.{kind}" for kind in ("OneToOne", "OneToMany", "ManyToOne", "ManyToMany"))
_PACKAGES = "postgresql mysql mariadb sqlite better-sqlite libsql mssql knex sql decorators/legacy decorators/es"

library = Library("typescript")
library.alias(CORE, *(f"@mikro-orm/{name}" for name in _PACKAGES.split()))
library.declare(ENTITY, *_KINDS)


def _underscored(name: str) -> str:
    return re.sub(r"([a-z])([A-Z])", r"\1_\2", name).lower()


def _settings(run: Context, cls: Class) -> dict[str, Value] | None:
    mark = next((one for one in annotations_of(run, cls) if one.path == ENTITY), None)
    return dict(entries(mark.argument(0))) if mark else None


@recursive_query(None)
def model_of_class(project: Project, cls: Class) -> Model | None:
    """Below a class with a discriminator, all share its table."""
    run = project.inspector(cls.at)
    own, info = _settings(run, cls), run.info(cls)
    if own is None or (own.get("abstract") == TRUE and "discriminatorColumn" not in own):
        return None
    root = next((one for one in info.lineage[::-1] if "discriminatorColumn" in (_settings(run, one) or ())), cls)
    settings = _settings(run, root) or {}
    if written := settings.get("tableName") or settings.get("collection"):
        return Model(cls.at, info.name, literal(written), info.name_at(cls))
    is_usual = not files_with_all(project, "typescript", "mikro", ("namingStrategy", "mongodb"))
    table = _underscored(run.info(root).name) if is_usual else None
    return Model(cls.at, info.name, table, info.name_at(cls), EvidenceClass.CONVENTION)


def table_of(project: Project, cls: Class) -> str | None:
    model = model_of_class(project, cls)
    return model.table if model else None


@library.models
def models(project: Project) -> Iterator[Model]:
    classes = classes_mentioning(project, "typescript", "Entity") if real_files(project, "typescript", "mikro") else ()
    return filter(None, (model_of_class(project, cls) for cls in classes))


@recursive_query({})
def relations(project: Project, cls: Class) -> dict[str, tuple[Relation, bool]]:
    """By name, each with whether it is eager."""
    run, found = project.inspector(cls.at), {}
    for name, mark, target in decorated_relations(run, cls, _KINDS):
        settings = {key: value for one in mark.arguments for key, value in entries(one)}
        through = _pivot(run, cls, name, target, mark) if mark.path.endswith("ManyToMany") else None
        found[name] = Relation(cls, name, target, mark.path.endswith("Many"), through), settings.get("eager") == TRUE
    return found


def _pivot(run: Context, cls: Class, name: str, target: Class, mark: Annotation) -> str | None:
    """The side that is `mappedBy` the other takes that one's table."""
    settings = {key: value for one in mark.arguments for key, value in entries(one)}
    side = settings.get("mappedBy", NOTHING if settings.get("owner") == TRUE else mark.argument(1))
    written = ir.walk(run.node_of(side)) if type(side) is Function else ()
    if other := next((one.name for one in written if type(one) is ir.Member), None) or literal(side):
        owning = {key: one for key, one, _ in decorated_relations(run, target, _KINDS)}.get(other)
        cls, name = target, other
        settings = {key: value for one in (owning.arguments if owning else ()) for key, value in entries(one)}
    if (entity := settings.get("pivotEntity")) and type(pivot := run.call(entity)) is Class:
        return table_of(run.project, pivot)
    table = table_of(run.project, cls)
    return literal(settings.get("pivotTable")) or (table and f"{table}_{_underscored(name)}")
