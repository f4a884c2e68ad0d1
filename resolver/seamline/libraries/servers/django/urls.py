"""Django's URL configuration. `urlpatterns` is a plain list, read from `ROOT_URLCONF` down."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query, recursive_query
from seamline.domain.facts import ANY_METHOD, Application, Endpoint, Fact, Loss, Matching, Mount, Path
from seamline.domain.frames import Mode
from seamline.domain.operations import UNKNOWN_PART
from seamline.domain.patterns import Parameter, RoutePattern
from seamline.domain.values import (
    FALSE,
    RUNTIME,
    Cause,
    External,
    Handle,
    Identity,
    Instance,
    Module,
    Seq,
    Unknown,
    Value,
    items,
    literal,
    literals,
    present,
    unwrapped,
)
from seamline.libraries.servers.django.admin import admin_patterns
from seamline.libraries.servers.django.patterns import ANYTHING, MATCHING, regex_paths, route_paths
from seamline.libraries.servers.django.registries import with_registries
from seamline.libraries.servers.django.settings import all_settings, file_of, setting, uses_django, value_in
from seamline.libraries.servers.django.views import served_by, served_by_method
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import DECORATED, Library
from seamline.rules.routers import is_unread, lost_routes, wrappers_around
from seamline.semantics.names import member_of, module_scope, resolve_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.semantics.users import Mention, mentions_of_imported
from seamline.source.paths import folder_of
from seamline.syntax import ir

library = Library("python")
library.alias("django.urls", "django.urls.conf", "django.urls.base")
library.alias("django.urls.include", "django.conf.urls.include")
library.alias("django.urls.re_path", "django.conf.urls.url", "django.conf.urls.re_path")

_PATTERN, _INCLUDE, _PREFIXED = "django.urls.<pattern>", "django.urls.<include>", "django.urls.<prefixed>"
_ROUTERS, _URL_ROUTER = "django.urls.<routers>", "channels.routing.URLRouter"
library.declare(f"{_URL_ROUTER}.{DECORATED}")
_ROOT = Path(RoutePattern.of("/"))
_LANGUAGE = Path(RoutePattern.of(Parameter("language", "[a-z]{2}(?:-[a-zA-Z]+)?"), "/"))
FORMAT_SUFFIX = Path(RoutePattern.of(".", Parameter("format", "[a-z0-9]+")), alias=True)
_MAX_NESTING = 12
_MAX_MIDDLEWARE = 4


class Named(Struct, frozen=True):
    """What `reverse` can find: a path; or the namespace and prefix of the names in a module or a router."""

    name: str
    path: Path
    holder: Value | None = None


class Conf(Fact, frozen=True):
    """One module's patterns. `spliced` are the files whose patterns it lists as its own."""

    facts: tuple[Fact, ...] = ()
    included: tuple[str, ...] = ()
    spliced: frozenset[str] = frozenset()
    names: tuple[Named, ...] = ()


@library.function("django.urls.path", "django.urls.re_path")
def pattern(call: Call) -> Value:
    route = call.arguments[0] if call.arguments else call.keywords.get("regex") or call.keyword("route")
    state = (call.name == "re_path", call.run.condition)
    view, extra, name = call.argument(1, "view"), call.argument(2, "kwargs"), call.argument(3, "name")
    return call.make(_PATTERN, state, route=route, view=view, extra=extra, name=name)


@library.function("django.urls.include")
def include(call: Call) -> Value:
    return call.make(_INCLUDE, target=call.argument(0, "arg"), namespace=call.argument(1, "namespace"))


@library.function("django.conf.urls.i18n.i18n_patterns")
def i18n_patterns(call: Call) -> Value:
    # Where the prefix is required, the locale middleware redirects a path that lacks it.
    required = call.keyword("prefix_default_language") != FALSE
    prefixes = (Path(alias=required), replace(_LANGUAGE, alias=not required))
    return call.run.seq([call.make(_PREFIXED, (prefixes, False), patterns=call.run.seq(call.arguments))])


@library.function("rest_framework.urlpatterns.format_suffix_patterns")
def format_suffix_patterns(call: Call) -> Value:
    return call.run.seq([call.make(_PREFIXED, ((Path(),), True), patterns=call.argument(0, "urlpatterns"))])


