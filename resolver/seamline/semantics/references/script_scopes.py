"""TypeScript's scopes, in which types and values have separate names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seamline.semantics.names import module_scope
from seamline.semantics.references.scopes import Sites, Target, Targets, remembered
from seamline.semantics.references.sites import LIBRARY, Site, holder, kind_of, position
from seamline.semantics.references.typer import Typer
from seamline.syntax import ir

_OPEN_CLASSES = ("namespace", "enum")  # their members are in scope inside them
_TYPE_BINDERS = {"mapped_type_clause": "index_signature", "infer_type": "conditional_type"}


class ScriptScopes(Typer):
    suffix = "ts"

    def binds_in(self, site: Site) -> Iterable[Site | None]:
        if isinstance(site.node, ir.Deferred):
            return (site.up,)
        if isinstance(site.node, ir.Import):
            return (None,)
        owner = holder(site)
        match node := owner and owner.node:
            case ir.Param() if owner:
                return (owner.up.up if isinstance(owner.up.node, ir.Other) else owner.up,)  # of a type alias
            case ir.Loop():
                return (owner,)
            case ir.Assign(declares="var") if owner:
                return (owner.enclosing(ir.Func, ir.ClassDef),)
            case ir.Assign() if owner and node.declares:
                return (_block_around(owner),)
            case ir.Func() | ir.ClassDef() if owner:
                if "declared" in node.modifiers or (owner.parent and isinstance(owner.up.node, ir.ClassDef)):
                    return (_block_around(owner),)
                return () if is_literal_method(site) else (owner,)
        parent = site.up.node
        if isinstance(parent, ir.Other) and parent.children[:1] == (site.node,):
            if parent.kind == "index_signature":
                return (site.up,)
            if parent.kind in _TYPE_BINDERS:
                return [one for _, one in site.climb() if kind_of(one) == _TYPE_BINDERS[parent.kind]][:1]
        return ()

    def visible(self, site: Site) -> Iterator[Sites]:
        name, file = site.word, site.unit.file
        for own_scope in self.binds_in(site) if isinstance(site.node, ir.Name) else ():
            yield self.declared_in(own_scope, name) if own_scope else self.top_level(file, name)
        for _, scope in site.climb():
            if isinstance(scope.node, ir.ClassDef) and scope.node.kind not in _OPEN_CLASSES:
                own = self.bindings(scope.unit, name).get(scope, ())
                yield tuple(one for one in own if one.node is scope.node.name or one in self.type_parameters(scope))
            elif isinstance(scope.node, ir.Func | ir.ClassDef | ir.Block | ir.Loop | ir.Assign | ir.Other):
                yield self.declared_in(scope, name)
        yield self.top_level(file, name)
        if file != LIBRARY and not self.top_level(LIBRARY, name):
            yield self._ambient(name)

    @remembered
    def _ambient(self, name: str) -> Sites:
        """What declaration files make global."""
        found: list[Site] = []
        for file in self.program.files.with_word("typescript", name):
            if file.endswith(".d.ts") and not (scope := module_scope(self.program, file)).exports and not scope.imports:
                found += self.top_level(file, name)
        return tuple(found)

    def meant(self, site: Site, targets: Targets) -> Targets:
        parent = site.up.node
        if isinstance(parent, ir.Other) and parent.kind == "export":
            return targets
        if isinstance(parent, ir.Assign) and site.unit.key == "default" and site.up is site.unit.top:
            return targets
        if isinstance(site.node, ir.Name) and site in targets:
            wanted = _spaces(site)
        elif isinstance(parent, ir.Member) and self.in_type(site):
            wanted = {"namespace"}
        else:
            wanted = {"type" if self.in_type(site) else "value"}
        return tuple(target for target in targets if wanted & _spaces(target))

    def in_type(self, site: Site) -> bool:
        for child, parent in site.climb():
            match node := parent.node:
                case ir.Unary(op="typeof") | ir.Jsx() | ir.Block() | ir.Return() | ir.Entry():
                    return False
                case ir.Other(kind="type_predicate" | "asserts", children=(subject, *_)) if subject is child.node:
                    return isinstance(subject, ir.Other)
                case ir.Other(kind="type"):
                    return True
                case ir.Param() if position(node, getattr(parent.up.node, "params", ())) < 0:  # a type parameter
                    return True
                case ir.Assign(type=declared) | ir.Param(type=declared) | ir.Cast(type=declared):
                    return declared is child.node
                case ir.Func(returns=declared):
                    return declared is child.node
                case ir.Call(types=types):
                    return position(child.node, types) >= 0
                case ir.Index(key=key) if key is child.node and isinstance(parent.up.node, ir.ClassDef):
                    return True
                case ir.ClassDef():
                    return node.kind == "interface" or isinstance(child.node, ir.Other) or child.node in node.interfaces
        return False


def is_literal_method(name: Site) -> bool:
    """Whether a function's name only repeats its key in an object literal."""
    entry = name.up.up
    return (
        isinstance(name.up.node, ir.Func)
        and isinstance(entry.node, ir.Entry)
        and entry[entry.node.key].word == name.word
    )


def _block_around(site: Site) -> Site | None:
    return site.enclosing(ir.Block, ir.Func, ir.Loop, ir.ClassDef)


def _spaces(target: Target) -> set[str]:
    """Whether a declaration names a type, a value, or something that holds types."""
    owner = target.up if isinstance(target, Site) and isinstance(target.node, ir.Name) else None
    match owner and owner.node:
        case None | ir.ClassDef(kind="enum") | ir.Assign(declares="field"):
            return {"type", "value", "namespace"}
        case ir.ClassDef(kind="namespace"):
            return {"value", "namespace"}
        case ir.ClassDef(kind="class"):
            return {"type", "value"}
        case ir.ClassDef() | ir.Assign(declares="type") | ir.Other():
            return {"type"}
        case ir.Param() if owner and position(owner.node, getattr(owner.up.node, "params", ())) < 0:
            return {"type"}
    return {"value"}
