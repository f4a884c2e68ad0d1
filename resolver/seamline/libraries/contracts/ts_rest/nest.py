"""ts-rest in NestJS: a controller's method is decorated with one route of a contract, or with several."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from seamline.base.memo import query
from seamline.domain.facts import Guard, Handler, Loss
from seamline.domain.guards import ServedRoute
from seamline.domain.values import RUNTIME, Function, Record, Value
from seamline.libraries.contracts.ts_rest.contract import entries, entry, is_route
from seamline.libraries.guards import nest as nest_guards
from seamline.libraries.servers import nestjs
from seamline.libraries.servers.nest_modules import (
    MATCHING,
)
from seamline.rules import routers
from seamline.rules.call import Call
from seamline.rules.context import Context, Project
from seamline.rules.declarations import Annotation, annotations_of, files_with_all
from seamline.rules.definitions import definition_at
from seamline.rules.handlers import wrapped_handler
from seamline.rules.library import Library

_PACKAGE = "@ts-rest/nest"
_DECORATORS = ("TsRestHandler", "TsRest", "Api")
_MARKS = tuple(f"{_PACKAGE}.{name}" for name in _DECORATORS)
_FRAMEWORK = "ts-rest on NestJS"  # its handlers do not declare their fields as Nest's do

library = Library("typescript")
library.declare(*_MARKS)


@library.function(f"{_PACKAGE}.tsRestHandler")
def implementation(call: Call) -> Value:
    call.run.escape(call.argument(1))
    return call.argument(1)


@query
def _files(project: Project) -> frozenset[str]:
    return frozenset(
        file for word in _DECORATORS for file in files_with_all(project, "typescript", "nest", "rest", word)
    )


@nestjs.mappings
def mapped(project: Project, method: Function) -> Iterator[nestjs.Mapped | Loss]:
    if method.at.file not in _files(project):
        return
    run = project.inspector(method.at)
    for mark in (one for one in annotations_of(run, method) if one.path in _MARKS):
        for route, target in _served(run, method, mark):
            if not is_route(route) or target is None:
                yield routers.lost_routes("a part of this contract could not be read", route, mark.at)
                continue
            for verb in routers.method_names(route.fields["method"]):
                yield nestjs.Mapped(verb, route.fields["path"], target, mark.at, _FRAMEWORK)


def _served(run: Context, method: Function, mark: Annotation) -> Iterator[tuple[Value, Handler | None]]:
    """Given several routes, the method returns a function for each. Routers inside the contract are not served."""
    contract, whole = mark.argument(0), routers.handler(run, method)
    if is_route(contract):
        yield contract, whole
        return
    returned = run.enter(method, (), {}, RUNTIME)
    for key, node in entries(contract):
        if is_route(node):
            yield node, wrapped_handler(run, entry(run, returned, key), method.at) or whole
        elif type(node) is not Record:
            yield node, None


@library.guards
def declared(project: Project, route: ServedRoute) -> Iterator[Guard]:
    """Nest's guards go by the decorated method, which need not be the handler."""
    at = route.endpoint.at
    method = definition_at(project, at.file, at.unit) if route.framework == _FRAMEWORK else None
    if type(method) is Function:
        run = project.inspector(at)
        endpoint = replace(route.endpoint, handler=routers.handler(run, run.bound(method)))
        as_nest = replace(route, endpoint=endpoint, framework=MATCHING.framework)
        yield from (guard for source in nest_guards.library.guard_sources for guard in source(project, as_nest))
