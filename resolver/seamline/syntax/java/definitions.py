"""Java's files, classes and methods."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.java.expressions import ANNOTATIONS
from seamline.syntax.java.statements import JavaStatements
from seamline.syntax.lowering import named, recovered

CONSTRUCTOR = "<init>"
_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_METHODS = ("method_declaration", "annotation_type_element_declaration")
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_INITIALIZERS = {"static_initializer": "<static>", "block": "<instance>"}
_PREAMBLE = ("package_declaration", "import_declaration")
_CONSTANT = ("public", "static", "final")


class JavaLowering(JavaStatements):
    def top_level(self, statements: list[Syntax]) -> None:
        statements = list(recovered(statements))
        if preamble := [syntax for syntax in statements if syntax.type in _PREAMBLE]:
            self.unit("<imports>", "imports", lambda: ir.Block(self.at(preamble[0]), self.each(preamble)))
        for syntax in statements:
            if syntax.type in _KINDS:
                self.definition(syntax, self.field_text(syntax, "name"), "class", partial(self.lower, syntax))
            elif syntax.type not in _PREAMBLE:
                self.unit("", "statement", partial(self.inlined, partial(self._loose, syntax)))

    def _loose(self, syntax: Syntax) -> ir.Node:
        """A module's declaration, or what a syntax error left outside its class. It binds no name."""
        return ir.Other(self.at(syntax), "loose", (self.lower(syntax),))

    def on_package_declaration(self, syntax: Syntax) -> ir.Node:
        parts = self.each(syntax.named_children)
        self.package = ir.dotted(parts[-1]) if parts else ""
        return ir.Other(self.at(syntax), "type", parts[:-1])

    def on_import_declaration(self, syntax: Syntax) -> ir.Node:
        """The `Import`, and beside it the path as written, since each class on it is mentioned too."""
        path = self.first(syntax)
        if any(child.type == "asterisk" for child in syntax.named_children):
            imported = ir.Import(self.at(syntax.named_children[-1]), ir.dotted(path), "*", "")
        else:
            module, _, name = ir.dotted(path).rpartition(".")
            end = named(syntax)[0].end_byte
            imported = ir.Import(self.between(end - len(name.encode()), end), module, name, name)
        kind = "static-import" if any(child.type == "static" for child in syntax.children) else "import"
        written = ir.Other(self.at(syntax), "type", (ir.Other(self.at(syntax), kind, (path,)),))
        return ir.Block(self.at(syntax), (self.imported(imported), written))

    # Classes

    def on_class_declaration(self, syntax: Syntax) -> ir.Node:
        number, name = self.at(syntax), self.declared_name(syntax)
        keywords, annotations = self.modifiers(syntax)
        outer, self.aside = self.aside, []
        decorators, type_params = self.decorators(annotations), self._type_parameters(syntax)
        clauses = {child.type: child for child in syntax.named_children}
        bases = self._types(clauses.get("superclass") or clauses.get("extends_interfaces"))
        interfaces = self._types(clauses.get("super_interfaces"))
        self.aside += self._types(clauses.get("permits"))
        components = tuple(self._component(one) for one in self.parameters(syntax.child_by_field_name("parameters")))
        members = components + tuple(self._members(syntax.child_by_field_name("body"), name.id if name else ""))
        members += self._set_aside(syntax, outer)
        kind = _KINDS[syntax.type]
        return ir.ClassDef(
            number, name, bases, members, decorators, interfaces, kind, (*keywords, "declared"), type_params
        )

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _set_aside(self, syntax: Syntax, outer: list[ir.Node]) -> ir.Nodes:
        aside, self.aside = tuple(self.aside), outer
        return (ir.Other(self.at(syntax), "type", aside),) if aside else ()

    def _types(self, clause: Syntax | None) -> ir.Nodes:
        written = named(clause)
        return self.each(named(written[0]) if written and written[0].type == "type_list" else written)

    def _type_parameters(self, syntax: Syntax) -> tuple[ir.Param, ...]:
        params = []
        for child in named(syntax.child_by_field_name("type_parameters")):
            annotations = self.each(self.modifiers(child)[1])
            if parts := self.each(part for part in child.named_children if part.type not in ANNOTATIONS):
                params.append(
                    ir.Param(self.at(child), parts[0], parts[1] if parts[1:] else None, None, "", annotations)
                )
        return tuple(params)

    def _component(self, param: ir.Param) -> ir.Node:
        declared = param.type
        if param.kind == "*" and declared:
            declared = ir.Index(self.between(0, 0), ir.Name(self.between(0, 0), "Array"), declared)
        modifiers = ("private", "final", "component") + (("variadic",) if param.kind == "*" else ())
        return ir.Assign(param.n, param.target, None, "", declared, "field", param.decorators, modifiers)

    def _members(self, body: Syntax | None, owner: str) -> Iterator[ir.Node]:
        for child in recovered(named(body)):
            kind, build = child.type, partial(self.lower, child)
            if kind in _METHODS or kind in _KINDS:
                yield self.member(child, self.field_text(child, "name"), "class" if kind in _KINDS else "method", build)
            elif kind in _CONSTRUCTORS:
                yield self.member(child, CONSTRUCTOR, "method", build)
            elif kind in _INITIALIZERS:
                yield self.member(child, _INITIALIZERS[kind], "method", partial(self._initializer, child))
            elif kind in ("field_declaration", "constant_declaration"):
                implied = _CONSTANT if kind == "constant_declaration" else ()
                for declarator in child.children_by_field_name("declarator"):
                    yield self.inlined(partial(self.variable, child, declarator, "field", implied))
            elif kind == "enum_constant":
                yield self.inlined(partial(self._enum_constant, child, owner))
            elif kind == "enum_body_declarations":
                yield from self._members(child, owner)
            else:
                yield self.inlined(partial(self.other, child))

    def _enum_constant(self, syntax: Syntax, enum: str) -> ir.Node:
        number, target = self.at(syntax), self.field(syntax, "name")
        value = self._creation(syntax, self.implied(syntax, enum))
        annotations = self.each(self.modifiers(syntax)[1])
        return ir.Assign(number, target, value, "", self.implied(syntax, enum), "field", annotations, _CONSTANT)

    def on_object_creation_expression(self, syntax: Syntax) -> ir.Node:
        created = self.field(syntax, "type")
        self.aside += self.each(self.modifiers(syntax)[1] + named(syntax.child_by_field_name("type_arguments")))
        if syntax.children[0].type != "new":  # `outer.new Inner()`
            written = syntax.child_by_field_name("type")
            name = written.children[0] if written and written.type == "generic_type" else written
            member = self.selected(syntax, name, self.first(syntax))
            created = replace(created, obj=member) if isinstance(created, ir.Index) else member
        return self._creation(syntax, created)

    def _creation(self, syntax: Syntax, created: ir.Node) -> ir.Node:
        number, args = self.at(syntax), self.arguments(syntax)
        body = next((child for child in syntax.named_children if child.type == "class_body"), None)
        if body is not None:
            return ir.Call(
                number, ir.ClassDef(self.at(body), None, (created,), tuple(self._members(body, ""))), args, True
            )
        if isinstance(created, ir.Index):
            types = created.key.items if isinstance(created.key, ir.Items) else (created.key,)
            return ir.Call(number, created.obj, args, True, types)
        return ir.Call(number, created, args, True)

    # Methods

    def on_method_declaration(self, syntax: Syntax) -> ir.Node:
        """The body of an annotation's element returns its default."""
        number, name = self.at(syntax), self.declared_name(syntax)
        keywords, annotations = self.modifiers(syntax)
        decorators = self.decorators(annotations)
        outer, self.aside = self.aside, []
        self.inline += 1
        type_params, returns = self._type_parameters(syntax), self.declared_type(syntax, syntax)
        params, inner = self.parameters(syntax.child_by_field_name("parameters")), syntax.child_by_field_name("body")
        for child in syntax.named_children:
            self.aside += self._types(child) if child.type == "throws" else ()
        default = self.optional(syntax, "value")
        body = (ir.Return(self.at(syntax), default),) if default else self.block(inner)
        self.inline -= 1
        if inner is None and "abstract" not in keywords:
            keywords += ("abstract",)
        if name and syntax.type in _CONSTRUCTORS:
            name = ir.Name(name.n, CONSTRUCTOR)
            keywords += ("constructor",) if syntax.type == "constructor_declaration" else ("constructor", "compact")
        body += self._set_aside(syntax, outer)
        return ir.Func(number, name, params, body, decorators, returns, keywords, type_params)

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _initializer(self, syntax: Syntax) -> ir.Node:
        number, is_static = self.at(syntax), syntax.type == "static_initializer"
        outer, self.aside = self.aside, []
        body = self.inlined(partial(self.first if is_static else self.lower, syntax))
        name, modifiers = self.implied(syntax, _INITIALIZERS[syntax.type]), ("static",) if is_static else ()
        return ir.Func(number, name, (), (body, *self._set_aside(syntax, outer)), modifiers=(*modifiers, "initializer"))
