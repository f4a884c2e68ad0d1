"""Walks a unit's declarations and statements, keeping the scope of each."""

from __future__ import annotations

from seamline.semantics.java.calls import Calls
from seamline.semantics.java.classes import SourceClass, parameter_type
from seamline.semantics.java.model import Class, Type, as_super, element_of, field_of, methods_of
from seamline.semantics.java.scopes import Scope
from seamline.semantics.java.shipped import builtin
from seamline.syntax import ir
from seamline.syntax.java.definitions import CONSTRUCTOR

_STATEMENTS = (ir.Block, ir.If, ir.Loop, ir.Try, ir.Return, ir.Jump, ir.ClassDef, ir.Other)


class Statements(Calls):
    def statement(self, node: ir.Node, scope: Scope) -> None:
        match node:
            case ir.Block() | ir.Try():
                self._each(tuple(ir.children(node)), scope.nested())
            case ir.Assign() if node.declares:
                self._local(node, scope)
            case ir.If():
                self._branch(node, scope)
            case ir.Loop():
                self._loop(node, scope)
            case ir.Return(value=value) if value:
                scope.returned.append(self.value(value, scope, scope.returns))
            case ir.ClassDef(name=ir.Name(id=name)):
                scope.types[name] = local = SourceClass(node, scope)
                self.class_body(local)
            case ir.Other(kind="type"):
                for child in node.children:
                    self._mention(child, scope)
            case _:
                self._each(tuple(ir.children(node)), scope)

    def _each(self, nodes: ir.Nodes, scope: Scope) -> None:
        for node in nodes:
            if isinstance(node, _STATEMENTS):
                self.statement(node, scope)
            else:
                self.value(node, scope)

    def _local(self, node: ir.Assign, scope: Scope) -> None:
        self._annotations(node.decorators, scope)
        is_inferred = node.type is None or "lombok.val" in scope.file.could_name(ir.dotted(node.type))
        declared = None if is_inferred else self.written_type(node.type, scope)
        self.declare(node.target, declared, scope)
        value = self.value(node.value, scope, declared) if node.value else None
        if is_inferred:
            scope.variables[ir.dotted(node.target)].type = value

    def _branch(self, node: ir.If, outer: Scope) -> None:
        """A pattern's variables live where it has matched: in the first arm, or after a negated test."""
        pending = [node]
        for branch in pending:  # a long chain of `else if` must not recurse
            is_negated = any(isinstance(one, ir.Unary) and one.op == "not" for one in _alternatives(branch.test))
            scope = outer if is_negated else outer.nested()
            self.value(branch.test, scope)
            self._each(branch.then, scope)
            if isinstance(branch.test, ir.Binary) and branch.test.op == "among":
                # The arms of a switch are one block.
                declared = (ir.dotted(one.target) for one in branch.then if isinstance(one, ir.Assign) and one.declares)
                outer.variables.update({name: scope.variables[name] for name in declared})
            if len(branch.otherwise) == 1 and isinstance(branch.otherwise[0], ir.If):
                pending.append(branch.otherwise[0])
            else:
                self._each(branch.otherwise, outer)

    def _loop(self, node: ir.Loop, outer: Scope) -> None:
        scope = outer.nested()
        source = self.value(node.source, scope)
        if node.target and not isinstance(node.source, ir.Items):  # else it is a switch
            self.declare(node.target, self.written_type(node.type, scope) or _iterated(source), scope)
        self._each(node.body, scope)

    # Declarations

    def class_body(self, owner: SourceClass) -> None:
        """Its members that are units of their own are left out."""
        node, scope = owner.node, owner.body
        self.typed.scopes[node.n] = scope
        self._annotations(node.decorators, owner.around)
        self._type_variables(node.type_params, owner.around)
        if node.name:
            self.note(node.name, owner, "declaration")
            for base in node.bases + node.interfaces:
                self.written_type(base, owner.around, "inherit")
            if node.kind == "class" and not owner.methods(CONSTRUCTOR):
                self._implicit_super(node, node.name, owner, scope)
        for member in node.members:
            if isinstance(member, ir.Func):
                self.method(member, owner, scope)
            elif isinstance(member, ir.Assign) and member.declares:
                self._field(member, owner)
            elif isinstance(member, ir.ClassDef):
                inner = owner.inner(ir.dotted(member.name))
                self.class_body(inner if isinstance(inner, SourceClass) else SourceClass(member, scope))
            else:
                self.statement(member, scope)

    def _field(self, node: ir.Assign, owner: SourceClass) -> None:
        scope = self.typed.scopes[node.n] = owner.body
        self.note(node.target, owner.fields[ir.dotted(node.target)], "declaration")
        self._annotations(node.decorators, scope)
        declared = self.written_type(node.type, scope)
        # A constant's type is only implied, and so is numbered after its value.
        if owner.kind == "enum" and isinstance(node.value, ir.Call) and node.type and node.type.n > node.value.n:
            self.enum_constant(node.target, node.value, scope)
        elif node.value:
            self.value(node.value, scope, declared)

    def method(self, node: ir.Func, owner: SourceClass, outer: Scope) -> None:
        method, around = owner.method(node, outer)
        scope = around.of_function(method.returns)
        self.note(node.name or node, method, "declaration")
        self._annotations(node.decorators, around)
        self._type_variables(node.type_params, around)
        self.written_type(node.returns, around)
        for param in node.params:
            self._annotations(param.decorators, around)
            self.written_type(param.type, around)
            self.declare(param.target, parameter_type(param, around), scope)
        self.typed.scopes[node.n] = scope
        if method.name == CONSTRUCTOR and node.name and not any(map(_calls_constructor, node.body)):
            self._implicit_super(node, node.name, owner, scope)
        self._each(node.body, scope.nested())

    def _implicit_super(self, node: ir.Node, name: ir.Name, owner: SourceClass, scope: Scope) -> None:
        self.construct(node, name, next(iter(owner.supertypes), None), (), scope)

    def _type_variables(self, params: tuple[ir.Param, ...], scope: Scope) -> None:
        for param in params:
            self.note(param.target, scope.types.get(ir.dotted(param.target)), "declaration")
            self._annotations(param.decorators, scope)
            self.written_type(param.type, scope)

    def _annotations(self, nodes: ir.Nodes, scope: Scope) -> None:
        for node in nodes:
            annotation = self.written_type(node.callee if isinstance(node, ir.Call) else node, scope)
            for arg in node.args if isinstance(node, ir.Call) else ():
                name, value = (arg.name, arg.value) if isinstance(arg, ir.Keyword) else ("value", arg)
                self.note(arg, next(iter(annotation.head.methods(name)), None) if annotation else None, "call")
                for item in value.items if isinstance(value, ir.Items) else (value,):
                    if isinstance(item, ir.Call) or (isinstance(item, ir.Name) and not scope.variable(item.id)):
                        self._annotations((item,), scope)
                    else:
                        self.value(item, scope)

    def _mention(self, node: ir.Node, scope: Scope) -> None:
        """An import, or a type or annotation that the IR has set aside."""
        if isinstance(node, ir.Other) and node.kind.endswith("import"):
            self._import(node.children[0], scope, node.kind == "static-import")
        else:
            self._annotations((node,), scope)

    def _import(self, path: ir.Node, scope: Scope, is_static: bool) -> Class | str:
        if not isinstance(path, ir.Member):
            return ir.dotted(path)
        outer = self._import(path.obj, scope, False)
        head = scope.class_within(outer, path.name)
        self.note(path, head, "import")
        if is_static and isinstance(outer, Class):
            field = field_of(Type(outer), path.name)
            self.note(path, field and field[0], "import")
            for found in methods_of(Type(outer), path.name):
                self.note(path, found.method if "static" in found.method.modifiers else None, "import")
        return head or ir.dotted(path)


def _alternatives(test: ir.Node) -> list[ir.Node]:
    is_either = isinstance(test, ir.Binary) and test.op == "or"
    return [one for child in ir.children(test) for one in _alternatives(child)] if is_either else [test]


def _iterated(source: Type | None) -> Type | None:
    iterable = source and as_super(source, builtin("Iterable").head)
    return next(iter(iterable.bindings.values()), None) if iterable else element_of(source)


def _calls_constructor(statement: ir.Node) -> bool:
    return isinstance(statement, ir.Call) and ir.dotted(statement.callee) in ("this", "super")
