"""The functions that a host deploys from a folder: those of Vercel, Netlify and Cloudflare Pages."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Application, Endpoint, Fact, Matching, Middleware, Path
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import NOTHING, Identity, Value, literals
from seamline.libraries.proxies.config_scripts import files_named
from seamline.libraries.proxies.hosting import host_files
from seamline.libraries.servers import file_routes, nextjs, path_to_regexp
from seamline.libraries.servers.file_routes import VERBS, Probe, RouteFile
from seamline.rules.context import Project
from seamline.rules.declarations import real_files
from seamline.rules.library import Library
from seamline.rules.middleware import guards_of
from seamline.rules.routers import method_names
from seamline.source.formats import read_json, read_toml, table
from seamline.source.paths import folder_of

library = Library("typescript")
_SCRIPT = r"(?<!\.d)\.(?:[cm]?[jt]s|tsx)$"
_ON_REQUEST = {**{f"onRequest{verb.title()}": verb for verb in VERBS}, "onRequest": ANY_METHOD}
_PAGES_FUNCTIONS = "/functions/"


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for config in host_files(project):
        if config.endswith("/vercel.json"):
            yield from _application("Vercel", config, _on_vercel(project, config))
        elif config.endswith("/netlify.toml"):
            yield from _application("Netlify", config, _on_netlify(project, config))
    files = [file for file in real_files(project, "typescript", *_ON_REQUEST) if _PAGES_FUNCTIONS in file]
    for home in dict.fromkeys(file.partition(_PAGES_FUNCTIONS)[0] for file in files):
        own = (file for file in files if file.startswith(home + _PAGES_FUNCTIONS))
        facts = (fact for file in own for fact in _on_cloudflare(project, home, file))
        yield from _application("Cloudflare Pages", home + _PAGES_FUNCTIONS.rstrip("/"), facts)


def _application(host: str, marker: str, facts: Iterator[Fact]) -> Iterator[Fact]:
    """It goes by the file or folder that marks it, as a framework in the same package has routes of its own."""
    router = Identity(Anchor.in_text(marker))
    own = [replace(fact, router=router) if isinstance(fact, Endpoint | Middleware) else fact for fact in facts]
    if own:
        matching = Matching(host, "specificity", "ignored", method_first=host != "Vercel")
        yield Application(router, matching, home=folder_of(marker))
    yield from own


def _with_handlers(route: RouteFile, name: str, facts: Iterator[Fact]) -> Iterator[Fact]:
    """A file that holds no function of the project's, or hands over to a framework's application, has no routes."""
    exported = route.exported(name)
    if exported and not route.names_application(exported[1]):
        yield from (fact for fact in facts if not isinstance(fact, Endpoint) or fact.handler)


def _request(probe: Probe) -> list[Value]:
    return [probe.record(url=probe.href, request=probe.record(url=probe.href), params=probe.params(split=True))]


def _on_vercel(project: Project, config: str) -> Iterator[Fact]:
    """With `builds`, the folder `api` has no meaning."""
    home = folder_of(config)
    files = files_named(project, rf"^{re.escape(home)}/api/(?!(.*/)?_).*{_SCRIPT}")
    for file in () if "builds" in read_json(project.files, config) else files:
        yield from _vercel_function(project, home, file)


@query
def _vercel_function(project: Project, home: str, file: str) -> tuple[Fact, ...]:
    """Outside Next.js, `[...rest]` takes one segment like any other parameter."""
    segments = [re.sub(r"^\[+\.*(.*?)\]+$", r"[\1]", one) for one in file_routes.segments_of(file, home + "/")]
    route = RouteFile(project, file, home, file_routes.folder_patterns(segments), _request)
    by_method = (fact for verb in VERBS for fact in _with_handlers(route, verb, route.serve(verb, (verb,))))
    return (*by_method, *_with_handlers(route, "default", nextjs.default_export_routes(route)))


def _on_netlify(project: Project, config: str) -> Iterator[Fact]:
    """A function is a file, or a folder with a file that is called `index` or like the folder."""
    home, settings = folder_of(config), read_toml(project.files, config)
    build = table(settings.get("build"))
    folder = table(settings.get("functions")).get("directory") or build.get("functions") or "netlify/functions"
    top = posixpath.normpath(posixpath.join(home, str(build.get("base", "")).strip("/"), str(folder).strip("/")))
    pattern = rf"^{re.escape(top)}/([^/]+?)(?:/(?:index|\1))?{_SCRIPT}"
    for file in files_named(project, pattern):
        yield from _netlify_function(project, home, file, re.sub(pattern, r"\1", file))


@query
def _netlify_function(project: Project, home: str, file: str, name: str) -> tuple[Fact, ...]:
    """One that exports a `config` with a path is served there alone."""
    route = RouteFile(project, file, home, [RoutePattern.of(f"/.netlify/functions/{name}")], _request)
    config = route.run.merged((route.exported("config") or (NOTHING,))[0]).fields
    if "schedule" in config:
        return ()
    own = [pattern for path in literals(config.get("path")) for pattern in path_to_regexp.patterns(path)]
    route.patterns, export = own or route.patterns, "default" if route.exported("default") else "handler"
    methods = method_names(config.get("method", NOTHING)) or (ANY_METHOD,)
    return tuple(_with_handlers(route, export, route.serve(export, methods)))


@query
def _on_cloudflare(project: Project, home: str, file: str) -> tuple[Fact, ...]:
    """Double brackets take the rest of a path. A `_middleware` runs before all that lies below its folder."""
    segments = [one.replace("[[", "[[...") for one in file_routes.segments_of(file, home + _PAGES_FUNCTIONS)]
    is_middleware = segments[-1:] == ["_middleware"]
    patterns = file_routes.folder_patterns(segments[:-1] if is_middleware else segments)
    route, facts = RouteFile(project, file, home, patterns, _request), list[Fact]()
    for name, method in _ON_REQUEST.items():
        if not is_middleware:
            facts += _with_handlers(route, name, route.serve(name, (method,)))
        elif exported := route.exported(name):
            guards, router = guards_of(route.run, exported[:1], exported[1]), file_routes.router_of(home)
            facts += (Middleware(router, one, one.at, "router", Path(patterns[0]), (method,)) for one in guards)
    return tuple(facts)
