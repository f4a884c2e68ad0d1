"""Remix, and React Router as a framework: the `loader` and `action` of route modules, and the hooks that call them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import Endpoint, Fact, Matching
from seamline.domain.patterns import RoutePattern
from seamline.domain.texts import concat
from seamline.domain.values import FALSE, NOTHING, RUNTIME, Handle, Record, Unknown, Value, literal, present, text
from seamline.libraries.proxies.config_scripts import ConfigScript, files_named
from seamline.libraries.proxies.upstreams import REST
from seamline.libraries.servers import file_routes
from seamline.libraries.servers.file_routes import Probe, RouteFile
from seamline.libraries.servers.path_to_regexp import patterns
from seamline.rules.call import Call
from seamline.rules.clients import option, send
from seamline.rules.context import Context, Project
from seamline.rules.declarations import real_files
from seamline.rules.library import CALLED, Library
from seamline.rules.middleware import flattened
from seamline.rules.routers import lost_routes
from seamline.semantics.script_modules import dependencies, package_folder
from seamline.source.paths import folder_of
from seamline.source.words import STAR

_ROUTES, _CLIENTS = "@react-router/dev/routes", ("react-router", "@remix-run/react")
_FLAT, _FETCHER, _SUBMIT = "remix.<flat routes>", "remix.<fetcher>", "remix.<submit>"
_FRAMEWORKS = frozenset({"@remix-run/dev", "@remix-run/react", "@react-router/dev"})
_WRITES = ("POST", "PUT", "PATCH", "DELETE")
_MODULE = r"\.[jt]sx?$"
_MAX_NESTING = 32

library = Library("typescript", client_words=("useFetcher", "useSubmit"))
library.declare("@remix-run/node", "@remix-run/cloudflare", "@react-router/node")
MATCHING = Matching("React Router", "specificity", "ignored", ignore_case=True)

_Module = tuple[str, str]
"""A route's file, and its whole path in React Router's syntax."""


# Configuration


@library.method(_ROUTES, "route", "index", "layout")
def configured_route(call: Call) -> Value:
    skipped = call.name == "route"
    children = [one for one in call.arguments[skipped + 1 :] if type(one) is not Record]
    fields = {"path": call.argument(0) if skipped else NOTHING, "file": call.argument(skipped)}
    return call.run.record(fields | {"children": call.run.seq(children)})


@library.method(_ROUTES, "prefix")
def prefixed_routes(call: Call) -> Value:
    return call.run.seq([call.run.record({"path": call.argument(0), "children": call.argument(1)})])


@library.function("@react-router/fs-routes.flatRoutes", "@react-router/remix-routes-option-adapter.*")
@library.function("react-router-auto-routes.autoRoutes")
def flat_routes(call: Call) -> Value:
    given = call.argument(0)
    folder = literal(given.fields.get("rootDirectory")) if type(given) is Record else None
    return call.run.seq([call.make(_FLAT, folder or "routes")])


def _home(project: Project, file: str) -> str | None:
    home = package_folder(project, folder_of(file))
    return home if _has_server(project, home) else None


@query
def _has_server(project: Project, home: str) -> bool:
    if not _FRAMEWORKS & dependencies(project, home):
        return False
    config = file_routes.config_file(project, home, "react-router")
    return config is None or ConfigScript(project, config).setting("ssr") != FALSE


@query
def _app_folders(project: Project) -> tuple[str, ...]:
    """Those that hold a root route."""
    if not real_files(project, "typescript", "remix", "Outlet"):
        return ()
    roots = files_named(project, "/root" + _MODULE)
    return tuple(dict.fromkeys(folder_of(file) for file in roots if "/routes/" not in file and _home(project, file)))


@query
def _modules(project: Project, app: str) -> tuple[tuple[_Module, ...], tuple[Fact, ...]]:
    """The route modules, and the losses in reading their list."""
    config = next(filter(project.files.exists, (f"{app}/routes.{suffix}" for suffix in ("ts", "js"))), None)
    if config is None:
        return tuple(_flat(project, f"{app}/routes", "")), ()
    script, unread = ConfigScript(project, config), list[Value]()
    found = tuple(_configured(script.run, app, script.exported, "", unread))
    message = "a part of the route configuration could not be followed"
    return found, tuple(lost_routes(message, one, Anchor.in_text(config)) for one in unread[:1])


def _configured(run: Context, app: str, given: Value, above: str, unread: list[Value]) -> Iterator[_Module]:
    for one in (one for item in flattened(present(given)) for one in present(item)):
        if type(one) is Handle and one.kind == _FLAT:
            yield from _flat(run.project, posixpath.normpath(f"{app}/{one.state}"), above)
            continue
        written = one.fields.get("path", NOTHING) if type(one) is Record else RUNTIME
        own = literal(written) if present(written) else ""
        if type(one) is not Record or own is None or above.count("/") > _MAX_NESTING:
            unread.append(one)
            continue
        path = f"{above}/{own}"
        if file := literal(one.fields.get("file")):
            yield posixpath.normpath(posixpath.join(app, file)), path
        yield from _configured(run, app, one.fields.get("children", NOTHING), path, unread)


def _flat(project: Project, folder: str, above: str) -> Iterator[_Module]:
    """Dots part the segments, and so does a folder whose name ends in `+`. Any other folder is one route."""
    for file in files_named(project, f"^{re.escape(folder)}/.*{_MODULE}"):
        name, *inside = re.sub(_MODULE, "", file[len(folder) + 1 :]).replace("+/", ".").split("/")
        if inside in ([], ["route"], ["index"]) and not re.search(r"\.(server|client|d)$|(^|\.)(__|\+)", name):
            name = name.removesuffix(".index") if "+/" in file[len(folder) :] else name
            yield file, above + "".join(map(_segment, re.findall(r"(?:\[[^\]]*\]|[^.\[])+", name)))


def _segment(written: str) -> str:
    if written.startswith("_"):
        return ""
    is_optional, bare = written.startswith("("), written.removesuffix("_").strip("()")
    dynamic = "*" if bare == "$" else re.sub(r"^\$", ":", bare)
    return "/" + re.sub(r"[\[\]]", "", dynamic) + "?" * is_optional


def _patterns(path: str) -> list[RoutePattern]:
    """Any segment may be optional."""
    parts = (f"{{/{one[:-1]}}}" if one.endswith("?") else f"/{one}" for one in path.split("/") if one)
    return [one if one.tokens else RoutePattern.of("/") for one in patterns("".join(parts))]


# Routes


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for app in _app_folders(project):
        home, (modules, losses) = package_folder(project, app), _modules(project, app)
        base = file_routes.base_path(project, file_routes.config_file(project, home, "react-router"), "basename")
        yield file_routes.application(home, MATCHING, base)
        yield from losses
        serving = set(real_files(project, "typescript", "loader", "action", STAR))
        # At one path, an index route comes before the layouts around it.
        for file, path in sorted(modules, key=lambda one: "_index" not in one[0]):
            yield from _routes_in(project, file, home, path) if file in serving else ()


@query
def _routes_in(project: Project, file: str, home: str, path: str) -> tuple[Fact, ...]:
    """The router itself calls a page's functions, so they take requests and are not listed."""
    route = RouteFile(project, file, home, _patterns(path), _arguments)
    facts = (*route.serve("loader", ("GET",)), *route.serve("action", _WRITES))
    is_page = route.exported("default") is not None
    return tuple(
        replace(one, path=replace(one.path, alias=True)) if is_page and type(one) is Endpoint else one for one in facts
    )


