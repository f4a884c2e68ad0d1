"""TypeScript's statements."""

from __future__ import annotations

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.jumps import jump, labelled
from seamline.syntax.lowering import Lowering, chained, named
from seamline.syntax.typescript.definitions import ScriptDefinitions


class ScriptStatements(ScriptDefinitions):
    on_expression_statement = on_else_clause = on_ambient_declaration = Lowering.first

    def on_statement_block(self, syntax: Syntax) -> ir.Node:
        return ir.Block(self.at(syntax), self.block(syntax))

    def on_lexical_declaration(self, syntax: Syntax) -> ir.Node:
        keyword = self.field_text(syntax, "kind") or "var"
        declared = tuple([self.declarator(child, keyword) for child in named(syntax)])
        return declared[0] if len(declared) == 1 else ir.Other(self.at(syntax), "declarations", declared)

    on_variable_declaration = on_lexical_declaration

    def declarator(self, syntax: Syntax, keyword: str) -> ir.Node:
        number, target = self.at(syntax), self.field(syntax, "name")
        return ir.Assign(number, target, self.optional(syntax, "value"), "", self.optional(syntax, "type"), keyword)

    def on_return_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Return(self.at(syntax), self.first(syntax) if named(syntax) else None)

    def on_throw_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Jump(self.at(syntax), "raise", self.first(syntax))

    on_break_statement = on_continue_statement = jump

    def on_labeled_statement(self, syntax: Syntax) -> ir.Node:
        return labelled(self, syntax, self.field(syntax, "body"))

    def on_if_statement(self, syntax: Syntax) -> ir.Node:
        number, test = self.at(syntax), self.field(syntax, "condition")
        then, alternative = self.field(syntax, "consequence"), self.optional(syntax, "alternative")
        return ir.If(number, test, (then,), (alternative,) if alternative else ())

    def on_switch_statement(self, syntax: Syntax) -> ir.Node:
        """Labels with no statements share the next arm. An arm that may run on into the next ends in a marker."""
        subject = ir.Name(self.at(syntax), "<subject>")
        start = ir.Assign(self.at(syntax), subject, self.field(syntax, "value"), declares="const")
        arms: list[tuple[int, ir.Node, ir.Nodes]] = []
        labels: list[ir.Node] = []
        otherwise: ir.Nodes = ()
        for case in named(syntax.child_by_field_name("body")):
            label, body = self.optional(case, "value"), self.each(case.children_by_field_name("body"))
            labels += [label] if label else []
            if label is None:
                otherwise = body
            elif body:
                test = ir.Binary(self.at(case), "among", subject, ir.Items(self.at(case), tuple(labels)))
                if not isinstance(body[-1], ir.Jump | ir.Return):
                    body += (ir.Other(self.between(case.end_byte, case.end_byte), ir.FALLS_THROUGH),)
                arms.append((self.at(case), test, body))
                labels = []
        # A loop of one turn gives `break` somewhere to go.
        once = ir.Items(self.at(syntax), (subject,))
        unused = (ir.Other(self.at(syntax), "labels", tuple(labels)),) if labels else ()
        loop = ir.Loop(self.at(syntax), subject, once, chained(arms, unused + otherwise))
        return ir.Block(self.at(syntax), (start, loop))

    def on_for_in_statement(self, syntax: Syntax) -> ir.Node:
        number, target, source = self.at(syntax), self.field(syntax, "left"), self.field(syntax, "right")
        body = self.block(syntax.child_by_field_name("body"))
        return ir.Loop(number, target, source, body, keys=self.field_text(syntax, "operator") == "in")

    def on_for_statement(self, syntax: Syntax) -> ir.Node:
        start, test = self.field(syntax, "initializer"), self.field(syntax, "condition")
        body = (self.field(syntax, "increment"), *self.block(syntax.child_by_field_name("body")))
        return ir.Block(self.at(syntax), (start, ir.Loop(self.at(syntax), None, test, body, steps=1)))

    def on_while_statement(self, syntax: Syntax) -> ir.Node:
        test, body = self.field(syntax, "condition"), self.block(syntax.child_by_field_name("body"))
        return ir.Loop(self.at(syntax), None, test, body, tests_last=syntax.type == "do_statement")

    on_do_statement = on_while_statement

    def on_try_statement(self, syntax: Syntax) -> ir.Node:
        body, handler, final = self.field(syntax, "body"), self.optional(syntax, "handler"), None
        if (finalizer := syntax.child_by_field_name("finalizer")) is not None:
            final = self.field(finalizer, "body")
        return ir.Try(self.at(syntax), (body,), (handler,) if handler else (), (final,) if final else ())

    def on_catch_clause(self, syntax: Syntax) -> ir.Node:
        caught: ir.Nodes = ()
        if target := self.optional(syntax, "parameter"):
            caught = (ir.Assign(self.at(syntax), target, ir.Other(self.at(syntax), "caught"), declares="let"),)
        return ir.Block(self.at(syntax), caught + self.block(syntax.child_by_field_name("body")))
