"""The server routes of Nuxt and Nitro, and the h3 helpers that define and forward them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Matching
from seamline.domain.values import RUNTIME, Record, Value, literal, text
from seamline.libraries.proxies.config_scripts import ConfigScript, files_named
from seamline.libraries.servers import file_routes
from seamline.libraries.servers.file_routes import VERBS, Probe, RouteFile
from seamline.rules.call import Call
from seamline.rules.clients import send
from seamline.rules.context import Project
from seamline.rules.library import Library
from seamline.source.paths import joined

library = Library("typescript")
MATCHING = Matching("Nitro", "specificity", "ignored")
_DEFINERS = ("defineEventHandler", "eventHandler", "defineCachedEventHandler", "cachedEventHandler", "defineHandler")


def helpers(*names: str) -> list[str]:
    """Imported, or supplied by the framework."""
    return [f"{module}.{name}" for module in ("h3", "#imports", "globalThis") for name in names]


@library.function(*helpers(*_DEFINERS))
def define_handler(call: Call) -> Value:
    given = call.argument(0)
    return call.run.member(given, "handler") if type(given) is Record else given


@library.function(*helpers("proxyRequest", "sendProxy"))
def proxy_request(call: Call) -> Value:
    if type(call.argument(0)) is Record:  # only while probing: to a reader this is no request of its own
        send(call, RUNTIME, call.argument(1), direct=True)
    return RUNTIME


@library.function(*helpers("getRouterParam", "getRouterParams"))
def router_parameter(call: Call) -> Value:
    params = call.run.member(call.run.member(call.argument(0), "context"), "params")
    return call.run.index(params, call.argument(1)) if call.name == "getRouterParam" else params


@library.function(*helpers("getRequestURL"))
def request_url(call: Call) -> Value:
    return call.run.member(call.argument(0), "url")


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for home, framework in _projects(project):
        config = file_routes.config_file(project, home, framework)
        keys = ("app", "baseURL") if framework == "nuxt" else ("baseURL",)
        yield file_routes.application(home, MATCHING, file_routes.base_path(project, config, *keys))
        # A file that names its method comes before one that takes any.
        files = _route_files(project, home, framework)
        facts = [fact for file, below in files.items() for fact in _routes_in(project, home, file, below)]
        yield from sorted(facts, key=lambda fact: isinstance(fact, Endpoint) and ANY_METHOD in fact.methods)


@query
def _projects(project: Project) -> tuple[tuple[str, str], ...]:
    configs = files_named(project, r"/(nuxt|nitro)\.config\.[cm]?[jt]s$")
    found = (file.rpartition(".config.")[0].rpartition("/") for file in configs)
    return tuple(dict.fromkeys((home, framework) for home, _, framework in found))


@query
def _route_files(project: Project, home: str, framework: str) -> dict[str, str]:
    """Each with its path from `api` or `routes` on."""
    folders = [f"{home}/server", f"{home}/src/server", *[home] * (framework == "nitro")]
    config = file_routes.config_file(project, home, framework)
    if config and re.search(rb"srcDir|serverDir", project.files.text(config) or b""):
        sources, server = (literal(ConfigScript(project, config).setting(key)) for key in ("srcDir", "serverDir"))
        folders += [joined(home, f"{sources}/server" if framework == "nuxt" else sources)] if sources else []
        folders = [joined(home, server)] if server else folders
    top = f"^(?:{'|'.join(map(re.escape, folders))})/"
    files = project.files.matching(top + r"(api|routes)/.*(?<!\.d)(?<!\.test)(?<!\.spec)\.m?[jt]s$")
    return {file: re.sub(top + "(?=(api|routes)/)", "", file) for file in files}


@query
def _routes_in(project: Project, home: str, file: str, below: str) -> tuple[Fact, ...]:
    *folders, name = below.removeprefix("routes/").rpartition(".")[0].split("/")
    name = re.sub(r"\.(dev|prod)$", "", name)
    stem, _, suffix = name.rpartition(".")
    name, method = (stem, suffix.upper()) if stem and suffix.upper() in VERBS else (name, ANY_METHOD)
    segments = [*folders, *[name] * (name != "index")]
    route = RouteFile(project, file, home, file_routes.folder_patterns(segments), _arguments)
    return tuple(route.serve("default", (method,)))


def _arguments(probe: Probe) -> list[Value]:
    path = text(probe.path)
    node = probe.record(req=probe.record(url=path))
    return [probe.record(path=path, url=probe.url, node=node, context=probe.record(params=probe.params()))]
