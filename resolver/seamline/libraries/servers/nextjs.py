"""Next.js: route handlers of the app router, API routes of the pages router, `basePath`, rewrites and redirects."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from seamline.base.anchors import Anchor, Clue
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Matching, Rewrite
from seamline.domain.values import (
    FALSE,
    NOTHING,
    RUNTIME,
    Function,
    Handle,
    Module,
    Record,
    Text,
    Value,
    items,
    literal,
    literals,
    present,
    text,
)
from seamline.libraries.proxies.config_scripts import SCRIPT, ConfigScript, files_named
from seamline.libraries.proxies.upstreams import upstream_of
from seamline.libraries.servers import file_routes, path_to_regexp
from seamline.libraries.servers.controllers.next_api_decorators import decorated_routes
from seamline.libraries.servers.file_routes import VERBS, Probe, RouteFile
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.handlers import captured, function_in, layers, wrapped_handler
from seamline.rules.library import Library
from seamline.source.paths import folder_of
from seamline.syntax import ir

library = Library("typescript")
MATCHING = Matching("Next.js", "specificity", "redirect", method_first=False, head="fallback")
_FILES = r"/app/(.*/)?route(\.\w+)*\.[jt]sx?$|/pages/api/.*(?<!\.d)(?<!\.test)(?<!\.spec)\.[jt]sx?$"
_USUAL_EXTENSIONS = ("tsx", "ts", "jsx", "js")
_TOP = re.compile(r"(?:/src)?/(app|pages)(?=/)")
_SERVE, _CONNECT = "next.<serve>", "next-connect.<router>"
_NOT_ALLOWED = 405
_Overtakes = Literal["none", "dynamic", "all"]
_PHASES: tuple[tuple[str, _Overtakes], ...] = (("beforeFiles", "all"), ("afterFiles", "dynamic"), ("fallback", "none"))


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    homes: set[str] = set()
    for file in project.files.matching(_FILES):
        home, facts = _routes_in(project, file)
        if facts and home not in homes:
            homes.add(home)
            prefix = file_routes.base_path(project, file_routes.config_file(project, home, "next"), "basePath")
            yield file_routes.application(home, MATCHING, prefix)
        yield from facts


@query
def _routes_in(project: Project, file: str) -> tuple[str, tuple[Fact, ...]]:
    for top in reversed(list(_TOP.finditer(file))):
        home = file[: top.start()]
        extensions = _extensions(project, home) if file_routes.is_project(project, home, "next", "next") else ()
        if not (extension := next((one for one in extensions if file.endswith("." + one)), None)):
            continue
        *folders, name = file[top.end() + 1 : -len(extension) - 1].split("/")
        if top[1] == "pages":
            patterns = file_routes.folder_patterns(folders if name == "index" else [*folders, name])
            return home, tuple(default_export_routes(RouteFile(project, file, home, patterns, _node_arguments)))
        if name == "route" and not any(folder.startswith("_") for folder in folders):
            shown = [folder.replace("%5F", "_") for folder in folders if not folder.startswith("@")]
            route = RouteFile(project, file, home, file_routes.folder_patterns(shown), _web_arguments)
            return home, tuple(dict.fromkeys(fact for verb in VERBS for fact in route.serve(verb, (verb,))))
    return "", ()


@query
def _extensions(project: Project, home: str) -> list[str]:
    """Those of the files that are routes, the longest first."""
    config = file_routes.config_file(project, home, "next")
    is_set = config and b"pageExtensions" in (project.files.text(config) or b"")
    given = literals(ConfigScript(project, config).setting("pageExtensions")) if config and is_set else []
    is_read = any(one.endswith(_USUAL_EXTENSIONS) for one in given)
    return sorted(given if is_read else _USUAL_EXTENSIONS, key=len, reverse=True)


def _web_arguments(probe: Probe) -> list[Value]:
    return [probe.record(url=probe.href, nextUrl=probe.url), probe.record(params=probe.params(split=True))]


def _node_arguments(probe: Probe) -> list[Value]:
    return [probe.record(url=text(probe.path), query=probe.params(split=True))]


def default_export_routes(route: RouteFile) -> Iterator[Fact]:
    """One function takes every method. Each that it tests for gets an endpoint that runs only that branch."""
    exported = route.exported("default")
    if exported and (decorated := decorated_routes(route, exported[0])) is not None:
        yield from decorated
        return
    if exported and (table := _by_method(route.run, *exported)):
        for verb, value in table.items():
            yield from route.endpoints(wrapped_handler(route.run, value, exported[1]), (verb,), exported[1])
        return
    functions = layers(route.run, *exported) if exported else []
    nodes = [node for function in functions[-1:] for node in ir.walk(route.run.node_of(function))]
    tested = [verb for verb in VERBS if any(_tests_method(node, verb) for node in nodes)]
    refuses_others = tested and any(type(node) is ir.Lit and node.value == _NOT_ALLOWED for node in nodes)
    for fact in route.serve("default", (ANY_METHOD,)):
        if isinstance(fact, Endpoint) and fact.handler:
            for verb in tested:
                runs = (route.run.invocation(functions[-1], [text(verb)], via=_SERVE),)
                yield replace(fact, methods=(verb,), handler=replace(fact.handler, runs=runs))
        if not (refuses_others and isinstance(fact, Endpoint)):
            yield fact


def _by_method(run: Context, exported: Value, at: Anchor) -> dict[str, Value]:
    """The handlers of a next-connect router, or of the table that a dispatching function has captured."""
    if type(exported) is Handle and exported.kind == _CONNECT:
        # Each statement of the file may add to it, so they all run.
        router = ConfigScript(run.project, at.file).exported
        return router.fields if type(router) is Handle else exported.fields
    for function in layers(run, exported, at):
        for name in dict.fromkeys(node.id for node in ir.walk(run.node_of(function)) if type(node) is ir.Name):
            held = captured(function.scope, name)
            table = {key.upper(): one for key, one in held.fields.items()} if type(held) is Record else {}
            if table.keys() <= set(VERBS):  # a value may be `import("./handler")`
                table = {key: run.member(one, "default") if type(one) is Module else one for key, one in table.items()}
                if table and all(map(function_in, table.values())):
                    return table
    return {}


@library.function("next-connect", "next-connect.createRouter")
def create_router(call: Call) -> Value:
    return call.make(_CONNECT)


@library.method(_CONNECT, "use", "handler", "clone", "all", *map(str.lower, VERBS))
def chain(call: Call) -> Value:
    """Its fields are its handlers, by method."""
    router = call.handle
    if call.name == "clone" or not call.run.owns(router):
        router = call.make(_CONNECT, **router.fields)
    if call.arguments and call.name not in ("use", "handler"):
        router.fields.setdefault(ANY_METHOD if call.name == "all" else call.name.upper(), call.arguments[-1])
    return router


def _tests_method(node: ir.Node, verb: str) -> bool:
    """By a comparison, a `case`, or a list's `includes`."""
    if type(node) is ir.Binary and node.op in ("==", "!=", "among"):
        compared: ir.Node = node
    elif type(node) is ir.Member and node.name == "includes":
        compared = node.obj
    else:
        return False
    return any(type(one) is ir.Str and one.value == verb for one in ir.walk(compared))


