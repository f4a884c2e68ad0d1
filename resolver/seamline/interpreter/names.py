"""Reading a name: a variable, a member of the object or class around it, or a module's."""

from __future__ import annotations

from seamline.base.anchors import Anchor
from seamline.domain.dialects import JAVA, PYTHON
from seamline.domain.frames import Frame
from seamline.domain.values import (
    RUNTIME,
    Class,
    Instance,
    Scope,
    Super,
    Unknown,
    Value,
)
from seamline.interpreter.declared_types import type_variable
from seamline.interpreter.members import declared_member
from seamline.interpreter.shared_objects import assigned_in_run
from seamline.interpreter.state import State
from seamline.rules.library import MEMBER, OBJECT
from seamline.syntax import ir


def read_name(run: State, node: ir.Name, frame: Frame) -> Value:
    name = node.id
    scope: Scope | None = frame.scope
    while scope is not None:
        if name in scope.variables:
            return (run.overwritten and assigned_in_run(run, scope, name)) or scope.variables[name]
        if scope.implicit is not None:
            if holder := _holder(run, scope.implicit, name):
                return _bound_statically(run, holder, node, frame) or run.member(holder, name, frame.at(node))
            if variable := type_variable(run, scope.implicit, name, frame):
                return variable
        scope = scope.parent
    if name not in {"this", "super"} or frame.dialect is PYTHON:
        return run.global_value(frame.file, name)
    if name == "this":
        return frame.this or Unknown("`this`")
    return Super(frame.this, frame.owner) if frame.this and frame.owner else RUNTIME


def _bound_statically(run: State, holder: Value, name: ir.Name, frame: Frame) -> Value | None:
    """In Java, a subclass does not override the static members and private methods that its base's code names."""
    owner = frame.owner
    if frame.dialect is not JAVA or type(holder) is not Instance or owner is None or holder.cls == owner:
        return None
    found = run.declaration(owner, name.id) if owner in run.info(holder.cls).lineage else None
    if found is None or found == run.declaration(holder.cls, name.id):
        return None
    match run.definition(*found)[1]:
        case ir.Assign(modifiers=modifiers) if "static" in modifiers:
            return run.member(found[0], name.id)
        case ir.Func(modifiers=modifiers) if "static" in modifiers or "private" in modifiers:
            return declared_member(run, holder, owner, name.id, frame.at(name))
    return None


def _holder(run: State, implicit: Value, name: str) -> Value | None:
    """Which of an object and the classes around its class has this member."""
    cls = implicit.cls if type(implicit) is Instance else implicit
    if type(cls) is Class and run.dialect is PYTHON:  # a class body sees only its own earlier names
        return cls if name in run.info(cls).members and ("field", cls, name) not in run.cache else None
    if run.has_member(implicit, name):
        return implicit
    if type(cls) is not Class:
        return None
    if any(run.rules.functions.get(f"{base}.{name}") for base in run.info(cls).externals):
        return implicit
    generates = run.rules.attributes.get(f"{OBJECT}.{MEMBER}") if run.dialect is JAVA else None
    if generates and name[0].islower() and run.apply(generates, f"{OBJECT}.{name}", implicit, None):
        return implicit
    outer = cls.at.unit.rpartition(".")[0]
    return _holder(run, Class(Anchor(cls.at.file, outer, 0)), name) if outer and not cls.at.node else None