@library.function("django.conf.urls.static.static", "django.contrib.staticfiles.urls.staticfiles_urlpatterns")
def static_files(call: Call) -> Value:
    return call.run.seq()


def router_urls(call: Call, *routers: Identity) -> Value:
    """A list to include or splice. The routes themselves are in the routers' own logs."""
    return call.run.seq([call.make(_ROUTERS, routers, holder=call.this)])


def with_format_suffix(path: Path) -> Path:
    *head, last = path.pattern.tokens or ("",)
    bare = RoutePattern.of(*head, last.removesuffix("/") if isinstance(last, str) else last)
    return replace(path, pattern=bare) + FORMAT_SUFFIX


class _Place(Struct, frozen=True):
    """Where in a module's nested lists a pattern stands."""

    at: Anchor
    prefix: Path = Path()
    condition: str = ""
    namespace: str = ""
    suffixes: bool = False
    depth: int = 0


class _Reader:
    def __init__(self, run: Context, router: Identity) -> None:
        self.run, self.router = run, router
        self.facts: list[Fact] = []
        self.included: list[str] = []
        self.spliced: set[str] = set()
        self.names: list[Named] = []

    def read(self, patterns: Value, place: _Place) -> None:
        if place.depth > _MAX_NESTING:
            self._unread(Unknown(f"nested over {_MAX_NESTING} lists deep", cause=Cause.BUDGET), place)
            return
        place = replace(place, depth=place.depth + 1)
        if type(patterns) is External:
            for prefix, own in admin_patterns(self.run, patterns):
                self.read(own, replace(place, prefix=place.prefix + prefix))
        is_opaque = isinstance(patterns, External | Unknown)
        known, more = ((), patterns) if is_opaque else self.run.elements(patterns)
        for one in (option for item in (*known, more) for option in present(item)):
            if type(one) is not Handle or one.identity is None:
                self._unread(one, place)
            elif one.kind == _PATTERN:
                self._pattern(one, replace(place, at=one.identity.at, condition=place.condition or one.state[1]))
            elif one.kind == _PREFIXED:
                for prefix in one.state[0]:
                    inside = replace(place, prefix=place.prefix + prefix, suffixes=place.suffixes or one.state[1])
                    self.read(one.fields["patterns"], inside)
            elif one.kind == _ROUTERS:
                for router in one.state:
                    self._mount(router, place)
                self.names.append(Named(place.namespace, place.prefix, one.fields["holder"]))

    def _pattern(self, entry: Handle, place: _Place) -> None:
        self.spliced.add(place.at.file)
        route, view = entry.fields["route"], entry.fields["view"]
        nested = [one for one in map(unwrapped, present(view)) if _is_nested(one)]
        own = regex_paths(route, is_endpoint=not nested) if entry.state[0] else route_paths(self.run.project, route)
        if nested:
            for prefix in own:
                for one in nested:
                    self._nested(one, replace(place, prefix=place.prefix + prefix))
            return
        if name := literal(entry.fields["name"]):
            self.names += (Named(place.namespace + name, place.prefix + one) for one in own)
        if present(entry.fields["name"]):
            own = [replace(one, names=(name or UNKNOWN_PART,)) for one in own]
        own += [with_format_suffix(one) for one in own if place.suffixes and not one.alias]
        for served in served_by_method(self.run, entry.fields.get("extra")) or served_by(self.run, view):
            guards = wrappers_around(self.run, view, served.handler, place.at)
            is_lost = served.handler is None and is_unread(view)
            for path in (place.prefix + one + Path(alias=served.guess) for one in own):
                if is_lost and not path.alias:
                    message = "the view of a route could not be followed"
                    self.facts.append(lost_routes(message, view, place.at, self.router, path))
                self.facts.append(
                    Endpoint(
                        self.router,
                        (served.method,),
                        path,
                        served.handler,
                        place.at,
                        place.condition,
                        (),
                        MATCHING,
                        guards=guards,
                        is_lost=is_lost,
                    )
                )

    def _nested(self, view: Value, place: _Place) -> None:
        is_include = type(view) is Handle and "target" in view.fields
        target = view.fields["target"] if is_include and type(view) is Handle else view
        namespace = literal(view.fields.get("namespace")) if type(view) is Handle else None
        app_name = None
        for one in present(target):
            parts = one.items if type(one) is Seq else []
            if len(parts) in (2, 3) and literal(parts[-1]):  # (patterns, app name)
                one, app_name = parts[0], literal(parts[-1])
            if dotted := literal(one):
                one = self.run.symbol_value(resolve_module(self.run.project, place.at.file, dotted))
            if type(one) is Module:
                app_name = literal(self.run.member(one, "app_name")) or app_name
            namespace = namespace or app_name
            names = tuple(f"{name}:" for name in dict.fromkeys((namespace, app_name)) if name)
            inside = replace(place, namespace=place.namespace + (f"{namespace}:" if namespace else ""))
            inside = replace(inside, prefix=place.prefix + Path(names=names))
            if type(one) is Module:
                self.included.append(one.file)
                self.names.append(Named(inside.namespace, place.prefix, one))
                self._mount(_module_router(one.file), inside)
            elif type(one) is Seq and not one.every and self._is_filled_elsewhere(place.at):
                self._unread(Unknown("a list that is empty until other code fills it"), inside)
            else:
                self.read(one, inside)

    def _is_filled_elsewhere(self, at: Anchor) -> bool:
        """Whether a pattern includes another module's list, and not one that its own module leaves empty."""
        project = self.run.project
        calls = (one for one in ir.walk(project.node(at) or ir.Lit(0, None)) if type(one) is ir.Call)
        names = (ir.dotted(given).partition(".")[0] for call in calls for given in call.args)
        return any(name in module_scope(project, at.file).imports for name in names)

    def _mount(self, child: Identity, place: _Place) -> None:
        prefix = place.prefix + Path(clues=(Clue("included here", place.at),))
        self.facts.append(Mount(self.router, child, prefix, place.at, place.condition))

    def _unread(self, patterns: Value, place: _Place) -> None:
        """A library's patterns are its own business. Any others are a loss."""
        if is_unread(patterns):
            message = "URL patterns could not be followed"
            self.facts.append(lost_routes(message, patterns, place.at, self.router, place.prefix))
        else:
            self.facts.append(
                Endpoint(self.router, (ANY_METHOD,), place.prefix + ANYTHING, None, place.at, hidden=True)
            )


