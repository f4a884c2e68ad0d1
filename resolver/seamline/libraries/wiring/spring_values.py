"""Spring's `@Value`, `@ConfigurationProperties` and `Environment`: configuration that reaches code as text."""

from __future__ import annotations

from seamline.domain.values import Class, Instance, Value, literal, present
from seamline.libraries.wiring.java_annotations import find, find_among
from seamline.libraries.wiring.java_modules import application_of
from seamline.libraries.wiring.java_properties import interpolated, setting
from seamline.libraries.wiring.spring_beans import PROPERTIES
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import fields
from seamline.rules.definitions import definition_at
from seamline.rules.library import INJECTED, MEMBER, OBJECT, Library
from seamline.syntax import ir

library = Library("java")

_VALUE = "org.springframework.beans.factory.annotation.Value"

library.declare(PROPERTIES, "org.springframework.core.annotation.AliasFor")


def _filled(call: Call, file: str, template: Value) -> Value | None:
    if "#{" in (literal(template) or "#{"):  # an expression
        return None
    return interpolated(call.run.project, application_of(call.run.project, file), template)


@library.method(_VALUE, INJECTED)
def parameter(call: Call) -> Value | None:
    return _filled(call, call.at.file, call.argument(0))


@library.attribute(OBJECT, MEMBER)
def field(call: Call) -> Value | None:
    run, this = call.run, call.this
    found = run.declaration(this.cls, call.name) if type(this) is Instance else None
    if found is None or type(node := found[1]) is not ir.Assign or ir.dotted(node.type) not in ("String", "URI"):
        return None
    holder, file = found[0], found[0].at.file
    if given := find_among(run, node.decorators, run.class_frame(holder), _VALUE):
        return _filled(call, file, given.argument(0, "value"))
    if (prefix := _prefix(run, holder)) is not None:
        return setting(run.project, application_of(run.project, file), f"{prefix}.{call.name}".lstrip("."))
    return None


def _prefix(run: Context, cls: Class) -> str | None:
    """A nested class has the prefix of the one field that holds it."""
    if bound := find(run, cls, PROPERTIES):
        given = bound.argument(0, "prefix", "value")
        return literal(given) if present(given) else ""
    outer = definition_at(run.project, cls.at.file, cls.at.unit.rpartition(".")[0]) if "." in cls.at.unit else None
    if type(outer) is not Class or (prefix := _prefix(run, outer)) is None:
        return None
    holders = [slot.name for slot in fields(run, outer) if slot.declared() == cls]
    return f"{prefix}.{holders[0]}" if len(holders) == 1 else None


@library.method("org.springframework.core.env.Environment", "getProperty", "getRequiredProperty")
def get_property(call: Call) -> Value | None:
    project, key = call.run.project, literal(call.argument(0))
    found = setting(project, application_of(project, call.at.file), key) if key else None
    return found or (call.argument(1) if present(call.argument(1)) and literal(call.argument(1)) is not None else None)


@library.application_names
def _configured_names(project: Project, module: str) -> list[str]:
    keys = ("spring.application.name", "server.servlet.context-path")
    return [literal(setting(project, module, key)) or "" for key in keys]
