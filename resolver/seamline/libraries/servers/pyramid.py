"""Pyramid's URL dispatch: a configurator names its routes, and views name the route that they serve."""

from __future__ import annotations

import re

from msgspec import Struct

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Guard, Handler, Matching
from seamline.domain.frames import Mode
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    NOTHING,
    TRUE,
    Class,
    Function,
    Handle,
    Module,
    Record,
    Seq,
    Value,
    literal,
    present,
    unwrapped,
)
from seamline.libraries.servers.regex_routes import spans_slashes
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import annotations_of, real_files
from seamline.rules.definitions import definition_at
from seamline.rules.library import Library
from seamline.rules.middleware import add_middleware
from seamline.semantics.users import mentions_of_imported
from seamline.syntax.units import Imported

CONFIG = "pyramid.config.Configurator"
_VIEW_CONFIG, _VIEW_DEFAULTS = "pyramid.view.view_config", "pyramid.view.view_defaults"
_MARKER = re.compile(r"\{(?P<name>[_a-zA-Z]\w*)(?::(?P<regex>[^{}]*(?:\{[^{}]*\}[^{}]*)*))?\}|\*(?P<rest>\w*)$")
_ROUTES = "<routes>"  # a configurator's field: the router, path and methods of each route, by name

library = Library("python", server_words=("Configurator",), routers=(CONFIG,))
library.declare(_VIEW_CONFIG, _VIEW_DEFAULTS)
MATCHING = Matching("Pyramid", "registration", "strict", shares_paths=True)


class _View(Struct, frozen=True):
    """With no `methods`, it takes any."""

    route: str
    methods: tuple[str, ...]
    handler: Handler
    at: Anchor


def _pattern(path: str) -> RoutePattern:
    def marker(one: re.Match[str]) -> Parameter:
        spans = one["name"] is None or spans_slashes(one["regex"] or "")
        return Parameter(one["name"] or one["rest"] or "rest", one["regex"], spans)

    return routers.split_pattern("/" + path.lstrip("/"), _MARKER, marker)


@library.function(CONFIG)
def create(call: Call) -> Value:
    """A security policy, a default permission or a tween may refuse any request, and none of them is read."""
    app = call.make(CONFIG, **{_ROUTES: call.run.record({})})
    routers.serve(call, app, MATCHING)
    add_middleware(call, app, [Guard(call.at, library=CONFIG)], "router")
    return _below(call, app, call.keyword("route_prefix"))


def _below(call: Call, config: Value, prefix: Value) -> Value:
    if not present(prefix):
        return config
    inner = Handle(CONFIG, {_ROUTES: call.run.member(config, _ROUTES)}, None, call.make(CONFIG + ".<below>").identity)
    prefixes = routers.paths(prefix, lambda path: _pattern(path.strip("/")) if path.strip("/") else RoutePattern())
    routers.mount(call, config, inner, prefixes)
    return inner


@library.method(CONFIG, "__enter__")
def entered(call: Call) -> Value:
    return call.receiver


@library.method(CONFIG, "include")
def include(call: Call) -> Value:
    """It calls a function, or a module's `includeme`. Text may name either, also relative to the caller's package."""
    run, given = call.run, call.argument(0, "callable")
    target = _named(call, given)
    target = run.member(target, "includeme") if type(target) is Module else target
    prefix = call.argument(1, "route_prefix")
    if type(target) is Function:
        run.call(target, [_below(call, call.receiver, prefix)])
    elif literal(given) is None or (literal(given) or "").startswith("."):
        routers.mount_foreign(call, call.receiver, target, routers.paths(prefix, _pattern))
    return NOTHING


def _named(call: Call, given: Value) -> Value:
    if (dotted := literal(given)) is None:
        return given
    run, file = call.run, call.at.file
    module, _, name = dotted.replace(":", ".").rpartition(".")
    whole = run.imported_value(file, Imported(dotted, "", "")) if ":" not in dotted else NOTHING
    is_module = type(whole) is Module and _name_of_module(whole) == name
    return whole if is_module else run.imported_value(file, Imported(module or ".", name, name))


def _name_of_module(module: Module) -> str:
    return module.file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


@library.method(CONFIG, "add_route")
def add_route(call: Call) -> Value:
    run, name = call.run, literal(call.argument(0, "name"))
    if run.mode is not Mode.EFFECTS or call.keyword("static") == TRUE:
        return NOTHING
    route = run.seq([call.receiver, call.argument(1, "pattern"), call.keyword("request_method")])
    if name is None:
        routers.lose_routes(call, "a route's name is not known, so neither are its views", call.argument(0, "name"))
    elif type(table := call.handle.fields.get(_ROUTES)) is Record and run.owns(table):
        run.store(table, name, route)
    for view in _declared_views(run.project).get(name or "", ()):
        _serve(call, route, view)
    return NOTHING


@library.method(CONFIG, "add_view")
def add_view(call: Call) -> Value:
    run, table = call.run, call.handle.fields.get(_ROUTES)
    if run.mode is not Mode.EFFECTS:
        return NOTHING
    target = unwrapped(_named(call, call.argument(0, "view")))
    view = _view(run, target, call.keywords, call.at) if isinstance(target, Function | Class) else None
    if view and type(table) is Record and type(route := table.fields.get(view.route)) is Seq:
        _serve(call, route, view)
    elif present(call.keyword("route_name")) and not routers.library_of(target):
        routers.lose_routes(call, "a view could not be joined to its route", target)
    return NOTHING


def _serve(call: Call, route: Seq, view: _View) -> None:
    """The route and the view may each name methods."""
    router, pattern, given = route.items
    allowed = routers.method_names(given)
    methods = tuple(one for one in view.methods or allowed if one in allowed or not allowed)
    if methods or not view.methods:
        paths = routers.paths(pattern, _pattern)
        routers.add_route(call, router, methods or (ANY_METHOD,), paths, view.handler, at=view.at, matching=MATCHING)


def _view(run: Context, target: Function | Class, settings: dict[str, Value], at: Anchor) -> _View | None:
    cls = target if type(target) is Class else target.owner if type(target) is Function else None
    for holder in run.info(cls).lineage if cls else ():
        defaults = (one.keywords for one in annotations_of(run, holder) if one.path == _VIEW_DEFAULTS)
        settings = next(defaults, {}) | settings
    attribute = literal(settings.get("attr")) or "__call__"
    called = run.member(run.instance_of(target), attribute) if type(target) is Class else target
    handler = routers.handler(run, run.bound(called) if type(called) is Function else target)
    route, methods = literal(settings.get("route_name")), routers.method_names(settings.get("request_method", NOTHING))
    return _View(route, methods, handler, at) if route and handler else None


@query
def _declared_views(project: Project) -> dict[str, list[_View]]:
    """Every one counts as scanned. Those that name their methods come first."""
    found: dict[str, list[_View]] = {}
    views = (view for file in real_files(project, "python", "view_config") for view in _views_in(project, file))
    for view in sorted(views, key=lambda one: not one.methods):
        found.setdefault(view.route, []).append(view)
    return found


@query
def _views_in(project: Project, file: str) -> tuple[_View, ...]:
    found: list[_View | None] = []
    for unit in dict.fromkeys(one.unit for one in mentions_of_imported(project, file, "view_config")):
        run, target = project.inspector(Anchor(file, unit, 0)), definition_at(project, file, unit)
        marks = [one for one in annotations_of(run, target) if one.path == _VIEW_CONFIG] if target else []
        found += (_view(run, target, one.keywords, one.at) for one in marks if target)
    return tuple(filter(None, found))
