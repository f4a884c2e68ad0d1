"""From declared types to values that stand for any object of the type."""

from __future__ import annotations

import re

from seamline.evaluation.classes import base_classes
from seamline.evaluation.globals import UNDEFINED
from seamline.evaluation.machine import Frame, Machine
from seamline.evaluation.values import (
    MAX_ALTERNATIVES,
    NOTHING,
    RUNTIME,
    TYPE_ARGUMENTS,
    UNION,
    Applied,
    Choice,
    Class,
    Const,
    DeclaredType,
    External,
    Handle,
    Instance,
    Text,
    Unknown,
    Value,
    is_nothing,
    join,
    present,
)
from seamline.syntax import ir

# By last name: each language's standard library and its typing modules agree on these.
_TRANSPARENT = frozenset(
    {"Optional", "Annotated", "Final", "ClassVar", "Awaitable", "Mapped", "Promise", "Readonly", "Partial", "Required"}
    | {"NonNullable", "Pick", "Omit", "PropsWithChildren", "ContextManager", "AsyncContextManager"}
)
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "List", "Set", "Sequence", "Iterable", "Iterator", "Collection", "Generator"}
    | {"AsyncIterator", "AsyncIterable", "AsyncGenerator", "Array", "ReadonlyArray", "Stream", "deque"}
)
_MAPPINGS = frozenset({"dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "Record"})
_PRIMITIVES = frozenset(
    {"str", "int", "bool", "float", "bytes", "dict", "UUID", "Any", "datetime", "string", "number", "boolean"}
    | {"any", "void", "unknown", "String", "long", "Long", "Integer"}
)
_ENUMS = frozenset({"enum.Enum", "enum.StrEnum", "django.db.models.TextChoices"})
_QUOTED_NAME = re.compile(r"[A-Za-z_][\w.]*")


class DeclaredTypes(Machine):
    def typed(self, unknown: Unknown, node: ir.Node | None, frame: Frame) -> Unknown:
        if node is None or _is_primitive(node):
            return unknown
        declared = DeclaredType(node, frame.file, frame.unit, frame.scope if frame.scope.parent else None)
        return Unknown(unknown.reason, unknown.origin, declared, unknown.env, unknown.wraps)

    def refine(self, value: Value) -> Value:
        """Look behind the declared type of an unknown."""
        if type(value) is Choice:
            return join(map(self.refine, value.options))
        if type(value) is not Unknown or value.declared is None:
            return value
        if (cached := self._cache.get(id(value))) is None:
            declared, bare = value.declared, Unknown(value.reason, value.origin, None, value.env)
            self._cache[id(value)] = (bare, value)  # a type may be declared in terms of itself
            frame = Frame(declared.file, declared.unit, declared.scope or self.module_scope(declared.file))
            cached = self._cache[id(value)] = (self.instance_of(self.type_of(declared.node, frame), bare), value)
        refined: Value = cached[0]
        return refined

    def type_of(self, node: ir.Node, frame: Frame) -> Value:
        """An annotation as a value: a class, a library's path, a literal, or one of them `Applied`."""
        if type(node) is ir.Name:
            return self.evaluate(node, frame)
        match node:
            case ir.Index():
                generic = self.type_of(node.obj, frame)
                written = node.key.items if type(node.key) is ir.Items else (node.key,)
                name = generic.path.rpartition(".")[2] if type(generic) is External else ""
                types = {"Literal": 0, "Annotated": 1}.get(name, len(written))
                arguments = [self.type_of(one, frame) for one in written[:types]]
                return Applied(generic, (*arguments, *[self.evaluate(one, frame) for one in written[types:]]))
            case ir.Binary(op="|" | "&"):
                return Applied(UNION, (self.type_of(node.left, frame), self.type_of(node.right, frame)))
            case ir.Str() if frame.dialect.language == "python":
                return self._quoted_type(node, frame)
            case ir.ClassDef():
                return Class(frame.at(node))
            case ir.Member() | ir.Str() | ir.Lit() | ir.Call():
                return self.evaluate(node, frame)
        return RUNTIME

    def _quoted_type(self, node: ir.Str, frame: Frame) -> Value:
        """Reads `A`, `A | None` and `Outer[A]`, which is what forward references mostly are."""
        found: Value | None = None
        for dotted in reversed([name for name in _QUOTED_NAME.findall(node.value) if name != "None"]):
            head, *members = dotted.split(".")
            value = self.evaluate(ir.Name(node.n, head), frame)
            for name in members:
                value = self.member(value, name)
            is_generic = type(value) is External
            found = (
                value if found is None else Applied(value, (found,)) if is_generic else Applied(UNION, (value, found))
            )
        return found or RUNTIME

    def instance_of(self, declared: Value, like: Unknown = RUNTIME) -> Value:
        """Any object of this type; `like` itself where the type tells nothing."""
        if type(declared) is External:
            if declared.path in self.rules.kinds:
                return Handle(declared.path, {}, self.token, None)
            return NOTHING if declared.path == UNDEFINED else like
        match declared:
            case Class():
                return self._enum_values(declared) or Instance(declared, self.token, None, like)
            case Text():
                return declared
            case Const(value=None):
                return Const(None)
            case Choice():
                return join([self.instance_of(one, like) for one in declared.options])
            case Handle():
                return self.instance_of(External(declared.kind), like)
            case Applied(generic=External() as generic, arguments=(_, *_)):
                return self._applied_instance(generic, declared.arguments, like)
            case Applied():
                return self.instance_of(declared.generic, like)
        return like

    def _applied_instance(self, generic: External, arguments: tuple[Value, ...], like: Unknown) -> Value:
        name = generic.path.rpartition(".")[2]
        if name in ("Union", "Literal"):
            found = present(join([self.instance_of(one, like) for one in arguments]))
            return join(found) if found else like
        if generic.path == "java.util.Optional" or name in _COLLECTIONS:
            return self.seq((), self.instance_of(arguments[0], like))
        if name in ("tuple", "Tuple"):
            members = [self.instance_of(one, like) for one in arguments]
            return self.seq((), members[0]) if len(members) == 2 and arguments[1] == RUNTIME else self.seq(members)
        if name in _MAPPINGS:
            return self.record({}, self.instance_of(arguments[-1], like))
        if name in _TRANSPARENT:
            return self.instance_of(arguments[0], like)
        if name in ("type", "Type") and type(arguments[0]) is Class:
            return arguments[0]
        if generic.path in self.rules.kinds:
            return Handle(generic.path, {TYPE_ARGUMENTS: self.seq(arguments)}, self.token, None)
        return like

    def type_arguments(self, cls: Class, base: Class | str, given: tuple[Value, ...] = ()) -> tuple[Value, ...]:
        """What a Java class passes to a generic ancestor. A type variable reads as a name that nothing declares."""
        info = self.info(cls)
        names = (f"java.lang.{ir.dotted(param.target)}" for param in info.node.type_params)
        bound = dict(zip(names, given, strict=False))
        for written in info.bases:
            passed = written.arguments if type(written) is Applied else ()
            passed = tuple([bound.get(one.path, one) if type(one) is External else one for one in passed])
            for parent in base_classes(written):
                if parent == base:
                    return passed
                above = self.info(parent) if isinstance(parent, Class) else None
                if above and cls not in above.lineage and (base in above.lineage or base in above.externals):
                    return self.type_arguments(above.lineage[0], base, passed)
        return ()

    def type_variable(self, receiver: Value, name: str, frame: Frame) -> Value | None:
        """A type parameter of the Java class being run: what the receiver's class makes it, or else its bound."""
        cls = receiver.cls if type(receiver) is Instance else receiver
        if type(cls) is not Class or not frame.dialect.implicit_this:
            return None
        for holder in (one for one in self.info(cls).lineage if one.at.file == frame.file):
            for position, param in enumerate(self.info(holder).node.type_params):
                if ir.dotted(param.target) != name:
                    continue
                passed = self.type_arguments(cls, holder)[position : position + 1]
                if passed and type(passed[0]) is not External:
                    return passed[0]
                if (key := ("bound", cls, name)) not in self._cache:
                    self._cache[key] = None  # `T extends Comparable<T>`
                    self._cache[key] = param.type and self.type_of(param.type, frame)
                bound: Value | None = self._cache[key]
                return bound
        return None

    def is_enum(self, cls: Class) -> bool:
        info = self.info(cls)
        return info.node.kind == "enum" or not _ENUMS.isdisjoint(info.externals)

    def _enum_values(self, cls: Class) -> Value | None:
        if not self.is_enum(cls):
            return None
        names = [name for name, found in self.info(cls).members.items() if type(found[0]) is ir.Assign]
        values = [self.class_field(cls, name) for name in names] if len(names) <= MAX_ALTERNATIVES // 2 else []
        values = [value for value in values if not is_nothing(value)]
        return join(values) if values and all(type(value) is Text for value in values) else RUNTIME


def _is_primitive(declared: ir.Node) -> bool:
    if type(declared) is ir.Binary and type(declared.right) is ir.Lit and declared.right.value is None:
        declared = declared.left
    return type(declared) is ir.Name and declared.id in _PRIMITIVES
