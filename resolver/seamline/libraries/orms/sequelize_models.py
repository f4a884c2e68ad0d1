"""Sequelize's models and associations: those of `define`, of `init`, and of sequelize-typescript's decorators."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.confidence import EvidenceClass
from seamline.domain.facts import Model
from seamline.domain.values import (
    TRUE,
    Class,
    Function,
    Handle,
    Instance,
    Value,
    literal,
    present,
)
from seamline.libraries.orms.declaring_calls import WrittenCall, calls_named, last_name
from seamline.libraries.orms.plurals import sequelize_plural
from seamline.libraries.proxies.config_scripts import files_named
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, classes_mentioning, fields, real_files
from seamline.rules.library import Library
from seamline.rules.queries import entries
from seamline.semantics.users import mentions_of_imported
from seamline.source.paths import shared_depth
from seamline.syntax import ir

SEQUELIZE, MODEL = "sequelize.Sequelize", "sequelize.Model"
_KINDS = ("hasOne", "hasMany", "belongsTo", "belongsToMany")
_NAMING = ("freezeTableName", "underscored")

library = Library("typescript")
library.alias("sequelize", "sequelize-typescript", "@sequelize/core", "@sequelize/core/decorators-legacy")
library.alias(MODEL, f"{SEQUELIZE}.Model")


class Association(Struct, frozen=True):
    """`owner` and `target` are models' names. `name` is the alias, or the target's name; `through` is a table."""

    owner: str
    kind: str
    name: str
    target: str
    through: str | None = None

    @property
    def names(self) -> tuple[str, str]:
        return self.name, sequelize_plural(self.name) if self.kind.endswith("Many") else self.name


@query
def _files(project: Project) -> frozenset[str]:
    return frozenset(real_files(project, "typescript", "sequelize", "Sequelize"))


@query
def _defaults(project: Project) -> frozenset[str]:
    """The naming options that a connection's `define` turns on, in code or in sequelize-cli's configuration."""
    enabled: set[str] = set()
    for file in real_files(project, "typescript", *_NAMING):
        units = (project.unit(file, mention.unit) for mention in mentions_of_imported(project, file, "define"))
        for node in (node for unit in units for node in ir.walk(unit) if type(node) is ir.Entry):
            if type(node.key) is ir.Str and node.key.value == "define":
                run = project.inspector(Anchor(file, "", 0))
                given = run.evaluate(node.value, run.frame_at(Anchor(file, "", 0)))
                enabled.update(key for key, value in entries(given) if value == TRUE)
    for file in files_named(project, r"(^|/)(config|database)\.json$"):
        written = (project.files.text(file) or b"").decode()
        enabled.update(option for option in _NAMING if re.search(rf'"{option}"\s*:\s*true', written))
    return frozenset(enabled)


def _model(project: Project, key: Anchor, name: str, options: dict[str, Value], at: Anchor) -> Model:
    if "tableName" in options:
        return Model(key, name, literal(options["tableName"]), at)
    frozen, underscored = (options[one] == TRUE if one in options else one in _defaults(project) for one in _NAMING)
    table = name if frozen else sequelize_plural(name)
    if underscored and not frozen:
        table = re.sub(r"(?<!^)(?=[A-Z])", "_", table).lower()
    return Model(key, name, table, at, EvidenceClass.CONVENTION)


def _class_in(call: WrittenCall, written: ir.Node | None) -> Class | None:
    """The class that a name means: one at the top level, one declared in the same function, or the method's own."""
    at, name = call.frame.at(call.node), ir.dotted(written)
    if name in ("this", "super") and "." in at.unit:
        return Class(Anchor(at.file, at.unit.rpartition(".")[0], 0))
    around = call.run.project.nodes_down_to(at)
    for node in reversed(around) if name in ("this", "super") else ir.walk(around[0]):
        if type(node) is ir.ClassDef and name in ("this", "super", ir.dotted(node.name)):
            return Class(Anchor(at.file, at.unit, node.n))
    value = call.evaluate(written)
    return value if type(value) is Class else None


@query
def _declared_in(project: Project, file: str) -> tuple[Model, ...]:
    declared = []
    for call in calls_named(project, file, "define", "init"):
        if len(call.node.args) < 2 or call.receiver is None:
            continue
        if call.name == "init" and (cls := _class_in(call, call.receiver)) and MODEL in call.run.info(cls).externals:
            info, options = call.run.info(cls), dict(entries(call.argument(1)))
            name = literal(options.get("modelName")) or info.name
            declared.append(_model(project, cls.at, name, options, info.name_at(cls)))
        elif call.name == "define" and (name := literal(call.argument(0)) or "") and _may_be_connection(call):
            at = call.frame.at(call.node.args[0])
            declared.append(_model(project, call.frame.at(call.node), name, dict(entries(call.argument(2))), at))
    return tuple(declared)


