"""Spark: the static methods of its one default server, and those of a `Service`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeGuard

from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.facts import Application, Endpoint, Fact, Loss, Matching, Middleware
from seamline.domain.values import NOTHING, RUNTIME, Handle, Text, Value
from seamline.libraries.servers.java_paths import router_of
from seamline.libraries.servers.java_routers import kit
from seamline.libraries.wiring.java_modules import module_of
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.callers import EntryPoint, callers
from seamline.rules.context import Project
from seamline.rules.declarations import files_with_all
from seamline.rules.library import Library
from seamline.semantics.users import Mention, mentions

_SPARK, _SERVICE = "spark.Spark", "spark.Service"
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_STATIC = kit.current_router(_SPARK)

library = Library("java", server_words=("ignite",), routers=(_SPARK, _SERVICE))
MATCHING = Matching("Spark", "registration", "strict", head="fallback")


@library.method(_SERVICE, "ignite")
def ignite(call: Call) -> Value:
    service = call.make(_SERVICE)
    routers.serve(call, service, MATCHING)
    return service


def _router(call: Call) -> Handle:
    return call.receiver if type(call.receiver) is Handle else _STATIC


@library.routes
def static_routes(project: Project) -> Iterator[Fact]:
    """A method may be called inside another's `path`, so only those that nothing calls are served as they register."""
    files = [file for file in files_with_all(project, "java", "Spark", "spark") if _imports_spark(project, file)]
    found = (one for file in files for word in (*_VERBS, "path") for one in mentions(project, file, word))
    units = list(dict.fromkeys(EntryPoint(one.file, one.unit) for one in found))
    for unit in units:  # the list grows
        facts = [one for one in project.effects_of(Mention(unit.file, unit.unit, True)).facts if _is_static(one)]
        above = callers(project, unit, "") if facts else ()
        units += [one for one in above if one not in units]
        if above:
            yield from facts
        elif facts:
            server = router_of(module_of(project, unit.file), MATCHING.framework)
            yield Application(server, MATCHING)
            yield from (replace(one, router=server) for one in facts)


@query
def _imports_spark(project: Project, file: str) -> bool:
    return _SPARK.encode() in (project.files.text(file) or b"")


def _is_static(fact: Fact) -> TypeGuard[Endpoint | Middleware | Loss]:
    return isinstance(fact, Endpoint | Middleware | Loss) and fact.router == _STATIC.identity


@library.method((_SPARK, _SERVICE), "path")
def path(call: Call) -> Value:
    for prefix in routers.paths(call.argument(0), kit.pattern):
        kit.run_group(call, call.argument(1), router := _router(call), router, prefix)
    return NOTHING


@library.method((_SPARK, _SERVICE), *_VERBS)
def route(call: Call) -> Value:
    """A media type may come before the handler, and a renderer after it."""
    given = next((one for one in call.arguments[1:] if type(one) is not Text), RUNTIME)
    kit.add_route(call, _router(call), call.name.upper(), routers.paths(call.argument(0), kit.pattern), given, MATCHING)
    return NOTHING


@library.method((_SPARK, _SERVICE), "before")
def before(call: Call) -> Value:
    kit.add_filter(call, _router(call))
    return NOTHING


@library.method(_SERVICE, "port", "ipAddress", "threadPool", "secure")
def chain(call: Call) -> Value:
    return call.receiver
