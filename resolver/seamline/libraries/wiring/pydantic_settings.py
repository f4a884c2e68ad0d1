"""Settings classes: a field is its environment variable, or failing that its default."""

from __future__ import annotations

from seamline.domain.values import NOTHING, Class, Instance, Record, Text, Unknown, Value, literal
from seamline.libraries.languages.environment import variable
from seamline.rules.call import Call
from seamline.rules.library import MEMBER, Library
from seamline.syntax import ir

library = Library("python", data_bases=("pydantic.BaseModel", "pydantic.v1.BaseModel"))
SETTINGS = "pydantic_settings.BaseSettings"
library.alias(SETTINGS, "pydantic.BaseSettings", "pydantic.v1.BaseSettings")


@library.function("pydantic.Field")
def field(call: Call) -> Value | None:
    default = call.argument(0, "default")
    return default if type(default) is Text else None


@library.function("pydantic_settings.SettingsConfigDict", "pydantic.ConfigDict")
def config(call: Call) -> Value:
    return call.run.record(dict(call.keywords))


@library.attribute(SETTINGS, MEMBER)
def setting(call: Call) -> Value | None:
    run, this = call.run, call.this
    found = run.declaration(this.cls, call.name) if type(this) is Instance else None
    if found is None or type(this) is not Instance or type(found[1]) is not ir.Assign:
        return None
    default = run.class_field(found[0], call.name) if found[1].value else NOTHING
    if isinstance(default, Instance | Record):
        return None
    if type(default) is Unknown or default == NOTHING:
        nested = run.instance_of(run.type_of(found[1].type, run.class_frame(found[0]))) if found[1].type else None
        if type(nested) is Instance:
            return nested
    name = (_prefix(call, this.cls) + call.name).upper()
    return variable(call, name, None if type(default) is Unknown else default)


def _prefix(call: Call, cls: Class) -> str:
    run = call.run
    if run.declaration(cls, "model_config") and type(config := run.member(cls, "model_config")) is Record:
        return literal(config.fields.get("env_prefix")) or ""
    return literal(run.member(run.member(cls, "Config"), "env_prefix")) or "" if run.declaration(cls, "Config") else ""
