"""Python's typing rules, after pyright's."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from seamline.semantics.references.flow import is_case, subject_of
from seamline.semantics.references.members import Found
from seamline.semantics.references.python_annotations import PythonAnnotations
from seamline.semantics.references.python_scopes import listed_in
from seamline.semantics.references.scopes import Sites, Targets, remembered
from seamline.semantics.references.shapes import (
    ANY,
    PLAIN,
    ClassObject,
    Constant,
    Function,
    Instance,
    Row,
    Shape,
    Signature,
    Super,
    Type,
    Variable,
    substituted,
    union,
)
from seamline.semantics.references.sites import LIBRARY, Site, holder, last_name, listed, position
from seamline.semantics.references.typer import is_foreign
from seamline.semantics.symbols import Foreign
from seamline.syntax import ir

_OPERATOR_METHODS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "|": "__or__", "&": "__and__"}
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class PythonTyper(PythonAnnotations):
    def meaning(self, site: Site) -> Targets:
        match node := site.node:
            case ir.Str() if listed_in(site) == "__all__":
                return self.lookup(site)
            case ir.Str() if listed_in(site) == "__slots__" and (cls := site.enclosing(ir.ClassDef)):
                return self.own_members(cls, node.value)
            case ir.Str() if isinstance(pattern := site.up.node, ir.Other) and pattern.kind == "keyword_pattern":
                return self.member_targets(self._matched_class(site.up), node.value)
            case ir.Keyword() if isinstance(call := site.up.node, ir.Call):
                is_partial = self.form(site[call.callee]) == "partial"
                callees = self.concrete(self.type_of(site[call.args[0] if is_partial else call.callee]))
                return tuple(target for callee in callees for target in self._keyword(callee, node.name))
            case ir.Name() if (cls := self._class_assigned_in(site)) is not None:
                return self.own_members(cls, node.id)
        return super().meaning(site)

    def _matched_class(self, keyword: Site) -> Type:
        """The class that stands before the arguments of a class pattern."""
        for child, parent in keyword.climb():
            parts = parent.node.children if isinstance(parent.node, ir.Other) else ()
            index = position(child.node, parts)
            if index > 0 and ir.dotted(parts[index - 1]):
                return self.annotated(parent[parts[index - 1]])
        return ()

    def _class_assigned_in(self, site: Site) -> Site | None:
        found = self.lookup(site)
        scopes = self.binds_in(found[0]) if found and isinstance(found[0], Site) else ()
        return next((scope for scope in scopes if scope and isinstance(scope.node, ir.ClassDef)), None)

    def _keyword(self, callee: Shape, name: str) -> Targets:
        functions = [shape for shape in self.callables(callee) if isinstance(shape, Function)]
        found = tuple(
            declaration
            for function in functions
            for overload in function.overloads
            for declaration in self.declared_in(overload, name)
            if isinstance(declaration.up.node, ir.Param) and "*" not in declaration.up.node.kind
        )
        if not found and isinstance(callee, ClassObject):  # the constructor of a dataclass or its like is not written
            fields = self.member_targets((callee.of,), name)
            return tuple(
                one for one in fields if isinstance(one, Site) and type(one.node) is ir.Name and _is_typed(one)
            )
        return found

    # Members

    @remembered
    def own_members(self, owner: Site, name: str) -> Sites:
        return self.declared_in(owner, name) + self.assigned_members(owner, name)

    def is_receiver(self, site: Site, cls: Site) -> bool:
        found = self.lookup(site) if isinstance(site.node, ir.Name) else ()
        return any(isinstance(one, Site) and _class_received_by(one.up) is cls for one in found)

    def inherited(self, owners: Iterable[Instance], name: str, static: bool) -> list[Found]:
        """A member with a declared type wins over a nearer one that is only assigned."""
        first: list[Found] = []
        for owner in owners:
            if sites := self.own_members(owner.site, name):
                found = [Found(self.followed(sites), owner.given)]
                if any(map(_is_typed, sites)):
                    return found
                first = first or found
        return first

    def member_value(self, found: Found, receiver: Shape) -> Type:
        first = found.targets[0] if found.targets else None
        if not isinstance(first, Site) or not (cls := first.enclosing(ir.ClassDef)):
            return self.value_of(found.targets)
        given = self.with_self(found, receiver)
        if any(name.endswith("property") for name in _decorators(first.up)):
            return substituted(self.result(first.up), given)
        in_body = isinstance(first.node, ir.Name)
        if in_body and isinstance(first.up.node, ir.Assign) and not first.up.node.type and self.is_enum(cls):
            return (Constant(first),)
        values: list[Type] = []
        for shape in substituted(self.value_of(found.targets), given):
            if in_body and isinstance(shape, Function):
                values.append((self._bound(shape, receiver),))
            elif in_body and isinstance(shape, Instance) and (getter := self.member_type((shape,), "__get__")):
                overloads = (replace(one, overloads=one.overloads[::-1]) for one in getter if isinstance(one, Function))
                values.append((shape,) if isinstance(receiver, ClassObject) else self.returned(tuple(overloads)))
            else:
                values.append((shape,))
        return union(values)

    def _bound(self, function: Function, receiver: Shape) -> Function:
        method = function.overloads[0]
        decorators = _decorators(method)
        if "staticmethod" in decorators or (isinstance(receiver, ClassObject) and "classmethod" not in decorators):
            return function
        given = function.given
        own = self.parameters(function, method)[:1]
        for shape in self.written_type(own[0]) if own else ():  # `def copy(self: T) -> T`
            if isinstance(variable := shape.of if isinstance(shape, ClassObject) else shape, Variable):
                given += ((variable.site, (receiver.of if isinstance(receiver, ClassObject) else receiver,)),)
        return Function(function.overloads, given, True)

    def _special(self, receiver: Type, *methods: str) -> Type:
        """What the first of these methods that the receiver has returns."""
        return union(
            next(filter(None, (self.returned(self.member_type((shape,), method)) for method in methods)), ())
            for shape in receiver
        )

    def element(self, source: Type) -> Type:
        found: list[Type] = []
        for shape in source:
            if isinstance(shape, ClassObject):  # an enum
                found.append((shape.of,))
            else:
                iterator = self._special((shape,), "__iter__", "__aiter__")
                found.append(self._special(iterator, "__next__", "__anext__") or super().element(iterator))
        return union(found)

    def item(self, source: Type, index: int) -> Type:
        return super().item(tuple(map(self._as_row, source)), index)

    def _as_row(self, shape: Shape) -> Shape:
        """A named tuple's fields, in order."""
        cls = shape.site if isinstance(shape, Instance) else None
        if cls and isinstance(cls.node, ir.ClassDef) and "NamedTuple" in map(last_name, cls.node.bases):
            return Row(tuple(self.written_type(cls[one]) for one in cls.node.members if isinstance(one, ir.Assign)))
        return shape

    # Functions

    @remembered
    def value_of(self, targets: Targets) -> Type:
        return super().value_of(self.modelled(targets))

    def declared_type(self, targets: Targets) -> Type | None:
        for target in targets:
            match target.up.node if isinstance(target, Site) else None:
                case ir.Assign(type=ir.Name() | ir.Member() as bare) if last_name(bare) in ("Final", "TypeAlias"):
                    return None
        return super().declared_type(targets)

    def function_type(self, definitions: Sites) -> Type:
        overloads = tuple(one for one in definitions if "overload" in _decorators(one))
        if overloads or definitions[0].unit.file == LIBRARY:
            return (Function(overloads or definitions),)
        return tuple(Function((one,)) for one in definitions)

    def callables(self, shape: Shape) -> Type:
        match shape:
            case Function() | Signature():
                return (shape,)
            case ClassObject(of=instance):
                return self.member_type((instance,), "__init__")
            case Instance():
                return tuple(one for one in self.member_type((shape,), "__call__") if isinstance(one, Function))
        return ()

    def is_required(self, param: Site) -> bool:
        return isinstance(param.node, ir.Param) and param.node.default is None and "*" not in param.node.kind

    @remembered
    def result(self, function: Site) -> Type:
        result = super().result(function)
        if any(name.endswith("contextmanager") for name in _decorators(function)):
            return self.instance(self.library("ContextManager"), self.element(result))
        return result

    def inferred_result(self, function: Site) -> Type:
        if yields := list(self.exits(function, ir.Yield)):
            return self.instance(self.library("Iterator"), union(map(self.type_of, yields)))
        return super().inferred_result(function)

    def parameter_type(self, param: Site) -> Type:
        node, function = param.node, param.up
        assert isinstance(node, ir.Param)
        written = self.written_type(param)
        if node.kind == "*":
            return self.sequence_of(written)
        if node.kind == "**":
            return self.instance(self.library("dict"), (PLAIN,), written)
        if node.type:
            return written
        name = last_name(function.node.name) if isinstance(function.node, ir.Func) else ""
        if cls := _class_received_by(param):
            takes_class = "classmethod" in _decorators(function) or name in _IMPLICIT_CLASS_METHODS
            return (ClassObject(Variable(cls)) if takes_class else Variable(cls),)
        if isinstance(function.up.node, ir.ClassDef) and (inherited := self._overridden(function, name, param)):
            return inherited
        return self.contextual_parameter(param) or (self.type_of(param[node.default]) if node.default else ())

    def _overridden(self, function: Site, name: str, param: Site) -> Type:
        """An override with no annotations takes those of the method that it overrides, if the signatures agree."""
        own = self.parameters(Function(()), function)
        for found in self.find(Super(function.up), name):
            for target in found.targets:
                theirs = self.parameters(Function(()), target.up) if isinstance(target, Site) else ()
                if list(map(_parameter_name, theirs)) == list(map(_parameter_name, own)) and param in own:
                    return substituted(self.written_type(theirs[own.index(param)]), found.given)
        return ()

    # Expressions

    def special_type(self, site: Site) -> Type | None:
        match node := site.node:
            case ir.Call():
                return self._special_call(site, node)
            case ir.Member(name="__class__"):
                return tuple(map(ClassObject, self.type_of(site[node.obj])))
            case ir.Index():
                return union(self._subscript(shape, site, node) for shape in self.type_of(site[node.obj]))
            case ir.Unary(op="with"):
                return self._special(self.type_of(site[node.operand]), "__enter__", "__aenter__")
            case ir.Binary(op=op) if op in _OPERATOR_METHODS:
                left, right = self.type_of(site[node.left]), self.type_of(site[node.right])
                if op == "|" and any(isinstance(shape, ClassObject) for shape in left + right):
                    return union((left, right))
                if op == "+" and any(self.seen_as(shape, self.library("list")) for shape in left):
                    return self.sequence_of(self.element(left + right))
                return self._special(left, _OPERATOR_METHODS[op])
            case ir.Fields(entries=entries):
                pairs = [one for one in entries if isinstance(one, ir.Entry)]
                keys = union(self.type_of(site[pair.key]) for pair in pairs)
                return self.instance(self.library("dict"), keys, union(self.type_of(site[p.value]) for p in pairs))
            case ir.Comprehension(loop=inner):
                while isinstance(inner, ir.Loop | ir.If):
                    inner = inner.body[0] if isinstance(inner, ir.Loop) else inner.then[0]
                match inner:
                    case ir.Yield(value=ir.Entry(key=key, value=value)):
                        return self.instance(self.library("dict"), self.type_of(site[key]), self.type_of(site[value]))
                    case ir.Yield(value=made) if made:
                        return self.sequence_of(self.type_of(site[made]))
        return None

    def _special_call(self, site: Site, call: ir.Call) -> Type | None:
        match self.form(site[call.callee]), call.args:
            case "super", _:
                cls = site.enclosing(ir.ClassDef)
                return (Super(cls),) if cls else ()
            case "cast", (declared, _):
                return self.annotated(site[declared])
            case "type", (value,):
                return tuple(map(ClassObject, self.type_of(site[value])))
            case "tuple", (value,):
                return self.sequence_of(self.element(self.type_of(site[value])))
            case "str" | "int" | "float" | "bytes" | "bool" | "len" | "repr", _:
                return (PLAIN,)
        callee = self.type_of(site[call.callee])
        if last_name(call.callee)[:1].isupper() and callee and all(map(is_foreign, callee)):
            return callee  # an instance of a library's class
        return None

    def _subscript(self, shape: Shape, site: Site, node: ir.Index) -> Type:
        match shape, node.key:
            case ClassObject(), _:
                return tuple(map(ClassObject, self.annotated(site)))
            case Foreign(), _:
                return tuple(map(ClassObject, self.annotated(site))) if self._is_generic(site) else ()
            case _, ir.Slice() | ir.Other(kind="slice"):
                return (shape,)
            case _, ir.Lit(value=int(index)) if isinstance(row := self._as_row(shape), Row):
                return self.item((row,), index)
            case Instance(), ir.Str(value=key) if not self.find(shape, "__getitem__"):  # a TypedDict
                return self.member_type((shape,), key)
        return self._special((shape,), "__getitem__")

    # Narrowing

    def after_assignment(self, target: Site) -> Type:
        owner = holder(target)
        if owner and isinstance(owner.node, ir.Param):
            return self.parameter_type(owner)
        declared, value = self.declared_type(self.meaning(target)), self.assigned(target)
        if declared is None:
            return value
        if ANY in declared or ANY in value or not value:
            return declared
        # A library's container keeps its declared arguments: `[]` says nothing about them.
        return union(declared if self._is_container(shape) else (shape,) for shape in value)

    def _is_container(self, shape: Shape) -> bool:
        if isinstance(shape, Instance):
            return shape.site.unit.file == LIBRARY or not all(value for _, value in shape.given)
        return isinstance(shape, Row | Foreign)

    def tested(self, test: Site, path: str, type_: Type, holds: bool) -> Type:
        match test.node:
            case ir.Other(kind="pattern", children=parts) if ir.dotted(subject_of(test)) == path:
                classes = union(self._instances(test[one]) for one in _pattern_classes(parts))
                return self.among(type_, classes, holds) if classes and holds else type_
            case ir.Call(callee=callee, args=(subject, *rest)) if _path_of(subject) == path:
                form = self.form(test[callee])
                if form == "isinstance" and rest:
                    return self.among(type_, self._instances(test[rest[0]]), holds)
                if form == "issubclass" and rest and holds:
                    return tuple(map(ClassObject, self._instances(test[rest[0]])))
                return self._guarded(test[callee], type_, holds)
            case ir.Binary(op="==" | "!=" as op, left=ir.Call(callee=ir.Name(id="type"), args=(subject,)), right=cls):
                if ir.dotted(subject) == path and holds == (op == "=="):
                    return self._instances(test[cls])
            case ir.Binary(op="==" | "!=" | "in" as op, left=left, right=right):
                tag = subject_of(test) if is_case(test) else left
                if isinstance(tag, ir.Member) and ir.dotted(tag.obj) == path:
                    values = self.type_of(test[right])
                    values = self.element(values) if op == "in" else values
                    return self.discriminated(type_, tag.name, values, holds == (op != "!="))
        return type_

    def _guarded(self, callee: Site, type_: Type, holds: bool) -> Type:
        for shape in self.type_of(callee):
            function = shape.overloads[0] if isinstance(shape, Function) else callee
            match function.node:
                case ir.Func(returns=ir.Index(obj=form, key=key)) if last_name(form) in ("TypeGuard", "TypeIs"):
                    guarded = self.annotated(function[listed(key)[0]])
                    return self.among(type_, guarded, holds) if holds or last_name(form) == "TypeIs" else type_
        return type_

    def _instances(self, classes: Site) -> Type:
        """Of the second argument of `isinstance`."""
        found = union(union(shape.items) if isinstance(shape, Row) else (shape,) for shape in self.type_of(classes))
        return tuple(shape.of if isinstance(shape, ClassObject) else shape for shape in found) or self.annotated(
            classes
        )