def _may_be_connection(call: WrittenCall) -> bool:
    """A parameter cannot be told from here, so the second argument has to be a model's attributes."""
    receivers = present(call.evaluate(call.receiver))
    if any(type(one) is Handle and one.kind == SEQUELIZE for one in receivers):
        return True
    return type(call.node.args[1]) is not ir.Func and not any(isinstance(one, Handle | Class) for one in receivers)


def _decorated(project: Project) -> Iterator[tuple[Class, Model]]:
    for cls in classes_mentioning(project, "typescript", "Table") if _files(project) else ():
        run = project.inspector(cls.at)
        for mark in annotations_of(run, cls) if cls.at.file in _files(project) else ():
            if mark.path == "sequelize.Table":
                info, options = run.info(cls), dict(entries(mark.argument(0)))
                yield (
                    cls,
                    _model(project, cls.at, literal(options.get("modelName")) or info.name, options, info.name_at(cls)),
                )


@query
def declared_models(project: Project) -> tuple[Model, ...]:
    files = _files(project)
    declaring = [file for file in real_files(project, "typescript", "define", "init") if file in files] if files else []
    return (
        *(one for file in declaring for one in _declared_in(project, file)),
        *(pair[1] for pair in _decorated(project)),
    )


library.models(declared_models)


@query
def model_named(project: Project, name: str, near: str) -> Model | None:
    """A registry has a model under its own name, or one that differs in case, or under its class's."""
    models = declared_models(project)
    named = [one for one in models if one.name == name] or [
        one for one in models if name.lower() == one.name.lower() or (name == one.key.unit and not one.key.node)
    ]
    return max(named, key=lambda one: shared_depth(one.at.file, near), default=None)


def model_of(run: Context, value: Value) -> Model | None:
    """The model behind its class, what `define` returned, or one of its rows."""
    if type(value) is Handle:
        return model_named(run.project, value.state, run.entry.file) if value.kind == MODEL and value.state else None
    cls = value.cls if type(value) is Instance else value
    lineage = run.info(cls).lineage if type(cls) is Class else ()
    return next(filter(None, (_model_at(run.project, one.at) for one in lineage)), None)


@query
def _model_at(project: Project, key: Anchor) -> Model | None:
    return next((model for model in declared_models(project) if model.key == key), None)


def _written_model(call: WrittenCall, written: ir.Node | None) -> Model | None:
    project, frame = call.run.project, call.frame
    for node in ir.walk(project.unit(frame.file, frame.unit)) if type(written) is ir.Name else ():
        is_local = type(node) is ir.Assign and ir.dotted(node.target) == ir.dotted(written)
        if (
            is_local
            and type(node) is ir.Assign
            and node.value
            and (defined := _model_at(project, frame.at(node.value)))
        ):
            return defined
    cls = _class_in(call, written) if type(written) is ir.Name else None
    return model_of(call.run, cls or call.evaluate(written)) or model_named(project, last_name(written), frame.file)


def _option(holder: ir.Node | None, name: str) -> ir.Node | None:
    written = holder.entries if type(holder) is ir.Fields else ()
    keyed = (one for one in written if type(one) is ir.Entry and type(one.key) is ir.Str and one.key.value == name)
    return next((one.value for one in keyed), None)


@query
def _associations_in(project: Project, file: str) -> tuple[Association, ...]:
    associations = []
    for call in calls_named(project, file, *_KINDS):
        written, options = (*call.node.args, None, None)[:2]
        owner, target = _written_model(call, call.receiver), _written_model(call, written)
        if owner is None or target is None:
            continue
        link = _option(options, "through")
        link = _option(link, "model") or link
        named = literal(call.evaluate(link))
        through = model_named(project, named, file) if named else link and _written_model(call, link)
        alias = literal(call.evaluate(_option(options, "as")))
        associations.append(
            Association(owner.name, call.name, alias or target.name, target.name, through.table if through else named)
        )
    return tuple(associations)


def _decorated_associations(project: Project) -> Iterator[Association]:
    for cls, owner in _decorated(project):
        run = project.inspector(cls.at)
        for slot in fields(run, cls):
            for mark in slot.annotations():
                kind = next((one for one in _KINDS if mark.path.lower() == f"sequelize.{one.lower()}"), None)
                given = [run.call(one) if type(one) is Function else one for one in mark.arguments] if kind else []
                target, through = (*(model_of(run, one) for one in given), None, None)[:2]
                if kind and target:
                    link = (
                        (through.table if through else literal(mark.argument(1))) if kind == "belongsToMany" else None
                    )
                    yield Association(owner.name, kind, slot.name, target.name, link)


@query
def _associations(project: Project) -> tuple[Association, ...]:
    written = (one for file in real_files(project, "typescript", *_KINDS) for one in _associations_in(project, file))
    return (*written, *_decorated_associations(project))


@query
def associations_of(project: Project, owner: str) -> tuple[Association, ...]:
    return tuple(one for one in _associations(project) if one.owner == owner)
