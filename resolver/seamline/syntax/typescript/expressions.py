"""TypeScript's expressions, patterns, JSX and types."""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Node as Syntax

from seamline.source.words import MARKUP
from seamline.syntax import ir
from seamline.syntax.escapes import unescaped
from seamline.syntax.lowering import Lowering, named
from seamline.syntax.units import POSTED_FORM

_OPERATORS = {"&&": "and", "||": "or", "===": "==", "!==": "!=", "!": "not"}
_WORD_KEYS = ("property_identifier", "private_property_identifier", "number")


class ScriptExpressions(Lowering):
    on_identifier = on_type_identifier = on_shorthand_property_identifier_pattern = Lowering.name
    on_this = on_super = on_undefined = on_import = on_this_type = on_predefined_type = Lowering.name
    on_number = Lowering.number
    on_parenthesized_expression = on_non_null_expression = Lowering.first
    on_type_annotation = on_parenthesized_type = on_literal_type = on_readonly_type = Lowering.first
    on_computed_property_name = on_jsx_expression = on_instantiation_expression = Lowering.first
    on_constraint = on_default_type = on_opting_type_annotation = on_decorator = Lowering.first

    def on_true(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), True)

    def on_false(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), False)

    def on_null(self, syntax: Syntax) -> ir.Node:
        return ir.Lit(self.at(syntax), None)

    def on_string(self, syntax: Syntax) -> ir.Node:
        return self.string(self.at(syntax), unescaped(self.text(syntax)[1:-1], keep_unknown=False))

    def on_regex(self, syntax: Syntax) -> ir.Node:
        return ir.Regex(self.at(syntax), self.field_text(syntax, "pattern"), self.field_text(syntax, "flags"))

    def on_template_string(self, syntax: Syntax) -> ir.Node:
        parts = [
            self.first(piece)
            if piece.type == "template_substitution"
            else self.string(self.at(piece), unescaped(self.text(piece), keep_unknown=False))
            for piece in syntax.named_children
        ]
        return ir.Template(self.at(syntax), tuple(parts))

    def on_meta_property(self, syntax: Syntax) -> ir.Node:
        return self.name(syntax)

    def on_member_expression(self, syntax: Syntax) -> ir.Node:
        return self.attribute(syntax, self.field(syntax, "object"), self.field_text(syntax, "property"))

    def on_nested_type_identifier(self, syntax: Syntax) -> ir.Node:
        return self.attribute(syntax, self.first(syntax), self.text(syntax.named_children[-1]))

    on_nested_identifier = on_nested_type_identifier

    def on_subscript_expression(self, syntax: Syntax) -> ir.Node:
        node = ir.Index(self.at(syntax), self.field(syntax, "object"), self.field(syntax, "index"))
        if type(node.key) is ir.Str and node.key.value.lstrip("$").isidentifier():  # it names a member, as a dot does
            self.words.add(node.key.value)
        return node

    def on_call_expression(self, syntax: Syntax) -> ir.Node:
        callee, arguments = self.field(syntax, "function"), syntax.child_by_field_name("arguments")
        if arguments is None:
            return callee
        args = self.each(arguments.named_children if arguments.type == "arguments" else (arguments,))
        if ir.dotted(callee) == "require":  # as an import does, it brings its package's name into the unit
            self.words.update(one.value for one in args if type(one) is ir.Str and " " not in one.value)
        types = self.type_arguments(syntax)
        if types and type(callee) is ir.Unary:  # the grammar reads `!f<T>()` as `(!f)<T>()`
            return ir.Unary(callee.n, callee.op, ir.Call(self.at(syntax), callee.operand, args, False, types))
        return ir.Call(self.at(syntax), callee, args, False, types, arguments.type != "arguments")

    def on_await_expression(self, syntax: Syntax) -> ir.Node:
        awaited = self.first(syntax)
        return replace(awaited, awaited=True) if type(awaited) is ir.Call else awaited

    def on_new_expression(self, syntax: Syntax) -> ir.Node:
        callee, args = self.field(syntax, "constructor"), self.each(named(syntax.child_by_field_name("arguments")))
        return ir.Call(self.at(syntax), callee, args, True, self.type_arguments(syntax))

    def type_arguments(self, syntax: Syntax) -> ir.Nodes:
        arguments = syntax.child_by_field_name("type_arguments")
        return () if arguments is None else self.each(arguments.named_children)

    def on_spread_element(self, syntax: Syntax) -> ir.Node:
        return ir.Spread(self.at(syntax), self.first(syntax))

    on_rest_pattern = on_spread_element

    def on_binary_expression(self, syntax: Syntax) -> ir.Node:
        operator = self.field_text(syntax, "operator")
        left, right = self.field(syntax, "left"), self.field(syntax, "right")
        if operator == ">" and type(left) is ir.Binary and left.op == "<" and (tagged := _tagged(left, right)):
            return tagged
        if (
            operator == "|"
            and type(left) is ir.Binary
            and left.op == "<"
            and type(right) is ir.Binary
            and right.op == ">"
        ):
            return _tagged(left, right.right) or ir.Binary(self.at(syntax), operator, left, right)  # `<A | B>`
        return ir.Binary(self.at(syntax), _OPERATORS.get(operator, operator), left, right, operator in ("===", "!=="))

    def on_unary_expression(self, syntax: Syntax) -> ir.Node:
        operator = self.field_text(syntax, "operator")
        return ir.Unary(self.at(syntax), _OPERATORS.get(operator, operator), self.field(syntax, "argument"))

    def on_update_expression(self, syntax: Syntax) -> ir.Node:
        return self.stepped(syntax, self.field(syntax, "argument"))

    def on_ternary_expression(self, syntax: Syntax) -> ir.Node:
        parts = (self.field(syntax, name) for name in ("condition", "consequence", "alternative"))
        return ir.Cond(self.at(syntax), *parts)

    def on_assignment_expression(self, syntax: Syntax) -> ir.Node:
        number, target = self.at(syntax), self.field(syntax, "left")
        self.note_assigned(target)
        if type(target) is ir.Name and self.functions:
            self.assigns.add(target.id)
        operator = self.field_text(syntax, "operator")[:-1]
        return ir.Assign(number, target, self.field(syntax, "right"), _OPERATORS.get(operator, operator))

    on_augmented_assignment_expression = on_assignment_expression

    def on_as_expression(self, syntax: Syntax) -> ir.Node:
        parts = self.each(syntax.named_children)
        return ir.Cast(self.at(syntax), parts[0], parts[1]) if len(parts) == 2 else parts[0]

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, syntax: Syntax) -> ir.Node:
        declared, *_, value = syntax.named_children
        return ir.Cast(self.at(syntax), self.lower(value), self.first(declared))

    def on_yield_expression(self, syntax: Syntax) -> ir.Node:
        """What it evaluates to is the operand, as if awaited: that is how generators are mostly used here."""
        return self.first(syntax)

    def on_array(self, syntax: Syntax) -> ir.Node:
        return ir.Items(self.at(syntax), self.each(syntax.named_children))

    on_tuple_type = on_array

    def on_array_pattern(self, syntax: Syntax) -> ir.Node:
        items: list[ir.Node] = []
        filled = False
        for child in syntax.children:
            if child.type == ",":
                items += () if filled else (ir.Other(self.at(child), "hole"),)
                filled = False
            elif child.is_named and not child.is_extra:
                items.append(self.lower(child))
                filled = True
        return ir.Items(self.at(syntax), tuple(items))

    def on_object(self, syntax: Syntax) -> ir.Node:
        return ir.Fields(self.at(syntax), tuple([self._entry(child) for child in named(syntax)]))

    on_object_pattern = on_object

    def _entry(self, syntax: Syntax) -> ir.Node:
        kind = syntax.type
        if kind in ("pair", "pair_pattern"):
            return ir.Entry(self.at(syntax), self.key_of(syntax, "key"), self.field(syntax, "value"))
        if kind.startswith("shorthand_property_identifier"):
            name = self.name(syntax)
            return ir.Entry(self.at(syntax), ir.Str(self.at(syntax), name.id), name)
        if kind == "object_assignment_pattern":
            key = syntax.named_children[0]
            return ir.Entry(self.at(syntax), ir.Str(self.at(key), self.text(key)), self.on_assignment_pattern(syntax))
        if kind == "method_definition":
            return ir.Entry(self.at(syntax), self.key_of(syntax, "name"), self.lower(syntax))
        return self.lower(syntax)

    def key_of(self, syntax: Syntax, field: str) -> ir.Node:
        key = syntax.child_by_field_name(field)
        if key is None or key.type not in _WORD_KEYS:
            return self.field(syntax, field)
        word = self.text(key)
        self.words.add(word)
        return ir.Str(self.at(key), word)

    def on_assignment_pattern(self, syntax: Syntax) -> ir.Node:
        return ir.Default(self.at(syntax), self.field(syntax, "left"), self.field(syntax, "right"))

    # JSX

    def on_jsx_element(self, syntax: Syntax) -> ir.Node:
        opening, *inside, closing = syntax.named_children
        number, tag, props = self.at(syntax), self._tag(opening), self._props(opening)
        children = self.each([child for child in inside if child.type not in ("jsx_text", "html_character_reference")])
        return ir.Jsx(number, tag, props, children, None if type(tag) is ir.Str else self._tag(closing))

    def on_jsx_self_closing_element(self, syntax: Syntax) -> ir.Node:
        return ir.Jsx(self.at(syntax), self._tag(syntax), self._props(syntax))

    def _tag(self, element: Syntax) -> ir.Node:
        self.words.add(MARKUP)
        name = element.child_by_field_name("name")
        text = "" if name is None else self.text(name)
        if name is None or (text[:1].islower() and "." not in text):
            return ir.Str(self.at(name or element), text)
        tag, types = self.lower(name), self.type_arguments(element)
        return ir.Cast(self.at(name), tag, ir.Other(self.at(name), "type", types)) if types else tag

    def _props(self, element: Syntax) -> ir.Nodes:
        props: list[ir.Node] = []
        for attribute in element.children_by_field_name("attribute"):
            if attribute.type != "jsx_attribute":
                props.append(self.first(attribute))
                continue
            key, *values = attribute.named_children
            name = self.text(key)
            self.words.add(name)
            if not values:
                value: ir.Node = ir.Lit(self.at(attribute), True)
            elif name == "className" and values[-1].type == "string":
                value = ir.Str(self.at(attribute), "")  # bulky, and `w-1/2` is no path
            else:
                value = self.lower(values[-1])
            if name == "action" and self._is_posted_form(element):
                value = ir.Call(self.at(attribute), ir.Name(self.between(0, 0), POSTED_FORM), (value,))
            props.append(ir.Keyword(self.at(attribute), name, value))
        return tuple(props)

    def _is_posted_form(self, element: Syntax) -> bool:
        """One with a handler nearly always cancels the browser's request. A server action's has no URL."""
        attributes = [self.text(one) for one in element.children_by_field_name("attribute")]
        is_posted = any(one.lower() in ('method="post"', "method='post'") for one in attributes)
        has_handler = any(one.startswith("onSubmit") for one in attributes)
        return is_posted and not has_handler and self.field_text(element, "name") == "form"

    # Types

    def on_generic_type(self, syntax: Syntax) -> ir.Node:
        return self.applied(syntax, self.field(syntax, "name"), self.type_arguments(syntax))

    def applied(self, syntax: Syntax, generic: ir.Node, types: ir.Nodes) -> ir.Node:
        if not types:
            return generic
        return ir.Index(self.at(syntax), generic, types[0] if len(types) == 1 else ir.Items(self.at(syntax), types))

    def on_array_type(self, syntax: Syntax) -> ir.Node:
        return ir.Index(
            self.at(syntax), ir.Name(self.between(syntax.end_byte, syntax.end_byte), "Array"), self.first(syntax)
        )

    def on_union_type(self, syntax: Syntax) -> ir.Node:
        """The grammar nests one level for each arm. A balanced tree keeps a long union shallow."""
        written, rest = list[Syntax](), syntax
        while rest.type == syntax.type and (parts := named(rest)):
            written += parts[:0:-1]
            rest = parts[0]
        return self._balanced(syntax, self.each([rest, *reversed(written)]))

    on_intersection_type = on_union_type

    def _balanced(self, syntax: Syntax, arms: ir.Nodes) -> ir.Node:
        if len(arms) == 1:
            return arms[0]
        number, operator, half = self.at(syntax), "|" if syntax.type == "union_type" else "&", (len(arms) + 1) // 2
        return ir.Binary(number, operator, self._balanced(syntax, arms[:half]), self._balanced(syntax, arms[half:]))

    def on_type_query(self, syntax: Syntax) -> ir.Node:
        return ir.Unary(self.at(syntax), "typeof" if syntax.type == "type_query" else "keyof", self.first(syntax))

    on_index_type_query = on_type_query

    def on_lookup_type(self, syntax: Syntax) -> ir.Node:
        parts = self.each(syntax.named_children)
        return ir.Binary(self.at(syntax), "[]", parts[0], parts[-1])


def _tagged(tag: ir.Binary, chain: ir.Node) -> ir.Node | None:
    """The grammar reads a tagged template with a type argument, and the calls chained to it, as two comparisons."""
    if type(chain) is ir.Template:
        return ir.Call(tag.n, tag.left, (chain,), False, (tag.right,), True)
    if type(chain) is ir.Member and (inner := _tagged(tag, chain.obj)):
        return ir.Member(chain.n, inner, chain.name)
    if type(chain) is ir.Call and (inner := _tagged(tag, chain.callee)):
        return ir.Call(chain.n, inner, chain.args, chain.new, chain.types)
    return None
