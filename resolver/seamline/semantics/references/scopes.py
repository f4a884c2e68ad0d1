"""What a name means, by scopes and imports alone."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from typing import Any, ClassVar, TypeAlias, TypeVar, cast

from seamline.semantics import names
from seamline.semantics.program import Program
from seamline.semantics.references.sites import LIBRARY, Site, Unit, Units
from seamline.semantics.symbols import Declared, Foreign, ModuleSymbol, Symbol
from seamline.syntax import ir
from seamline.syntax.units import Imported

# A declaration is the site of the declared name. A name that is assigned twice has two.
Target: TypeAlias = Site | ModuleSymbol | Foreign
Targets: TypeAlias = tuple[Target, ...]
Sites: TypeAlias = tuple[Site, ...]

_MAX_DEPTH = 60
_MAX_STEPS = 4000
_Method = TypeVar("_Method", bound=Callable[..., tuple[Any, ...]])


def remembered(compute: _Method) -> _Method:
    """Caches a method's tuple. In a cycle or over budget it is empty, and what leaned on that is not kept."""

    @wraps(compute)
    def ask(self: Scopes, *arguments: Hashable) -> tuple[Any, ...]:
        key = (compute, *arguments)
        if (known := self.known.get(key)) is not None:
            return known
        depth = len(self.running)
        self.steps = self.steps + 1 if depth else 0
        if key in self.running or depth > _MAX_DEPTH or self.steps > _MAX_STEPS:
            self.leans_on = min(self.leans_on, self.running.get(key, 0))
            return ()
        outer, self.leans_on, self.running[key] = self.leans_on, depth, depth
        try:
            result = compute(self, *arguments)
            if self.leans_on >= depth:
                self.known[key] = result
        finally:
            del self.running[key]
            self.leans_on = min(outer, self.leans_on)
        return result

    return cast(_Method, ask)


class Scopes:
    """The first layer of a typer. A scope is the site of a function, class or block; None is the module."""

    suffix: ClassVar[str]

    def __init__(self, program: Program) -> None:
        self.program = program
        self.units = Units(program, self.suffix)
        self.known: dict[Hashable, tuple[Any, ...]] = {}
        self.running: dict[Hashable, int] = {}
        self.steps = self.leans_on = 0
        self._bindings: dict[tuple[Unit, str], dict[Site | None, list[Site]]] = {}
        self._top_level: dict[tuple[str, str], Sites] = {}

    # What a language supplies

    def binds_in(self, site: Site) -> Iterable[Site | None]:
        """The scopes in which this name, import or stand-in for a method declares something."""
        raise NotImplementedError

    def visible(self, site: Site) -> Iterator[Sites]:
        """The declarations of this name in each scope around it, from the innermost to the global ones."""
        raise NotImplementedError

    def meant(self, site: Site, targets: Targets) -> Targets:
        """Those of a name's declarations that it can mean at this site."""
        return targets

    # Scopes

    def declared_in(self, scope: Site, name: str) -> Sites:
        found = self.bindings(scope.unit, name).get(scope, ())
        return tuple([self._undeferred(site) for site in found])

    def bindings(self, unit: Unit, name: str) -> dict[Site | None, list[Site]]:
        found = self._bindings.get((unit, name))
        if found is None:
            found = self._bindings[unit, name] = {}
            for site in unit.named.get(name, ()):
                node = site.node
                if isinstance(node, ir.Name | ir.Deferred) or (isinstance(node, ir.Import) and node.local == name):
                    for scope in self.binds_in(site):
                        found.setdefault(scope, []).append(site)
        return found

    def _undeferred(self, site: Site) -> Site:
        if not isinstance(site.node, ir.Deferred):
            return site
        top = self.units.unit(site.unit.file, site.node.unit).top
        return top[top.node.name] if isinstance(top.node, ir.Func | ir.ClassDef) and top.node.name else site

    def top_level(self, file: str, name: str) -> Sites:
        found = self._top_level.get((file, name))
        if found is None:
            found = self._top_level[file, name] = tuple(
                site
                for header in self.units.headers(file).values()
                if name in header.binds
                or (header.kind in ("statement", "imports") and header.mentions(name))
                or (header.kind == "function" and name in header.assigns)
                for site in self.bindings(self.units.unit(file, header.key), name).get(None, ())
            )
        return found

    def library(self, name: str) -> Site | None:
        """The definition of one of the language's own classes."""
        return next((site.up for site in self.top_level(LIBRARY, name)), None)

    # Names

    @remembered
    def lookup(self, site: Site) -> Targets:
        """The declarations of a name, behind any imports."""
        for found in self.visible(site):
            if found and (targets := self.meant(site, self.followed(found))):
                return targets
        if site.unit.file == LIBRARY:
            return ()
        starred = self.targets_of(names.lookup_import(self.program, site.unit.file, site.word))
        return starred or self.meant(site, self.top_level(LIBRARY, site.word))

    def followed(self, sites: Sites) -> Targets:
        return tuple(
            [target for site in sites for target in (self.imported(site) if type(site.node) is ir.Import else (site,))]
        )

    @remembered
    def imported(self, site: Site) -> Targets:
        """An import that leads nowhere is its own declaration."""
        node = site.node
        assert isinstance(node, ir.Import)
        found = names.resolve_import(self.program, site.unit.file, Imported(node.module, node.name, node.local))
        return self.targets_of(found) or (site,)

    def exported(self, module: ModuleSymbol, name: str) -> Targets:
        return self.targets_of(names.member_of(self.program, module, name))

    def targets_of(self, symbol: Symbol | None) -> Targets:
        match symbol:
            case Declared(file=file, name=name):
                return self.followed(self.top_level(file, name))
            case ModuleSymbol(file=file):
                return (ModuleSymbol(file),)
        return (symbol,) if symbol else ()
