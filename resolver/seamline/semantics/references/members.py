"""Classes, their ancestors and their members."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from seamline.semantics.references.scopes import Scopes, Sites, Targets, remembered
from seamline.semantics.references.shapes import (
    ClassObject,
    Constant,
    Given,
    Instance,
    Row,
    Shape,
    Super,
    Type,
    Variable,
    substituted,
    union,
)
from seamline.semantics.references.sites import Site, holder
from seamline.semantics.symbols import Foreign, ModuleSymbol
from seamline.syntax import ir


class Found(NamedTuple):
    """A member's declarations, and what the type parameters in them stand for."""

    targets: Targets
    given: Given = ()


class Members(Scopes):
    sequence: ClassVar[str]  # the library class that a `Row` is one of

    # What later layers and a language supply

    def type_of(self, site: Site) -> Type:
        """Of an expression."""
        raise NotImplementedError

    def annotated(self, site: Site) -> Type:
        """The type that an annotation names."""
        raise NotImplementedError

    def bound_of(self, variable: Site) -> Type:
        raise NotImplementedError

    def own_members(self, owner: Site, name: str) -> Sites:
        raise NotImplementedError

    def inherited(self, owners: Iterable[Instance], name: str, static: bool) -> list[Found]:
        """The member that wins along a lineage."""
        raise NotImplementedError

    def member_value(self, found: Found, receiver: Shape) -> Type:
        raise NotImplementedError

    def is_receiver(self, site: Site, cls: Site) -> bool:
        """Whether this expression is the `self` or `this` of a class."""
        raise NotImplementedError

    # Classes

    def type_parameters(self, definition: Site) -> Sites:
        node = definition.node
        written = node.type_params if isinstance(node, ir.Func | ir.ClassDef) else ()
        return tuple(definition[param.target] for param in written)

    def instance(self, cls: Site | None, *arguments: Type) -> Type:
        return (Instance(cls, self.paired(self.type_parameters(cls), arguments)),) if cls else ()

    def paired(self, variables: Sites, arguments: tuple[Type, ...]) -> Given:
        """Type parameters with their arguments, or failing that their defaults."""
        given = tuple(zip(variables, arguments, strict=False))
        for variable in variables[len(arguments) :]:
            param = variable.up.node
            if isinstance(param, ir.Param) and param.default:
                given += ((variable, substituted(self.annotated(variable[param.default]), given)),)
        return given

    @remembered
    def supertypes(self, cls: Site) -> Type:
        node = cls.node
        if not isinstance(node, ir.ClassDef):
            return ()
        return union(self.annotated(cls[base]) for base in node.bases + node.interfaces)

    @remembered
    def _ancestors(self, cls: Site) -> tuple[Instance, ...]:
        """A shared ancestor comes after all that derive from it, as in Python's resolution order."""
        found: dict[Site, Instance] = {}
        for base in self.supertypes(cls):
            for ancestor in self.lineage(base) if isinstance(base, Instance) else ():
                found[ancestor.site] = found.pop(ancestor.site, ancestor)
        return tuple(found.values())

    def lineage(self, instance: Instance) -> list[Instance]:
        found = [instance]
        for ancestor in self._ancestors(instance.site):
            given = tuple((variable, substituted(value, instance.given)) for variable, value in ancestor.given)
            only = ancestor.only if instance.only is None else instance.only
            found.append(Instance(ancestor.site, given, only, ancestor.without | instance.without))
        return found

    def seen_as(self, shape: Shape, cls: Site | None) -> Instance | None:
        owners = (
            one for inner in self.concrete((shape,)) if isinstance(inner, Instance) for one in self.lineage(inner)
        )
        return next((owner for owner in owners if owner.site is cls), None)

    def concrete(self, type_: Type) -> Type:
        """With type parameters replaced by their bounds, and rows by the library's class."""
        return union(self._concrete(shape) for shape in type_)

    def _concrete(self, shape: Shape) -> Type:
        match shape:
            case Variable(site=site):
                return self._limit(site)
            case Row(items=items):
                return self.instance(self.library(self.sequence), union(items))
            case ClassObject(of=Variable(site=site)):
                return tuple(map(ClassObject, self._limit(site)))
            case Constant(value=Site() as member):
                return (Instance(member.up.up),)
        return (shape,)

    @remembered
    def _limit(self, variable: Site) -> Type:
        return (Instance(variable),) if type(variable.node) is ir.ClassDef else self.concrete(self.bound_of(variable))

    # Members

    def find(self, receiver: Shape, name: str) -> list[Found]:
        found: list[Found] = []
        for shape in self._concrete(receiver):
            match shape:
                case ModuleSymbol():
                    found.append(Found(self.exported(shape, name)))
                case Instance():
                    found += self.inherited(self.offering(shape, name), name, False)
                case ClassObject(of=Instance() as instance):
                    found += self.inherited(self.lineage(instance), name, True)
                case Super(cls=cls):
                    ancestors = self._ancestors(cls)
                    found += self.inherited(ancestors, name, False) or self.inherited(ancestors, name, True)
                case Foreign(path=path) if not path.startswith("<"):
                    found.append(Found((Foreign(f"{path}.{name}"),)))
        return found

    def offering(self, instance: Instance, name: str) -> list[Instance]:
        """The lineage, less the types from which `Pick` or `Omit` took the member."""
        return [
            owner
            for owner in self.lineage(instance)
            if name not in owner.without and (owner.only is None or name in owner.only)
        ]

    def member_targets(self, receiver: Type, name: str) -> Targets:
        return tuple(target for shape in receiver for found in self.find(shape, name) for target in found.targets)

    def member_type(self, receiver: Type, name: str) -> Type:
        return union(self.member_value(found, shape) for shape in receiver for found in self.find(shape, name))

    def with_self(self, found: Found, receiver: Shape) -> Given:
        """Also what `Self` or `this` stands for in the member's class."""
        first = found.targets[0] if found.targets else None
        owner = first.enclosing(ir.ClassDef) if isinstance(first, Site) else None
        if isinstance(receiver, ClassObject | Super):
            receiver = receiver.of if isinstance(receiver, ClassObject) else Variable(receiver.cls)
        return (*found.given, (owner, (receiver,))) if owner else found.given

    def assigned_members(self, cls: Site, name: str) -> Sites:
        """Where the class's methods assign to the member through `self` or `this`."""
        file, units = cls.unit.file, [cls.unit]
        if cls is cls.unit.top:
            methods = (one for one in self.units.headers(file).values() if one.owner == cls.unit.key)
            units += [self.units.unit(file, one.key) for one in methods if one.kind == "method" and one.mentions(name)]
        return tuple(
            site
            for unit in units
            for site in unit.named.get(name, ())
            if isinstance(site.node, ir.Member) and holder(site) and self.is_receiver(site[site.node.obj], cls)
        )


def restricted(type_: Type, keys: frozenset[str], *, keep: bool) -> Type:
    return tuple(
        (replace(shape, only=keys) if keep else replace(shape, without=shape.without | keys))
        if isinstance(shape, Instance)
        else shape
        for shape in type_
    )
