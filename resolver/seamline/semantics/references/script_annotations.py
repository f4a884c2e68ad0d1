"""What TypeScript's types mean. An intersection is kept like a union: it has the members of every part."""

from __future__ import annotations

from seamline.semantics.references.members import restricted
from seamline.semantics.references.scopes import Sites, Target, remembered
from seamline.semantics.references.script_scopes import ScriptScopes
from seamline.semantics.references.shapes import (
    ANY,
    PLAIN,
    ClassObject,
    Constant,
    Function,
    Instance,
    Lookup,
    Row,
    Shape,
    Type,
    Variable,
    substituted,
    union,
)
from seamline.semantics.references.sites import Site, listed
from seamline.syntax import ir

_PLAIN = frozenset({"string", "number", "boolean", "bigint", "symbol", "Date", "RegExp"})


class ScriptAnnotations(ScriptScopes):
    sequence = "Array"

    def either(self, types: tuple[Type, ...]) -> Type:
        found = union(types)
        return (ANY,) if ANY in found else found

    @remembered
    def annotated(self, site: Site) -> Type:
        match node := site.node:
            case ir.Name() | ir.Member():
                return self._applied(site, ())
            case ir.Index():
                generic = site[node.obj]
                written = (node.key,) if self._takes_one(generic) else listed(node.key)
                return self._applied(generic, tuple(site[one] for one in written))
            case ir.Binary(op="|" | "&"):
                arms: list[ir.Node] = []
                rest: ir.Node = node
                while isinstance(rest, ir.Binary) and rest.op == node.op:
                    arms.append(rest.right)
                    rest = rest.left
                return self.either(tuple(self.annotated(site[arm]) for arm in (rest, *arms[::-1])))
            case ir.Binary(op="[]"):
                return self.looked_up((Lookup(self.annotated(site[node.left]), self.annotated(site[node.right])),))
            case ir.Unary(op="typeof"):
                return self.type_of(site[node.operand])
            case ir.Items(items=items):
                return (Row(tuple(self.annotated(site[item]) for item in items)),)
            case ir.ClassDef(members=(ir.Other(children=(ir.Other(children=(_, ir.Unary(op="keyof") as keys)), _)),)):
                # A mapped type keeps the declarations of its keys.
                return (*self.annotated(site[keys.operand]), Instance(site))
            case ir.ClassDef():
                return (Instance(site),)
            case ir.Func():
                return (Function((site,)),)
            case ir.Str() | ir.Lit():
                return self.type_of(site)
            case ir.Other(kind="conditional_type", children=(*_, then, otherwise)):
                return union((self.annotated(site[then]), self.annotated(site[otherwise])))
            case ir.Other(kind="optional_type" | "required_parameter" | "optional_parameter", children=(*_, inner)):
                return self.annotated(site[inner])
            case ir.Call():  # a mixin
                return tuple(shape.of for shape in self.type_of(site) if isinstance(shape, ClassObject))
        return ()

    def _takes_one(self, generic: Site) -> bool:
        """`A<[B, C]>` and `A<B, C>` are lowered alike."""
        return generic.word in ("Array", "ReadonlyArray", "Promise", "Set", "Iterable", "Readonly")

    def _applied(self, generic: Site, written: Sites) -> Type:
        arguments = tuple(map(self.annotated, written))
        if targets := self.meaning(generic):
            return union(self._named(target, arguments) for target in targets)
        match ir.dotted(generic.node), arguments:
            case "any", _:
                return (ANY,)
            case "this", _:
                cls = generic.enclosing(ir.ClassDef)
                return (Variable(cls),) if cls else ()
            case "Pick" | "Omit" as form, (whole, keys):
                names = frozenset(str(key.value) for key in keys if isinstance(key, Constant))
                return restricted(whole, names, keep=form == "Pick") if names else whole
            case "Exclude" | "Extract" as form, (whole, filter_):
                return self._filtered(whole, filter_, form == "Extract")
            case "ReturnType" | "InstanceType", (function,):
                return self.returned(function)
            case "Parameters" | "ConstructorParameters", (function,):
                return (Row(tuple(self.input_type(function, index) for index in range(4))),)
            case name, _ if name in _PLAIN:
                return (PLAIN,)
        return ()

    def _filtered(self, whole: Type, filter_: Type, keep: bool) -> Type:
        if any(shape in whole for shape in filter_):
            return tuple(shape for shape in whole if (shape in filter_) == keep)
        for shape in filter_:
            members = getattr(shape.site.node, "members", ()) if isinstance(shape, Instance) else ()
            for key in (ir.dotted(member.target) for member in members if isinstance(member, ir.Assign)):
                whole = self.discriminated(whole, key, self.member_type((shape,), key), keep)
        return whole

    def _named(self, target: Target, arguments: tuple[Type, ...]) -> Type:
        if not isinstance(target, Site):
            return (target,)
        owner = target.up
        match owner.node:
            case ir.ClassDef(kind="class" | "interface" | "enum"):
                return self.instance(owner, *arguments)
            case ir.Param():
                return (Variable(target),)
            case ir.Assign(declares="type", value=ir.Other(children=params)):
                variables = tuple(owner[param.target] for param in params if isinstance(param, ir.Param))
                return self.aliased(self.written_type(owner), variables, arguments)
            case ir.Assign(declares="field"):  # of an enum
                return (Constant(target),)
            case ir.Assign():  # a variable that holds a base class
                return tuple(shape.of for shape in self.value_of((target,)) if isinstance(shape, ClassObject))
        return ()

    def bound_of(self, variable: Site) -> Type:
        return self.written_type(variable.up)

    def looked_up(self, type_: Type) -> Type:
        """With every look-up done that no longer waits for a type parameter."""
        return union(
            self.indexed(shape.whole, shape.key)
            if isinstance(shape, Lookup) and not any(isinstance(one, Variable) for one in shape.whole + shape.key)
            else (shape,)
            for shape in type_
        )

    def _concrete(self, shape: Shape) -> Type:
        if isinstance(shape, Lookup):
            found = self.indexed(shape.whole, shape.key)
            return self.concrete(tuple(one for one in found if not isinstance(one, Lookup)))
        return super()._concrete(shape)

    def indexed(self, whole: Type, keys: Type) -> Type:
        """`whole[key]`, in a type or in an expression."""
        found: list[Type] = []
        for shape in whole:
            for key in keys or (PLAIN,):
                value = key.value if isinstance(key, Constant) else None
                if isinstance(value, str):
                    found.append(self.member_type((shape,), value))
                elif isinstance(value, int) and isinstance(shape, Row):
                    found.append(self.item((shape,), value))
                else:
                    found.append(self.any_value((shape,)))
        return union(found)

    def any_value(self, whole: Type) -> Type:
        """What an index signature gives."""
        found: list[Type] = []
        for shape in self.concrete(whole):
            for owner in self.lineage(shape) if isinstance(shape, Instance) else ():
                for member in getattr(owner.site.node, "members", ()):
                    if isinstance(member, ir.Other) and member.kind == "index_signature" and member.children:
                        found.append(substituted(self.annotated(owner.site[member.children[-1]]), owner.given))
        return union(found)
