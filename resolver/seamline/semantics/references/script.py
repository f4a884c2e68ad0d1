"""TypeScript's typing rules, after tsserver's."""

from __future__ import annotations

from collections.abc import Iterable

from seamline.semantics.names import module_scope, resolve_module
from seamline.semantics.references.flow import is_case, subject_of
from seamline.semantics.references.members import Found
from seamline.semantics.references.scopes import Sites, Target, Targets, remembered
from seamline.semantics.references.script_annotations import ScriptAnnotations
from seamline.semantics.references.script_scopes import is_literal_method
from seamline.semantics.references.shapes import (
    ANY,
    ClassObject,
    Constant,
    Function,
    Instance,
    Row,
    Shape,
    Super,
    Type,
    Variable,
    substituted,
    union,
)
from seamline.semantics.references.sites import LIBRARY, Site, holder, kind_of, modifiers_of
from seamline.semantics.symbols import ModuleSymbol
from seamline.syntax import ir
from seamline.syntax.units import WHOLE_MODULE

_TYPED_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", LIBRARY)


class ScriptTyper(ScriptAnnotations):
    def meaning(self, site: Site) -> Targets:
        parent = site.up
        match site.node, parent.node:
            case ir.Name(), ir.Func() if is_literal_method(site):
                return ()
            case ir.Name(id=name), _ if cls := _class_declaring(site):
                members = (one for arm in _arms_beside(cls) for one in self.own_members(arm, name))
                return tuple(one for one in members if _is_static(one) == _is_static(site))
            case ir.Name(), ir.Other(kind="export", children=(local, *_)):
                return self.lookup(parent[local])
            case ir.Name(id=name), ir.Assign(value=ir.Name() as value) if name.startswith("exports."):
                return self.lookup(parent[value])
            case ir.Member(obj=whole, name=name), _:
                return self.meant(site, self._required_member(site[whole], name) or super().meaning(site))
            case ir.Str(value=name), ir.Entry(key=key) if key is site.node:
                if holder(parent):
                    return self.member_targets(self.assigned(parent.up), name)
                return (site, *self.member_targets(self._context(parent.up), name))
            case ir.Str(value=name), ir.Index(obj=whole) if not self.in_type(site):
                return self.member_targets(self.type_of(parent[whole]), name)
            case ir.Str(value=name), ir.Binary(op="[]", left=whole):
                return self.member_targets(self.annotated(parent[whole]), name)
            case ir.Keyword(name=name), ir.Jsx():
                return self.member_targets(self._context(parent), name)
        return super().meaning(site)

    def _required_member(self, whole: Site, name: str) -> Targets:
        """`module.exports = { name }` offers the variable itself, and not only a property that holds it."""
        targets = self.lookup(whole) if isinstance(whole.node, ir.Name) else ()
        files = [one.unit.file for one in targets if isinstance(one, Site) and one.unit.key == "default"]
        is_commonjs = files and WHOLE_MODULE in module_scope(self.program, files[0]).exports
        return self.exported(ModuleSymbol(files[0]), name) if is_commonjs else ()

    @remembered
    def imported(self, site: Site) -> Targets:
        found, node = super().imported(site), site.node
        if found == (site,) and isinstance(node, ir.Import):  # it may be a property of `module.exports`
            module = resolve_module(self.program, site.unit.file, node.module)
            whole = self.exported(module, WHOLE_MODULE) if isinstance(module, ModuleSymbol) else ()
            return self.member_targets(self.value_of(whole), node.name) or found
        return found

    def family(self, targets: Targets) -> Targets:
        """A member is one symbol with those that it overrides or implements."""
        found = list(targets)
        for target in targets:
            if isinstance(target, Site) and (cls := _class_declaring(target)):
                for owner in self.offering(Instance(cls), target.word)[1:]:
                    inherited = self.own_members(owner.site, target.word)
                    found += (one for one in inherited if _is_static(one) == _is_static(target))
        return tuple(found)

    # Members

    @remembered
    def own_members(self, owner: Site, name: str) -> Sites:
        if isinstance(owner.node, ir.Fields):
            keys = (owner[entry.key] for entry in owner.node.entries if isinstance(entry, ir.Entry))
            return tuple(key for key in keys if isinstance(key.node, ir.Str) and key.word == name)
        scopes = (owner, *(constructor.up for constructor in self.declared_in(owner, "constructor")))
        declared = (one for scope in scopes for one in self.declared_in(scope, name))
        found = tuple(one for one in declared if _class_declaring(one, namespaces=True) is owner)
        return found if found or owner.unit.file.endswith(_TYPED_SUFFIXES) else self.assigned_members(owner, name)

    def is_receiver(self, site: Site, cls: Site) -> bool:
        return ir.dotted(site.node) == "this" and self._this(site) == (Variable(cls),)

    def inherited(self, owners: Iterable[Instance], name: str, static: bool) -> list[Found]:
        for owner in owners:
            if sites := tuple(one for one in self.own_members(owner.site, name) if _is_static(one) == static):
                return [Found(sites, owner.given)]
            for entry in reversed(owner.site.node.entries) if isinstance(owner.site.node, ir.Fields) else ():
                spread = self.type_of(owner.site[entry.value]) if isinstance(entry, ir.Spread) else ()
                others = (shape for shape in substituted(spread, owner.given) if shape != owner)
                if found := [one for shape in others for one in self.find(shape, name)]:
                    return found
        return []

    def member_value(self, found: Found, receiver: Shape) -> Type:
        targets = found.targets
        first = targets[0] if targets else None
        if isinstance(first, Site) and kind_of(first.up.up) == "enum":
            return (Constant(first),)
        values: list[Type] = []
        for shape in self.value_of(targets):
            accessors = shape.overloads if isinstance(shape, Function) else ()
            getter = next((one for one in accessors if "get" in modifiers_of(one)), None)
            if any("set" in modifiers_of(one) for one in accessors):
                setter = Function(tuple(one for one in accessors if one is not getter))
                values.append((getter and self.result(getter)) or self.input_type((setter,), 0))
            else:
                values.append(self.result(getter) if getter else (shape,))
        return self.looked_up(substituted(union(values), self.with_self(found, receiver)))

    def member_type(self, receiver: Type, name: str) -> Type:
        if ANY in receiver:
            return (ANY,)
        without = tuple(shape for shape in receiver if not self.find(shape, name))
        if found := union((super().member_type(receiver, name), self.any_value(without))):
            return found
        if receiver and name in ("then", "catch", "finally"):
            return super().member_type(self.instance(self.library("Then"), receiver), name)
        if name == "bind":
            return tuple(shape for shape in receiver if isinstance(shape, Function))
        if name == "prototype":
            return tuple(shape.of for shape in receiver if isinstance(shape, ClassObject))
        return ()

    # Functions

    def function_type(self, definitions: Sites) -> Type:
        signatures = tuple(one for one in definitions if "abstract" in modifiers_of(one))
        return (Function(signatures or definitions),)

    def callables(self, shape: Shape) -> Type:
        match shape:
            case Function():
                return (shape,)
            case ClassObject(of=instance):
                return self.member_type((instance,), "constructor")
            case Super():
                return self.member_type((shape,), "constructor")
            case Instance(site=site, given=given) if isinstance(site.node, ir.ClassDef):
                calls = tuple(site[one] for one in site.node.members if isinstance(one, ir.Func) and not one.name)
                return (Function(calls, given),) if calls else ()
        return ()

    def called(self, callee: Type, call: Site) -> Type:
        return self.looked_up(super().called(callee, call))

    def accepted(self, param: Site) -> Type:
        assert isinstance(param.node, ir.Param)
        if param.node.kind == "*":
            return self.element(self.written_type(param))
        return self.written_type(param) if param.node.type else self.parameter_type(param)

    def parameter_type(self, param: Site) -> Type:
        assert isinstance(param.node, ir.Param)
        if param.node.type:
            return self.written_type(param)
        default = param.node.default
        return self.contextual_parameter(param) or (self.type_of(param[default]) if default else ())

    def inferred_result(self, function: Site) -> Type:
        return self.either((super().inferred_result(function),))

    # Expressions

    def special_type(self, site: Site) -> Type | None:
        match node := site.node:
            case ir.Name(id="this"):
                return self._this(site)
            case ir.Name(id="super"):
                cls = site.enclosing(ir.ClassDef)
                return (Super(cls),) if cls else ()
            case ir.Fields(entries=entries):
                spreads = (self.type_of(site[one.value]) for one in entries if isinstance(one, ir.Spread))
                return (ANY,) if any(ANY in spread for spread in spreads) else (Instance(site),)
            case ir.Cast():
                return self.annotated(site[node.type])
            case ir.Index():
                whole, keys = self.type_of(site[node.obj]), self.type_of(site[node.key])
                return self.indexed(whole, keys) or self._any_entry(whole)
            case ir.Call(callee=ir.Name(id="import" | "require"), args=(ir.Str(value=specifier),)):
                module = resolve_module(self.program, site.unit.file, specifier)
                assigned = self.exported(module, WHOLE_MODULE) if isinstance(module, ModuleSymbol) else ()
                return self.value_of(assigned) or (module,)
            case ir.Call(callee=ir.Name(id="Promise"), types=(result,)):
                return self.annotated(site[result])
            case ir.Call(callee=callee) if ANY in self.type_of(site[callee]):
                return (ANY,)
        return None

    def _any_entry(self, whole: Type) -> Type:
        """The values of an object literal that is used as a table."""
        tables = (shape.site for shape in whole if isinstance(shape, Instance))
        entries = ((table, entry) for table in tables for entry in getattr(table.node, "entries", ()))
        return union(self.type_of(table[entry.value]) for table, entry in entries if isinstance(entry, ir.Entry))

    def _this(self, site: Site) -> Type:
        for child, parent in site.climb():
            match node := parent.node:
                case ir.Func(params=(ir.Param(target=ir.Name(id="this")) as param, *_)):
                    return self.written_type(parent[param])
                case ir.Func() if "arrow" not in node.modifiers:
                    if isinstance(parent.up.node, ir.Entry):
                        return self.expected(parent.up.up) or (Instance(parent.up.up),)
                    if not isinstance(parent.up.node, ir.ClassDef):
                        return ()
                    return (ClassObject(Variable(parent.up)) if "static" in node.modifiers else Variable(parent.up),)
                case ir.ClassDef():
                    is_static = "static" in getattr(child.node, "modifiers", ("static",))
                    return (ClassObject(Variable(parent)) if is_static else Variable(parent),)
        return ()

    @remembered
    def value_of(self, targets: Targets) -> Type:
        return super().value_of(tuple(one for one in targets if not _is_type(one)))

    # Context

    @remembered
    def expected(self, site: Site) -> Type:
        parent = site.up
        match node := parent.node:
            case ir.Entry(key=key):
                context = self._context(parent.up)
                return (
                    self.member_type(context, parent[key].word) if isinstance(key, ir.Str) else self.any_value(context)
                )
            case ir.Keyword(name=name) if isinstance(parent.up.node, ir.Jsx):
                return self.member_type(self._context(parent.up), name)
            case ir.Spread() if isinstance(parent.up.node, ir.Jsx):
                return self._context(parent.up)
            case ir.Jsx() if site.node is not node.tag:
                return self.member_type(self._context(parent), "children")
        return super().expected(site)

    @remembered
    def _context(self, site: Site) -> Type:
        """What an object literal, or an element's attributes, should be, less the alternatives that it rules out."""
        node = site.node
        if isinstance(node, ir.Jsx):
            tag = node.tag.value if isinstance(node.tag, ir.Cast) else node.tag
            wanted = self.input_type(self.type_of(site[tag]), 0)
            pairs = [(one.name, one.value) for one in node.props if isinstance(one, ir.Keyword)]
        else:
            wanted = self.expected(site)
            entries = node.entries if isinstance(node, ir.Fields) else ()
            pairs = [(site[one.key].word, one.value) for one in entries if isinstance(one, ir.Entry)]
        for key, value in pairs if len(wanted) > 1 else ():
            if isinstance(value, ir.Str | ir.Lit | ir.Member):
                wanted = self.discriminated(wanted, key, self.type_of(site[value]), True)
        return wanted

    # Narrowing

    def after_assignment(self, target: Site) -> Type:
        """Only a union narrows to what is assigned, and a variable with no type at all takes it."""
        declared, owner = self.unnarrowed(target), holder(target)
        if not owner or not isinstance(owner.node, ir.Assign) or len(declared) == 1:
            return declared
        value = self.assigned(target)
        if not declared:
            return value if isinstance(target.node, ir.Name) and self.declared_type(self.lookup(target)) is None else ()
        is_nominal = all(isinstance(one, Instance) and kind_of(one.site) == "class" for one in value)
        return value if value and is_nominal and all(one in declared for one in value) else declared

    def tested(self, test: Site, path: str, type_: Type, holds: bool) -> Type:
        match node := test.node:
            case ir.Binary(op="instanceof", left=subject, right=cls) if ir.dotted(subject) == path:
                classes = tuple(shape.of for shape in self.type_of(test[cls]) if isinstance(shape, ClassObject))
                return self.among(type_, classes, holds)
            case ir.Binary(op="in", left=ir.Str(value=key), right=subject) if ir.dotted(subject) == path:
                return tuple(shape for shape in type_ if bool(self.find(shape, key)) == holds) or type_
            case ir.Binary(op="==" | "!=" | "among" as op, left=left, right=right):
                tag = subject_of(test) if is_case(test) else left
                if isinstance(tag, ir.Member) and ir.dotted(tag.obj) == path:
                    values = self.type_of(test[right])
                    values = (
                        union(union(one.items) for one in values if isinstance(one, Row)) if op == "among" else values
                    )
                    return self.discriminated(type_, tag.name, values, holds == (op != "!="))
            case ir.Member(obj=subject, name=key) if ir.dotted(subject) == path:
                return self.discriminated(type_, key, (Constant(False),), not holds)
            case ir.Call(args=(subject, *_)) if ir.dotted(subject) == path:
                if ir.dotted(node.callee) == "Array.isArray":
                    return self.among(type_, self.sequence_of(()), holds)
                return self._guarded(test[node.callee], type_, holds)
        return type_

    def _guarded(self, callee: Site, type_: Type, holds: bool) -> Type:
        for shape in self.type_of(callee):
            function = shape.overloads[0] if isinstance(shape, Function) else callee
            match function.node:
                case ir.Func(returns=ir.Other(children=(ir.Other(kind="type_predicate", children=(_, guarded)),))):
                    wanted = self.annotated(function[guarded])
                    if not any(isinstance(one, Variable) for one in wanted):
                        return self.among(type_, wanted, holds)
        return type_


