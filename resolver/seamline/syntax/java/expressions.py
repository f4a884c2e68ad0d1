"""Java's expressions, types and annotations."""

from __future__ import annotations

import textwrap

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.escapes import unescaped
from seamline.syntax.lowering import Lowering, named
from seamline.syntax.reuse import Reusable

ANNOTATIONS = ("annotation", "marker_annotation")
_OPERATORS = {"&&": "and", "||": "or", "!": "not"}


class JavaExpressions(Lowering):
    on_identifier = on_type_identifier = on_this = on_super = on_underscore_pattern = Lowering.name
    on_integral_type = on_floating_point_type = on_boolean_type = on_void_type = Lowering.name
    on_parenthesized_expression = on_dimensions_expr = on_pattern = on_guard = Lowering.first

    def __init__(self, source: bytes, reusable: Reusable | None = None) -> None:
        super().__init__(source, reusable)
        # What the IR has no place for, such as `throws`. It ends up last in the enclosing method or class.
        self.aside: list[ir.Node] = []

    def implied(self, syntax: Syntax, name: str) -> ir.Name:
        """A name that is meant but not written. Its span is empty."""
        return ir.Name(self.between(syntax.end_byte, syntax.end_byte), name)

    # Literals. One that would lose its type in the IR is cast to it, as overloads depend on that.

    def on_true(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), syntax.type == "true")

    on_false = on_true

    def on_null_literal(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), None)

    def on_decimal_integer_literal(self, syntax: Syntax) -> ir.Node:
        text = self.text(syntax).replace("_", "").lower()
        digits = text.removesuffix("l")
        try:
            value = int(digits, 8 if digits.startswith("0") and digits.isdecimal() else 0)
        except ValueError:
            return ir.Other(self.at(syntax), "number")
        literal = ir.Lit(self.at(syntax), min(value, (1 << 63) - 1))
        return literal if text == digits else self._typed(syntax, literal, "long")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, syntax: Syntax) -> ir.Node:
        text = self.text(syntax).replace("_", "").lower()
        try:
            literal: ir.Node = ir.Lit(self.at(syntax), float(text.rstrip("fd")))
        except ValueError:
            return self._typed(syntax, ir.Other(self.at(syntax), "number"), "double")
        return self._typed(syntax, literal, "float") if text.endswith("f") else literal

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_character_literal(self, syntax: Syntax) -> ir.Node:
        value = unescaped(self.text(syntax)[1:-1], keep_unknown=False)
        return self._typed(syntax, ir.Str(self.at(syntax), value), "char")

    def _typed(self, syntax: Syntax, literal: ir.Node, primitive: str) -> ir.Node:
        return ir.Cast(self.at(syntax), literal, self.implied(syntax, primitive))

    def on_string_literal(self, syntax: Syntax) -> ir.Node:
        text = self.text(syntax)
        content = _text_block(text) if text.startswith('"""') else text[1:-1]
        return self.string(self.at(syntax), unescaped(content, keep_unknown=False))

    # Members and calls

    def selected(self, syntax: Syntax, name: Syntax | None, obj: ir.Node) -> ir.Member:
        """A member whose span ends with its name, whatever follows that in the syntax."""
        word = self.text(name) if name else ""
        self.words.add(word)
        return ir.Member(self.between(syntax.start_byte, (name or syntax).end_byte), obj, word)

    def _receiver(self, syntax: Syntax) -> ir.Node:
        obj = self.field(syntax, "object")
        for child in syntax.named_children[1:]:
            if child.type == "super":
                return self.selected(syntax, child, obj)
        return obj

    def on_field_access(self, syntax: Syntax) -> ir.Node:
        return self.selected(syntax, syntax.child_by_field_name("field"), self._receiver(syntax))

    def on_scoped_identifier(self, syntax: Syntax) -> ir.Node:
        self.aside += self.each(child for child in syntax.named_children if child.type in ANNOTATIONS)
        return self.selected(syntax, syntax.named_children[-1], self.first(syntax))

    on_scoped_type_identifier = on_scoped_identifier

    def on_class_literal(self, syntax: Syntax) -> ir.Node:
        return self.attribute(syntax, self.first(syntax), "class")

    def on_method_invocation(self, syntax: Syntax) -> ir.Node:
        if syntax.child_by_field_name("object") is None:
            callee = self.field(syntax, "name")
        else:
            callee = self.selected(syntax, syntax.child_by_field_name("name"), self._receiver(syntax))
        return self._call(syntax, callee)

    def on_explicit_constructor_invocation(self, syntax: Syntax) -> ir.Node:
        outer, call = self.optional(syntax, "object"), self._call(syntax, self.field(syntax, "constructor"))
        return ir.Block(self.at(syntax), (outer, call)) if outer else call

    def _call(self, syntax: Syntax, callee: ir.Node) -> ir.Node:
        types = self.each(named(syntax.child_by_field_name("type_arguments")))
        return ir.Call(self.at(syntax), callee, self.arguments(syntax), False, types)

    def arguments(self, syntax: Syntax) -> ir.Nodes:
        return self.each(named(syntax.child_by_field_name("arguments")))

    def on_method_reference(self, syntax: Syntax) -> ir.Node:
        return ir.Unary(self.at(syntax), "::", self.selected(syntax, syntax.children[-1], self.first(syntax)))

    def on_marker_annotation(self, syntax: Syntax) -> ir.Node:
        return self.field(syntax, "name")

    def on_annotation(self, syntax: Syntax) -> ir.Node:
        return ir.Call(self.at(syntax), self.field(syntax, "name"), self.arguments(syntax))

    def on_element_value_pair(self, syntax: Syntax) -> ir.Node:
        name = self.field_text(syntax, "key")
        self.words.add(name)
        return ir.Keyword(self.at(syntax), name, self.field(syntax, "value"))

    # Operators

    def on_binary_expression(self, syntax: Syntax) -> ir.Node:
        """Without recursion, as a query or a page may be hundreds of joined strings."""
        chain = [syntax]
        while (inner := chain[-1].child_by_field_name("left")) is not None and inner.type == syntax.type:
            chain.append(inner)
        whole = self.field(chain[-1], "left")
        for link in reversed(chain):
            operator, right = self.field_text(link, "operator"), self.field(link, "right")
            whole = ir.Binary(self.at(link), _OPERATORS.get(operator, operator), whole, right)
        return whole

    def on_unary_expression(self, syntax: Syntax) -> ir.Node:
        operator = self.field_text(syntax, "operator")
        return ir.Unary(self.at(syntax), _OPERATORS.get(operator, operator), self.field(syntax, "operand"))

    def on_update_expression(self, syntax: Syntax) -> ir.Node:
        return self.stepped(syntax, self.first(syntax))

    def on_assignment_expression(self, syntax: Syntax) -> ir.Node:
        number, target = self.at(syntax), self.field(syntax, "left")
        self.note_assigned(target)
        if type(target) is ir.Name:  # it may be a field
            self.assigns.add(target.id)
        return ir.Assign(number, target, self.field(syntax, "right"), self.field_text(syntax, "operator")[:-1])

    def on_ternary_expression(self, syntax: Syntax) -> ir.Node:
        parts = (self.field(syntax, name) for name in ("condition", "consequence", "alternative"))
        return ir.Cond(self.at(syntax), *parts)

    def on_cast_expression(self, syntax: Syntax) -> ir.Node:
        declared = self.joined(syntax, "&", syntax.children_by_field_name("type"))
        return ir.Cast(self.at(syntax), self.field(syntax, "value"), declared)

    def on_instanceof_expression(self, syntax: Syntax) -> ir.Node:
        left, right = self.field(syntax, "left"), self.optional(syntax, "pattern") or self.field(syntax, "right")
        if name := self.optional(syntax, "name"):
            right = self._binding(syntax, name, right)
        return ir.Binary(self.at(syntax), "instanceof", left, right)

    def on_type_pattern(self, syntax: Syntax) -> ir.Node:
        parts = self.each(syntax.named_children)
        return self._binding(syntax, parts[-1], parts[0])

    on_record_pattern_component = on_type_pattern

    def _binding(self, syntax: Syntax, name: ir.Node, declared: ir.Node) -> ir.Node:
        value = ir.Other(self.at(syntax), "matched")
        return ir.Assign(self.at(syntax), name, value, "", None if ir.dotted(declared) == "var" else declared, "let")

    # Arrays

    def on_array_access(self, syntax: Syntax) -> ir.Node:
        return ir.Index(self.at(syntax), self.field(syntax, "array"), self.field(syntax, "index"))

    def on_array_initializer(self, syntax: Syntax) -> ir.Node:
        return ir.Items(self.at(syntax), self.each(syntax.named_children))

    on_element_value_array_initializer = on_array_initializer

    def on_array_creation_expression(self, syntax: Syntax) -> ir.Node:
        sizes = self.each(child for child in syntax.named_children if child.type == "dimensions_expr")
        value = self.optional(syntax, "value") or ir.Other(self.at(syntax), "array", sizes)
        return ir.Cast(self.at(syntax), value, self.dimensioned(syntax, self.field(syntax, "type")))

    # Types

    def on_array_type(self, syntax: Syntax) -> ir.Node:
        return self.dimensioned(syntax, self.field(syntax, "element"))

    def dimensioned(self, syntax: Syntax, element: ir.Node) -> ir.Node:
        for dimensions in syntax.children_by_field_name("dimensions"):
            for child in dimensions.children:
                if child.type == "[":
                    element = self.array_of(syntax, element)
                elif child.type in ANNOTATIONS:
                    self.aside.append(self.lower(child))
        return element

    def array_of(self, syntax: Syntax, element: ir.Node) -> ir.Node:
        return ir.Index(self.at(syntax), self.implied(syntax, "Array"), element)

    def on_generic_type(self, syntax: Syntax) -> ir.Node:
        generic, types = self.first(syntax), self.each(syntax.named_children[-1].named_children)
        if not types:
            return generic
        return ir.Index(self.at(syntax), generic, types[0] if len(types) == 1 else ir.Items(self.at(syntax), types))

    def on_annotated_type(self, syntax: Syntax) -> ir.Node:
        """Also a wildcard, which stands for its bound."""
        self.aside += self.each(child for child in syntax.named_children if child.type in ANNOTATIONS)
        types = [child for child in named(syntax) if child.type not in (*ANNOTATIONS, "super")]
        return self.lower(types[-1]) if types else ir.Other(self.at(syntax), "wildcard")

    on_wildcard = on_annotated_type

    def on_type_bound(self, syntax: Syntax) -> ir.Node:
        return self.joined(syntax, "&", named(syntax))

    def on_catch_type(self, syntax: Syntax) -> ir.Node:
        return self.joined(syntax, "|", named(syntax))

    def joined(self, syntax: Syntax, operator: str, types: list[Syntax]) -> ir.Node:
        whole, *others = self.each(types) or (ir.Other(self.at(syntax), "missing"),)
        for other in others:
            whole = ir.Binary(self.at(syntax), operator, whole, other)
        return whole


def _text_block(literal: str) -> str:
    """The closing quotes take part in deciding the indentation, so they are removed last."""
    lines = textwrap.dedent(literal.partition("\n")[2]).removesuffix('"""').split("\n")
    return "\n".join(line.rstrip().replace("\\s", " ") if "\\\\" not in line else line.rstrip() for line in lines)