def _is_nested(view: Value) -> bool:
    if type(view) is Handle:
        return view.kind in (_INCLUDE, _URL_ROUTER)
    return type(view) is Seq or (type(view) is External and view.path.endswith(".urls"))


def _module_router(file: str, role: str = "urlpatterns") -> Identity:
    """It names no real file: patterns keep their order, wherever each was written."""
    return Identity(Anchor.in_text(f"{file}:{role}"))


@recursive_query(Conf())
def conf_of(project: Project, file: str) -> Conf:
    units = module_scope(project, file).units.get("urlpatterns")
    log = project.with_registries_filled(Mention(file, units[-1], True), _record_conf) if units else None
    if log and (filled := log.of(Conf)):
        return replace(filled[0], facts=tuple(fact for fact in log.facts if type(fact) is not Conf))
    run, symbol = project.inspector(Anchor.in_text(file)), member_of(project, ModuleSymbol(file), "urlpatterns")
    return _conf(run, with_registries(run, file) or (run.symbol_value(symbol) if symbol else RUNTIME))


def _record_conf(run: Context) -> None:
    with run.silently(), run.within(run.frame_at(run.entry)):
        conf = _conf(run, with_registries(run, run.entry.file, always=True) or RUNTIME)
    run.emit(conf, *conf.facts)


def _conf(run: Context, patterns: Value) -> Conf:
    file = run.entry.file
    reader = _Reader(run, _module_router(file))
    reader.read(patterns, _Place(Anchor.in_text(file)))
    return Conf(tuple(reader.facts), tuple(reader.included), frozenset(reader.spliced - {file}), tuple(reader.names))


