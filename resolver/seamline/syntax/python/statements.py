"""Python's statements and definitions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import dropwhile, filterfalse

from tree_sitter import Node as Syntax

from seamline.syntax import ir
from seamline.syntax.lowering import chained, named, recovered
from seamline.syntax.python.expressions import PythonExpressions
from seamline.syntax.units import UnitKind

_IMPORTS = ("import_statement", "import_from_statement")
_SILENT = ("pass_statement", "future_import_statement")


class PythonLowering(PythonExpressions):
    def top_level(self, statements: list[Syntax]) -> None:
        statements = list(recovered(statements))
        in_place = _imports_that_rebind(statements)
        if imports := [syntax for syntax in statements if syntax.type in _IMPORTS and syntax not in in_place]:
            self.unit("<imports>", "imports", lambda: ir.Block(self.at(imports[0]), self.each(imports)))
        for syntax in statements:
            if (syntax.type in _IMPORTS and syntax not in in_place) or _is_silent(syntax):
                continue
            if definition := self._definition(syntax):
                self.definition(syntax, *definition, partial(self.lower, syntax))
            else:
                self.unit(self._assigned_name(syntax), "statement", partial(self.inlined, partial(self.lower, syntax)))

    def _definition(self, syntax: Syntax) -> tuple[str, UnitKind] | None:
        inner = syntax.child_by_field_name("definition") or syntax
        if inner.type == "function_definition":
            return self.field_text(inner, "name"), "method" if self.key else "function"
        return (self.field_text(inner, "name"), "class") if inner.type == "class_definition" else None

    def _assigned_name(self, syntax: Syntax) -> str:
        target = syntax.named_children[0].child_by_field_name("left") if syntax.type == "expression_statement" else None
        return self.text(target) if target is not None and target.type == "identifier" else ""

    def block(self, syntax: Syntax | None) -> ir.Nodes:
        return self.each(filterfalse(_is_silent, syntax.named_children)) if syntax else ()

    def on_block(self, syntax: Syntax) -> ir.Node:
        return ir.Block(self.at(syntax), self.block(syntax))

    # Definitions

    def on_decorated_definition(self, syntax: Syntax) -> ir.Node:
        definition = syntax.child_by_field_name("definition")
        if definition is None:
            return self.other(syntax)
        decorators = [inner for child in syntax.named_children if child.type == "decorator" for inner in named(child)]
        lower = self.on_class_definition if definition.type == "class_definition" else self.on_function_definition
        return lower(definition, syntax, decorators)

    def on_function_definition(
        self, syntax: Syntax, whole: Syntax | None = None, decorators: Sequence[Syntax] = ()
    ) -> ir.Node:
        number, name, lowered = self.at(whole or syntax), self.declared_name(syntax), self.decorators(decorators)
        self.inline += 1
        self.functions += 1
        params, returns = self.parameters(syntax), self.optional(syntax, "return_type")
        body = self.block(syntax.child_by_field_name("body"))
        self.inline -= 1
        self.functions -= 1
        return ir.Func(number, name, params, body, lowered, returns, ("declared",), self._type_parameters(syntax))

    def on_class_definition(
        self, syntax: Syntax, whole: Syntax | None = None, decorators: Sequence[Syntax] = ()
    ) -> ir.Node:
        number, name, lowered = self.at(whole or syntax), self.declared_name(syntax), self.decorators(decorators)
        bases = self.each(named(syntax.child_by_field_name("superclasses")))
        members = []
        for child in recovered(named(syntax.child_by_field_name("body"))):
            if definition := self._definition(child):
                members.append(self.member(child, *definition, partial(self.lower, child)))
            elif not _is_silent(child):
                members.append(self.inlined(partial(self.lower, child)))
        parameters = self._type_parameters(syntax)
        return ir.ClassDef(number, name, bases, tuple(members), lowered, (), "class", ("declared",), parameters)

    def _type_parameters(self, definition: Syntax) -> tuple[ir.Param, ...]:
        found = []
        for syntax in named(definition.child_by_field_name("type_parameters")):
            node = self.lower(syntax)
            parts = node.children if isinstance(node, ir.Other) and node.children else (node,)
            found.append(ir.Param(self.at(syntax), parts[0], parts[1] if len(parts) > 1 else None))
        return tuple(found)

    def on_type_alias_statement(self, syntax: Syntax) -> ir.Node:
        target = self.field(syntax, "left")
        target = target.obj if isinstance(target, ir.Index) else target
        return ir.Assign(self.at(syntax), target, self.field(syntax, "right"))

    # Imports

    def on_import_statement(self, syntax: Syntax) -> ir.Node:
        module = "".join(self.field_text(syntax, "module_name").split())
        found: list[ir.Node] = []
        always_runs = syntax.start_point.column == 0  # a branch's or a function's statements are indented
        for child in syntax.children_by_field_name("name"):
            written = child.child_by_field_name("name") or child
            name, renamed = self.text(written), child.child_by_field_name("alias")
            alias = self.name(renamed) if renamed else None
            self.words.update(name.split("."))
            if module:
                node = ir.Import(self.at(written), module, name, alias.id if alias else name, "", alias)
            else:
                node = ir.Import(self.at(written), name, "", alias.id if alias else name.partition(".")[0], "", alias)
            found.append(self.imported(node, replaces=always_runs and bool(module or alias)))
        if syntax.named_children and syntax.named_children[-1].type == "wildcard_import":
            found.append(self.imported(ir.Import(self.at(syntax), module, "*", "")))
        return ir.Block(self.at(syntax), tuple(found))

    on_import_from_statement = on_import_statement

    # Statements

    def on_expression_statement(self, syntax: Syntax) -> ir.Node:
        return self.first(syntax) if syntax.named_child_count == 1 else self.on_list(syntax)

    def on_assignment(self, syntax: Syntax) -> ir.Node:
        number, target = self.at(syntax), self.field(syntax, "left")
        self.note_assigned(target)
        return ir.Assign(number, target, self.optional(syntax, "right"), "", self.optional(syntax, "type"))

    def on_augmented_assignment(self, syntax: Syntax) -> ir.Node:
        number, target = self.at(syntax), self.field(syntax, "left")
        self.note_assigned(target)
        return ir.Assign(number, target, self.optional(syntax, "right"), self.field_text(syntax, "operator")[:-1])

    def on_global_statement(self, syntax: Syntax) -> ir.Node:
        self.assigns.update(map(self.text, named(syntax)))
        return self.other(syntax)

    def on_delete_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Unary(self.at(syntax), "delete", self.first(syntax))

    def on_return_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Return(self.at(syntax), self.first(syntax) if named(syntax) else None)

    def on_raise_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Jump(self.at(syntax), "raise", self.other(syntax))

    def on_break_statement(self, syntax: Syntax) -> ir.Node:
        return ir.Jump(self.at(syntax), syntax.type.removesuffix("_statement"))

    on_continue_statement = on_break_statement

    def on_if_statement(self, syntax: Syntax) -> ir.Node:
        arms = []
        otherwise: ir.Nodes = ()
        for arm in (syntax, *syntax.children_by_field_name("alternative")):
            if arm.type == "else_clause":
                otherwise = self.block(arm.child_by_field_name("body"))
            else:
                test = self.field(arm, "condition")
                arms.append((self.at(arm), test, self.block(arm.child_by_field_name("consequence"))))
        return chained(arms, otherwise)[0]

    def on_match_statement(self, syntax: Syntax) -> ir.Node:
        subject = ir.Name(self.at(syntax), "<subject>")
        start = ir.Assign(self.at(syntax), subject, self.field(syntax, "subject"))
        arms = []
        for case in named(syntax.child_by_field_name("body")):
            patterns = [child for child in case.named_children if child.type == "case_pattern"]
            test = self._case_test(subject, patterns[0]) if len(patterns) == 1 else self._captures(case, patterns)
            if (guard := case.child_by_field_name("guard")) is not None:
                test = ir.Binary(self.at(guard), "and", test, self.first(guard))
            arms.append((self.at(case), test, self.block(case.child_by_field_name("consequence"))))
        return ir.Block(self.at(syntax), (start, *chained(arms, ())))

    def _case_test(self, subject: ir.Name, pattern: Syntax) -> ir.Node:
        inner = named(pattern)
        if not inner:
            return ir.Lit(self.at(pattern), True)
        values = named(inner[0]) if inner[0].type == "union_pattern" else inner
        if all(value.type == "string" or (value.type == "dotted_name" and "." in self.text(value)) for value in values):
            return ir.Binary(self.at(pattern), "in", subject, ir.Items(self.at(pattern), self.each(values)))
        return self._captures(pattern, inner)

    def _captures(self, syntax: Syntax, patterns: list[Syntax]) -> ir.Node:
        """A pattern that cannot be decided: the names that it binds, and the classes and values that it reads."""
        parts: list[ir.Node] = []
        for pattern in patterns:
            inner = named(pattern)
            if pattern.type == "identifier" or (pattern.type == "dotted_name" and len(inner) == 1):
                parts.append(ir.Assign(self.at(pattern), self.lower(pattern), ir.Other(self.at(pattern), "capture")))
            elif pattern.type == "class_pattern":
                parts += (self.lower(inner[0]), self._captures(pattern, inner[1:]))
            elif pattern.type in ("dotted_name", "string"):
                parts.append(self.lower(pattern))
            elif pattern.type == "keyword_pattern":
                member = ir.Str(self.at(inner[0]), self.text(inner[0]))
                parts.append(ir.Other(self.at(pattern), pattern.type, (member, self._captures(pattern, inner[1:]))))
            else:
                parts.append(self._captures(pattern, inner))
        return ir.Other(self.at(syntax), "pattern", tuple(parts))

    def on_for_statement(self, syntax: Syntax) -> ir.Node:
        target = self.optional(syntax, "left")
        source = self.field(syntax, "right" if target else "condition")
        loop = ir.Loop(self.at(syntax), target, source, self.block(syntax.child_by_field_name("body")))
        otherwise = syntax.child_by_field_name("alternative")
        if otherwise is None:
            return loop
        unbroken = ir.Other(self.at(otherwise), "unbroken")
        after = ir.If(self.at(otherwise), unbroken, self.block(otherwise.child_by_field_name("body")))
        return ir.Block(self.at(syntax), (loop, after))

    on_while_statement = on_for_statement

    def on_try_statement(self, syntax: Syntax) -> ir.Node:
        body = self.block(syntax.child_by_field_name("body"))
        handlers: list[ir.Node] = []
        final: ir.Nodes = ()
        for clause in named(syntax)[1:]:
            if clause.type == "else_clause":
                body += self.block(clause.child_by_field_name("body"))
            elif clause.type == "finally_clause":
                final = self.each(clause.named_children)
            else:
                handlers.append(ir.Block(self.at(clause), self.each(clause.named_children)))
        return ir.Try(self.at(syntax), body, tuple(handlers), final)

    def on_as_pattern(self, syntax: Syntax) -> ir.Node:
        """`except Failure as error`: the name has that type."""
        declared = self.first(syntax)
        return ir.Assign(
            self.at(syntax), self.field(syntax, "alias"), ir.Other(self.at(syntax), "caught"), "", declared
        )

    def on_with_statement(self, syntax: Syntax) -> ir.Node:
        entered: list[ir.Node] = []
        for item in named(syntax.named_children[0]):
            value = item.child_by_field_name("value")
            if value is not None and value.type == "parenthesized_expression" and named(value):
                value = named(value)[0]
            if value is not None and value.type == "as_pattern":
                manager = ir.Unary(self.at(value), "with", self.first(value))
                entered.append(ir.Assign(self.at(item), self.field(value, "alias"), manager))
            else:
                made = self.first(item)
                entered.append(ir.Unary(made.n, "with", made))
        return ir.Block(self.at(syntax), (*entered, *self.block(syntax.child_by_field_name("body"))))


def _imports_that_rebind(statements: list[Syntax]) -> list[Syntax]:
    """Those below other code that may bind a name anew. They keep their place, as that code means the earlier one."""
    later = dropwhile(lambda syntax: syntax.type in _IMPORTS or _is_silent(syntax), statements)
    late = [syntax for syntax in later if syntax.type == "import_from_statement"]
    seen: set[bytes | None] = set()
    found = []
    for syntax in statements if late else ():
        names = _names_bound_by(syntax)
        is_star = not names
        if syntax in late and (is_star or not seen.isdisjoint(names)):
            found.append(syntax)
        seen |= names
    return found


def _names_bound_by(syntax: Syntax) -> set[bytes | None]:
    """Of an import or a plain assignment."""
    if syntax.type in _IMPORTS:
        return {(one.child_by_field_name("alias") or one).text for one in syntax.children_by_field_name("name")}
    assignment = syntax.child(0) if syntax.type == "expression_statement" else None
    target = assignment and assignment.child_by_field_name("left")
    return {target.text} if target else set()


def _is_silent(syntax: Syntax) -> bool:
    """Docstrings and the like: nothing runs and nothing is named."""
    kind = syntax.type
    if kind == "expression_statement":
        first = syntax.child(0)
        return first is not None and first.type in ("string", "ellipsis") and syntax.child_count == 1
    return kind in _SILENT