def _class_declaring(site: Site, namespaces: bool = False) -> Site | None:
    """The class, interface or enum of which this name declares a member."""
    owner = site.up
    if isinstance(owner.node, ir.Param) and owner.node.modifiers and owner.node.target is site.node:
        owner = owner.up
    elif isinstance(owner.node, ir.Param) or holder(site) is not owner:
        return None
    cls = owner.up.up if isinstance(owner.up.node, ir.Other) else owner.up
    is_class = cls is not owner and isinstance(cls.node, ir.ClassDef) and (namespaces or cls.node.kind != "namespace")
    return cls if is_class else None


def _arms_beside(cls: Site) -> Sites:
    """The object types that are written in one union with this one. tsserver takes their members for the union's."""
    top = cls
    while isinstance(top.up.node, ir.Binary) and top.up.node.op == "|":
        top = top.up
    arms, pending = [], [top.node]
    while pending:
        match node := pending.pop():
            case ir.Binary(op="|"):
                pending += (node.right, node.left)
            case ir.ClassDef():
                arms.append(top[node])
    return tuple(arms)


def _is_static(member: Site) -> bool:
    owner = member.up
    cls = owner.enclosing(ir.ClassDef)
    in_namespace = isinstance(member.node, ir.Name) and cls is not None and kind_of(cls) == "namespace"
    return in_namespace or "static" in modifiers_of(owner)


def _is_type(target: Target) -> bool:
    match target.up.node if isinstance(target, Site) else None:
        case ir.ClassDef(kind="interface") | ir.Assign(declares="type"):
            return True
    return False
