"""The members that Lombok generates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from seamline.semantics.java.model import PRIMITIVES, Class, Method, Type, Variable
from seamline.semantics.java.scopes import Scope
from seamline.syntax import ir
from seamline.syntax.java.definitions import CONSTRUCTOR

_Annotations = dict[str, dict[str, ir.Node]]  # by simple name, each with its arguments


def property_name(variable: Variable) -> str:
    """What follows `get`, `is` or `set`. A boolean named `isOpen` has `setOpen`."""
    name = variable.name
    if variable.type == PRIMITIVES["boolean"] and name.startswith("is") and name[2:3].isupper():
        return name[2:]
    return name[:1].upper() + name[1:]


class _Builder(Class):
    def __init__(self, name: str, package: str, members: Callable[[Class], Iterator[Method]]) -> None:
        super().__init__(name, "class", package=package)
        self._members = members

    def methods(self, name: str) -> list[Method]:
        return [method for method in self._members(self) if method.name == name]


class Lombok:
    def __init__(self, owner: Class, node: ir.ClassDef, scope: Scope) -> None:
        self._owner, self._node, self._scope = owner, node, scope
        self._on_class = self._annotations(node.decorators)

    def methods(self, name: str) -> list[Method]:
        return [method for method in self._methods if method.name == name]

    def builder(self, name: str, written: Class | None) -> Class | None:
        """The inner class of this name. A builder that is partly written by hand gets the rest by inheritance."""
        if name != f"{self._owner.name}Builder" or not self._has_builder:
            return written
        generated = _Builder(name, self._owner.package, lambda own: self._builder_methods(Type(written or own)))
        generated.declared_supertypes = lambda: [self._scope.builtin("Object")]
        if written:
            others = written.declared_supertypes
            written.declared_supertypes = lambda: [Type(generated), *others()]
        return written or generated

    def _annotations(self, decorators: ir.Nodes) -> _Annotations:
        found: _Annotations = {}
        for node in decorators:
            written, args = (node.callee, node.args) if isinstance(node, ir.Call) else (node, ())
            for dotted in self._scope.file.could_name(ir.dotted(written)):
                if dotted.startswith("lombok."):
                    pairs = ((one.name, one.value) if isinstance(one, ir.Keyword) else ("value", one) for one in args)
                    found[dotted.rpartition(".")[2]] = dict(pairs)
        return found

    @cached_property
    def _fields(self) -> list[tuple[Variable, ir.Assign]]:
        members = (member for member in self._node.members if isinstance(member, ir.Assign))
        return [(self._owner.fields[ir.dotted(member.target)], member) for member in members]

    @cached_property
    def _has_builder(self) -> bool:
        units = (one.unit for one in self._node.members if isinstance(one, ir.Deferred) and one.name == CONSTRUCTOR)
        constructors = (node for node in map(self._scope.file.unit, units) if isinstance(node, ir.Func))
        on_constructors = any("Builder" in self._annotations(node.decorators) for node in constructors)
        return on_constructors or bool(self._on_class.keys() & {"Builder", "SuperBuilder"})

    @cached_property
    def _methods(self) -> list[Method]:
        owner = self._owner
        found = [method for variable, node in self._fields for method in self._accessors(variable, node)]
        found += [Method(CONSTRUCTOR, owner, params, owner.type) for params in dict.fromkeys(self._constructors())]
        if self._has_builder and (builder := owner.inner(f"{owner.name}Builder")):
            found.append(Method("builder", owner, (), Type(builder), ("public", "static")))
            found.append(Method("toBuilder", owner, (), Type(builder)))
        return found

    def _accessors(self, variable: Variable, node: ir.Assign) -> Iterator[Method]:
        is_static, owner = "static" in variable.modifiers, self._owner
        said = ({} if is_static else self._on_class) | self._annotations(node.decorators)

        def has(annotation: str, *implied_by: str) -> bool:
            if annotation in said:
                return not ir.dotted(said[annotation].get("value")).endswith("NONE")
            return any(one in said for one in implied_by)

        def option(name: str, default: bool) -> bool:
            value = said.get("Accessors", {}).get(name)
            return bool(value.value) if isinstance(value, ir.Lit) else default

        is_fluent, stem = option("fluent", False), property_name(variable)
        modifiers = ("public", "static") if is_static else ("public",)
        if has("Getter", "Data", "Value"):
            name = variable.name if is_fluent else ("is" if variable.type == PRIMITIVES["boolean"] else "get") + stem
            yield Method(name, owner, (), variable.type, modifiers, accesses=variable)
        if has("Setter", "Data") and "final" not in variable.modifiers:
            name = variable.name if is_fluent else "set" + stem
            returns = owner.type if option("chain", is_fluent) else PRIMITIVES["void"]
            yield Method(name, owner, (variable.type,), returns, modifiers, accesses=variable)
        if has("With"):
            yield Method("with" + stem, owner, (variable.type,), owner.type, accesses=variable)

    def _constructors(self) -> Iterator[tuple[Type | None, ...]]:
        said = self._on_class.keys()
        settable = [
            (variable.type, "final" in variable.modifiers or "NonNull" in self._annotations(node.decorators))
            for variable, node in self._fields
            if said and "static" not in variable.modifiers and not ("final" in variable.modifiers and node.value)
        ]
        if "NoArgsConstructor" in said:
            yield ()
        if said & {"AllArgsConstructor", "Value", "Builder"}:
            yield tuple(declared for declared, _ in settable)
        if said & {"RequiredArgsConstructor", "Data"}:
            yield tuple(declared for declared, is_required in settable if is_required)

    def _builder_methods(self, builder: Type) -> Iterator[Method]:
        yield Method("build", builder.head, (), Type(self._owner))
        for head in self._owner.ancestors if "SuperBuilder" in self._on_class else (self._owner,):
            for variable in head.fields.values():
                if "static" not in variable.modifiers:
                    yield Method(variable.name, builder.head, (variable.type,), builder, accesses=variable)
