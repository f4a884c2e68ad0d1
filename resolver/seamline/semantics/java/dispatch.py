"""Which calls count as references to a method. The rules are those of Eclipse's search."""

from __future__ import annotations

from seamline.semantics.java.lombok import property_name
from seamline.semantics.java.model import (
    PRIMITIVES,
    Bindings,
    Class,
    Method,
    Type,
    Variable,
    element_of,
    methods_of,
    substituted,
)
from seamline.semantics.java.uses import Use
from seamline.syntax.java.definitions import CONSTRUCTOR


def overrides(method: Method, other: Method) -> bool:
    inherited_as = method.owner.ancestors.get(other.owner)
    if inherited_as is None or method.name != other.name or method.owner is other.owner:
        return False
    if not (_is_virtual(other, method.owner.package) and _is_virtual(method, method.owner.package)):
        return False
    return method.signature({}) in (other.signature(inherited_as.bindings), other.signature({}))


def may_run(target: Method, bound: Method, use: Use, file: str) -> bool:
    """A call that binds to another method counts if it is made on a supertype, where the target may be the one
    that runs, or on a subtype, where the method bound is the first to implement the target.
    """
    if bound is target:
        return True
    receiver, package = use.receiver, target.owner.package
    if receiver is None or bound.name != target.name:
        return False
    if not (_is_virtual(bound, package) and _is_virtual(target, package)):
        return False
    is_alike = _spelled(target, {}) in (_spelled(bound, {}), _spelled(bound, use.bindings or {}))
    is_alike |= "unseen" in bound.modifiers and len(bound.params) == len(target.params)
    # A local class is taken to stay in its file, unless a call elsewhere has its very type arguments.
    is_in_reach = not target.owner.is_local or (target.at is not None and target.at.file == file)
    if not (is_alike or (is_in_reach and overrides(target, bound))):
        return False
    above = target.owner.ancestors
    if target.owner in receiver.ancestors:
        return _implemented(receiver, target, frozenset()) is not None
    if receiver in above:
        return True
    shared = (head for head in receiver.ancestors if head.is_interface and head in above)
    return receiver.is_interface and any(head.methods(target.name) for head in shared)


def _spelled(method: Method, bindings: Bindings) -> list[str]:
    """Unlike its signature, this keeps the names of type variables."""
    return [_spelling(substituted(param, bindings)) for param in method.params]


def _spelling(param: Type | None) -> str:
    element = element_of(param)
    return _spelling(element) + "[]" if element else param.head.name if param else ""


def _is_virtual(method: Method, package: str) -> bool:
    if method.name == CONSTRUCTOR or {"static", "private"} & set(method.modifiers):
        return False
    return not method.at or method.owner.package == package or bool({"public", "protected"} & set(method.modifiers))


def _implemented(head: Class, target: Method, seen: frozenset[Class]) -> bool | None:
    """Whether the target has a body by the time it is inherited here; None if it is not, or has been replaced."""
    is_concrete = not head.is_interface and "abstract" not in head.modifiers
    if head is target.owner:
        return is_concrete or not (head.is_interface or "abstract" in target.modifiers)
    for above in () if head in seen else head.supertypes:
        found = _implemented(above.head, target, seen | {head})
        if found is None:
            continue
        if above.head.is_interface:
            return found or is_concrete
        own = [one for one in head.methods(target.name) if overrides(one, target)]
        return None if own and found else found or any("abstract" not in one.modifiers for one in own)
    return None


def accessors(field: Variable) -> list[Method]:
    """Its getter and setter, whose calls count as references to it, and whatever is generated for it."""
    owner = field.owner
    if owner is None:
        return []
    # JavaBeans gives `xAxis` the getter `getxAxis`.
    stems = [field.name, property_name(field)] if field.name[1:2].isupper() else [property_name(field)]
    prefixes = ("is", "get") if field.type == PRIMITIVES["boolean"] else ("get",)
    getters = (one for prefix in prefixes for stem in stems for one in owner.methods(prefix + stem))
    setters = (one for stem in stems for one in owner.methods("set" + stem))
    wanted = Method("", owner, (field.type,), None).signature({})
    found = [one for one in getters if not one.params][:1] + [one for one in setters if one.signature({}) == wanted][:1]
    generated = owner.methods(field.name) + owner.methods("with" + property_name(field))
    if builder := owner.inner(owner.name + "Builder"):
        generated += [one.method for one in methods_of(builder.type, field.name)]
    return found + [one for one in generated if one.accesses is field]