def _url_modules(project: Project) -> list[str]:
    files = real_files(project, "python", "urlpatterns")
    return [file for file in files if "urlpatterns" in module_scope(project, file).bound]


@query
def root_confs(project: Project) -> tuple[str, ...]:
    """What any settings name. Failing that, a `urls.py` that lies where `startproject` puts it."""
    found: dict[str, None] = {}
    for settings in all_settings(project):
        file = file_of(settings)
        for dotted in literals(value_in(project.inspector(Anchor.in_text(file)), settings, "ROOT_URLCONF")):
            if isinstance(module := resolve_module(project, file, dotted), ModuleSymbol):
                found[module.file] = None
    return tuple(found) or tuple(
        file
        for file in _url_modules(project)
        if file.endswith("/urls.py")
        and any(project.files.exists(f"{folder_of(file)}/{name}") for name in ("wsgi.py", "asgi.py"))
    )


@query
def _matching(project: Project, root: str) -> Matching:
    run = project.inspector(Anchor.in_text(root))
    appends = run.decide(setting(run, "APPEND_SLASH", root) or RUNTIME)[0]
    return replace(MATCHING, slashes="strict") if appends is False else MATCHING


def _reached(project: Project, files: list[str]) -> list[str]:
    found = list(files)
    for file in found:
        found += [one for one in dict.fromkeys(conf_of(project, file).included) if one not in found]
    return found


def url_routes(project: Project) -> Iterator[Fact]:
    if not uses_django(project):
        return
    roots = list(root_confs(project))
    for root in roots:
        site = _module_router(root, "site")
        yield Application(site, _matching(project, root))
        yield Mount(site, _module_router(root), _ROOT, Anchor.in_text(root))
    served = _reached(project, roots)
    taken = {*served, *(one for file in served for one in conf_of(project, file).spliced)}
    # A module that nothing is seen to include keeps its known tail.
    loose = [file for file in _url_modules(project) if file not in taken]
    taken.update(one for file in loose for one in conf_of(project, file).spliced)
    loose = [file for file in loose if file not in taken]
    included = {one for file in loose for one in conf_of(project, file).included}
    for file in (one for one in loose if one not in included):
        yield Mount(_module_router(file, "unmounted"), _module_router(file), _ROOT, Anchor.in_text(file))
    for file in dict.fromkeys([*served, *_reached(project, loose)]):
        yield from conf_of(project, file).facts


# Channels


@library.function(_URL_ROUTER)
def url_router(call: Call) -> Value:
    return call.make(_URL_ROUTER, target=call.argument(0, "routes"))


@library.function("channels.middleware.BaseMiddleware")
def middleware(call: Call) -> Value:
    return call.argument(0, "inner")


def _behind_middleware(application: Value, depth: int = 0) -> Value | None:
    """The router that a project's middleware keeps in a field."""
    plain = unwrapped(application)
    if type(plain) is Instance and depth < _MAX_MIDDLEWARE:
        return next(filter(None, (_behind_middleware(one, depth + 1) for one in plain.fields.values())), None)
    return plain if type(plain) is Handle and plain.kind == _URL_ROUTER else None


@library.function("channels.routing.ProtocolTypeRouter")
def protocol_router(call: Call) -> None:
    run = call.run
    for protocol in ("websocket", "http") if run.mode is Mode.EFFECTS else ():
        for given in items(run.key(run.merged(call.argument(0, "application_mapping")), protocol)):
            one = _behind_middleware(given) if protocol == "websocket" else unwrapped(given)
            if type(one) is Handle and one.kind == _URL_ROUTER:
                reader = _Reader(run, _module_router(call.at.file, protocol))
                reader.read(one.fields["target"], _Place(call.at, _ROOT))
                for fact in (Application(reader.router, replace(MATCHING, slashes="strict")), *reader.facts):
                    run.emit(fact)


def socket_routes(project: Project) -> Iterator[Fact]:
    for file in real_files(project, "python", "ProtocolTypeRouter"):
        for root in mentions_of_imported(project, file, "ProtocolTypeRouter"):
            yield from (
                fact for fact in project.effects_of(root).facts if isinstance(fact, Application | Endpoint | Loss)
            )


library.routes(url_routes)
library.routes(socket_routes)
