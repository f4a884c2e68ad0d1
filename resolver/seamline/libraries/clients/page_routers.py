"""The pages of the routers that are configured in code: Vue Router, Angular's, React Router and TanStack Router.

All write a route as an object or an element with a `path`, what it shows, and perhaps its children. Tables of routes
are read as written, since the components that they name are seldom values: most are imported lazily.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.domain.facts import Page
from seamline.domain.values import RUNTIME, Function, literal, text
from seamline.libraries.languages.object_literals import written_entries
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.semantics.names import lookup, member_of, module_scope, resolve_module
from seamline.semantics.program import headers
from seamline.semantics.script_modules import dependencies
from seamline.semantics.symbols import Declared, ModuleSymbol, Symbol
from seamline.semantics.users import all_imports
from seamline.source.paths import folder_of
from seamline.syntax import ir

library = Library("typescript")
_ROUTERS = frozenset({"vue-router", "@angular/router", "react-router", "react-router-dom", "@tanstack/react-router"})
_SHOWN = ("component", "components", "Component", "element", "loadComponent", "lazy", "render")
_NESTED = ("children", "loadChildren")
_HAS_ROUTE = re.compile(rb"\bpath\s*[:=]|createFileRoute\(").search
_PARAMETER = re.compile(r"(?<=/)[:$](\w+)(?:\([^/]*\))?[?*+]?")
_MAX_HOPS = 4

_Name = tuple[str, str]  # a file, and one of its top-level names or none


@dataclass(eq=False)
class _Route:
    """`path` is None where it cannot be told. `unit` is the name that holds the table."""

    unit: _Name
    path: str | None
    parent: _Route | None
    shown: list[_Name] = field(default_factory=list)
    nested: list[_Name] = field(default_factory=list)


@library.pages
def configured_pages(project: Project) -> Iterator[Page]:
    with_word = project.files.with_word
    files = {file for word in ("path", "createFileRoute") for file in with_word("typescript", word, tests=False)}
    routes: list[_Route] = []
    for file in sorted(files):
        if not _ROUTERS.isdisjoint(dependencies(project, folder_of(file))) and _HAS_ROUTE(
            project.files.text(file) or b""
        ):
            for key, header in headers(project, file).items():
                if header.mentions("path") or header.mentions("createFileRoute"):
                    routes += _routes_in(project, Anchor(file, key, 0), project.unit(file, key), None)
    mounts = {name: route for route in routes for name in (*route.shown, *route.nested)}
    for route in routes:
        if (url := _url(route, mounts, set())) is not None and "*" not in url:
            yield from (Page(file, name, _PARAMETER.sub(r"{\1}", url) or "/") for file, name in route.shown)


def _url(route: _Route, mounts: dict[_Name, _Route], seen: set[_Route]) -> str | None:
    if route.path is None or route in seen:
        return None
    parent = route.parent or mounts.get(route.unit) or mounts.get((route.unit[0], ""))
    # The routes of a component that a splat shows are relative to it, even with a slash in front.
    is_descendant = parent is not None and parent is not route.parent and (parent.path or "").endswith("*")
    if parent is None or parent is route or (route.path.startswith("/") and not is_descendant):
        above: str | None = ""
    else:
        above = _url(parent, mounts, seen | {route})
    return None if above is None else f"{above.removesuffix('/*')}/{route.path.strip('/')}".rstrip("/")


def _routes_in(project: Project, unit: Anchor, node: ir.Node, parent: _Route | None) -> Iterator[_Route]:
    path, written = _as_route(node)
    if written:
        name = (unit.file, unit.unit.partition(".")[0])
        route = parent = _Route(name, _text(project, unit, path) if path else "", parent)
        for key, value in written.items():
            if key in _SHOWN:
                route.shown += _named(project, unit.file, value)
            elif key in _NESTED:
                tables = value.items if type(value) is ir.Items else (value,)
                named = (
                    name for one in tables if type(one) is not ir.Fields for name in _named(project, unit.file, one)
                )
                route.nested += [one for name in named for one in _with_routing_module(project, name)]
        yield route
    for child in ir.children(node):
        yield from _routes_in(project, unit, child, parent)


def _as_route(node: ir.Node) -> tuple[ir.Node | None, dict[str, ir.Node]]:
    """A route's path and its other options; no options if the node is no route."""
    match node:
        case ir.Call(callee=ir.Call(callee=ir.Name(id="createFileRoute"), args=(ir.Str() as file_id,)), args=(given,)):
            visible = (one.rstrip("_") for one in file_id.value.split("/") if not one.startswith(("_", "(")))
            return ir.Str(file_id.n, "/" + "/".join(visible)), written_entries(given)
        case ir.Jsx():
            written = {one.name: one.value for one in node.props if type(one) is ir.Keyword}
            inside = [one for one in node.children if type(one) is ir.Jsx and not _as_route(one)[1]]
            if "path" in written and type(node.tag) is not ir.Str:  # before version 6, the page was the child
                written = {"element": ir.Items(node.n, tuple(inside)), **written}
        case _:
            written = written_entries(node)
    is_route = ("path" in written or "index" in written) and not written.keys().isdisjoint(_SHOWN + _NESTED)
    return written.get("path"), written if is_route else {}


