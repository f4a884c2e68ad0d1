"""The handlers that a Nuxt configuration lists: Nuxt 2's `serverMiddleware`, and `serverHandlers`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seamline.base.anchors import Anchor
from seamline.base.memo import query
from seamline.domain.facts import ANY_METHOD, Endpoint, Fact, Mount, Path
from seamline.domain.patterns import RoutePattern
from seamline.domain.values import (
    NOTHING,
    RUNTIME,
    TRUE,
    External,
    Identity,
    Record,
    Value,
    items,
    literal,
    present,
    text,
)
from seamline.libraries.proxies.config_scripts import ConfigScript, files_named
from seamline.libraries.servers.fastify import default_export
from seamline.libraries.servers.file_routes import router_of
from seamline.libraries.servers.h3 import radix_pattern
from seamline.libraries.servers.loading.node import module_at
from seamline.rules import routers
from seamline.rules.context import Context, Project
from seamline.rules.handlers import wrapped_handler
from seamline.rules.library import Library
from seamline.rules.middleware import conduct_of
from seamline.rules.routers import BELOW
from seamline.semantics.names import resolve_module
from seamline.semantics.symbols import ModuleSymbol
from seamline.source.paths import folder_of

_NEXT = 2
_MAX_NESTING = 4

library = Library("typescript")


@library.routes
def routes(project: Project) -> Iterator[Fact]:
    for config in files_named(project, r"/nuxt\.config\.[cm]?[jt]s$"):
        yield from _listed_in(project, config)


@query
def _listed_in(project: Project, config: str) -> tuple[Fact, ...]:
    if not re.search(rb"server(Middleware|Handlers)", project.files.text(config) or b""):
        return ()
    script, at, found = ConfigScript(project, config), Anchor.in_text(config), list[Fact]()
    run, router = script.run, router_of(folder_of(config))
    for entry in items(script.setting("serverHandlers")):
        route, handler = _resolved(script, config, entry, NOTHING, 0)
        methods = routers.method_names(run.merged(entry).fields.get("method", NOTHING)) or (ANY_METHOD,)
        if present(route) and run.merged(entry).fields.get("middleware") != TRUE:
            target = wrapped_handler(run, handler, at)
            found += (Endpoint(router, methods, path, target, at) for path in routers.paths(route, radix_pattern))
    for entry in _entries(run, script.setting("serverMiddleware")):
        route, handler = _resolved(script, config, entry, NOTHING, 0)
        prefixes = routers.paths(route, lambda path: RoutePattern.of(("/" + path.strip("/")).rstrip("/")))
        found += (fact for prefix in prefixes for fact in _mounted(run, router, prefix, handler, at))
    return tuple(found)


def _entries(run: Context, listed: Value) -> list[Value]:
    """An object lists handlers by their paths."""
    if type(listed) is not Record:
        return items(listed)
    return [run.record({"path": text(path), "handler": one}) for path, one in listed.fields.items()]


def _resolved(script: ConfigScript, config: str, entry: Value, route: Value, depth: int) -> tuple[Value, Value]:
    """An entry's path and its handler. Text names a module, whose export is an entry again."""
    run = script.run
    if depth < _MAX_NESTING and type(entry) is Record:
        handler = entry.fields.get("handler") or entry.fields.get("handle", RUNTIME)
        return _resolved(
            script, config, handler, entry.fields.get("route") or entry.fields.get("path", route), depth + 1
        )
    if depth < _MAX_NESTING and (written := literal(entry)) is not None:
        sources = (literal(script.setting("srcDir")) or ".", ".")
        modules = (resolve_module(run.project, config, f"./{one}/{written.lstrip('~@./')}") for one in sources)
        module = next((one for one in modules if type(one) is ModuleSymbol), None)
        exported = default_export(run, module_at(run, module.file)) if module else External(written)
        return _resolved(script, config, exported, route, depth + 1)
    return route, entry


def _mounted(run: Context, router: Identity, prefix: Path, handler: Value, at: Anchor) -> Iterator[Fact]:
    children = [one.identity for one in routers.routers_in(run, handler) if one.identity]
    yield from (Mount(router, child, prefix, at, strip_slash=True) for child in children)
    conduct = conduct_of(run, handler, at, _NEXT)
    if conduct and routers.has_text(prefix) and not conduct.passes_on:
        yield Endpoint(router, (ANY_METHOD,), prefix + BELOW, wrapped_handler(run, handler, at), at)
    elif not children and routers.is_unread(handler):
        yield routers.lost_routes("a server middleware could not be followed", handler, at, router, prefix)
