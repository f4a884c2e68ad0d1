"""The static types of expressions and declarations, as far as Python and TypeScript agree on them."""

from __future__ import annotations

from typing import ClassVar

from seamline.base.anchors import Anchor
from seamline.semantics.references.calls import Calls
from seamline.semantics.references.flow import Flow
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
    Type,
    Variable,
    substituted,
    union,
)
from seamline.semantics.references.sites import Site, holder, position
from seamline.semantics.symbols import Foreign
from seamline.syntax import ir


class Typer(Calls):
    """Valid until the next edit. It reads through memoised queries and keeps no position, so a query may use one."""

    iterable: ClassVar[str] = "Iterable"

    # The interface

    def declarations(self, at: Anchor) -> tuple[Anchor, ...]:
        """The declared names that a name, member or keyword binds to; none if it is unknown or foreign."""
        site = self.units.site(at)
        return self._anchors(self.meaning(site) if site else ())

    def bases(self, at: Anchor) -> tuple[Anchor, ...]:
        """The definitions that a class directly extends or implements."""
        site = self.units.site(at)
        return self._anchors(tuple(s.site for s in self.supertypes(site) if isinstance(s, Instance)) if site else ())

    def _anchors(self, targets: Targets) -> tuple[Anchor, ...]:
        return tuple(
            one.anchor for one in targets if isinstance(one, Site) and self.program.files.exists(one.unit.file)
        )

    # What a language supplies

    def meaning(self, site: Site) -> Targets:
        """The declarations that the word at a site refers to."""
        match node := site.node:
            case ir.Import():
                return self.imported(site) if node.name != "*" else ()
            case ir.Name() if isinstance(site.up.node, ir.Import):
                return self.imported(site.up)
            case ir.Name():
                return self.lookup(site)
            case ir.Member():
                return self.member_targets(self.type_of(site[node.obj]), node.name)
        return ()

    def family(self, targets: Targets) -> Targets:
        """With the declarations that count as the same symbol."""
        return targets

    def in_type(self, site: Site) -> bool:
        raise NotImplementedError

    def special_type(self, site: Site) -> Type | None:
        """The type of an expression that has rules of its own in the language."""
        raise NotImplementedError

    def parameter_type(self, param: Site) -> Type:
        raise NotImplementedError

    def function_type(self, definitions: Sites) -> Type:
        raise NotImplementedError

    def after_assignment(self, target: Site) -> Type:
        raise NotImplementedError

    def tested(self, test: Site, path: str, type_: Type, holds: bool) -> Type:
        """What is left of a path's type once a test has come out this way."""
        raise NotImplementedError

    def element(self, source: Type) -> Type:
        """What a loop over this yields."""
        seen = (self.seen_as(shape, self.library(self.iterable)) for shape in source)
        return union(value for one in seen if one for _, value in one.given)

    # Expressions

    @remembered
    def type_of(self, site: Site) -> Type:
        if (special := self.special_type(site)) is not None:
            return special
        match node := site.node:
            case ir.Name() | ir.Member():
                if not ir.dotted(node) or holder(site):
                    return self.unnarrowed(site)
                local = isinstance(node, ir.Name) and self._is_local(site)
                return Flow(self, site).type_here(local)
            case ir.Call():
                return self.called(self.type_of(site[node.callee]), site)
            case ir.Str(value=value) | ir.Lit(value=value):
                return () if value is None else (Constant(value),)
            case ir.Template() | ir.Regex() | ir.Jsx() | ir.Unary(op="not"):
                return (PLAIN,)
            case ir.Binary(op="and", right=last) | ir.Assign(value=last) if last:
                return self.type_of(site[last])
            case ir.Binary(op="or" | "??", left=first, right=second) | ir.Cond(then=first, otherwise=second):
                return self.either((self.type_of(site[first]), self.type_of(site[second])))
            case ir.Items(items=items):
                if any(isinstance(item, ir.Spread) for item in items):
                    return self.sequence_of(union(self.type_of(site[item]) for item in items))
                return (Row(tuple(self.type_of(site[item]) for item in items)),)
            case ir.Spread(value=inner):
                return self.element(self.type_of(site[inner]))
            case ir.Func():
                return (Function((site,)),)
            case ir.ClassDef():
                return (ClassObject(Instance(site)),)
        return ()

    def either(self, types: tuple[Type, ...]) -> Type:
        return union(types)

    def sequence_of(self, element: Type) -> Type:
        return self.instance(self.library(self.sequence), element)

    def _is_local(self, site: Site) -> bool:
        return all(isinstance(one, Site) and one.unit is site.unit for one in self.lookup(site))

    def unnarrowed(self, site: Site) -> Type:
        if isinstance(site.node, ir.Member):
            return self.member_type(self.type_of(site[site.node.obj]), site.node.name)
        return self.value_of(self.lookup(site))

    # Declarations

    def declared_type(self, targets: Targets) -> Type | None:
        """What the annotation says, if one of the declarations has one."""
        for target in targets:
            owner = target.up if isinstance(target, Site) else None
            if owner and isinstance(owner.node, ir.Param) and owner.node.type:
                return self.parameter_type(owner)
            if owner and isinstance(owner.node, ir.Assign) and owner.node.type and not _is_caught(owner.node):
                return self.written_type(owner)
        return None

    @remembered
    def value_of(self, targets: Targets) -> Type:
        """The type of a variable, a function or a class, wherever it is read."""
        if (declared := self.declared_type(targets)) is not None:
            return declared
        sites = [target for target in targets if isinstance(target, Site)]
        if functions := tuple(site.up for site in sites if isinstance(site.up.node, ir.Func)):
            return self.function_type(functions)
        others = tuple(target for target in targets if not isinstance(target, Site))
        return union((others, *map(self.assigned, sites)))

    @remembered
    def assigned(self, target: Site) -> Type:
        """What a pattern, or a part of one, receives."""
        parent = target.up
        match node := parent.node:
            case ir.Param():
                return self.parameter_type(parent)
            case ir.Assign(type=declared) if declared and (_is_caught(node) or type(target.node) is not ir.Name):
                caught = self.annotated(parent[declared])
                return self.element(caught) if _is_caught(node) and isinstance(declared, ir.Items) else caught
            case ir.Assign(value=value) if value and node.op in ("", "or", "??"):
                return self.type_of(parent[value])
            case ir.Loop():
                return (PLAIN,) if node.keys else self.element(self.type_of(parent[node.source]))
            case ir.Func():
                return self.function_type((parent,))
            case ir.ClassDef():
                return self.type_of(parent)
            case ir.Default():
                return self.assigned(parent) or self.type_of(parent[node.value])
            case ir.Entry(key=key) if key is target.node:  # the key of an object literal
                return self.type_of(parent[node.value])
            case ir.Entry(key=key):
                return self.member_type(self.assigned(parent.up), parent[key].word)
            case ir.Spread():
                whole = self.assigned(parent.up)
                return whole if isinstance(parent.up.node, ir.Fields) else self.sequence_of(self.element(whole))
            case ir.Items(items=items):
                return self.item(self.assigned(parent), position(target.node, items))
        return ()

    def item(self, source: Type, index: int) -> Type:
        return union(
            shape.items[index]
            if isinstance(shape, Row) and -len(shape.items) <= index < len(shape.items)
            else self.element((shape,))
            for shape in source
        )

    # Context

    @remembered
    def expected(self, site: Site) -> Type:
        """The type that its surroundings ask of an expression."""
        parent = site.up
        match parent.node:
            case ir.Call(callee=callee) if callee is not site.node:
                return self.expected_argument(parent, site)
            case ir.Keyword() if isinstance(parent.up.node, ir.Call):
                return self.expected_argument(parent.up, site)
            case ir.Assign(type=None, declares="", target=target):
                return (
                    self.unnarrowed(parent[target])
                    if isinstance(target, ir.Name | ir.Member)
                    else self.type_of(parent[target])
                )
            case ir.Assign() | ir.Param():
                return self.written_type(parent)
            case ir.Default():
                return self.assigned(parent)
            case ir.Cast(type=declared):
                return self.annotated(parent[declared])
            case ir.Binary(op="or" | "??", left=left) if left is not site.node:
                return self.expected(parent) or self.type_of(parent[left])
            case ir.Cond() | ir.Binary(op="and" | "or" | "??"):
                return self.expected(parent)
            case ir.Items(items=items):
                return self.item(self.expected(parent), position(site.node, items))
            case ir.Spread() if isinstance(parent.up.node, ir.Fields | ir.Items):
                return self.expected(parent.up)
            case ir.Return() if function := parent.enclosing(ir.Func):
                assert isinstance(function.node, ir.Func)
                return self.result(function) if function.node.returns else self.returned(self.expected(function))
        return ()

    def contextual_parameter(self, param: Site) -> Type:
        function = param.up
        if not isinstance(function.node, ir.Func) or "declared" in function.node.modifiers:
            return ()
        if isinstance(function.up.node, ir.ClassDef):
            return ()
        return self.input_type(self.expected(function), position(param.node, function.node.params))

    # Narrowing

    def among(self, type_: Type, classes: Type, holds: bool) -> Type:
        """What is left of a type that is, or is not, an instance of one of these."""
        wanted = [shape.site for shape in self.concrete(classes) if isinstance(shape, Instance)]
        kept = tuple(shape for shape in type_ if any(self.seen_as(shape, cls) for cls in wanted) == holds)
        if not holds:
            return kept
        return union((kept, *((one,) for one in classes if not self._covers(kept, one))))

    def _covers(self, kept: Type, cls: Shape) -> bool:
        return isinstance(cls, Instance) and any(self.seen_as(shape, cls.site) for shape in kept)

    def discriminated(self, type_: Type, key: str, values: Type, holds: bool) -> Type:
        """The alternatives whose member can, or can fail to, equal one of these constants."""
        if len(type_) < 2 or not values or not all(isinstance(value, Constant) for value in values):
            return type_

        def stays(shape: Shape) -> bool:
            own = self.member_type((shape,), key)
            if not own or not all(isinstance(one, Constant) for one in own):
                return True
            return any((one in values) == holds for one in own)

        return tuple(filter(stays, type_))

    def is_unknown(self, receiver: Type) -> bool:
        """Whether a receiver could have a member of the workspace that was not found."""
        return all(shape == ANY for shape in self.concrete(receiver))

    def aliased(self, type_: Type, variables: Sites, arguments: tuple[Type, ...]) -> Type:
        return substituted(type_, self.paired(variables, arguments))


def _is_caught(node: ir.Assign) -> bool:
    return isinstance(node.value, ir.Other) and node.value.kind == "caught"


def is_foreign(shape: Shape) -> bool:
    return isinstance(shape, Foreign) and shape not in (ANY, PLAIN)


def variables_in(type_: Type) -> Sites:
    """In the order in which they are written."""
    found: list[Site] = []
    for shape in type_:
        match shape:
            case Variable(site=site):
                found.append(site)
            case Instance(given=given):
                found += variables_in(union(value for _, value in given))
            case Row(items=items):
                found += variables_in(union(items))
            case ClassObject(of=inner):
                found += variables_in((inner,))
    return tuple(dict.fromkeys(found))
