"""Python's scopes, and the strings in which it names things."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from seamline.semantics.references.scopes import Sites
from seamline.semantics.references.sites import Site, holder, last_name, listed, position
from seamline.semantics.references.typer import Typer
from seamline.syntax import ir

_TYPE_TAKERS = ("cast", "TypeVar", "NewType", "assert_type")


class PythonScopes(Typer):
    suffix = "py"

    def binds_in(self, site: Site) -> Iterable[Site | None]:
        owner = holder(site) if isinstance(site.node, ir.Name) else site
        if owner is None:
            return ()
        if isinstance(owner.node, ir.Param):
            return (owner.up,)
        scopes = _scopes(owner)
        if isinstance(owner.node, ir.Assign):  # `:=` escapes a comprehension
            scopes = (scope for scope in scopes if not isinstance(scope.node, ir.Comprehension))
        scope = next(scopes, None)
        name = site.node.local if isinstance(site.node, ir.Import) else site.word
        match _redirection(scope, name) if scope else "":
            case "global_statement":
                return (None,)
            case "nonlocal_statement":
                return ()
        return (scope,)

    def visible(self, site: Site) -> Iterator[Sites]:
        name, owner = site.word, holder(site)
        if owner and isinstance(owner.node, ir.Param):
            yield self.declared_in(owner.up, name)
        scopes, innermost = set(_scopes(site)), True
        for child, scope in site.climb():
            if not isinstance(scope.node, ir.Func | ir.ClassDef | ir.Comprehension):
                continue
            found = self.declared_in(scope, name)
            if scope not in scopes or (isinstance(scope.node, ir.ClassDef) and not innermost):
                yield tuple(one for one in found if one in self.written_parameters(scope))
                continue
            innermost = False
            if _redirection(scope, name) == "global_statement":
                break
            # A class body reads its own name only once that is assigned.
            if owner or not isinstance(scope.node, ir.ClassDef) or any(_precedes(one, child) for one in found):
                yield found
        yield self.top_level(site.unit.file, name)

    def written_parameters(self, definition: Site) -> Sites:
        return Typer.type_parameters(self, definition)

    def in_type(self, site: Site) -> bool:
        for child, parent in site.climb():
            match node := parent.node:
                case ir.Assign(value=value, type=alias) if value is child.node:
                    return last_name(alias) == "TypeAlias" or (
                        child is not site and isinstance(value, ir.Index) and self._is_generic(child)
                    )
                case ir.Assign(type=declared) | ir.Param(type=declared) | ir.Func(returns=declared):
                    return declared is child.node
                case ir.ClassDef():
                    return isinstance(child.node, ir.Index) and position(child.node, node.bases) >= 0
                case ir.Index(obj=generic, key=key) if key is child.node:
                    form, first = last_name(generic), parent[listed(key)[0]] if listed(key) else child
                    is_first = first is site or any(above is first for _, above in site.climb())
                    if form == "Literal" or (form == "Annotated" and not is_first):
                        return False
                case ir.Call(callee=callee, args=args):
                    is_first = position(child.node, args) == 0
                    return last_name(callee) in _TYPE_TAKERS and is_first == (last_name(callee) == "cast")
                case ir.Keyword(name="bound" | "default") | ir.Items() | ir.Binary(op="|") | ir.Index():
                    pass
                case ir.Str() | ir.Member():
                    pass
                case _:
                    break
        return False

    def _is_generic(self, site: Site) -> bool:
        """Whether this subscripts a type, and not a value."""
        raise NotImplementedError


def listed_in(site: Site) -> str:
    """The variable, such as `__all__`, that lists this string."""
    owner = site.enclosing(ir.Assign, ir.Call)
    match owner and owner.node:
        case ir.Assign(target=ir.Name(id=name)) | ir.Call(callee=ir.Member(obj=ir.Name(id=name))):
            return name
    return ""


def _scopes(site: Site) -> Iterator[Site]:
    """Those whose body holds the site. Decorators, defaults and a comprehension's first source stand outside."""
    below: ir.Node | None = None
    for child, parent in site.climb():
        match parent.node:
            case ir.Func(body=body) | ir.ClassDef(members=body) if position(child.node, body) >= 0:
                yield parent
            case ir.Comprehension(loop=loop) if not (isinstance(loop, ir.Loop) and loop.source is below):
                yield parent
        below = child.node


def _redirection(scope: Site, name: str) -> str:
    for site in scope.unit.named.get(name, ()):
        statement = site.up.node
        kind = statement.kind if isinstance(statement, ir.Other) else ""
        if kind in ("global_statement", "nonlocal_statement") and next(_scopes(site), None) is scope:
            return kind
    return ""


def _precedes(declaration: Site, member: Site) -> bool:
    own = next((child for child, parent in declaration.climb() if parent is member.parent), member)
    return own.node.n < member.node.n or (own is member and isinstance(own.node, ir.If | ir.Loop | ir.Try | ir.Block))
