"""Python's expressions, patterns and annotations."""

from __future__ import annotations

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.escapes import unescaped
from seamline.syntax.lowering import Lowering, named

_OPERATORS = {"is": "==", "is not": "!="}


class PythonExpressions(Lowering):
    on_identifier = Lowering.name
    on_integer = on_float = Lowering.number
    on_parenthesized_expression = on_await = on_type = on_as_pattern_target = on_case_pattern = Lowering.first

    def on_true(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), True)

    def on_false(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), False)

    def on_none(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), None)

    def on_string(self, syntax: Syntax) -> ir.Node:
        pieces = syntax.named_children
        prefix = self.text(pieces[0]).lower() if pieces else ""
        if "f" not in prefix and "t" not in prefix:
            content = self.text(pieces[1]) if len(pieces) > 2 else ""
            return self.string(self.at(syntax), content if "r" in prefix else unescaped(content, keep_unknown=True))
        parts: list[ir.Node] = []
        for piece in pieces[1:-1]:
            if piece.type == "interpolation":
                value = self.field(piece, "expression")
                if (specifier := piece.child_by_field_name("format_specifier")) is not None:
                    value = ir.Other(self.at(piece), "formatted", (value, *map(self.first, named(specifier))))
                parts.append(value)
            else:
                content = self.text(piece).replace("{{", "{").replace("}}", "}")
                content = content if "r" in prefix else unescaped(content, keep_unknown=True)
                parts.append(self.string(self.at(piece), content))
        return ir.Template(self.at(syntax), tuple(parts))

    def on_concatenated_string(self, syntax: Syntax) -> ir.Node:
        return ir.Template(self.at(syntax), self.each(syntax.named_children))

    def on_attribute(self, syntax: Syntax) -> ir.Node:
        obj, name = self.field(syntax, "object"), self.field_text(syntax, "attribute")
        if type(obj) is ir.Spread:  # the grammar reads `[*a.b]` as `[(*a).b]`
            return ir.Spread(obj.n, self.attribute(syntax, obj.value, name), obj.keyed)
        return self.attribute(syntax, obj, name)

    def on_member_type(self, syntax: Syntax) -> ir.Node:
        return self.attribute(syntax, self.first(syntax), self.text(syntax.named_children[-1]))

    def on_dotted_name(self, syntax: Syntax) -> ir.Node:
        head, *members = syntax.named_children
        node: ir.Node = self.name(head)
        for member in members:
            self.words.add(self.text(member))
            node = ir.Member(self.between(syntax.start_byte, member.end_byte), node, self.text(member))
        return node

    def on_subscript(self, syntax: Syntax) -> ir.Node:
        obj, keys = self.field(syntax, "value"), self.each(syntax.children_by_field_name("subscript"))
        key = keys[0] if len(keys) == 1 else ir.Items(self.at(syntax), keys)
        if type(obj) is ir.Spread:
            return ir.Spread(obj.n, ir.Index(self.at(syntax), obj.value, key), obj.keyed)
        return ir.Index(self.at(syntax), obj, key)

    def on_generic_type(self, syntax: Syntax) -> ir.Node:
        obj, keys = self.first(syntax), self.each(syntax.named_children[-1].named_children)
        return ir.Index(self.at(syntax), obj, keys[0] if len(keys) == 1 else ir.Items(self.at(syntax), keys))

    def on_union_type(self, syntax: Syntax) -> ir.Node:
        arms = self.each(syntax.named_children)
        return ir.Binary(self.at(syntax), "|", arms[0], arms[-1])

    def on_slice(self, syntax: Syntax) -> ir.Node:
        bounds: list[ir.Node | None] = [None]
        for child in syntax.children:
            if child.type == ":":
                bounds.append(None)
            elif not child.is_extra:
                bounds[-1] = self.lower(child)
        if len(bounds) != 2:
            return ir.Other(self.at(syntax), "slice", tuple(bound for bound in bounds if bound))
        return ir.Slice(self.at(syntax), bounds[0], bounds[1])

    def on_call(self, syntax: Syntax) -> ir.Node:
        callee, arguments = self.field(syntax, "function"), syntax.child_by_field_name("arguments")
        if arguments is None:
            return callee
        args = self.each(arguments.named_children if arguments.type == "argument_list" else (arguments,))
        if type(callee) is ir.Spread:
            return ir.Spread(callee.n, ir.Call(self.at(syntax), callee.value, args), callee.keyed)
        return ir.Call(self.at(syntax), callee, args)

    def on_keyword_argument(self, syntax: Syntax) -> ir.Node:
        name = self.field_text(syntax, "name")
        self.words.add(name)
        return ir.Keyword(self.at(syntax), name, self.field(syntax, "value"))

    def on_list_splat(self, syntax: Syntax) -> ir.Node:
        return ir.Spread(self.at(syntax), self.first(syntax))

    on_list_splat_pattern = on_list_splat

    def on_dictionary_splat(self, syntax: Syntax) -> ir.Node:
        return ir.Spread(self.at(syntax), self.first(syntax), keyed=True)

    def on_binary_operator(self, syntax: Syntax) -> ir.Node:
        operator = self.field_text(syntax, "operator")
        return ir.Binary(self.at(syntax), operator, self.field(syntax, "left"), self.field(syntax, "right"))

    on_boolean_operator = on_binary_operator

    def on_comparison_operator(self, syntax: Syntax) -> ir.Node:
        operands = self.each(syntax.named_children)
        if len(operands) != 2:
            return ir.Other(self.at(syntax), "comparison", operands)
        operator = syntax.children_by_field_name("operators")[0].type
        return ir.Binary(self.at(syntax), _OPERATORS.get(operator, operator), *operands)

    def on_not_operator(self, syntax: Syntax) -> ir.Node:
        return ir.Unary(self.at(syntax), "not", self.field(syntax, "argument"))

    def on_unary_operator(self, syntax: Syntax) -> ir.Node:
        return ir.Unary(self.at(syntax), self.field_text(syntax, "operator"), self.field(syntax, "argument"))

    def on_conditional_expression(self, syntax: Syntax) -> ir.Node:
        parts = self.each(syntax.named_children)
        if len(parts) != 3:
            return ir.Other(self.at(syntax), "conditional", parts)
        return ir.Cond(self.at(syntax), parts[1], parts[0], parts[2])

    def on_named_expression(self, syntax: Syntax) -> ir.Node:
        return ir.Assign(self.at(syntax), self.field(syntax, "name"), self.field(syntax, "value"))

    def on_list(self, syntax: Syntax) -> ir.Node:
        return ir.Items(self.at(syntax), self.each(syntax.named_children))

    on_tuple = on_set = on_expression_list = on_pattern_list = on_tuple_pattern = on_list_pattern = on_list

    def on_dictionary(self, syntax: Syntax) -> ir.Node:
        return ir.Fields(self.at(syntax), self.each(syntax.named_children))

    def on_pair(self, syntax: Syntax) -> ir.Node:
        return ir.Entry(self.at(syntax), self.field(syntax, "key"), self.field(syntax, "value"))

    def on_list_comprehension(self, syntax: Syntax) -> ir.Node:
        body: ir.Node = ir.Yield(self.at(syntax), self.field(syntax, "body"))
        for clause in reversed(syntax.named_children):
            if clause.type == "for_in_clause":
                body = ir.Loop(self.at(clause), self.field(clause, "left"), self.field(clause, "right"), (body,))
            elif clause.type == "if_clause":
                body = ir.If(self.at(clause), self.first(clause), (body,))
        return ir.Comprehension(self.at(syntax), body, keyed=syntax.type == "dictionary_comprehension")

    on_set_comprehension = on_generator_expression = on_dictionary_comprehension = on_list_comprehension

    def on_yield(self, syntax: Syntax) -> ir.Node:
        value = self.first(syntax) if syntax.named_child_count else None
        if value and syntax.children[1].type == "from":
            value = ir.Spread(self.at(syntax), value)
        return ir.Yield(self.at(syntax), value)

    def on_lambda(self, syntax: Syntax) -> ir.Node:
        number, params = self.at(syntax), self.parameters(syntax)
        return ir.Func(number, None, params, (ir.Return(self.at(syntax), self.field(syntax, "body")),))

    def parameters(self, function: Syntax) -> tuple[ir.Param, ...]:
        params, keyword_only = [], False
        for syntax in named(function.child_by_field_name("parameters")):
            shape = syntax.type
            if shape in ("keyword_separator", "positional_separator"):
                keyword_only |= shape == "keyword_separator"
                continue
            target = syntax.named_children[0] if shape.endswith("parameter") else syntax
            kind = {"list_splat_pattern": "*", "dictionary_splat_pattern": "**"}.get(target.type, "")
            params.append(
                ir.Param(
                    self.at(syntax),
                    self.first(target) if kind else self.lower(target),
                    self.optional(syntax, "type"),
                    self.optional(syntax, "value"),
                    kind or ("keyword" if keyword_only else ""),
                )
            )
            keyword_only |= kind == "*"
        return tuple(params)
