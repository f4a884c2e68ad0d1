"""Serializers of the REST framework and Django's forms: what saving writes, and what rendering reads."""

from __future__ import annotations

from collections.abc import Iterator

from seamline.domain.facts import Called
from seamline.domain.frames import Mode
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    Class,
    Handle,
    Instance,
    Value,
    join,
    literal,
    literals,
    present,
)
from seamline.libraries.orms.django.models import ModelRef, option
from seamline.libraries.orms.django.querysets import read
from seamline.libraries.orms.django.relations import joined, relations_of, target_of
from seamline.libraries.orms.django.rows import model_of, models_of, query_of, row, use
from seamline.rules.call import Call
from seamline.rules.context import Context
from seamline.rules.declarations import annotation, fields
from seamline.rules.library import ANY_BASE, Library
from seamline.rules.queries import lose_tables
from seamline.syntax import ir

library = Library("python")
_REST = "rest_framework.serializers"
SERIALIZERS = tuple(f"{_REST}.{name}Serializer" for name in ("", "Model", "Base"))
MODEL_FORM, _RENDER = "django.forms.ModelForm", f"{_REST}.<render>"
_INHERITED = ("save", "create", "update", "is_valid", "data", "to_representation")
library.alias(f"{_REST}.ModelSerializer", f"{_REST}.HyperlinkedModelSerializer")
library.alias(MODEL_FORM, "django.forms.models.ModelForm")


def _meta_model(call: Call) -> ModelRef | None:
    this = call.this
    declared = option(call.run, this.cls, "model") if type(this) is Instance else call.handle.fields.get("model")
    return model_of(call.run, declared or NOTHING)


def _packaged_base(run: Context, cls: Class) -> str | None:
    """Another package's model serializer, which keeps the framework's methods and may do more in them."""
    bases = run.info(cls).externals
    is_modelled = not set(SERIALIZERS).isdisjoint(bases)
    return None if is_modelled else next((base for base in bases if base.endswith("ModelSerializer")), None)


def _is_serializer(run: Context, cls: Class) -> bool:
    return not set(SERIALIZERS).isdisjoint(run.info(cls).externals) or bool(_packaged_base(run, cls))


@library.attribute(ANY_BASE, "*")
def inherited_through_package(call: Call) -> Value | None:
    if call.name not in _INHERITED or type(call.this) is not Instance:
        return None
    if (base := _packaged_base(call.run, call.this.cls)) is None:
        return None
    if call.name == "save":
        lose_tables(call, f"the serializer extends `{base}`, which has no model and may write more")
    return call.run.external_member(f"{_REST}.ModelSerializer", call.name, call.this, call.at)


@library.function(*SERIALIZERS, MODEL_FORM)
def construct(call: Call) -> Value:
    instance = call.argument(None if call.path == MODEL_FORM else 0, "instance")
    # Passed on through `*args`, an instance may or may not have been given.
    state = "update" if present(instance) else "" if call.rest else "create"
    return call.make(call.path, state, instance=instance if present(instance) else RUNTIME)


@library.method(SERIALIZERS, "save")
def save(call: Call) -> Value:
    run, instance = call.run, call.handle.fields.get("instance", RUNTIME)
    known = instance if models_of(run, instance) else row(run, _meta_model(call))
    given = {"create": (RUNTIME,), "update": (known, RUNTIME)}
    names = [call.handle.state] if call.handle.state else list(given)
    return join([run.call(run.member(call.this, name), given[name]) for name in names])


@library.method(SERIALIZERS, "create", "update")
@library.method(MODEL_FORM, "save")
def write(call: Call) -> Value:
    run, model = call.run, _meta_model(call)
    made = row(run, model)
    if model and call.argument(0, "commit") != FALSE:
        use(call, [target_of(model)], "write")
        listed = literals(option(run, call.this.cls, "fields")) if type(call.this) is Instance else []
        relations = (relations_of(run.project, model).get(name) for name in listed)
        use(call, [one.through for one in relations if one and isinstance(one.through, str)], "write")
        if run.has_member(made, "save"):
            run.call(run.member(made, "save"))
    return made


@library.method((*SERIALIZERS, MODEL_FORM, "django.forms.Form"), "is_valid")
def validate(call: Call) -> Value:
    run, this = call.run, call.this
    if type(this) is Instance and run.mode is Mode.SUMMARY:
        prefix = "clean" if "forms" in call.path else "validate"
        names = (name for holder in run.info(this.cls).lineage for name, _ in run.methods(holder))
        for name in dict.fromkeys(one for one in names if one.partition("_")[0] == prefix):
            run.call(run.member(this, name), rest=RUNTIME)
    return RUNTIME


@library.attribute(SERIALIZERS, "data")
def data(call: Call) -> Value:
    run, this = call.run, call.this
    if type(this) is Instance and run.mode is Mode.SUMMARY:
        instance = call.handle.fields.get("instance", RUNTIME)
        read(call, query_of(run, instance), "the serializer reads it")
        run.emit(Called(run.invocation(this.cls, via=_RENDER), call.at))
    return RUNTIME


@library.function(_RENDER)
def render(call: Call) -> Value:
    run, cls = call.run, call.argument(0)
    if type(cls) is not Class:
        return RUNTIME
    model = model_of(run, option(run, cls, "model"))
    return run.call(run.member(run.new_instance(cls), "to_representation"), [row(run, model)])


@library.method(SERIALIZERS, "to_representation")
def represent(call: Call) -> Value:
    """A relation is read where a field shows more than its key."""
    run, this, model = call.run, call.this, _meta_model(call)
    if type(this) is not Instance or run.mode is not Mode.SUMMARY:
        return RUNTIME
    slots = {slot.name: slot for holder in reversed(run.info(this.cls).lineage) for slot in fields(run, holder)}
    for name in _shown(run, this.cls, model, list(slots)):
        slot = slots.get(name)
        if slot is None or type(slot.written) is not ir.Call:
            use(call, joined(run.project, model, name) if model else (), "read", f"the field `{name}` shows it")
            continue
        field = annotation(run, slot.written, slot.frame)
        if present(field.argument(None, "write_only")):
            continue
        if field.path.endswith(".SerializerMethodField"):
            method = literal(field.argument(0, "method_name")) or f"get_{name}"
            run.call(run.member(this, method), [row(run, model)], at=field.at)
            continue
        is_nested = type(field.callee) is Class and _is_serializer(run, field.callee)
        source = (literal(field.argument(None, "source")) or name).replace(".", "__")
        loads = is_nested or field.path.endswith(("SlugRelatedField", "StringRelatedField"))
        at_field = Call(run, call.path, this, (), {}, field.at)
        use(at_field, joined(run.project, model, source, loads=loads) if model else (), "read", f"`{name}` shows it")
        if is_nested and type(field.callee) is Class:
            run.emit(Called(run.invocation(field.callee, via=_RENDER), field.at))
    return RUNTIME


def _shown(run: Context, cls: Class, model: ModelRef | None, declared: list[str]) -> Iterator[str]:
    listed, excluded = (literals(option(run, cls, name)) for name in ("fields", "exclude"))
    yield from (name for name in (declared if listed in ([], ["__all__"]) else listed) if name not in excluded)


def model_form(call: Call, model: Value) -> Handle:
    """The form that a generic view makes for its model."""
    return call.make(MODEL_FORM, "", model=model)
