"""TypeScript's functions, classes, interfaces and enums."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.lowering import named, recovered
from seamline.syntax.typescript.expressions import ScriptExpressions

_MODIFIERS = frozenset({"static", "get", "set", "abstract", "readonly", "accessibility_modifier"})
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "property_signature")


class ScriptDefinitions(ScriptExpressions):
    def block(self, syntax: Syntax | None) -> ir.Nodes:
        if syntax is None:
            return ()
        return self.each(syntax.named_children if syntax.type == "statement_block" else (syntax,))

    def _function(self, syntax: Syntax, modifiers: tuple[str, ...], decorators: Sequence[Syntax] = ()) -> ir.Func:
        number, name, lowered = self.at(syntax), self.declared_name(syntax), self.decorators(decorators)
        return self._with_body(syntax, number, name, lowered, modifiers)

    def _with_body(
        self, syntax: Syntax, number: int, name: ir.Name | None, decorators: ir.Nodes, modifiers: tuple[str, ...]
    ) -> ir.Func:
        self.inline += 1
        self.functions += 1
        if (single := syntax.child_by_field_name("parameter")) is not None:
            params: tuple[ir.Param, ...] = (ir.Param(self.at(single), self.lower(single)),)
        else:
            params = tuple([self._parameter(child) for child in named(syntax.child_by_field_name("parameters"))])
        returns, inner = self.optional(syntax, "return_type"), syntax.child_by_field_name("body")
        if inner is None:
            body: ir.Nodes = ()
            modifiers += ("abstract",)
        else:
            is_block = inner.type == "statement_block"
            body = self.block(inner) if is_block else (ir.Return(self.at(inner), self.lower(inner)),)
        self.inline -= 1
        self.functions -= 1
        modifiers += ("reads-arguments",) if "arguments" in self.words and "arrow" not in modifiers else ()
        return ir.Func(number, name, params, body, decorators, returns, modifiers, self.type_parameters(syntax))

    def _parameter(self, syntax: Syntax) -> ir.Param:
        number, target = self.at(syntax), self.field(syntax, "pattern")
        declared, default = self.optional(syntax, "type"), self.optional(syntax, "value")
        if type(target) is ir.Spread:
            return ir.Param(number, target.value, declared, default, "*")
        kind = "keyword" if type(target) is ir.Name and target.id == "this" else ""
        if syntax.child_count == 1:
            return ir.Param(number, target)
        decorators = self.each(syntax.children_by_field_name("decorator"))
        modifiers = self._modifiers(syntax)
        optional = syntax.type == "optional_parameter"
        modifiers += ("optional",) if modifiers and optional else ()
        return ir.Param(number, target, declared, default, kind, decorators, modifiers, optional)

    def type_parameters(self, syntax: Syntax) -> tuple[ir.Param, ...]:
        return tuple(
            ir.Param(
                self.at(child),
                self.field(child, "name"),
                self.optional(child, "constraint"),
                self.optional(child, "value"),
            )
            for child in named(syntax.child_by_field_name("type_parameters"))
        )

    def _modifiers(self, syntax: Syntax) -> tuple[str, ...]:
        return tuple([self.text(child) for child in syntax.children if child.type in _MODIFIERS])

    def on_function_declaration(self, syntax: Syntax) -> ir.Node:
        return self._function(syntax, ("declared",))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_function_expression(self, syntax: Syntax) -> ir.Node:
        return self._function(syntax, ())

    on_generator_function = on_function_type = on_call_signature = on_function_expression

    def on_arrow_function(self, syntax: Syntax) -> ir.Node:
        return self._with_body(syntax, self.at(syntax), None, (), ("arrow",))

    def on_method_definition(self, syntax: Syntax, decorators: Sequence[Syntax] = ()) -> ir.Node:
        role = ("constructor",) if self.field_text(syntax, "name") == "constructor" else ()
        return self._function(syntax, self._modifiers(syntax) + role, decorators)

    def on_class_declaration(self, syntax: Syntax) -> ir.Node:
        number, name = self.at(syntax), self.declared_name(syntax)
        written = syntax.children_by_field_name("decorator")
        if (parent := syntax.parent) is not None and parent.type == "export_statement":
            written = parent.children_by_field_name("decorator") + written
        decorators = self.decorators(written)
        bases: ir.Nodes = ()
        interfaces: ir.Nodes = ()
        for child in syntax.named_children:
            for clause in named(child) if child.type == "class_heritage" else (child,):
                if clause.type == "extends_clause":
                    bases = (self.applied(clause, self.field(clause, "value"), self.type_arguments(clause)),)
                elif clause.type == "extends_type_clause":
                    bases = self.each(clause.named_children)
                elif clause.type == "implements_clause":
                    interfaces = self.each(clause.named_children)
        kind = "interface" if syntax.type == "interface_declaration" else "class"
        modifiers = self._modifiers(syntax) + (() if syntax.type == "class" else ("declared",))
        self.inline += kind == "interface"
        members = self._members(syntax.child_by_field_name("body"))
        self.inline -= kind == "interface"
        return ir.ClassDef(
            number, name, bases, members, decorators, interfaces, kind, modifiers, self.type_parameters(syntax)
        )

    on_class = on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def on_object_type(self, syntax: Syntax) -> ir.Node:
        self.inline += 1
        node = ir.ClassDef(self.at(syntax), None, (), self._members(syntax), kind="interface")
        self.inline -= 1
        return node

    def _members(self, body: Syntax | None) -> ir.Nodes:
        members: list[ir.Node] = []
        decorators: list[Syntax] = []
        for child in recovered(named(body)):
            kind, name = child.type, self.field_text(child, "name")
            if kind == "decorator":
                decorators.append(child)
                continue
            value = child.child_by_field_name("value") if kind in _FIELDS else None
            if kind in _METHODS:
                members.append(
                    self.member(child, name, "method", partial(self.on_method_definition, child, decorators))
                )
            elif value is not None and value.type == "arrow_function" and not child.child_by_field_name("type"):
                members.append(self.member(child, name, "method", partial(self._arrow_method, child, value)))
            else:
                members.append(self.inlined(partial(self._field if kind in _FIELDS else self.other, child)))
            decorators = []
        return tuple(members)

    def _arrow_method(self, field: Syntax, arrow: Syntax) -> ir.Node:
        number, name = self.at(field), self.declared_name(field)
        decorators = self.decorators(field.children_by_field_name("decorator"))
        return self._with_body(arrow, number, name, decorators, self._modifiers(field))

    def _field(self, syntax: Syntax) -> ir.Node:
        number, key = self.at(syntax), self.key_of(syntax, "name")
        target = ir.Name(key.n, key.value) if isinstance(key, ir.Str) else key
        decorators = self.each(syntax.children_by_field_name("decorator"))
        declared, value = self.optional(syntax, "type"), self.optional(syntax, "value")
        optional = ("optional",) if any(child.type == "?" for child in syntax.children) else ()
        return ir.Assign(number, target, value, "", declared, "field", decorators, self._modifiers(syntax) + optional)

    def on_enum_declaration(self, syntax: Syntax) -> ir.Node:
        number, name = self.at(syntax), self.declared_name(syntax)
        members = []
        for child in named(syntax.child_by_field_name("body")):
            key = child.child_by_field_name("name") or child
            target = ir.Name(self.at(key), self.text(key).strip("'\""))
            value = self.optional(child, "value")
            members.append(ir.Assign(self.at(child), target, value, "", None, "field", (), ("static",)))
        return ir.ClassDef(number, name, (), tuple(members), kind="enum", modifiers=("declared",))

    def on_type_alias_declaration(self, syntax: Syntax) -> ir.Node:
        """The aliased type is the declared type; the value holds the type parameters."""
        number, name = self.at(syntax), self.field(syntax, "name")
        parameters = ir.Other(self.at(syntax), "type", self.type_parameters(syntax))
        return ir.Assign(number, name, parameters, "", self.field(syntax, "value"), "type")

    def on_internal_module(self, syntax: Syntax) -> ir.Node:
        """A namespace behaves as a class whose members are all static."""
        number, name = self.at(syntax), self.declared_name(syntax)
        self.inline += 1
        members = self.block(syntax.child_by_field_name("body"))
        self.inline -= 1
        return ir.ClassDef(number, name, (), members, kind="namespace", modifiers=("declared",))

    on_module = on_internal_module
