"""What a class declares."""

from __future__ import annotations

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.domain.values import Applied, Class, External, Handle, Value, present, unwrapped
from seamline.syntax import ir

Declaration = ir.Assign | ir.Func | ir.ClassDef | ir.Deferred


class ClassInfo(Struct, frozen=True):
    """`lineage` is the class and its ancestors in lookup order; `externals`, the library classes among them."""

    node: ir.ClassDef
    bases: tuple[Value, ...] = ()
    lineage: tuple[Class, ...] = ()
    externals: tuple[str, ...] = ()
    members: dict[str, tuple[Declaration, ...]] = {}

    @property
    def name(self) -> str:
        return self.node.name.id if self.node.name else "default"

    def name_at(self, cls: Class) -> Anchor:
        return Anchor(cls.at.file, cls.at.unit, (self.node.name or self.node).n)


NO_CLASS = ClassInfo(ir.ClassDef(0, None, (), ()))


def declarations(members: ir.Nodes) -> dict[str, tuple[Declaration, ...]]:
    """By name, in order. There are several for overloads, and for a getter with its setter."""
    found: dict[str, tuple[Declaration, ...]] = {}
    pending = list(reversed(members))
    while pending:
        match member := pending.pop():
            case (
                ir.Assign(target=ir.Name(id=name))
                | ir.Func(name=ir.Name(id=name))
                | ir.ClassDef(name=ir.Name(id=name))
                | ir.Deferred(name=name)
            ):
                found[name] = (*found.get(name, ()), member)
            case ir.If():
                pending += reversed(member.then + member.otherwise)
            case ir.Block(body=inner) | ir.Other(children=inner):
                pending += reversed(inner)
    return found


def base_classes(base: Value) -> list[Class | str]:
    """The project's classes, and the paths of library classes, that a base expression stands for."""
    found: list[Class | str] = []
    for one in present(base):
        one = unwrapped(one.generic if type(one) is Applied else one)
        if isinstance(one, Class):
            found.append(one)
        elif isinstance(one, External | Handle):
            found.append(one.path if isinstance(one, External) else one.kind)
    return found


def is_named(decorator: ir.Node, *names: str) -> bool:
    """For the language's own decorators and qualifiers, which nobody renames."""
    written = decorator.callee if type(decorator) is ir.Call else decorator
    return (written.name if type(written) is ir.Member else ir.dotted(written)) in names


def is_decorated(node: ir.Func, *names: str) -> bool:
    return node.decorators != () and any(is_named(one, *names) for one in node.decorators)


def is_getter(node: ir.Func) -> bool:
    return "get" in node.modifiers or (node.decorators != () and is_decorated(node, "property", "cached_property"))


def is_setter(node: ir.Func) -> bool:
    return "set" in node.modifiers or is_decorated(node, "setter", "deleter", "overload")


def is_abstract(node: ir.Func) -> bool:
    """Declared so, or with a body that only raises."""
    if node.decorators and is_decorated(node, "abstractmethod"):
        return True
    return (len(node.body) == 1 and type(node.body[0]) is ir.Jump) or "abstract" in node.modifiers


_SCALAR_TYPES = frozenset(
    {"bool", "int", "float", "bytes", "UUID", "Decimal", "date", "datetime", "timedelta"}
    | {"boolean", "number", "void", "long"}
)


def is_scalar(declared: ir.Node | None) -> bool:
    """Whether a type's values can be neither text nor an object that leads anywhere."""
    if type(declared) is ir.Binary and declared.op == "|":
        return is_scalar(declared.left) and is_scalar(declared.right)
    return declared.value is None if type(declared) is ir.Lit else ir.dotted(declared) in _SCALAR_TYPES