@library.function(_SERVE)
def serve(call: Call) -> Value:
    # Beneath a call, a branch that the method decides against is left out.
    run, function = call.run, call.argument(0)
    if type(function) is Function:
        with run.called_through((function.at,)):
            run.enter(function, [run.record({"method": call.argument(1)}, RUNTIME)], {}, RUNTIME)
    return NOTHING


@library.rewrites
def rewrites(project: Project) -> Iterator[Rewrite]:
    for file in files_named(project, r"/next\.config" + SCRIPT):
        yield from _rewrites_in(project, file)


@query
def _rewrites_in(project: Project, file: str) -> tuple[Rewrite, ...]:
    script = ConfigScript(project, file)
    base = "".join(map(str, file_routes.base_path(project, file, "basePath").pattern.tokens))
    listed = present(script.run.call(script.setting("rewrites")))
    redirects = present(script.run.call(script.setting("redirects")))
    phases: list[tuple[Value, _Overtakes]] = [(one, "all") for one in redirects]
    phases += [(one.fields.get(name, NOTHING), rank) for name, rank in _PHASES for one in listed if type(one) is Record]
    phases += [(one, "dynamic") for one in listed if type(one) is not Record]
    rules = {rule: rank for phase, rank in phases for rule in items(phase) if type(rule) is Record}
    return tuple(
        replace(one, overtakes=rank)
        for rule, rank in rules.items()
        if rule.fields.keys().isdisjoint(("has", "missing"))
        for one in _rewrite(project, file, base, rule)
    )


def _rewrite(project: Project, file: str, base: str, rule: Record) -> Iterator[Rewrite]:
    source = literal(rule.fields.get("source"))
    destination = next((one for one in present(rule.fields.get("destination")) if type(one) is Text), None)
    if source is None or destination is None:
        return
    base = "" if rule.fields.get("basePath") == FALSE else base
    upstream = upstream_of(project, destination.parts)
    clue = Clue(f"Next.js rewrites `{source}`", upstream.at or Anchor.in_text(file))
    for pattern in path_to_regexp.patterns(base + source):
        regex, names = path_to_regexp.as_regex(pattern)
        replacement = _numbered(upstream.path if upstream.host else base + upstream.path, names)
        yield Rewrite(
            regex + "/?",
            None if upstream.is_foreign else replacement,
            clue,
            file,
            folder_of(file),
            leaves_home=bool(upstream.host),
        )


def _numbered(destination: str, names: list[str]) -> str:
    def group(match: re.Match[str]) -> str:
        return f"{match[1]}\\{names.index(match[2]) + 1}" if match[2] in names else ""

    return re.sub(r"(/?):(\w+)[*+?]?", group, destination)
