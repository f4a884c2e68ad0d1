"""A class and its members, read from the IR when they are first asked for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from seamline.semantics.java.lombok import Lombok
from seamline.semantics.java.model import Class, Method, Type, Variable, array_of
from seamline.semantics.java.scopes import Scope
from seamline.syntax import ir
from seamline.syntax.java.definitions import CONSTRUCTOR


class SourceClass(Class):
    """`around` is where its header is read, and `body` where its members are."""

    def __init__(self, node: ir.ClassDef, outer: Scope, extends: Type | None = None) -> None:
        """An anonymous class is given what it `extends`, as that may have been inferred."""
        at = outer.anchor(node.name or node)
        super().__init__(node.name.id if node.name else "", node.kind, at, outer.file.package)
        self.node, self.modifiers = node, node.modifiers
        self.around = outer.nested()
        self.variables = self.around.declare_variables(node.type_params)
        self.body = self.around.nested(owner=self)
        self.body.types = dict(self.around.types)
        self.is_partial = at is None and bool(node.decorators)
        self.is_local = outer.file.unit(outer.unit).n != node.n
        self.declared_supertypes = lambda: self._written_supertypes(extends)
        self._members: defaultdict[str, list[ir.Node]] = defaultdict(list)
        self._inner: dict[str, Class | None] = {}
        self._methods: dict[str, list[Method]] = {}
        self._declared: dict[tuple[str, int], tuple[Method, Scope]] = {}
        for member in node.members:
            if isinstance(member, ir.Deferred):
                self._members[member.name].append(member)
            elif isinstance(member, ir.Func | ir.ClassDef) and member.name:
                self._members[member.name.id].append(member)

    def _written_supertypes(self, extends: Type | None) -> list[Type | None]:
        builtin = self.around.builtin
        written = [extends] if extends else list(map(self.around.type, self.node.bases))
        if self.kind in ("enum", "record"):
            written = [builtin("Enum", self.type) if self.kind == "enum" else builtin("Record")]
        elif self.kind == "annotation":
            written = [Type(head) if (head := self.around.class_within("java.lang.annotation", "Annotation")) else None]
        interfaces = list(map(self.around.type, self.node.interfaces))
        has_superclass = bool(written and written[0] and not written[0].head.is_interface) and not self.is_interface
        if self.is_interface or has_superclass:
            return [*written, *interfaces, builtin("Object")]
        return [builtin("Object"), *written, *interfaces]

    def opened(self, member: ir.Node) -> tuple[ir.Node, Scope]:
        """A member's own node, and the scope around it."""
        if isinstance(member, ir.Deferred):
            return self.body.file.unit(member.unit), self.body.nested(member.unit)
        return member, self.body

    @cached_property
    def fields(self) -> Mapping[str, Variable]:
        found = {}
        for member in self.node.members:
            if isinstance(member, ir.Assign):
                name, at = ir.dotted(member.target), self.body.anchor(member.target)
                found[name] = Variable(name, self.body.type(member.type), at, self, member.modifiers)
        return found

    def inner(self, name: str) -> Class | None:
        if name not in self._inner:
            opened = map(self.opened, self._members.get(name, ()))
            classes = (SourceClass(node, scope) for node, scope in opened if isinstance(node, ir.ClassDef))
            self._inner[name] = next(classes, None)
            if self.at and name.endswith("Builder"):
                self._inner[name] = self._lombok.builder(name, self._inner[name])
        return self._inner[name]

    def method_names(self) -> Iterable[str]:
        return self._members.keys()

    def methods(self, name: str) -> list[Method]:
        if name not in self._methods:
            opened = map(self.opened, self._members.get(name, ()))
            written = [self.method(node, scope)[0] for node, scope in opened if isinstance(node, ir.Func)]
            self._methods[name] = written + [one for one in self._generated(name) if not _is_replaced(one, written)]
        return self._methods[name]

    def method(self, node: ir.Func, outer: Scope) -> tuple[Method, Scope]:
        """With the scope that holds its type variables."""
        if (outer.unit, node.n) not in self._declared:
            scope, name = outer.nested(), ir.dotted(node.name)
            variables = scope.declare_variables(node.type_params)
            params = tuple(parameter_type(param, scope) for param in node.params)
            is_variadic = any(param.kind == "*" for param in node.params)
            if "compact" in node.modifiers:
                params, is_variadic = self._canonical.params, self._canonical.is_variadic
            returns = self.type if name == CONSTRUCTOR else scope.type(node.returns)
            modifiers = node.modifiers + (("public",) if self.is_interface and "private" not in node.modifiers else ())
            at = scope.anchor(node.name or node)
            method = Method(name, self, params, returns, modifiers, variables, at, is_variadic)
            method.accesses = next((one for one in self._components if one.name == name and not params), None)
            self._declared[outer.unit, node.n] = method, scope
        return self._declared[outer.unit, node.n]

    def _generated(self, name: str) -> list[Method]:
        found = self._lombok.methods(name) if self.at else []
        if self.kind == "record":
            found += [self._canonical] if name == CONSTRUCTOR else []
            found += [Method(name, self, (), one.type, accesses=one) for one in self._components if one.name == name]
        elif self.kind == "enum" and name == "values":
            found.append(Method(name, self, (), array_of(self.type), ("public", "static")))
        elif self.kind == "enum" and name == "valueOf":
            found.append(Method(name, self, (self.body.builtin("String"),), self.type, ("public", "static")))
        return found

    @cached_property
    def _lombok(self) -> Lombok:
        return Lombok(self, self.node, self.around)

    @property
    def _components(self) -> list[Variable]:
        return [one for one in self.fields.values() if "component" in one.modifiers] if self.kind == "record" else []

    @property
    def _canonical(self) -> Method:
        is_variadic = any("variadic" in one.modifiers for one in self._components)
        params = tuple(one.type for one in self._components)
        return Method(CONSTRUCTOR, self, params, self.type, is_variadic=is_variadic)


def parameter_type(param: ir.Param, scope: Scope) -> Type | None:
    return array_of(scope.type(param.type)) if param.kind == "*" else scope.type(param.type)


def _is_replaced(generated: Method, written: list[Method]) -> bool:
    """Lombok leaves out an accessor for any method of its name and as many parameters."""
    if generated.accesses:
        return any(len(one.params) == len(generated.params) for one in written)
    return any(one.signature({}) == generated.signature({}) for one in written)