def _arguments(probe: Probe) -> list[Value]:
    return [probe.record(request=probe.record(url=probe.href), params=probe.record(**{"*": text(REST)}))]


# Requests


@library.method(_CLIENTS, "useFetcher", "useSubmit")
def hook(call: Call) -> Value:
    """With no server, the routes' functions run in the browser."""
    if _home(call.run.project, call.at.file) is None:
        return RUNTIME
    return call.make(_FETCHER if call.name == "useFetcher" else _SUBMIT)


@library.attribute(_FETCHER, "*")
def state(call: Call) -> Value:
    return RUNTIME


@library.method(_FETCHER, "load")
def load(call: Call) -> Value:
    send(call, "GET", call.argument(0))
    return RUNTIME


@library.method(_FETCHER, "submit")
@library.method(_SUBMIT, CALLED)
def submit(call: Call) -> Value:
    """With no `action` it goes to the route that shows it. A form that is submitted has its own method."""
    settings, is_data = call.argument(1), type(call.argument(0)) is Record
    method = option(call, settings, "method", text("GET") if is_data else Unknown("the form's method"))
    send(call, method, option(call, settings, "action", _own_url(call)))
    return RUNTIME


def _own_url(call: Call) -> Value:
    project = call.run.project
    modules = (one for app in _app_folders(project) for one in _modules(project, app)[0])
    path = next((path for file, path in modules if file == call.at.file), None)
    if path is None:
        return Unknown("the URL of the route that shows the component")
    tokens = _patterns(path)[0].tokens
    return concat([text(token, call.at) if isinstance(token, str) else RUNTIME for token in tokens])
