"""The fields that Django Ninja's `ModelSchema` generates from a model."""

from __future__ import annotations

from seamline.domain.schemas import ANY, INTEGER, NULL, Field, one_of
from seamline.domain.values import FALSE, NOTHING, TRUE, Class, External, Seq, Value, literal, literals, present
from seamline.libraries.orms.django.models import option
from seamline.libraries.schemas.django_columns import FIELD_SCHEMAS, TO_ONE, model_fields
from seamline.rules.declarations import Annotation
from seamline.rules.routers import library_of
from seamline.rules.schemas.library import FieldContext

MODEL_SCHEMAS = ("ninja.ModelSchema", "ninja.orm.ModelSchema")
_UNKNOWN = {"": Field("", ANY)}  # a field with no name leaves its schema open
_OLD_NAMES = {"fields": "model_fields", "exclude": "model_exclude", "fields_optional": "model_fields_optional"}


def generated_fields(run: FieldContext, cls: Class, *, by_alias: bool) -> dict[str, Field]:
    """By attribute. Only a direct subclass of `ModelSchema` generates any."""
    if not any(library_of(base) in MODEL_SCHEMAS for base in run.info(cls).bases):
        return {}
    model, listed, excluded, optional = (_setting(run, cls, name) for name in ("model", *_OLD_NAMES))
    if type(model) is not Class:
        return _UNKNOWN
    declared = model_fields(run, model)
    has_key = any(given.keywords.get("primary_key") == TRUE for _, _, given in declared.values())
    every = {} if has_key else {"id": Field("id", INTEGER)}
    for name, (slot, kind, given) in declared.items():
        is_excused = bool(present(optional)) and (not _is_list(optional) or name in literals(optional))
        schema = FIELD_SCHEMAS.get(kind, ANY)
        schema = one_of((schema, NULL)) if given.keywords.get("null") == TRUE else schema
        wire = f"{name}_id" if by_alias and kind in TO_ONE else name
        every[name] = Field(wire, schema, _is_required(kind, given) and not is_excused, slot.at, name, column=slot.at)
    if _is_list(listed):
        return {name: every.get(name) or Field(name, ANY) for name in literals(listed)}
    is_known = literal(listed) == "__all__" or (_is_list(excluded) and not present(listed))
    kept = {name: field for name, field in every.items() if name not in literals(excluded)}
    return kept if is_known and _has_only_declared_fields(run, model) else kept | _UNKNOWN


def _setting(run: FieldContext, cls: Class, name: str) -> Value:
    """Before version 1 they stood in `Config`, under longer names."""
    if "Meta" in run.info(cls).members or "Config" not in run.info(cls).members:
        return option(run, cls, name)
    config, written = run.member(cls, "Config"), _OLD_NAMES.get(name, name)
    return run.member(config, written) if run.has_member(config, written) else NOTHING


def _is_list(names: Value) -> bool:
    return type(names) is Seq and all(map(literal, names.every))


def _is_required(kind: str, given: Annotation) -> bool:
    """Only `null` excuses a relation."""
    is_relation = kind in (*TO_ONE, "ManyToManyField")
    excuses = ("null",) if is_relation else ("null", "blank", "primary_key")
    is_excused = any(given.keywords.get(name, FALSE) != FALSE for name in excuses)
    has_default = not is_relation and "default" in given.keywords
    return type(given.callee) is External and not is_excused and not has_default


def _has_only_declared_fields(run: FieldContext, model: Class) -> bool:
    """A package's base may have any, and a parent with a table of its own adds the link to it."""
    info = run.info(model)
    has_plain_bases = set(info.externals) <= {"django.db.models.Model", "builtins.object"}
    return has_plain_bases and all(option(run, parent, "abstract") == TRUE for parent in info.lineage[1:])