def _text(project: Project, unit: Anchor, node: ir.Node) -> str | None:
    run = project.inspector(unit)
    return literal(run.evaluate(node, run.frame_at(unit)))


def _named(project: Project, file: str, node: ir.Node, hops: int = 0) -> list[_Name]:
    """What an expression names or imports lazily. Of nested elements only the innermost: the others are guards."""
    nodes = ir.walk(node)
    for call in (one for one in nodes if type(one) is ir.Call and ir.dotted(one.callee) == "import"):
        specifier = call.args[0] if call.args else None
        module = resolve_module(project, file, specifier.value) if type(specifier) is ir.Str else None
        if type(module) is not ModuleSymbol:
            return []
        exported = [one.name for one in nodes if type(one) is ir.Member and one.name != "then"]
        symbols = (member_of(project, module, one) for one in (*exported, "default", "Component"))
        return _declared(project, next(filter(None, symbols), module), hops)
    elements = [one for one in nodes if type(one) is ir.Jsx]
    leaves = [one.tag for one in elements if not any(type(child) is ir.Jsx for child in one.children)]
    if elements:  # such as a spinner that is given as a fallback
        given = {inner.n for one in elements for prop in one.props for inner in ir.walk(prop)}
        nodes = [one for one in leaves if one.n not in given]
        shown = (one for one in elements if one.tag in nodes)
        if loaded := [name for one in shown for name in _loaded_by_props(project, file, one, hops)]:
            return loaded
    names = (one.id for one in nodes if type(one) is ir.Name)
    return [name for one in names for name in _declared(project, lookup(project, file, one), hops)]


def _loaded_by_props(project: Project, file: str, element: ir.Jsx, hops: int) -> list[_Name]:
    """`<Lazy page="books" />`, where `Lazy` wraps a function that makes the path of an import from the props."""
    symbol = lookup(project, file, element.tag.id) if type(element.tag) is ir.Name and element.props else None
    if type(symbol) is not Declared or not (keys := module_scope(project, symbol.file).units.get(symbol.name)):
        return []
    match project.unit(symbol.file, keys[0]):
        case ir.Assign(value=ir.Call(args=(ir.Func(body=(ir.Return(value=ir.Call() as loading),)) as loader, *_))) if (
            ir.dotted(loading.callee) == "import" and loading.args
        ):
            run = project.inspector(at := Anchor(symbol.file, keys[0], loader.n))
            written = (one for one in element.props if type(one) is ir.Keyword)
            props = run.record(
                {one.name: text(one.value.value) for one in written if type(one.value) is ir.Str}, RUNTIME
            )
            path_of = Function(at, node=replace(loader, body=(ir.Return(loader.n, loading.args[0]),)))
            specifier = literal(run.call(path_of, (props,)))
            module = resolve_module(project, symbol.file, specifier) if specifier else None
            if type(module) is ModuleSymbol:
                return _declared(project, member_of(project, module, "default") or module, hops)
    return []


def _declared(project: Project, symbol: Symbol | None, hops: int) -> list[_Name]:
    """A name, and what it wraps or imports lazily."""
    if not isinstance(symbol, Declared | ModuleSymbol):
        return []
    if type(symbol) is not Declared or symbol.file.endswith((".vue", ".svelte")):
        return [(symbol.file, "")]
    top = project.unit(symbol.file, module_scope(project, symbol.file).units.get(symbol.name, ("",))[0])
    held = top.value if type(top) is ir.Assign else None
    if type(held) is ir.Items and hops < _MAX_HOPS:  # a table, whose routes may be written elsewhere
        names = (one.value if type(one) is ir.Spread else one for one in held.items)
        listed = (_named(project, symbol.file, one, hops + 1) for one in names if type(one) is ir.Name)
        return [(symbol.file, symbol.name), *chain.from_iterable(listed)]
    is_loader = type(held) is ir.Func and any(ir.dotted(one) == "import" for one in ir.walk(held))
    is_wrapper = type(held) is ir.Call and not any(type(one) is ir.Jsx for one in ir.walk(held))
    inner = (
        _named(project, symbol.file, held, hops + 1) if held and (is_loader or is_wrapper) and hops < _MAX_HOPS else []
    )
    return [(symbol.file, symbol.name), *inner]


def _with_routing_module(project: Project, name: _Name) -> list[_Name]:
    """An Angular module keeps its routes beside it, or in a routing module that it imports."""
    file, unit = name
    header = headers(project, file).get(unit)
    if header is None or not header.mentions("NgModule"):
        return [name]
    imported = (resolve_module(project, file, one.module) for one in all_imports(project, file))
    near = (one.file for one in imported if type(one) is ModuleSymbol and folder_of(one.file) == folder_of(file))
    return [(one, "") for one in (file, *near)]