def _decorators(definition: Site) -> list[str]:
    return list(map(last_name, definition.node.decorators)) if isinstance(definition.node, ir.Func) else []


def _parameter_name(param: Site) -> str:
    return last_name(param.node.target) if isinstance(param.node, ir.Param) else ""


def _class_received_by(param: Site) -> Site | None:
    """The class whose instance, or which itself, a method's first parameter receives."""
    function = param.up
    if not isinstance(function.node, ir.Func) or not function.node.params or function.node.params[0] is not param.node:
        return None
    scope = function.enclosing(ir.Func, ir.ClassDef)
    is_method = scope and isinstance(scope.node, ir.ClassDef) and function.node.name
    return scope if is_method and "staticmethod" not in _decorators(function) else None


def _is_typed(declaration: Site) -> bool:
    node = declaration.up.node
    return isinstance(node, ir.Func | ir.ClassDef) or (isinstance(node, ir.Assign) and node.type is not None)


def _path_of(node: ir.Node) -> str:
    return ir.dotted(node.target if isinstance(node, ir.Assign) else node)


def _pattern_classes(parts: ir.Nodes) -> list[ir.Node]:
    """The classes that a pattern's subject may be. The pattern after a class holds its arguments."""
    if parts and ir.dotted(parts[0]):
        return [part for part in parts if ir.dotted(part)]
    return [one for part in parts if isinstance(part, ir.Other) for one in _pattern_classes(part.children)]
