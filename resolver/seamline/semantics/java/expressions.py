"""The static types of names, members and operators."""

from __future__ import annotations

from seamline.semantics.java.model import (
    ARRAY,
    NULL,
    PRIMITIVES,
    Class,
    Symbol,
    Type,
    element_of,
    field_of,
    foreign,
)
from seamline.semantics.java.overloads import NUMERIC, Argument, common
from seamline.semantics.java.scopes import Scope, is_array
from seamline.semantics.java.shipped import boxed, builtin, primitive_name
from seamline.semantics.java.uses import TypedUnit, Use
from seamline.semantics.occurrences import OccurrenceKind
from seamline.syntax import ir

_TESTS = frozenset({"and", "or", "==", "!=", "<", ">", "<=", ">=", "among", "instanceof"})
_LITERALS = {bool: PRIMITIVES["boolean"], int: PRIMITIVES["int"], float: PRIMITIVES["double"]}

# What may stand before a dot: a value's type, a class, or the name of a package.
Qualifier = Type | Class | str | None


class Expressions:
    """Visits each node of a unit once."""

    def __init__(self) -> None:
        self.typed = TypedUnit()

    def argument(self, node: ir.Node, scope: Scope) -> Argument:
        """Begin on an expression, before it is known what type is expected of it."""
        raise NotImplementedError

    def statement(self, node: ir.Node, scope: Scope) -> None:
        raise NotImplementedError

    def value(self, node: ir.Node, scope: Scope, expected: Type | None = None) -> Type | None:
        return self.argument(node, scope).settled(expected)

    def note(self, node: ir.Node, symbol: Symbol | None, kind: OccurrenceKind) -> None:
        if symbol:
            self.typed.uses.append(Use(node, (symbol,), kind))

    def written_type(self, node: ir.Node | None, scope: Scope, kind: OccurrenceKind = "type") -> Type | None:
        """Resolve a type, and note each class that it names."""
        if node:
            self._note_classes(node, scope, kind)
        return scope.type(node)

    def _note_classes(self, node: ir.Node, scope: Scope, kind: OccurrenceKind) -> None:
        if isinstance(node, ir.Name | ir.Member):
            self.note(node, scope.class_of(node), kind)
        for child in ir.children(node):
            is_head = isinstance(node, ir.Index) and child is node.obj
            self._note_classes(child, scope, kind if is_head or kind != "inherit" else "type")

    def plain(self, node: ir.Node, scope: Scope) -> Type | None:
        """An expression whose type does not depend on where it stands."""
        match node:
            case ir.Str():
                return builtin("String")
            case ir.Lit(value=value):
                return _LITERALS.get(type(value), NULL)
            case ir.Name() | ir.Member():
                found = self.qualifier(node, scope, as_value=True)
                return found if isinstance(found, Type) else None
            case ir.Index():
                self.value(node.key, scope)
                return element_of(self.value(node.obj, scope))
            case ir.Cast():
                declared = self.written_type(node.type, scope)
                self.value(node.value, scope, declared)
                return declared
            case ir.Unary():
                operand = self.value(node.operand, scope)
                return PRIMITIVES["boolean"] if node.op == "not" else _promoted(operand, PRIMITIVES["int"])
            case ir.Binary():
                return self._binary(node, scope)
            case ir.Assign(declares=""):
                return self._assignment(node, scope)
        self.statement(node, scope)
        return None

    def _assignment(self, node: ir.Assign, scope: Scope) -> Type | None:
        if isinstance(node.target, ir.Name | ir.Member):
            found = self.qualifier(node.target, scope, as_value=True, kind="write")
        else:
            found = self.value(node.target, scope)
        target = found if isinstance(found, Type) else None
        if node.value:
            self.value(node.value, scope, target)
        return target

    def _binary(self, node: ir.Binary, scope: Scope) -> Type | None:
        chain = [node]
        while isinstance(chain[-1].left, ir.Binary):
            chain.append(chain[-1].left)
        whole = self.value(chain[-1].left, scope)
        for link in reversed(chain):
            whole = self.typed.types[link.n] = self._operation(link, whole, scope)
        return whole

    def _operation(self, node: ir.Binary, left: Type | None, scope: Scope) -> Type | None:
        if node.op == "among":
            for label in ir.children(node.right):
                self._label(label, left, scope)
        elif node.op == "instanceof":
            self._pattern(node.right, left, scope)
        else:
            right = self.value(node.right, scope)
            if node.op == "+" and builtin("String") in (left, right):
                return builtin("String")
            if node.op not in _TESTS:
                return _promoted(left, PRIMITIVES["int"] if node.op in ("<<", ">>", ">>>") else right)
        return PRIMITIVES["boolean"]

    def _label(self, label: ir.Node, subject: Type | None, scope: Scope) -> None:
        """An enum's constant needs no qualifier here, nor an import."""
        if isinstance(label, ir.Assign | ir.Other):
            self._pattern(label, subject, scope)
        elif not isinstance(label, ir.Name):
            self.value(label, scope)
        elif subject and not primitive_name(subject) and subject != builtin("String"):
            found = field_of(subject, label.id)
            self.note(label, found and found[0], "read")
        elif scope.variable(label.id):
            self.value(label, scope)
        else:
            self.typed.uses.append(Use(label, (), "read"))

    def _pattern(self, node: ir.Node, subject: Type | None, scope: Scope) -> None:
        if isinstance(node, ir.Assign):
            self.statement(node, scope)
            if (variable := scope.variables.get(ir.dotted(node.target))) and node.type is None:
                variable.type = subject
        elif isinstance(node, ir.Other) and node.kind == "record_pattern" and node.children:
            record = self.written_type(node.children[0], scope)
            fields = record.head.fields.values() if record else ()
            types = iter([one.type for one in fields if "component" in one.modifiers])
            for component in ir.children(node.children[-1]):
                self._pattern(component, next(types, None), scope)
        else:
            self.written_type(node, scope)

    def qualifier(
        self, node: ir.Node, scope: Scope, *, as_value: bool = False, kind: OccurrenceKind = "read"
    ) -> Qualifier:
        """A name is a variable if one is in scope, else a class, else a package."""
        if isinstance(node, ir.Name):
            found = self._name(node, scope, as_value, kind)
        elif isinstance(node, ir.Member):
            found = self._member(node, scope, as_value, kind)
        else:
            return self.value(node, scope)
        if isinstance(found, Type):
            self.typed.types[node.n] = found
        return found

    def _name(self, node: ir.Name, scope: Scope, as_value: bool, kind: OccurrenceKind) -> Qualifier:
        if node.id in ("this", "super"):
            return _own_type(next(scope.classes(), None), node.id)
        if found := scope.variable(node.id):
            self.note(node, found[0], kind)
            return found[1]
        if as_value:
            return None
        head = scope.class_of(node)
        self.note(node, head, "type")
        return head or _unknown(node.id)

    def _member(self, node: ir.Member, scope: Scope, as_value: bool, kind: OccurrenceKind) -> Qualifier:
        if node.name in ("class", "this", "super"):
            named = self.written_type(node.obj, scope)
            if node.name == "class":
                return builtin("Class", named and boxed(named))
            return _own_type(named.head, node.name) if named and not named.head.is_interface else named
        outer = self.qualifier(node.obj, scope)
        if outer is None:
            self.typed.uses.append(Use(node, (), kind))
            return None
        if not isinstance(outer, str):
            owner = Type(outer) if isinstance(outer, Class) else outer
            if owner.head is ARRAY:
                return PRIMITIVES["int"]
            if found := field_of(owner, node.name):
                self.note(node, found[0], kind)
                return found[1]
        if isinstance(outer, Type) or as_value:
            return None
        head = scope.class_within(outer, node.name)
        self.note(node, head, "type")
        return head or (_unknown(f"{outer}.{node.name}") if isinstance(outer, str) else None)

    def referenced(self, node: ir.Node, scope: Scope) -> Qualifier:
        """What stands before `::`, where a type may have arguments or brackets."""
        is_type = isinstance(node, ir.Index) and (is_array(node) or scope.class_of(node))
        written = self.written_type(node, scope) if is_type else None
        return written.head if written else self.qualifier(node, scope)

    def either(self, node: ir.Cond, scope: Scope) -> Argument:
        self.value(node.test, scope)
        one, other = self.argument(node.then, scope), self.argument(node.otherwise, scope)
        known = common(one.type, other.type)
        return Argument(
            None if known == NULL else known,
            lambda expected: _unless_null(common(one.settled(expected), other.settled(expected))),
            one.suits or other.suits,
        )


def _unless_null(found: Type | None) -> Type | None:
    return None if found == NULL else found


def _own_type(owner: Class | None, keyword: str) -> Type | None:
    if owner is None or keyword == "this":
        return owner.type if owner else None
    return next(iter(owner.supertypes), None)


def _unknown(dotted: str) -> Class | str:
    """By convention, only a class's name starts with a capital."""
    return foreign(dotted) if dotted.rpartition(".")[2][:1].isupper() else dotted


def _promoted(left: Type | None, right: Type | None) -> Type | None:
    names = primitive_name(left), primitive_name(right)
    if "boolean" in names:
        return PRIMITIVES["boolean"]
    return PRIMITIVES[max(*names, "int", key=NUMERIC.index)] if set(names) <= set(NUMERIC) else None
