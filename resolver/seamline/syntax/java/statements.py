"""Java's statements, variables and lambdas."""

from __future__ import annotations

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.java.expressions import ANNOTATIONS, JavaExpressions
from seamline.syntax.jumps import jump, labelled
from seamline.syntax.lowering import Lowering, chained, named

_BLOCKS = ("block", "constructor_body")


class JavaStatements(JavaExpressions):
    on_expression_statement = on_finally_clause = Lowering.first

    def statement(self, syntax: Syntax) -> ir.Node:
        """The grammar has one node for a switch that is a statement and for one that has a value."""
        if syntax.type == "expression_statement" and syntax.children[0].type == "switch_expression":
            syntax = syntax.children[0]
        return self._switch(syntax, has_value=False) if syntax.type == "switch_expression" else self.lower(syntax)

    def block(self, syntax: Syntax | None) -> ir.Nodes:
        if syntax is None or not syntax.is_named:
            return ()
        return tuple([self.statement(child) for child in (named(syntax) if syntax.type in _BLOCKS else (syntax,))])

    def on_block(self, syntax: Syntax) -> ir.Node:
        return ir.Block(self.at(syntax), self.block(syntax))

    # Variables

    def modifiers(self, syntax: Syntax) -> tuple[tuple[str, ...], list[Syntax]]:
        """A declaration's keywords, and its annotations."""
        children = syntax.named_children
        written = children[0].children if children and children[0].type == "modifiers" else []
        keywords = tuple([child.type for child in written if not child.is_named])
        return keywords, [child for child in written + children if child.type in ANNOTATIONS]

    def declared_type(self, syntax: Syntax, declarator: Syntax) -> ir.Node | None:
        declared = self.optional(syntax, "type")
        return None if declared is None or ir.dotted(declared) == "var" else self.dimensioned(declarator, declared)

    def variable(self, syntax: Syntax, declarator: Syntax, declares: str, implied: tuple[str, ...] = ()) -> ir.Node:
        number, target = self.at(syntax), self.field(declarator, "name")
        keywords, annotations = self.modifiers(syntax)
        declared, value = self.declared_type(syntax, declarator), self.optional(declarator, "value")
        keywords = tuple(dict.fromkeys(keywords + implied))
        return ir.Assign(number, target, value, "", declared, declares, self.each(annotations), keywords)

    def on_local_variable_declaration(self, syntax: Syntax) -> ir.Node:
        declared = tuple([self.variable(syntax, one, "let") for one in syntax.children_by_field_name("declarator")])
        return declared[0] if len(declared) == 1 else ir.Other(self.at(syntax), "declarations", declared)

    def on_resource(self, syntax: Syntax) -> ir.Node:
        return self.variable(syntax, syntax, "let") if syntax.child_by_field_name("name") else self.first(syntax)

    def parameters(self, syntax: Syntax | None) -> tuple[ir.Param, ...]:
        written = [syntax] if syntax and syntax.type == "identifier" else named(syntax)
        return tuple([self._parameter(one) for one in written if one.type != "receiver_parameter" and not one.is_error])

    def _parameter(self, syntax: Syntax) -> ir.Param:
        number = self.at(syntax)
        if syntax.type == "identifier":
            return ir.Param(number, self.name(syntax))
        annotations = self.each(self.modifiers(syntax)[1])
        if syntax.type == "spread_parameter":
            parts = [child for child in named(syntax) if child.type not in ("modifiers", *ANNOTATIONS)]
            return ir.Param(number, self.field(parts[-1], "name"), self.lower(parts[0]), None, "*", annotations)
        # `final` is left out: with modifiers, a constructor's parameter would be a field.
        return ir.Param(number, self.field(syntax, "name"), self.declared_type(syntax, syntax), None, "", annotations)

    def on_lambda_expression(self, syntax: Syntax) -> ir.Node:
        number, params = self.at(syntax), self.parameters(syntax.child_by_field_name("parameters"))
        inner = syntax.child_by_field_name("body")
        is_block = inner is None or inner.type == "block"
        body = self.block(inner) if is_block else (ir.Return(self.at(inner or syntax), self.field(syntax, "body")),)
        return ir.Func(number, None, params, body, modifiers=("arrow",))

    # Control

    def on_return_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Return(self.at(syntax), self.first(syntax) if named(syntax) else None)

    on_yield_statement = on_return_statement

    def on_throw_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Jump(self.at(syntax), "raise", self.first(syntax))

    on_break_statement = on_continue_statement = jump

    def on_labeled_statement(self, syntax: Syntax) -> ir.Node:
        return labelled(self, syntax, ir.Block(self.at(syntax), self.block(syntax.children[-1])))

    def on_synchronized_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Block(self.at(syntax), (self.first(syntax), *self.block(syntax.child_by_field_name("body"))))

    def on_if_statement(self, syntax: Syntax) -> ir.Node:
        number, test = self.at(syntax), self.field(syntax, "condition")
        then, otherwise = (syntax.child_by_field_name(name) for name in ("consequence", "alternative"))
        return ir.If(number, test, self._arm(then), self._arm(otherwise))

    def _arm(self, syntax: Syntax | None) -> ir.Nodes:
        return (self.statement(syntax),) if syntax and syntax.is_named else ()

    def on_switch_expression(self, syntax: Syntax) -> ir.Node:
        """A function called at once, from which each `yield` returns."""
        function = ir.Func(self.at(syntax), None, (), (self._switch(syntax, has_value=True),), modifiers=("arrow",))
        return ir.Call(self.at(syntax), function, ())

    def _switch(self, syntax: Syntax, *, has_value: bool) -> ir.Node:
        """Labels with no statements share the next arm. Falling out of an arm that has some is not modelled."""
        subject = self.implied(syntax, "<subject>")
        start = ir.Assign(self.at(syntax), subject, self.field(syntax, "condition"), declares="const")
        arms: list[tuple[int, ir.Node, ir.Nodes]] = []
        labels: list[ir.Node] = []
        otherwise: ir.Nodes = ()
        is_default = False
        for case in named(syntax.child_by_field_name("body")):
            guard, body = None, []
            for child in named(case):
                if child.type == "switch_label":
                    values = [value for value in named(child) if self.text(value) != "default"]
                    is_default |= any(self.text(part) == "default" for part in child.children)
                    guard = self.lower(values.pop()) if values and values[-1].type == "guard" else None
                    labels += self.each(values)
                elif has_value and case.type == "switch_rule" and child.type == "expression_statement":
                    body.append(self.on_return_statement(child))
                else:
                    body.append(self.statement(child))
            if body and is_default:
                otherwise = (ir.Other(self.at(case), "labels", (self._among(case, subject, labels),)),) * bool(labels)
                otherwise, labels, is_default = (*otherwise, *body), [], False
            elif body:
                test = self._among(case, subject, labels)
                test = ir.Binary(self.at(case), "and", test, guard) if guard else test
                arms.append((self.at(case), test, tuple(body)))
                labels = []
        unused = (ir.Other(self.at(syntax), "labels", (self._among(syntax, subject, labels),)),) if labels else ()
        # A loop of one turn gives `break` somewhere to go.
        loop = ir.Loop(
            self.at(syntax), subject, ir.Items(self.at(syntax), (subject,)), chained(arms, unused + otherwise)
        )
        return ir.Block(self.at(syntax), (start, loop))

    def _among(self, syntax: Syntax, subject: ir.Node, labels: list[ir.Node]) -> ir.Node:
        return ir.Binary(self.at(syntax), "among", subject, ir.Items(self.at(syntax), tuple(labels)))

    def on_enhanced_for_statement(self, syntax: Syntax) -> ir.Node:
        number, target, source = self.at(syntax), self.field(syntax, "name"), self.field(syntax, "value")
        self.aside += self.each(self.modifiers(syntax)[1])
        body = self.block(syntax.child_by_field_name("body"))
        return ir.Loop(number, target, source, body, type=self.declared_type(syntax, syntax))

    def on_for_statement(self, syntax: Syntax) -> ir.Node:
        start = self.each(syntax.children_by_field_name("init"))
        test = self.optional(syntax, "condition") or ir.Lit(self.between(syntax.start_byte, syntax.start_byte), True)
        steps = self.each(syntax.children_by_field_name("update"))
        body = steps + self.block(syntax.child_by_field_name("body"))
        return ir.Block(self.at(syntax), (*start, ir.Loop(self.at(syntax), None, test, body, steps=len(steps))))

    def on_while_statement(self, syntax: Syntax) -> ir.Node:
        test, body = self.field(syntax, "condition"), self.block(syntax.child_by_field_name("body"))
        return ir.Loop(self.at(syntax), None, test, body, tests_last=syntax.type == "do_statement")

    on_do_statement = on_while_statement

    def on_try_statement(self, syntax: Syntax) -> ir.Node:
        resources = self.each(named(syntax.child_by_field_name("resources")))
        body = ir.Block(self.at(syntax), resources + self.block(syntax.child_by_field_name("body")))
        handlers = self.each(child for child in syntax.named_children if child.type == "catch_clause")
        final = self.each(child for child in syntax.named_children if child.type == "finally_clause")
        return ir.Try(self.at(syntax), (body,), handlers, final)

    on_try_with_resources_statement = on_try_statement

    def on_catch_clause(self, syntax: Syntax) -> ir.Node:
        return ir.Block(self.at(syntax), (self.first(syntax), *self.block(syntax.child_by_field_name("body"))))

    def on_catch_formal_parameter(self, syntax: Syntax) -> ir.Node:
        declared = next((self.lower(child) for child in syntax.named_children if child.type == "catch_type"), None)
        caught, annotations = ir.Other(self.at(syntax), "caught"), self.each(self.modifiers(syntax)[1])
        return ir.Assign(self.at(syntax), self.field(syntax, "name"), caught, "", declared, "let", annotations)
